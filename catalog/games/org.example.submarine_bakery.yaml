# Example: a made-up game.
package: org.example.submarine_bakery
title: Submarine Bakery
status: works
engine: Unreal
xr: OpenXR
verified:
  date: '2026-09-22'
