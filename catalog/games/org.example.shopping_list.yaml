# Example: a made-up game.
package: org.example.shopping_list
title: Shopping List
status: works
notes: A flat app.
engine: Other
xr: '?'
verified:
  date: '2026-09-18'
