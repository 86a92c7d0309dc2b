"""Records for the unit tests, which start no process."""

import yaml

from frameport_eval.builds.model import Builds
from frameport_eval.core.inputs.recipe import parse_recipe
from frameport_eval.core.settings.options import RUNTIME_ONLY
from frameport_eval.gate.comparison import compare
from frameport_eval.gate.releases.model import Release
from frameport_eval.gate.sides.model import Replay, Side, SideAnalyses, SideCatalog
from frameport_eval.gate.verdict import table
from frameport_eval.gate.verdict.case import Case, check
from frameport_eval.gate.verdict.excuses import Allowed
from frameport_eval.reach.model import AnalyserCode, CheckoutCode
from frameport_eval.score.evaluation import Inputs

GAME, TODAY = "org.made.up", "2026-12-01"
COMMIT = {"commit": "0" * 40, "date": TODAY, "subject": "Made up"}
PATCHES = ("frame.a", "frame.b", "frame.core", "adapter.x", "adapter.scale", "pcvr.core", "pcvr.a")


def _registry_entry(name):
    flags = ("experimental", "strict", "works_on_a32", "takes_text", "toggled")
    return {
        "category": name.partition(".")[0],
        "default_on": name.endswith("core"),
        "needs_vr": True,
        **dict.fromkeys(flags, False),
    }


REGISTRY = {name: _registry_entry(name) for name in PATCHES}


def recipe_file(package=GAME, verified="2026-10-01", **keys):
    """The bytes of a recipe. `verified` is a date, or the whole mapping."""
    if not isinstance(verified, dict):
        verified = {"date": verified}
    usual = {"package": package, "title": package, "status": "works", "verified": verified}
    return yaml.safe_dump(usual | keys).encode()


def recipe(package=GAME, verified="2026-10-01", **keys):
    return parse_recipe(recipe_file(package, verified, **keys))["recipe"]


def suggestion(*picks, defaults=(), **facts):
    patches = {name: {"value": 1} if name.startswith("adapter.") else {} for name in picks}
    got = {"patches": patches, "alt": [], "use_alt": False, "unsupported": False, "overport": True}
    usual = dict.fromkeys(("only_32bit", "flat", "has_info_category"), False)
    return {"got": got, "defaults": {name: {} for name in defaults}, **usual, **facts}


def build(patches=None, **fields):
    usual = {
        "alt": [],
        "use_alt": False,
        "as_is": False,
        "overport": True,
        "status": "works",
        "warnings": [],
    }
    return {
        "patches": patches or {},
        **usual,
        "fingerprint": "",
        "crash": "",
        "has_recipe": True,
    } | fields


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


def comparison(old, new, before=None, after=None, middle=None, **replayed):
    """`old` and `new` are `inputs`, and the next three are builds by package.

    `middle` has those of today's code on the old inputs.
    """
    return compare(
        side(old, before), side(new, after), replay(old, new, middle, **replayed), RUNTIME_ONLY
    )


def replay(old, new, middle=None, **fields):
    packages = sorted({*old.recipes, *new.recipes})
    edited = [one for one in packages if old.recipes.get(one) != new.recipes.get(one)]
    return Replay(edited=edited, on_old_inputs=middle or {}, **fields)


def side(given, builds=None):
    builds = builds or {}
    return Side(
        commit=COMMIT,
        registry=given.rules["registry"],
        suggestions=given.rules["suggestions"],
        calendar=given.calendar,
        catalog=SideCatalog(
            recipes=given.recipes,
            keys={package: {"status": 1} for package in given.recipes},
            names={package: f"{package}.yaml" for package in given.recipes},
            folder="catalog/games",
        ),
        has_own_catalog=True,
        analyses=SideAnalyses("commit", games=given.games),
        code=CheckoutCode(AnalyserCode({}, "", "")),
        builds=Builds(
            games={package: one for package, one in builds.items() if package in given.games},
            sketches={
                package: one for package, one in builds.items() if package not in given.games
            },
            titles={"frame.a": "Patch A"},
        ),
    )


def case(compared, allow=(), release=None):
    release = release or Release()
    return Case(compared, release, table.find_all(compared, release), Allowed(allow))


def checked(compared, allow=(), release=None):
    """The result of `check`."""
    return check(case(compared, allow, release), "all")


def failing(compared, allow=(), release=None):
    """The findings that fail `check`."""
    return [
        finding for finding in checked(compared, allow, release)["worse"] if not finding["allowed"]
    ]
