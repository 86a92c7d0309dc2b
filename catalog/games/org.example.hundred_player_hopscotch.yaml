# Example: a made-up game.
package: org.example.hundred_player_hopscotch
title: Hundred Player Hopscotch
status: unsupported
notes: Its server turns other headsets away.
engine: Unity
xr: OpenXR
verified:
  date: '2026-10-06'
