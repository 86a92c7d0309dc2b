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

_PROBE_PACKAGE = "org.frameport_eval.probe"
_ONLY_ASKED_TO_ACCEPT = (
    "has no way to take a download, so it was only asked whether it accepts them"
)
_CANNOT_SAY = "has no way to take a download, and cannot say whether it accepts them"


class File(NamedTuple):
    """A recipe's file."""

    name: str
    text: bytes


class Edit(NamedTuple):
    """A recipe's file before and after, and what is known of its game."""

    old: File | None
    new: File
    analysis: Analysis

    @property
    def files(self) -> list[File]:
        return [self.old, self.new] if self.old else [self.new]


class _PlayersBuild(NamedTuple):
    build: Build
    taken: bool  # the app has used the download, and not its bundled recipe


def refusals(engine: Answerer, texts: Mapping[str, bytes]) -> dict[str, str | None]:
    """Return why the release refuses each text: "" if it accepts it, and None if it cannot say."""
    return engine.ask("releases.unusable_reason", texts, timeout_factor=2)


def downloads(
    engine: Engine, bundled: Texts, edits: Mapping[str, Edit]
) -> tuple[dict[str, Download], str]:
    """Return what a release that ships the `bundled` recipes does with each edit, by package.

    `Fate` lists what it may do. The second value says why the release cannot be handed downloads,
    or is "" if it can.
    """
    reasons = refusals(engine, {package: edit.new.text for package, edit in edits.items()})
    results = {}
    for package, reason in reasons.items():
        results[package] = Download("refused" if reason else "unknown", reason)  # until it is tried
    if not _takes_downloads(engine):
        limit = _CANNOT_SAY if None in reasons.values() else _ONLY_ASKED_TO_ACCEPT
        return results, limit

    old_files, new_files = _downloadable_files(engine, edits)
    analyses = {package: edit.analysis for package, edit in edits.items()}
    before = _builds_after_download(engine, bundled, old_files, analyses)
    after = _builds_after_download(engine, bundled, new_files, analyses)
    for package, download in results.items():
        download.before = before[package].build
        download.after = after[package].build
        if package not in new_files:
            download.fate = "not downloaded"
        elif after[package].taken:
            download.fate = "taken"
            if download.after["crash"]:
                job_name = "builds.crashes_without_recipe"
                download.crashes_anyway = engine.call(job_name, analyses[package], package)
        elif not download.refusal:
            # The app checks the date of a download, but not of a bundled recipe. So a text that it
            # passes over, and that loads when it is bundled, is too old.
            build = _build_if_bundled(engine, bundled, package, edits[package])
            if build["has_recipe"]:
                download.fate = "older"
                download.missed = build
            else:
                download.fate = "skipped"
    return results, ""


def _takes_downloads(engine: Engine) -> bool:
    """Whether the release can be handed a recipe as a download. A made-up one is tried."""
    if questions.why_unknown(engine):
        return False
    download = {f"{_PROBE_PACKAGE}.yaml": f"package: {_PROBE_PACKAGE}\ntitle: Probe\n".encode()}
    with_download = engine.with_recipes(RecipeSet({}, download))
    return bool(with_download.call("releases.is_taken", {"package": _PROBE_PACKAGE}))


def _downloadable_files(
    engine: Engine, edits: Mapping[str, Edit]
) -> tuple[dict[str, File], dict[str, File]]:
    """Return the old files and the new ones, by package, that have a name which the app fetches."""
    names: set[str] = set()
    for edit in edits.values():
        names.update(file.name for file in edit.files)
    is_fetched = engine.ask("releases.is_downloadable", {name: name for name in sorted(names)})
    old_files = {}
    new_files = {}
    for package, edit in edits.items():
        if edit.old and is_fetched[edit.old.name]:
            old_files[package] = edit.old
        if is_fetched[edit.new.name]:
            new_files[package] = edit.new
    return old_files, new_files


def _build_if_bundled(engine: Engine, bundled: Texts, package: str, edit: Edit) -> Build:
    """Return a game's build if the release had shipped with the edited recipe."""
    files = bundled | {edit.new.name: edit.new.text}
    if edit.old and edit.old.name != edit.new.name:
        files.pop(edit.old.name, None)
    return questions.builds(engine, {package: edit.analysis}, files)[package]


def _builds_after_download(
    engine: Engine, bundled: Texts, files: Mapping[str, File], analyses: Mapping[str, Analysis]
) -> dict[str, _PlayersBuild]:
    """Return each game's build, once the app has downloaded these files, given by package.

    One file can stop the whole catalog from loading. So that only its game is blamed, each game is
    then built again with just its own file.
    """
    builds = _ask_for_builds(engine, bundled, files, analyses)
    for package, analysis in analyses.items():
        own_file = {package: files[package]} if package in files else {}
        has_failed_to_load = builds[package].build.get("crashed_while") == "loading"
        if has_failed_to_load and files != own_file:
            builds |= _ask_for_builds(engine, bundled, own_file, {package: analysis})
    return builds


def _ask_for_builds(
    engine: Engine, bundled: Texts, files: Mapping[str, File], analyses: Mapping[str, Analysis]
) -> dict[str, _PlayersBuild]:
    """Hand the release all these files at once, and build these games."""
    delivery = engine.call("builds.declarations")["delivery"]
    downloaded = {file.name: file.text for file in files.values()}
    with_downloads = engine.with_recipes(RecipeSet(bundled, downloaded))
    builds = {}
    for package, answer in with_downloads.ask("releases.players_build", analyses).items():
        build = answer["build"] | {"delivery": delivery}
        builds[package] = _PlayersBuild(build, answer["taken"])
    return builds
