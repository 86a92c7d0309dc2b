"""Records for the unit tests, which start no process."""

import yaml

from frameport_eval.inputs.recipe import parse_recipe
from frameport_eval.scoring.comparison import compare
from frameport_eval.scoring.evaluation import Inputs, score_games
from frameport_eval.settings.options import RUNTIME_ONLY

GAME, TODAY = "org.made.up", "2026-12-01"
PATCHES = ("frame.a", "frame.b", "frame.core", "adapter.x", "adapter.scale", "pcvr.core", "pcvr.a")
REGISTRY = {
    name: {"category": name.partition(".")[0], "default_on": name.endswith("core"), "needs_vr": True}
    | dict.fromkeys(("experimental", "strict", "works_on_a32", "takes_text", "toggled"), False)
    for name in PATCHES
}


def recipe(package=GAME, verified="2026-10-01", **keys):
    written = {"package": package, "title": package, "status": "works", "verified": {"date": verified}} | keys
    return parse_recipe(yaml.safe_dump(written).encode())["recipe"]


def suggestion(*picks, defaults=(), **facts):
    patches = {name: {"value": 1} if name.startswith("adapter.") else {} for name in picks}
    got = {"patches": patches, "alt": [], "use_alt": False, "unsupported": False, "overport": True}
    usual = dict.fromkeys(("only_32bit", "flat", "has_info_category"), False)
    return {"got": got, "defaults": {name: {} for name in defaults}, **usual, **facts}


def build(patches=None, **fields):
    usual = {"alt": [], "use_alt": False, "as_is": False, "overport": True, "status": "works", "warnings": []}
    return {"patches": patches or {}, **usual, "fingerprint": "", "crash": "", "has_recipe": True} | fields


def inputs(recipes, suggestions, dates=None):
    game = {
        "engine": "Other",
        "xr": "",
        "pc": False,
        "label": "",
        "converted": False,
        "analysis_version": 1,
        "analysed_by": 1,
    }
    calendar = {"dates": dict.fromkeys(PATCHES, "2026-09-01") | (dates or {}), "uncommitted": []}
    rules = {"registry": REGISTRY, "suggestions": suggestions}
    by_package = {one["package"]: one for one in recipes if one}
    return Inputs(dict.fromkeys(suggestions, game), by_package, rules, calendar, RUNTIME_ONLY)


def comparison(old, new, before=None, after=None, middle=None, blank=None):
    """`old` and `new` are `inputs`. The rest are builds by package."""
    edited = sorted(p for p in {*old.recipes, *new.recipes} if old.recipes.get(p) != new.recipes.get(p))
    replay = {"edited": edited, "with_old_recipe": middle or {}, "blank": blank or {}}
    return compare(side(old, before), side(new, after) | {"replay": replay}, RUNTIME_ONLY, score_games(new))


def side(given, builds):
    return {
        "rules": given.rules,
        "games": given.games,
        "calendar": given.calendar,
        "catalog": {"recipes": given.recipes},
        "builds": {"unknown": "", "games": builds or {}, "titles": {"frame.a": "Patch A"}},
        "analyser": None,
    }
