# Example: a made-up game.
package: org.example.teacup_regatta
title: Teacup Regatta
status: works
engine: Unity
xr: OpenXR
verified:
  date: '2026-10-28'
