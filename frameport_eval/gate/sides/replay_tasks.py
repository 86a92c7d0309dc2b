"""The later side's code on the earlier side's recipes and analyses, where those differ. That tells the causes apart."""

import json
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from frameport_eval.builds import questions
from frameport_eval.builds.model import Build, sketch
from frameport_eval.core.engine import rules
from frameport_eval.core.engine.client import Worker
from frameport_eval.core.graph.declare import TaskDict, action, uses
from frameport_eval.core.graph.job import Job
from frameport_eval.core.records import Analysis, Texts
from frameport_eval.lint import trials
from frameport_eval.lint.doubts import doubts
from frameport_eval.lint.model import Doubt

from . import analyser
from .later_tasks import edited_packages, later_side
from .model import Replay, Side, SideCatalog
from .recipe_texts import without_patches
from .references import BASELINE, REVISIONS, Reference

Analyses = Mapping[str, Analysis]


def task_replays() -> Iterator[TaskDict]:
    for reference in (*REVISIONS, BASELINE):
        later = later_side(reference)
        analyses = [] if reference is BASELINE else [reference.frozen]
        yield {
            "basename": f"_replay:{reference.name}",
            "doc": "give the later code the earlier form of each recipe and analysis that differs",
            "actions": [action(partial(replay, reference))],
            **uses(reference.side, *analyses, later.SIDE, later.ANALYSES, later.CODE, targets=[reference.replay]),
        }


def replay(reference: Reference, job: Job) -> None:
    source = later_side(reference)(job)
    earlier = job.load(reference.side)
    later = source.side()
    found = Replay(
        edited=edited_packages(earlier, source.catalog()),
        analyses={},
        on_old_inputs={},
        on_old_recipe={},
        suggestions={},
        doubts={},
        analyser_changed=False,
        analyser_differs=False,
    )
    if later["missing"]:
        job.save(reference.replay, found)
        return
    old: Analyses | None = None  # unless they differ from the later side's
    if earlier["analyses"] and job.digest(reference.frozen.path) != job.digest(source.FROZEN.path):
        old = json.loads(job.read(reference.frozen))
        found["analyses"] = analyser.analysis_changes(old or {}, source.analyses())
    with source.code() as code:
        if files := earlier["analyser"]:
            found["analyser_changed"] = analyser.digests(code.read, files["own"]) != files["own"]
            found["analyser_differs"] = analyser.digests(code.read, files["behind"]) != files["behind"]
        if old and (renewed := [p for p, how in found["analyses"].items() if how["change"] == "different"]):
            with code.engine("rules") as worker:
                found["suggestions"] = rules.suggest(worker, {package: old[package] for package in renewed})[0]
        packages = _to_rebuild(earlier, later, found)
        if not later["builds"]["unknown"] and (packages or found["edited"]):
            new = _Inputs(source.catalog(), source.analyses())
            then = _Inputs(earlier["catalog"] or new.catalog, new.analyses if old is None else old)
            retired = earlier["rules"]["registry"].keys() - later["rules"]["registry"].keys()
            with code.engine("builds") as worker:
                _rebuild(worker, packages, then, new, retired, found)
                found["on_old_inputs"] |= _on_bare_recipes(worker, _new_and_raising(earlier, later), new)
                if earlier["catalog"] and reference is not BASELINE:
                    found["doubts"] = _new_doubts(worker, found["edited"], earlier["catalog"], source.catalog())
    job.save(reference.replay, found)


def _to_rebuild(earlier: Side, later: Side, found: Replay) -> list[str]:
    """List the games that both sides have built, but not from the same inputs."""
    before, after = (side["builds"]["games"] | side["builds"]["sketches"] for side in (earlier, later))
    if not earlier["analyses"]:  # a baseline has no sketches
        after = later["builds"]["games"]
    differing = {*found["edited"], *found["analyses"]}
    return [
        package
        for package, build in after.items()
        if package in before and (package in differing or build["has_recipe"] != before[package]["has_recipe"])
    ]


class _Inputs(NamedTuple):
    """What a side's games are built from."""

    catalog: SideCatalog
    analyses: Analyses

    def basis(self, package: str) -> Analysis:
        return self.analyses.get(package) or sketch(self.catalog["recipes"][package])


def _rebuild(
    worker: Worker, packages: Collection[str], old: _Inputs, new: _Inputs, retired: Collection[str], found: Replay
) -> None:
    then = old.catalog
    on_old = {package: old.basis(package) for package in packages}
    on_new = {package: new.basis(package) for package in packages}
    texts = [then["texts"][package] for package in on_old if package in then["texts"]]
    # The later engine would raise on a patch that has been retired, and so hide what else the edit did.
    if retired:
        texts = [without_patches(text, retired) for text in texts if text]
    as_catalog: Texts = {f"{number}.yaml": text for number, text in enumerate(texts)}
    questions.why_unknown(worker)
    found["on_old_inputs"] = questions.builds(worker, on_old, as_catalog)
    other_sketch = {p for p in packages if p not in new.analyses and on_new[p] != on_old[p]}
    renewed = {
        package: on_new[package] for package in packages if package in found["analyses"] or package in other_sketch
    }
    found["on_old_recipe"] = worker.ask("builds.build", renewed)


def _new_and_raising(earlier: Side, later: Side) -> list[str]:
    """List the sketches that the engine raises on, and that the earlier side had no build for."""
    before = earlier["builds"]["games"] | earlier["builds"]["sketches"]
    return [
        package for package, build in later["builds"]["sketches"].items() if build["crash"] and package not in before
    ]


def _on_bare_recipes(worker: Worker, packages: Collection[str], new: _Inputs) -> dict[str, Build]:
    """Build these games on recipes that ask for nothing, to show whether their new recipes are at fault."""
    if not packages:
        return {}
    texts = {f"{number}.yaml": trials.bare_recipe(package) for number, package in enumerate(packages)}
    return questions.builds(worker, {package: new.basis(package) for package in packages}, texts)


def _new_doubts(worker: Worker, edited: Collection[str], old: SideCatalog, new: SideCatalog) -> dict[str, list[Doubt]]:
    """Return the doubts that each edit brings in. The same code judges both texts, so new code alone brings none."""
    now = _doubts(worker, [package for package in edited if package in new["texts"]], new)
    then = _doubts(worker, [package for package in now if package in old["texts"]], old)
    found = {}
    for package, listed in now.items():
        known = {doubt["cause"] for doubt in then.get(package, ())}
        found[package] = [doubt for doubt in listed if doubt["cause"] not in known]
    return found


def _doubts(worker: Worker, packages: Collection[str], side: SideCatalog) -> dict[str, list[Doubt]]:
    """Map those of these packages that have doubts to them."""
    from frameport_eval.core.inputs.recipe import parse_recipe

    if not packages:
        return {}
    names = {side["names"][package]: package for package in packages}
    texts = {name: side["texts"][package] for name, package in names.items()}
    files = {name: parse_recipe(text.encode("latin-1")) for name, text in texts.items()}
    declared = trials.declarations(worker)
    tried, _ = trials.trials(worker, files, texts, own_catalog=False)
    found = {names[name]: list(doubts(name, files[name], trial, declared)) for name, trial in tried.items()}
    return {package: listed for package, listed in found.items() if listed}
