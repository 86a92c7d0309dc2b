"""For any bytes, a reader gives a result that the cache can hold, or an `EvalError`."""

import json
import os
import random
import re
from itertools import product
from pathlib import Path

import orjson
import pytest
import yaml
from helpers import CLONE, DEV, recipe, slow
from zips import ENTRY, METHODS, refusal, zipped

from frameport_eval.core.errors import EvalError, Problem
from frameport_eval.core.inputs import snapshot
from frameport_eval.core.inputs.recipe import parse_recipe
from frameport_eval.core.settings.file import stored_values
from frameport_eval.gate.baseline import file as baseline
from frameport_eval.gate.releases.refusals import release_cache_key
from frameport_eval.gate.sides.recipe_texts import rewritten
from frameport_eval.score.dates import intro_dates

ROUNDS = int(os.environ.get("FRAMEPORT_EVAL_MUTATIONS", 500))
FILE = Path("input").absolute()
FORMATS = CLONE / "tests" / "formats"
RECIPE = """\
package: org.example.game
title: Game
status: works
frame: [frame.a, frame.b]
adapter:
  scale: 0.75
  haptic_fix: 1
lepton_env: {A: b}
config_sync:
  a.ini: {b: 1}
foveation: fixed
foveation_radius: 0.5
use_alt: true
updated: '2026-10-01'
verified:
  date: 3 Oct 2026
notes: Fine.
"""
BASELINE = """\
version: 2
floors:
  exact_ratio: 0.4
  f1: 0.7
games:
  org.example.game:
    split: dev
    right:
    - frame.a
    facts:
    - flat
    defaults:
      frame.a: absent
    build:
      status: works
      adapter.scale:
        value: 1
    recipe: |
      package: org.example.game
unanalysed: []
patches:
  frame.a: frame default_on
"""
SETTINGS = """\
snapshot = '../a.json'
python = "python3"
jobs = 2
timeout = 0.5
verbose = true
split = 'dev'
allow = ['frame.a', "b"]
add = ['~/a']
"""
TAGS = "int float bool null str timestamp binary set omap seq map merge"
VALUES = [
    "",
    "null",
    "true",
    "[]",
    "{}",
    "[[]]",
    '[{"a": 1}]',
    '{"a": []}',
    "{1: 2}",
    "{a = 1}",
    "-1",
    "1e999",
    "NaN",
    ".nan",
    "nan",
    "0x_",
    "1:2:3",
    "9" * 23,
    "9" * 29 + "h",
    "9" * 5000,
    f"[0x{'f' * 5000}]",
    "2026-02-30",
    '"\\ud800"',
    '"\\u0000"',
    "!%ed%a0%80 x",
    "!mine x",
    "&a [*a]",
    "*a",
    "{<<: 1}",
    "{[]: 1}",
    "=",
    "<<",
    "[" * 101 + "]" * 101,
    f"'{'x' * 5000}'",
    "0001-01-01T00:00:00+23:59",
    "1e5 am",
]
VALUES += [f"!!{tag} {text}" for tag, text in product(TAGS.split(), ('""', "x", "[1]", "{a: 1}"))]


def mutated(data, chance):
    """Make up to three edits: replace a value, replace a byte, or cut or repeat a stretch."""
    for _ in range(chance.choice((1, 1, 2, 3))):
        places = list(re.finditer(rb"(?:: | = |- )([^\n]*?),?$", data, re.MULTILINE))
        start = chance.randrange(len(data) + 1)
        if places and not data.startswith(b"PK") and chance.random() < 0.7:
            start, end = chance.choice(places).span(1)
            data = data[:start] + chance.choice(VALUES).encode() + data[end:]
        elif chance.random() < 0.7:
            byte = chance.choice((b"\0", b"\xff", chance.randbytes(1)))
            data = data[:start] + byte + data[start + 1 :]
        else:
            data = data[:start] + data[chance.randrange(len(data) + 1) :]
    return data


def read_recipe(data):
    rewritten(data, {"frame.a", "adapter.scale"})
    release_cache_key(data)
    return parse_recipe(data)


def read_analyses(data):
    rows = snapshot.parse(FILE, data).rows
    json.dumps(snapshot.analyses(rows))
    return snapshot.games(rows)


def read_dates(data):
    stored = intro_dates.stored_dates(data)
    assert bool(intro_dates.damage(data)) == (intro_dates.trusted(stored) != stored)
    return intro_dates.trusted(stored)


ANALYSIS = json.loads(ENTRY)["analysis"] | {
    "xr": "x",
    "label": "A",
    "debuggable": False,
    "unity_msaa_levels": 2,
}
ROW = {
    "analysis": ANALYSIS | {"extra": {"analysis_version": 1}},
    "title": "A",
    "analysis_version": 1,
    "converted": 0,
}
READERS = {
    "recipe": (read_recipe, [RECIPE.encode()]),
    "baseline": (
        baseline.parse,
        [BASELINE.encode(), (FORMATS / "fa99412" / "eval-baseline.yaml").read_bytes()],
    ),
    "snapshot": (read_analyses, [json.dumps({"a.b": ROW}, indent=1).encode()]),
    "app files": (
        read_analyses,
        [
            json.dumps(whole, indent=1).encode()
            for whole in ({"games": {"a.b": ROW}}, {"package": "a.b", **ROW})
        ],
    ),
    "zip": (read_analyses, [zipped(ENTRY, method) for method in METHODS]),
    "settings": (lambda data: list(stored_values(data, FILE)), [SETTINGS.encode()]),
    "intro dates": (read_dates, [b'{\n "frame.a": "2026-01-01",\n "frame.b": null\n}']),
}


@pytest.mark.parametrize("name", READERS)
def test_mutated_input(name):
    read, originals = READERS[name]
    assert all(map(read, originals))
    chance = random.Random(name)
    for _ in range(ROUNDS):
        data = mutated(chance.choice(originals), chance)
        try:
            orjson.dumps(read(data))
        except EvalError as failure:
            for problem in failure.problems:
                assert problem.level == "error"
                assert problem.cause
        except Exception as failure:
            raise AssertionError(f"{failure!r} for {data[:2000]!r}") from failure


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("Fine.", "!%ed%a0%80 x", 17, "invalid % escape"),
        ("'2026-10-01'", "9" * 29 + "h", 14, "is not a date"),
    ],
)
def test_a_recipes_fault_has_its_line(old, new, line, said):
    parsed = parse_recipe(RECIPE.replace(old, new).encode())
    problems = [Problem(*fields) for fields in parsed["problems"]]
    [error] = [problem for problem in problems if problem.level == "error"]
    assert error.line == line
    assert said in error.cause


@pytest.mark.parametrize(
    "value", ["!%ed%a0%80 x", '!!int ""', "9" * 23, "!!bool x", "2026-01-01", "1:" * 500 + "1"]
)
def test_a_baselines_fault_has_its_line(value):
    text = f"version: 3\nfloors:\n  exact_ratio: 0\n  f1: {value}\ngames: {{}}\n"
    assert refusal(baseline.parse, text.encode()).line == 4


def test_damaged_lzma_data_is_an_error():
    data = zipped(ENTRY, METHODS[-1])
    problem = refusal(snapshot.parse, FILE, data[:59] + b"\xff" * 8 + data[67:])
    assert (problem.code, problem.file) == ("bad-snapshot", str(FILE))
    assert "the zip cannot be read" in problem.cause


def test_a_patch_is_taken_only_out_of_a_recipe_that_loads():
    assert yaml.safe_load(rewritten(RECIPE.encode(), {"frame.a"}))["frame"] == ["frame.b"]
    unloadable = RECIPE.replace("Fine.", "!!bool x").encode()
    assert rewritten(unloadable, {"frame.a"}) == unloadable


@slow
def test_an_edit_of_a_recipe_that_did_not_load_is_compared_though_a_patch_is_retired(project):
    text = project.read(recipe(DEV))
    project.add_rule("return None")
    project.write(recipe(DEV), re.sub(r"(?m)^notes:.*\n", "", text) + "notes: !!bool x\n")
    project.commit()
    (project.root / "src/frameport/patches/frame/probe.py").unlink()
    project.write(recipe(DEV), text)
    project.set_recipe(DEV, frame=["frame.unity_no_msaa"])
    assert "frame.unity_no_msaa" in project.run("diff").stdout
