"""doit's own command line: what it may do with the graph, and what is refused."""

import pytest
from helpers import CLONE, DEV, call, cold, script, slow, tree

from frameport_eval.cli.dodo import read_command_line, split_settings
from frameport_eval.core.errors import EvalError

LISTED_STAGES = {"freeze", "catalog", "suggest", "intro-dates", "score"}
LISTED_STAGES |= {"eval:dev", "eval:holdout", "eval:all"}


def test_settings_are_told_from_doits_own_words():
    given, words = split_settings(["--file=dodo.py", "eval", "name=a=b"])
    assert given == {"name": "a=b"}
    assert words == ["--file=dodo.py", "eval"]


@pytest.mark.parametrize(
    ("line", "subcommand", "tasks"),
    [
        ("", "run", ["eval"]),
        ("-f dodo.py run -a diff check", "run", ["diff", "check"]),
        ("clean -n", "clean", []),
        ("--nonsense", "", []),
    ],
)
def test_what_doit_is_asked_to_do(line, subcommand, tasks):
    assert read_command_line(line.split()) == (subcommand, tasks)


@pytest.mark.parametrize(
    ("options", "refused"),
    [
        ("-n 2", "-n"),
        ("-n2", "-n"),
        ("--process=2", "-n"),
        ("run -an 2", "-n"),
        ("-kn2", "-n"),
        ("--db-file state.db", "--db-file"),
        ("--db=state.db", "--db"),
        ("--backend json", "--backend"),
        ("--check_file_uptodate md5", "--check_file_uptodate"),
    ],
)
def test_parallel_runs_and_options_for_the_state_are_refused(options, refused):
    with pytest.raises(EvalError) as raised:
        read_command_line([*options.split(), "eval"])
    [problem] = raised.value.problems
    assert problem.code == "usage"
    assert problem.cause.startswith(f"doit {refused} is not supported")


def test_a_refusal_is_one_line_and_touches_nothing(project):
    for name in ("mine/scratch/notes", "mine/draft.tmp"):
        project.write(name, "precious")
    before = tree(project.root / "mine")
    [line] = project.doit("--db-file", "mine/state.db", "eval", code=2).stderr.splitlines()
    assert "is not supported" in line
    assert tree(project.root / "mine") == before


def test_dumpdb_is_refused_in_a_line():
    [line] = call([script("doit"), "dumpdb"], CLONE, code=2, here=True).stderr.splitlines()
    assert "dumpdb is not supported" in line


@slow
@pytest.mark.parametrize(
    "lines", [["-s eval"], ["-a eval"], ["ignore catalog", "eval"], ["reset-dep", "eval"]]
)
def test_skipping_doits_checks_shows_no_stale_score(project, lines):
    before = project.doit("eval").stdout
    project.set_recipe(DEV, status="unsupported")
    for line in lines:
        shown = project.doit(*line.split()).stdout
    assert shown != before
    assert shown == project.doit("eval").stdout
    assert project.results() == project.fresh_results()


@cold
def test_single_mode_builds_what_a_step_needs(project, clean_reports):
    project.doit("-s", "eval:dev")
    assert project.reports() == {"eval-dev.json": clean_reports["eval-dev.json"]}


def test_always_and_forget_rerun(project):
    project.doit("eval")
    assert project.doit("-a", "eval").ran.keys() >= LISTED_STAGES
    project.doit("forget", "suggest")
    assert project.doit("eval").ran == {"suggest": "not built yet"}
    project.doit("forget")
    assert project.doit("eval").ran.keys() >= LISTED_STAGES


def test_list_and_info_tell_the_truth(project):
    project.doit("eval")
    info = project.doit("info", "eval:dev").stdout
    for expected in ("up-to-date", "eval-dev.json", "scored-dev.json"):
        assert expected in info
    project.set_recipe(DEV, status="issues")
    assert f"{DEV}.yaml changed" in project.doit("info", "eval:dev", code=1).stdout
    statuses = {}
    for line in project.doit("list", "--all", "-s").stdout.splitlines():
        status, name, *_ = line.split()
        statuses[name] = status
    assert statuses["catalog"] == "R"
    assert statuses["suggest"] == "U"
    assert statuses["eval:all"] == "R"
