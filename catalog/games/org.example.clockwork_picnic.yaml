# Example: a made-up game.
package: org.example.clockwork_picnic
title: Clockwork Picnic
status: works
engine: Unity
xr: OpenXR
verified:
  date: '2026-09-16'
