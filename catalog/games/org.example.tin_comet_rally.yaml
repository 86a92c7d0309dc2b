# Example: a made-up game.
package: org.example.tin_comet_rally
title: Tin Comet Rally
status: works
engine: Unity
xr: OpenXR
frame:
- frame.unity_no_msaa
adapter:
  refresh_rate: 90
verified:
  date: '2026-10-12'
