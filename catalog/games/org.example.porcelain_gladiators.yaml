# Example: a made-up game.
package: org.example.porcelain_gladiators
title: Porcelain Gladiators
status: unknown
engine: Unreal
xr: OpenXR
updated: '2026-10-26'
