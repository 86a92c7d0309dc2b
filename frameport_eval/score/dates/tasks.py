"""The tasks that look up the intro dates, store them, and make the calendar of them."""

import json
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from frameport_eval.core.errors import Problem, error
from frameport_eval.core.git import repository
from frameport_eval.core.git.client import Git, GitError
from frameport_eval.core.graph.common_inputs import CHECKOUT, GIT_STATE, REPOSITORY, SOURCE_FILES
from frameport_eval.core.graph.declare import (
    Artifact,
    ComputedInput,
    Job,
    Settings,
    TaskSpec,
    needs,
    task,
)
from frameport_eval.core.graph.job import read_all
from frameport_eval.core.graph.services import MAY_WRITE
from frameport_eval.core.inputs.dates import is_iso
from frameport_eval.core.settings.options import dates_file
from frameport_eval.core.settings.project import SOURCE, SOURCE_MEGABYTES
from frameport_eval.core.stages.analysis_tasks import FROM_APP
from frameport_eval.core.stages.catalog_tasks import REGISTRY
from frameport_eval.core.system.files import (
    UnreadableError,
    as_json,
    keep_copy,
    read_sealed,
    write_sealed,
)
from frameport_eval.core.wording import count
from frameport_eval.score.model import Calendar

from . import intro_dates


class IntroDates(TypedDict):
    dates: dict[str, str | None]
    absent: list[str]  # the patches that no commit names
    failure: str  # why some dates are unknown, if that is because git failed


INTRO_DATES = Artifact[IntroDates]("intro-dates.json")
CALENDAR = Artifact[Calendar]("calendar.json")

_REACH_REMOTE = "check the repository, and in a partial clone that its remote can be reached"


class LookUpMemory(TypedDict):
    """The results of earlier look-ups, which outlast a run and an upgrade."""

    history: list[object]  # the one that `found` is true of
    found: dict[str, str]
    ours: dict[str, str]  # the dates that a history has given us, and so may correct


_FILE = ComputedInput("the place of the intro dates", lambda session: dates_file(session.settings))
COMMIT_DATES = needs(CHECKOUT, REPOSITORY, _FILE)  # of `commit_dates`


def task_intro_dates(settings: Settings) -> TaskSpec:
    """look up when each patch was introduced"""
    file = dates_file(settings)
    inputs = needs(
        REGISTRY, FROM_APP, *([file] if file else []), CHECKOUT, GIT_STATE, _FILE, MAY_WRITE
    )
    return task(
        "intro-dates",
        look_up_dates,
        inputs,
        targets=[INTRO_DATES],
        after=["_crosscheck", "suggest"],
    )


def task_calendar(settings: Settings) -> TaskSpec:
    """find the patches that are in no commit yet"""
    return task(
        "_calendar",
        make_calendar,
        REGISTRY,
        INTRO_DATES,
        SOURCE_FILES,
        CHECKOUT,
        targets=[CALENDAR],
    )


def look_up_dates(job: Job) -> None:
    checkout = job.settings.checkout
    state = job.get(GIT_STATE)
    file = job.get(_FILE)
    patches = list(job.load(REGISTRY))
    memory = _recall(job, "memory")
    data = None
    try:
        if file and os.path.exists(file):
            data = job.read_file(file, intro_dates.MEGABYTES)
    except UnreadableError as why:
        _note(job, f"cannot read the intro dates ({why})", "fix or delete it", file)
        file = None  # it must not be replaced
    stored = intro_dates.stored_dates(data or b"")
    found = {}
    git_failure = ""
    if not state.unavailable:
        try:
            found = _history_dates(checkout, state, patches, memory)
        except GitError as failure:
            git_failure = f"git failed ({failure.reason})"
            state = repository.State(unavailable=git_failure, hint=_REACH_REMOTE)
            job.transient = True
    by_history = {patch: found.get(patch, "") for patch in patches}
    dates, contradicted = intro_dates.reconcile(
        intro_dates.trusted(stored), by_history, memory["ours"], state.is_whole
    )
    for patch in contradicted:
        cause = f"{patch} is dated {dates[patch]} here, but {found[patch]} by the git history"
        _note(job, cause, "delete its line to use the history's date", file)
    undated = [patch for patch in patches if not dates[patch]]
    if state.unavailable and undated:
        cause = f"{count(len(undated), 'intro date is', 'intro dates are')} unknown, since {state.unavailable}"
        _note(job, cause, state.hint, checkout)
    if cut_off := sum(found.get(patch) == intro_dates.CUT_OFF for patch in undated):
        cause = f"{count(cut_off, 'intro date is', 'intro dates are')} unknown, since the clone is shallow"
        _note(job, cause, "run git fetch --unshallow", checkout)

    in_file = stored or {}
    if file and dates != stored and _store(job, file, data, dates):
        in_file = dates
    ours = memory["ours"] | {
        patch: day for patch, day in found.items() if in_file.get(patch) == day
    }
    _remember(job, "memory", LookUpMemory(history=_history_key(state), found=found, ours=ours))
    absent = [patch for patch in undated if found.get(patch) == intro_dates.ABSENT]
    result = IntroDates(
        dates=dict(sorted(dates.items())),
        absent=sorted(absent),
        failure=git_failure if undated else "",
    )
    job.save(INTRO_DATES, result)


def work_tree_dates(job: Job) -> dict[str, str | None]:
    """Return the dates to judge the work tree by. Raise if some are unknown only by accident."""
    known = job.load(INTRO_DATES)
    if known["failure"]:
        cause = f"the intro dates cannot be looked up, since {known['failure']}"
        raise error("git", cause, _REACH_REMOTE)
    return known["dates"]


def commit_dates(job: Job, commit: str, patches: Collection[str]) -> dict[str, str | None]:
    """Return the dates that a clean work tree at this commit would have. Nothing is stored outside the cache."""
    if not patches:
        return {}
    state = job.get(REPOSITORY)._replace(head=commit)
    file = job.get(_FILE)
    stored = None
    with suppress(UnreadableError):
        stored = (
            intro_dates.stored_dates(job.read_found(file, intro_dates.MEGABYTES)) if file else None
        )
    found = _history_dates(job.settings.checkout, state, patches, _recall(job, "judged"))
    _remember(job, "judged", LookUpMemory(history=_history_key(state), found=found, ours={}))
    wanted = {patch: found[patch] for patch in patches}
    ours = _recall(job, "memory")["ours"]
    dates, _ = intro_dates.reconcile(intro_dates.trusted(stored), wanted, ours, state.is_whole)
    return dates


def _note(job: Job, cause: str, hint: str, path: Path | None, line: int = 0) -> None:
    job.problems.append(Problem("note", "intro-dates", cause, hint, str(path), line))


def _recall(job: Job, name: str) -> LookUpMemory:
    stored = read_sealed(job.settings.steps / "dates" / name, "1")
    memory: LookUpMemory = (
        json.loads(stored) if stored else LookUpMemory(history=[], found={}, ours={})
    )
    return memory


def _remember(job: Job, name: str, memory: LookUpMemory) -> None:
    write_sealed(job.settings.steps / "dates" / name, "1", json.dumps(memory).encode())


def _history_key(state: repository.State) -> list[object]:
    return [state.head, state.prefix, *state.boundary, *state.replaced]


def _history_dates(
    checkout: Path, state: repository.State, patches: Collection[str], memory: LookUpMemory
) -> dict[str, str]:
    """Return what the history says of each patch. New commits on top of a known history move no date that it gave."""
    found = dict(memory["found"])
    then = memory["history"]
    now = _history_key(state)
    if then != now:
        appended = then[1:] == now[1:] and repository.only_appended(
            checkout, str(then[0]), state.head
        )
        same_source = appended and not Git(checkout).run(
            "rev-list", "-1", f"{then[0]}..{state.head}", "--", SOURCE
        )
        found = {
            patch: day for patch, day in found.items() if same_source or (appended and is_iso(day))
        }
    if new := [patch for patch in patches if patch not in found]:
        found |= intro_dates.look_up(checkout, state, new)
    return found


def _store(job: Job, file: Path, earlier: bytes | None, dates: dict[str, str | None]) -> bool:
    """Write the dates where that is allowed, and say whether it was. A damaged file is kept, with a note."""
    allowed = not job.load(FROM_APP) and _is_writable(file) and job.get(MAY_WRITE)
    if earlier is not None and (damage := intro_dates.damage(earlier)):
        cause, line = damage
        hint = "mend or delete it"
        if allowed:
            cause += ", so the file was rebuilt"
            hint = f"the earlier one is kept as {keep_copy(file, earlier)}"
        _note(job, cause, hint, file, line)
    if allowed:
        job.rewrite_file(file, as_json(dates))
    return allowed


def _is_writable(file: Path) -> bool:
    """Whether the file may be replaced. The mode is asked too, since the system tells root that everything may."""
    places = (path for path in (file.parent, file) if os.path.exists(path))
    return all(os.access(path, os.W_OK) and path.stat().st_mode & 0o222 for path in places)


def make_calendar(job: Job) -> None:
    known = job.load(INTRO_DATES)
    uncommitted = set()
    for patch in known["absent"]:
        folder, name = intro_dates.search_for(patch)
        searched = job.paths(SOURCE_FILES, job.settings.checkout / folder)
        if any(b'"%s"' % name in data for _, data in read_all(job, searched, SOURCE_MEGABYTES)):
            uncommitted.add(patch)
    dates = {patch: known["dates"][patch] for patch in sorted(job.load(REGISTRY))}
    job.save(CALENDAR, Calendar(dates=dates, uncommitted=sorted(uncommitted)))
