# Example: a made-up game.
package: org.example.marble_librarian
title: Marble Librarian
status: works
engine: Unity
xr: OpenXR
frame:
- frame.unity_text_input
- frame.unity_multipass
device:
- device.text_input_window
verified:
  date: '2026-11-01'
