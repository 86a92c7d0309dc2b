# Example: a made-up game.
package: org.example.desk_emulator
title: Desk Emulator
status: unsupported
notes: It has no ARM code.
engine: Other
xr: OpenXR
verified:
  date: '2026-09-30'
