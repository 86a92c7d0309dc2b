"""Where a side's files come from: the work tree, through the stages of `eval`, or a commit."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from frameport_eval.core.engine.client import CannotRunError
from frameport_eval.core.engine.engine import Engine
from frameport_eval.core.errors import EvalError, Problem, has_errors
from frameport_eval.core.git import repository
from frameport_eval.core.git.client import Git, GitError
from frameport_eval.core.graph.common_inputs import REPOSITORY
from frameport_eval.core.graph.declare import (
    ComputedInput,
    Job,
    Need,
    Needs,
    Session,
    Settings,
    needs,
)
from frameport_eval.core.graph.past import COMMITS, PastCommit
from frameport_eval.core.graph.services import ENGINE, LAUNCH, STORE
from frameport_eval.core.inputs import catalog, snapshot
from frameport_eval.core.records import Texts
from frameport_eval.core.settings import project
from frameport_eval.core.settings.file import stored_values
from frameport_eval.core.stages.analysis_tasks import FROZEN, GAMES, frozen, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import (
    RECIPE_FILES,
    RECIPE_TEXTS,
    RECIPES,
    parse_catalog,
    recipe_texts,
)
from frameport_eval.core.stages.past_recipes import RecipeFolder, find_recipes
from frameport_eval.core.system.files import digest, read_limited, read_optional
from frameport_eval.snapshot.tasks import ANALYSING, APKS, analyse_at

from .model import SideAnalyses

T = TypeVar("T")

_SETTINGS_FROM_COMMIT = {"allow", "catalog", "dumps", "snapshot"}


def _command_line_settings(session: Session) -> list[str]:
    """List the settings that a commit would bring, but that this run overrules, as with a flag."""
    return sorted(session.settings.overriding & _SETTINGS_FROM_COMMIT)


def _outside_catalog(session: Session) -> dict[str, bytes]:
    """If the catalog has a repository of its own, return its recipes at `HEAD`, by path."""
    folder = session.settings.catalog
    top = session.computed(REPOSITORY).top
    if not top or folder.is_relative_to(top):
        return {}
    git = Git(folder)
    with suppress(GitError):
        entries = git.tree("HEAD")
        names = [name for name in entries if "/" not in name and catalog.is_recipe_name(name)]
        contents = dict(git.contents(entries[name].id for name in names))
        return {os.path.join(folder, name): contents[entries[name].id] for name in names}
    return {}


def _outside_refs(session: Session) -> Iterator[str]:
    """Yield the files that change with a commit in the catalog's own repository."""
    if not session.settings.catalog.is_relative_to(session.settings.checkout):
        yield from repository.ref_files(session.settings.catalog)


COMMAND_LINE_SETTINGS = ComputedInput("which settings were typed", _command_line_settings)
_OUTSIDE_CATALOG = ComputedInput("the catalog's own repository", _outside_catalog, _outside_refs)
_STAGES = needs(FROZEN, GAMES, RECIPES, RECIPE_FILES, RECIPE_TEXTS)
WORK_TREE = needs(
    _STAGES, ENGINE, STORE, REPOSITORY, "allow", "snapshot", "dumps", "public_analyses"
)


def commit_inputs(settings: Settings) -> Needs:
    """Return what a `CommitSource` needs."""
    names = ("catalog", "snapshot", "dumps", "public_analyses", "file", "allow")
    dumps: list[Need] = [APKS, ANALYSING] if settings.dumps else []
    return needs(COMMITS, STORE, LAUNCH, COMMAND_LINE_SETTINGS, _OUTSIDE_CATALOG, *names, *dumps)


class SideInputs(NamedTuple):
    """The recipes and analyses of a side, before its code is asked about them."""

    folder: Path  # of the recipes, as the user's work tree would have it
    loaded: catalog.Catalog
    texts: Texts
    is_shared: bool  # git does not hold the recipes, so both sides read the user's own files
    analyses: SideAnalyses
    snapshot_problems: Sequence[Problem] = ()
    allow: Sequence[str] | None = None  # None if the settings of this run decide


class WorkTreeSource:
    """The work tree. It needs `WORK_TREE`."""

    def __init__(self, job: Job) -> None:
        settings = job.settings
        analyses = SideAnalyses(by_package=frozen_analyses(job), games=job.load(GAMES))
        analyses.are_public = settings.public_analyses
        if settings.dumps:
            analyses.origin = "dumps"
        elif settings.snapshot:
            analyses.origin = "file"
        loaded = catalog.Catalog(job.load(RECIPES), job.load(RECIPE_FILES), [])
        texts = recipe_texts(job)
        self.inputs = SideInputs(
            settings.catalog, loaded, texts, is_shared=False, analyses=analyses
        )
        self.engine = job.get(ENGINE)

    def remember(self, cache_key: str, compute: Callable[[], T]) -> T:
        """Call `compute` and cache nothing, since doit reruns a task only after a change."""
        return compute()


class CommitSource:
    """A commit, with its recipes and analyses found as its own settings say."""

    def __init__(self, job: Job, past: PastCommit, is_earlier: bool = True) -> None:
        self._job = job
        self.past = past
        self._is_earlier = is_earlier

    @property
    def engine(self) -> Engine:
        return self.past.engine

    def remember(self, cache_key: str, compute: Callable[[], T]) -> T:
        """Return what `compute` gave for a commit with the same files, or else call it."""
        return self.past.remember((cache_key, self._context_digest), compute)

    @cached_property
    def inputs(self) -> SideInputs:
        return self.remember("inputs", self._load_inputs)

    @cached_property
    def _context_digest(self) -> str:
        """Return a digest of all that decides a commit's inputs, beside its own files."""
        job = self._job
        settings = job.settings
        paths = (settings.checkout, settings.catalog, settings.snapshot, settings.file)
        apks = job.get(APKS) if settings.dumps else None
        overruled = job.get(COMMAND_LINE_SETTINGS)
        context = (paths, settings.public_analyses, overruled, apks, self._outside_recipes)
        return digest(ascii(context).encode())

    @property
    def _outside_recipes(self) -> dict[str, bytes]:
        """Return the earlier side's recipes, if the catalog has a repository of its own."""
        return self._job.get(_OUTSIDE_CATALOG) if self._is_earlier else {}

    def _is_overruled(self, setting: str) -> bool:
        """Whether the command line takes the place of the commit's own value for a setting."""
        return setting in self._job.get(COMMAND_LINE_SETTINGS)

    def _load_inputs(self) -> SideInputs:
        """Load the commit's recipes, its analyses and its setting `allow`."""
        self.past.require_source()
        stored = self._stored_settings()
        allow = None
        if stored is None:
            stored = {}
        elif not self._is_overruled("allow"):
            allow = stored.get("allow", ())

        recipes = self._find_recipes(stored)
        loaded = parse_catalog(self._job, recipes.folder, _digests(recipes), recipes.read)
        analyses, problems = self._load_analyses(stored)
        return SideInputs(
            recipes.folder, loaded, recipes.texts, recipes.is_shared, analyses, problems, allow
        )

    def _stored_settings(self) -> dict[str, Any] | None:
        """Load the commit's settings file, if it has one."""
        file = self._job.settings.file
        if not self.past.holds(file):
            return None
        data = read_optional(self.past.locate(file), megabytes=1)
        if data is None:
            return None
        try:
            return stored_values(data, file)
        except EvalError as failure:
            raise self._cannot_run(failure) from None

    def _find_recipes(self, stored: dict[str, Any]) -> RecipeFolder:
        """Find the catalog where the commit's settings put it, or else where this run's do."""
        settings = self._job.settings
        if self._outside_recipes:
            return RecipeFolder(settings.catalog, dict(self._outside_recipes))
        commit_catalog = stored.get("catalog", settings.checkout / project.CATALOG_FOLDER)
        if self._is_overruled("catalog"):
            return find_recipes(self._job, self.past, [settings.catalog, commit_catalog])
        return find_recipes(self._job, self.past, [commit_catalog, settings.catalog])

    def _load_analyses(self, stored: dict[str, Any]) -> tuple[SideAnalyses, list[Problem]]:
        """Load a snapshot that the commit holds, else the dumps, else the user's snapshot."""
        job = self._job
        settings = job.settings
        named_by_commit = stored.get("snapshot")
        if self._is_overruled("snapshot") or self._is_overruled("dumps"):
            named_by_commit = None
        named_by_run = None if settings.public_analyses else settings.snapshot
        public = None
        if not named_by_run and not settings.dumps:
            public = settings.checkout / project.PUBLIC_ANALYSES

        if file := self._first_held(named_by_commit, named_by_run, public):
            from_top = file.relative_to(job.get(REPOSITORY).top).as_posix()
            are_public = file == public and not named_by_commit
            analyses = SideAnalyses("commit", file=from_top, are_public=are_public)
            loaded = self._committed_snapshot(file)
        elif settings.dumps:
            analyses = SideAnalyses("dumps")
            loaded = analyse_at(job, self.past)
        elif named_by_run:
            analyses = SideAnalyses("file")
            loaded = self._users_snapshot(named_by_run)
        else:
            return SideAnalyses(), []
        analyses.by_package = json.loads(frozen(loaded.rows))
        analyses.games = snapshot.games(loaded.rows)
        return analyses, loaded.problems

    def _first_held(self, *files: Path | None) -> Path | None:
        """Return the first of these files that the commit holds."""
        for file in files:
            if file and self.past.holds(file):
                return file
        return None

    def _committed_snapshot(self, file: Path) -> snapshot.Snapshot:
        """Load the commit's copy of a snapshot. If that has errors, the commit cannot run."""
        located = self.past.locate(file)
        try:
            loaded = snapshot.load(file, lambda: read_limited(located, snapshot.MEGABYTES))
            if errors := [problem for problem in loaded.problems if problem.level == "error"]:
                raise EvalError(*errors)
        except EvalError as failure:
            raise self._cannot_run(failure) from None
        return loaded

    def _users_snapshot(self, file: Path) -> snapshot.Snapshot:
        """Load a snapshot that the commit does not hold."""
        # Only a judged commit is the first to read it in a run, and so may wait for its writer.
        may_wait = not self._is_earlier
        loaded = snapshot.parse_when_complete(
            file, lambda: self._job.read_found(file, snapshot.MEGABYTES, may_wait)
        )
        if has_errors(loaded.problems):
            raise EvalError(*loaded.problems)
        self.past.depend_on([str(file)])
        return loaded

    def _cannot_run(self, failure: EvalError) -> CannotRunError:
        """Return the same failure as a fault of the commit."""
        problems = [problem._replace(in_checkout=True) for problem in failure.problems]
        return CannotRunError(problems, self._job.get(LAUNCH))


Source = WorkTreeSource | CommitSource


def _digests(recipes: RecipeFolder) -> dict[str, str]:
    """Return the digest of each recipe by its path, or "" for one that cannot be read."""
    digests = {}
    for path, data in recipes.contents.items():
        digests[path] = digest(data) if isinstance(data, bytes) else ""
    return digests
