# Example: a made-up game.
package: org.example.paper_lantern_harbor
title: Paper Lantern Harbor
status: works
notes: Naming your boat needs the keyboard.
engine: Unity
xr: OpenXR
frame:
- frame.unity_text_input
device:
- device.text_input_window
adapter:
  haptic_fix: 1
verified:
  date: '2026-10-10'
