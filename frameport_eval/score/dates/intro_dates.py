"""When each patch was introduced: what `git log -S` says for each id, from one walk for all of them."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from frameport_eval.core.git.client import LOG_OPTIONS, SUBMODULE, GitError
from frameport_eval.core.git.repository import State
from frameport_eval.core.inputs.dates import is_iso
from frameport_eval.core.settings.project import SOURCE
from frameport_eval.core.system.files import line_at

if TYPE_CHECKING:
    import git

MEGABYTES = 4
_SHA_1_DIGITS = 40
SETTINGS = f"{SOURCE}/patches/settings.py"

# What a walk says of an id in place of a date.
CUT_OFF = "cut off"  # first seen where a shallow clone ends
MERGED = "merged"  # committed, but only by a merge, which `git log -S` does not look into
ABSENT = "absent"


def search_for(patch: str) -> tuple[str, bytes]:
    """Return the path in which an id is looked for, and the text between its quotes."""
    setting = patch.removeprefix("adapter.")
    return (SOURCE, patch.encode()) if setting == patch else (SETTINGS, setting.encode())


def stored_dates(data: bytes) -> dict[str, str | None] | None:
    """Parse the file of dates. Return None if it is damaged or absent."""
    with suppress(ValueError, RecursionError):
        stored = json.loads(data)
        if isinstance(stored, dict):
            return stored
    return None


def trusted(stored: Mapping[str, object] | None) -> dict[str, str | None]:
    """Return the stored entries that hold a date or null."""
    printable = ((patch, day) for patch, day in (stored or {}).items() if patch.isprintable())
    return {
        patch: None if day is None else str(day)
        for patch, day in printable
        if day is None or is_iso(day)
    }


def damage(data: bytes) -> tuple[str, int] | None:
    """Return what is wrong with the file and on which line, or None."""
    try:
        stored = json.loads(data)
    except json.JSONDecodeError as failure:
        return "this is not valid JSON", failure.lineno
    except (ValueError, RecursionError):
        return "this is not valid JSON", 1
    if not isinstance(stored, dict):
        return "this is not an object of ids and dates", 1
    sound = trusted(stored)
    for patch in stored:
        if patch not in sound:
            offset = data.find(json.dumps(patch).encode())
            return f"{json.dumps(patch[:80])} is not an id with a date", line_at(
                data, max(offset, 0)
            )
    return None


def look_up(checkout: Path, state: State, patches: Iterable[str]) -> dict[str, str]:
    """Map each patch id to its date in the git history, or to why it has none."""
    by_path: dict[str, dict[bytes, str]] = {}
    for patch in patches:
        path, name = search_for(patch)
        by_path.setdefault(path, {})[name] = patch
    found: dict[str, str] = {}
    for (
        path,
        names,
    ) in (
        by_path.items()
    ):  # one walk for each, since git simplifies a history differently for each path
        found |= {
            names[name]: day for name, day in _walk(checkout, state, path, set(names)).items()
        }
    return dict(sorted(found.items()))


def reconcile(
    stored: Mapping[str, str | None], found: Mapping[str, str], ours: Mapping[str, str], whole: bool
) -> tuple[dict[str, str | None], list[str]]:
    """Return the dates to use and store, and the patches whose stored date is kept although the history differs.

    `found` is what the history says of today's patches. Only a `whole` history can contradict a date, and it
    corrects only those that are `ours`, as after a squash merge.
    """
    dates = dict(stored)
    contradicted = []
    for patch, day in found.items():
        kept = stored.get(patch)
        if not kept or (whole and ours.get(patch) == kept):
            dates[patch] = day if is_iso(day) else None
        elif whole and is_iso(day) and day != kept:
            contradicted.append(patch)
    return dates, contradicted


def _walk(checkout: Path, state: State, path: str, names: set[bytes]) -> dict[bytes, str]:
    """Map each name to the date of the first commit that changes how often it stands in quotes below `path`."""
    # Ids share a few beginnings. Searching for those is far quicker than trying every id at every quote.
    starts = sorted({re.escape(name[:4]) for name in names})
    quoted = re.compile(b'"((?:%s)[^"]*)(?=")' % b"|".join(starts))

    def count(data: bytes) -> dict[bytes, int]:
        return {
            name: data.count(b'"%s"' % name) for name in names.intersection(quoted.findall(data))
        }

    with _history(checkout) as history:
        return _first_changes(history, state, path, names, count)


@contextmanager
def _history(checkout: Path) -> Iterator["git.Git"]:
    """Yield GitPython's commands. Its object model fails on reftable and SHA-256 repositories."""
    import git

    commands = git.Git()  # it would expand a $NAME in a folder that it is given here
    commands.set_persistent_git_options(C=str(checkout))
    try:
        yield commands
    except git.GitCommandError as failure:
        raise GitError(
            checkout, 128, str(failure.stderr).strip().removeprefix("stderr: '")
        ) from None
    except (ValueError, BrokenPipeError):  # GitPython's own words only guess at the reason
        raise GitError(checkout, 128, "it cannot read or fetch an old file") from None
    finally:
        commands.clear_cache()


def _first_changes(
    history: "git.Git",
    state: State,
    path: str,
    names: set[bytes],
    count: Callable[[bytes], dict[bytes, int]],
) -> dict[bytes, str]:
    @cache
    def counted(blob: str) -> dict[bytes, int]:
        return count(_read_blob(history, blob)) if blob else {}

    found: dict[bytes, str] = {}
    for commit, day, old, new in _changes(history, state.head, path):
        for name, _ in counted(old).items() ^ counted(new).items():
            found.setdefault(name, CUT_OFF if commit in state.boundary else day)
        if len(found) == len(names):
            return found
    listed = history.ls_tree("-r", state.head, "--", path).splitlines()
    at_head = [line.split()[2] for line in listed if line.split()[1] == "blob"]
    merged = {name for blob in at_head for name in counted(blob)}
    return {name: found.get(name) or (MERGED if name in merged else ABSENT) for name in names}


def _read_blob(history: "git.Git", blob: str) -> bytes:
    if len(blob) == _SHA_1_DIGITS:  # GitPython's batch reader takes no other ids
        return history.get_object_data(blob)[3]
    data: bytes = history.cat_file("blob", blob, stdout_as_string=False)
    return data


def _changes(history: "git.Git", head: str, path: str) -> Iterator[tuple[str, str, str, str]]:
    """Yield the commit, date, old blob and new blob of every change below `path`, from the oldest."""
    output = history.log(
        *LOG_OPTIONS,
        "--reverse",
        "--raw",
        "-M",
        "--no-relative",
        "--format=%H %ad",
        head,
        "--",
        path,
    )
    commit = day = ""
    for line in output.split("\n"):
        if line.startswith(":"):
            old_mode, new_mode, old, new = line[1:].split(" ", 4)[:4]
            absent = ("000000", SUBMODULE)  # the first is the mode of no file
            yield commit, day, "" if old_mode in absent else old, "" if new_mode in absent else new
        elif line:
            commit, day = line.split()
