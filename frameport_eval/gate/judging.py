"""The one way to judge a change. `diff`, `check` and `accept` differ only in the span they give."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from frameport_eval.core.engine.client import CannotRunError
from frameport_eval.core.errors import Problem
from frameport_eval.core.git.checkouts import UnavailableError
from frameport_eval.core.git.client import Git
from frameport_eval.core.graph.common_inputs import GIT_STATE, HEAD, REPOSITORY
from frameport_eval.core.graph.declare import Job, Needs, Settings, needs
from frameport_eval.core.graph.past import COMMITS
from frameport_eval.core.graph.services import WORKERS
from frameport_eval.core.system.threads import together
from frameport_eval.score.model import Calendar
from frameport_eval.score.past import PAST_CALENDARS, PastCalendars
from frameport_eval.score.tasks import check_runtime_only

from .comparison import Comparison, compare
from .intent.allowing import ALLOWING, DRAFTED_REVERT, find_allowed
from .intent.trail import find_trail
from .model import Verdict
from .releases.downloads import Edit
from .releases.newest import NewestRelease, edits_between
from .sides.earlier import earlier_side, use_last_builds
from .sides.later import COMMIT_SIDE, WORK_TREE_SIDE, add_dates, later_side, later_source
from .sides.model import Side
from .sides.recipe_texts import recipe_path
from .sides.replay import replay
from .sides.side import unanswered_side
from .sides.sources import CommitSource, Source, commit_inputs
from .sides.spans import RELEASE_TAGS, Folder, Span
from .verdict import table
from .verdict.case import Case, check


def judging_inputs(settings: Settings, is_commit: bool) -> Needs:
    """Return what `make_case` and `verdict` need, to judge a commit or else the work tree."""
    later = COMMIT_SIDE if is_commit else needs(WORK_TREE_SIDE, DRAFTED_REVERT, HEAD)
    shared = needs(commit_inputs(settings), RELEASE_TAGS, ALLOWING, PAST_CALENDARS)
    return needs(later, shared, WORKERS, "runtime_only", "split")


def make_case(job: Job, span: Span, with_lint: bool = False) -> Case:
    """Make both sides, compare them, and find what is worse and what is allowed."""
    with ExitStack() as cleanups:
        source = cleanups.enter_context(later_source(job, span.head))
        newest = NewestRelease(job, span, cleanups)
        make_later = partial(later_side, job, source, span.head, with_lint)
        if span.start:
            past = cleanups.enter_context(job.get(COMMITS).at(span.start["commit"], Folder.EARLIER))
            earlier_source = CommitSource(job, past)
            make_earlier = partial(earlier_side, job, earlier_source, span.start)
            ask_release = partial(newest.ask, _early_edits(job, earlier_source, source))
            # The three workers start together. The release's answers then wait in the store.
            later, earlier, _ = together(make_later, make_earlier, ask_release)
        else:
            earlier = Side()
            later = make_later()
        job.get(WORKERS).close_second_workers()  # the large batches are done
        comparison = _compare(job, source, earlier, later)
        edits = edits_between(comparison.earlier, later)
        release = newest.ask(edits, for_patches=bool(comparison.retired_patches))

    findings = table.find_all(comparison, release)
    allowed = find_allowed(job, span, comparison, findings)
    case = Case(comparison, release, findings, allowed)
    if case.failing:
        case.trail = find_trail(job.get(REPOSITORY), span, comparison)
    return case


def _early_edits(job: Job, earlier: Source, later: Source) -> dict[str, Edit]:
    """Return the edited recipes, before any code has run."""
    try:
        return edits_between(unanswered_side(job, earlier), unanswered_side(job, later))
    except (CannotRunError, UnavailableError):  # it is raised again when that side is made
        return {}


def _compare(job: Job, source: Source, earlier: Side, later: Side) -> Comparison:
    """Fill in what each side needs of the other, and compare them."""
    add_dates(job, later)
    if later.missing:  # then nothing can differ
        earlier = replace(later, commit=earlier.commit)
    else:
        check_runtime_only(job.settings.runtime_only, later.registry)
    if not earlier.has_own_catalog:
        earlier.catalog = later.catalog
    use_last_builds(job, earlier, later)
    earlier.calendar = _earlier_calendar(job, earlier, later)
    if earlier.passed_over:
        hint = "its nearest ancestor that runs, if any, is compared instead"
        job.problems.append(Problem("note", "cannot-run", earlier.passed_over[0], hint))
    return compare(earlier, later, replay(job, source, earlier, later), job.settings.runtime_only)


def _earlier_calendar(job: Job, earlier: Side, later: Side) -> Calendar:
    """Return the later side's dates, for the patches that the earlier one has."""
    patches = earlier.registry if earlier.suggestions else {}
    if patches.keys() == later.registry.keys():
        return later.calendar
    uncommitted = [patch for patch in later.calendar["uncommitted"] if patch in patches]
    dates = PastCalendars(job, later.dates).of(patches)["dates"]
    return Calendar(dates=dates, uncommitted=uncommitted)


def verdict(job: Job, span: Span, case: Case) -> Verdict:
    """Return the result of `check` for a case, with what its screen needs."""
    comparison = case.comparison
    return Verdict(
        check=check(case, job.settings.split),
        against=comparison.earlier.commit,
        files=_edited_files(job, comparison),
        dates_missing=_lacks_dates(job, comparison),
        is_behind=bool(case.failing) and _is_behind(job, span),
        old_warnings=[list(problem) for problem in comparison.earlier.warnings],
    )


def _edited_files(job: Job, comparison: Comparison) -> dict[str, str]:
    """Map each game whose recipe is added or changed to that file's path."""
    catalog = comparison.later.catalog
    top = job.get(REPOSITORY).top
    edited = [package for package in comparison.replay.edited if package in catalog.names]
    return {package: recipe_path(catalog, package, top, job.settings.catalog) for package in edited}


def _lacks_dates(job: Job, comparison: Comparison) -> bool:
    """Whether games were scored without some intro dates, since the git history is not whole."""
    dates = comparison.later.calendar["dates"]
    if not comparison.now or all(dates.values()):
        return False
    return not job.get(GIT_STATE).is_whole


def _is_behind(job: Job, span: Span) -> bool:
    """Whether the earlier side has commits that the later one lacks."""
    if not span.start or len(span.tips) != 1:
        return False
    return not Git(job.settings.checkout).is_ancestor(span.start["commit"], span.tips[0])
