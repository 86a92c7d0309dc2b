"""Handing edited recipes to a release's own code, as a fresh install would download them."""

from collections.abc import Mapping
from typing import NamedTuple

from frameport_eval.builds import questions
from frameport_eval.builds.model import Build
from frameport_eval.core.engine.catalog import RecipeSet
from frameport_eval.core.engine.client import Answerer
from frameport_eval.core.engine.engine import Engine
from frameport_eval.core.records import Analysis, Texts

from .model import Download

_PROBE = "org.frameport_eval.probe"
NO_ROUTE = "has no way to take a download, so it was only asked whether it accepts them"
CANNOT_SAY = "has no way to take a download, and cannot say whether it accepts them"


class File(NamedTuple):
    name: str
    text: bytes


class Edit(NamedTuple):
    """A recipe's file before and after, and what is known of its game."""

    old: File | None
    new: File
    analysis: Analysis


class _PlayersBuild(NamedTuple):
    build: Build
    taken: bool


def refusals(engine: Answerer, texts: Mapping[str, bytes]) -> dict[str, str | None]:
    """Return why the release would pass each text over: "" if not, and None if it cannot say."""
    return engine.ask("releases.unusable_reason", texts, timeout_factor=2)


def downloads(
    engine: Engine, bundled: Texts, edits: Mapping[str, Edit]
) -> tuple[dict[str, Download], str]:
    """Return what becomes of each edit, and why the release could not be handed them, if so."""
    refused = refusals(engine, {package: edit.new.text for package, edit in edits.items()})
    found = {
        package: Download("refused" if refusal else "unknown", refusal)
        for package, refusal in refused.items()
    }
    if not _takes_downloads(engine):
        return found, CANNOT_SAY if None in refused.values() else NO_ROUTE

    names = {file.name for edit in edits.values() for file in (edit.old, edit.new) if file}
    is_fetched = engine.ask("releases.is_downloadable", {name: name for name in sorted(names)})
    analyses = {package: edit.analysis for package, edit in edits.items()}
    old = {p: edit.old for p, edit in edits.items() if edit.old and is_fetched[edit.old.name]}
    new = {p: edit.new for p, edit in edits.items() if is_fetched[edit.new.name]}
    before = _builds_after_download(engine, bundled, old, analyses)
    after = _builds_after_download(engine, bundled, new, analyses)

    for package, download in found.items():
        edit = edits[package]
        download.before = before[package].build
        download.after = after[package].build
        if package not in new:
            download.fate = "not downloaded"
        elif after[package].taken:
            download.fate = "taken"
            if download.after["crash"]:
                question = "builds.crashes_without_recipe"
                download.crashes_anyway = engine.call(question, edit.analysis, package)
        elif not download.refusal:
            as_bundled = bundled | {edit.new.name: edit.new.text}
            if edit.old and edit.old.name != edit.new.name:
                as_bundled.pop(edit.old.name, None)
            build = questions.builds(engine, {package: edit.analysis}, as_bundled)[package]
            download.fate = "older" if build["has_recipe"] else "skipped"
            download.missed = build if build["has_recipe"] else None
    return found, ""


def _takes_downloads(engine: Engine) -> bool:
    """Whether the release can be handed a recipe as a download. A made-up one is tried."""
    if questions.why_unknown(engine):
        return False
    download = {f"{_PROBE}.yaml": f"package: {_PROBE}\ntitle: Probe\n".encode()}
    return bool(
        engine.with_recipes(RecipeSet({}, download)).call("releases.is_taken", {"package": _PROBE})
    )


def _builds_after_download(
    engine: Engine, bundled: Texts, files: Mapping[str, File], analyses: Mapping[str, Analysis]
) -> dict[str, _PlayersBuild]:
    """Return each game's build, once the app has downloaded these files, given by package."""
    delivery = engine.call("builds.declarations")["delivery"]
    recipes = RecipeSet(bundled, dict(files.values()))
    found = {}
    for package, answer in (
        engine.with_recipes(recipes).ask("releases.players_build", analyses).items()
    ):
        found[package] = _PlayersBuild(answer["build"] | {"delivery": delivery}, answer["taken"])
        if answer["build"].get("crashed_while") == "loading" and files.keys() != {package}:
            own = {package: files[package]} if package in files else {}  # to find the file at fault
            found |= _builds_after_download(engine, bundled, own, {package: analyses[package]})
    return found
