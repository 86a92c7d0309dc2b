"""The player's own build, from an entry of a bug report. Nothing else of the entry is taken."""

from collections.abc import Iterable

from ..schema.records import PlayerBuild, Value

# The fields of FramePort's `Recipe` that make a build, as they are when an entry leaves them out.
_FIELDS: dict[str, Value] = {
    "patches": {},
    "alt_patches": [],
    "use_alt": False,
    "as_is": False,
    "overport": True,
    "status": "unknown",
    "source": "",
}


def player_builds(entries: Iterable[Value]) -> dict[str, PlayerBuild | None]:
    """By package. None for an entry that has no build, or a damaged one."""
    found = {}
    for entry in entries:
        if isinstance(entry, dict) and isinstance(entry.get("analysis"), dict):
            found[str(entry["analysis"].get("package"))] = _build(entry.get("recipe"))
    return found


def _build(recipe: Value) -> PlayerBuild | None:
    if not isinstance(recipe, dict) or not isinstance(recipe.get("patches"), dict):
        return None
    fields = {name: usual if recipe.get(name) is None else recipe[name] for name, usual in _FIELDS.items()}
    if not all(isinstance(fields[name], type(usual)) for name, usual in _FIELDS.items()):
        return None
    if not all(isinstance(params, dict | None) for params in fields["patches"].values()):
        return None
    return {
        "patches": {patch: params or {} for patch, params in fields["patches"].items()},
        "alt": sorted(map(str, fields["alt_patches"])),
        "use_alt": fields["use_alt"],
        "as_is": fields["as_is"],
        "overport": fields["overport"],
        "status": fields["status"],
        "source": fields["source"],
    }
