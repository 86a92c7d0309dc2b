# Example: a made-up game.
package: org.example.tide_tables
title: Tide Tables
status: works
engine: Other
xr: '?'
device:
- device.hide_navbar
verified:
  date: '2026-09-25'
