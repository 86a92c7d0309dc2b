# Example: a made-up game.
package: org.example.fog_cartographer
title: Fog Cartographer
status: works
engine: Unreal
xr: OpenXR
alt_overport:
- patch_remove_unreal_force_quit
verified:
  date: '2026-09-26'
