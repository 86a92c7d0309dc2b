"""A build as single items, and how two builds differ.

An *item* is a patch, a patch of the alternate build, a flag, or something that the headset is sent:
an adapter setting, or what the install step gives, such as a file or a variable.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple

from frameport_eval.core.output.blocks import Line, Styled
from frameport_eval.core.records import BuildChoices, Value

from . import values
from .model import Build, BuildDifference, all_settings

Cause = Literal[
    "rules",  # or any other code of the engine
    "recipe",
    "analyses",
    "release",
    "rules and recipe",
    "rules and analyses",
    "analyses and recipe",
    "rules, analyses and recipe",
]

ALT = "alt:"  # the prefix of an item that is a patch of the alternate build
# A build's flags, with the values that they have until something sets them.
FLAGS: dict[str, Value] = {"use_alt": False, "as_is": False, "overport": True, "status": "unknown"}

Items = dict[str, Value]  # a patch -> its parameters, `alt:<patch>` -> {}, a flag -> its value

# By whether the code, the analysis and the recipe each had a part.
_CAUSES: dict[tuple[bool, bool, bool], Cause] = {
    (True, False, False): "rules",
    (False, True, False): "analyses",
    (False, False, True): "recipe",
    (True, True, False): "rules and analyses",
    (True, False, True): "rules and recipe",
    (False, True, True): "analyses and recipe",
    (True, True, True): "rules, analyses and recipe",
}
_WHOLE_BUILD_TEXTS = {
    ("crash", "gained"): "the engine now raises",
    ("crash", "lost"): "the engine no longer raises",
    ("recipe", "gained"): "FramePort now loads a recipe for it",
    ("recipe", "lost"): "FramePort no longer loads a recipe for it",
}


class BuildChange(NamedTuple):
    """What became of one item of a game's build, and why."""

    item: str
    change: Literal["lost", "changed", "gained", "unchanged"]  # "unchanged" only with a `removal`
    detail: str  # how its value differs, in words
    cause: Cause
    value: str = ""  # its value as text, if only one of the builds has the item
    # It is a setting or an item of the install step, and no patch that brings it has changed.
    implied: bool = False
    brought_by: tuple[str, ...] = ()  # the patches that bring an `implied` item
    removal: Literal["", "added", "dropped"] = ""  # what became of its entry in a remove list

    @property
    def patch(self) -> str:
        return self.item.removeprefix(ALT)

    def is_by(self, cause: Literal["rules", "analyses", "recipe"]) -> bool:
        """Whether this is the cause, or one of the causes."""
        return cause in self.cause


class _Stages(NamedTuple):
    """A game's builds from the earlier side to the later, with one input changed at each step.

    The code changes first, then the analysis, and then the recipe.
    """

    before: Build
    with_new_code: Build
    with_new_analysis: Build
    after: Build


def items(build: BuildChoices) -> Items:
    """Flatten a build into its patches, its alternate build's patches and its flags."""
    fields: Mapping[str, object] = build
    alternates: Items = {ALT + patch: {} for patch in build["alt"]}
    flags: Items = {flag: fields[flag] for flag in FLAGS}
    return build["patches"] | alternates | flags


def received(build: Build) -> Items:
    """Return what the headset is sent: the adapter's settings and the install step's items.

    Each has the form of a setting's patch, `{"value": ...}`.
    """
    settings = {f"adapter.{name}": value for name, value in all_settings(build).items()}
    sent = settings | build.get("install", {})
    return {item: {"value": value} for item, value in sent.items()}


def keeps_its_value(item: str, before: Build, after: Build) -> bool:
    """Whether an item is a setting that the headset gets with the same value from both builds."""
    if not item.startswith("adapter."):
        return False
    name = item.removeprefix("adapter.")
    value = all_settings(before).get(name)
    return value is not None and value == all_settings(after).get(name)


def build_changes(
    before: Build,
    after: Build,
    on_old_inputs: Build | None = None,
    on_old_recipe: Build | None = None,
) -> list[BuildChange]:
    """List how two builds differ, and why.

    Two more builds by the later code tell the causes apart. `on_old_inputs` has the earlier recipe
    and the earlier analysis, and `on_old_recipe` has the earlier recipe and the later analysis.
    Leave each out where that input is unchanged.
    """
    if before["crash"] and on_old_inputs:
        before = on_old_inputs  # the end of a crash must not hide what a recipe edit took away
    if before["crash"] or after["crash"] or before == after:
        return []
    # A stage that crashes takes the next stage's build, so that step's changes count against the
    # step before it. Code that can no longer build the old inputs is thus blamed for the edit too.
    with_new_analysis = _unless_crashed(on_old_recipe or on_old_inputs, after)
    with_new_code = _unless_crashed(on_old_inputs, with_new_analysis)
    stages = _Stages(before, with_new_code, with_new_analysis, after)

    changes = _item_changes(stages, items)
    changes = [change for change in changes if not keeps_its_value(change.item, before, after)]
    changed_items = {change.item for change in changes}
    return [*changes, *_implied_changes(stages, changed_items)]


def _unless_crashed(build: Build | None, otherwise: Build) -> Build:
    return build if build and not build["crash"] else otherwise


def _item_changes(stages: _Stages, get_items: Callable[[Build], Items]) -> list[BuildChange]:
    """List the items that differ from the first stage to the last, each with its cause."""
    before = get_items(stages.before)
    after = get_items(stages.after)
    if before == after:
        return []
    with_new_code = get_items(stages.with_new_code)
    with_new_analysis = get_items(stages.with_new_analysis)
    changes = []
    for item in sorted(before.keys() | after.keys()):
        old = before.get(item)
        new = after.get(item)
        if old == new:
            continue
        by_code = old != with_new_code.get(item)
        by_analysis = with_new_code.get(item) != with_new_analysis.get(item)
        by_recipe = with_new_analysis.get(item) != new
        changes.append(item_change(item, old, new, _CAUSES[by_code, by_analysis, by_recipe]))
    return changes


def item_change(item: str, old: Value, new: Value, cause: Cause) -> BuildChange:
    """Describe one item's change. `old` or `new` is None where that build lacks the item."""
    value = ""
    if old is None:
        value = values.value_text(new)
    elif new is None:
        value = values.value_text(old)
    return BuildChange(item, values.direction(old, new), values.detail(old, new), cause, value)


def _implied_changes(stages: _Stages, changed_items: set[str]) -> Iterator[BuildChange]:
    """Yield the changes to what the headset is sent that none of the `changed_items` explains."""
    before = stages.before
    after = stages.after
    if all(before.get(part) == after.get(part) for part in ("settings", "install", "delivery")):
        return
    if not all("settings" in build and "delivery" in build for build in stages):
        return
    for change in _item_changes(stages, received):
        patches = before["brought"].get(change.item, []) + after["brought"].get(change.item, [])
        is_explained = not changed_items.isdisjoint([change.item, *patches])
        if not is_explained and _players_notice(change, before, after):
            yield change._replace(implied=True, brought_by=tuple(dict.fromkeys(patches)))


def _players_notice(change: BuildChange, before: Build, after: Build) -> bool:
    """Whether players notice a change to what the headset is sent.

    They do not if only one of the two checkouts reports the item, or if it is a new setting at its
    default.
    """
    old = before["delivery"]
    new = after["delivery"]
    if not change.item.startswith("adapter."):
        if change.change == "gained" and old["install_call"] != new["install_call"]:
            return False  # the newer call reports more
        part = change.item.partition(":")[0]
        return part in old["install_parts"] and part in new["install_parts"]
    if old["settings_call"] != new["settings_call"]:
        return change.change == "changed"  # the two calls need not report the same settings
    if change.change == "gained" and new["settings_call"] == "configuration":
        return change.item.removeprefix("adapter.") in after["settings"]  # so not at its default
    return True


def is_revision_change(words: str) -> bool:
    """Whether a text has the form "revision 1 to 2", which `revision_changes` gives."""
    return re.fullmatch(r"revision \S+ to \S+", words) is not None


def revision_changes(before: Build, after: Build) -> dict[str, str]:
    """Map each patch that both builds have, in different revisions, to "revision 1 to 2"."""
    old_revisions = before.get("revisions", {})
    new_revisions = after.get("revisions", {})
    changes = {}
    for patch in after["patches"]:
        old = old_revisions.get(patch, 1)
        new = new_revisions.get(patch, 1)
        if old != new and patch in before["patches"]:
            changes[patch] = f"revision {old} to {new}"
    return changes


def differences(before: Build, after: Build, on_sketch: bool) -> list[BuildDifference]:
    """List all that tells two builds of a game apart, whatever the cause."""
    # A crash is listed alone, since it may also be why no recipe was loaded.
    if after["crash"] and not before["crash"]:
        return [BuildDifference(item="crash", change="gained", detail=after["crash"])]
    if before["crash"] and not after["crash"]:
        return [BuildDifference(item="crash", change="lost", detail=before["crash"])]

    found = []
    if before["has_recipe"] != after["has_recipe"]:
        direction = "gained" if after["has_recipe"] else "lost"
        found.append(BuildDifference(item="recipe", change=direction, detail=""))
    both_have_recipes = before["has_recipe"] and after["has_recipe"]
    if on_sketch and not both_have_recipes:
        return found  # the build of a sketch with no recipe says nothing about the real game
    for change in build_changes(before, after):
        detail = change.value or change.detail
        found.append(BuildDifference(item=change.item, change=change.change, detail=detail))
    for patch, detail in revision_changes(before, after).items():
        found.append(BuildDifference(item=patch, change="changed", detail=detail))
    return found


def difference_text(one: BuildDifference) -> str:
    """Return a difference in words, such as "adapter.scale changed (from 1 to 0.8)"."""
    text = _WHOLE_BUILD_TEXTS.get((one["item"], one["change"]), f"{one['item']} {one['change']}")
    return f"{text} ({one['detail']})" if one["detail"] else text


def difference_line(one: BuildDifference) -> Line:
    """Return a difference as an indented line, which is marked if it is for the worse."""
    bad_change = "gained" if one["item"] == "crash" else "lost"
    style = "bad" if one["change"] == bad_change else ""
    return Line(Styled(f"  {difference_text(one)}", style))
