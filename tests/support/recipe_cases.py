"""A clean recipe, and ways to try many edits of it in one run."""

import json
import re

from helpers import DEV, recipe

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


def games_for(project, cases):
    """An analysed game for each case, so that one run tries them all."""
    analysed = sorted(json.loads(project.read("analyses.json")))
    packages = [
        one for one in analysed if one.startswith("org.") and (project.root / recipe(one)).exists()
    ]
    return dict(zip(cases, packages[: len(cases)], strict=True))


def write_as(project, package, content):
    if isinstance(content, str):
        content = content.encode()
    for encoding in ("utf-8", "utf-16-le"):
        content = content.replace(DEV.encode(encoding), package.encode(encoding))
    project.write(recipe(package), content)


def assert_form(problem, line, level, words, package=DEV):
    assert (
        re.match(rf"catalog.games.{package}\.yaml:{line}: {level}: .+: .+", problem)
        and words in problem
    ), problem


def assert_one_each(lines, cases, games, level):
    assert len(lines) == len(cases), lines
    for case, (_, line, words) in cases.items():
        [problem] = (one for one in lines if f"{games[case]}.yaml:" in one)
        assert_form(problem, line, level, words, games[case])
