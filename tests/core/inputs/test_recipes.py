"""Recipes as people really save them. Each case is one file's bytes, run through the command line."""

import pytest
from helpers import DEV
from recipe_cases import CLEAN, FILE, assert_form, assert_one_each, edited, games_for, write_as


def without_advice(value):
    """The fit report's advice follows a file's own layout, and what FramePort itself makes of a slip."""
    advice = ("edits", "why_no_edits", "in_build", "needs_action", "build_unknown")
    if isinstance(value, dict):
        return {
            key: without_advice(held)
            for key, held in value.items()
            if key not in advice and "action" not in key
        }
    return list(map(without_advice, value)) if isinstance(value, list) else value


def results(project):
    problems = project.doit("eval", "fit-report").problems
    reports = {
        name: content for name, content in project.reports().items() if name.startswith("eval")
    }
    return problems, reports | {"fit": without_advice(project.report("fit-report"))}


def results_of(project, content):
    project.write(FILE, content)
    return results(project)


SAME = {
    "BOM": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "document marks": f"---\n{CLEAN}...\n",
    "comments": "# mine\n" + edited("works", "works  # tested"),
    "anchors": edited(
        "adapter:\n  haptic_fix: 1\n",
        "details: &usual {haptic_fix: 1, scale: 3}\nadapter:\n  <<: *usual\n",
    ),
    "unquoted date": edited("'2026-09-28'", "2026-09-28"),
    "1.0 for 1": edited("haptic_fix: 1", "haptic_fix: 1.0"),
    "true for 1": edited("haptic_fix: 1", "haptic_fix: true"),
    "a version": CLEAN + "tested_version: 1.10\n",
    "a number for a title": edited("'1942'", "1942"),
    "keys under verified": CLEAN + "  agent: 67\n  day: 2026-13-45\n",
    "an id twice": edited("frame:\n", "frame:\n- frame.unity_text_input\n"),
}


def test_these_give_the_clean_result(project):
    games = games_for(project, SAME)
    for package in games.values():
        write_as(project, package, CLEAN)
    clean = results(project)
    assert clean[0] == []
    for case, content in SAME.items():
        write_as(project, games[case], content)
    assert results(project) == clean


def test_a_title_stays_as_typed(project):
    games = games_for(project, ["星の庭 Ωμέγα Привет 🎮", "1.10", "No", "2026-10-05"])
    for title, package in games.items():
        write_as(project, package, edited("'1942'", title))
    results(project)
    assert [project.game(package)["title"] for package in games.values()] == list(games)


MEANT = {
    "UTF-16": (CLEAN.encode("utf-16"), 1, "UTF-16"),
    "an empty list": (CLEAN + "device:\n", 14, "device is left empty"),
    "an id for a list": (
        edited("frame:\n- ", "frame: "),
        4,
        "write frame: [frame.unity_text_input]",
    ),
    "a date for verified": (edited("\n  date: '2026-09-28'", " 2026-09-28"), 12, "bare date"),
    "a bare off": (edited("'off'", "off"), 10, "write 'off' in quotes"),
    "a quoted number": (edited("haptic_fix: 1", "haptic_fix: '1'"), 7, "write 1"),
    "a decimal comma": (edited("0.75", "0,75"), 8, "write 0.75"),
    "a leading zero": (edited(": 72", ": 072"), 9, "write 72"),
    "a quoted switch": (edited("use_alt: true", "use_alt: 'Yes'"), 11, "read as true"),
    "a key in capitals": (edited("status:", "Status:"), 3, "write status"),
    "a status in capitals": (edited("works", "Works"), 3, "write works"),
    "an unknown key": (
        CLEAN + "frames: [frame.unity_multipass]\n",
        14,
        "unknown key frames: did you mean frame?",
    ),
    "an unknown id to remove": (
        CLEAN + "frame_remove: [frame.adaptor]\n",
        14,
        "did you mean frame.adapter?",
    ),
    **{
        day: (edited("'2026-09-28'", day), 13, "write '2026-09-28'")
        for day in (
            "2026-9-28",
            "2026/09/28",
            "28 Sep 2026",
            "28.09.2026",
            "9/28/2026",
            "20260928",
            "2026-09-28 14:00:00",
        )
    },
}


def test_a_slip_gives_what_was_meant_and_a_warning_on_every_run(project):
    games = games_for(project, MEANT)
    for package in games.values():
        write_as(project, package, CLEAN)
    clean = results(project)[1]
    for case, (content, _, _) in MEANT.items():
        write_as(project, games[case], content)
    problems, reports = results(project)
    assert_one_each(problems, MEANT, games, "warning")
    assert reports == clean
    assert project.run("eval").problems == problems
    assert_one_each(project.run("lint", code=1).stdout.splitlines()[:-1], MEANT, games, "warning")


def test_empty_sections_are_as_good_as_absent(project):
    start = f"package: {DEV}\ntitle: T\n"
    clean = results_of(project, start)[1]
    problems, reports = results_of(project, start + "frame:\nadapter:\nverified:\n")
    assert reports == clean and len(problems) == 3


def test_a_day_early_in_the_month_is_not_swapped(project):
    games = games_for(project, ["2026-10-3", "2026/10/03", "3 Oct 2026", "October 3rd, 2026"])
    for day, package in games.items():
        write_as(project, package, edited("'2026-09-28'", day))
    results(project)
    days = {game["package"]: game["entry_date"] for game in project.report("fit-report")["games"]}
    assert [days[package] for package in games.values()] == ["2026-10-03"] * 4


def test_a_capitalised_unsupported_is_left_out_of_the_score(project):
    assert (
        results_of(project, edited("works", "Unsupported"))[1]
        == results_of(project, edited("works", "unsupported"))[1]
    )


@pytest.mark.parametrize(
    ("old", "new", "line", "words", "miss"),
    [
        (
            "frame.unity_text_input",
            "frame.unity_multipas",
            5,
            "did you mean frame.unity_multipass?",
            "frame.unity_multipas",
        ),
        ("haptic_fix", "haptics_fix", 7, "did you mean haptic_fix?", "adapter.haptics_fix"),
    ],
)
def test_a_typo_never_helps_the_score(project, old, new, line, words, miss):
    results_of(project, CLEAN)
    before = project.report()
    [problem], _ = results_of(project, edited(old, new))
    assert_form(problem, line, "warning", words)
    assert miss in project.game(DEV)["score"]["headline_dated"]["missing"]
    assert all(
        project.report()[scope]["patches"]["f1"] <= before[scope]["patches"]["f1"]
        for scope in ("headline", "headline_dated")
    )


@pytest.mark.parametrize(
    ("name", "package", "words", "scored"),
    [
        (f"{DEV}.yml", DEV, "not read", False),
        (f"{DEV}.yaml.txt", DEV, "not read", False),
        ("orchard.yaml", DEV, f"name it {DEV}.yaml", True),
        (
            f"{DEV.upper()}.yaml",
            DEV.upper(),
            f"letter case, so it is not scored: write {DEV}",
            False,
        ),
    ],
)
def test_a_misnamed_file_is_warned_of(project, name, package, words, scored):
    (project.root / FILE).unlink()
    project.write(f"catalog/games/{name}", edited(DEV, package))
    project.write("catalog/games/._resource_fork.yaml", b"\0\5\26\7")
    [problem] = project.run("eval").problems
    assert f"{name}:1: warning" in problem and words in problem
    assert (DEV in project.report()["split_assignments"]) == scored


def test_lint_needs_no_snapshot(project):
    (project.root / "frameport-eval.toml").unlink()
    assert project.run("lint").stdout.startswith("No problems")
    project.set_recipe(DEV, frame=["frame.unity_multipas"])
    assert "did you mean frame.unity_multipass?" in project.doit("lint", code=1).stdout


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (edited("  date:", "  data:"), "did you mean date?"),
        (CLEAN + "  device:\n  - device.hide_navbar\n", "indented under verified"),
        (edited(": 72", ": 72Hz"), "write the bare number"),
        (edited(": 72", ": \u201c72\u201d"), "write the bare number"),
    ],
)
def test_a_slip_that_loses_a_value_is_warned_of(project, content, words):
    project.write(FILE, content)
    assert words in project.run("lint", code=1).stdout
