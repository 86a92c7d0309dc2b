"""`diff --release`: what a release will deliver, apart from what its predecessor downloads anyway."""

from collections.abc import Iterable, Iterator, Mapping

from frameport_eval.builds.changes import difference_text, differences
from frameport_eval.builds.model import BuildDifference
from frameport_eval.core.output.blocks import Block, Heading, Line
from frameport_eval.core.wording import commit_text, distinct_titles
from frameport_eval.gate import wording
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.rebuilds import why_rebuilt
from frameport_eval.gate.releases.model import Release

from .model import Diff, ReleasedGame, ReleaseNotes
from .players_screen import NOT_TAKEN


def release_notes(comparison: Comparison, release: Release) -> ReleaseNotes:
    games = (_game(package, comparison, release) for package in comparison.before.keys() | comparison.after.keys())
    changed = (game for game in games if game["arrives"] or game["rebuild"] or game["live"])
    by_title = sorted(changed, key=lambda game: (game["title"].casefold(), game["package"]))
    return ReleaseNotes(tag=release.tag, games=by_title)


def _game(package: str, comparison: Comparison, release: Release) -> ReleasedGame:
    """What the release's own code builds from a downloaded recipe is live. The step from there to today's arrives."""
    steps = comparison.steps(package)
    on_sketch = package not in comparison.new.games
    live = []
    download = release.downloads.get(package)
    if download and download.before and download.after and package in comparison.after:
        live = differences(download.before, download.after, on_sketch)
        steps = [(download.after, comparison.after[package])]
    arrives = [one for was, now in steps for one in differences(was, now, on_sketch)]
    is_listed = package in comparison.new.recipes
    if not steps and is_listed != (package in comparison.old.recipes):
        arrives = [BuildDifference(item="recipe", change="gained" if is_listed else "lost", detail="")]
    is_edited = is_listed and package in comparison.replay.edited
    recipe = comparison.new.recipes.get(package) or comparison.old.recipes.get(package)
    analysed = comparison.new.games.get(package) or comparison.old.games.get(package)
    return ReleasedGame(
        package=package,
        title=recipe["title"] if recipe else analysed["label"] if analysed else package,
        on_sketch=on_sketch,
        arrives=arrives,
        waited=(download.refusal or NOT_TAKEN.get(download.fate, "").lower()) if download else "",
        may_be_live=is_edited and (not download or download.fate == "unknown"),
        rebuild=sorted(why_rebuilt((step for step in steps if step[0]["has_recipe"] or not on_sketch), comparison)),
        live=live,
    )


def document(diff: Diff, notes: ReleaseNotes) -> Iterator[Block]:
    """Yield the draft of release notes. It shows no scores, so it names every game."""
    tag = notes["tag"]
    games = notes["games"]
    titles = distinct_titles(games)
    titles |= {game["package"]: f"{titles[game['package']]} (sketch)" for game in games if game["on_sketch"]}

    def changes(chosen: Iterable[ReleasedGame], live: bool = False) -> dict[str, list[str]]:
        return {titles[g["package"]]: list(map(difference_text, g["live" if live else "arrives"])) for g in chosen}

    yield Heading(f"Changes since {tag}", 1)
    edits = ", with uncommitted edits" if diff["head"]["dirty"] else ""
    yield Line(f"Up to {commit_text(diff['head'])}{edits}.")
    if diff["builds"]["unknown"]:
        yield wording.builds_unknown_line(diff["builds"]["unknown"])
        return
    yield Heading("Arrives with this release")
    groups: dict[str, list[ReleasedGame]] = {}
    for game in filter(lambda game: game["arrives"], games):
        why = "Changes to the code, or to the recipes that the app bundles"
        if game["waited"]:
            why = f"Games whose recipe waited for it ({tag}: {game['waited']}), with any change by the code"
        elif game["may_be_live"]:
            why = f"Edited recipes that may be live already, as {tag} could not be handed them"
        groups.setdefault(why, []).append(game)
    for why, group in sorted(groups.items()):
        yield Line(f"{why}:")
        yield from _bullets(changes(group))
    if not groups:
        yield Line("No change to a build that was compared.")
    yield Heading("Will be offered a rebuild")
    none = "The checkout cannot say." if diff["builds"]["rebuilds"] is None else "No game that was compared."
    yield from _bullets({titles[game["package"]]: game["rebuild"] for game in games}) or [Line(none)]
    yield Heading("Live already")
    live = _bullets(changes(games, live=True))
    yield Line(f"{tag} downloads these recipe edits once they are pushed:" if live else "No change that was found.")
    yield from live
    yield Heading("Limits")
    if any(game["on_sketch"] for game in games):
        yield Line("A game marked (sketch) has no analysis, so the real game may get more than is listed.")
    yield wording.coverage_line(diff["coverage"])


def _bullets(changes: Mapping[str, list[str]]) -> list[Line]:
    """Return a line for each title that has changes. Titles with the same ones share a line."""
    alike: dict[str, list[str]] = {}
    for title, texts in changes.items():
        if texts:
            alike.setdefault("; ".join(texts), []).append(title)
    return [Line(f"- {', '.join(titles)}: {text}") for text, titles in alike.items()]
