"""`snapshot`: write analyses to a file, from dumps or from other files."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from frameport_eval.core.errors import EvalError, Problem, error, has_errors
from frameport_eval.core.git.repository import keep_out_of_git
from frameport_eval.core.graph.commands import OUTPUT, Command, on_screen
from frameport_eval.core.graph.declare import ComputedInput, Job, Need, Settings, TaskSpec, task
from frameport_eval.core.graph.freshness.lock import lock, locked_file
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.inputs import snapshot
from frameport_eval.core.inputs.json_limits import TooLargeError
from frameport_eval.core.inputs.snapshot import Rows
from frameport_eval.core.output.blocks import Line
from frameport_eval.core.output.printing import Result
from frameport_eval.core.records import Value
from frameport_eval.core.stages.analysis_tasks import DUMPS_ROWS, analysed
from frameport_eval.core.system.files import UnreadableError, as_json, keep_copy, shown
from frameport_eval.core.wording import clip, count, join_limited

from .model import Written
from .paths import make_portable
from .rows import merge, renew
from .tasks import WORK_TREE_ANALYSER, analyse_scan, scan_folders

_NAMED = 10  # games or paths in one line
_SETTINGS = ("given", "out", "dumps", "snapshot", "add", "portable", "built_in", "example")
_ADDED_APKS = ComputedInput(
    "the added dumps", lambda session: scan_folders(session, _added_folders(session.settings))
)


def task_snapshot(settings: Settings) -> TaskSpec:
    """analyse dumps into a snapshot file, or add to one"""
    files: list[Need] = [
        path for path in (_file_to_copy(settings), settings.out, *_added_files(settings)) if path
    ]
    if _reads_dumps(settings):
        files.append(DUMPS_ROWS)
    if _added_folders(settings):
        files.append(_ADDED_APKS)
    return task(
        "snapshot", write_snapshot, *files, ENGINE, WORK_TREE_ANALYSER, *_SETTINGS, always=True
    )


def _added_folders(settings: Settings) -> list[Path]:
    return [path for path in settings.add if os.path.isdir(path)]


def _added_files(settings: Settings) -> list[Path]:
    return [path for path in settings.add if not os.path.isdir(path)]


def _file_to_copy(settings: Settings) -> Path | None:
    """Return the file to copy, if there is one. Typed inputs come first, then OUT itself."""
    if "dumps" in settings.given:
        return (
            settings.dumps[0] if len(settings.dumps) == 1 and settings.dumps[0].is_file() else None
        )
    if "snapshot" in settings.given:
        return settings.snapshot
    if settings.add or (settings.portable and not settings.dumps):
        if settings.out and settings.out.is_file():
            return settings.out
        if settings.add:
            return None
    return None if settings.built_in or not settings.portable else settings.snapshot


def _reads_dumps(settings: Settings) -> bool:
    """Whether dumps are read. With `add`, those of the settings file are not: OUT's own rows are the start."""
    return (
        bool(settings.dumps)
        and not _file_to_copy(settings)
        and ("dumps" in settings.given or not settings.add)
    )


def write_snapshot(job: Job) -> Result:
    settings = job.settings
    if not settings.out or not (_file_to_copy(settings) or _reads_dumps(settings) or settings.add):
        hint = "run frameport-eval snapshot OUT DUMPS..., or snapshot OUT --add PATH"
        raise error("usage", "snapshot needs a file to write and dumps to read", hint)
    lock(settings.steps)
    with locked_file(settings.out):
        return _rewrite(job, settings.out)


def _rewrite(job: Job, out: Path) -> Result:
    settings = job.settings
    source = _file_to_copy(settings)
    from_dumps = _reads_dumps(settings)
    try:
        old_bytes = (
            job.read_file(out, snapshot.MEGABYTES, again=True) if os.path.lexists(out) else b""
        )
    except UnreadableError:
        raise _not_a_snapshot(out) from None
    earlier, whole = _rows_in(out, old_bytes)
    empty_start = source == out and settings.add and whole and not earlier
    rows: Rows = {}
    if from_dumps:
        rows = _rows_or_raise(job, analysed(job))
    elif source and not empty_start:
        rows = _read(job, source)
    analysed_now = rows if from_dumps else {}
    if folders := _added_folders(settings):
        added = analyse_scan(job, job.get(_ADDED_APKS), folders[0])
        analysed_now = _rows_or_raise(job, snapshot.parse(folders[0], as_json(added)))
        rows = merge(rows, [], analysed_now).rows
    if settings.built_in and analysed_now and _fields(earlier) - _fields(analysed_now):
        cause = "the example's analyser would replace the analyses of a real one"
        raise error(
            "cannot-write",
            cause,
            "name FramePort's checkout with checkout=DIR (--checkout DIR)",
            out,
        )
    if settings.add:
        merged = merge(earlier, [_read(job, path) for path in _added_files(settings)], rows)
        carried_over = []
    else:
        merged = renew(earlier, rows)
        carried_over = sorted(earlier.keys() - rows.keys())
    rows = _made_portable(job, merged.rows, out)
    changed = _changed(earlier, rows)
    backup = None
    if old_bytes.strip() and (changed or not whole):
        copy = keep_copy(out, old_bytes)
        keep_out_of_git(copy)  # it may be private, and may hold local paths
        backup = shown(copy)
    job.rewrite_file(out, as_json(rows))

    written = Written(
        file=shown(out),
        games=len(rows),
        added=merged.added,
        replaced=sorted(changed.intersection(merged.replaced)),
        kept=merged.kept,
        carried_over=carried_over,
        dropped=[],
        backup=backup,
    )
    origin = f", from {shown(source)}" if source and source != out else ""
    lines = [f"Wrote {count(len(rows), 'game')} to {shown(out)}{origin}."]
    if settings.example and analysed_now:
        lines.append("The example's analyser read them: set checkout for FramePort's.")
    lines += _change_lines(written, len(changed), is_adding=bool(settings.add))
    result = on_screen((Line(line, wrap=False) for line in lines), written)
    return result._replace(bare=not analysed_now)


def _change_lines(written: Written, changed: int, is_adding: bool) -> Iterator[str]:
    """Say what became of OUT's rows. `changed` also counts those that only lost paths."""
    replaced = written["replaced"]
    if is_adding:
        for verb, packages in (("Added", written["added"]), ("Replaced", replaced)):
            yield f"{verb} {len(packages)}{': ' if packages else ''}{', '.join(packages)}."
    elif replaced:
        yield f"Replaced {count(len(replaced), 'row')}."
    if written["kept"]:
        yield f"Kept {len(written['kept'])} that the new analysis does not beat."
    if carried_over := written["carried_over"]:
        names = join_limited(carried_over, _NAMED)
        yield f"Kept {count(len(carried_over), 'game')} with no new analysis: {names}."
        yield f"For a fresh start, delete {written['file']} first."
    if changed > len(replaced):
        yield f"Took the local paths out of {count(changed - len(replaced), 'earlier row')}."
    if written["backup"]:
        yield f"The earlier snapshot is kept as {written['backup']}."


def _changed(earlier: Rows, rows: Rows) -> set[str]:
    """Return the packages whose row changed. NaN differs from itself, so unequal rows are compared as text too."""
    unequal = (
        package for package in earlier.keys() & rows.keys() if earlier[package] != rows[package]
    )
    return {package for package in unequal if as_json(earlier[package]) != as_json(rows[package])}


def _read(job: Job, path: Path) -> Rows:
    found = snapshot.parse_when_complete(
        path, lambda: job.read_file(path, snapshot.MEGABYTES, again=True)
    )
    return _rows_or_raise(job, found)


def _rows_or_raise(job: Job, found: snapshot.Snapshot) -> Rows:
    if has_errors(found.problems):
        raise EvalError(*found.problems)
    job.problems += found.problems
    return found.rows


def _fields(rows: Rows) -> set[str]:
    return {field for row in rows.values() for field in row["analysis"]}


def _rows_in(out: Path, data: bytes) -> tuple[Rows, bool]:
    """Return OUT's sound rows, and whether they are all. Refuse other files: OUT is easily taken for an input."""
    try:
        found = snapshot.parse(out, data)
        if found.rows and not found.from_app:
            return found.rows, not has_errors(found.problems)
    except snapshot.IncompleteError:  # as the old writer leaves it when it is killed
        if data.lstrip()[:1] in (b"", b"{"):
            return {}, not data.strip()
    except TooLargeError:
        raise
    except EvalError:
        if data.strip() == b"{}":
            return {}, True
    raise _not_a_snapshot(out)


def _not_a_snapshot(out: Path) -> EvalError:
    hint = "name the file to write first, then the dumps"
    return error("cannot-write", "this exists and is not a snapshot", hint, out)


def _made_portable(job: Job, local: Rows, out: Path) -> Rows:
    """Return the rows without their local paths, and warn of each path that has to stay."""
    portable = make_portable(local, partial(_suggestions, job))
    for package, texts in portable.kept.items():
        paths = join_limited([clip(text, 200) for text in texts], _NAMED)
        cause = f"{package} keeps a local path, since a rule's answer depends on it ({paths})"
        hint = "fix the rule before you share this file"
        job.problems.append(Problem("warning", "local-paths", cause, hint, str(out)))
    if portable.untested:
        analyses = count(len(portable.untested), "analysis", "analyses")
        cause = f"paths were cut in {analyses}, with no test that the rules do without them"
        hint = "set checkout to one whose rules run"
        job.problems.append(Problem("note", "local-paths", cause, hint, str(out)))
    return portable.rows


def _suggestions(job: Job, rows: Rows) -> dict[str, Value]:
    """Return what the checkout's rules pick for each row, or None where they cannot say."""
    if job.settings.built_in:
        return dict.fromkeys(rows)
    replies = job.get(ENGINE).each("rules.suggest", snapshot.analyses(rows))
    return {package: None if failure else answer[0] for package, answer, failure in replies}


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
