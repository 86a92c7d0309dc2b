"""The files and the code of past commits, for a task."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from frameport_eval.core.engine.client import AccidentError, CannotRunError
from frameport_eval.core.engine.code import Code
from frameport_eval.core.engine.engine import Engine
from frameport_eval.core.engine.files import CheckoutFiles
from frameport_eval.core.engine.shipped import (
    MODULE,
    Manifest,
    is_module,
    is_shipped,
    read_manifest,
)
from frameport_eval.core.errors import Problem
from frameport_eval.core.git.checkouts import Checkout, UnavailableError
from frameport_eval.core.git.client import FOLDER, LINK, SUBMODULE, Entry, Git
from frameport_eval.core.records import Commit, Skip
from frameport_eval.core.settings.project import SOURCE
from frameport_eval.core.system import console
from frameport_eval.core.system.store import Memo, key_of
from frameport_eval.core.system.threads import in_parallel
from frameport_eval.core.worker.shared import ABSENT, path_digest

from .common_inputs import CHECKOUT, INTERPRETER, REPOSITORY, VARIABLES
from .job import Job
from .needs import Service, needs
from .services import engine_context
from .session import Session

T = TypeVar("T")

_FEW_COMMITS = 4  # no progress is shown for so few


class PastCommit:
    """One commit. It is checked out only once one of its files is needed."""

    def __init__(self, job: Job, session: Session, commit: str, folder_number: int) -> None:
        self.commit = commit
        self.cleanups = ExitStack()
        self._job = job
        self._session = session
        self._folder_number = folder_number
        self._top = Path(job.get(REPOSITORY).top)
        self.is_checked_out = False
        self._digests: dict[str, str] = {}
        self._files_read: set[str] = set()  # from the top of the repository, or else absolute

    def holds(self, path: Path) -> bool:
        """Whether the commit has something at a path of the work tree."""
        return path.is_relative_to(self._top) and os.path.lexists(self.locate(path))

    def locate(self, path: Path) -> Path:
        """Translate a path of the work tree to the commit's checkout, and make it an input."""
        self._files_read.add(path.relative_to(self._top).as_posix())
        return self._in_checkout(path)

    def depend_on(self, paths: Iterable[str]) -> None:
        """Make inputs of these paths.

        A relative one is a file of the commit, from the root of FramePort's checkout. An absolute
        one is a file on the user's disk.
        """
        prefix = self._job.get(REPOSITORY).prefix
        self._add_inputs(path if os.path.isabs(path) else prefix + path for path in paths)

    def is_outside_git(self, path: Path) -> bool:
        """Whether no commit can hold a path, as it is outside the repository or git ignores it."""
        if not path.is_relative_to(self._top):
            return True
        if not os.path.exists(path):
            return False
        return Git(self._top).query("check-ignore", "--", str(path)) is not None

    def require_source(self) -> None:
        """Raise unless the commit has FramePort's source."""
        if not self._in_checkout(self._session.settings.checkout / SOURCE).is_dir():
            cause = f"the commit has no {SOURCE}"
            hint = "choose another revision"
            problem = Problem("error", "cannot-run", cause, hint, in_checkout=True)
            raise CannotRunError([problem], self._session.workers.launch)

    @cached_property
    def files(self) -> CheckoutFiles:
        """Check the commit out, and return its files."""
        self.require_source()
        root = self._in_checkout(self._session.settings.checkout)
        return CheckoutFiles(
            root,
            is_work_tree=False,
            absolute_path_digest=self._file_digest,
            depend_on=self.depend_on,
        )

    @cached_property
    def manifest(self) -> Manifest:
        """Return the commit's shipped files."""
        return read_manifest(self.files.root, lambda: self._session.store)

    @cached_property
    def engine(self) -> Engine:
        """Return the commit's code, ready for questions."""
        session = self._session
        self.cleanups.callback(session.workers.close_those_in, self.files.root)
        code = Code(self.files, self.manifest, engine_context(self._job))
        return Engine(code, session.workers, session.store)

    def _file_digest(self, path: str) -> str:
        """Return the digest of a file of the checkout, or of any other."""
        if not path.startswith(os.path.join(self._checkout.top, "")):
            return self._session.run.files.digest(path)
        if path not in self._digests:
            self._digests[path] = path_digest(path)
        return self._digests[path]

    def remember(self, cache_key: Sequence[Any], compute: Callable[[], T]) -> T:
        """Return the result of `compute`, from the store if it is there.

        A result is reused for any commit in which the files behind it are the same. git's own
        listing shows that, so finding it needs no checkout.
        """
        key = key_of(*cache_key)
        found: dict[str, T] = self._memo.get({key: key})
        if key in found:
            return found[key]
        try:
            result = compute()
        except CannotRunError as failure:
            self._job.transient |= failure.transient
            raise
        if not self._job.transient:
            self._memo.put(self._files_read.copy(), {key: result})
        return result

    @cached_property
    def _checkout(self) -> Checkout:
        self.is_checked_out = True
        checking_out = self._session.checkouts.of(self._top, self.commit, self._folder_number)
        return self.cleanups.enter_context(checking_out)

    def _in_checkout(self, path: Path) -> Path:
        """Translate a path of the work tree to the checkout. Raise if its submodule is missing."""
        located = self._checkout.top / path.relative_to(self._top)
        for submodule, problem in self._checkout.missing.items():
            if located.is_relative_to(submodule):
                raise UnavailableError(problem)
        return located

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return Git(self._top).tree(self.commit)

    @cached_property
    def _memo(self) -> Memo:
        """Return the memo behind `remember`, which knows files by git's ids."""
        prefix = self._job.get(REPOSITORY).prefix
        key = key_of("commit", engine_context(self._job), prefix, self._listed_manifest(prefix))
        return Memo(self._session.store, key, self._listed_digest, self._add_inputs)

    def _listed_manifest(self, prefix: str) -> dict[str, str]:
        """Map the shipped files to what stands for their content, from git's listing alone.

        A module counts only by its name, since its text is an input only if it is imported.
        """
        manifest = {}
        for path, entry in self._entries.items():
            relative = path.removeprefix(prefix)
            if entry.mode in (LINK, SUBMODULE):  # the listing does not show what is behind those
                manifest[path] = self.commit
            elif path.endswith(".gitattributes"):  # it changes how files are checked out
                manifest[path] = entry.id
            elif entry.mode != FOLDER and is_shipped(relative):
                manifest[path] = MODULE if is_module(relative) else entry.id
        return manifest

    def _listed_digest(self, path: str) -> str:
        """Return git's id for a file of the commit, or the digest of a file of the user's."""
        if os.path.isabs(path):
            return self._session.run.files.digest(path)
        return self._entries[path].id if path in self._entries else ABSENT

    def _add_inputs(self, paths: Iterable[str]) -> None:
        """Note paths that `remember` depends on. The absolute ones are the task's inputs too."""
        paths = list(paths)
        self._job.depend_on(path for path in paths if os.path.isabs(path))
        self._files_read.update(paths)


class Commits:
    """A task's way to past commits. Several threads may share it."""

    def __init__(self, job: Job, session: Session) -> None:
        self._job = job
        self._session = session

    @contextmanager
    def at(self, commit: str, folder_number: int = 0) -> Iterator[PastCommit]:
        """Yield a commit, which is checked out on demand in the cache's folder of this number.

        Use one number for one purpose: a folder that last held a similar commit is quick to update.
        """
        past = PastCommit(self._job, self._session, commit, folder_number)
        with past.cleanups:
            yield past

    def ask_each(
        self, commits: Sequence[Commit], cache_key: Sequence[Any], ask: Callable[[PastCommit], T]
    ) -> Iterator[tuple[Commit, T | Skip]]:
        """Yield each commit with what `ask` returns for it, or with why it cannot run.

        They come in any order. `cache_key` must hold all that `ask` depends on beside the commit.
        """

        def answer(commit: Commit) -> tuple[Commit, T | Skip]:
            try:
                with self.at(commit["commit"]) as past:
                    return commit, past.remember(cache_key, lambda: ask(past))
            except CannotRunError as failure:
                return commit, Skip(failure.reason)
            except (UnavailableError, AccidentError) as failure:
                self._job.transient = True
                return commit, Skip(failure.problems[0].cause)

        progress_total = len(commits) if len(commits) > _FEW_COMMITS else 0
        with console.progress("running past revisions", progress_total) as advance:
            for found in in_parallel(answer, commits, self._session.settings.jobs):
                yield found
                advance()


COMMITS = Service("past commits", Commits, needs(CHECKOUT, INTERPRETER, VARIABLES, REPOSITORY))
