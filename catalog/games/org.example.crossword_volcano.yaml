# Example: a made-up game.
package: org.example.crossword_volcano
title: Crossword Volcano
status: works
engine: Unity
xr: OpenXR
frame:
- frame.unity_text_input
device:
- device.text_input_window
verified:
  date: '2026-10-27'
