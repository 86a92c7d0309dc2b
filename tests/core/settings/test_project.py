"""Finding the user's project, and what doit's own commands show of the graph."""

import re
import sys

import pytest
from doit.task import Task
from helpers import (
    CLONE,
    DEV,
    MENDED_RULE,
    UNITY_RULES,
    WEAK_RULE,
    Project,
    git,
    slow,
)

from frameport_eval import __version__
from frameport_eval.cli.tasks import TASKS
from frameport_eval.core.graph.common_inputs import GIT_STATE
from frameport_eval.core.graph.job import Job, UndeclaredError
from frameport_eval.core.graph.needs import needs
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.graph.session import Session
from frameport_eval.core.resolution import resolve
from frameport_eval.core.settings.project import EXAMPLE_MARK, interpreters
from frameport_eval.core.stages.analysis_tasks import frozen_analyses
from frameport_eval.core.stages.catalog_tasks import RECIPE_PATHS, RECIPES, recipe_texts
from frameport_eval.core.system.files import remove_tree
from frameport_eval.score.tasks import scored_games


@pytest.fixture
def checkout(tmp_path):
    """The folders of a checkout, with nothing in them."""
    for folder in ("src/frameport", "catalog/games", ".git"):
        (tmp_path / folder).mkdir(parents=True)
    return tmp_path


def test_any_subfolder_finds_the_project(checkout):
    settings = resolve({}, checkout / "catalog" / "games")
    assert settings.checkout == checkout
    assert settings.catalog == checkout / "catalog" / "games"
    assert settings.cache == checkout / ".eval-results"
    assert settings.baseline == checkout / "eval-baseline.yaml"


def test_the_search_stops_at_the_top_of_a_repository(checkout):
    (checkout / "other" / ".git").mkdir(parents=True)
    assert resolve({}, checkout / "other").built_in
    assert not resolve({}, checkout / "src").built_in


def test_only_a_marked_checkout_is_called_an_example(checkout):
    assert not resolve({}, checkout).example
    (checkout / EXAMPLE_MARK).touch()
    assert resolve({}, checkout).example


def test_the_command_line_beats_the_settings_file(checkout):
    (checkout / "frameport-eval.toml").write_bytes("\ufeffsplit = 'Holdout'\r\n".encode())
    assert resolve({}, checkout).split == "holdout"
    assert resolve({"split": "all"}, checkout).split == "all"


def test_the_checkouts_own_interpreter_is_the_default(checkout):
    assert resolve({}, checkout).python == sys.executable
    own = interpreters(checkout / ".venv")[0]
    own.parent.mkdir(parents=True)
    own.touch()
    assert resolve({}, checkout).python == str(own)
    assert resolve({"python": sys.executable}, checkout).python == sys.executable


@slow
def test_commands_in_a_subfolder_write_nothing_there(project):
    below = Project(project.root / "catalog" / "games")
    project.set_recipe(DEV, frames=[])
    before = sorted(below.root.iterdir())
    assert "unknown key frames" in below.run("lint", code=1).stdout
    below.run("accept")
    assert (project.root / "eval-baseline.yaml").exists()
    assert sorted(below.root.iterdir()) == before


@slow
@pytest.mark.parametrize(
    "command",
    ["eval", "lint", "fit-report", "accept", "diff", "explain velvet", "report --points 0"],
)
def test_outside_a_checkout_each_command_runs_on_the_example_and_says_so(tmp_path, command):
    assert Project(tmp_path).run(*command.split()).on_example


@slow
def test_the_screen_of_a_real_checkout_does_not_speak_of_an_example(project):
    (project.root / EXAMPLE_MARK).unlink()
    done = project.run("eval")
    assert not done.on_example
    assert "Example" not in done.stdout


@slow
@pytest.mark.cold
def test_a_checkout_may_be_a_subfolder_of_a_repository_and_its_cache_ignores_itself(
    project, tmp_path
):
    remove_tree(project.root / ".git")
    (project.root / ".gitignore").write_text("patch-intro-dates.json\n")
    git(tmp_path, "init", "-q")
    project.commit("2026-09-01")
    assert "the same builds" in project.run("diff").text
    assert git(tmp_path, "status", "--porcelain") == ""
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    overall = project.json("diff")["overall"]
    assert (overall["fixed"], overall["broken"]) == (8, 0)
    assert project.json("eval")["intro_dates"]["frame.adapter"] == "2026-09-01"


def test_fit_report_writes_out_only_for_the_flag(project):
    project.write("frameport-eval.toml", "snapshot = 'analyses.json'\nout = 'analyses.json'\n")
    snapshot = project.read("analyses.json")
    project.run("fit-report")
    project.run("fit-report", "--out", "new/fit.md")
    assert project.read("new/fit.md") == project.reports()["fit-report.md"].decode()
    done = project.run("fit-report", "--out", "analyses.json", code=2)
    assert "would replace an input" in done.stderr
    assert project.read("analyses.json") == snapshot


def test_help_and_version_write_nothing(tmp_path):
    nowhere = Project(tmp_path)
    assert nowhere.run("--version").stdout == f"frameport-eval {__version__}\n"
    listed = nowhere.run("--help").stdout
    for command in ("fit-report", "snapshot", "explain"):
        assert command in listed
    assert "--base REV" in nowhere.run("diff", "--help").stdout
    assert "--base " not in nowhere.run("eval", "--help").stdout
    assert "did you mean eval?" in nowhere.run("evl", code=2).stderr
    assert not list(tmp_path.iterdir())


def test_doit_lists_the_commands_and_the_chain_on_one_screen(project):
    names = [line.split()[0] for line in project.doit("list").stdout.splitlines()]
    assert len(names) <= 20
    assert {"freeze", "intro-dates", "eval:dev", "eval", "fit-report", "check"} <= set(names)
    assert "eval:holdout" in project.doit("tabcompletion", "--hardcode-tasks").stdout


@slow
def test_doit_info_lists_a_tasks_true_inputs(project):
    project.write("artifacts/x", "")
    project.add_rule(f"open({str(project.root / 'artifacts' / 'x')!r}).close()")
    project.doit("eval")
    info = project.doit("info", "suggest").stdout
    for part in ("frozen.json", "unity.py", "the interpreter", "artifacts"):
        assert part in info
    assert ".yaml" not in info


def test_every_task_is_in_the_list():
    defined = set()
    for file in CLONE.glob("frameport_eval/*/**/*.py"):
        defined.update(re.findall(r"(?m)^def (task_\w+)", file.read_text(encoding="utf-8")))
    assert defined == {create.__name__ for create in TASKS}


def test_dodo_draws_the_tasks_that_doit_lists(tmp_path):
    settings = resolve({}, tmp_path)
    drawing = (CLONE / "dodo.py").read_text(encoding="utf-8")
    for create in TASKS:
        spec = create(settings)
        if spec and not spec.name.startswith("_"):
            assert spec.name in drawing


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
