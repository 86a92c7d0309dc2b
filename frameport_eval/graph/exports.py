"""The commands that write a user's own files: a snapshot, and a copy of the example."""

import os
from pathlib import Path

from .. import console
from ..errors import EvalError, count, error, has_errors
from ..files import as_json, digest, shown, write
from ..inputs import snapshot
from ..inputs.portable import portable
from ..inputs.snapshot import Rows
from ..render.blocks import Line
from ..settings import Settings
from .input_steps import analysed
from .job import Job
from .step import Shown, View
from .views import on_screen


def existing_snapshot(settings: Settings) -> Path | None:
    """The file that `snapshot` copies, or None if it analyses dumps. Typed inputs come first, then OUT itself."""
    if "dumps" in settings.given:
        return settings.dumps[0] if len(settings.dumps) == 1 and settings.dumps[0].is_file() else None
    if "snapshot" in settings.given:
        return settings.snapshot
    if settings.portable and settings.out and settings.out.is_file() and not settings.dumps:
        return settings.out
    return None if settings.built_in or not settings.portable else settings.snapshot


def _snapshot(job: Job) -> Shown:
    settings, source = job.settings, existing_snapshot(job.settings)
    if not settings.out or not (source or settings.dumps):
        raise error("snapshot needs a file to write and dumps to read", "run frameport-eval snapshot OUT DUMPS...")
    if source:
        rows, problems = snapshot.parse_when_complete(source, snapshot.read(source))[1]
    else:
        rows, problems = analysed(job)
    if has_errors(problems):
        raise EvalError(*problems)
    if settings.portable:
        local, rows = rows, portable(rows)
        _require_same_answers(job, local, rows)
    there = snapshot.read(settings.out) if os.path.lexists(settings.out) else b""
    earlier, whole = _rows_in(settings.out, there)
    if settings.built_in and not source and _fields(earlier) - _fields(rows):
        cause = "the example's analyser would replace the analyses of a real one"
        raise error(cause, "name FramePort's checkout with checkout=DIR (--checkout DIR)", settings.out)
    lines = [f"Wrote {count(len(rows), 'game')} to {shown(settings.out)}{f', from {shown(source)}' if source else ''}."]
    lines += ["The example's analyser read them: set checkout for FramePort's."] * (settings.example and not source)
    if dropped := sorted(earlier.keys() - rows.keys()):
        lines.append(f"No longer in it: {', '.join(dropped)}.")
    if isinstance(there, bytes) and there.strip() and (dropped or not whole):
        write(backup := settings.cache / f"replaced-{digest(there)[:8]}.json", there)
        lines.append(f"The earlier snapshot is kept as {shown(backup)}.")
    write(settings.out, as_json(rows))
    return on_screen(Line(line, wrap=False) for line in lines)


def _fields(rows: Rows) -> set[str]:
    return {field for row in rows.values() for field in row["analysis"]}


def _rows_in(out: Path, data: bytes | str) -> tuple[Rows, bool]:
    """Its sound rows, and whether they are all that it holds. Refuses other files: OUT is easily taken for an input."""
    try:
        rows, problems = snapshot.parse(out, data)
        if rows:
            return rows, not has_errors(problems)
    except snapshot.IncompleteError:  # as the old writer leaves it when it is killed
        if isinstance(data, bytes) and data.lstrip()[:1] in (b"", b"{"):
            return {}, False
    except EvalError:
        if isinstance(data, bytes) and data.strip() == b"{}":
            return {}, True
    raise error("this exists and is not a snapshot", "name the file to write first, then the dumps", out)


def _require_same_answers(job: Job, local: Rows, rows: Rows) -> None:
    from ..engine import rules

    changed = [package for package in rows if repr(rows[package]["analysis"]) != repr(local[package]["analysis"])]
    if changed and job.settings.built_in:
        console.say(
            f"note: paths were cut in {count(len(changed), 'analysis', 'analyses')}: set checkout to have that tested"
        )
    elif changed:
        with job.engine() as worker:
            before, after = (
                rules.suggest(worker, snapshot.analyses({p: side[p] for p in changed}))[0] for side in (local, rows)
            )
        if differing := [package for package in changed if before[package] != after[package]]:
            raise error(
                f"a rule's answer for {differing[0]} depends on a local path", "fix the rule, or keep the paths"
            )


def _example(job: Job) -> Shown:
    from ..example import build

    folder = job.settings.dir
    if not folder:
        raise error("example needs a folder to write", "run frameport-eval example DIR, or doit example dir=DIR")
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise error("this exists and is not an empty folder", "choose a new one", folder)
    build.write_copy(folder, as_json(build.snapshot_rows()))
    lines = (
        f"Wrote the example, with made-up games and rules, to {shown(folder)}.",
        "In that folder, run frameport-eval eval, edit a rule in src/frameport/patches, then run frameport-eval diff.",
    )
    return on_screen(Line(line, wrap=False) for line in lines)


SNAPSHOT = View(
    "snapshot", "analyse dumps into a snapshot file", _snapshot, positional=("out", "dumps"), options=("portable",)
)
EXAMPLE = View("example", "write a copy of the example to edit", _example, positional=("dir",), locks=False)
