"""`accept` and `check`."""

import os

import pytest
import yaml
from helpers import DEV, HELD, MENDED_RULE, MERGE, UNITY_RULES, WEAK_RULE, Project, git, recipe, tree

FILE = "eval-baseline.yaml"


@pytest.fixture
def project(project):
    project.run("accept")
    return project


def set_floors(project, **floors):
    baseline = yaml.safe_load(project.read(FILE))
    project.write(FILE, yaml.safe_dump(baseline | {"floors": baseline["floors"] | floors}))


def test_accept_writes_sorted_games_and_floors_rounded_down(project):
    project.run("eval")
    baseline, strict = yaml.safe_load(project.read(FILE)), project.report()["headline"]
    assert baseline["version"] == 2 and list(baseline["games"]) == sorted(baseline["games"])
    for floor, value in (
        (baseline["floors"]["f1"], strict["patches"]["f1"]),
        (baseline["floors"]["exact_ratio"], strict["exact_ratio"]),
    ):
        assert floor == round(floor, 2) and floor <= value < floor + 0.01
    before = tree(project.root)[FILE]
    assert "Check passed" in (done := project.doit("check")).stdout and "accept" not in done.stdout
    project.run("accept")
    assert tree(project.root)[FILE] == before


def test_a_version_1_baseline_keeps_opening(project):
    project.write(
        FILE,
        "version: 1\nfloors:\n  exact_ratio: 0.4\n  f1: 0.7\ngames:\n  org.example.velvet_avalanche:\n    split: dev\n"
        "    right:\n    - frame.unity_no_msaa\n    disagreements:\n    - wrong device.text_input_window\n"
        "    gaps:\n    - adapter.haptic_fix\n    given:\n    - adapter.haptic_fix=1\n    - frame.adapter\n",
    )
    text = project.run("check").text
    assert "36 new games" in text and "version 1, which holds no builds" in text
    project.replace(MERGE, "entry.use_alt", "entry.usealt")
    assert "the engine raises" in project.run("check", code=1).text
    assert "check keeps failing" in project.run("accept").text and "version: 2" in project.read(FILE)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes")
def test_rewriting_keeps_line_ends_and_mode_and_an_unchanged_baseline_is_left_alone(project):
    project.write(FILE, "\ufeff# Mine.\r\n" + project.read(FILE).replace("\n", "\r\n"))
    (file := project.root / FILE).chmod(0o640)
    before = tree(project.root)[FILE]
    project.write(recipe(DEV), project.read(recipe(DEV)) + "details: Prose.\n")
    assert "left as it is" in project.run("accept").text and tree(project.root)[FILE] == before
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    project.run("accept")
    assert before[0] != (data := file.read_bytes()) and data.count(b"\r\n") == data.count(b"\n")
    assert file.stat().st_mode & 0o777 == 0o640 and "accept" not in project.run("check").text


@pytest.mark.parametrize(
    ("old", "new"), [("    build:\n", "    build: 5\n    warnings:\n"), ("status: works\n", "frame.x: [1]\n")]
)
def test_a_baseline_that_was_edited_out_of_shape_is_a_clear_error(project, old, new):
    project.replace(FILE, old, new)
    assert "is not as accept writes it: run accept again" in project.run("check", code=2).stderr


def test_an_improvement_passes_with_a_hint_and_writes_nothing(project):
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    before = tree(project.root)[FILE]
    assert "8 games improved. Run accept" in project.run("check").stdout and tree(project.root)[FILE] == before


def test_a_fix_cannot_hide_a_break(project):
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    project.replace(UNITY_RULES, ">= 4", ">= 8")
    text = project.doit("check", code=1).text
    assert (
        "lost the right decision frame.unity_no_msaa: org.example.tin_comet_rally, org.example.velvet_avalanche" in text
    )
    assert "below its floor" not in text


def test_a_holdout_game_fails_the_check_but_is_named_only_on_request(project):
    project.replace(UNITY_RULES, WEAK_RULE, WEAK_RULE.replace(":", ' and "snail" not in a.package:'))
    assert "1 in the holdout" in (text := project.run("check", code=1).text) and HELD not in text
    assert HELD in project.run("check", "--split", "all", code=1).text


def test_an_inherited_pick_may_move_into_the_recipe_but_not_change_or_vanish(project):
    project.set_recipe("org.example.tin_comet_rally", adapter={"haptic_fix": 1, "refresh_rate": 90})
    project.run("check")
    project.replace("src/frameport/patches/device.py", "kiln.cfg", "other.cfg")
    assert (
        "device.files changes in kiln.cfg, other.cfg for 1 game, through the rules" in project.run("check", code=1).text
    )


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda project: (project.root / recipe(DEV)).unlink(), f"no longer scored, as its recipe is gone: {DEV}"),
        (
            lambda project: project.set_recipe(DEV, status="unsupported"),
            f"no longer scored, as it is now unsupported: {DEV}",
        ),
        (
            lambda project: project.change_rows(lambda rows: rows.pop(DEV)),
            f"no longer scored, as its analysis is gone: {DEV}",
        ),
        (lambda project: project.set_recipe(DEV, frames=[]), "lint has 1 warning"),
    ],
)
def test_dropping_a_hard_game_or_a_lint_warning_fails(project, change, said):
    change(project)
    assert said in project.run("check", code=1).text


def test_a_floor_that_only_gaps_or_new_analyses_break_says_so(project):
    project.set_recipe("org.example.hard", frame=["frame.vrapi_bridge", "frame.unreal_audio"])
    project.run("accept")
    project.add_rule("return Suggestion('new') if a.engine == 'Unity' else None")
    text = project.run("check", code=1).text
    assert "below its floor of 0.70, only because of catalog gaps" in text and "disagreement" not in text
    project.add_game("org.example.hard")
    assert "only because of catalog gaps and new games" in project.run("check", code=1).text
    project.add_rule("return None")
    assert "only because of new games" in project.run("check", code=1).text
    set_floors(project, f1=0.99, exact_ratio=0.1)
    assert "only because" not in project.run("check", code=1).text


def test_a_floor_that_only_recipe_edits_break_is_no_failure(project):
    project.add_game("org.example.hard", frame=["frame.vrapi_bridge", "frame.unreal_audio"])
    assert "No failure, but the strict F1" in project.run("check").text


def test_gaps_are_not_called_the_only_cause_beside_a_real_break(project):
    project.replace("src/frameport/patches/frame/media.py", ' and a.extra.get("unreal_version") == "4.25"', "")
    text = project.run("check", code=1).text
    assert "gained the real disagreement" in text and "below its floor" in text and "only because" not in text


def test_new_games_that_push_a_tuned_one_into_the_holdout_are_called_out(project):
    project.run("eval")
    before = project.report()["split_assignments"]
    for number in (1, 2, 3):
        project.add_game(f"org.example.late{number}", like="org.example.tide_tables")
    screen, after = project.run("eval").text, project.report()["split_assignments"]
    [moved] = (package for package, split in before.items() if (split, after[package]) == ("dev", "holdout"))
    for text in (screen, project.run("check", code=None).text, project.run("diff").text):
        assert f"Moved from dev into the holdout: {moved}." in text


def test_baselines_from_two_branches_merge(project):
    project.commit()
    git(project.root, "branch", "side")
    for branch, package in (("main", "org.example.clockwork_picnic"), ("side", "org.example.velvet_avalanche")):
        git(project.root, "checkout", "-q", branch)
        project.set_recipe(package, verified={"date": "2026-12-01"})
        project.run("accept")
        project.commit()
    git(project.root, "merge", "-q", "--no-edit", "main")
    merged = yaml.safe_load(project.read(FILE))["games"]
    project.run("accept")
    assert yaml.safe_load(project.read(FILE))["games"] == merged


def test_a_broken_baseline_stops_check_but_not_eval_and_accept_mends_it(project):
    project.replace(FILE, "games:\n", "games:\n<<<<<<< HEAD\n")
    assert f"{FILE}:7: error: merge-conflict markers" in project.run("check", code=2).stderr
    assert "note: the baseline is not used" in project.run("eval").stderr
    project.run("accept")
    project.run("check")
    assert "run accept" in project.run("check", "--baseline", "absent.yaml", code=2).stderr


def test_accept_replaces_no_other_file_and_no_newer_format(project):
    project.replace(FILE, "version: 2", "version: 3")
    assert "upgrade" in project.run("check", code=2).stderr
    for name in (FILE, "analyses.json", recipe(DEV)):
        before = project.read(name)
        project.run("accept", "--baseline", name, code=2)
        assert project.read(name) == before


def test_dropping_a_line_that_the_game_inherits_anyway_loses_nothing(project):
    project.set_recipe("org.example.gravel_opera", adapter={})
    project.run("check")


def test_losing_a_right_runtime_setting_fails(project):
    rule = (
        '\n\n    def detect(self, a):\n        return Suggestion("x", {"value": 0.8}) if "iron" in a.package else None'
    )
    project.replace("src/frameport/patches/settings.py", 'key = "scale"', 'key = "scale"' + rule)
    assert "1 game improved" in project.run("check").stdout
    project.run("accept")
    git(project.root, "checkout", "src")
    assert "lost the right decision adapter.scale=0.8" in project.run("check", code=1).text


def test_missing_dates_are_named_and_do_not_fail_unchanged_code(project, tmp_path):
    project.commit()
    git(tmp_path, "clone", "-q", "--depth", "1", project.root.as_uri(), "shallow")
    assert "Intro dates are missing" in Project(tmp_path / "shallow").run("check").stdout
    project.add_rule("return None")
    assert "Not committed yet: frame.probe" in project.run("accept").stdout
