"""What a change to code reaches, in the words that `diff` and `check` share."""

import sys
from collections.abc import Iterator, Sequence

from frameport_eval.core.output.blocks import Line, Styled
from frameport_eval.core.wording import count, join_limited
from frameport_eval.reach.wording import pieces_text

from .model import CodeChanges, GameToTry, PatchUpdate, UnexercisedEdit

_MOST_LINES = 8  # of one kind, unless verbose
_MOST_NAMES = 8

_VERSION_KEPT = "The analyser changed and ANALYSIS_VERSION did not, so installed apps will keep their old analyses."


def update_lines(code: CodeChanges, verbose: bool) -> Iterator[Line]:
    """Yield a line for each changed action or revision, and one with games to try."""
    limit = sys.maxsize if verbose else _MOST_NAMES
    yield from _limited(
        [update_text(group, limit) for group in grouped_updates(code["updates"])], verbose
    )
    if code["artifacts"]:
        files = join_limited(code["artifacts"], limit)
        yield _warning(f"{files} changed. No patch's code names it, so whom it reaches is unknown.")
    if code["to_try"]:
        yield Line(f"Try in a headset: {', '.join(map(_game_text, code['to_try']))}.", wrap=False)


def unexercised_lines(code: CodeChanges, verbose: bool) -> Iterator[Line]:
    """Yield a line for each edit whose effect no analysed game can show."""
    limit = sys.maxsize if verbose else _MOST_NAMES
    yield from _limited([_unexercised_text(edit, limit) for edit in code["unexercised"]], verbose)
    if code["analysis_version_kept"]:
        yield _warning(_VERSION_KEPT)


def grouped_updates(updates: Sequence[PatchUpdate]) -> list[list[PatchUpdate]]:
    """Group the patches that changed through the same code, and alike in revision."""
    groups: dict[str, list[PatchUpdate]] = {}
    for update in updates:
        is_revised = update["old_revision"] != update["revision"]
        key = repr((update["changed"], is_revised)) if update["changed"] else update["patch"]
        groups.setdefault(key, []).append(update)
    return sorted(
        groups.values(), key=lambda group: -len({p for one in group for p in one["packages"]})
    )


def update_text(group: Sequence[PatchUpdate], limit: int) -> str:
    patches = join_limited([update["patch"] for update in group], limit)
    what = pieces_text(group[0]["changed"], limit) or _revision_text(group)
    games = {package for update in group for package in update["packages"]}
    it = "it" if len(group) == 1 else "one of them"
    if not games:
        return f"{patches}: {what}. No game has {it}."
    have = count(len(games), "game has", "games have")
    return " ".join([f"{patches}: {what}. {have} {it}.", *_who_gets_it(group, limit)])


def _revision_text(group: Sequence[PatchUpdate]) -> str:
    steps = {(update["old_revision"], update["revision"]) for update in group}
    if len(steps) > 1:
        return "their revisions changed"
    [(old, new)] = steps
    return f"revision {old} to {new}" if old != new else "package_revisions changed"


def _who_gets_it(group: Sequence[PatchUpdate], limit: int) -> Iterator[str]:
    """Yield the sentences that say what becomes of players who have installed one of the games."""
    rebuilt = {package for update in group for package in update["rebuilt"]}
    reconfigured = {package for update in group for package in update["reconfigured"]}
    pinned = {package for update in group for package in update["pinned"]}
    kept = {package for update in group for package in update["kept"]} - pinned
    is_revised = group[0]["old_revision"] != group[0]["revision"]

    if group[0]["changed"] and is_revised:
        yield f"{_revision_text(group).capitalize()}."
    if rebuilt:
        yield f"{count(len(rebuilt), 'is', 'are')} offered a rebuild."
    if reconfigured:
        yield f"{count(len(reconfigured), 'is', 'are')} configured again, with no rebuild."
    if pinned:
        names = join_limited(sorted(pinned), limit)
        yield f"package_revisions holds back {names}, whose players keep the old code."
    if kept and is_revised:
        yield f"FramePort offers no update for {join_limited(sorted(kept), limit)}."
    elif kept and group[0]["changed"]:
        which = f"one of the other {len(kept)}" if rebuilt or reconfigured else "one"
        still = f"Its revision is still {group[0]['revision']}"
        if len(group) > 1:
            still = "Their revisions are as before"
        yield f"{still}, so players who have installed {which} keep the old code."


def _game_text(game: GameToTry) -> str:
    facts = [game["engine"]] if game["engine"] else []
    if not game["analysed"]:
        facts.append("no analysis")
    return f"{game['title']} ({', '.join(facts)})" if facts else game["title"]


def _unexercised_text(edit: UnexercisedEdit, limit: int) -> str:
    patches = join_limited(edit["patches"], limit)
    rule = "The rule fires" if len(edit["patches"]) == 1 else "The rules fire"
    analyses = count(edit["analyses"], "analysis", "analyses")
    return (
        f"{patches}: {pieces_text(edit['changed'], limit)}, and nothing has exercised this edit: no "
        f"analysed game gets another pick. {rule} on {edit['fires']} of {analyses}."
    )


def _limited(texts: Sequence[str], verbose: bool) -> Iterator[Line]:
    shown = texts if verbose else texts[:_MOST_LINES]
    yield from map(_warning, shown)
    if len(texts) > len(shown):
        yield Line(
            Styled(f"{len(texts) - len(shown)} more like these: see verbose=1 (--verbose).", "dim")
        )


def _warning(text: str) -> Line:
    return Line(Styled(text, "warn"), wrap=False)
