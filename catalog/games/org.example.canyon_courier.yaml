# Example: a made-up game.
package: org.example.canyon_courier
title: Canyon Courier
status: works
engine: Unreal
xr: OpenXR
frame:
- frame.unreal_audio
verified:
  date: '2026-10-30'
