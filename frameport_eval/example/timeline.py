"""The example's made-up history: each commit's day, its subject, and the patches that it introduces."""

TIMELINE = (
    (
        "2026-09-01",
        "Convert and start a game",
        "patch_copy_libraries patch_oculus_unity patch_oculus_unreal frame.adapter frame.launcher frame.a32_bridge "
        "device.text_input_window device.lepton_env adapter.refresh_rate adapter.scale",
    ),
    ("2026-09-04", "Bridge VrApi", "frame.vrapi_bridge"),
    ("2026-09-08", "Turn off heavy multisampling", "frame.unity_no_msaa"),
    ("2026-09-11", "Support flat apps", "device.hide_navbar device.shared_folder"),
    ("2026-09-15", "Keep a second Unreal build", "patch_remove_unreal_force_quit"),
    ("2026-09-19", "Open a keyboard in Unity games", "frame.unity_text_input"),
    ("2026-09-24", "Run PC VR games", "pcvr.revive pcvr.xr_timefix pcvr.proton_env"),
    ("2026-09-29", "Mend Unreal's sound", "frame.unreal_audio"),
    ("2026-10-03", "Add passthrough and 360 layers", "patch_force_passthrough adapter.equirect_emul"),
    ("2026-10-08", "Stop the rumble freeze", "adapter.haptic_fix"),
    ("2026-10-13", "Add files and foveation", "device.files device.foveation device.config_sync"),
    ("2026-10-17", "Decode video in hardware", "frame.hw_video_decode"),
    ("2026-10-22", "Draw each eye in its own pass", "frame.unity_multipass"),
    ("2026-11-05", "Keep the device id stable", "frame.stable_android_id"),
)

# The day of a commit that is tagged as a release -> its version.
RELEASES = {"2026-09-11": "0.1.0", "2026-10-03": "0.2.0", "2026-10-22": "0.3.0"}
