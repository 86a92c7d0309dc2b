"""A recipe as comparable fields, and those fields as single decisions."""

from collections.abc import Collection

from ..records import Entry, Patches, Recipe, Registry
from ..results import Decisions, Signature

CATEGORIES = ("overport", "frame", "pcvr")
STATUS = "status_unsupported"

# A list field's decisions are its items, behind this prefix.
_LISTS = (
    dict.fromkeys((*CATEGORIES, "device"), "")
    | {f"{category}_removed": "remove:" for category in CATEGORIES}
    | {"alt": "alt:", "device_files": "device.files:"}
)
# A mapping field's decisions are its keys, behind this prefix.
_MAPPINGS = {"adapter": "adapter.", "lepton_env": "device.lepton_env.", "config_sync": "device.config_sync."}
FIELDS = (*_LISTS, *_MAPPINGS, "foveation", "use_alt", STATUS)


def signature(recipe: Recipe, defaults: Patches, entry: Entry, registry: Registry) -> Signature:
    pc = entry["package"].startswith("rift.")
    patches = recipe["patches"]
    fields: Signature = {field: [] for field in _LISTS}
    fields.update(adapter={}, lepton_env={}, config_sync={}, foveation={})
    for patch, params in sorted(patches.items()):
        known = registry.get(patch)
        if known and known["default_on"] and params == defaults.get(patch):
            continue
        if patch == "device.files":
            fields["device_files"] = sorted(params.get("files") or ())
        elif patch == "device.foveation":
            fields["foveation"] = params
        elif patch == "device.lepton_env":
            fields["lepton_env"] = params.get("env") or {}
        elif patch == "device.config_sync":
            fields["config_sync"] = params.get("files") or {}
        elif not known and patch not in entry["settings"]:
            fields[entry["add"].get(patch, "frame")].append(patch)
        elif not known or known["category"] == "adapter":
            fields["adapter"][patch.removeprefix("adapter.")] = params.get("value", True)
        elif not known["default_on"] and (known["category"] == "device" or _on_platform(known["category"], pc)):
            fields[known["category"]].append(patch)
    for patch in sorted(defaults.keys() - patches.keys()):
        if _on_platform(category := registry[patch]["category"], pc):
            fields[f"{category}_removed"].append(patch)
    fields.update({"alt": sorted(set(recipe["alt"])), "use_alt": recipe["use_alt"], STATUS: recipe["unsupported"]})
    return fields


def _on_platform(category: str, pc: bool) -> bool:
    return category in CATEGORIES and (category == "pcvr") == pc


def scopes(fields: Signature, runtime_only: Collection[str]) -> tuple[Signature, Signature]:
    """The headline and the runtime part of a signature."""
    headline = fields.copy()
    runtime = {field: headline.pop(field) for field in runtime_only if field in fields}
    headline["adapter"], runtime["adapter"] = {}, {}
    for setting, value in fields["adapter"].items():
        at_runtime = f"adapter.{setting}" in runtime_only or "adapter" in runtime_only
        (runtime if at_runtime else headline)["adapter"][setting] = value
    return headline, runtime


def decisions(fields: Signature) -> Decisions:
    found: Decisions = {}
    for field, held in fields.items():
        if not held or field == STATUS:
            continue
        if field in _LISTS:
            for item in held:
                found[_LISTS[field] + item] = True
        elif field in _MAPPINGS:
            for key, value in held.items():
                found[_MAPPINGS[field] + key] = value
        else:
            found["device.foveation" if field == "foveation" else field] = held
    return found


def patch_of(decision: str) -> str:
    if decision.startswith(("alt:", "remove:")):
        return decision.partition(":")[2]
    if decision.startswith(("device.files:", "device.lepton_env.", "device.config_sync.")):
        return "device." + decision.removeprefix("device.").replace(":", ".").partition(".")[0]
    return decision
