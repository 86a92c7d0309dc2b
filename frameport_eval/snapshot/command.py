"""`snapshot`: write analyses to a file, from dumps or from other files."""

import os
from pathlib import Path

from frameport_eval.core.engine import rules
from frameport_eval.core.errors import EvalError, Problem, error, has_errors
from frameport_eval.core.graph.commands import OUTPUT, Command, on_screen
from frameport_eval.core.graph.declare import Fact, Job, Need, Session, TaskDict, task
from frameport_eval.core.graph.freshness.lock import lock, locked_file
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.inputs import snapshot
from frameport_eval.core.inputs.json_limits import TooLargeError
from frameport_eval.core.inputs.snapshot import Rows
from frameport_eval.core.output.blocks import Line
from frameport_eval.core.output.printing import Result
from frameport_eval.core.settings.options import Settings
from frameport_eval.core.stages.analysis_tasks import DUMPS_ROWS, analysed
from frameport_eval.core.system.files import UnreadableError, as_json, keep_copy, shown
from frameport_eval.core.wording import count

from .rows import Merged, merge, portable
from .tasks import WORK_TREE_ANALYSER, analyse_scan, scan_folders

_SETTINGS = ("given", "out", "dumps", "snapshot", "add", "portable", "built_in", "example")
_ADDED_APKS = Fact("the added dumps", lambda session: scan_folders(session, _added_folders(session.settings)))


def task_snapshot() -> TaskDict:
    """analyse dumps into a snapshot file, or add to one"""
    settings = Session.current.settings
    files: list[Need] = [path for path in (_file_to_copy(settings), settings.out, *_added_files(settings)) if path]
    if _reads_dumps(settings):
        files.append(DUMPS_ROWS)
    if _added_folders(settings):
        files.append(_ADDED_APKS)
    return task("snapshot", write_snapshot, *files, ENGINE, WORK_TREE_ANALYSER, *_SETTINGS, always=True)


def _added_folders(settings: Settings) -> list[Path]:
    return [path for path in settings.add if os.path.isdir(path)]


def _added_files(settings: Settings) -> list[Path]:
    return [path for path in settings.add if not os.path.isdir(path)]


def _file_to_copy(settings: Settings) -> Path | None:
    """Return the file to copy, if there is one. Typed inputs come first, then OUT itself."""
    if "dumps" in settings.given:
        return settings.dumps[0] if len(settings.dumps) == 1 and settings.dumps[0].is_file() else None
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
    return bool(settings.dumps) and not _file_to_copy(settings) and ("dumps" in settings.given or not settings.add)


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
        old_bytes = job.read_file(out, snapshot.MEGABYTES, again=True) if os.path.lexists(out) else b""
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
        added = analyse_scan(job, job.fact(_ADDED_APKS), folders[0])
        analysed_now = _rows_or_raise(job, snapshot.parse(folders[0], as_json(added)))
        rows = merge(rows, [], analysed_now).rows
    if settings.built_in and analysed_now and _fields(earlier) - _fields(analysed_now):
        cause = "the example's analyser would replace the analyses of a real one"
        raise error("cannot-write", cause, "name FramePort's checkout with checkout=DIR (--checkout DIR)", out)
    merged = Merged(rows, [], [], [])
    if settings.add:
        merged = merge(earlier, [_read(job, path) for path in _added_files(settings)], rows)
    rows = _made_portable(job, merged.rows) if settings.portable else merged.rows
    dropped = sorted(earlier.keys() - rows.keys())
    changed = _changed(earlier, rows)

    origin = f", from {shown(source)}" if source and source != out else ""
    lines = [f"Wrote {count(len(rows), 'game')} to {shown(out)}{origin}."]
    if settings.example and analysed_now:
        lines.append("The example's analyser read them: set checkout for FramePort's.")
    if settings.add:
        for verb, packages in (("Added", merged.added), ("Replaced", merged.replaced)):
            lines.append(f"{verb} {len(packages)}{': ' if packages else ''}{', '.join(packages)}.")
    elif changed:
        lines.append(f"Replaced {count(len(changed), 'row')}.")
    if merged.kept:
        lines.append(f"Kept {len(merged.kept)} that the new analysis does not beat.")
    if dropped:
        lines.append(f"No longer in it: {', '.join(dropped)}.")
    backup = None
    if old_bytes.strip() and (dropped or changed or not whole):
        backup = shown(keep_copy(out, old_bytes))
        lines.append(f"The earlier snapshot is kept as {backup}.")
    job.rewrite_file(out, as_json(rows))
    data = {"file": shown(out), "games": len(rows), "dropped": dropped, "backup": backup}
    data |= {"added": merged.added, "replaced": merged.replaced if settings.add else changed, "kept": merged.kept}
    return on_screen((Line(line, wrap=False) for line in lines), data)._replace(bare=not analysed_now)


def _changed(earlier: Rows, rows: Rows) -> list[str]:
    """Return the packages whose row changed. NaN differs from itself, so unequal rows are compared as text too."""
    unequal = (package for package in earlier.keys() & rows.keys() if earlier[package] != rows[package])
    return sorted(package for package in unequal if as_json(earlier[package]) != as_json(rows[package]))


def _read(job: Job, path: Path) -> Rows:
    found = snapshot.parse_when_complete(path, lambda: job.read_file(path, snapshot.MEGABYTES, again=True))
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


def _made_portable(job: Job, local: Rows) -> Rows:
    rows = portable(local)
    changed = [package for package in rows if repr(rows[package]["analysis"]) != repr(local[package]["analysis"])]
    if changed and job.settings.built_in:
        cause = f"paths were cut in {count(len(changed), 'analysis', 'analyses')}"
        job.problems.append(Problem("note", "local-paths", cause, "set checkout to test that no rule depends on them"))
    elif changed:
        engine = job.get(ENGINE)
        sides = (snapshot.analyses({package: side[package] for package in changed}) for side in (local, rows))
        before, after = (rules.suggest(engine, analyses)[0] for analyses in sides)
        if differing := [package for package in changed if before[package] != after[package]]:
            cause = f"a rule's answer for {differing[0]} depends on a local path"
            raise error("local-paths", cause, "fix the rule, or keep the paths")
    return rows


_OPTIONS = ("out", "dumps", "add", "portable", "snapshot", "checkout", "python", "cache", "timeout", "jobs", *OUTPUT)
COMMAND = Command("snapshot", task_snapshot, _OPTIONS, positional=("out", "dumps"))
