"""Everything outside the cache, read at most once in a run. What is fingerprinted is thus what is consumed."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import EvalError, error
from ..files import digest, read_limited, writing
from ..inputs import catalog, git, intro_dates, revisions, snapshot
from ..inputs.source import Source, interpreter_digest, read_source, require_checkout, source_paths
from ..records import Commit
from ..settings import BASELINE_MEGABYTES, Settings
from .step import Watch

if TYPE_CHECKING:
    from ..engine.client import Launch, Worker
    from ..engine.dumps import Apk


class MovedError(Exception):
    """A file changed while the run was using it, so the run starts over."""


class Outside:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._worker: Worker | None = None

    def close(self) -> None:
        if self._worker:
            self._worker.close()
            self._worker = None

    @cached_property
    def snapshot(self) -> bytes | str:
        if not self.settings.snapshot:
            raise error(
                "there are no analyses to score", "set snapshot=FILE (--snapshot FILE) or dumps=DIR (--dumps DIR)"
            )
        return snapshot.read(self.settings.snapshot)

    @cached_property
    def recipes(self) -> catalog.Contents:
        if self.settings.catalog.is_relative_to(self.settings.checkout):
            require_checkout(self.settings.checkout, self.settings.python)
        return catalog.read_folder(self.settings.catalog)

    @cached_property
    def source(self) -> Source:
        require_checkout(self.settings.checkout, self.settings.python)
        return read_source(self.settings.checkout)

    @cached_property
    def interpreter(self) -> str:
        return interpreter_digest(self.settings.python)

    @cached_property
    def history(self) -> git.State:
        return git.state(self.settings.checkout)

    @cached_property
    def base(self) -> Commit:
        revisions.require_history(self.settings.checkout, self.history)
        return revisions.find_commit(git.Repository(self.settings.checkout), self.settings.base)

    @cached_property
    def past(self) -> list[Commit]:
        """The commits that a history samples from. They are looked up on every run, as `since` may name a branch."""
        if self.history.trouble or not self.settings.points:
            return []
        return revisions.source_commits(git.Repository(self.settings.checkout), self.history.head, self.settings.since)

    @cached_property
    def dates_file(self) -> Path | None:
        """The example has none outside the cache: its made-up dates must never be trusted for a real checkout."""
        settings = self.settings
        folder = settings.dumps[0] if settings.dumps else settings.snapshot and settings.snapshot.parent
        return folder / intro_dates.FILE if folder and not settings.built_in else None

    @cached_property
    def dates(self) -> bytes | str:
        return read_limited(self.dates_file, 16) if self.dates_file else "none"

    @cached_property
    def baseline(self) -> bytes | str | None:
        path = self.settings.baseline
        return read_limited(path, BASELINE_MEGABYTES) if os.path.lexists(path) else None

    @cached_property
    def apks(self) -> list["Apk"]:
        from ..engine.dumps import scan

        with self.steady_source():
            return scan(self.launch(self.settings.steps / "home"), self.settings.dumps)

    def scratch(self) -> Path:
        """A new folder, which lasts until the run ends."""
        with writing(folder := self.settings.steps / "scratch"):
            folder.mkdir(parents=True, exist_ok=True)
            return Path(tempfile.mkdtemp(dir=folder))

    def launch(self, home: Path) -> "Launch":
        from ..engine.client import Launch

        settings = self.settings
        return Launch(settings.python, settings.checkout / "src", home, settings.timeout, settings.steps / "bytecode")

    def confirm_source(self) -> None:
        if read_source(self.settings.checkout) != self.source:
            raise MovedError("the checkout's source")

    @contextmanager
    def steady_source(self) -> Iterator[None]:
        """A worker reads the source itself, so its suggestion, or its failure, counts only if the source held still."""
        _ = self.source
        try:
            yield
        except EvalError:
            self.close()
            self.confirm_source()
            raise
        self.confirm_source()

    @contextmanager
    def engine(self) -> Iterator["Worker"]:
        """The working tree's rules. One process serves the whole run."""
        from ..engine.client import Worker

        with self.steady_source():
            self._worker = self._worker or Worker(self.launch(self.scratch()))
            yield self._worker


def _mark(content: bytes | str | None) -> str:
    return digest(content) if isinstance(content, bytes) else str(content)


def _recipe_files(settings: Settings) -> list[str]:
    with suppress(OSError):
        return catalog.recipe_paths(settings.catalog)
    return []


def _apks(outside: Outside) -> Mapping[str, str]:
    return {apk.path: json.dumps([apk.stamp, apk.data_bytes, apk.name, apk.root]) for apk in outside.apks}


def setting(*names: str) -> Watch:
    return Watch(lambda outside: {f"the setting {name}": str(getattr(outside.settings, name)) for name in names})


SNAPSHOT = Watch(
    lambda outside: {str(outside.settings.snapshot): _mark(outside.snapshot)},
    lambda settings: [str(settings.snapshot)] if settings.snapshot else [],
)
RECIPES = Watch(lambda outside: {path: _mark(data) for path, data in outside.recipes.items()}, _recipe_files)
SOURCE = Watch(lambda outside: outside.source.digests, lambda settings: source_paths(settings.checkout))
INTERPRETER = Watch(lambda outside: {"the interpreter or its packages": outside.interpreter})
HISTORY = Watch(lambda outside: {"the git history": json.dumps(outside.history)})
DATES = Watch(lambda outside: {str(outside.dates_file): _mark(outside.dates)} if outside.dates_file else {})
BASELINE = Watch(lambda outside: {str(outside.settings.baseline): _mark(outside.baseline)})
APKS = Watch(_apks)
GIT_PROGRAM = Watch(lambda outside: {"git": str(bool(shutil.which("git")))})
BASE = Watch(lambda outside: {"the base revision": outside.base["commit"]})
PAST = Watch(lambda outside: {"the git history": digest(json.dumps([outside.history, outside.past]).encode())})
