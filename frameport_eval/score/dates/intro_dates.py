"""When each patch was introduced, and the file that keeps those dates.

A date is what `git log -S` says for the patch's id, but one walk finds it for all the ids.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from frameport_eval.core.git.client import LOG_OPTIONS, SUBMODULE, Git, GitError
from frameport_eval.core.git.repository import State
from frameport_eval.core.inputs.dates import is_iso
from frameport_eval.core.settings.project import SOURCE
from frameport_eval.core.system.files import line_at

if TYPE_CHECKING:
    import git

MEGABYTES = 4  # the largest file of dates that is read
_SHA_1_DIGITS = 40
_MODES_OF_NO_FILE = ("000000", SUBMODULE)
SETTINGS = f"{SOURCE}/patches/settings.py"

# What a walk says of an id in place of a date.
CUT_OFF = "cut off"  # first seen where a shallow clone ends
MERGED = "merged"  # committed, but only by a merge, which `git log -S` does not look into
ABSENT = "absent"  # in no commit


def where_to_search(patch: str) -> tuple[str, bytes]:
    """Return the file or folder to search for a patch, and the text that stands there in quotes.

    `frame.adapter` is written in full, anywhere in the source. `adapter.scale` is a setting, and
    is written as "scale" in the module of settings.
    """
    if patch.startswith("adapter."):
        return SETTINGS, patch.removeprefix("adapter.").encode()
    return SOURCE, patch.encode()


def stored_dates(data: bytes) -> dict[str, str | None] | None:
    """Parse the file of dates. Return None if it is damaged or absent."""
    with suppress(ValueError, RecursionError):
        stored = json.loads(data)
        if isinstance(stored, dict):
            return stored
    return None


def trusted(stored: Mapping[str, object] | None) -> dict[str, str | None]:
    """Return the stored entries that have a printable id, and hold a date or null."""
    entries: dict[str, str | None] = {}
    for patch, day in (stored or {}).items():
        if not patch.isprintable():
            continue
        if day is None:
            entries[patch] = None
        elif is_iso(day):
            entries[patch] = str(day)
    return entries


def damage(data: bytes) -> tuple[str, int] | None:
    """Return what is wrong with the file of dates and on which line, or None."""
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
            line = line_at(data, max(offset, 0))
            return f"{json.dumps(patch[:80])} is not an id with a date", line
    return None


def look_up(checkout: Path, state: State, patches: Iterable[str]) -> dict[str, str]:
    """Map each patch id to its date in the git history, or to `CUT_OFF`, `MERGED` or `ABSENT`."""
    by_path: dict[str, dict[bytes, str]] = {}
    for patch in patches:
        path, name = where_to_search(patch)
        by_path.setdefault(path, {})[name] = patch
    found: dict[str, str] = {}
    # Each path has its own walk, since git simplifies a history differently for each.
    for path, patches_by_name in by_path.items():
        for name, day in _walk(checkout, state, path, set(patches_by_name)).items():
            found[patches_by_name[name]] = day
    return dict(sorted(found.items()))


def named_by_commits(checkout: Path, commits: str, patches: Collection[str]) -> set[str]:
    """Return the patches whose id is in a line of source that a range of commits has changed."""
    if not patches:
        return set()
    whole_lines = ("--text", "--no-textconv", "--no-ext-diff", "--no-renames", "--unified=0")
    changes = Git(checkout).log("--format=", "--patch", *whole_lines, commits, "--", SOURCE)
    named = set()
    for patch in patches:
        _, name = where_to_search(patch)
        if b'"%s"' % name in changes:
            named.add(patch)
    return named


def reconcile(
    stored: Mapping[str, str | None],
    found: Mapping[str, str],
    written_by_us: Mapping[str, str],
    history_is_whole: bool,
) -> tuple[dict[str, str | None], list[str]]:
    """Merge the file's `stored` dates with those `found` in the git history.

    Return the dates to use, and the patches whose stored date is kept though the history gives
    another. `written_by_us` has the dates that earlier runs put in the file. Any other stored date
    is the user's.
    """
    dates = dict(stored)
    contradicted = []
    for patch, answer in found.items():
        stored_day = stored.get(patch)
        history_day = answer if is_iso(answer) else None
        if not stored_day:
            dates[patch] = history_day
        elif not history_is_whole:
            continue  # a shallow history proves nothing against a stored date
        elif written_by_us.get(patch) == stored_day:
            dates[patch] = history_day  # the history may have been rewritten, as by a squash merge
        elif history_day and history_day != stored_day:
            contradicted.append(patch)
    return dates, contradicted


def _walk(checkout: Path, state: State, path: str, names: set[bytes]) -> dict[bytes, str]:
    """Map each name to its date below `path`, or to why it has none.

    The date is that of the first commit that changes how often the name stands in quotes.
    """
    # Ids share a few beginnings. Finding those is far quicker than trying each id at each quote.
    starts = sorted({re.escape(name[:4]) for name in names})
    quoted = re.compile(b'"((?:%s)[^"]*)(?=")' % b"|".join(starts))

    def count(data: bytes) -> dict[bytes, int]:
        present = names.intersection(quoted.findall(data))
        return {name: data.count(b'"%s"' % name) for name in present}

    with _history(checkout) as history:
        return _first_changes(history, state, path, names, count)


@contextmanager
def _history(checkout: Path) -> Iterator["git.Git"]:
    """Yield GitPython's runner of git commands for the checkout, and raise failures as `GitError`.

    GitPython's `Repo` is not used, since it fails on reftable and SHA-256 repositories.
    """
    import git

    commands = git.Git()  # it would expand a $NAME in a folder that it is given here
    commands.set_persistent_git_options(C=str(checkout))
    try:
        yield commands
    except git.GitCommandError as failure:
        reason = str(failure.stderr).strip().removeprefix("stderr: '")
        raise GitError(checkout, 128, reason) from None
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
    """Map each name to the day on which its count in a file first changed, or to why there is none.

    `count` says how often each name is in a file's bytes.
    """

    @cache
    def counts_in(blob: str) -> dict[bytes, int]:
        return count(_read_blob(history, blob)) if blob else {}

    found: dict[bytes, str] = {}
    for change in _changes(history, state.head, path):
        day = CUT_OFF if change.commit in state.boundary else change.day
        differing = counts_in(change.old_blob).items() ^ counts_in(change.new_blob).items()
        for name, _ in differing:
            found.setdefault(name, day)
        if len(found) == len(names):
            return found
    at_head: set[bytes] = set()
    for blob in _blobs(history, state.head, path):
        at_head.update(counts_in(blob))
    for name in names - found.keys():
        found[name] = MERGED if name in at_head else ABSENT
    return found


def _blobs(history: "git.Git", commit: str, path: str) -> Iterator[str]:
    """Yield the blob id of each of a commit's files below `path`."""
    for line in history.ls_tree("-r", commit, "--", path).splitlines():
        _, kind, object_id = line.split()[:3]
        if kind == "blob":
            yield object_id


def _read_blob(history: "git.Git", blob: str) -> bytes:
    if len(blob) == _SHA_1_DIGITS:  # GitPython's batch reader takes no other ids
        _, _, _, content = history.get_object_data(blob)
        return content
    data: bytes = history.cat_file("blob", blob, stdout_as_string=False)
    return data


class _FileChange(NamedTuple):
    """One commit's change of one file. A blob id is empty where there is no file."""

    commit: str
    day: str
    old_blob: str
    new_blob: str


def _changes(history: "git.Git", head: str, path: str) -> Iterator[_FileChange]:
    """Yield every change below `path`, from the oldest."""
    options = ("--reverse", "--raw", "-M", "--no-relative", "--format=%H %ad")
    output = history.log(*LOG_OPTIONS, *options, head, "--", path)
    commit = day = ""
    for line in output.split("\n"):
        if line.startswith(":"):
            old_mode, new_mode, old_id, new_id = line[1:].split(" ", 4)[:4]
            old_blob = "" if old_mode in _MODES_OF_NO_FILE else old_id
            new_blob = "" if new_mode in _MODES_OF_NO_FILE else new_id
            yield _FileChange(commit, day, old_blob, new_blob)
        elif line:
            commit, day = line.split()
