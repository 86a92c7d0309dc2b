"""What the commands do with a catalog that has mistakes. `test_recipe.py` has the single cases."""

import json
import os

from helpers import DEV, recipe, slow
from recipe_cases import CLEAN, FILE, MEANT, SAME, as_bytes, edited

# The fit report's advice follows a file's own layout, and what FramePort makes of a mistake.
ADVICE = ("edits", "why_no_edits", "in_build", "build_unknown")


def without_advice(value):
    if isinstance(value, list):
        return [without_advice(item) for item in value]
    if not isinstance(value, dict):
        return value
    keys = [key for key in value if key not in ADVICE and "action" not in key]
    return {key: without_advice(value[key]) for key in keys}


def results(project):
    """Run eval and fit-report, and return their reports."""
    project.doit("eval", "fit-report")
    found = {name: data for name, data in project.reports().items() if name.startswith("eval")}
    found["fit"] = without_advice(project.report("fit-report"))
    return found


def write_each(project, contents):
    """Make each content the recipe of another analysed game, and return the games' packages."""
    analysed = sorted(json.loads(project.read("analyses.json")))
    packages = [package for package in analysed if package.startswith("org.")]
    packages = [package for package in packages if (project.root / recipe(package)).exists()]
    packages = packages[: len(contents)]
    for package, content in zip(packages, contents, strict=True):
        data = as_bytes(content)
        for encoding in ("utf-8", "utf-16-le"):
            data = data.replace(DEV.encode(encoding), package.encode(encoding))
        project.write(recipe(package), data)
    return packages


def problems_of(project, command, code):
    """The errors and warnings that a command gives."""
    printed = project.run(command, "--format", "json", code=code).stdout
    return [problem for problem in json.loads(printed)["problems"] if problem["level"] != "note"]


def places(problems):
    return [(problem["file"], problem["line"], problem["code"]) for problem in problems]


@slow
def test_other_spellings_give_the_clean_reports(project):
    write_each(project, [CLEAN] * len(SAME))
    clean = results(project)
    write_each(project, SAME.values())
    assert results(project) == clean
    assert problems_of(project, "eval", code=0) == []


def test_mistakes_with_one_meaning_give_the_clean_reports_and_warnings_on_every_run(project):
    write_each(project, [CLEAN] * len(MEANT))
    clean = results(project)
    packages = write_each(project, [mistake.content for mistake in MEANT.values()])
    assert results(project) == clean
    expected = [
        (os.path.normpath(recipe(package)), mistake.line, mistake.code)
        for package, mistake in zip(packages, MEANT.values(), strict=True)
    ]
    assert places(problems_of(project, "eval", code=0)) == expected
    assert places(problems_of(project, "lint", code=1)) == expected


def test_broken_files_stop_the_run_and_lose_nothing(project):
    project.run("eval")
    earlier = project.reports()
    write_each(project, [edited("works", "broken"), CLEAN + "notes: " + "x" * 2**20])
    done = project.run("eval", code=2)
    broken, too_large = done.stderr.splitlines()
    assert ".yaml:3: error: unknown status broken: " in broken
    assert ".yaml:1: error: cannot read the recipe (it is larger than 1 MB): " in too_large
    assert not done.stdout
    assert project.reports() == earlier


def test_every_problem_is_listed_at_once_however_often_it_is_run(project):
    two_errors = edited("works", "broken").replace("'2026-09-28'", "03.10.2026")
    project.write(FILE, two_errors + "frames: []\n")
    project.write("catalog/games/new.yaml", "")
    project.change_rows(lambda rows: rows["org.example.lemon_orbit"].pop("analysis"))
    listed = project.run("lint", code=2).stdout.splitlines()
    assert listed.pop() == "4 errors and 1 warning in 42 recipes."
    for command in ("eval", "eval", "fit-report", "diff", "accept"):
        assert project.run(command, code=2).stderr.splitlines() == listed
    for task in ("eval:dev", "catalog"):
        assert "unknown status broken" in project.doit(task, code=2).stderr


@slow
def test_lint_needs_no_snapshot(project):
    (project.root / "frameport-eval.toml").unlink()
    assert problems_of(project, "lint", code=0) == []
    project.set_recipe(DEV, frame=["frame.unity_multipas"])
    assert "did you mean frame.unity_multipass?" in project.doit("lint", code=1).stdout
