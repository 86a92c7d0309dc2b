"""Real recipes and analyses give the results of FramePort's own evaluator."""

import json
import zipfile

import pytest
from helpers import REFERENCE, git, recipe, slow, tree

# Mappings keyed by decision, field or package, which may gain no key.
CLOSED = {
    "want",
    "got",
    "fields",
    "missing",
    "extra",
    "gap",
    "gaps",
    "split_assignments",
    "totals_by_patch",
    "per_patch",
}


def assert_holds(ours, expected, where="", closed=False):
    """Our JSON must have every expected value. It may have more keys, unless it is `closed`."""
    assert type(ours) is type(expected), where
    if isinstance(expected, dict):
        assert ours.keys() >= expected.keys(), where
        if closed:
            assert ours.keys() == expected.keys(), where
        for key, value in expected.items():
            assert_holds(ours[key], value, f"{where}/{key}", closed or key in CLOSED)
    elif isinstance(expected, list):
        assert len(ours) == len(expected), where
        for index, item in enumerate(expected):
            assert_holds(ours[index], item, f"{where}/{index}", closed)
    else:
        assert ours == expected, where


def reference_json(*path):
    return json.loads(REFERENCE.joinpath(*path).read_bytes())


def skeleton(markdown):
    """The headings of a document, and the first four cells of each table row."""
    lines = markdown.replace("\\", "").replace("&amp;", "&").splitlines()
    return [line.split(" | ")[:4] for line in lines if line.startswith(("#", "|"))]


@pytest.mark.parametrize("snapshot", ["analyses", pytest.param("analyses-real", marks=slow)])
def test_every_expected_value_is_given(standin, snapshot):
    before = tree(standin.root)
    settings = (f"checkout={standin.root}", f"snapshot=../data/{snapshot}.json")
    standin.doit("eval", *settings)
    calls = standin.calls()
    assert "suggest" in calls
    assert "lookup" not in calls
    assert "merge" not in calls
    standin.doit("fit-report", *settings)
    for name in ("eval-dev", "eval-holdout", "eval-all", "fit-report"):
        assert_holds(
            standin.report(name), reference_json("expected", snapshot, f"{name}.json"), name
        )
    dates = json.loads(standin.read("../data/patch-intro-dates.json"))
    assert dates == reference_json("intro-dates.json")
    after = tree(standin.root)
    del before["calls.log"], after["calls.log"]
    assert after == before


@slow
def test_the_real_games_score_as_published(standin):
    arguments = ("--snapshot", "../data/analyses-real.json", "--split", "all", "--verbose")
    done = standin.run("eval", *arguments)
    strict, dated = [line.split() for line in done.stdout.splitlines() if line.startswith("> all")]
    assert (strict[2], strict[-2], dated[-2]) == ("19", "55.2%", "73.8%")
    assert "All, with shared recipes 19 0 55.2%" in done.text
    shared = standin.report()["shared_recipes"]
    assert shared["included"]["games"] == 19
    assert shared["only"]["games"] > 0
    assert shared["excluded"]["games"] + shared["only"]["games"] == 19


@slow
def test_the_reference_f1_without_what_the_platform_alone_gets_right(standin):
    text = standin.run("eval", "--split", "all", "--verbose").text
    assert "73.0% 62-82% 51.7%" in text
    assert "7 flat or 32-bit games (151 of 250 right on all)" in text
    platform = standin.report()["platform"]
    assert (platform["games"], platform["decisions"]) == (7, 151)
    assert platform["f1_without"] == pytest.approx(0.517, abs=5e-4)


@slow
def test_the_fit_report_has_the_same_sections_and_rows(standin):
    standin.run("fit-report")
    expected = (REFERENCE / "expected" / "analyses" / "fit-report.md").read_text(encoding="utf-8")
    assert skeleton(standin.reports()["fit-report.md"].decode()) == skeleton(expected)


@slow
def test_lint_finds_only_one_cut_note_in_the_real_catalog(standin):
    git(standin.root, "rm", "-q", recipe("com.example.runtime_only"))  # made up, and it has a doubt
    for _ in range(2):
        done = standin.run("lint")
        assert done.stdout == "No errors or warnings in 73 recipes, but a note on 1 file.\n"
        assert "which YAML takes for a comment" in done.stderr
        git(standin.root, "rm", "-q", "--ignore-unmatch", "frameport-eval.toml")


@slow
def test_dumps_score_as_their_snapshot_does_and_are_analysed_once(make_checkout, tmp_path):
    standin = make_checkout(tmp_path, "--dumps")
    standin.replace("src/frameport/analysis/detect.py", "CPU_SECONDS = 0.2", "CPU_SECONDS = 0")
    standin.run("eval")
    expected = standin.report()
    standin.run("eval", "--dumps", "../dumps")
    assert standin.calls().count("analyze") == 70
    for key in (
        "headline",
        "headline_dated",
        "runtime",
        "unsupported",
        "by_engine",
        "split_assignments",
    ):
        assert standin.report()[key] == expected[key]
    assert (tmp_path / "dumps" / "patch-intro-dates.json").is_file()

    standin.replace("src/frameport/patches/tuning.py", "NEVER = []", "NEVER = ['frame.nodebug']")
    standin.run("eval", "--dumps", "../dumps")
    assert "analyze" not in standin.calls()

    apk = tmp_path / "dumps" / "com.example.undated" / "com.example.undated.apk"
    before = apk.stat()
    with zipfile.ZipFile(apk) as old:
        analysis = old.read("analysis.json")
    with zipfile.ZipFile(apk, "w") as new:
        new.writestr(zipfile.ZipInfo("analysis.json"), analysis)  # other bytes, as its date differs
    assert apk.stat().st_size == before.st_size
    standin.run("eval", "--dumps", "../dumps")
    assert standin.calls().count("analyze") == 1
