"""Making a side of a commit: the earlier one of a comparison, or the one that the setting head names."""

import json
from collections.abc import Iterator, Mapping
from functools import partial

from frameport_eval.builds import questions
from frameport_eval.builds.model import unknown_builds
from frameport_eval.core.errors import EvalError, Problem, error, has_errors
from frameport_eval.core.git.client import Git
from frameport_eval.core.git.revisions import UNSHALLOW
from frameport_eval.core.git.tree import UnavailableError
from frameport_eval.core.graph.declare import TaskDict, action, uses
from frameport_eval.core.graph.facts import REPOSITORY
from frameport_eval.core.graph.job import Job
from frameport_eval.core.graph.needs import Needs, needs
from frameport_eval.core.graph.past_code import EXPORT_NOTES, PAST_CODE, CannotRunError, PastCode
from frameport_eval.core.graph.session import Session
from frameport_eval.core.inputs import crosscheck, snapshot
from frameport_eval.core.records import Commit, EngineFacts, Game
from frameport_eval.core.settings.project import CATALOG_FOLDER
from frameport_eval.core.stages.analysis_tasks import frozen
from frameport_eval.lint.tasks import LintInputs, lint_problems
from frameport_eval.score.dates.tasks import COMMIT_CALENDAR, commit_calendar
from frameport_eval.score.past import PastRules
from frameport_eval.snapshot.tasks import APKS

from . import commit_inputs
from .model import Side
from .recipe_texts import side_catalog
from .references import HEAD_SIDE, JUDGED, REVISIONS, TYPED, Revision, SideFiles

ANCESTORS = 20  # that are tried in place of an earlier side that cannot run
_REMEMBERED = ("revisions", EXPORT_NOTES)


def _side_inputs() -> Needs:
    """What `_fill` needs."""
    scan = [APKS] if Session.current.settings.dumps else []
    return needs(PAST_CODE, TYPED, "catalog", "snapshot", "dumps", "file", "head", *scan)


def task_commit_sides() -> Iterator[TaskDict]:
    later = "_side:head" if Session.current.settings.head else "_crosscheck"
    for revision in REVISIONS:
        yield {
            "basename": f"_side:{revision.name}",
            "doc": f"run the revision that the setting {revision.name} leads to",
            "actions": [action(partial(run_earlier, revision))],
            **uses(
                _side_inputs(),
                revision.start,
                targets=[revision.side, revision.frozen],
                after=[later],  # so that the later side's errors come first
                remembers=_REMEMBERED,
            ),
        }
    yield {
        "basename": "_side:head",
        "doc": "run and lint the revision that the setting head names",
        "actions": [action(run_judged)],
        **uses(
            _side_inputs(), JUDGED, COMMIT_CALENDAR, targets=[HEAD_SIDE.side, HEAD_SIDE.frozen], remembers=_REMEMBERED
        ),
    }


def run_judged(job: Job) -> None:
    commit = job.fact(JUDGED)
    if not commit:
        raise error("usage", "there is no revision to judge", "set head=REV (--head REV)")
    try:
        _save(job, HEAD_SIDE, *_fill(job, PastCode(job), commit, is_judged=True))
    except UnavailableError as failure:
        _save(job, HEAD_SIDE, _missing(job, commit, failure), b"{}")


def run_earlier(revision: Revision, job: Job) -> None:
    """If it cannot run, its nearest ancestor that can stands in: so its fix passes, and a harm beside that fails."""
    start = job.fact(revision.start)
    code = PastCode(job)
    passed_over: list[str] = []
    line = []
    for commit in _with_ancestors(job, start):
        line.append(commit["commit"])
        try:
            side, analyses = _fill(job, code, commit, is_judged=False)
        except UnavailableError as failure:
            return _save(job, revision, _missing(job, commit, failure), b"{}")
        except CannotRunError as failure:
            passed_over.append(f"{commit['commit'][:8]} cannot run, {failure.reason}")
            continue
        return _save(job, revision, {**side, "passed_over": passed_over}, analyses)
    if len(line) > ANCESTORS:
        raise error(
            "cannot-run",
            f"the revision {passed_over[0]}",
            f"nor can the {ANCESTORS} before it; choose another revision",
        )
    if line and line[-1] in job.fact(REPOSITORY).boundary:
        raise error("cannot-run", f"the revision {passed_over[0]}", f"to try the commits before it, {UNSHALLOW}")
    return _save(job, revision, {**_empty_side(), "passed_over": passed_over}, b"{}")


def _with_ancestors(job: Job, start: Commit | None) -> Iterator[Commit]:
    if start:
        yield start
        yield from Git(job.settings.checkout).commits(
            "--first-parent", "--skip=1", f"-{ANCESTORS}", start["commit"], "--"
        )


def _save(job: Job, files: SideFiles, side: Side, analyses: bytes) -> None:
    job.save(files.side, side)
    job.save(files.frozen, analyses)


def _empty_side() -> Side:
    return Side(
        commit=None,
        rules={"registry": {}, "suggestions": {}},
        calendar=None,
        catalog=None,
        analyses=None,
        analyser=None,
        builds=unknown_builds(""),
        allow=[],
        passed_over=[],
        missing="",
    )


def _missing(job: Job, commit: Commit, failure: EvalError) -> Side:
    job.transient = True
    problem = failure.problems[0]
    return {**_empty_side(), "commit": commit, "missing": f"{problem.cause}; {problem.hint}"}


def _fill(job: Job, code: PastCode, commit: Commit, is_judged: bool) -> tuple[Side, bytes]:
    """The side, and its frozen analyses. A judged commit's problems become the task's own."""
    tree = code.tree(commit["commit"])
    with code.exported(tree) as past:
        commit_inputs.require_source(job, past)
        own = commit_inputs.own_settings(job, past)
        recipes = commit_inputs.recipes(job, past, own)
        if is_judged and has_errors(recipes.loaded.problems):
            raise EvalError(*recipes.loaded.problems)
        found = commit_inputs.analyses(job, past, own)
        frozen_analyses = frozen(found.rows)
        analyses = json.loads(frozen_analyses)
        games = snapshot.games(found.rows)
        rules = PastRules(job, code, frozen_analyses).of(tree)
        is_own_catalog = recipes.folder == job.settings.checkout / CATALOG_FOLDER
        with past.engine() as worker:
            built = questions.all_builds(
                worker, analyses, None if is_own_catalog else recipes.texts, recipes.loaded.recipes
            )
            if is_judged:
                engine = EngineFacts(recipe_keys=worker.call("rules.recipe_keys"), analysis_version=None)
                given = LintInputs(
                    recipes.folder, recipes.loaded.files, recipes.texts, is_own_catalog, rules["registry"], engine
                )
                job.problems += [*found.problems, *recipes.loaded.problems, *_crosscheck(given, games, commit)]
                job.problems += lint_problems(worker, given, lambda: analyses)
        analyser = commit_inputs.analyser_files(job, past)
        behind = (
            commit_inputs.analyser_that_made_snapshot(job, code, past, found.file)
            if found.file and not is_judged
            else analyser
        )
    if built["unknown"]:
        built["unknown"] = f"at {commit['commit'][:8]} {built['unknown']}"
    is_committed = tree.holds(recipes.folder)
    side = _empty_side()
    side.update(
        {
            "commit": commit,
            "rules": rules,
            "analyses": {"origin": found.origin, "games": games},
            "analyser": {"own": analyser, "behind": behind},
            "builds": built,
            "allow": list(own.get("allow", ())),
        }
    )
    if is_judged or is_committed or not recipes.texts:  # otherwise both sides have the same files
        side["catalog"] = side_catalog(recipes.loaded, recipes.texts, tree.path_of(recipes.folder))
    if is_judged:
        side["calendar"] = commit_calendar(job, commit["commit"], list(rules["registry"]) if games else [])
    return side, frozen_analyses


def _crosscheck(given: LintInputs, games: Mapping[str, Game], commit: Commit) -> Iterator[Problem]:
    """The commit's own day stands for today, so that it gets the same verdict on any day."""
    yield from crosscheck.check_recipes(given.folder, given.files, given.registry, given.engine, games)
    yield from crosscheck.check_dates(given.folder, given.files, commit["date"], commit["date"])
