"""What the file that `snapshot` writes holds beforehand."""

from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.errors import EvalError, error
from frameport_eval.core.inputs import snapshot
from frameport_eval.core.inputs.json_limits import TooLargeError
from frameport_eval.core.inputs.snapshot import Rows
from frameport_eval.core.system.files import as_json


class Existing(NamedTuple):
    """The contents of OUT, the file to write, before the command runs."""

    data: bytes  # empty if there is no file
    rows: Rows

    def changed_by(self, rows: Rows) -> set[str]:
        """Return the packages that have a row here, and a different one in `rows`."""
        changed = set()
        for package in self.rows.keys() & rows.keys():
            old = self.rows[package]
            new = rows[package]
            # NaN differs from itself, so unequal rows are compared as text too.
            if old != new and as_json(old) != as_json(new):
                changed.add(package)
        return changed


def parse_existing(out: Path, data: bytes) -> Existing:
    """Parse OUT, which may be empty.

    A damaged snapshot is refused, since its games could not be kept. So is any file that was never
    a snapshot, since OUT is easily mistaken for an input.
    """
    try:
        found = snapshot.parse(out, data)
    except TooLargeError:
        raise
    except snapshot.IncompleteError:
        if not data.strip():
            return Existing(data, {})
        if data.lstrip().startswith(b"{"):  # as the old writer leaves it when it is killed
            raise _damaged(out, "it is cut short or is not JSON") from None
        raise not_a_snapshot(out) from None
    except EvalError:
        if data.strip() == b"{}":
            return Existing(data, {})
        raise not_a_snapshot(out) from None
    if not found.rows or found.from_app:
        raise not_a_snapshot(out)
    for problem in found.problems:
        if problem.level == "error":
            raise _damaged(out, problem.cause)
    return Existing(data, found.rows)


def _damaged(out: Path, why: str) -> EvalError:
    cause = f"this snapshot is damaged ({why}), so writing it anew could lose games"
    return error("cannot-write", cause, "mend it, or move it away for a fresh start", out)


def not_a_snapshot(out: Path) -> EvalError:
    hint = "name the file to write first, then the dumps"
    return error("cannot-write", "this exists and is not a snapshot", hint, out)
