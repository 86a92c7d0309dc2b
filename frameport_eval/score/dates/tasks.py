"""The tasks that look up the intro dates, store them, and make the calendar of them."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from frameport_eval.core.errors import Problem, error
from frameport_eval.core.git import repository
from frameport_eval.core.git.client import GitError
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
from frameport_eval.core.settings.options import dates_file
from frameport_eval.core.settings.project import SOURCE_MEGABYTES
from frameport_eval.core.stages.analysis_tasks import FROM_APP
from frameport_eval.core.stages.catalog_tasks import REGISTRY
from frameport_eval.core.system.files import (
    UnreadableError,
    as_json,
    keep_copy,
)
from frameport_eval.core.wording import count
from frameport_eval.score.model import Calendar

from . import intro_dates
from .memory import (
    COMMIT_MEMORY,
    WORK_TREE_MEMORY,
    LookUpMemory,
    history_dates,
    history_key,
    recall,
    remember,
    updated_memory,
)


class IntroDates(TypedDict):
    """What the stored file and the git history together say of the work tree's patches."""

    dates: dict[str, str | None]
    absent: list[str]  # the patches that no commit names
    failure: str  # why some dates are unknown, if that is because git failed


INTRO_DATES = Artifact[IntroDates]("intro-dates.json")
CALENDAR = Artifact[Calendar]("calendar.json")

_REACH_REMOTE = "check the repository, and in a partial clone that its remote can be reached"


_FILE = ComputedInput("the place of the intro dates", lambda session: dates_file(session.settings))
COMMIT_DATES = needs(CHECKOUT, REPOSITORY, _FILE)  # the inputs of `commit_dates`


def task_intro_dates(settings: Settings) -> TaskSpec:
    """look up when each patch was introduced"""
    file = dates_file(settings)
    files = [file] if file else []
    inputs = needs(REGISTRY, FROM_APP, *files, CHECKOUT, GIT_STATE, _FILE, MAY_WRITE)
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
    """Date each patch by the stored file or else by the git history, and update that file."""
    patches = list(job.load(REGISTRY))
    memory = recall(job, WORK_TREE_MEMORY)
    file, file_bytes = _read_dates_file(job)
    stored = intro_dates.stored_dates(file_bytes or b"")
    state, found, git_failure = _ask_git(job, patches, memory)

    answers = {patch: found.get(patch, "") for patch in patches}
    dates, contradicted = intro_dates.reconcile(
        intro_dates.trusted(stored), answers, memory["ours"], state.is_whole
    )
    for patch in contradicted:
        cause = f"{patch} is dated {dates[patch]} here, but {found[patch]} by the git history"
        _note(job, cause, "delete its line to use the history's date", file)
    why_undated = {patch: answers[patch] for patch in patches if not dates[patch]}
    _note_unknown_dates(job, state, why_undated)

    if file and dates != stored and _update_dates_file(job, file, file_bytes, dates):
        stored = dates
    remember(job, WORK_TREE_MEMORY, updated_memory(memory, state, found, stored or {}))

    result = IntroDates(
        dates=dict(sorted(dates.items())),
        absent=sorted(patch for patch, why in why_undated.items() if why == intro_dates.ABSENT),
        failure=git_failure if why_undated else "",
    )
    job.save(INTRO_DATES, result)


def _ask_git(
    job: Job, patches: Collection[str], memory: LookUpMemory
) -> tuple[repository.State, dict[str, str], str]:
    """Return the repository's state, what its history says of each patch, and any failure of git.

    After a failure the history counts as unavailable, and the task runs again next time.
    """
    state = job.get(GIT_STATE)
    if state.unavailable:
        return state, {}, ""
    try:
        return state, history_dates(job.settings.checkout, state, patches, memory), ""
    except GitError as failure:
        job.transient = True
        reason = f"git failed ({failure.reason})"
        return repository.State(unavailable=reason, hint=_REACH_REMOTE), {}, reason


def _read_dates_file(job: Job) -> tuple[Path | None, bytes | None]:
    """Return the file to keep the dates in, and its bytes, which are None if it does not exist.

    Both are None if there is no place for such a file, or if it cannot be read.
    """
    file = job.get(_FILE)
    if not file or not os.path.exists(file):
        return file, None
    try:
        return file, job.read_file(file, intro_dates.MEGABYTES)
    except UnreadableError as why:
        _note(job, f"cannot read the intro dates ({why})", "fix or delete it", file)
        return None, None  # it must not be replaced


def _note_unknown_dates(job: Job, state: repository.State, undated: Mapping[str, str]) -> None:
    """Note the dates that an absent or shallow history cannot give. `undated` maps ids to why."""

    def note(number: int, reason: str, hint: str) -> None:
        dates_are = count(number, "intro date is", "intro dates are")
        _note(job, f"{dates_are} unknown, since {reason}", hint, job.settings.checkout)

    if state.unavailable and undated:
        note(len(undated), state.unavailable, state.hint)
    if cut_off := list(undated.values()).count(intro_dates.CUT_OFF):
        note(cut_off, "the clone is shallow", "run git fetch --unshallow")


def work_tree_dates(job: Job) -> dict[str, str | None]:
    """Return the dates to judge the work tree by. Raise if some are unknown only by accident."""
    known = job.load(INTRO_DATES)
    if known["failure"]:
        cause = f"the intro dates cannot be looked up, since {known['failure']}"
        raise error("git", cause, _REACH_REMOTE)
    return known["dates"]


def commit_dates(job: Job, commit: str, patches: Collection[str]) -> dict[str, str | None]:
    """Return the dates that a clean work tree at this commit would have.

    Nothing is stored outside the cache.
    """
    if not patches:
        return {}
    state = job.get(REPOSITORY)._replace(head=commit)
    file = job.get(_FILE)
    stored = None
    if file:
        with suppress(UnreadableError):
            stored = intro_dates.stored_dates(job.read_found(file, intro_dates.MEGABYTES))
    found = history_dates(job.settings.checkout, state, patches, recall(job, COMMIT_MEMORY))
    remember(job, COMMIT_MEMORY, LookUpMemory(history=history_key(state), found=found, ours={}))
    wanted = {patch: found[patch] for patch in patches}
    ours = recall(job, WORK_TREE_MEMORY)["ours"]
    dates, _ = intro_dates.reconcile(intro_dates.trusted(stored), wanted, ours, state.is_whole)
    return dates


def _note(job: Job, cause: str, hint: str, path: Path | None, line: int = 0) -> None:
    job.problems.append(Problem("note", "intro-dates", cause, hint, str(path), line))


def _update_dates_file(
    job: Job, file: Path, old_bytes: bytes | None, dates: dict[str, str | None]
) -> bool:
    """Write the dates to their file if that is allowed, and return whether it was.

    If the file was damaged, that is noted, and a copy is kept before it is replaced.
    """
    is_in_apps_folder = job.load(FROM_APP)  # the snapshot is the app's own library
    allowed = not is_in_apps_folder and _is_writable(file) and job.get(MAY_WRITE)
    if old_bytes is not None and (damage := intro_dates.damage(old_bytes)):
        cause, line = damage
        hint = "mend or delete it"
        if allowed:
            cause += ", so the file was rebuilt"
            hint = f"the earlier one is kept as {keep_copy(file, old_bytes)}"
        _note(job, cause, hint, file, line)
    if allowed:
        job.rewrite_file(file, as_json(dates))
    return allowed


def _is_writable(file: Path) -> bool:
    """Return whether the file may be replaced."""
    for path in (file.parent, file):
        if not os.path.exists(path):
            continue
        # The mode is checked too, since the system tells root that it may write anything.
        if not os.access(path, os.W_OK) or not path.stat().st_mode & 0o222:
            return False
    return True


def make_calendar(job: Job) -> None:
    """Save today's patches' dates, and which patches are in the source but in no commit."""
    known = job.load(INTRO_DATES)
    uncommitted = set()
    for patch in known["absent"]:
        folder, name = intro_dates.where_to_search(patch)
        searched = job.paths(SOURCE_FILES, job.settings.checkout / folder)
        if any(b'"%s"' % name in data for _, data in read_all(job, searched, SOURCE_MEGABYTES)):
            uncommitted.add(patch)
    dates = {patch: known["dates"][patch] for patch in sorted(job.load(REGISTRY))}
    job.save(CALENDAR, Calendar(dates=dates, uncommitted=sorted(uncommitted)))
