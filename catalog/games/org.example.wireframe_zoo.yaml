# Example: a made-up game.
package: org.example.wireframe_zoo
title: Wireframe Zoo
status: works
notes: It speaks plain OpenXR, and runs better without the adapter.
engine: Other
xr: OpenXR
frame_remove:
- frame.adapter
verified:
  date: '2026-10-14'
