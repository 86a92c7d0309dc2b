"""Finding the files and commits that a change is made of, for the advice on how to undo it."""

import os
from pathlib import Path

from frameport_eval.core.git.client import Git
from frameport_eval.core.git.repository import State
from frameport_eval.core.records import Commit
from frameport_eval.core.worker.shared import is_litter
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.sides.spans import Span
from frameport_eval.gate.verdict.undo import Trail


def find_trail(state: State, span: Span, comparison: Comparison) -> Trail:
    """Find the source files and recipes that differ between the sides, and their commits."""
    earlier = comparison.earlier
    if not earlier.commit:
        return Trail()
    git = Git(Path(state.top))
    since = earlier.commit["commit"]
    # Some games may be compared with older commits' builds, so start before all of those.
    if last_builds := [last.commit for last in earlier.last_builds.values() if last]:
        since = git.query("merge-base", "--octopus", since, *last_builds) or since

    source = f"{state.prefix}src"
    folders = {source}
    for side in (earlier, comparison.later):
        if side.catalog.folder:
            folders.add(side.catalog.folder)
    paths = [f":(top,literal){folder}" for folder in sorted(folders)]
    committed = _records(git, "diff-tree", "-r", "--name-only", since, span.tips[0], "--", *paths)
    uncommitted = set()
    if not span.head:
        status = _records(git, "status", "--porcelain", "--no-renames", "-uall", "--", *paths)
        uncommitted = {record[3:] for record in status}  # each is "XY path"
    code_files = [path for path in sorted(committed | uncommitted) if _is_code(path, source)]
    return Trail(since, code_files, _commits_by_file(git, span, since, paths), uncommitted)


def _is_code(path: str, source: str) -> bool:
    """Whether a path is the source folder or is below it, and is no litter such as bytecode."""
    if path != source and not path.startswith(f"{source}/"):
        return False
    return not any(is_litter(part) for part in path.split("/"))


def _records(git: Git, command: str, *arguments: str) -> set[str]:
    """Run a command of git with `-z`, and return the records that it prints."""
    output = os.fsdecode(git.run(command, "-z", *arguments))
    return {record for record in output.split("\0") if record}


def _commits_by_file(git: Git, span: Span, since: str, paths: list[str]) -> dict[str, list[Commit]]:
    """Map each file below `paths` to the commits after `since` that changed it, oldest first."""
    options = ("--reverse", "--name-only", "--no-renames", "-z", "--format=%x01%H %ad %s")
    output = git.log(*options, *span.tips, f"^{since}", "--", *paths).decode("utf-8", "replace")
    by_file: dict[str, list[Commit]] = {}
    for record in output.split("\0\x01"):
        header, *files = record.removeprefix("\x01").split("\0")
        for file in filter(None, files):
            commit_id, day, subject = header.split(" ", 2)
            commit = Commit(commit=commit_id, date=day, subject=subject)
            by_file.setdefault(file.lstrip("\n"), []).append(commit)
    return by_file
