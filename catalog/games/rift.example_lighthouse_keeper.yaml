# Example: a made-up game.
package: rift.example_lighthouse_keeper
title: Lighthouse Keeper
status: works
engine: Unity
xr: LibOVR
kind: rift
verified:
  date: '2026-10-03'
