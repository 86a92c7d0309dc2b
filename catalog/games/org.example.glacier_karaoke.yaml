# Example: a made-up game.
package: org.example.glacier_karaoke
title: Glacier Karaoke
status: works
engine: Unity
xr: OpenXR
frame:
- frame.unity_text_input
- frame.unity_no_msaa
device:
- device.text_input_window
adapter:
  haptic_fix: 1
verified:
  date: '2026-10-19'
