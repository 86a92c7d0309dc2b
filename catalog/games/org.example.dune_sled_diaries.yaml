# Example: a made-up game.
package: org.example.dune_sled_diaries
title: Dune Sled Diaries
status: works
engine: Unity
xr: OpenXR
frame:
- frame.unity_text_input
device:
- device.text_input_window
verified:
  date: '2026-10-21'
