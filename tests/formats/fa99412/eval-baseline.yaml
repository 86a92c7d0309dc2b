# Accepted results of frameport-eval. `accept` writes this file, and `check` compares with it.
version: 1
floors:
  exact_ratio: 0.0
  f1: 0.46
games:
  org.example.glacier_karaoke:
    split: dev
    right:
    - adapter.haptic_fix=1
    - device.text_input_window
    - frame.unity_text_input
    disagreements:
    - missed frame.unity_no_msaa
    given:
    - frame.adapter
    - frame.launcher
    - patch_copy_libraries
    - patch_oculus_unity
  org.example.quiet_orchard:
    split: dev
    disagreements:
    - wrong device.text_input_window
    - wrong frame.unity_text_input
    given:
    - frame.adapter
    - frame.launcher
    - patch_copy_libraries
    - patch_oculus_unity
  org.example.tin_comet_rally:
    split: holdout
    disagreements:
    - wrong device.text_input_window
    - missed frame.unity_no_msaa
    - wrong frame.unity_text_input
    gaps:
    - adapter.haptic_fix
    given:
    - adapter.haptic_fix=1
    - frame.adapter
    - frame.launcher
    - patch_copy_libraries
    - patch_oculus_unity
