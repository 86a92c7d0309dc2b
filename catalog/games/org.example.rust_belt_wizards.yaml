# Example: a made-up game.
package: org.example.rust_belt_wizards
title: Rust Belt Wizards
status: works
engine: Unreal
xr: OpenXR
frame:
- frame.unreal_audio
alt_overport:
- patch_remove_unreal_force_quit
use_alt: true
verified:
  date: '2026-10-09'
