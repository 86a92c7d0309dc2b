# Example: a made-up game.
package: org.example.neon_knitting_circle
title: Neon Knitting Circle
status: works
engine: Unity
xr: OpenXR
frame:
- frame.unity_text_input
- frame.stable_android_id
device:
- device.text_input_window
verified:
  date: '2026-11-09'
