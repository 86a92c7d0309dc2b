# Example: a made-up game.
package: org.example.cathedral_of_bees
title: Cathedral of Bees
status: works
engine: Unreal
xr: OpenXR
frame:
- frame.unreal_audio
adapter:
  haptic_fix: 1
verified:
  date: '2026-10-11'
