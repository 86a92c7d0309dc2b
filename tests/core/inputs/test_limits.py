"""Small files that would take gigabytes are refused, and running out of memory is one plain line."""

import json
import os
import sys
import tracemalloc
import zipfile
from pathlib import Path

import pytest
from helpers import DEV, call, recipe, script, slow
from zips import ENTRY, METHODS, refusal, zipped

from frameport_eval.core.inputs import app_files, json_limits, snapshot, yaml_tree
from frameport_eval.core.resolution import resolve
from frameport_eval.core.settings import file as settings_file
from frameport_eval.gate.baseline import file as baseline

FILE = Path("input").absolute()


@pytest.mark.parametrize("method", METHODS)
def test_a_zip_is_read_whatever_packed_it(method):
    assert list(snapshot.parse(FILE, zipped(ENTRY, method)).rows) == ["a.b"]


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_zip_that_lies_about_its_size_is_not_unpacked(method):
    data = zipped(bytes(16 * 2**20), method, declared=100)
    tracemalloc.start()
    try:
        problem = refusal(snapshot.parse, FILE, data)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "the zip cannot be read" in problem.cause and problem.file == str(FILE)
    assert peak < 10 * 2**20  # LZMA's dictionary takes 8 MB


def test_json_with_too_many_parts_is_not_parsed(monkeypatch):
    lists = b"[" + b"[]," * json_limits.MAX_CONTAINERS + b"0]"
    for data in (lists, zipped(lists, zipfile.ZIP_STORED)):
        problem = refusal(snapshot.parse, FILE, data)
        assert (problem.file, problem.cause) == (
            str(FILE),
            "it holds more than 4,000,000 lists and objects",
        )
    assert (
        "20,000,000 values"
        in refusal(snapshot.parse, FILE, b"[" + b"0," * 20_000_001 + b"0]").cause
    )
    assert (
        "100,000 files"
        in refusal(snapshot.parse, FILE, zipped(b"PK\x01\x02" * app_files.ZIP_FILES, 0)).cause
    )
    monkeypatch.setattr(json_limits, "MAX_GAMES", 1)
    assert "1 games" in refusal(snapshot.parse, FILE, b'{"a": 0, "b": 0}').cause


def test_a_row_that_is_nested_too_deep_is_named():
    row = json.loads(ENTRY) | {"deep": json.loads("[" * 100 + "]" * 100)}
    [problem] = snapshot.parse(FILE, json.dumps({"a.b": row}).encode()).problems
    assert problem.cause == "the row a.b is nested more than 100 deep"


def test_yaml_with_too_many_values_is_not_built(monkeypatch):
    monkeypatch.setattr(yaml_tree, "MAX_VALUES", 1000)
    aliases = b"a: &a [" + b"x," * 50 + b"]\nb: [" + b"*a," * 50 + b"]"
    assert "more than 1,000 values" in refusal(baseline.parse, aliases).cause
    monkeypatch.delattr("yaml.compose")
    assert (
        "more than 1,000 values" in refusal(baseline.parse, b"games: [" + b"a," * 1000 + b"]").cause
    )
    assert "nested more than 50 deep" in refusal(baseline.parse, b"[" * 2000).cause


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("jobs = 1\n" + "a." * 20_000 + "a = 1", 2, "more than 16 dotted parts"),
        ("[" + """ "a.\\"" . 'b' .""" * 5000 + "a]", 1, "more than 16 dotted parts"),
        ("".join(f"a{number} = 1\n" for number in range(201)), 1, "more than 200 keys"),
        ("#" * (2**20 + 1), 0, "larger than 1 MB"),
        ("\njobs = [0x" + "f" * 5000 + "]", 2, "jobs cannot be so large"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_settings_past_a_limit(text, line, said):
    problem = refusal(settings_file.stored_values, text.encode(), FILE)
    assert (problem.file, problem.line) == (str(FILE), line) and said in problem.cause


def test_stored_settings_count_paths_from_their_files_folder(tmp_path):
    data = b"\xef\xbb\xbfsnapshot = '../a.json'\r\nruntime-only = ['a.b', 'c']\r\n"
    values = settings_file.stored_values(data, tmp_path / "project" / "frameport-eval.toml")
    assert values == {"snapshot": tmp_path / "a.json", "runtime_only": ("a.b", "c")}


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_a_named_pipe_as_the_settings_file_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "frameport-eval.toml")
    assert "not a regular file" in refusal(resolve, {}, tmp_path).cause


@pytest.mark.parametrize(
    ("name", "module", "function"),
    [
        ("analyses.json", "snapshot", "check_and_correct"),
        ("analyses.json", "snapshot", "games"),
        ("eval-baseline.yaml", "baseline", "parse"),
        (recipe(DEV), "recipe", "parse_recipe"),
    ],
)
def test_running_out_of_memory_names_the_file_and_is_not_remembered(
    project, name, module, function
):
    with open(project.root / name, "a") as file:
        file.write("\n")
    starved = project.root.with_name("starved.py")
    starved.write_text(
        "import sys\nfrom frameport_eval.cli.main import main\n"
        "from frameport_eval.core.inputs import recipe, snapshot\n"
        "from frameport_eval.gate.baseline import file as baseline\n"
        f"{module}.{function} = lambda *_: bytearray(sys.maxsize // 2)\nsys.exit(main())\n"
    )
    [problem] = call([starved, "eval"], project.root, code=2).problems
    assert problem.startswith(
        f"{os.path.normpath(name)}: error: there is not enough memory to read this"
    )
    assert "memory" not in project.run("eval").stderr


@slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize(
    ("name", "parts", "said"),
    [
        ("analyses.json", ("[", "[],", 15_000_000), "more than 4,000,000 lists"),
        ("analyses.json", ("[", '"ab",', 19_000_000), "not enough memory"),
        ("eval-baseline.yaml", ("games: [", "a,", 31_000_000), "more than 1,500,000 values"),
    ],
)
def test_under_a_cap_of_one_gigabyte(project, name, parts, said):
    start, item, times = parts
    project.write(name, f"{start}{item * times}0]")
    capped = ["sh", "-c", 'ulimit -v 1000000 && exec "$@"', "sh", script("frameport-eval"), "check"]
    [problem] = call(capped, project.root, code=2).problems
    assert problem.startswith(name) and said in problem
