# Accepted results of frameport-eval. `accept` writes this file, and `check` compares with it.
version: 2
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
    defaults:
      patch_oculus_unreal: absent
    suggestion:
      adapter.haptic_fix:
        value: 1
      device.text_input_window: {}
      frame.unity_text_input: {}
    build:
      adapter.haptic_fix:
        value: 1
      device.text_input_window: {}
      frame.unity_no_msaa: {}
      frame.unity_text_input: {}
      status: works
    recipe: |
      package: org.example.glacier_karaoke
      title: Glacier Karaoke
      status: works
      engine: Unity
      xr: OpenXR
      frame:
      - frame.unity_text_input
      - frame.unity_no_msaa
      device:
      - device.text_input_window
      adapter:
        haptic_fix: 1
      verified:
        date: '2026-10-19'
  org.example.quiet_orchard:
    split: dev
    disagreements:
    - wrong device.text_input_window
    - wrong frame.unity_text_input
    defaults:
      patch_oculus_unreal: absent
    suggestion:
      device.text_input_window: {}
      frame.unity_text_input: {}
    build:
      status: works
    recipe: |
      package: org.example.quiet_orchard
      title: Quiet Orchard
      status: works
      engine: Unity
      xr: OpenXR
      verified:
        date: '2026-10-05'
  org.example.tin_comet_rally:
    split: holdout
    disagreements:
    - wrong device.text_input_window
    - missed frame.unity_no_msaa
    - wrong frame.unity_text_input
    gaps:
    - adapter.haptic_fix
    defaults:
      patch_oculus_unreal: absent
    suggestion:
      adapter.haptic_fix:
        value: 1
      device.text_input_window: {}
      frame.unity_text_input: {}
    build:
      adapter.haptic_fix:
        value: 1
      adapter.refresh_rate:
        value: 90
      frame.unity_no_msaa: {}
      status: works
    recipe: |
      package: org.example.tin_comet_rally
      title: Tin Comet Rally
      status: works
      engine: Unity
      xr: OpenXR
      frame:
      - frame.unity_no_msaa
      adapter:
        refresh_rate: 90
      verified:
        date: '2026-10-12'
unanalysed:
- org.example.aquarium_window
- org.example.attic_astronomer
- org.example.canyon_courier
- org.example.cardboard_dungeon
- org.example.cathedral_of_bees
- org.example.clockwork_picnic
- org.example.crossword_volcano
- org.example.desk_emulator
- org.example.dune_sled_diaries
- org.example.ember_climb
- org.example.ember_climb_two
- org.example.fog_cartographer
- org.example.gravel_opera
- org.example.hundred_player_hopscotch
- org.example.iron_meadow
- org.example.kitchen_table_giants
- org.example.last_tram_to_nowhere
- org.example.marble_librarian
- org.example.mirror_maze_janitor
- org.example.moth_post_office
- org.example.neon_knitting_circle
- org.example.paper_lantern_harbor
- org.example.pocket_thunderstorm
- org.example.porcelain_gladiators
- org.example.porch_cinema
- org.example.rust_belt_wizards
- org.example.saltmarsh_chess_club
- org.example.shopping_list
- org.example.snail_mail_express
- org.example.submarine_bakery
- org.example.teacup_regatta
- org.example.tide_tables
- org.example.turret_tea_party
- org.example.umbrella_fencing
- org.example.velvet_avalanche
- org.example.wireframe_zoo
- rift.example_lighthouse_keeper
- rift.example_zeppelin_mechanic
patches:
  adapter.equirect_emul: adapter needs_vr
  adapter.haptic_fix: adapter needs_vr
  adapter.refresh_rate: adapter needs_vr
  adapter.scale: adapter needs_vr
  device.config_sync: device needs_vr works_on_a32
  device.files: device needs_vr works_on_a32
  device.foveation: device needs_vr works_on_a32
  device.hide_navbar: device works_on_a32
  device.lepton_env: device needs_vr works_on_a32
  device.shared_folder: device needs_vr works_on_a32
  device.text_input_window: device works_on_a32 toggled
  frame.a32_bridge: frame experimental needs_vr works_on_a32
  frame.adapter: frame default_on needs_vr
  frame.hw_video_decode: frame experimental needs_vr
  frame.launcher: frame default_on needs_vr
  frame.stable_android_id: frame needs_vr
  frame.unity_multipass: frame needs_vr
  frame.unity_no_msaa: frame needs_vr
  frame.unity_text_input: frame needs_vr
  frame.unreal_audio: frame needs_vr
  frame.vrapi_bridge: frame needs_vr
  patch_copy_libraries: overport default_on needs_vr
  patch_force_passthrough: overport needs_vr
  patch_oculus_unity: overport default_on needs_vr
  patch_oculus_unreal: overport default_on needs_vr
  patch_remove_unreal_force_quit: overport needs_vr
  pcvr.proton_env: pcvr needs_vr
  pcvr.revive: pcvr default_on needs_vr
  pcvr.xr_timefix: pcvr needs_vr
