# Example: a made-up game.
package: org.example.attic_astronomer
title: Attic Astronomer
status: works
engine: Unity
xr: OpenXR
verified:
  date: '2026-09-10'
