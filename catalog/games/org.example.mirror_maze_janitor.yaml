# Example: a made-up game.
package: org.example.mirror_maze_janitor
title: Mirror Maze Janitor
status: works
engine: Unreal
xr: OpenXR
frame:
- frame.unreal_audio
verified:
  date: '2026-11-03'
