# Example: a made-up game.
package: org.example.last_tram_to_nowhere
title: Last Tram to Nowhere
status: works
engine: Unreal
xr: OpenXR
frame:
- frame.unreal_audio
alt_overport:
- patch_remove_unreal_force_quit
verified:
  date: '2026-10-04'
