"""The tasks that make the sides: the work tree's, a judged commit's, and the earlier one of a comparison."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import orjson

from frameport_eval.core.errors import EvalError, Problem, error, has_errors
from frameport_eval.core.git.client import Git
from frameport_eval.core.git.revisions import UNSHALLOW
from frameport_eval.core.git.tree import UnavailableError
from frameport_eval.core.graph.declare import Artifact, Job, Needs, Session, TaskDict, needs, task
from frameport_eval.core.graph.exports import EXPORT_NOTES
from frameport_eval.core.graph.facts import ENGINE, REPOSITORY
from frameport_eval.core.graph.past_code import PAST_CODE, CannotRunError, PastCode, PastCommit
from frameport_eval.core.inputs import crosscheck
from frameport_eval.core.records import Commit
from frameport_eval.core.wording import count
from frameport_eval.score.dates.tasks import CALENDAR, COMMIT_DATES, INTRO_DATES, commit_dates
from frameport_eval.snapshot.tasks import APKS

from . import references
from .last_builds import ANCESTORS, broken_games, use_last_builds
from .model import Side, SideCatalog, empty_catalog, empty_side
from .recipe_texts import recipe_path
from .references import HEAD_SIDE, JUDGED, REVISIONS, WORK_SIDE, Reference, Revision, SideFiles, later_side
from .side import make_side, source_problems
from .sources import COMMIT, EXCUSES, WORK_TREE, CommitSource, WorkTreeSource

_KEPT_SIDES = 8


def commit_inputs() -> Needs:
    """Return what `commit_side` and `commit_problems` need."""
    return needs(COMMIT, *([APKS] if Session.current.settings.dumps else []))


def later_code_inputs(reference: Reference) -> Needs:
    """Return what `later_code` needs."""
    return ENGINE if later_side(reference) is WORK_SIDE else needs(PAST_CODE, JUDGED)


def later_code(job: Job, reference: Reference) -> Job | PastCommit:
    """Return what has the `engine` of the later side."""
    return job if later_side(reference) is WORK_SIDE else PastCode(job).at(job.fact(JUDGED)["commit"])


def task_sides() -> Iterator[TaskDict]:
    """make the sides of comparisons: the work tree's, and those that the settings head, base and against lead to"""
    yield task("_whole-checkout", require_whole_checkout, references.LEFT_OUT, despite_errors=True)
    targets: list[Artifact[Any]] = [WORK_SIDE.side, WORK_SIDE.broken]
    first = ["_whole-checkout", "_crosscheck"]
    yield task("_side:work-tree", make_work_side, WORK_TREE, CALENDAR, INTRO_DATES, targets=targets, after=first)
    inputs = needs(commit_inputs(), JUDGED, COMMIT_DATES, EXCUSES)
    targets = [HEAD_SIDE.side, HEAD_SIDE.frozen, HEAD_SIDE.broken]
    yield task("_side:head", make_judged_side, inputs, targets=targets, remembers=["sides", "parsed", EXPORT_NOTES])
    for revision in REVISIONS:
        inputs = needs(commit_inputs(), revision.start, later_side(revision).broken)
        targets = [revision.side, revision.frozen]
        yield task(f"_side:{revision.name}", partial(make_earlier_side, revision), inputs, targets=targets)


def require_whole_checkout(job: Job) -> None:
    if missing := job.fact(references.LEFT_OUT):
        cause = f"the checkout is sparse, and leaves out {count(len(missing), 'file')} to compare, such as {missing[0]}"
        raise error("git", cause, "run git sparse-checkout add with its folder, or judge a commit with --head")


def make_work_side(job: Job) -> None:
    side = make_side(job, WorkTreeSource(job))
    side["calendar"] = job.load(CALENDAR)
    side["dates"] = job.load(INTRO_DATES)["dates"]
    job.save(WORK_SIDE.side, side)
    job.save(WORK_SIDE.broken, broken_games(side))


def make_judged_side(job: Job) -> None:
    commit = job.fact(JUDGED)
    if not commit:
        raise error("usage", "there is no revision to judge", "set head=REV (--head REV)")
    source = CommitSource(job, PastCode(job).at(commit["commit"]))
    try:
        problems = commit_problems(job, source)
        if has_errors(problems):
            raise EvalError(*problems)
        job.problems += problems
        side, frozen = commit_side(job, source)
        side["commit"] = commit
    except UnavailableError as failure:
        side, frozen = _missing(job, commit, failure)
    catalog = side["catalog"] = side["catalog"] or empty_catalog()
    analyses = side["analyses"] = side["analyses"] or {"origin": "none", "games": {}, "file": ""}
    patches = sorted(side["rules"]["registry"]) if analyses["games"] else []
    side["dates"] = commit_dates(job, commit["commit"], patches)
    side["calendar"] = {"dates": {patch: side["dates"][patch] for patch in patches}, "uncommitted": []}
    if "allow" in job.fact(references.TYPED):
        side["allow"] = list(job.settings.allow)
    if "require_trailer" in job.fact(references.TYPED) or side["require_trailer"] is None:
        side["require_trailer"] = job.settings.require_trailer
    job.problems += _date_problems(job, catalog, commit)
    _save(job, HEAD_SIDE, side, frozen)
    job.save(HEAD_SIDE.broken, broken_games(side))


def _date_problems(job: Job, catalog: SideCatalog, commit: Commit) -> Iterator[Problem]:
    """Check a commit's dates. Its own day stands for today, so that it gets the same verdict on any day."""
    for package, recipe in catalog["recipes"].items():
        for problem in crosscheck.check_dates(recipe, catalog["keys"][package], commit["date"], commit["date"]):
            yield problem._replace(file=recipe_path(catalog, package, job.fact(REPOSITORY).top, job.settings.catalog))


def earlier_problems(job: Job, earlier: Side) -> list[Problem]:
    """Return what `lint` would say of an earlier side. It needs `commit_inputs`."""
    commit = earlier["commit"]
    if not commit or earlier["missing"]:
        return []
    problems = commit_problems(job, CommitSource(job, PastCode(job).at(commit["commit"])))
    return [*problems, *_date_problems(job, earlier["catalog"] or empty_catalog(), commit)]


def make_earlier_side(revision: Revision, job: Job) -> None:
    """If it cannot run, its nearest ancestor that can stands in: so its fix passes, and a harm beside that fails."""
    passed_over: list[str] = []
    line = []
    for commit in _with_ancestors(job, job.fact(revision.start)):
        line.append(commit["commit"])
        past = PastCode(job).at(commit["commit"])
        try:
            side, frozen = commit_side(job, CommitSource(job, past))
        except UnavailableError as failure:
            return _save(job, revision, *_missing(job, commit, failure))
        except CannotRunError as failure:
            passed_over.append(f"{commit['commit'][:8]} cannot run, {failure.reason}")
            continue
        finally:
            past.close_workers()
        if side["catalog"] and side["catalog"]["shared"]:
            side["catalog"] = None
        use_last_builds(job, side, commit["commit"], job.load(later_side(revision).broken))
        return _save(job, revision, {**side, "commit": commit, "passed_over": passed_over}, frozen)
    if len(line) > ANCESTORS:
        hint = f"nor can the {ANCESTORS} before it; choose another revision"
        raise error("cannot-run", f"the revision {passed_over[0]}", hint)
    if line and line[-1] in job.fact(REPOSITORY).boundary:
        raise error("cannot-run", f"the revision {passed_over[0]}", f"to try the commits before it, {UNSHALLOW}")
    return _save(job, revision, {**empty_side(), "passed_over": passed_over}, b"{}")


def commit_side(job: Job, source: CommitSource) -> tuple[Side, bytes]:
    """Return a commit's side, and its frozen analyses."""

    def make() -> bytes:
        return orjson.dumps(make_side(job, source)) + b"\n" + source.analyses.data

    made, _, frozen = _remembered(job, source, "side", make).partition(b"\n")
    side: Side = orjson.loads(made)
    if side["builds"]["unknown"]:
        side["builds"]["unknown"] = f"at {source.past.tree.commit[:8]} {side['builds']['unknown']}"
    return side, frozen


def commit_problems(job: Job, source: CommitSource) -> list[Problem]:
    """Lint a commit."""
    stored = _remembered(job, source, "lint", lambda: json.dumps(list(source_problems(job, source))).encode())
    return [Problem(*fields) for fields in json.loads(stored)]


def _remembered(job: Job, source: CommitSource, name: str, make: Callable[[], bytes]) -> bytes:
    """Return a result for a commit. Any commit that agrees on all that was read for it shares it, with no export."""
    settings = job.settings
    places = (settings.checkout, settings.catalog, settings.snapshot, settings.file)
    store = job.store("sides", ascii((places, job.fact(references.TYPED), settings.dumps and job.fact(APKS))))
    if stored := PastCode(job).recall(store, name, source.past.tree):
        return stored
    result = make()
    condition = source.past.condition()
    if not job.transient:
        store.keep(name, condition, result)
        store.prune(2 * _KEPT_SIDES)
    return result


def _with_ancestors(job: Job, start: Commit | None) -> Iterator[Commit]:
    if start:
        yield start
        git = Git(job.settings.checkout)
        yield from git.commits("--first-parent", "--skip=1", f"-{ANCESTORS}", start["commit"], "--")


def _save(job: Job, files: SideFiles, side: Side, frozen: bytes) -> None:
    job.save(files.side, side)
    job.save(files.frozen, frozen)


def _missing(job: Job, commit: Commit, failure: EvalError) -> tuple[Side, bytes]:
    job.transient = True
    problem = failure.problems[0]
    return {**empty_side(), "commit": commit, "missing": f"{problem.cause}; {problem.hint}"}, b"{}"
