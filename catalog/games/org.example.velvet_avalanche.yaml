# Example: a made-up game.
package: org.example.velvet_avalanche
title: Velvet Avalanche
status: works
engine: Unity
xr: OpenXR
frame:
- frame.unity_no_msaa
verified:
  date: '2026-09-12'
