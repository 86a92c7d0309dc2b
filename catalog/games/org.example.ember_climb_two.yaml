# Example: a made-up game.
package: org.example.ember_climb_two
title: Ember Climb Two
status: works
engine: Kiln
xr: OpenXR
lepton_env:
  KILN_THREADS: '2'
verified:
  date: '2026-10-07'
