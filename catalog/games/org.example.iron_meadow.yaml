# Example: a made-up game.
package: org.example.iron_meadow
title: Iron Meadow
status: issues
notes: Smooth only with foveation and a smaller picture.
engine: Unreal
xr: OpenXR
foveation: fixed
foveation_radius: 0.5
adapter:
  scale: 0.8
verified:
  date: '2026-10-20'
