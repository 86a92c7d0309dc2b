"""Where a side's files come from: the work tree, through the stages of `eval`, or a commit, through its export."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from frameport_eval.core.engine.engine import Engine, Role
from frameport_eval.core.errors import EvalError, Problem, error, has_errors
from frameport_eval.core.git import repository
from frameport_eval.core.git.client import SUBMODULE, Git, GitError
from frameport_eval.core.git.tree import UnavailableError
from frameport_eval.core.graph.declare import Fact, Job, Needs, Session, needs
from frameport_eval.core.graph.facts import ENGINE, REPOSITORY, SOURCE_FILES
from frameport_eval.core.graph.past_code import PAST_CODE, PastCommit
from frameport_eval.core.inputs import catalog, snapshot
from frameport_eval.core.inputs.source import is_litter
from frameport_eval.core.records import RecipeFile, Texts
from frameport_eval.core.settings import project
from frameport_eval.core.settings.file import stored_values
from frameport_eval.core.settings.options import Settings, is_own_catalog
from frameport_eval.core.settings.project import RECIPE_MEGABYTES, SOURCE, SOURCE_MEGABYTES
from frameport_eval.core.stages.analysis_tasks import FROZEN, GAMES, frozen, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import RECIPE_FILES, RECIPE_TEXTS, RECIPES, recipe_texts
from frameport_eval.core.system.files import UnreadableError, read_limited, read_optional
from frameport_eval.core.system.store import cached_by_content
from frameport_eval.snapshot.tasks import APKS, analyse_at

from .model import SideAnalyses

_SETTINGS_FROM_COMMIT = {"allow", "catalog", "dumps", "snapshot"}


def _command_line_settings(session: Session) -> list[str]:
    """List the settings that a commit would bring, but that a flag overrules."""
    return sorted(session.settings.overriding & _SETTINGS_FROM_COMMIT)


def _outside_catalog(session: Session) -> Texts | None:
    """Return the recipes at `HEAD` of the catalog's own repository, if that is not the checkout's."""
    catalog_folder = session.settings.catalog
    top = session.fact(REPOSITORY).top
    if not top or catalog_folder.is_relative_to(top):
        return None
    git = Git(catalog_folder)
    with suppress(GitError):
        entries = git.tree("HEAD")
        blobs = {name: entries[name].id for name in entries if "/" not in name and name.endswith(".yaml")}
        contents = dict(git.contents(blobs.values()))
        return catalog.as_texts((name, contents[blob]) for name, blob in blobs.items()) or None
    return None


def _outside_refs(settings: Settings) -> Iterator[tuple[str, str]]:
    if not settings.catalog.is_relative_to(settings.checkout):
        for path in repository.ref_files(settings.catalog):
            yield "visible" if os.path.isdir(path) else "content", path


COMMAND_LINE_SETTINGS = Fact("which settings were typed", _command_line_settings)
OUTSIDE_CATALOG = Fact("the catalog's own repository", _outside_catalog, _outside_refs)
_STAGES = needs(FROZEN, GAMES, RECIPES, RECIPE_FILES, RECIPE_TEXTS)
WORK_TREE = needs(_STAGES, ENGINE, REPOSITORY, "allow", "snapshot", "dumps", "public_analyses")


def commit_inputs(session: Session) -> Needs:
    """Return what a `CommitSource` needs."""
    settings = ("catalog", "snapshot", "dumps", "public_analyses", "file", "head")
    apks = [APKS] if session.settings.dumps else []
    return needs(PAST_CODE, COMMAND_LINE_SETTINGS, OUTSIDE_CATALOG, *settings, *apks)


class Recipes(NamedTuple):
    folder: Path  # as it is in the user's checkout
    loaded: catalog.Catalog
    texts: Texts  # by file name
    is_own: bool  # FramePort's loader finds them by itself
    is_shared: bool = False  # they are not the commit's own, but the user's


class WorkTreeSource:
    """The work tree. It needs `WORK_TREE`."""

    def __init__(self, job: Job) -> None:
        self._job = job
        settings = job.settings
        self.allow = settings.allow
        self.snapshot_problems: list[Problem] = []  # `freeze` has reported them
        loaded = catalog.Catalog(job.load(RECIPES), job.load(RECIPE_FILES), [])
        self.recipes = Recipes(settings.catalog, loaded, recipe_texts(job), is_own_catalog(settings))
        self.analyses = SideAnalyses(by_package=frozen_analyses(job), games=job.load(GAMES))
        self.analyses.are_public = settings.public_analyses
        if settings.dumps or settings.snapshot:
            self.analyses.origin = "dumps" if settings.dumps else "file"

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
    """A commit, with its recipes and analyses found as its own settings say. It needs `commit_inputs`."""

    def __init__(self, job: Job, past: PastCommit, is_earlier: bool = True) -> None:
        self._job = job
        self.is_earlier = is_earlier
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
            values = {} if data is None else stored_values(data, file)
        except EvalError as failure:
            raise past.cannot_run(failure) from None
        typed = set(self._job.fact(COMMAND_LINE_SETTINGS))
        if "dumps" in typed:
            typed.add("snapshot")
        return {name: value for name, value in values.items() if name not in typed & {"allow", "snapshot"}}

    @property
    def allow(self) -> Sequence[str]:
        return tuple(self.settings.get("allow", ()))

    @cached_property
    def recipes(self) -> Recipes:
        """Load the commit's recipes from the first catalog folder that has any, so that a moved one is followed."""
        settings = self._job.settings
        folders = [self.settings.get("catalog", settings.checkout / project.CATALOG_FOLDER), settings.catalog]
        if "catalog" in self._job.fact(COMMAND_LINE_SETTINGS):
            folders.reverse()
        outside = self._job.fact(OUTSIDE_CATALOG) if self.is_earlier else None
        for named in folders:
            if outside and named == settings.catalog:
                return self._outside_recipes(named, outside)
            folder = named / "games" if self._fetched(named / "games").is_dir() else named
            if names := list(filter(catalog.is_recipe_name, self.past.export.listed(folder))):
                return self._load_recipes(folder, [os.path.join(folder, name) for name in names])
        return self._load_recipes(folders[0], [])

    def _outside_recipes(self, folder: Path, texts: Texts) -> Recipes:
        paths = [os.path.join(folder, name) for name in texts if catalog.is_recipe_name(name)]
        with cached_by_content(self._job.settings.steps / "parsed" / "recipes", self._job.tool, _parse) as parse:
            loaded = catalog.load(folder, paths, lambda path: parse(texts[os.path.basename(path)]))
        return Recipes(folder, loaded, texts, is_own=False)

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

    @property
    def analyses(self) -> SideAnalyses:
        return self._analyses[0]

    @property
    def snapshot_problems(self) -> list[Problem]:
        return self._analyses[1]

    @cached_property
    def _analyses(self) -> tuple[SideAnalyses, list[Problem]]:
        """Load the analyses: from a snapshot that the commit holds, the dumps, or the shared file."""
        job = self._job
        settings = job.settings
        public = settings.checkout / project.PUBLIC_ANALYSES
        chosen = None if settings.public_analyses else settings.snapshot
        files = [self.settings.get("snapshot"), chosen]
        if not (chosen or settings.dumps):
            files.append(public)
        for file in filter(None, files):
            if self.past.export.holds(file) and self._fetched(file).exists():
                analyses = SideAnalyses("commit", file=self.past.tree.path_of(file) or "")
                analyses.are_public = file == public and not any(files[:2])
                return _filled(analyses, self._committed_snapshot(file))
        if settings.dumps:
            found = analyse_at(job, self.past, self.files_below(project.ANALYSER_FOLDER))
            return _filled(SideAnalyses("dumps"), found)
        if not chosen:
            return SideAnalyses(), []
        # Only a judged commit is the first to read it in a run, and so may wait for its writer.
        may_wait = not self.is_earlier
        found = snapshot.parse_when_complete(chosen, lambda: job.read_found(chosen, snapshot.MEGABYTES, may_wait))
        if has_errors(found.problems):
            raise EvalError(*found.problems)
        self.past.depend_on(job.reads)
        return _filled(SideAnalyses("file"), found)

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


def _filled(analyses: SideAnalyses, found: snapshot.Snapshot) -> tuple[SideAnalyses, list[Problem]]:
    analyses.by_package = json.loads(frozen(found.rows))
    analyses.games = snapshot.games(found.rows)
    return analyses, found.problems


def _parse(data: bytes) -> RecipeFile:
    from frameport_eval.core.inputs.recipe import parse_recipe  # only now is PyYAML worth loading

    return parse_recipe(data)
