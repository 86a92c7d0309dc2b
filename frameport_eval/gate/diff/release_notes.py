"""`diff --release`: what a release will deliver, apart from what its predecessor downloads anyway."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from frameport_eval.builds.changes import difference_text, differences
from frameport_eval.builds.model import BuildDifference
from frameport_eval.core.output.blocks import Block, Heading, Line
from frameport_eval.core.wording import clip, commit_text, count, distinct_titles, join_limited
from frameport_eval.gate import wording
from frameport_eval.gate.code_wording import grouped_updates
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.model import CodeChanges, PatchUpdate
from frameport_eval.gate.rebuilds import why_rebuilt
from frameport_eval.gate.releases.model import Release
from frameport_eval.reach.wording import pieces_text

from .model import Diff, ReleasedGame, ReleaseNotes
from .players_screen import NOT_TAKEN

_MOST_TITLES = 10  # for each change; the JSON has them all
_MOST_PIECES = 3
_LONGEST_DETAIL = 100


def release_notes(comparison: Comparison, release: Release) -> ReleaseNotes:
    games = (
        _game(package, comparison, release)
        for package in comparison.before.keys() | comparison.after.keys()
    )
    changed = (game for game in games if game["arrives"] or game["rebuild"] or game["live"])
    by_title = sorted(changed, key=lambda game: (game["title"].casefold(), game["package"]))
    public = {**comparison.old.recipes, **comparison.new.recipes}
    return ReleaseNotes(tag=release.tag, games=by_title, titles=distinct_titles(public.values()))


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
        arrives = [
            BuildDifference(item="recipe", change="gained" if is_listed else "lost", detail="")
        ]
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
        rebuild=sorted(
            why_rebuilt(
                (step for step in steps if step[0]["has_recipe"] or not on_sketch), comparison
            )
        ),
        live=live,
    )


def document(diff: Diff, notes: ReleaseNotes) -> Iterator[Block]:
    """Yield the draft of release notes, with a line for each change.

    It shows no scores, so it names holdout games. It leaves out a game with no recipe, which comes
    from a private snapshot.
    """
    tag = notes["tag"]
    titles = notes["titles"]
    games = [game for game in notes["games"] if game["package"] in titles]
    yield Heading(f"Changes since {tag}", 1)
    edits = ", with uncommitted edits" if diff["head"]["dirty"] else ""
    yield Line(f"Up to {commit_text(diff['head'])}{edits}.")
    if diff["builds"]["unknown"]:
        yield wording.builds_unknown_line(diff["builds"]["unknown"])
        return

    yield Heading("Arrives with this release")
    arriving = [*_update_lines(diff["code"], titles), *_arriving_lines(games, tag, titles)]
    yield from arriving or [Line("No change to the build of a game with a recipe.")]
    if any(game["arrives"] for game in notes["games"] if game["package"] not in titles):
        yield Line("Games with no recipe get changes too, which the JSON lists.")

    yield Heading("Will be offered a rebuild")
    if rebuilt := [game["package"] for game in games if game["rebuild"]]:
        yield Line(f"{count(len(rebuilt), 'game')}: {_named(rebuilt, titles)}.")
    elif diff["builds"]["rebuilds"] is None:
        yield Line("The checkout cannot say.")
    else:
        yield Line("No game with a recipe.")

    yield Heading("Live already")
    if live := _change_lines({game["package"]: game["live"] for game in games}, titles):
        yield Line(f"{tag} downloads these recipe edits once they are pushed:")
    yield from live or [Line("No change that was found.")]

    yield Heading("Limits")
    if sketches := [game["package"] for game in games if game["on_sketch"]]:
        have = count(len(sketches), "game has", "games have")
        yield Line(
            f"{have} no analysis, and may get more than is listed: {_named(sketches, titles)}."
        )
    yield wording.coverage_line(diff["coverage"])


def _update_lines(code: CodeChanges, titles: Mapping[str, str]) -> Iterator[Line]:
    for group in grouped_updates(code["updates"]):
        text = f"- {join_limited([update['patch'] for update in group], _MOST_TITLES)} updated"
        if group[0]["changed"]:
            text += f" ({pieces_text(group[0]['changed'], _MOST_PIECES)})"
        yield Line(
            f"{text}: {'; '.join(_who_gets(group, titles)) or 'no game with a recipe has it'}."
        )
    if code["artifacts"]:
        yield Line(f"- {join_limited(code['artifacts'], _MOST_TITLES)} changed.")


def _who_gets(group: Sequence[PatchUpdate], titles: Mapping[str, str]) -> Iterator[str]:
    outcomes = {
        "offered a rebuild": [update["rebuilt"] for update in group],
        "configured again": [update["reconfigured"] for update in group],
        "not offered it, but a new install gets it": [
            update["kept"] + update["pinned"] for update in group
        ],
    }
    for words, lists in outcomes.items():
        if packages := titles.keys() & chain.from_iterable(lists):
            yield f"{count(len(packages), 'game is', 'games are')} {words} ({_named(packages, titles)})"


def _arriving_lines(
    games: Iterable[ReleasedGame], tag: str, titles: Mapping[str, str]
) -> Iterator[Line]:
    groups: dict[str, dict[str, list[BuildDifference]]] = {}
    for game in games:
        why = "Changes to the code, or to the recipes that the app bundles"
        if game["waited"]:
            why = f"Games whose recipe waited for it ({tag}: {game['waited']}), with any change by the code"
        elif game["may_be_live"]:
            why = f"Edited recipes that may be live already, as {tag} could not be handed them"
        # A new revision has its line among the updates.
        if changes := [one for one in game["arrives"] if not one["detail"].startswith("revision ")]:
            groups.setdefault(why, {})[game["package"]] = changes
    for why, changes_by_game in sorted(groups.items()):
        yield Line(f"{why}:")
        yield from _change_lines(changes_by_game, titles)


def _change_lines(
    changes: Mapping[str, Sequence[BuildDifference]], titles: Mapping[str, str]
) -> list[Line]:
    """Return a line for each change, given by package, with the games that have it."""
    games: dict[str, list[str]] = {}
    for package, of_game in changes.items():
        for one in of_game:
            text = difference_text({**one, "detail": clip(one["detail"], _LONGEST_DETAIL)})
            games.setdefault(text, []).append(package)
    by_size = sorted(games.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    return [Line(f"- {text}: {_named(packages, titles)}") for text, packages in by_size]


def _named(packages: Iterable[str], titles: Mapping[str, str]) -> str:
    return join_limited(
        sorted((titles[package] for package in packages), key=str.casefold), _MOST_TITLES
    )
