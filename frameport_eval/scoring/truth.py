"""The recipe that a catalog entry wants. It never looks at the suggestion."""

from ..records import Answer, Entry, Recipe, Registry

BRIDGE = "frame.a32_bridge"
LAUNCHER = "frame.launcher"


def wanted(entry: Entry, answer: Answer, registry: Registry) -> Recipe:
    patches = {
        patch: params
        for patch, params in answer["defaults"].items()
        if (registry[patch]["category"] == "pcvr") == entry["pc"]
    }
    for patch in entry["add"]:
        patches.setdefault(patch, {})
    for patch in entry["remove"]:
        patches.pop(patch, None)
    patches.update(entry["settings"])

    # An id that the registry lacks passes both filters, so that a typo counts as a miss.
    alt, overport = entry["alt"], True
    if answer["only_32bit"] and not entry["no_bridge"] and BRIDGE in registry:
        patches.setdefault(BRIDGE, {})
        patches = {p: v for p, v in patches.items() if p not in registry or registry[p]["works_on_a32"]}
        alt, overport = [], False
    elif answer["flat"]:
        patches = {p: v for p, v in patches.items() if p not in registry or _suits_flat_app(p, answer, registry)}
        alt = []
    return {
        "patches": patches,
        "alt": alt,
        "use_alt": entry["use_alt"],
        "unsupported": entry["status"] == "unsupported",
        "overport": overport,
    }


def _suits_flat_app(patch: str, answer: Answer, registry: Registry) -> bool:
    return answer["has_info_category"] if patch == LAUNCHER else not registry[patch]["needs_vr"]


def mentions(entry: Entry, patch: str) -> bool:
    """Whether the entry sets or removes the patch."""
    return patch in entry["add"] or patch in entry["settings"] or patch in entry["remove"]
