"""Turn what a recipe wants, or the rules give, into comparable fields and single choices.

A *signature* is those fields for one game: a dict with a value for each of `FIELDS`.
"""

from collections.abc import Collection
from typing import NamedTuple

from frameport_eval.core.records import Choices, Patches, Recipe, Registry, Value

from .model import Kind, Signature

STATUS = "status_unsupported"

# Each item of a list field is a decision. The field -> the prefix of its name, and its kind.
_LISTS: dict[str, tuple[str, Kind]] = {
    "overport": ("", "add"),
    "frame": ("", "add"),
    "pcvr": ("", "add"),
    "device": ("", "add"),
    "overport_removed": ("remove:", "remove"),
    "frame_removed": ("remove:", "remove"),
    "pcvr_removed": ("remove:", "remove"),
    "alt": ("alt:", "alt"),
    "device_files": ("device.files:", "add"),
}
# Each key of a mapping field is a decision. The field -> what its name has before `.key`.
_MAPPINGS = {
    "adapter": "adapter",
    "lepton_env": "device.lepton_env",
    "config_sync": "device.config_sync",
}
FIELDS = (*_LISTS, *_MAPPINGS, "foveation", "use_alt", STATUS)


class Choice(NamedTuple):
    """One thing that a recipe wants, or that the rules give."""

    patch: str  # for a flag, its own name
    kind: Kind
    value: Value


def signature(choices: Choices, defaults: Patches, recipe: Recipe, registry: Registry) -> Signature:
    """Return the fields by which a recipe and the rules are compared.

    `defaults` are the patches that the game gets by default. One that is enabled with its default
    parameters is in no field, and one that is absent is in its category's `_removed` field.
    """
    is_pc = recipe["package"].startswith("rift.")
    platform_categories = ("pcvr",) if is_pc else ("overport", "frame")
    patches = choices["patches"]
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
        elif not known and patch not in recipe["settings"]:
            # An unknown id counts under the list that names it.
            fields[recipe["add"].get(patch, "frame")].append(patch)
        elif not known or known["category"] == "adapter":
            fields["adapter"][patch.removeprefix("adapter.")] = params.get("value", True)
        elif not known["default_on"] and known["category"] in ("device", *platform_categories):
            fields[known["category"]].append(patch)
    for patch in sorted(defaults.keys() - patches.keys()):
        category = registry[patch]["category"]
        if category in platform_categories:
            fields[f"{category}_removed"].append(patch)
    fields["alt"] = sorted(set(choices["alt"]))
    fields["use_alt"] = choices["use_alt"]
    fields[STATUS] = choices["unsupported"]
    return fields


def scopes(fields: Signature, runtime_only: Collection[str]) -> tuple[Signature, Signature]:
    """Divide a signature into its headline part and its runtime part."""
    headline = fields.copy()
    runtime = {}
    for field in runtime_only:
        if field in fields:
            runtime[field] = headline.pop(field)
    headline["adapter"] = {}
    runtime["adapter"] = {}
    for setting, value in fields["adapter"].items():
        at_runtime = f"adapter.{setting}" in runtime_only or "adapter" in runtime_only
        scope = runtime if at_runtime else headline
        scope["adapter"][setting] = value
    return headline, runtime


def decisions(fields: Signature) -> dict[str, Choice]:
    """Return the signature's single choices, by name."""
    found: dict[str, Choice] = {}
    for field, content in fields.items():
        if not content or field == STATUS:
            continue
        if field in _LISTS:
            prefix, kind = _LISTS[field]
            for item in content:
                patch = "device.files" if field == "device_files" else item
                found[prefix + item] = Choice(patch, kind, True)
        elif field in _MAPPINGS:
            for key, value in content.items():
                name = f"{_MAPPINGS[field]}.{key}"
                patch = name if field == "adapter" else _MAPPINGS[field]
                found[name] = Choice(patch, "add", value)
        elif field == "foveation":
            found["device.foveation"] = Choice("device.foveation", "add", content)
        else:
            found[field] = Choice(field, "flag", content)
    return found
