"""Finding the user's project, and what doit's own commands show of the graph."""

import re

import pytest
from doit.task import Task
from helpers import CLONE, DEV, MENDED_RULE, UNITY_RULES, WEAK_RULE, Project, call, git, script

from frameport_eval.cli.tasks import TASKS
from frameport_eval.core.graph.common_inputs import GIT_STATE
from frameport_eval.core.graph.job import Job, UndeclaredError
from frameport_eval.core.graph.needs import needs
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.graph.session import Session
from frameport_eval.core.resolution import resolve
from frameport_eval.core.stages.analysis_tasks import frozen_analyses
from frameport_eval.core.stages.catalog_tasks import RECIPE_PATHS, RECIPES, recipe_texts
from frameport_eval.core.system.files import remove_tree
from frameport_eval.score.tasks import scored_games


def test_any_subfolder_finds_the_project(project):
    below = Project(project.root / "catalog" / "games")
    project.set_recipe(DEV, frames=[])
    assert "unknown key frames" in below.run("lint", code=1).stdout
    below.run("accept")
    assert (project.root / "eval-baseline.yaml").exists() and project.cache.exists()
    assert {path.suffix for path in below.root.iterdir()} == {".yaml"} and len(
        list(below.root.iterdir())
    ) == 41


def test_the_search_stops_at_the_top_of_a_repository(project):
    git(project.root, "init", "-q", "other")
    assert (
        resolve({}, project.root / "other").built_in
        and not resolve({}, project.root / "src").built_in
    )


@pytest.mark.parametrize(
    "command",
    ["eval", "lint", "fit-report", "accept", "diff", "explain velvet", "report --points 0"],
)
def test_the_first_line_says_when_the_example_is_used(tmp_path, command):
    assert Project(tmp_path).run(*command.split()).on_example


def test_a_real_checkout_is_not_called_an_example(project):
    (project.root / ".frameport-eval-example").unlink()
    assert "Example" not in (done := project.run("eval")).stdout and not done.on_example


@pytest.mark.cold
def test_a_checkout_may_be_a_subfolder_of_a_repository_and_its_cache_ignores_itself(
    project, tmp_path
):
    remove_tree(project.root / ".git")
    (project.root / ".gitignore").write_text("patch-intro-dates.json\n")
    git(tmp_path, "init", "-q")
    project.commit("2026-09-01")
    assert "the same builds" in project.run("diff").text and not git(
        tmp_path, "status", "--porcelain"
    )
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    assert "8 games fixed, 0 broken" in project.run("diff").text
    assert project.json("eval")["intro_dates"]["frame.adapter"] == "2026-09-01"


def test_fit_report_writes_out_only_for_the_flag(project):
    project.write("frameport-eval.toml", "snapshot = 'analyses.json'\nout = 'analyses.json'\n")
    snapshot = project.read("analyses.json")
    project.run("fit-report")
    project.run("fit-report", "--out", "new/fit.md")
    assert project.read("new/fit.md") == project.reports()["fit-report.md"].decode()
    assert (
        "would replace an input"
        in project.run("fit-report", "--out", "analyses.json", code=2).stderr
    )
    assert project.read("analyses.json") == snapshot


def test_a_flag_that_a_command_has_no_use_for_is_accepted_with_a_note(project):
    assert "note: eval has no use for --base" in project.run("eval", "--base", "HEAD").stderr
    assert "--base " not in call([script("frameport-eval"), "eval", "--help"], project.root).stdout


def test_doit_lists_the_commands_and_the_chain_on_one_screen(project):
    names = [line.split()[0] for line in project.doit("list").stdout.splitlines()]
    assert len(names) <= 20 and {
        "freeze",
        "intro-dates",
        "eval:dev",
        "eval",
        "fit-report",
        "check",
    } <= set(names)
    assert "eval:holdout" in project.doit("tabcompletion", "--hardcode-tasks").stdout


def test_doit_info_lists_a_tasks_true_inputs(project):
    project.write("artifacts/x", "")
    project.add_rule(f"open({str(project.root / 'artifacts' / 'x')!r}).close()")
    project.doit("eval")
    info = project.doit("info", "suggest").stdout
    assert (
        all(part in info for part in ("frozen.json", "unity.py", "the interpreter", "artifacts"))
        and ".yaml" not in info
    )


def test_every_task_is_in_the_list_and_dodo_draws_those_that_doit_lists(tmp_path):
    sources = [file.read_text(encoding="utf-8") for file in CLONE.glob("frameport_eval/*/**/*.py")]
    defined = {name for text in sources for name in re.findall(r"(?m)^def (task_\w+)", text)}
    assert defined == {create.__name__ for create in TASKS}
    settings = resolve({}, tmp_path)
    names = [spec.name for create in TASKS if (spec := create(settings))]
    drawing = (CLONE / "dodo.py").read_text(encoding="utf-8")
    assert [name for name in names if not name.startswith("_") and name not in drawing] == []


def test_an_action_can_reach_only_what_its_task_declares(tmp_path):
    job = Job(Session(resolve({}, tmp_path), []), Task("made-up", None), needs("split"))
    assert job.settings.split == "dev"
    for reach in (
        lambda: job.settings.runtime_only,
        lambda: job.load(RECIPES),
        lambda: job.save(RECIPES, {}),
        lambda: job.read_file(tmp_path / "x", 1),
        lambda: job.paths(RECIPE_PATHS),
        lambda: recipe_texts(job),
        lambda: frozen_analyses(job),
        lambda: scored_games(job),
        lambda: job.get(GIT_STATE),
        lambda: job.get(ENGINE),
    ):
        with pytest.raises(UndeclaredError):
            reach()
