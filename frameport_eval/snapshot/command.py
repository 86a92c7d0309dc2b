"""`snapshot`: write analyses to a file, from dumps or from other files.

OUT is the file to write, as in the command's help.
"""

import os
from functools import partial
from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.errors import EvalError, error, has_errors
from frameport_eval.core.git.repository import keep_out_of_git
from frameport_eval.core.graph.commands import OUTPUT, Command, on_screen
from frameport_eval.core.graph.declare import ComputedInput, Job, Need, Settings, TaskSpec, task
from frameport_eval.core.graph.freshness.lock import lock, locked_file
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.inputs import snapshot
from frameport_eval.core.inputs.snapshot import Rows
from frameport_eval.core.output.blocks import Line
from frameport_eval.core.output.printing import Result
from frameport_eval.core.records import Value
from frameport_eval.core.stages.analysis_tasks import DUMPS_ROWS, analysed
from frameport_eval.core.system.files import UnreadableError, as_json, keep_copy, shown
from frameport_eval.core.wording import count

from . import screen
from .existing import Existing, not_a_snapshot, parse_existing
from .model import Written
from .paths import make_portable
from .rows import analysis_fields, merge, renew
from .sources import added_files, added_folders, file_to_copy, reads_dumps
from .tasks import WORK_TREE_ANALYSER, analyse_scan, scan_folders

_SETTINGS = ("given", "out", "dumps", "snapshot", "add", "portable", "built_in", "example")
_ADDED_APKS = ComputedInput(
    "the added dumps", lambda session: scan_folders(session, added_folders(session.settings))
)


class _NewRows(NamedTuple):
    """The rows from the dumps or the copied file, and from the added folders."""

    rows: Rows
    analysed: Rows  # the rows made from APKs: the added folders' if there are any, else the dumps'


def task_snapshot(settings: Settings) -> TaskSpec:
    """analyse dumps into a snapshot file, or add to one"""
    paths = (file_to_copy(settings), settings.out, *added_files(settings))
    inputs: list[Need] = [path for path in paths if path]
    if reads_dumps(settings):
        inputs.append(DUMPS_ROWS)
    if added_folders(settings):
        inputs.append(_ADDED_APKS)
    return task(
        "snapshot", write_snapshot, *inputs, ENGINE, WORK_TREE_ANALYSER, *_SETTINGS, always=True
    )


def write_snapshot(job: Job) -> Result:
    settings = job.settings
    has_input = any((file_to_copy(settings), reads_dumps(settings), settings.add))
    if not settings.out or not has_input:
        hint = "run frameport-eval snapshot OUT DUMPS..., or snapshot OUT --add PATH"
        raise error("usage", "snapshot needs a file to write and dumps to read", hint)
    lock(settings.steps)
    with locked_file(settings.out):
        return _rewrite(job, settings.out)


def _rewrite(job: Job, out: Path) -> Result:
    """Put the new rows into OUT, take the local paths out, and return what to show.

    The old file is backed up if one of its rows changes.
    """
    settings = job.settings
    source = file_to_copy(settings)
    existing = _read_existing(job, out)
    new = _new_rows(job, source, existing)
    if settings.built_in and new.analysed:
        _refuse_to_replace_real_analyses(out, existing.rows, new.analysed)
    if settings.add:
        offers = [_read_rows(job, path) for path in added_files(settings)]
        merged = merge(existing.rows, offers, new.rows)
        carried_over = []
    else:
        merged = renew(existing.rows, new.rows)
        carried_over = sorted(existing.rows.keys() - new.rows.keys())
    portable = make_portable(merged.rows, partial(_suggestions, job))
    job.problems += screen.path_problems(portable, str(out))
    changed = existing.changed_by(portable.rows)
    backup = None
    if changed:
        backup = _back_up(out, existing.data)
    job.rewrite_file(out, as_json(portable.rows))

    written = Written(
        file=shown(out),
        games=len(portable.rows),
        added=merged.added,
        replaced=sorted(changed.intersection(merged.replaced)),
        kept=merged.kept,
        carried_over=carried_over,
        dropped=[],
        backup=backup,
    )
    origin = f", from {shown(source)}" if source and source != out else ""
    lines = [f"Wrote {count(written['games'], 'game')} to {written['file']}{origin}."]
    if settings.example and new.analysed:
        lines.append("The example's analyser read them: set checkout for FramePort's.")
    lines += screen.change_lines(written, len(changed), is_adding=bool(settings.add))
    result = on_screen([Line(line, wrap=False) for line in lines], written)
    return result._replace(bare=not new.analysed)


def _read_existing(job: Job, out: Path) -> Existing:
    if not os.path.lexists(out):
        return Existing(b"", {})
    try:
        data = job.read_file(out, snapshot.MEGABYTES, again=True)
    except UnreadableError:
        raise not_a_snapshot(out) from None
    return parse_existing(out, data)


def _new_rows(job: Job, source: Path | None, existing: Existing) -> _NewRows:
    """Read the dumps or the file to copy, and analyse the added folders."""
    settings = job.settings
    adds_to_empty_out = source == settings.out and bool(settings.add) and not existing.rows
    rows: Rows = {}
    from_apks: Rows = {}
    if reads_dumps(settings):
        from_apks = _checked_rows(job, analysed(job))
        rows = from_apks
    elif source and not adds_to_empty_out:  # as an input, an empty snapshot would be an error
        rows = _read_rows(job, source)
    if folders := added_folders(settings):
        added = analyse_scan(job, job.get(_ADDED_APKS), folders[0])
        from_apks = _checked_rows(job, snapshot.parse(folders[0], as_json(added)))
        rows = merge(rows, [], from_apks).rows
    return _NewRows(rows, from_apks)


def _read_rows(job: Job, path: Path) -> Rows:
    read = partial(job.read_file, path, snapshot.MEGABYTES, again=True)
    return _checked_rows(job, snapshot.parse_when_complete(path, read))


def _checked_rows(job: Job, found: snapshot.Snapshot) -> Rows:
    """Return a snapshot's rows and pass its warnings on, or raise if it has errors."""
    if has_errors(found.problems):
        raise EvalError(*found.problems)
    job.problems += found.problems
    return found.rows


def _refuse_to_replace_real_analyses(out: Path, existing: Rows, by_example: Rows) -> None:
    """Raise if a real analyser wrote OUT: it has facts that the example's analyser lacks."""
    if analysis_fields(existing) - analysis_fields(by_example):
        cause = "the example's analyser would replace the analyses of a real one"
        hint = "name FramePort's checkout with checkout=DIR (--checkout DIR)"
        raise error("cannot-write", cause, hint, out)


def _back_up(out: Path, data: bytes) -> str:
    """Keep a copy of OUT beside it, and return the copy's name."""
    copy = keep_copy(out, data)
    keep_out_of_git(copy)  # it may be private, and may hold local paths
    return shown(copy)


def _suggestions(job: Job, rows: Rows) -> dict[str, Value]:
    """Return what the checkout's rules pick for each row, or None where they cannot say."""
    if job.settings.built_in:
        return dict.fromkeys(rows)
    suggestions: dict[str, Value] = {}
    for package, answer, failure in job.get(ENGINE).each("rules.suggest", snapshot.analyses(rows)):
        suggestions[package] = None if failure else answer[0]  # the rest is its reasons
    return suggestions


_OPTIONS = (
    "out",
    "dumps",
    "add",
    "portable",
    "snapshot",
    "checkout",
    "python",
    "cache",
    "timeout",
    "jobs",
    *OUTPUT,
)
COMMAND = Command("snapshot", task_snapshot, _OPTIONS, positional=("out", "dumps"))
