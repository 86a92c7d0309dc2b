# Example: a made-up game.
package: org.example.cardboard_dungeon
title: Cardboard Dungeon
status: works
engine: Other
xr: VrApi
frame:
- frame.vrapi_bridge
verified:
  date: '2026-09-09'
