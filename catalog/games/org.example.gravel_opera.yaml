# Example: a made-up game.
package: org.example.gravel_opera
title: Gravel Opera
status: works
engine: Unreal
xr: OpenXR
frame:
- frame.unreal_audio
adapter:
  haptic_fix: 1
verified:
  date: '2026-10-16'
