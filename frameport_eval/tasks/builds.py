"""What players get from the working tree, and how much of a change in that is due to recipe edits."""

from collections.abc import Iterator
from functools import partial

from ..inputs import catalog, source
from ..schema.records import Build, Texts
from ..schema.sides import Catalog, Replay
from . import artifacts as a
from .analyses import ANALYSES, frozen_analyses
from .checkout import ENGINE
from .declare import TaskDict, action, uses
from .job import Job
from .needs import needs
from .recipes import RECIPE_TEXTS, is_own_catalog, recipe_texts
from .references import Reference, references

TODAYS_CATALOG = needs(RECIPE_TEXTS, a.RECIPES, a.RECIPE_FILES)  # of `todays_catalog`


def task__builds() -> TaskDict:
    """ask the engine what each game's players get"""
    return {
        "actions": [action(build_all)],
        **uses(ANALYSES, RECIPE_TEXTS, ENGINE, targets=[a.BUILDS], after=["_crosscheck"]),
    }


def task_replays() -> Iterator[TaskDict]:
    for reference in references():
        yield {
            "basename": f"_replay:{reference.setting}",
            "doc": "give today's engine the old form of each edited recipe",
            "actions": [action(partial(try_old_recipes, reference))],
            **uses(
                reference.side,
                a.BUILDS,
                ANALYSES,
                a.REGISTRY,
                TODAYS_CATALOG,
                ENGINE,
                targets=[reference.replay],
            ),
        }


def catalog_for_engine(job: Job) -> Texts | None:
    return None if is_own_catalog(job.settings) else recipe_texts(job)


def build_all(job: Job) -> None:
    from ..engine import builds

    with job.engine("builds") as worker:
        found = builds.all_builds(worker, frozen_analyses(job), catalog_for_engine(job))
    job.save(a.BUILDS, found)


def todays_catalog(job: Job, abridged: bool = False) -> Catalog:
    job.require(TODAYS_CATALOG)
    files = job.load(a.RECIPE_FILES)
    texts = recipe_texts(job)
    by_package = {
        package: catalog.without_prose(texts[name], files[name]["keys"]) if abridged else texts[name]
        for package, name in catalog.names_by_package(files).items()
    }
    return Catalog(recipes=job.load(a.RECIPES), texts=by_package, unreadable=[], abridged=abridged)


def try_old_recipes(earlier: Reference, job: Job) -> None:
    from ..engine import builds

    reference, today, recipes = job.load(earlier.side), job.load(a.BUILDS), job.load(a.RECIPES)
    then = reference["catalog"]
    abridged = bool(then and then["abridged"])
    old, new = then["texts"] if then else {}, todays_catalog(job, abridged)["texts"]
    edited = {p for p in old | new if old.get(p) != new.get(p)} if then else set()
    before, after = reference["builds"]["games"], today["games"]
    cause_unknown = [
        package
        for package, build in after.items()
        if package in before
        and (package in edited or build["has_recipe"] != before[package]["has_recipe"])
        and not _same(build, before[package])
    ]
    unanalysed = [] if today["unknown"] or abridged else sorted(edited & new.keys() - after.keys())
    analyser = source.analyser_digest(job.settings.checkout) if reference["analyser"] else None
    found = Replay(edited=sorted(edited), with_old_recipe={}, blank={}, analyser=analyser)
    if cause_unknown or unanalysed:
        analyses = frozen_analyses(job) if cause_unknown else {}
        blank = {package: builds.blank_analysis(package, recipes[package]["pc"]) for package in unanalysed}
        asked = {package: analyses[package] for package in cause_unknown} | {p: blank[p] for p in blank if p in old}
        # Today's engine would raise on a patch that has been retired, and so hide what else the edit did.
        retired = reference["rules"]["registry"].keys() - job.load(a.REGISTRY).keys()
        texts = [catalog.without_patches(old[p], retired) if retired and old[p] else old[p] for p in asked if p in old]
        with job.engine("builds") as worker:
            builds.why_unknown(worker)
            found["with_old_recipe"] = builds.builds(worker, asked, _as_catalog(texts))
            found["blank"] = builds.builds(worker, blank, _as_catalog([new[package] for package in blank]))
    job.save(earlier.replay, found)


def _same(one: Build, other: Build) -> bool:
    return one == other | {"fingerprint": one["fingerprint"]}  # the baseline holds none


def _as_catalog(texts: list[str]) -> Texts:
    return {f"{number}.yaml": text for number, text in enumerate(texts)}
