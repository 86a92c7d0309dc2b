"""A build as single items, and how two builds differ."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from ..schema.changes import Cause
from ..schema.records import Build, Value
from .verdicts import format_value

ALT = "alt:"
FLAGS: dict[str, Value] = {"use_alt": False, "as_is": False, "overport": True, "status": "unknown"}  # as they start
Items = dict[str, Value]  # a patch -> its parameters, `alt:<patch>` -> {}, a flag -> its value
_LONGEST_VALUE = 40


class BuildChange(NamedTuple):
    item: str
    change: Literal["lost", "changed", "gained"]
    detail: str
    cause: Cause

    @property
    def patch(self) -> str:
        return self.item.removeprefix(ALT)


def items(build: Build) -> Items:
    flags: Mapping[str, object] = build
    return build["patches"] | {ALT + patch: {} for patch in build["alt"]} | {flag: flags[flag] for flag in FLAGS}


def build_changes(before: Build, after: Build, with_old_recipe: Build | None) -> list[BuildChange]:
    """`with_old_recipe` is what today's engine makes of the old recipe, if that was edited. It tells the cause."""
    if before["crash"] and with_old_recipe:  # the end of a crash must not hide what the recipe edit took
        before = with_old_recipe
    if before["crash"] or after["crash"] or (old := items(before)) == (new := items(after)):
        return []
    # An engine that can no longer build the old recipe has itself taken away what the edit removed.
    middle = items(with_old_recipe) if with_old_recipe and not with_old_recipe["crash"] else new
    found = []
    for item in sorted(old.keys() | new.keys()):
        was, between, now = old.get(item), middle.get(item), new.get(item)
        if was != now:
            cause: Cause = "rules" if between == now else "recipe" if between == was else "rules and recipe"
            found.append(BuildChange(item, _change(was, now), _detail(was, now), cause))
    return found


def _change(was: Value, now: Value) -> Literal["lost", "changed", "gained"]:
    return "lost" if now is None else "gained" if was is None or _extends(now, was) else "changed"


def _extends(now: Value, was: Value, name: str = "") -> bool:
    """Whether `now` has all that `was` had, as when a recipe sets one more variable."""
    if isinstance(now, dict) and isinstance(was, dict):
        return all(key in now and _extends(now[key], held, key) for key, held in was.items())
    if name == "env" and isinstance(now, str) and isinstance(was, str):  # variables, one a line
        return set(was.splitlines()) < set(now.splitlines()) or now == was
    return bool(now == was)


def _detail(was: Value, now: Value) -> str:
    """Where two values differ, down to the one key that does, and how if that is short."""
    if now is None:
        return ""
    if was is None:
        return f"= {format_value(now['value'])}" if "value" in now else ""
    where = ""
    while isinstance(was, dict) and isinstance(now, dict):
        keys = sorted(
            key for key in was.keys() | now.keys() if key not in was.keys() & now.keys() or was[key] != now[key]
        )
        where = "" if keys == ["value"] else f"in {', '.join(keys)}"
        if len(keys) > 1 or keys[0] not in was or keys[0] not in now:
            return where
        was, now = was[keys[0]], now[keys[0]]
    old, new = format_value(was), format_value(now)
    is_short = len(old + new) <= _LONGEST_VALUE and "\n" not in old + new
    return f"{where} from {old} to {new}".strip() if is_short else where
