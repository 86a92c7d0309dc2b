"""Recipes as people really save them. Each case is one file's bytes, run through the command line."""

import json
import re

import pytest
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


def without_advice(value):
    """The fit report's advice follows a file's own layout, and what FramePort itself makes of a slip."""
    advice = ("edits", "why_no_edits", "in_build", "needs_action", "build_unknown")
    if isinstance(value, dict):
        return {key: without_advice(held) for key, held in value.items() if key not in advice and "action" not in key}
    return list(map(without_advice, value)) if isinstance(value, list) else value


def results(project):
    problems = project.doit("eval", "fit-report").problems
    reports = {name: content for name, content in project.reports().items() if name.startswith("eval")}
    return problems, reports | {"fit": without_advice(project.report("fit-report"))}


def results_of(project, content):
    project.write(FILE, content)
    return results(project)


def games_for(project, cases):
    """An analysed game for each case, so that one run tries them all."""
    analysed = sorted(json.loads(project.read("analyses.json")))
    packages = [one for one in analysed if one.startswith("org.") and (project.root / recipe(one)).exists()]
    return dict(zip(cases, packages[: len(cases)], strict=True))


def write_as(project, package, content):
    if isinstance(content, str):
        content = content.encode()
    for encoding in ("utf-8", "utf-16-le"):
        content = content.replace(DEV.encode(encoding), package.encode(encoding))
    project.write(recipe(package), content)


def assert_form(problem, line, level, words, package=DEV):
    assert re.match(rf"catalog.games.{package}\.yaml:{line}: {level}: .+: .+", problem) and words in problem, problem


def assert_one_each(lines, cases, games, level):
    assert len(lines) == len(cases), lines
    for case, (_, line, words) in cases.items():
        [problem] = (one for one in lines if f"{games[case]}.yaml:" in one)
        assert_form(problem, line, level, words, games[case])


SAME = {
    "BOM": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "document marks": f"---\n{CLEAN}...\n",
    "comments": "# mine\n" + edited("works", "works  # tested"),
    "anchors": edited(
        "adapter:\n  haptic_fix: 1\n", "details: &usual {haptic_fix: 1, scale: 3}\nadapter:\n  <<: *usual\n"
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
    "an id for a list": (edited("frame:\n- ", "frame: "), 4, "write frame: [frame.unity_text_input]"),
    "a date for verified": (edited("\n  date: '2026-09-28'", " 2026-09-28"), 12, "bare date"),
    "a bare off": (edited("'off'", "off"), 10, "write 'off' in quotes"),
    "a quoted number": (edited("haptic_fix: 1", "haptic_fix: '1'"), 7, "write 1"),
    "a decimal comma": (edited("0.75", "0,75"), 8, "write 0.75"),
    "a leading zero": (edited(": 72", ": 072"), 9, "write 72"),
    "a quoted switch": (edited("use_alt: true", "use_alt: 'Yes'"), 11, "read as true"),
    "a key in capitals": (edited("status:", "Status:"), 3, "write status"),
    "a status in capitals": (edited("works", "Works"), 3, "write works"),
    "an unknown key": (CLEAN + "frames: [frame.unity_multipass]\n", 14, "unknown key frames: did you mean frame?"),
    "an unknown id to remove": (CLEAN + "frame_remove: [frame.adaptor]\n", 14, "did you mean frame.adapter?"),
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
        results_of(project, edited("works", "Unsupported"))[1] == results_of(project, edited("works", "unsupported"))[1]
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
        (f"{DEV.upper()}.yaml", DEV.upper(), f"letter case, so it is not scored: write {DEV}", False),
    ],
)
def test_a_misnamed_file_is_warned_of(project, name, package, words, scored):
    (project.root / FILE).unlink()
    project.write(f"catalog/games/{name}", edited(DEV, package))
    project.write("catalog/games/._resource_fork.yaml", b"\0\5\26\7")
    [problem] = project.run("eval").problems
    assert f"{name}:1: warning" in problem and words in problem
    assert (DEV in project.report()["split_assignments"]) == scored


BOMB = "a0: &a0 [x,x,x,x,x,x,x,x,x]\n" + "".join(
    f"a{n}: &a{n} [{','.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
REFUSED = {
    "an ambiguous date": (edited("'2026-09-28'", "03.10.2026"), 13, "write 2026-03-10 or 2026-10-03"),
    "no such month": (edited("'2026-09-28'", "2026-13-10"), 13, "not a date"),
    "a date with no day": (edited("'2026-09-28'", "Oct 2026"), 13, "not a date"),
    "an ambiguous number": (edited(": 72", ": 2,500"), 9, "ambiguous"),
    "not a number": (edited(": 72", ": .nan"), 9, "cannot be .nan"),
    "no value": (edited(": 72", ":"), 9, "has no value"),
    "an unknown status": (edited("works", "broken"), 3, "unknown status broken"),
    "a repeated key": (CLEAN + "frame: []\n", 14, "repeated (first on line 4)"),
    "a repeated setting": (edited("  scale", "  haptic_fix"), 8, "repeated"),
    "no package": (edited(f"package: {DEV}\n", ""), 1, "no package"),
    "no title": (edited("'1942'", ""), 2, "no title"),
    "an empty file": ("", 1, "empty"),
    "a list": ("- a\n", 1, "key: value"),
    "a mapping for a list": (edited("- frame.unity_text_input", "  frame.unity_text_input: true"), 5, "not a list"),
    "merge markers": (edited("status: works", "<<<<<<< HEAD\nstatus: works\n=======\n>>>>>>> x"), 3, "merge-conflict"),
    "a tab": (edited("  scale", "\tscale"), 8, "tab"),
    "a colon in a title": (edited("'1942'", "A: B"), 2, "quotes"),
    "a no-break space": (edited("status: ", "status:\u00a0"), 3, "no-break space"),
    "a code fence": (f"```yaml\n{CLEAN}```\n", 1, "code fence"),
    "Windows-1252": (edited("'1942'", "Café noir").encode("cp1252"), 2, "UTF-8"),
    "over 1 MB": (CLEAN + "notes: " + "x" * 2**20, 1, "larger than 1 MB"),
    "nested 60 deep": (CLEAN + "notes: " + "[" * 60 + "]" * 60, 14, "more than 50 deep"),
    "nested 500,000 deep": (CLEAN + "notes: " + "[" * 500_000, 14, "more than 50 deep"),
    "an alias of itself": (CLEAN + "notes: &a [*a]", 14, "more than 50 deep"),
    "aliases past 1 MB": (CLEAN + BOMB, 1, "expand"),
}


def test_a_broken_file_stops_the_run_and_loses_nothing(project):
    project.run("eval")
    earlier = project.reports()
    games = games_for(project, REFUSED)
    for case, (content, _, _) in REFUSED.items():
        write_as(project, games[case], content)
    done = project.run("eval", code=2)
    assert_one_each(done.stderr.splitlines(), REFUSED, games, "error")
    assert not done.stdout and project.reports() == earlier


def test_two_files_for_one_package_are_refused(project):
    project.write("catalog/games/second.yaml", CLEAN)
    assert f"second.yaml:1: error: {DEV}.yaml is a recipe for {DEV} too" in project.run("eval", code=2).stderr


def test_every_problem_is_listed_at_once_however_often_it_is_run(project):
    project.write(FILE, edited("works", "broken").replace("'2026-09-28'", "03.10.2026") + "frames: []\n")
    project.write("catalog/games/new.yaml", "")
    project.change_rows(lambda rows: rows["org.example.lemon_orbit"].pop("analysis"))
    listed = project.run("lint", code=2).stdout.splitlines()
    assert listed.pop() == "4 errors and 1 warning in 42 recipes."
    for command in ("eval", "eval", "fit-report", "diff", "accept"):
        assert project.run(command, code=2).stderr.splitlines() == listed
    for task in ("eval:dev", "catalog"):
        assert "unknown status broken" in project.doit(task, code=2).stderr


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


def test_a_repeated_key_hides_no_other_error(project):
    project.write(FILE, edited("works", "broken") + "frame: []\n")
    assert len(project.run("eval", code=2).problems) == 2
