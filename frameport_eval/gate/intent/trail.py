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
    earlier = comparison.earlier
    if not earlier.commit:
        return Trail()
    git = Git(Path(state.top))
    since = earlier.commit["commit"]
    if last_builds := [last.commit for last in earlier.last_builds.values() if last]:
        since = git.query("merge-base", "--octopus", since, *last_builds) or since

    code = f"{state.prefix}src"
    folders = {code, *filter(None, (earlier.catalog.folder, comparison.later.catalog.folder))}
    paths = [f":(top,literal){folder}" for folder in sorted(folders)]
    changed = _paths(git, "diff-tree", "-r", "--name-only", since, span.tips[0], "--", *paths)
    uncommitted = set()
    if not span.head:
        status = _paths(git, "status", "--porcelain", "--no-renames", "-uall", "--", *paths)
        uncommitted = {line[3:] for line in status}
    code_files = [
        path
        for path in sorted(changed | uncommitted)
        if f"{path}/".startswith(f"{code}/") and not any(map(is_litter, path.split("/")))
    ]
    return Trail(since, code_files, _commits_by_file(git, span, since, paths), uncommitted)


def _paths(git: Git, command: str, *arguments: str) -> set[str]:
    return set(filter(None, os.fsdecode(git.run(command, "-z", *arguments)).split("\0")))


def _commits_by_file(git: Git, span: Span, since: str, paths: list[str]) -> dict[str, list[Commit]]:
    options = ("--reverse", "--name-only", "--no-renames", "-z", "--format=%x01%H %ad %s")
    output = git.log(*options, *span.tips, f"^{since}", "--", *paths).decode("utf-8", "replace")
    found: dict[str, list[Commit]] = {}
    for record in output.split("\0\x01"):
        header, *files = record.removeprefix("\x01").split("\0")
        for file in filter(None, files):
            commit, day, subject = header.split(" ", 2)
            found.setdefault(file.lstrip("\n"), []).append(
                Commit(commit=commit, date=day, subject=subject)
            )
    return found
