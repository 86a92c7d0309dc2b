"""The draft of release notes that `diff --release` prints.

It shows no scores, so it names holdout games. It leaves out a game with no recipe, which comes from
a private snapshot.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from frameport_eval.builds.changes import difference_text, is_revision_change
from frameport_eval.builds.model import BuildDifference
from frameport_eval.core.output.blocks import Block, Heading, Line
from frameport_eval.core.wording import clip, commit_text, count, join_limited
from frameport_eval.gate import wording
from frameport_eval.gate.code_wording import games_of, grouped_updates
from frameport_eval.gate.model import CodeChanges, PatchUpdate
from frameport_eval.gate.rebuilds import commonest_first
from frameport_eval.reach.wording import pieces_text

from .model import Diff, ReleasedGame, ReleaseNotes

_MOST_TITLES = 10  # for each change; the JSON has them all
_MOST_PIECES = 3
_LONGEST_DETAIL = 100


def document(diff: Diff, notes: ReleaseNotes) -> Iterator[Block]:
    """Yield the draft, with a line for each change."""
    yield Heading(f"Changes since {notes['tag']}", 1)
    edits = ", with uncommitted edits" if diff["head"]["dirty"] else ""
    yield Line(f"Up to {commit_text(diff['head'])}{edits}.")
    if diff["builds"]["unknown"]:
        yield wording.builds_unknown_line(diff["builds"]["unknown"])
        return
    yield from _arriving_section(diff, notes)
    yield from _rebuilds_section(diff, notes)
    yield from _live_section(notes)
    yield from _limits_section(diff, notes)


def _public_games(notes: ReleaseNotes) -> list[ReleasedGame]:
    """List the changed games that have a recipe, and so may be named in public."""
    return [game for game in notes["games"] if game["package"] in notes["titles"]]


def _arriving_section(diff: Diff, notes: ReleaseNotes) -> Iterator[Block]:
    yield Heading("Arrives with this release")
    lines = [*_update_lines(diff["code"], notes["titles"]), *_arriving_lines(notes)]
    yield from lines
    if not lines:
        yield Line("No change to the build of a game with a recipe.")
    private = [game for game in notes["games"] if game["package"] not in notes["titles"]]
    if any(game["arrives"] for game in private):
        yield Line("Games with no recipe get changes too, which the JSON lists.")


def _rebuilds_section(diff: Diff, notes: ReleaseNotes) -> Iterator[Block]:
    yield Heading("Will be offered a rebuild")
    rebuilt = [game["package"] for game in _public_games(notes) if game["rebuild"]]
    if rebuilt:
        yield Line(f"{count(len(rebuilt), 'game')}: {_named(rebuilt, notes['titles'])}.")
    elif diff["builds"]["rebuilds"] is None:
        yield Line("The checkout cannot say.")
    else:
        yield Line("No game with a recipe.")


def _live_section(notes: ReleaseNotes) -> Iterator[Block]:
    yield Heading("Live already")
    live = {game["package"]: game["live"] for game in _public_games(notes)}
    if any(live.values()):
        yield Line(f"{notes['tag']} downloads these recipe edits once they are pushed:")
        yield from _change_lines(live, notes["titles"])
    else:
        yield Line("No change that was found.")


def _limits_section(diff: Diff, notes: ReleaseNotes) -> Iterator[Block]:
    yield Heading("Limits")
    sketches = [game["package"] for game in _public_games(notes) if game["on_sketch"]]
    if sketches:
        have = count(len(sketches), "game has", "games have")
        names = _named(sketches, notes["titles"])
        yield Line(f"{have} no analysis, and may get more than is listed: {names}.")
    yield wording.coverage_line(diff["coverage"])


def _update_lines(code: CodeChanges, titles: Mapping[str, str]) -> Iterator[Line]:
    """Yield a bullet for each group of updated patches, and one for the other artifacts."""
    for group in grouped_updates(code["updates"]):
        patches = join_limited([update["patch"] for update in group], _MOST_TITLES)
        text = f"- {patches} updated"
        if group[0]["changed"]:
            what = pieces_text(group[0]["changed"], _MOST_PIECES)
            text += f" ({what.replace('`', '')})"  # Markdown would need an entity for a backtick
        yield Line(f"{text}: {_who_gets_it(group, titles)}.")
    if code["artifacts"]:
        yield Line(f"- {join_limited(code['artifacts'], _MOST_TITLES)} changed.")


def _who_gets_it(group: Sequence[PatchUpdate], titles: Mapping[str, str]) -> str:
    """Say how a group of updated patches reaches each of the games in `titles` that has one."""
    not_offered = games_of(group, "kept") | games_of(group, "pinned")
    games_by_fate = {
        "offered a rebuild": games_of(group, "rebuilt"),
        "configured again": games_of(group, "reconfigured"),
        "not offered it, but a new install gets it": not_offered,
    }
    clauses = []
    for fate, packages in games_by_fate.items():
        public = packages & titles.keys()
        if public:
            games_are = count(len(public), "game is", "games are")
            clauses.append(f"{games_are} {fate} ({_named(public, titles)})")
    return "; ".join(clauses) if clauses else "no game with a recipe has it"


def _arriving_lines(notes: ReleaseNotes) -> Iterator[Line]:
    """Yield the changes to builds, under a line for each reason why they arrive only now."""
    by_reason: dict[str, dict[str, list[BuildDifference]]] = {}
    for game in _public_games(notes):
        # A new revision has its line among the updates.
        changes = [one for one in game["arrives"] if not is_revision_change(one["detail"])]
        if changes:
            reason = _why_it_arrives(game, notes["tag"])
            by_reason.setdefault(reason, {})[game["package"]] = changes
    for reason, changes_by_game in sorted(by_reason.items()):
        yield Line(f"{reason}:")
        yield from _change_lines(changes_by_game, notes["titles"])


def _why_it_arrives(game: ReleasedGame, tag: str) -> str:
    if game["waited"]:
        why = f"{tag}: {game['waited']}"
        return f"Games whose recipe waited for it ({why}), with any change by the code"
    if game["may_be_live"]:
        return f"Edited recipes that may be live already, as {tag} could not be handed them"
    return "Changes to the code, or to the recipes that the app bundles"


def _change_lines(
    changes_by_game: Mapping[str, Sequence[BuildDifference]], titles: Mapping[str, str]
) -> Iterator[Line]:
    """Yield a bullet for each change, with the games that have it."""
    games_by_text: dict[str, list[str]] = {}
    for package, changes in changes_by_game.items():
        for change in changes:
            text = difference_text({**change, "detail": clip(change["detail"], _LONGEST_DETAIL)})
            games_by_text.setdefault(text, []).append(package)
    for text, packages in commonest_first(games_by_text):
        yield Line(f"- {text}: {_named(packages, titles)}")


def _named(packages: Iterable[str], titles: Mapping[str, str]) -> str:
    """Join the first few of these games' titles, in alphabetical order."""
    names = [titles[package] for package in packages]
    return join_limited(sorted(names, key=str.casefold), _MOST_TITLES)
