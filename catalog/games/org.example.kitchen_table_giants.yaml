# Example: a made-up game.
package: org.example.kitchen_table_giants
title: Kitchen Table Giants
status: works
engine: Unity
xr: OpenXR
overport_extra:
- patch_force_passthrough
verified:
  date: '2026-10-15'
