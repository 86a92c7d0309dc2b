"""Handing edited recipes to a release's own code, as its app would download them."""

from collections.abc import Mapping
from typing import NamedTuple

from frameport_eval.builds import questions
from frameport_eval.builds.model import Build
from frameport_eval.core.engine.client import Answerer
from frameport_eval.core.engine.engine import Engine
from frameport_eval.core.records import Analysis
from frameport_eval.gate.model import Download

NO_ROUTE = "has no way to take a download, so it was only asked whether it accepts them"
CANNOT_SAY = "has no way to take a download, and cannot say whether it accepts them"


class Edit(NamedTuple):
    """A recipe's file before and after, as a name and a text, and what is known of its game."""

    old: tuple[str, str] | None
    new: tuple[str, str]
    analysis: Analysis


class _PlayersBuild(NamedTuple):
    build: Build
    taken: bool


def refusals(engine: Answerer, texts: Mapping[str, str]) -> dict[str, str | None]:
    """Return why the release would pass each text over: nothing if it would not, and None if it cannot say."""
    return engine.ask("releases.unusable_reason", texts, timeout_factor=2)


def downloads(engine: Engine, edits: Mapping[str, Edit]) -> tuple[dict[str, Download], str]:
    """Return what becomes of each package's edit, and why the release could not be handed them, if it could not."""
    has_route = engine.load_catalog("releases.has_download_route", None)
    refused = refusals(engine, {package: edit.new[1] for package, edit in edits.items()})
    unasked = Download(outcome="unknown", refusal=None, before=None, after=None, missed=None, crashes_anyway=False)
    found: dict[str, Download] = {}
    for package, refusal in refused.items():
        found[package] = {**unasked, "outcome": "refused" if refusal else "unknown", "refusal": refusal}
    if not has_route:
        return found, CANNOT_SAY if None in refused.values() else NO_ROUTE

    names = {file[0] for edit in edits.values() for file in (edit.old, edit.new) if file}
    fits = engine.ask("releases.is_downloadable", {name: name for name in names})
    analyses = {package: edit.analysis for package, edit in edits.items()}
    before = _build_after_download(engine, {p: e.old for p, e in edits.items() if e.old and fits[e.old[0]]}, analyses)
    after = _build_after_download(engine, {p: e.new for p, e in edits.items() if fits[e.new[0]]}, analyses)
    for package, download in found.items():
        edit = edits[package]
        download["before"] = before[package].build
        download["after"] = after[package].build
        if not fits[edit.new[0]]:
            download["outcome"] = "not downloaded"
        elif after[package].taken:
            download["outcome"] = "taken"
            if after[package].build["crash"]:
                download["crashes_anyway"] = engine.call("builds.crashes_without_recipe", edit.analysis, package)
        elif download["refusal"]:
            download["after"] = before[package].build  # the app keeps the last text that it could use
        else:
            [alone] = questions.builds(engine, {package: edit.analysis}, dict([edit.new])).values()
            download["outcome"] = "older" if alone["has_recipe"] else "skipped"
            download["missed"] = alone if alone["has_recipe"] else None
    return found, ""


def _build_after_download(
    engine: Engine, files: Mapping[str, tuple[str, str]], analyses: Mapping[str, Analysis]
) -> dict[str, _PlayersBuild]:
    """Return each game's build, once the app has downloaded these files, which are given by package."""
    crashed = engine.load_catalog("releases.download", dict(files.values()))
    if not crashed:
        answers = engine.ask("releases.players_build", analyses)
        delivery = engine.call("builds.declarations")["delivery"]
        return {p: _PlayersBuild(one["build"] | {"delivery": delivery}, one["taken"]) for p, one in answers.items()}
    if len(analyses) == 1:  # the app cannot load its catalog at all
        return dict.fromkeys(analyses, _PlayersBuild(crashed, taken=bool(files)))
    found: dict[str, _PlayersBuild] = {}
    for package, analysis in analyses.items():  # one by one, to find the file at fault
        own = {package: files[package]} if package in files else {}
        found |= _build_after_download(engine, own, {package: analysis})
    return found
