"""Small files that would take gigabytes are refused, and running out of memory is one line."""

import json
import os
import sys
import tracemalloc
import zipfile
from pathlib import Path

import pytest
from helpers import DEV, call, recipe, script, slow
from zips import ENTRY, METHODS, refusal, zipped

from frameport_eval.core.inputs import app_files, catalog, json_limits, snapshot, yaml_tree
from frameport_eval.core.output.printing import as_problems
from frameport_eval.gate.baseline import file as baseline

FILE = Path("input").absolute()
# Runs frameport-eval with one function replaced by one that runs out of memory.
STARVED = """\
import sys
from frameport_eval.cli.main import main
from frameport_eval.core.inputs import recipe, snapshot
from frameport_eval.gate.baseline import file as baseline
{function} = lambda *_: bytearray(sys.maxsize // 2)
sys.exit(main())
"""


def too_large(read, *arguments):
    """The cause for which a file is refused as too large."""
    problem = refusal(read, *arguments)
    assert problem.code == "too-large"
    return problem.cause


@pytest.mark.parametrize("method", METHODS)
def test_a_zip_is_read_whatever_packed_it(method):
    assert list(snapshot.parse(FILE, zipped(ENTRY, method)).rows) == ["a.b"]


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_zip_that_lies_about_its_size_is_not_unpacked(method):
    data = zipped(bytes(16 * 2**20), method, declared=100)
    tracemalloc.start()
    try:
        problem = refusal(snapshot.parse, FILE, data)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (problem.code, problem.file) == ("bad-snapshot", str(FILE))
    assert "the zip cannot be read" in problem.cause
    assert peak < 10 * 2**20  # LZMA's dictionary takes 8 MB


def test_json_with_too_many_lists_is_not_parsed():
    lists = b"[" + b"[]," * json_limits.MAX_CONTAINERS + b"0]"
    for data in (lists, zipped(lists, zipfile.ZIP_STORED)):
        problem = refusal(snapshot.parse, FILE, data)
        assert (problem.code, problem.file) == ("too-large", str(FILE))
        assert problem.cause == "it holds more than 4,000,000 lists and objects"


def test_json_with_too_many_values_is_not_parsed():
    data = b"[" + b"0," * 20_000_001 + b"0]"
    assert "20,000,000 values" in too_large(snapshot.parse, FILE, data)


def test_a_zip_with_too_many_files_is_not_opened():
    data = zipped(b"PK\x01\x02" * app_files.ZIP_FILES, zipfile.ZIP_STORED)
    assert "100,000 files" in too_large(snapshot.parse, FILE, data)


def test_a_snapshot_with_too_many_games_is_refused(monkeypatch):
    monkeypatch.setattr(json_limits, "MAX_GAMES", 1)
    assert "1 games" in too_large(snapshot.parse, FILE, b'{"a": 0, "b": 0}')


def test_a_row_that_is_nested_too_deep_is_named():
    row = json.loads(ENTRY) | {"deep": json.loads("[" * 100 + "]" * 100)}
    [problem] = snapshot.parse(FILE, json.dumps({"a.b": row}).encode()).problems
    assert problem.cause == "the row a.b is nested more than 100 deep"


def test_yaml_with_too_many_values_is_not_built(monkeypatch):
    monkeypatch.setattr(yaml_tree, "MAX_VALUES", 1000)
    aliases = b"a: &a [" + b"x," * 50 + b"]\nb: [" + b"*a," * 50 + b"]"
    assert "more than 1,000 values" in too_large(baseline.parse, aliases)
    monkeypatch.delattr("yaml.compose")
    assert "more than 1,000 values" in too_large(baseline.parse, b"games: [" + b"a," * 1000 + b"]")
    assert "nested more than 50 deep" in too_large(baseline.parse, b"[" * 2000)


def test_a_reader_that_runs_out_of_memory_names_its_file(monkeypatch):
    def run_out(*arguments):
        raise MemoryError

    monkeypatch.setattr(yaml_tree, "parse", run_out)
    with pytest.raises(MemoryError) as raised:
        catalog.load(Path("games"), ["a.yaml"], lambda path: b"")
    [problem] = as_problems(raised.value)
    assert (problem.code, problem.file) == ("no-memory", "a.yaml")


@slow
@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("analyses.json", "snapshot.check_and_correct"),
        ("analyses.json", "snapshot.games"),
        ("eval-baseline.yaml", "baseline.parse"),
        (recipe(DEV), "recipe.parse_recipe"),
    ],
)
def test_running_out_of_memory_names_the_file_and_is_not_remembered(project, name, function):
    with open(project.root / name, "a") as file:
        file.write("\n")
    starved = project.root.with_name("starved.py")
    starved.write_text(STARVED.format(function=function))
    [problem] = call([starved, "eval"], project.root, code=2).problems
    path = os.path.normpath(name)
    assert problem.startswith(f"{path}: error: there is not enough memory to read this")
    assert "memory" not in project.run("eval").stderr


@slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize(
    ("name", "start", "item", "times", "said"),
    [
        ("analyses.json", "[", "[],", 15_000_000, "more than 4,000,000 lists"),
        ("analyses.json", "[", '"ab",', 19_000_000, "not enough memory"),
        ("eval-baseline.yaml", "games: [", "a,", 31_000_000, "more than 1,500,000 values"),
    ],
)
def test_under_a_cap_of_one_gigabyte(project, name, start, item, times, said):
    project.write(name, f"{start}{item * times}0]")
    capped = ["sh", "-c", 'ulimit -v 1000000 && exec "$@"', "sh", script("frameport-eval"), "check"]
    [problem] = call(capped, project.root, code=2).problems
    assert problem.startswith(name)
    assert said in problem
