"""Which decisions an entry could not, or need not, have made."""

from ..records import Calendar, Entry, Registry
from .signature import patch_of
from .truth import mentions


def is_newer(patch: str, day: str, calendar: Calendar) -> bool:
    """The same day is not later, and neither is an unknown date on either side."""
    return bool(day) and (patch in calendar["uncommitted"] or (calendar["dates"].get(patch) or "") > day)


def is_inherited(patch: str, entry: Entry, registry: Registry) -> bool:
    """Whether FramePort gives the rules' pick to a catalog game without the entry listing it."""
    toggled = patch in registry and registry[patch]["toggled"]
    return patch.startswith(("adapter.", "device.")) and not toggled and not mentions(entry, patch)


def why_set_aside(decision: str, entry: Entry, registry: Registry, calendar: Calendar) -> str | None:
    patch = patch_of(decision)
    if patch not in registry:
        return None
    if decision.startswith(patch) and is_inherited(patch, entry, registry):
        return "inherited"
    return "newer" if is_newer(patch, entry["verified"], calendar) else None
