# Example: a made-up game.
package: org.example.saltmarsh_chess_club
title: Saltmarsh Chess Club
status: works
engine: Unity
xr: OpenXR
frame:
- frame.unity_text_input
device:
- device.text_input_window
verified:
  date: '2026-09-28'
