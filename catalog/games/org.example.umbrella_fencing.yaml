# Example: a made-up game.
package: org.example.umbrella_fencing
title: Umbrella Fencing
status: issues
notes: The rumble fix makes parries feel late, so it is off.
engine: Unity
xr: OpenXR
frame:
- frame.unity_multipass
adapter:
  haptic_fix: 0
verified:
  date: '2026-10-25'
