"""Asking the engine about one patch, and finding it in the checkout's source."""

from collections.abc import Collection
from pathlib import Path

from frameport_eval.builds import questions
from frameport_eval.builds.model import has_patch
from frameport_eval.core.graph.common_inputs import SOURCE_FILES
from frameport_eval.core.graph.declare import Job
from frameport_eval.core.graph.job import read_all
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.inputs.catalog import names_by_package
from frameport_eval.core.settings.project import SOURCE_MEGABYTES
from frameport_eval.core.stages.analysis_tasks import frozen_analyses
from frameport_eval.core.stages.catalog_tasks import RECIPE_FILES, recipe_texts
from frameport_eval.core.system.files import line_at, shown
from frameport_eval.fit.lacking import facts_lacked
from frameport_eval.fit.tasks import recipe_contents
from frameport_eval.fit.tracing import find_typos, trace
from frameport_eval.reach.checkout import describe_patches
from frameport_eval.score.dates.intro_dates import where_to_search
from frameport_eval.score.evaluation import Inputs
from frameport_eval.score.tasks import REASONS

from .model import InBuilds, Place
from .patch import Evidence
from .tasks import recipe_details


def gather_evidence(
    job: Job, patch: str, inputs: Inputs, hidden_games: Collection[str]
) -> Evidence:
    """Ask the engine all that `explain` needs to know about a patch."""
    analyses = frozen_analyses(job)
    if patch not in inputs.rules["registry"]:
        return Evidence(job.load(REASONS), analyses)
    rule = job.get(ENGINE).ask("rules.describe", {patch: patch})[patch]
    rule_file = str(job.settings.checkout / rule["file"])
    readings = trace(job, patch, analyses)
    return Evidence(
        reasons=job.load(REASONS),
        analyses=analyses,
        rule=Place(file=shown(rule_file), line=rule["line"]),
        named_at=_named_elsewhere(job, patch, rule_file),
        readings=readings,
        typos=find_typos(job, facts_lacked(readings.values()), analyses),
        enabled_by_key=_packages_that_set(job, rule["keys"]),
        in_builds=_in_builds(job, patch, inputs, hidden_games),
    )


def _named_elsewhere(job: Job, patch: str, rule_file: str) -> Place | None:
    """Return where the source has the patch's id, or None if that is in `rule_file` or nowhere.

    The id can be in another file than the rule, since patches can share one detect().
    """
    folder, id_in_source = where_to_search(patch)
    paths = job.paths(SOURCE_FILES, job.settings.checkout / folder)
    files = [path for path in paths if path.endswith(".py")]
    # The rule's own file comes first, then the other patches, then the rest.
    files.sort(key=lambda file: (file != rule_file, "patches" not in Path(file).parts))
    for file, data in read_all(job, files, SOURCE_MEGABYTES):
        offset = data.find(b'"%s"' % id_in_source)
        if offset < 0:
            continue
        if file == rule_file:
            return None
        return Place(file=shown(file), line=line_at(data, offset))
    return None


def _packages_that_set(job: Job, recipe_keys: list[str]) -> set[str]:
    """Return the packages whose recipes set one of these keys to a truthy value."""
    files = job.load(RECIPE_FILES)
    with_key = []
    for package, file_name in names_by_package(files).items():
        if any(key in files[file_name]["keys"] for key in recipe_keys):
            with_key.append(package)
    if not with_key:
        return set()
    contents = recipe_contents(job)
    with_value = set()
    for package in with_key:
        values = recipe_details(contents[package])["values"]
        if any(values.get(key) for key in recipe_keys):
            with_value.add(package)
    return with_value


def _in_builds(job: Job, patch: str, inputs: Inputs, hidden_games: Collection[str]) -> InBuilds:
    """Return the patch's revision, and the games whose build has it."""
    engine = job.get(ENGINE)
    description = describe_patches(engine)["patches"][patch]
    builds = questions.all_builds(engine, frozen_analyses(job), recipe_texts(job), inputs.recipes)
    packages = [
        package for package, build in builds.by_package().items() if has_patch(build, patch)
    ]
    visible = sorted(package for package in packages if package not in hidden_games)
    return InBuilds(
        revision=description["revision"],
        pins=description["pins"],
        unknown=builds.unknown,
        games=len(packages),
        named=[{"package": package, "title": _title(package, inputs)} for package in visible],
    )


def _title(package: str, inputs: Inputs) -> str:
    if package in inputs.recipes:
        return inputs.recipes[package]["title"]
    return inputs.games[package]["label"]
