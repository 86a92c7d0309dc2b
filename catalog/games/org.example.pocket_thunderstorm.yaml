# Example: a made-up game.
package: org.example.pocket_thunderstorm
title: Pocket Thunderstorm
status: works
notes: 32-bit only, so the bridge is implied.
engine: Unity
xr: VrApi
verified:
  date: '2026-09-20'
