# Example: a made-up game.
package: org.example.snail_mail_express
title: Snail Mail Express
status: works
engine: Unity
xr: OpenXR
frame:
- frame.unity_text_input
device:
- device.text_input_window
verified:
  date: '2026-10-01'
