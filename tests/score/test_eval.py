"""The main job, on the example."""

import json
import os
import subprocess
import sys

import pytest
from helpers import CLONE, DEV, HELD, Project, call, git, recipe, script, tree

from frameport_eval import __version__
from frameport_eval.example.build import TIMELINE


def test_a_fresh_clone_scores_the_example_on_one_screen(tmp_path):
    first, again = (Project(tmp_path).doit("eval") for _ in range(2))
    assert first.stdout == again.stdout and first.on_example and first.ran and not again.ran
    lines = first.stdout.splitlines()
    assert 1 + len(lines) <= 35  # with the example's banner
    assert max(map(len, lines)) <= 100
    for part in (
        "Strict",
        "Dated",
        "Real disagreements",
        "Catalog gaps by patch",
        "Left out",
    ):
        assert part in first.stdout
    assert "\x1b" not in first.stdout


@pytest.mark.parametrize("width", ["60", "80"])
def test_a_narrow_terminal_gets_35_lines_at_most(project, width):
    lines = project.run("eval", env={"COLUMNS": width}).stdout.splitlines()
    assert 1 + len(lines) <= 35


def test_the_short_screen_has_both_scores_of_each_split_and_verbose_has_the_rest(project):
    short = project.run("eval").text
    verbose = project.run("eval", "--verbose").text
    for split in ("dev", "holdout", "all"):
        cells = [split]
        for total in map(project.report(f"eval-{split}").get, ("headline", "headline_dated")):
            cells.append(f"{total['exact']}/{total['games']}")
            cells += [f"{total['patches'][name]:.1%}" for name in ("precision", "recall", "f1")]
        assert " ".join(cells) in short
    assert short.index("frame.unity_text_input") < short.index("Strict")
    assert "Too small to trust: holdout (8 games)." in short
    details = ["95% interval", "F1*", "By engine"]
    assert [part for part in details if part in short] == []
    assert [part for part in details if part in verbose] == details


def test_the_readme_shows_real_output(tmp_path):
    screen = Project(tmp_path).doit("eval").stdout.rpartition("Reports:")[0]
    assert screen in (CLONE / "README.md").read_text(encoding="utf-8")


def test_the_example_shows_every_kind_of_result(clean_reports):
    report, fit = (json.loads(clean_reports[name]) for name in ("eval-all.json", "fit-report.json"))
    dated = report["headline_dated"]
    assert min(dated["patches"][count] for count in ("tp", "fp", "fn")) > 0
    assert set() < dated["inherited_gaps"].keys() < dated["gaps"].keys()
    assert (
        report["excluded_unsupported"]
        and report["converted_games"]
        and report["runtime"]["patches"]["fn"]
    )
    assert fit["metadata_only"] and any(
        c["warnings"] for game in fit["games"] for c in game["candidates"]
    )
    assert report["example"] and b"Example" in clean_reports["fit-report.md"]


def test_the_examples_history_gives_its_timeline(project):
    project.run("eval")
    expected = {patch: day for day, _, patches in TIMELINE for patch in patches.split()}
    assert json.loads(project.read("patch-intro-dates.json")) == expected
    assert git(project.root, "status", "--porcelain") == ""


def test_a_copy_of_the_example_gives_the_same_reports(tmp_path, clean_reports):
    assert Project(tmp_path).results() == clean_reports


def test_the_example_is_never_written_over_files(project):
    before = tree(project.root)
    assert "not an empty folder" in project.run("example", ".", code=2).stderr
    assert tree(project.root) == before


def test_holdout_games_are_named_only_on_request(project):
    assert "Snail Mail" not in project.run("eval", "--verbose").stdout
    assert project.report()["split_assignments"][HELD] == "holdout"
    for split in ("holdout", "all"):
        assert (
            f"({HELD}): exact, converted"
            in project.run("eval", "--verbose", "--split", split).stdout
        )


def test_verbose_shows_runtime_and_unsupported_differences(project):
    text = project.doit("eval", "verbose=1").text
    for part in (
        "runtime, missed: adapter.refresh_rate=90",
        "Unsupported games",
        "missed: status_unsupported",
        "pcvr_removed",
    ):
        assert part in text
    assert "wrong: adapter.haptic_fix=1, wanted adapter.haptic_fix=0" in text


def test_the_runtime_list_can_be_replaced(project):
    project.run("eval", "--runtime-only", "adapter.haptic_fix,foveation")
    report = project.report()
    assert report["runtime_only"] == ["adapter.haptic_fix", "foveation"]
    assert set(report["runtime"]["per_patch"]) == {"adapter.haptic_fix", "device.foveation"}
    assert {"use_alt", "adapter.scale"} <= report["headline"]["per_patch"].keys()
    assert "did you mean use_alt?" in project.run("eval", "--runtime-only", "usealt", code=2).stderr


def test_the_command_line_beats_the_settings_file(project):
    project.write(
        "frameport-eval.toml", "\ufeffsnapshot = 'analyses.json'\r\nsplit = 'Holdout'\r\n"
    )
    assert "> holdout" in project.run("eval").stdout
    assert "> all" in project.doit("eval", "split=all").stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["snapshot=absent.json"], "absent.json: error: cannot read the snapshot"),
        (["snapshot=catalog"], "catalog: error: cannot read the snapshot"),
        (["checkout=absent"], "absent: error: not a FramePort checkout"),
        (["dumps=absent"], "absent: error: no such dumps folder"),
        (["catalog=absent"], "absent: error: cannot read the catalog"),
        (["split=test"], "split cannot be 'test': use dev, holdout or all"),
        (["jobs=0"], "jobs cannot be '0'"),
        (["snapshot=analyses.json", "dumps=dumps"], "both snapshot and dumps"),
    ],
)
def test_a_missing_or_wrong_input_gives_one_line(project, arguments, said):
    done = project.doit("eval", *arguments, code=2)
    [line] = done.stderr.splitlines()
    assert said in line and not done.stdout


def test_a_real_checkout_needs_analyses(project):
    (project.root / "frameport-eval.toml").unlink()
    [line] = project.run("eval", code=2).stderr.splitlines()
    assert "set snapshot=FILE" in line


@pytest.mark.cold
def test_a_run_writes_only_its_cache_and_the_dates(project):
    before = tree(project.root)
    for command in ("eval", "fit-report", "diff", "report"):
        project.run(command)
    after = {
        name: file
        for name, file in tree(project.root).items()
        if not name.startswith(".eval-results/")
    }
    assert after.pop("patch-intro-dates.json") and after == before


def test_the_rules_run_sealed_off(project):
    project.write(
        "../installed/frameport/__init__.py", "raise SystemExit('an installed copy was measured')"
    )
    project.write(
        "src/frameport/recommend/catalog.py",
        project.read("src/frameport/recommend/catalog.py") + "def lookup(p): return 1\n",
    )
    project.add_rule(
        "from ...recommend.catalog import lookup\n"
        "assert lookup(a.package) is None and 'FRAMEPORT_CATALOG_URL' not in os.environ and 'OTHER' not in os.environ\n"
        "assert os.environ['FRAMEPORT_NO_CATALOG_UPDATE'] == '1' and os.environ['FRAMEPORT_WINDOWS_DATA'] == ''\n"
        "assert '_steps' in os.environ['FRAMEPORT_HOME']\n"
        "return Suggestion('sealed')"
    )
    outer = {
        "FRAMEPORT_CATALOG_URL": "x",
        "FRAMEPORT_HOME": "x",
        "OTHER": "1",
        "PYTHONPATH": str(project.root.parent / "installed"),
    }
    project.run("eval", env=outer)
    assert "frame.probe" in project.game(DEV)["got"]["frame"]


def test_the_checkouts_own_interpreter_is_the_default(project):
    subprocess.run(
        [sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True
    )
    project.add_rule(
        "import sys\nreturn Suggestion('ours') if sys.prefix.endswith(os.path.join('project', '.venv')) else None"
    )
    project.run("eval")
    assert "frame.probe" in project.game(DEV)["got"]["frame"]
    project.run("eval", "--python", sys.executable)
    assert "frame.probe" not in project.game(DEV)["got"]["frame"]


def test_warnings_follow_the_order_of_the_wanted_recipe(project):
    project.replace(
        "src/frameport/recommend/engine.py",
        "    found = []\n",
        "    found = [' '.join(recipe.patches)]\n",
    )
    text = "frame: [frame.vrapi_bridge, frame.typo, frame.unity_no_msaa]\nadapter: {scale: 2, haptic_fix: 1}\n"
    project.write(recipe(DEV), project.read(recipe(DEV)) + text)
    project.run("fit-report")
    [game] = (game for game in project.report("fit-report")["games"] if game["package"] == DEV)
    [candidate] = game["candidates"]
    assert candidate["warnings"][0].split() == [
        *("patch_copy_libraries", "patch_oculus_unity", "frame.adapter", "frame.launcher"),
        *(
            "frame.vrapi_bridge",
            "frame.unity_no_msaa",
            "adapter.scale",
            "adapter.haptic_fix",
            "frame.unity_text_input",
        ),
    ]
    assert (
        candidate["recipe_line"]
        == "frame: [frame.vrapi_bridge, frame.typo, frame.unity_no_msaa, frame.unity_text_input]"
    )


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_unless_it_is_turned_off(project, no_color):
    reader, writer = os.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    subprocess.run(
        [script("frameport-eval"), "check", "--against=HEAD"],
        cwd=project.root,
        stdout=writer,
        env=environment,
        check=True,
    )
    shown = os.read(reader, 4096)
    os.close(reader), os.close(writer)
    assert b"Check passed" in shown and (b"\x1b[" in shown) == (not no_color)


def test_help_and_version(tmp_path):
    assert (
        call([script("frameport-eval"), "--version"], tmp_path).stdout
        == f"frameport-eval {__version__}\n"
    )
    listed = call([script("frameport-eval"), "--help"], tmp_path).stdout
    assert all(command in listed for command in ("fit-report", "snapshot", "explain"))
    assert "--base REV" in call([script("frameport-eval"), "diff", "--help"], tmp_path).stdout
    assert "did you mean eval?" in call([script("frameport-eval"), "evl"], tmp_path, code=2).stderr
    assert not list(tmp_path.iterdir())


def test_the_strict_f1_is_also_given_without_what_the_platform_alone_gets_right(standin):
    text = standin.run("eval", "--split", "all", "--verbose").text
    assert (
        "73.0% 62-82% 51.7%" in text and "7 flat or 32-bit games (151 of 250 right on all)" in text
    )
    assert standin.report()["platform"] == {
        "games": 7,
        "decisions": 151,
        "f1_without": pytest.approx(0.517, abs=5e-4),
    }


def test_a_patch_that_the_rules_never_pick_is_marked_and_ranked_last(project):
    ranked = [
        (one["decision"], one["missed"], one["never_picked"])
        for one in project.json("eval")["disagreements"]
    ]
    assert (
        ranked[-2:] == [("frame.hw_video_decode", 2, True), ("device.foveation", 1, True)]
        and not ranked[-3][2]
    )
    assert (
        "frame.hw_video_decode 2 - - the rules pick it for no game"
        in project.run("eval", "--verbose").text
    )


def test_games_with_one_title_are_told_apart(project):
    project.set_recipe("org.example.kitchen_table_giants", title="Quiet Orchard")
    for command in (["eval"], ["explain", "frame.unity_text_input"]):
        assert f"Quiet Orchard ({DEV})" in project.run(*command).text


def test_routine_notes_and_hidden_tasks_stay_off_the_screen(project):
    project.set_recipe(DEV, frame=[])
    done = project.run("eval")
    assert "catalog" in done.ran and not [name for name in done.ran if name.startswith("_")]
    assert "note:" not in done.stderr
    for command in (["eval", "--verbose"], ["lint"]):
        assert "analyses are older than the analyser" in project.run(*command).stderr
    assert "old-analyses" in project.run("eval", "--format", "json").stdout
