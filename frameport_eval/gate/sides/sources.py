"""Where a side's files come from: the work tree, through the stages of `eval`, or a commit, through its export."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from frameport_eval.core.engine.engine import Engine, Role
from frameport_eval.core.errors import EvalError, Problem, error, has_errors
from frameport_eval.core.git.client import SUBMODULE
from frameport_eval.core.git.tree import UnavailableError
from frameport_eval.core.graph.declare import Job, needs
from frameport_eval.core.graph.facts import ENGINE, REPOSITORY, SOURCE_FILES
from frameport_eval.core.graph.past_code import PAST_CODE, PastCommit
from frameport_eval.core.inputs import catalog, snapshot
from frameport_eval.core.inputs.source import is_litter
from frameport_eval.core.records import Game, RecipeFile, Texts
from frameport_eval.core.settings import project
from frameport_eval.core.settings.file import stored_values
from frameport_eval.core.settings.options import is_own_catalog
from frameport_eval.core.settings.project import RECIPE_MEGABYTES, SOURCE, SOURCE_MEGABYTES
from frameport_eval.core.stages.analysis_tasks import FROZEN, GAMES, frozen
from frameport_eval.core.stages.catalog_tasks import RECIPE_FILES, RECIPE_TEXTS, RECIPES, recipe_texts
from frameport_eval.core.system.files import UnreadableError, read_limited, read_optional
from frameport_eval.core.system.store import cached_by_content
from frameport_eval.snapshot.tasks import analyse_at

from .model import Origin
from .references import TYPED

EXCUSES = needs("allow", "require_trailer")
_STAGES = needs(FROZEN, GAMES, RECIPES, RECIPE_FILES, RECIPE_TEXTS)
WORK_TREE = needs(_STAGES, ENGINE, REPOSITORY, EXCUSES, "snapshot", "dumps")
COMMIT = needs(PAST_CODE, TYPED, "catalog", "snapshot", "dumps", "file", "head")


class Recipes(NamedTuple):
    folder: Path  # as it is in the user's checkout
    loaded: catalog.Catalog
    texts: Texts  # by file name
    is_own: bool  # FramePort's loader finds them by itself
    is_shared: bool = False  # they are not the commit's own, but the user's


class FrozenAnalyses(NamedTuple):
    origin: Origin
    data: bytes
    games: dict[str, Game]
    problems: Sequence[Problem] = ()
    file: str = ""  # the snapshot that the commit holds, from the top of the repository


class WorkTreeSource:
    """The work tree. It needs `WORK_TREE`."""

    def __init__(self, job: Job) -> None:
        self._job = job
        settings = job.settings
        self.settings: dict[str, Any] = {"allow": settings.allow, "require_trailer": settings.require_trailer}
        loaded = catalog.Catalog(job.load(RECIPES), job.load(RECIPE_FILES), [])
        self.recipes = Recipes(settings.catalog, loaded, recipe_texts(job), is_own_catalog(settings))
        origin: Origin = "dumps" if settings.dumps else "file" if settings.snapshot else "none"
        self.analyses = FrozenAnalyses(origin, job.read(FROZEN), job.load(GAMES))

    def engine(self, role: Role) -> AbstractContextManager[Engine]:
        return self._job.engine(role)

    def read(self, path: str) -> bytes | None:
        with suppress(UnreadableError):
            return self._job.read_found(self._job.settings.checkout / path, SOURCE_MEGABYTES)
        return None

    def files_below(self, folder: str) -> Iterator[str]:
        checkout = self._job.settings.checkout
        for path in self._job.paths(SOURCE_FILES, checkout / folder):
            yield Path(path).relative_to(checkout).as_posix()


class CommitSource:
    """A commit, with its recipes and analyses found as its own settings say. It needs `COMMIT`."""

    def __init__(self, job: Job, past: PastCommit) -> None:
        self._job = job
        self.past = past
        self.read = past.read

    def engine(self, role: Role) -> AbstractContextManager[Engine]:
        return self.past.engine(role)

    def files_below(self, folder: str) -> Iterator[str]:
        checkout = self._job.settings.checkout
        for name in self.past.export.listed(checkout / folder):
            copy = self.past.export.mirrored(checkout / folder / name)
            if copy.is_dir() and not copy.is_symlink() and not is_litter(name):
                yield from self.files_below(f"{folder}/{name}")
            elif not is_litter(name):
                yield f"{folder}/{name}"

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Load the commit's settings file, less what the command line overrules. Raise if the commit has no source."""
        past = self.past
        if not self._fetched(self._job.settings.checkout / SOURCE).is_dir():
            raise past.cannot_run(error("cannot-run", f"the commit has no {SOURCE}", "choose another revision"))
        file = self._job.settings.file
        data = read_optional(past.export.read(file), 1)
        try:
            values = {} if data is None else {"require_trailer": False} | stored_values(data, file)
        except EvalError as failure:
            raise past.cannot_run(failure) from None
        typed = set(self._job.fact(TYPED))
        if "dumps" in typed:
            typed.add("snapshot")
        return {name: value for name, value in values.items() if name not in typed & {"allow", "snapshot"}}

    @cached_property
    def recipes(self) -> Recipes:
        """Load the commit's recipes from the first catalog folder that has any, so that a moved one is followed."""
        settings = self._job.settings
        folders = [self.settings.get("catalog", settings.checkout / project.CATALOG_FOLDER), settings.catalog]
        if "catalog" in self._job.fact(TYPED):
            folders.reverse()
        for named in folders:
            folder = named / "games" if self._fetched(named / "games").is_dir() else named
            if names := list(filter(catalog.is_recipe_name, self.past.export.listed(folder))):
                return self._load_recipes(folder, [os.path.join(folder, name) for name in names])
        return self._load_recipes(folders[0], [])

    def _load_recipes(self, folder: Path, paths: list[str]) -> Recipes:
        @cache
        def read(path: str) -> bytes:
            return read_limited(self.past.export.read_name(path), RECIPE_MEGABYTES)

        def is_readable(path: str) -> bool:
            with suppress(UnreadableError):
                return read(path) is not None
            return False

        with cached_by_content(self._job.settings.steps / "parsed" / "recipes", self._job.tool, _parse) as parse:
            loaded = catalog.load(folder, paths, lambda path: parse(read(path)))
        texts = catalog.as_texts((path, read(path)) for path in paths if is_readable(path))
        is_own = folder == self._job.settings.checkout / project.CATALOG_FOLDER
        return Recipes(folder, loaded, texts, is_own, is_shared=bool(texts) and not self.past.export.holds(folder))

    @cached_property
    def analyses(self) -> FrozenAnalyses:
        """Load the commit's analyses: from a snapshot that it holds, else from the dumps, else from the shared file."""
        job = self._job
        for file in filter(None, (self.settings.get("snapshot"), job.settings.snapshot)):
            if self.past.export.holds(file) and self._fetched(file).exists():
                return _frozen("commit", self._committed_snapshot(file), self.past.tree.path_of(file) or "")
        if job.settings.dumps:
            return _frozen("dumps", analyse_at(job, self.past, self.files_below(project.ANALYSER_FOLDER)))
        if not (shared := job.settings.snapshot):
            return _frozen("none", snapshot.Snapshot({}, []))
        # Only a judged commit is the first to read it in a run, and so may wait for its writer.
        may_wait = bool(job.settings.head)
        found = snapshot.parse_when_complete(shared, lambda: job.read_found(shared, snapshot.MEGABYTES, may_wait))
        if has_errors(found.problems):
            raise EvalError(*found.problems)
        self.past.depend_on(job.reads)
        return _frozen("file", found)

    def _committed_snapshot(self, file: Path) -> snapshot.Snapshot:
        try:
            found = snapshot.load(file, lambda: read_limited(self._fetched(file), snapshot.MEGABYTES))
            if has_errors(found.problems):
                raise EvalError(*(problem for problem in found.problems if problem.level == "error"))
        except EvalError as failure:
            raise self.past.cannot_run(failure) from None
        return found

    def _fetched(self, path: Path) -> Path:
        """Put a path in the export, and return where. Raise if a submodule that holds it cannot be had."""
        tree = self.past.tree
        for folder in (*reversed(path.parents), path):
            name = tree.path_of(folder)
            if name and tree.mode(name) == SUBMODULE and not tree.open_submodule(name):
                cause = f"the submodule {name}, which {tree.commit[:8]} records, is not cloned"
                raise UnavailableError(Problem("error", "git", cause, "run git submodule update --init"))
        return self.past.export.read(path)


Source = WorkTreeSource | CommitSource  # the paths that they read and list count from the checkout's root


def _frozen(origin: Origin, found: snapshot.Snapshot, file: str = "") -> FrozenAnalyses:
    return FrozenAnalyses(origin, frozen(found.rows), snapshot.games(found.rows), found.problems, file)


def _parse(data: bytes) -> RecipeFile:
    from frameport_eval.core.inputs.recipe import parse_recipe  # only now is PyYAML worth loading

    return parse_recipe(data)
