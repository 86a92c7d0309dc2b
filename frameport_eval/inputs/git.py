"""Read-only access to a checkout's history. Nothing here touches its work tree or index."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import error
from ..records import Commit

# A git hook sets these for its own repository, and they would override -C.
_OTHER_REPOSITORY = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
)
# Each of these overrides a user's configuration that would change the output.
LOG = (
    "log",
    "--root",
    "--no-follow",
    "--no-show-signature",
    "--no-color",
    "--no-abbrev",
    "--encoding=UTF-8",
    "--date=short",
)
COMMIT_FORMAT = "--format=%H %ad %s"


class State(NamedTuple):
    """Which history a checkout has. HEAD alone does not say: unshallowing a clone leaves it as it was."""

    head: str = ""
    boundary: tuple[str, ...] = ()  # where a shallow clone is cut off
    replaced: tuple[str, ...] = ()
    trouble: str = ""  # why there is no history


class Blob(NamedTuple):
    path: str
    id: str
    link: bool


def forget_other_repository() -> None:
    for name in _OTHER_REPOSITORY:
        os.environ.pop(name, None)


def state(checkout: Path) -> State:
    """Every run asks this, so it calls git itself: importing GitPython takes longer than the answer."""
    if not os.path.exists(checkout / ".git"):
        return State(trouble="it is not a git repository")
    query = ["rev-parse", "--show-prefix", "--git-path", "shallow", "--glob=refs/replace", "HEAD", "--"]
    try:
        done = subprocess.run(["git", "-C", str(checkout), *query], capture_output=True, stdin=subprocess.DEVNULL)
    except OSError:
        return State(trouble="git is not installed")
    if done.returncode:
        said = _first_line(done.stderr)
        return State(trouble="it has no commits" if "bad revision" in said else f"git says: {said}")
    prefix, shallow, *replaced, head = [line for line in os.fsdecode(done.stdout).splitlines() if line != "--"]
    if prefix:  # git went past a broken .git to some outer repository
        return State(trouble="it is not a git repository")
    boundary = (checkout / shallow).read_text(encoding="ascii").split() if (checkout / shallow).is_file() else []
    return State(head, tuple(sorted(boundary)), tuple(replaced))


def _first_line(output: bytes | str) -> str:
    text = output.decode("utf-8", "replace") if isinstance(output, bytes) else output
    return text.strip().partition("\n")[0].removeprefix("fatal: ")


class Repository:
    """Uses GitPython's commands, not its object model, which fails on reftable and SHA-256 repositories."""

    def __init__(self, checkout: Path) -> None:
        from git import Git

        self.checkout = checkout
        self._git = Git()  # given the folder, it would expand any $NAME in it

    def _command(self, *arguments: str) -> list[str]:
        return ["git", "-C", str(self.checkout), *arguments]

    def attempt(self, *arguments: str) -> tuple[int, bytes, str]:
        status, output, said = self._git.execute(
            self._command(*arguments), with_extended_output=True, with_exceptions=False, stdout_as_string=False
        )
        return status, output, said

    def run(self, *arguments: str) -> bytes:
        status, output, said = self.attempt(*arguments)
        if status:
            raise error(f"git {arguments[0]} failed ({_first_line(said)})", "check the repository", self.checkout)
        return output

    def commits(self, *arguments: str) -> list[Commit]:
        lines = self.run(*LOG, "-z", COMMIT_FORMAT, *arguments).decode("utf-8", "replace").split("\0")
        parts = (line.split(" ", 2) for line in lines if line)
        return [{"commit": commit, "date": day, "subject": subject} for commit, day, subject in parts]

    def resolve(self, revision: str) -> str | None:
        status, output, _ = self.attempt(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"
        )
        return None if status else output.decode()

    def tree(self, commit: str, *folders: str) -> list[Blob]:
        blobs = []
        for record in filter(None, self.run("ls-tree", "-r", "-z", commit, "--", *folders).split(b"\0")):
            facts, _, path = record.partition(b"\t")
            mode, kind, blob = facts.decode().split()
            if kind == "blob":
                blobs.append(Blob(os.fsdecode(path), blob, mode == "120000"))
        return blobs

    def contents(self, blobs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Each distinct blob with its bytes, in order, from one process that works ahead of the reader."""
        wanted = list(dict.fromkeys(blobs))
        with tempfile.TemporaryFile() as request:
            request.write("".join(f"{blob}\n" for blob in wanted).encode())
            request.seek(0)
            running = self._git.execute(
                self._command("cat-file", "--batch", "--buffer"), istream=request, as_process=True
            )
            assert running.proc and running.proc.stdout
            with running.proc, running.proc.stdout as output:
                for blob in wanted:
                    header = output.readline().split()
                    if len(header) != 3:
                        raise error(f"git cannot read the object {blob}", "run git fsck, or fetch again", self.checkout)
                    yield blob, output.read(int(header[2]))
                    output.read(1)
