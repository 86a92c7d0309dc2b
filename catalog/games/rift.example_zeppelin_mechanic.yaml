# Example: a made-up game.
package: rift.example_zeppelin_mechanic
title: Zeppelin Mechanic
status: works
engine: Other
xr: OpenXR
kind: rift
pcvr:
- pcvr.xr_timefix
as_is: true
verified:
  date: '2026-10-23'
