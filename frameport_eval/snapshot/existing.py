"""What the file that `snapshot` writes holds beforehand."""

from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.errors import EvalError, error, has_errors
from frameport_eval.core.inputs import snapshot
from frameport_eval.core.inputs.json_limits import TooLargeError
from frameport_eval.core.inputs.snapshot import Rows
from frameport_eval.core.system.files import as_json


class Existing(NamedTuple):
    """The contents of OUT, the file to write, before the command runs."""

    data: bytes  # empty if there is no file
    rows: Rows  # only the valid rows
    is_damaged: bool  # it holds more than those rows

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
    """Parse OUT, which may be empty or damaged.

    Any file that was never a snapshot is refused, since OUT is easily mistaken for an input.
    """
    try:
        found = snapshot.parse(out, data)
    except TooLargeError:
        raise
    except snapshot.IncompleteError:
        if not data.strip():
            return Existing(data, {}, is_damaged=False)
        if data.lstrip().startswith(b"{"):  # as the old writer leaves it when it is killed
            return Existing(data, {}, is_damaged=True)
        raise not_a_snapshot(out) from None
    except EvalError:
        if data.strip() == b"{}":
            return Existing(data, {}, is_damaged=False)
        raise not_a_snapshot(out) from None
    if not found.rows or found.from_app:
        raise not_a_snapshot(out)
    return Existing(data, found.rows, is_damaged=has_errors(found.problems))


def not_a_snapshot(out: Path) -> EvalError:
    hint = "name the file to write first, then the dumps"
    return error("cannot-write", "this exists and is not a snapshot", hint, out)
