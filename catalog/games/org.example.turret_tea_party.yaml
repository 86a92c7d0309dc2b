# Example: a made-up game.
package: org.example.turret_tea_party
title: Turret Tea Party
status: works
engine: Unreal
xr: VrApi
frame:
- frame.a32_bridge
verified:
  date: '2026-09-14'
