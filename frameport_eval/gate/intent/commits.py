"""What the commits between two sides say is meant: their trailers and reverts, and the days of their recipe edits."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from frameport_eval.core.errors import EvalError
from frameport_eval.core.git.client import SUBMODULE, Git
from frameport_eval.core.inputs.recipe import parse_recipe
from frameport_eval.core.records import RecipeFile
from frameport_eval.core.settings.file import stored_values
from frameport_eval.gate.model import TRAILER
from frameport_eval.gate.sides.model import DatedEdit, stance
from frameport_eval.gate.sides.recipe_texts import PROSE, without_prose

# For a merge, git also names the parent that was kept.
_COMMIT = "([0-9a-f]{7,64})"
_REVERTS = re.compile(rf"(?m)^This reverts commit {_COMMIT}\b(?:.*, reversing\s+changes made to {_COMMIT})?")
_TRAILER_LINE = re.compile(rf"(?mi)^[ \t]*{TRAILER}:(.*)")
_NO_CHANGE_TO_A_BUILD = (*PROSE, "title", "tested_version", "updated", "verified", "min_app")
_RAW = ("--raw", "-z", "-M", "--no-relative")


class FileChange(NamedTuple):
    """What one commit did to one file. A blob is empty where there was no file."""

    day: str
    path: str
    mode: str
    old: list[str]  # one for each parent
    new: str


class Places(NamedTuple):
    """Where the catalogs and the settings file are, as paths from the top of the repository."""

    catalogs: Collection[str]
    settings: str | None  # None if the file is outside it


class Allowances(NamedTuple):
    trailers: list[str]
    reverts: list[str]
    misplaced: list[str]  # the commits with a line that looks like a trailer, but that git does not read as one
    reverted: list[tuple[str, str]]  # each commit that is reverted, with the one before it


def allowances(git: Git, span: Sequence[str], places: Places) -> Allowances:
    """Return what the commits of a span allow by their trailers, and what by being reverts."""
    output = git.log("-z", f"--format=%H%x01%(trailers:key={TRAILER},valueonly,unfold)%x01%B", *span, "--")
    trailers: set[str] = set()
    reverted: list[tuple[str, str]] = []
    stated: dict[str, set[str]] = {}
    records = [record.split("\x01", 2) for record in output.decode("utf-8", "replace").split("\0") if record]
    own = {commit for commit, _, _ in records}
    for commit, values, message in records:
        trailers |= _names(values)
        stated[commit] = _names(" ".join(_TRAILER_LINE.findall(message)))
        # A commit and its revert cancel out, so within one span they allow nothing.
        reverted += [(undone, parent) for undone, parent in reverted_by(git, message) if undone not in own]
    reverts = {name for undone, parent in reverted for name in allowed_by_reverting(git, undone, parent, places)}
    misplaced = [commit for commit, names in stated.items() if names - trailers]
    return Allowances(sorted(trailers), sorted(reverts), misplaced, reverted)


def _names(text: str) -> set[str]:
    return set(text.replace(",", " ").split())


def reverted_by(git: Git, message: str) -> Iterator[tuple[str, str]]:
    """Yield each commit that a message says it reverts, with the parent that this returns to, if it has one."""
    for named, mainline in _REVERTS.findall(message):
        if commit := git.resolve(f"{named}^{{commit}}"):
            yield commit, git.resolve(f"{mainline}^{{commit}}" if mainline else f"{commit}^") or ""


def allowed_by_reverting(git: Git, commit: str, parent: str, places: Places) -> list[str]:
    """Return what a commit allowed, and the games whose recipes it added or edited."""
    span = [commit, f"^{parent}"] if parent else [commit]  # for a merge, all that it brought in
    own = allowances(git, span, places)
    added = _allow_setting(git, commit, places) - _allow_setting(git, parent, places)
    changes = [one for one in file_changes(git, span, places.catalogs) if one.new and one.path.endswith(".yaml")]
    files = (parse_recipe(data) for _, data in git.contents(change.new for change in changes))
    packages = [file["recipe"]["package"] for file in files if file["recipe"]]
    stems = [PurePosixPath(change.path).stem for change in changes]
    return [*own.trailers, *own.reverts, *sorted(added), *packages, *stems]


def _allow_setting(git: Git, commit: str, places: Places) -> set[str]:
    """Return the setting allow at a commit. Settings that cannot be read allow nothing."""
    if commit and places.settings:
        with suppress(EvalError):
            data = git.run("cat-file", "blob", f"{commit}:{places.settings}")
            return set(stored_values(data, git.folder / places.settings).get("allow", ()))
    return set()


def file_changes(git: Git, span: Sequence[str], folders: Collection[str]) -> Iterator[FileChange]:
    """Yield every change below these folders, oldest first. A merge counts for what differs from all its parents."""
    if not folders:
        return
    paths = [f":(top,literal){folder}" for folder in folders]
    output = git.log("--reverse", "--topo-order", "--format=%x01%ad", "-c", *_RAW, *span, "--", *paths)
    for commit in os.fsdecode(output).split("\x01")[1:]:
        day = commit[:10]
        fields = iter(commit[10:].lstrip("\0\n").split("\0"))
        for field in filter(lambda one: one.startswith(":"), fields):
            *facts, status = field.lstrip(":").split()
            modes = facts[: len(facts) // 2]
            blobs = facts[len(facts) // 2 :]
            path = next(fields)
            if len(blobs) == 2 and status[0] in "RC":
                path = next(fields)
            *old, new = (blob if blob.strip("0") else "" for blob in blobs)
            yield FileChange(day, path, modes[-1], old, new)


def committed_edits(
    git: Git, span: Sequence[str], folders: Collection[str], names: Mapping[str, str]
) -> dict[str, list[DatedEdit]]:
    """Return the edits of some recipes, by package. `names` gives the package of each of their files."""
    every = file_changes(git, span, folders)
    changes = [one for one in every if one.mode == SUBMODULE or (one.new and PurePosixPath(one.path).name in names)]
    blobs = (blob for change in changes if change.mode != SUBMODULE for blob in (*change.old, change.new) if blob)
    contents = dict(git.contents(blobs)) if changes else {}
    found: dict[str, list[DatedEdit]] = {package: [] for package in names.values()}
    for change in changes:
        if change.mode == SUBMODULE:  # the catalog's own commits are not looked into
            for edits in found.values():
                edits.append(DatedEdit(day=change.day, items=[], prose_only=False))
        else:
            earlier = [contents.get(blob, b"") for blob in change.old]
            found[names[PurePosixPath(change.path).name]].append(edit(change.day, earlier, contents[change.new]))
    return found


def edit(day: str, earlier: Sequence[bytes], data: bytes) -> DatedEdit:
    """Describe what a file has that none of its `earlier` forms had."""
    file = parse_recipe(data)
    parents = [(text, parse_recipe(text)) for text in earlier]
    items = set.intersection(*(_changed_items(parent, file) for _, parent in parents))
    substance = _substance(data, file)
    prose_only = not items and any(_substance(text, parent) == substance for text, parent in parents)
    return DatedEdit(day=day, items=sorted(items), prose_only=prose_only)


def _changed_items(old: RecipeFile, new: RecipeFile) -> set[str]:
    was, now = (stance(file["recipe"]) if file["recipe"] else {} for file in (old, new))
    return {item for item in was | now if was.get(item) != now.get(item)}


def _substance(data: bytes, file: RecipeFile) -> list[str]:
    """Return the lines that can change a build, in no particular order."""
    text = without_prose(data.decode("latin-1"), file["keys"], _NO_CHANGE_TO_A_BUILD)
    return sorted(filter(None, map(str.strip, text.splitlines())))
