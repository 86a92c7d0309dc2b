"""The later side's code on the earlier side's recipes and analyses, where those differ. That tells the causes apart."""

import json
from collections.abc import Collection, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from frameport_eval.builds import questions
from frameport_eval.builds.model import Build, sketch
from frameport_eval.core.engine import rules
from frameport_eval.core.engine.engine import Engine
from frameport_eval.core.git.client import Git
from frameport_eval.core.graph.declare import Job, TaskDict, needs, task
from frameport_eval.core.graph.past_code import PastCode
from frameport_eval.core.records import Analysis, Texts
from frameport_eval.lint import trials
from frameport_eval.lint.doubts import doubts
from frameport_eval.lint.model import Doubt

from . import analyser
from .model import Replay, Side, SideCatalog
from .recipe_texts import edited_packages, without_patches
from .references import BASELINE, REVISIONS, Reference, later_side
from .side import read_analyser
from .sources import COMMIT, CommitSource
from .tasks import later_code, later_code_inputs

Analyses = Mapping[str, Analysis]


def task_replays() -> Iterator[TaskDict]:
    """give the later code the earlier form of each recipe and analysis that differs"""
    for reference in (*REVISIONS, BASELINE):
        later = later_side(reference)
        inputs = needs(reference.side, later.side, later.frozen, later_code_inputs(reference))
        if reference is not BASELINE:
            inputs = needs(inputs, reference.frozen, COMMIT)
        yield task(f"_replay:{reference.name}", partial(replay, reference), inputs, targets=[reference.replay])


def replay(reference: Reference, job: Job) -> None:
    files = later_side(reference)
    earlier = job.load(reference.side)
    later = job.load(files.side)
    assert later["catalog"]
    analyses = cache(lambda: json.loads(job.read(files.frozen)))
    found = Replay(
        edited=edited_packages(earlier, later["catalog"]),
        analyses={},
        on_old_inputs={},
        on_old_recipe={},
        without_recipe={},
        suggestions={},
        doubts={},
        analyser_changed=False,
        analyser_differs=False,
    )
    if later["missing"]:
        job.save(reference.replay, found)
        return
    code = later_code(job, reference)
    found["analyser_changed"] = earlier["analyser"] not in (None, later["analyser"])
    old: Analyses | None = None  # unless they differ from the later side's
    if earlier["analyses"] and job.digest(reference.frozen.path) != job.digest(files.frozen.path):
        old = json.loads(job.read(reference.frozen))
        found["analyses"] = analyser.analysis_changes(old or {}, analyses())
    if old and (renewed := [p for p, how in found["analyses"].items() if how["change"] == "different"]):
        found["analyser_differs"] = _analyser_that_made_analyses(job, earlier) != later["analyser"]
        with code.engine("rules") as engine:
            found["suggestions"] = rules.suggest(engine, {package: old[package] for package in renewed})[0]
    packages = _to_rebuild(earlier, later, found)
    if not later["builds"]["unknown"] and (packages or found["edited"]):
        new = _Inputs(later["catalog"], analyses())
        then = _Inputs(earlier["catalog"] or new.catalog, new.analyses if old is None else old)
        retired = earlier["rules"]["registry"].keys() - later["rules"]["registry"].keys()
        with code.engine("builds") as engine:
            _rebuild(engine, packages, then, new, retired, found)
            found["on_old_inputs"] |= _on_bare_recipes(engine, _new_and_raising(earlier, later), new)
            if earlier["catalog"] and reference is not BASELINE:
                found["doubts"] = _new_doubts(engine, found["edited"], earlier["catalog"], new.catalog)
                built = earlier["builds"]["games"].keys() | earlier["builds"]["sketches"].keys()
                added = (new.catalog["recipes"].keys() - built).intersection(found["edited"])
                if added:
                    found["without_recipe"] = questions.builds(engine, {p: new.basis(p) for p in sorted(added)}, {})
    job.save(reference.replay, found)


def _analyser_that_made_analyses(job: Job, side: Side) -> dict[str, str] | None:
    """Return the analyser's files at the commit that last changed a side's snapshot. Moving that does not count."""
    if not (side["commit"] and side["analyses"] and (path := side["analyses"]["file"])):
        return side["analyser"]
    code = PastCode(job)
    tree = code.at(side["commit"]["commit"]).tree
    search = ("-1", "--follow", "-M100%", "--diff-filter=AM", tree.commit, "--", tree.opaque_parent(path) or path)
    changed = Git(Path(tree.state.top)).commits(*search)
    if not changed or changed[0]["commit"] == tree.commit:
        return side["analyser"]
    return read_analyser(job, CommitSource(job, code.at(changed[0]["commit"])))[0]


def _to_rebuild(earlier: Side, later: Side, found: Replay) -> list[str]:
    """List the games that both sides have built, but not from the same inputs."""
    before, after = (side["builds"]["games"] | side["builds"]["sketches"] for side in (earlier, later))
    if not earlier["analyses"]:  # a baseline has no sketches
        after = later["builds"]["games"]
    differing = {*found["edited"], *found["analyses"]}
    differing |= {p for p in before.keys() & after.keys() if before[p]["has_recipe"] != after[p]["has_recipe"]}
    return [package for package in after if package in before and package in differing]


class _Inputs(NamedTuple):
    """What a side's games are built from."""

    catalog: SideCatalog
    analyses: Analyses

    def basis(self, package: str) -> Analysis:
        return self.analyses.get(package) or sketch(self.catalog["recipes"][package])


def _rebuild(
    engine: Engine, packages: Collection[str], old: _Inputs, new: _Inputs, retired: Collection[str], found: Replay
) -> None:
    then = old.catalog
    on_old = {package: old.basis(package) for package in packages}
    on_new = {package: new.basis(package) for package in packages}
    texts = [then["texts"][package] for package in on_old if package in then["texts"]]
    # The later engine would raise on a patch that has been retired, and so hide what else the edit did.
    if retired:
        texts = [without_patches(text, retired) for text in texts if text]
    as_catalog: Texts = {f"{number}.yaml": text for number, text in enumerate(texts)}
    found["on_old_inputs"] = questions.builds(engine, on_old, as_catalog)
    other_basis = {p for p in packages if p not in new.analyses and on_new[p] != on_old[p]} | found["analyses"].keys()
    renewed = {package: on_new[package] for package in packages if package in other_basis}
    found["on_old_recipe"] = questions.builds(engine, renewed)


def _new_and_raising(earlier: Side, later: Side) -> list[str]:
    """List the sketches that the engine raises on, and that the earlier side had no build for."""
    before = earlier["builds"]["games"] | earlier["builds"]["sketches"]
    sketches = later["builds"]["sketches"]
    return [package for package, build in sketches.items() if build["crash"] and package not in before]


def _on_bare_recipes(engine: Engine, packages: Collection[str], new: _Inputs) -> dict[str, Build]:
    """Build these games on recipes that ask for nothing, to show whether their new recipes are at fault."""
    if not packages:
        return {}
    texts = {f"{number}.yaml": trials.bare_recipe(package) for number, package in enumerate(packages)}
    return questions.builds(engine, {package: new.basis(package) for package in packages}, texts)


def _new_doubts(engine: Engine, edited: Collection[str], old: SideCatalog, new: SideCatalog) -> dict[str, list[Doubt]]:
    """Return the doubts that each edit brings in. The same code judges both texts, so new code alone brings none."""
    now = _doubts(engine, [package for package in edited if package in new["texts"]], new)
    then = _doubts(engine, [package for package in now if package in old["texts"]], old)
    found = {}
    for package, listed in now.items():
        known = {doubt["cause"] for doubt in then.get(package, ())}
        found[package] = [doubt for doubt in listed if doubt["cause"] not in known]
    return found


def _doubts(engine: Engine, packages: Collection[str], side: SideCatalog) -> dict[str, list[Doubt]]:
    """Map those of these packages that have doubts to them."""
    from frameport_eval.core.inputs.recipe import parse_recipe

    if not packages:
        return {}
    names = {side["names"][package]: package for package in packages}
    texts = {name: side["texts"][package] for name, package in names.items()}
    files = {name: parse_recipe(text.encode("latin-1")) for name, text in texts.items()}
    declared = engine.call("lint.declarations")
    tried, _ = trials.trials(engine, files, texts, own_catalog=False)
    found = {names[name]: list(doubts(name, files[name], trial, declared)) for name, trial in tried.items()}
    return {package: listed for package, listed in found.items() if listed}
