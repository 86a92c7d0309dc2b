"""What players get from the working tree, and how much of a change in that is due to recipe edits."""

from collections.abc import Iterator
from functools import partial

from ..inputs import catalog, source
from ..schema.records import Build, Edits, Texts
from . import artifacts as a
from .analyses import frozen_analyses
from .artifacts import paths
from .declare import ENGINE, TaskDict, action, uses
from .job import Job
from .recipes import is_own_catalog, recipe_files, recipe_texts
from .references import references
from .session import Session


def task__builds() -> TaskDict:
    """ask the engine what each game's players get"""
    return {
        "actions": [action(build_all)],
        "file_dep": paths(a.FROZEN) + recipe_files() + Session.current.source_files,
        "targets": paths(a.BUILDS),
        **uses(*ENGINE, "catalog", after=["_crosscheck"]),
    }


def task_edits() -> Iterator[TaskDict]:
    for name in references():
        results = paths(a.REFERENCE[name], a.BUILDS, a.FROZEN, a.RECIPES, a.RECIPE_FILES, a.REGISTRY)
        yield {
            "basename": f"_edits:{name}",
            "doc": "give today's engine the old form of each edited recipe",
            "actions": [action(partial(try_old_recipes, name))],
            "file_dep": results + recipe_files() + Session.current.source_files,
            "targets": paths(a.EDITS[name]),
            **uses(*ENGINE, "catalog"),
        }


def catalog_for_engine(job: Job) -> Texts | None:
    return None if is_own_catalog(job.settings) else recipe_texts(job)


def build_all(job: Job) -> None:
    from ..engine import builds

    with job.engine("builds") as worker:
        found = builds.all_builds(worker, frozen_analyses(job), catalog_for_engine(job))
    job.save(a.BUILDS, found)


def texts_by_package(job: Job, prose: bool) -> Texts:
    """For a task that can call `recipe_texts`, and reads the parsed recipe files."""
    files, texts = job.load(a.RECIPE_FILES), recipe_texts(job)
    return {
        package: texts[name] if prose else catalog.without_prose(texts[name], files[name]["keys"])
        for package, name in catalog.names_by_package(files).items()
    }


def try_old_recipes(name: str, job: Job) -> None:
    from ..engine import builds

    reference, today, recipes = job.load(a.REFERENCE[name]), job.load(a.BUILDS), job.load(a.RECIPES)
    old, new = reference["texts"], texts_by_package(job, prose=name != "baseline")
    edited = set() if reference["recipes"] is None else {p for p in old | new if old.get(p) != new.get(p)}
    before, after = reference["builds"]["games"], today["games"]
    in_doubt = [
        package
        for package, build in after.items()
        if package in before
        and (package in edited or build["has_recipe"] != before[package]["has_recipe"])
        and not _same(build, before[package])
    ]
    # The baseline holds only analysed games, so to it every other recipe would look new.
    unanalysed = [] if today["unknown"] or name == "baseline" else sorted(edited & new.keys() - after.keys())
    analyser = source.analyser_digest(job.settings.checkout) if reference["analyser"] else ""
    found = Edits(
        packages=sorted(edited), with_old_recipe={}, blank={}, analyser_changed=analyser != reference["analyser"]
    )
    if in_doubt or unanalysed:
        analyses = frozen_analyses(job) if in_doubt else {}
        blank = {package: builds.blank_analysis(package, recipes[package]["pc"]) for package in unanalysed}
        asked = {package: analyses[package] for package in in_doubt} | {p: blank[p] for p in blank if p in old}
        # Today's engine would raise on a patch that has been retired, and so hide what else the edit did.
        retired = reference["rules"]["registry"].keys() - job.load(a.REGISTRY).keys()
        texts = [catalog.without_patches(old[p], retired) if retired and old[p] else old[p] for p in asked if p in old]
        with job.engine("builds") as worker:
            builds.why_unknown(worker)
            found["with_old_recipe"] = builds.builds(worker, asked, _as_catalog(texts))
            found["blank"] = builds.builds(worker, blank, _as_catalog([new[package] for package in blank]))
    job.save(a.EDITS[name], found)


def _same(one: Build, other: Build) -> bool:
    return one == other | {"fingerprint": one["fingerprint"]}  # the baseline holds none


def _as_catalog(texts: list[str]) -> Texts:
    return {f"{number}.yaml": text for number, text in enumerate(texts)}
