"""The one interface to git. It never changes the user's work tree or index.

It changes refs only in CI.
"""

import io
import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, NamedTuple

from frameport_eval.core.errors import EvalError, Problem
from frameport_eval.core.records import Commit

# git's modes, beside that of a plain file.
LINK = "120000"
SUBMODULE = "160000"
FOLDER = "040000"

NOT_INSTALLED = "git is not installed"
TRUST_IT = "if you trust it, run git config --global --add safe.directory with its path"

# A git hook sets these for its own repository, and they would override -C.
_HOOK_REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
)
_HOOK_PATH_VARIABLES = ("GIT_PREFIX", "GIT_IMPLICIT_WORK_TREE", "GIT_LITERAL_PATHSPECS")
# Each of these overrides a user's configuration that would change the output.
LOG_OPTIONS = (
    "--root",
    "--no-follow",
    "--no-show-signature",
    "--no-color",
    "--no-abbrev",
    "--encoding=UTF-8",
    "--date=short",
)


class Entry(NamedTuple):
    """One file, folder or submodule of a commit."""

    mode: str
    id: str


class GitError(EvalError):
    """git failed, or could not be started. `said` is all that it printed."""

    def __init__(self, folder: Path, status: int, said: str) -> None:
        self.status = status
        self.said = said
        self.reason = said.strip().partition("\n")[0].removeprefix("fatal: ")
        self.last_line = said.strip().rpartition("\n")[2].removeprefix("fatal: ")
        self.is_about_owner = "safe.directory" in said
        hint = TRUST_IT if self.is_about_owner else "check the repository"
        super().__init__(Problem("error", "git", f"git failed ({self.reason})", hint, str(folder)))


def forget_other_repository() -> None:
    """Unset the variables by which a git hook would point our git calls at its own repository."""
    for name in (*_HOOK_REPOSITORY_VARIABLES, *_HOOK_PATH_VARIABLES):
        os.environ.pop(name, None)


class Git:
    """git, run in one folder. Every method raises `GitError` if git fails.

    Single commands go through `subprocess`, since importing GitPython takes longer than a run
    with nothing to do.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> bytes:
        """Run a command and return its output. `env` adds to the environment."""
        command = ["git", "--no-optional-locks", "-C", str(self.folder), *arguments]
        environment = {**os.environ, "LC_ALL": "C", **(env or {})}
        try:
            done = subprocess.run(command, input=stdin, capture_output=True, env=environment)
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            raise GitError(self.folder, 127, NOT_INSTALLED) from None
        if done.returncode:
            raise GitError(self.folder, done.returncode, done.stderr.decode("utf-8", "replace"))
        return done.stdout

    def query(self, *arguments: str) -> str | None:
        """Return a command's output as text, or None if it exits 1, which is how git says no."""
        try:
            return os.fsdecode(self.run(*arguments)).strip()
        except GitError as failure:
            if failure.status == 1:
                return None
            raise

    def resolve(self, name: str) -> str | None:
        """Return the id of the object with this name, if there is one."""
        return self.query("rev-parse", "--verify", "--quiet", "--end-of-options", name)

    def resolve_commit(self, name: str) -> str | None:
        """Return the id of the commit that this name leads to, if there is one."""
        return self.resolve(f"{name}^{{commit}}")

    def is_ancestor(self, commit: str, descendant: str) -> bool:
        """Whether a commit is in another's history. It is in its own."""
        return self.query("merge-base", "--is-ancestor", commit, descendant) is not None

    def log(self, *arguments: str) -> bytes:
        """Return the output of `git log`, whatever the user has configured for it."""
        return self.run("log", *LOG_OPTIONS, *arguments)

    def commits(self, *arguments: str) -> list[Commit]:
        """Return the commits that `git log` lists for these arguments."""
        output = self.log("-z", "--format=%H %ad %s", *arguments).decode("utf-8", "replace")
        commits = []
        for line in output.split("\0"):
            if line:
                commit, day, subject = line.split(" ", 2)
                commits.append(Commit(commit=commit, date=day, subject=subject))
        return commits

    def tree(self, commit: str, *paths: str) -> dict[str, Entry]:
        """Return all that a commit holds at or below these paths, or below this folder."""
        output = self.run("ls-tree", "-r", "-t", "-z", commit, "--", *paths)
        entries = {}
        for record in output.split(b"\0")[:-1]:
            header, _, path = os.fsdecode(record).partition("\t")
            mode, _, object_id = header.split()
            entries[path] = Entry(mode, object_id)
        return entries

    def contents(self, blobs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Yield each distinct id of these blobs with the blob's bytes, in order."""
        wanted = list(dict.fromkeys(blobs))
        names = "".join(f"{blob}\n" for blob in wanted)
        output = self.run("cat-file", "--batch", "--buffer", stdin=names.encode())
        return self._blobs_in(io.BytesIO(output), wanted)

    def _blobs_in(self, output: IO[bytes], wanted: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Parse the output of `cat-file --batch`: a line `id type size`, the bytes, a newline."""
        for blob in wanted:
            header = output.readline().split()
            if len(header) != 3:
                raise GitError(self.folder, 128, f"it cannot read the object {blob}")
            size = int(header[2])
            data = output.read(size)
            if not output.read(1):
                raise GitError(self.folder, 128, f"the object {blob} is cut short")
            yield blob, data
