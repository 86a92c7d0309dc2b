"""A clean recipe, the ways in which people really save it, and how to check one with no project."""

from pathlib import Path
from typing import NamedTuple

from helpers import DEV, recipe
from made_up import REGISTRY as MADE_UP_REGISTRY
from made_up import inputs, suggestion

from frameport_eval.core.errors import Problem
from frameport_eval.core.inputs import catalog, crosscheck
from frameport_eval.core.records import Recipe
from frameport_eval.score.evaluation import score_games

FILE = recipe(DEV)
CLEAN = f"""package: {DEV}
title: '1942'
status: works
frame:
- frame.unity_text_input
adapter:
  haptic_fix: 1
  scale: 0.75
  refresh_rate: 72
foveation: 'off'
use_alt: true
verified:
  date: '2026-09-28'
"""


def edited(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new)


def dated(day):
    return edited("'2026-09-28'", day)


class Mistake(NamedTuple):
    """A recipe with one thing wrong, and the problem that it gets."""

    content: str | bytes
    code: str
    line: int
    words: str  # in the cause or the hint


# Other spellings of the clean recipe, with nothing wrong.
SAME = {
    "BOM": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "document marks": f"---\n{CLEAN}...\n",
    "comments": "# mine\n" + edited("works", "works  # tested"),
    "anchors": edited(
        "adapter:\n  haptic_fix: 1\n",
        "details: &usual {haptic_fix: 1, scale: 3}\nadapter:\n  <<: *usual\n",
    ),
    "unquoted date": dated("2026-09-28"),
    "1.0 for 1": edited("haptic_fix: 1", "haptic_fix: 1.0"),
    "true for 1": edited("haptic_fix: 1", "haptic_fix: true"),
    "a version": CLEAN + "tested_version: 1.10\n",
    "a number for a title": edited("'1942'", "1942"),
    "keys under verified": CLEAN + "  agent: 67\n  day: 2026-13-45\n",
    "an id twice": edited("frame:\n", "frame:\n- frame.unity_text_input\n"),
}
_DAYS = (
    "2026-9-28",
    "2026/09/28",
    "28 Sep 2026",
    "28.09.2026",
    "9/28/2026",
    "20260928",
    "2026-09-28 14:00:00",
)
# These get one warning each, and score as the clean recipe does.
MEANT = {
    "UTF-16": Mistake(CLEAN.encode("utf-16"), "bad-yaml", 1, "UTF-16"),
    "an empty list": Mistake(CLEAN + "device:\n", "bad-value", 14, "device is left empty"),
    "an id for a list": Mistake(
        edited("frame:\n- ", "frame: "), "bad-value", 4, "write frame: [frame.unity_text_input]"
    ),
    "a date for verified": Mistake(
        edited("\n  date: '2026-09-28'", " 2026-09-28"), "bad-value", 12, "bare date"
    ),
    "a bare off": Mistake(edited("'off'", "off"), "bad-value", 10, "write 'off' in quotes"),
    "a quoted number": Mistake(edited("fix: 1", "fix: '1'"), "bad-value", 7, "write 1"),
    "a decimal comma": Mistake(edited("0.75", "0,75"), "bad-value", 8, "write 0.75"),
    "a leading zero": Mistake(edited(": 72", ": 072"), "bad-value", 9, "write 72"),
    "a quoted switch": Mistake(edited(": true", ": 'Yes'"), "bad-value", 11, "read as true"),
    "a key in capitals": Mistake(edited("status:", "Status:"), "bad-value", 3, "write status"),
    "a status in capitals": Mistake(edited("works", "Works"), "bad-value", 3, "write works"),
    "an unknown key": Mistake(
        CLEAN + "frames: [frame.unity_multipass]\n",
        "unknown-key",
        14,
        "unknown key frames: did you mean frame?",
    ),
    "an unknown id to remove": Mistake(
        CLEAN + "frame_remove: [frame.adaptor]\n",
        "unknown-patch",
        14,
        "did you mean frame.adapter?",
    ),
    **{day: Mistake(dated(day), "bad-value", 13, "write '2026-09-28'") for day in _DAYS},
}

_PATCHES = (
    "frame.adapter",
    "frame.unity_text_input",
    "frame.unity_multipass",
    "adapter.haptic_fix",
    "adapter.scale",
    "adapter.refresh_rate",
    "device.foveation",
)
_REGISTRY = {
    patch: MADE_UP_REGISTRY["frame.a"] | {"category": patch.partition(".")[0]} for patch in _PATCHES
}
_KEYS = "package title status frame frame_remove device adapter foveation use_alt verified notes"
_ENGINE = {"recipe_keys": [*_KEYS.split(), "details", "tested_version"], "analysis_version": 1}
_GAMES = {DEV: {"engine": "Unity", "xr": "", "pc": False}}


class Checked(NamedTuple):
    recipe: Recipe | None  # that of the game `DEV`
    problems: list[Problem]


def check_files(files):
    """Load a catalog of these contents by file name, and check it against a made-up engine."""
    folder = Path("games")
    by_path = {str(folder / name): as_bytes(content) for name, content in files.items()}
    loaded = catalog.load(folder, list(by_path), by_path.get)
    against_engine = crosscheck.check_recipes(folder, loaded.files, _REGISTRY, _ENGINE, _GAMES)
    return Checked(loaded.recipes.get(DEV), [*loaded.problems, *against_engine])


def check(content):
    return check_files({f"{DEV}.yaml": content})


def scored(content):
    """Score a recipe against rules that pick two of the clean recipe's patches."""
    picks = suggestion("frame.unity_text_input", "adapter.haptic_fix")
    given = inputs([check(content).recipe], {DEV: picks})
    [game] = score_games(given._replace(rules=given.rules | {"registry": _REGISTRY}))
    return game


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def assert_reports(problem, level, mistake):
    assert (problem.level, problem.code, problem.line) == (level, mistake.code, mistake.line)
    assert mistake.words in f"{problem.cause}: {problem.hint}"
