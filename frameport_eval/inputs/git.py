"""Read-only access to a checkout's history. Nothing here touches its work tree or index."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import error
from ..records import Commit
from ..settings import SOURCE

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
_NOT_INSTALLED, _NO_REPOSITORY = "git is not installed", "it is not a git repository"


class State(NamedTuple):
    """Which history a checkout has. HEAD alone does not say: unshallowing a clone leaves it as it was."""

    head: str = ""
    boundary: tuple[str, ...] = ()  # where a shallow clone is cut off
    replaced: tuple[str, ...] = ()
    top: str = ""  # of the repository's work tree
    prefix: str = ""  # the checkout's path from there
    git_dir: str = ""
    trouble: str = ""  # why there is no history
    hint: str = "use a full git clone"

    @property
    def is_whole(self) -> bool:
        return not (self.trouble or self.boundary)


class Blob(NamedTuple):
    path: str
    id: str


def forget_other_repository() -> None:
    for name in _OTHER_REPOSITORY:
        os.environ.pop(name, None)


def ask(checkout: Path, *arguments: str) -> "subprocess.CompletedProcess[bytes]":
    """For the quick questions of every run: importing GitPython takes longer than git's answer."""
    command = ["git", "--no-optional-locks", "-C", str(checkout), *arguments]
    try:
        return subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, env=os.environ | {"LC_ALL": "C"})
    except OSError:
        return subprocess.CompletedProcess(command, 127, b"", _NOT_INSTALLED.encode())


def state(checkout: Path) -> State:
    query = ("--show-toplevel", "--show-prefix", "--absolute-git-dir", "--git-path", "shallow", "--glob=refs/replace")
    done = ask(checkout, "rev-parse", *query, "HEAD", "--")
    if done.returncode:
        said = _first_line(done.stderr)
        if b"safe.directory" in done.stderr:
            hint = "if you trust it, run git config --global --add safe.directory with its path"
            return State(trouble="git refuses a repository that another user owns", hint=hint)
        known = {_NOT_INSTALLED: _NOT_INSTALLED, "not a git repo": _NO_REPOSITORY, "bad revision": "it has no commits"}
        return State(trouble=next((ours for theirs, ours in known.items() if theirs in said), f"git says: {said}"))
    top, prefix, git_dir, shallow, *replaced, head = os.fsdecode(done.stdout).removesuffix("--\n").splitlines()
    if prefix and ask(checkout, "cat-file", "-e", f"{head}:{prefix}{SOURCE}").returncode:
        return State(trouble=_NO_REPOSITORY)  # the repository round it does not keep this checkout
    boundary = (checkout / shallow).read_text(encoding="ascii").split() if (checkout / shallow).is_file() else []
    return State(head, tuple(sorted(boundary)), tuple(replaced), os.path.realpath(top), prefix, git_dir)


def ref_files(checkout: Path) -> Iterator[str]:
    """The files and folders in which git keeps HEAD, branches and tags, whatever the repository's layout."""
    done = ask(checkout, "rev-parse", "--absolute-git-dir", "--git-common-dir")
    if done.returncode:
        yield str(checkout / ".git" / "HEAD")
    for folder in {os.path.realpath(checkout / line) for line in os.fsdecode(done.stdout).splitlines()}:
        yield from (os.path.join(folder, name) for name in ("HEAD", "packed-refs", "shallow", "reftable/tables.list"))
        for parent, _, names in os.walk(os.path.join(folder, "refs")):
            yield from (parent, *(os.path.join(parent, name) for name in names if not name.endswith(".lock")))


def only_appended(checkout: Path, old: str, new: str) -> bool:
    """Whether `new` is `old` with a plain line of commits on top."""
    done = ask(checkout, "rev-list", "--left-right", "--parents", f"{old}...{new}", "--")
    lines = done.stdout.splitlines()
    return not done.returncode and all(line.startswith(b">") and line.count(b" ") == 1 for line in lines)


def parse_commits(output: bytes) -> list[Commit]:
    """What `git log -z` printed in `COMMIT_FORMAT`."""
    parts = (line.split(" ", 2) for line in output.decode("utf-8", "replace").split("\0") if line)
    return [{"commit": commit, "date": day, "subject": subject} for commit, day, subject in parts]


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

    def run(self, *arguments: str, env: dict[str, str] | None = None) -> bytes:
        status, output, said = self._git.execute(
            self._command(*arguments), with_extended_output=True, with_exceptions=False, stdout_as_string=False, env=env
        )
        if status:
            raise error(f"git failed ({_first_line(said)})", "check the repository", self.checkout)
        return output

    def commits(self, *arguments: str) -> list[Commit]:
        return parse_commits(self.run(*LOG, "-z", COMMIT_FORMAT, *arguments))

    def tree(self, commit: str, *folders: str) -> list[Blob]:
        blobs = []
        for record in filter(None, self.run("ls-tree", "-r", "-z", commit, "--", *folders).split(b"\0")):
            facts, _, path = record.partition(b"\t")
            _, kind, blob = facts.decode().split()
            if kind == "blob":
                blobs.append(Blob(os.fsdecode(path), blob))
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
