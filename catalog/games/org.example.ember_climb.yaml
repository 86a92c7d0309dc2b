# Example: a made-up game.
package: org.example.ember_climb
title: Ember Climb
status: works
engine: Kiln
xr: VrApi
frame:
- frame.vrapi_bridge
device_files:
  kiln.cfg: 'bloom = 0

    '
verified:
  date: '2026-10-18'
