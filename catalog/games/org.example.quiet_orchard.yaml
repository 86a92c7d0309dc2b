# Example: a made-up game.
package: org.example.quiet_orchard
title: Quiet Orchard
status: works
notes: Plays with the defaults. There is nothing to type.
engine: Unity
xr: OpenXR
verified:
  date: '2026-10-05'
