"""What a change to code reaches, in the words that `diff` and `check` share."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from frameport_eval.core.output.blocks import Line, Styled
from frameport_eval.core.wording import count, join_limited
from frameport_eval.reach.wording import pieces_text

from .model import CodeChanges, GameToTry, PatchUpdate, UnexercisedEdit

_MOST_LINES = 8  # of one kind, unless verbose
_MOST_NAMES = 8

_VERSION_KEPT = (
    "The analyser changed and ANALYSIS_VERSION did not, "
    "so installed apps will keep their old analyses."
)


def update_lines(code: CodeChanges, verbose: bool) -> Iterator[Line]:
    """Yield lines for the updated patches, the other changed artifacts and the games to try."""
    limit = sys.maxsize if verbose else _MOST_NAMES
    texts = [_update_text(group, limit) for group in grouped_updates(code["updates"])]
    yield from _first_warnings(texts, verbose)
    if code["artifacts"]:
        files = join_limited(code["artifacts"], limit)
        yield _warning(f"{files} changed. No patch's code names it, so whom it reaches is unknown.")
    if code["to_try"]:
        games = ", ".join(_game_text(game) for game in code["to_try"])
        yield Line(f"Try in a headset: {games}.", wrap=False)


def unexercised_lines(code: CodeChanges, verbose: bool) -> Iterator[Line]:
    """Warn of each rule edit that no analysed game shows, and of an unraised ANALYSIS_VERSION."""
    limit = sys.maxsize if verbose else _MOST_NAMES
    texts = [_unexercised_text(edit, limit) for edit in code["unexercised"]]
    yield from _first_warnings(texts, verbose)
    if code["analysis_version_kept"]:
        yield _warning(_VERSION_KEPT)


def grouped_updates(updates: Sequence[PatchUpdate]) -> list[list[PatchUpdate]]:
    """Group the patches that changed through the same code. The most games come first.

    Those that got a new revision are kept apart from those that did not.
    """
    groups: dict[str, list[PatchUpdate]] = {}
    for update in updates:
        key = update["patch"]
        if update["changed"]:
            key = repr((update["changed"], _is_revised(update)))
        groups.setdefault(key, []).append(update)
    return sorted(groups.values(), key=lambda group: -len(games_of(group, "packages")))


def games_of(
    updates: Iterable[PatchUpdate],
    key: Literal["packages", "rebuilt", "reconfigured", "pinned", "kept"],
) -> set[str]:
    """Return the packages that any of these updates lists under a key."""
    packages: set[str] = set()
    for update in updates:
        packages.update(update[key])
    return packages


def _is_revised(update: PatchUpdate) -> bool:
    return update["old_revision"] != update["revision"]


def _update_text(group: Sequence[PatchUpdate], limit: int) -> str:
    """Say what changed in a group of patches, how many games have them, and who gets the change."""
    patches = join_limited([update["patch"] for update in group], limit)
    changed = group[0]["changed"]
    what = pieces_text(changed, limit) if changed else _revision_text(group)
    games = games_of(group, "packages")
    it = "it" if len(group) == 1 else "one of them"
    if not games:
        return f"{patches}: {what}. No game has {it}."
    have = count(len(games), "game has", "games have")
    return " ".join([f"{patches}: {what}. {have} {it}.", *_who_gets_it(group, limit)])


def _revision_text(group: Sequence[PatchUpdate]) -> str:
    """Say how the patches' revisions changed. If they did not, their pins must have."""
    revision_pairs = {(update["old_revision"], update["revision"]) for update in group}
    if len(revision_pairs) > 1:
        return "their revisions changed"
    first = group[0]
    if _is_revised(first):
        return f"revision {first['old_revision']} to {first['revision']}"
    return "package_revisions changed"


def _who_gets_it(group: Sequence[PatchUpdate], limit: int) -> Iterator[str]:
    """Yield the sentences that say what becomes of players who have installed one of the games."""
    rebuilt = games_of(group, "rebuilt")
    reconfigured = games_of(group, "reconfigured")
    pinned = games_of(group, "pinned")
    kept = games_of(group, "kept") - pinned
    first = group[0]

    if first["changed"] and _is_revised(first):
        yield f"{_revision_text(group).capitalize()}."
    if rebuilt:
        yield f"{count(len(rebuilt), 'is', 'are')} offered a rebuild."
    if reconfigured:
        yield f"{count(len(reconfigured), 'is', 'are')} configured again, with no rebuild."
    if pinned:
        names = join_limited(sorted(pinned), limit)
        yield f"package_revisions holds back {names}, whose players keep the old code."
    if kept and _is_revised(first):
        yield f"FramePort offers no update for {join_limited(sorted(kept), limit)}."
    elif kept and first["changed"]:
        which = f"one of the other {len(kept)}" if rebuilt or reconfigured else "one"
        reason = f"Its revision is still {first['revision']}"
        if len(group) > 1:
            reason = "Their revisions are as before"
        yield f"{reason}, so players who have installed {which} keep the old code."


def _game_text(game: GameToTry) -> str:
    notes = []
    if game["engine"]:
        notes.append(game["engine"])
    if not game["analysed"]:
        notes.append("no analysis")
    return f"{game['title']} ({', '.join(notes)})" if notes else game["title"]


def _unexercised_text(edit: UnexercisedEdit, limit: int) -> str:
    patches = join_limited(edit["patches"], limit)
    what = pieces_text(edit["changed"], limit)
    fires = "The rule fires" if len(edit["patches"]) == 1 else "The rules fire"
    analyses = count(edit["analyses"], "analysis", "analyses")
    return (
        f"{patches}: {what}, and nothing has exercised this edit: "
        f"no analysed game gets another pick. {fires} on {edit['fires']} of {analyses}."
    )


def _first_warnings(texts: Sequence[str], verbose: bool) -> Iterator[Line]:
    """Yield the first few texts as warnings, and a line that counts the rest."""
    shown = texts if verbose else texts[:_MOST_LINES]
    for text in shown:
        yield _warning(text)
    left_out = len(texts) - len(shown)
    if left_out:
        yield Line(Styled(f"{left_out} more like these: see verbose=1 (--verbose).", "dim"))


def _warning(text: str) -> Line:
    return Line(Styled(text, "warn"), wrap=False)
