# Example: a made-up game.
package: org.example.porch_cinema
title: Porch Cinema
status: works
engine: Other
xr: OpenXR
frame:
- frame.hw_video_decode
adapter:
  equirect_emul: 1
verified:
  date: '2026-10-24'
