# Example: a made-up game.
package: org.example.aquarium_window
title: Aquarium Window
status: works
engine: Other
xr: OpenXR
frame:
- frame.hw_video_decode
verified:
  date: '2026-11-02'
