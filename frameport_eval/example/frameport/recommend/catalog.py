"""What a recipe may say."""

from dataclasses import make_dataclass

TOGGLED_DEVICE = ("device.text_input_window",)  # a catalog game gets these only if its recipe lists them

_ABOUT = "package title status kind engine xr notes details tested_version source_hint verified updated as_is"
_PATCHES = "overport_extra overport_remove alt_overport use_alt frame frame_remove pcvr pcvr_remove adapter device"
_PARAMETERS = "device_files lepton_env config_sync foveation foveation_radius foveation_test"

CatalogEntry = make_dataclass("CatalogEntry", f"{_ABOUT} {_PATCHES} {_PARAMETERS}".split())
