"""The side that is judged: the working tree, made from its stages, or the commit that the setting head names."""

import json
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Protocol

from frameport_eval.builds.tasks import BUILDS
from frameport_eval.core.engine.client import Worker
from frameport_eval.core.errors import error
from frameport_eval.core.graph.artifacts import Artifact
from frameport_eval.core.graph.declare import TaskDict, action, uses
from frameport_eval.core.graph.facts import ENGINE, HEAD, REPOSITORY
from frameport_eval.core.graph.job import Job
from frameport_eval.core.graph.needs import needs
from frameport_eval.core.graph.past_code import PAST_CODE, PastCode
from frameport_eval.core.graph.session import Role, Session
from frameport_eval.core.inputs import catalog
from frameport_eval.core.records import Analysis, Head
from frameport_eval.core.settings.project import SOURCE_MEGABYTES
from frameport_eval.core.stages.analysis_tasks import FROZEN, GAMES, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import RECIPE_FILES, RECIPE_TEXTS, RECIPES, REGISTRY, recipe_texts
from frameport_eval.core.system.files import UnreadableError
from frameport_eval.core.wording import count
from frameport_eval.score.dates.tasks import CALENDAR, INTRO_DATES
from frameport_eval.score.model import ScoredGame
from frameport_eval.score.tasks import SCORE_INPUTS, SCORED_GAMES, SUGGESTIONS, scored_games

from .model import Origin, Side, SideCatalog
from .recipe_texts import abridged_texts, side_catalog
from .references import BASELINE, HEAD_SIDE, JUDGED, LEFT_OUT, TYPED, Reference

WORK_CATALOG = Artifact[SideCatalog]("catalog.json")


_NO_CATALOG = SideCatalog(recipes={}, texts={}, names={}, keys={}, unreadable=[], folder=None, abridged=False)


class Code(Protocol):
    def engine(self, role: Role, /) -> AbstractContextManager[Worker]: ...

    def read(self, path: str) -> bytes | None:
        """A file's bytes, by its path from the checkout's root."""


def task_side_catalog() -> TaskDict:
    """gather the recipes for a comparison"""
    return {
        "basename": "_side-catalog",
        "actions": [action(gather_catalog)],
        **uses(LEFT_OUT, REPOSITORY, RECIPE_TEXTS, RECIPES, RECIPE_FILES, targets=[WORK_CATALOG], despite_errors=True),
    }


def gather_catalog(job: Job) -> None:
    if left_out := job.fact(LEFT_OUT):
        cause = (
            f"the checkout is sparse, and leaves out {count(len(left_out), 'file')} to compare, such as {left_out[0]}"
        )
        raise error("git", cause, "run git sparse-checkout add with its folder, or judge a commit with --head")
    folder = job.settings.catalog
    top = job.fact(REPOSITORY).top
    place = folder.relative_to(top).as_posix() if top and folder.is_relative_to(top) else None
    loaded = catalog.Catalog(job.load(RECIPES), job.load(RECIPE_FILES), [])
    job.save(WORK_CATALOG, side_catalog(loaded, recipe_texts(job), place))


class WorkTree:
    """Each method needs what the constant of its name holds."""

    CATALOG = needs(WORK_CATALOG)
    FROZEN = FROZEN
    ANALYSES = needs(FROZEN)
    SIDE = needs(CATALOG, SCORE_INPUTS, SCORED_GAMES["all"], BUILDS, INTRO_DATES, "snapshot", "dumps", "allow")
    CODE = ENGINE
    HEAD = needs(HEAD)

    def __init__(self, job: Job) -> None:
        self._job = job

    def catalog(self) -> SideCatalog:
        return self._job.load(WORK_CATALOG)

    def analyses(self) -> Mapping[str, Analysis]:
        return frozen_analyses(self._job)

    def side(self) -> Side:
        job = self._job
        origin: Origin = "none"
        if job.settings.snapshot or job.settings.dumps:
            origin = "dumps" if job.settings.dumps else "file"
        return Side(
            commit=None,
            rules={"registry": job.load(REGISTRY), "suggestions": job.load(SUGGESTIONS)},
            calendar=job.load(CALENDAR),
            catalog=self.catalog(),
            analyses={"origin": origin, "games": job.load(GAMES)},
            analyser=None,
            builds=job.load(BUILDS),
            allow=list(job.settings.allow),
            passed_over=[],
            missing="",
        )

    def scored(self) -> list[ScoredGame] | None:
        """Part of the side, if it has been scored already."""
        return scored_games(self._job)

    def dates(self) -> Mapping[str, str | None]:
        """Part of the side: the intro dates, with any that are stored for patches which are gone."""
        return self._job.load(INTRO_DATES)["dates"]

    def head(self) -> Head:
        return self._job.fact(HEAD) or Head(commit="", date="", subject="", dirty=True)

    @contextmanager
    def code(self) -> Iterator[Code]:
        yield self

    def engine(self, role: Role) -> AbstractContextManager[Worker]:
        return self._job.engine(role)

    def read(self, path: str) -> bytes | None:
        with suppress(UnreadableError):
            return self._job.read_found(Path(self._job.settings.checkout, path), SOURCE_MEGABYTES)
        return None


class JudgedCommit:
    """Has the constants and methods of `WorkTree`."""

    CATALOG = needs(HEAD_SIDE.side)
    FROZEN = HEAD_SIDE.frozen
    ANALYSES = needs(FROZEN)
    SIDE = needs(HEAD_SIDE.side, TYPED, "allow")
    CODE = needs(PAST_CODE, JUDGED)
    HEAD = needs(JUDGED)

    def __init__(self, job: Job) -> None:
        self._job = job

    def catalog(self) -> SideCatalog:
        return self._job.load(HEAD_SIDE.side)["catalog"] or _NO_CATALOG

    def analyses(self) -> Mapping[str, Analysis]:
        analyses: dict[str, Analysis] = json.loads(self._job.read(HEAD_SIDE.frozen))
        return analyses

    def side(self) -> Side:
        job = self._job
        side = job.load(HEAD_SIDE.side).copy()
        side["catalog"] = self.catalog()
        side["analyses"] = side["analyses"] or {"origin": "none", "games": {}}
        side["calendar"] = side["calendar"] or {"dates": {}, "uncommitted": []}
        if "allow" in job.fact(TYPED):
            side["allow"] = list(job.settings.allow)
        return side

    def scored(self) -> list[ScoredGame] | None:
        return None

    def dates(self) -> Mapping[str, str | None]:
        calendar = self._job.load(HEAD_SIDE.side)["calendar"]
        return calendar["dates"] if calendar else {}

    def head(self) -> Head:
        commit = self._job.fact(JUDGED)
        return Head(commit=commit["commit"], date=commit["date"], subject=commit["subject"], dirty=False)

    @contextmanager
    def code(self) -> Iterator[Code]:
        code = PastCode(self._job)
        with code.exported(code.tree(self._job.fact(JUDGED)["commit"])) as past:
            yield past


def later_side(reference: Reference) -> type[WorkTree] | type[JudgedCommit]:
    """A baseline is only ever compared with the working tree."""
    return JudgedCommit if Session.current.settings.head and reference is not BASELINE else WorkTree


def edited_packages(earlier: Side, later: SideCatalog) -> list[str]:
    """Those whose recipe is added, changed, renamed or deleted."""
    then = earlier["catalog"]
    if not then or not later["texts"]:
        return []
    if then["abridged"]:
        old = then["texts"]
        new = abridged_texts(later)
        return sorted(package for package in old | new if old.get(package) != new.get(package))
    return sorted(
        package
        for package in then["texts"] | later["texts"]
        if then["texts"].get(package) != later["texts"].get(package)
        or then["names"][package] != later["names"][package]
    )
