"""A build as single items, and how two builds differ."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from frameport_eval.core.output.blocks import Line, Styled
from frameport_eval.core.records import BuildChoices, Value
from frameport_eval.core.wording import clip, format_value

from .model import Build, BuildDifference, all_settings

# "rules" takes in the engine.
_Single = Literal["rules", "recipe", "analyses", "release"]
Cause = Literal[
    _Single,
    "rules and recipe",
    "rules and analyses",
    "analyses and recipe",
    "rules, analyses and recipe",
]

ALT = "alt:"
FLAGS: dict[str, Value] = {
    "use_alt": False,
    "as_is": False,
    "overport": True,
    "status": "unknown",
}  # as they start
Items = dict[str, Value]  # a patch -> its parameters, `alt:<patch>` -> {}, a flag -> its value
_LONGEST_VALUE = 40
_CAUSES: dict[
    tuple[bool, ...], Cause
] = {  # by whether the code, the analysis and the recipe each had a part
    (True, False, False): "rules",
    (False, True, False): "analyses",
    (False, False, True): "recipe",
    (True, True, False): "rules and analyses",
    (True, False, True): "rules and recipe",
    (False, True, True): "analyses and recipe",
    (True, True, True): "rules, analyses and recipe",
}
_WHOLE_BUILD = {
    ("crash", "gained"): "the engine now raises",
    ("crash", "lost"): "the engine no longer raises",
    ("recipe", "gained"): "FramePort now loads a recipe for it",
    ("recipe", "lost"): "FramePort no longer loads a recipe for it",
}


class BuildChange(NamedTuple):
    item: str
    change: Literal["lost", "changed", "gained", "unchanged"]  # the last goes with a `removal`
    detail: str
    cause: Cause
    value: str = ""  # of what is gained or lost
    implied: bool = (
        False  # a setting or an item of the install step, though no patch behind it has changed
    )
    brought_by: tuple[str, ...] = ()  # those patches
    removal: Literal["", "added", "dropped"] = ""  # what became of its entry in a remove list

    @property
    def patch(self) -> str:
        return self.item.removeprefix(ALT)

    def is_by(self, cause: Literal["rules", "analyses", "recipe"]) -> bool:
        return cause in self.cause


def items(build: BuildChoices) -> Items:
    """Flatten a build into its patches, its alternate build's patches and its flags."""
    flags: Mapping[str, object] = build
    return (
        build["patches"]
        | {ALT + patch: {} for patch in build["alt"]}
        | {flag: flags[flag] for flag in FLAGS}
    )


def received(build: Build) -> Items:
    """Return the adapter settings and the install step's items, each as a setting's patch would give it."""
    settings = {f"adapter.{setting}": value for setting, value in all_settings(build).items()}
    return {item: {"value": value} for item, value in (settings | build.get("install", {})).items()}


def keeps_its_value(item: str, before: Build, after: Build) -> bool:
    """Whether an item is a setting that the headset gets with the same value from both builds."""
    setting = item.removeprefix("adapter.")
    value = all_settings(before).get(setting) if setting != item else None
    return value is not None and value == all_settings(after).get(setting)


def build_changes(
    before: Build,
    after: Build,
    on_old_inputs: Build | None = None,
    on_old_recipe: Build | None = None,
) -> list[BuildChange]:
    """List how two builds differ, and why.

    The causes are told apart by two builds of the later code: `on_old_inputs` of the earlier recipe and analysis, and
    `on_old_recipe` of the earlier recipe and the later analysis. Each is left out where that input is unchanged.
    """
    if (
        before["crash"] and on_old_inputs
    ):  # the end of a crash must not hide what the recipe edit took
        before = on_old_inputs
    if before["crash"] or after["crash"] or before == after:
        return []
    # An engine that can no longer build the old inputs has itself taken away what the edit removed.
    third = _unless_crashed(on_old_recipe or on_old_inputs, after)
    stages = (before, _unless_crashed(on_old_inputs, third), third, after)
    found = _item_changes([items(stage) for stage in stages])
    found = [change for change in found if not keeps_its_value(change.item, before, after)]
    differs = any(
        before.get(part) != after.get(part) for part in ("settings", "install", "delivery")
    )
    if differs and all("settings" in stage and "delivery" in stage for stage in stages):
        changed = {change.item for change in found}
        for change in _item_changes([received(stage) for stage in stages]):
            behind = (
                *before["brought"].get(change.item, ()),
                *after["brought"].get(change.item, ()),
            )
            if changed.isdisjoint((change.item, *behind)) and _is_known_to_both(
                change, before, after
            ):
                found.append(change._replace(implied=True, brought_by=tuple(dict.fromkeys(behind))))
    return found


def revision_changes(before: Build, after: Build) -> dict[str, str]:
    """Map each patch that both builds have, but in different revisions, to the words for that."""
    old = before.get("revisions", {})
    new = after.get("revisions", {})
    kept = (patch for patch in after["patches"] if patch in before["patches"])
    return {
        p: f"revision {old.get(p, 1)} to {new.get(p, 1)}"
        for p in kept
        if old.get(p, 1) != new.get(p, 1)
    }


def differences(before: Build, after: Build, on_sketch: bool) -> list[BuildDifference]:
    """List all that tells two builds of a game apart, whatever the cause. A sketch with no recipe says nothing."""
    found = []
    if before["has_recipe"] != after["has_recipe"]:
        found.append(("recipe", "gained" if after["has_recipe"] else "lost", ""))
    if bool(before["crash"]) != bool(after["crash"]):  # which may be why no recipe was loaded
        found = [
            ("crash", "gained" if after["crash"] else "lost", after["crash"] or before["crash"])
        ]
    elif not on_sketch or (before["has_recipe"] and after["has_recipe"]):
        found += [
            (one.item, one.change, one.value or one.detail) for one in build_changes(before, after)
        ]
        found += [
            (patch, "changed", words) for patch, words in revision_changes(before, after).items()
        ]
    return [
        BuildDifference(item=item, change=change, detail=detail) for item, change, detail in found
    ]


def difference_text(one: BuildDifference) -> str:
    text = _WHOLE_BUILD.get((one["item"], one["change"]), f"{one['item']} {one['change']}")
    return f"{text} ({one['detail']})" if one["detail"] else text


def difference_line(one: BuildDifference) -> Line:
    is_harm = one["change"] == ("gained" if one["item"] == "crash" else "lost")
    return Line(Styled(f"  {difference_text(one)}", "bad" if is_harm else ""))


def _is_known_to_both(change: BuildChange, before: Build, after: Build) -> bool:
    """Whether an item really came or went, and is not just one that a checkout cannot tell, or a new default."""
    old = before["delivery"]
    new = after["delivery"]
    if not change.item.startswith("adapter."):
        if change.change == "gained" and old["install_call"] != new["install_call"]:
            return False  # the newer call tells of more
        return all(change.item.partition(":")[0] in side["install_parts"] for side in (old, new))
    if old["settings_call"] != new["settings_call"]:
        return change.change == "changed"
    is_at_default = change.item.removeprefix("adapter.") not in after["settings"]
    return not (
        change.change == "gained" and is_at_default and new["settings_call"] == "configuration"
    )


def _unless_crashed(build: Build | None, otherwise: Build) -> Build:
    return build if build and not build["crash"] else otherwise


def _item_changes(stages: Sequence[Items]) -> list[BuildChange]:
    old, *_, new = stages
    if old == new:
        return []
    found = []
    for item in sorted(old.keys() | new.keys()):
        was = old.get(item)
        now = new.get(item)
        if was != now:
            cause = _CAUSES[
                tuple(one.get(item) != other.get(item) for one, other in pairwise(stages))
            ]
            found.append(item_change(item, was, now, cause))
    return found


def item_change(item: str, was: Value, now: Value, cause: Cause) -> BuildChange:
    """Describe one item's change. Its value is None on a side that lacks it."""
    value = value_text(now if was is None else was) if was is None or now is None else ""
    return BuildChange(item, _direction(was, now), _detail(was, now), cause, value)


def value_text(params: Value) -> str:
    """Format a patch's parameters, short enough for a table. Empty if it has none."""
    if isinstance(params, dict) and len(params) == 1:
        [params] = params.values()
    return "" if params == {} else clip(format_value(params), 2 * _LONGEST_VALUE)


def _direction(was: Value, now: Value) -> Literal["lost", "changed", "gained"]:
    if now is None:
        return "lost"
    return "gained" if was is None or _extends(now, was) else "changed"


def _extends(now: Value, was: Value, name: str = "") -> bool:
    """Whether `now` has all that `was` had, as when a recipe sets one more variable."""
    if isinstance(now, dict) and isinstance(was, dict):
        return all(key in now and _extends(now[key], held, key) for key, held in was.items())
    if name == "env" and isinstance(now, str) and isinstance(was, str):  # variables, one a line
        return set(was.splitlines()) < set(now.splitlines()) or now == was
    return bool(now == was)


def _detail(was: Value, now: Value) -> str:
    """Say where two values differ, down to the one key that does, and how if that is short."""
    if now is None:
        return ""
    if was is None:
        return f"= {value_text(now)}" if "value" in now else ""
    where = ""
    while isinstance(was, dict) and isinstance(now, dict):
        keys = sorted(
            (was.keys() ^ now.keys())
            | {key for key in was.keys() & now.keys() if was[key] != now[key]}
        )
        where = "" if keys == ["value"] else f"in {', '.join(keys)}"
        if len(keys) > 1 or keys[0] not in was or keys[0] not in now:
            return where
        was = was[keys[0]]
        now = now[keys[0]]
    old = format_value(was)
    new = format_value(now)
    is_short = len(old + new) <= _LONGEST_VALUE and "\n" not in old + new
    return f"{where} from {old} to {new}".strip() if is_short else where
