"""Two made-up sides, written game by game, and what `check` and `diff` make of them.

    earlier = side(game(A, recipe={"frame": ["frame.a"]}))
    later = side(game())
    assert found(compare(earlier, later)) == [("lost", "frame.a", "recipe")]

No engine runs: a test says what each build holds.
"""

import sys
from dataclasses import replace
from typing import NamedTuple

import made_up
from made_up import COMMIT, GAME, REGISTRY

from frameport_eval.builds.model import Delivery, with_delivery
from frameport_eval.core.inputs.recipe import parse_recipe
from frameport_eval.core.output import terminal
from frameport_eval.core.settings.options import RUNTIME_ONLY
from frameport_eval.gate import comparison
from frameport_eval.gate.diff import report
from frameport_eval.gate.diff import screen as diff_screen
from frameport_eval.gate.model import Verdict
from frameport_eval.gate.screen import CheckScreen
from frameport_eval.gate.sides.model import Replay
from frameport_eval.score.split import assign

OTHER = "org.made.other"
THIRD = "org.made.third"
HEAD = {"commit": "1" * 40, "date": made_up.TODAY, "subject": "Later", "dirty": True}
DEFAULTS = {"x": 0, "scale": 1}  # of the adapter's settings
DELIVERY = Delivery(
    settings_call="configuration",
    defaults=DEFAULTS,
    install_call="configuration_args",
    install_parts=["env", "window"],
)

# Patches, as a build has them.
A = {"frame.a": {}}
B = {"frame.b": {}}
CORE = {"frame.core": {}}  # which is on by default


def setting(name, value):
    return {f"adapter.{name}": {"value": value}}


class Game(NamedTuple):
    """All that one side has of one game."""

    package: str
    file: bytes | None  # its recipe
    suggestion: dict | None  # None if it has no analysis
    build: dict
    engine: str


def game(patches=None, package=GAME, *, recipe=None, picks=(), engine="Other", **build_fields):
    """An analysed game with a recipe.

    `patches` are those of its build, `recipe` has its recipe's keys, and `picks` are what the rules
    suggest for it.
    """
    patches = patches or {}
    recipe = recipe or {}
    settings = {}
    for patch, params in patches.items():
        name = patch.removeprefix("adapter.")
        if name in DEFAULTS and params["value"] != DEFAULTS[name]:
            settings[name] = params["value"]
    usual = {
        "status": recipe.get("status", "works"),
        "settings": settings,
        "install": {},
        "brought": {},
    }
    build = made_up.build(patches, **usual | build_fields)
    file = made_up.recipe_file(package, **recipe)
    return Game(package, file, made_up.suggestion(*picks), build, engine)


def sketch(patches=None, package=GAME, **options):
    """A game with a recipe and no analysis."""
    return game(patches, package, **options)._replace(suggestion=None)


def no_recipe(patches=None, package=GAME, **options):
    """An analysed game with no recipe."""
    usual = {"has_recipe": False, "status": "unknown"}
    return game(patches, package, **usual | options)._replace(file=None)


def as_built(one):
    """A game's build, as a replay or a release gives it."""
    return with_delivery({one.package: one.build}, DELIVERY)[one.package]


def side(*games, without=(), dates=None, delivery=None, **fields):
    """A side whose code lacks the patches `without`. `delivery` and `fields` replace the usual."""
    files = {one.package: one.file for one in games if one.file}
    parsed = {package: parse_recipe(file) for package, file in files.items()}
    recipes = [one["recipe"] for one in parsed.values()]
    suggestions = {one.package: one.suggestion for one in games if one.suggestion}
    inputs = made_up.inputs(recipes, suggestions, dates)
    made = made_up.side(inputs, {one.package: one.build for one in games})

    made.registry = {patch: entry for patch, entry in REGISTRY.items() if patch not in without}
    made.builds.delivery = DELIVERY | (delivery or {})
    for package, file in files.items():
        made.catalog.files[made.catalog.names[package]] = file
        made.catalog.keys[package] = parsed[package]["keys"]
    for one in games:
        if one.suggestion:
            made.analyses.games[one.package] = inputs.games[one.package] | {"engine": one.engine}
            for patch in one.suggestion["got"]["patches"]:
                made.firing.setdefault(patch, []).append(one.package)
    return replace(made, **fields)


def compare(earlier, later, replayed=(), **replay_fields):
    """Compare two sides.

    `replayed` are games as the later code builds them from their earlier recipes. For any other
    edited recipe that build is the earlier one, so the edit is the only cause.
    """
    edited = []
    for package in sorted(earlier.catalog.names | later.catalog.names):
        name = f"{package}.yaml"
        if earlier.catalog.files.get(name) != later.catalog.files.get(name):
            edited.append(package)
    before = earlier.builds.by_package()
    on_old_inputs = {package: before[package] for package in edited if package in before}
    on_old_inputs |= {one.package: as_built(one) for one in replayed}
    replay = Replay(edited=edited, on_old_inputs=on_old_inputs, **replay_fields)
    return comparison.compare(earlier, later, replay, RUNTIME_ONLY)


def change(before, after, **options):
    """Compare two sides that have one game each."""
    return compare(side(before), side(after), **options)


def holdout_of(made):
    """The packages of a side's holdout. It takes three games to have one."""
    splits = assign(made.analyses.games, made.catalog.recipes)
    return [package for package, split in splits.items() if split == "holdout"]


def found(compared, allow=(), release=None):
    """The kind, the item and the cause of each finding that fails `check`."""
    findings = made_up.failing(compared, allow, release)
    return [(finding["kind"], finding["item"], finding["cause"]) for finding in findings]


def types(compared, allow=(), release=None):
    """The type of each finding that fails `check`."""
    return [finding["type"] for finding in made_up.failing(compared, allow, release)]


def diffed(compared, release=None, split="all", head=HEAD, **context):
    """The result of `diff`."""
    case = made_up.case(compared, release=release)
    return report.report(case, report.Context(split, head, example=False, **context))


def lines_of(blocks):
    """A screen's lines, with no wrapping, padding or blank lines."""
    text = terminal.render(blocks, sys.maxsize, colour=False)
    return [" ".join(line.split()) for line in text.splitlines() if line]


def diff_lines(diff, limit=20):
    return lines_of(diff_screen.document(diff, limit))


def check_screen(check, **options):
    """The screen for a result of `check`."""
    verdict = Verdict(
        check=check, against=COMMIT, files={}, dates_missing=False, old_warnings=[], is_behind=False
    )
    return CheckScreen(verdict, **options)


def check_lines(check, **options):
    return lines_of(check_screen(check, **options).lines())
