"""A diff, for the terminal and for a pull request comment."""

from collections.abc import Iterator

from ..schema.changes import Change, Diff, Effect, Members
from ..schema.errors import count
from ..schema.results import Verdict
from ..scoring.verdicts import format_value
from . import findings, players
from .blocks import (
    BlankLine,
    Block,
    Fold,
    Heading,
    Line,
    Styled,
    Table,
    Text,
    blank_zero,
    distinct_titles,
    join_limited,
    limited,
    moved_line,
    percent,
    points,
)
from .output import EXAMPLE

_STYLES = {"fixed": "good", "broken": "bad", "neutral": "dim"}
_COMMENT_ROWS = 100


def comment(diff: Diff) -> Iterator[Block]:
    """For a pull request."""
    yield from [Line(f"{EXAMPLE}.")] * diff["example"]
    yield from document(diff, _COMMENT_ROWS)


def document(diff: Diff, limit: int) -> Iterator[Block]:
    """No table has more than `limit` rows."""
    yield Line(players.verdict(diff))
    yield Line(verdict(diff), wrap=False)
    yield Line(Styled(f"From {findings.commit_text(diff['base'])}.", "dim"))
    yield Line(Styled(f"To {findings.head_text(diff['head'])}.", "dim"))
    if diff["analyser_changed"]:
        yield Line(Styled(findings.ANALYSER_CHANGED, "warn"))
    yield from players.section(diff, limit)
    yield Heading("How the rules score", 3)
    yield from _decisions(diff, limit)
    yield from _effects(diff)
    yield from _members("Added", diff["added"], limit)
    yield from _members("Removed or now unsupported", diff["removed"], limit)
    yield from moved_line(diff["moved_to_holdout"])
    if diff["unreadable_at_base"]:
        yield Line(
            f"Unreadable at the base, and so counted as added: {join_limited(diff['unreadable_at_base'], limit)}."
        )
    if not diff["catalog_compared"]:
        yield Line(Styled("The base revision does not hold this catalog, so only the rules are compared.", "dim"))


def verdict(diff: Diff) -> Styled:
    effect = diff["overall"]
    strict, dated = _f1_changes(effect)
    text = f"{diff['split']}: {count(effect['fixed'], 'game')} fixed, {effect['broken']} broken"
    text += f"; strict F1 {strict}, dated F1 {dated}"
    if held := diff["holdout"]["broken"] * (diff["split"] == "dev"):
        text += f"; holdout: {diff['holdout']['fixed']} fixed, {held} broken"
    if diff["added"]["games"] or diff["removed"]["games"]:
        text += f"; {diff['added']['games']} added, {diff['removed']['games']} removed"
    return Styled(text, "bad" if held or effect["broken"] else "bold")


def _decisions(diff: Diff, limit: int) -> Iterator[Block]:
    if not diff["by_patch"]:
        return
    cells: list[list[Text]] = [
        [row["patch"], blank_zero(row["fixed"], "good"), blank_zero(row["broken"], "bad"), blank_zero(row["neutral"])]
        for row in diff["by_patch"]
    ]
    yield from limited(Table(("Patch", "Fixed", "Broken", "Neither"), cells, (1, 2, 3)), limit)
    titles = distinct_titles(diff["games"])
    changes: list[list[Text]] = [
        [titles[game["package"]], change["decision"], change_text(change), game["cause"]]
        for game in diff["games"]
        for change in game["changes"]
    ]
    table = Table(("Game", "Decision", "Change", "Cause"), changes)
    yield Fold(count(len(diff["games"]), "game") + " changed", list(limited(table, limit)))
    if named := [
        f"{titles[game['package']]} ({', '.join(game['by_name'])})" for game in diff["games"] if game["by_name"]
    ]:
        text = "Fixed by a rule that reads the game's package name or label, which may help no other game"
        yield Line(Styled(f"{text}: {join_limited(named, limit)}.", "warn"))
    yield BlankLine()


def _f1_changes(effect: Effect) -> tuple[str, str]:
    before, after = effect["before"], effect["after"]
    return points(after["strict_f1"] - before["strict_f1"]), points(after["dated_f1"] - before["dated_f1"])


def change_text(change: Change) -> Styled:
    def state(side: Verdict | None) -> str:
        if not side:
            return "absent"
        if side["outcome"] == "newer":
            return f"{'missed' if side['got'] is None else 'extra'} (newer)"
        values = [
            format_value(value) for value in (side["got"], side["want"]) if value is not None and value is not True
        ]
        both = change["before"] and change["after"] and change["before"]["outcome"] == change["after"]["outcome"]
        return f"{side['outcome']} ({', wanted '.join(dict.fromkeys(values))})" if both and values else side["outcome"]

    word = "" if change["effect"] == "neutral" else f"{change['effect']}: "
    return Styled(f"{word}{state(change['before'])} to {state(change['after'])}", _STYLES[change["effect"]])


def _effects(diff: Diff) -> Iterator[Block]:
    split, holdout = diff["split"], diff["holdout"]
    effects = {f"{split}: catalog edits": diff["catalog"], f"{split}: rule edits": diff["rules"]}
    if diff["catalog"]["changed"] and diff["rules"]["changed"]:
        effects[f"{split}: both"] = diff["overall"]
    if diff["own_games"] != diff["overall"]:
        effects[f"{split}: with added, removed and moved games"] = diff["own_games"]
    if split != "holdout":
        effects["holdout"] = holdout
    rows: list[list[Text]] = []
    for name, effect in effects.items():
        before, after = effect["before"], effect["after"]
        pairs = ((before["strict_f1"], after["strict_f1"]), (before["dated_f1"], after["dated_f1"]))
        f1 = [f"{percent(old)} to {percent(new)}" if old != new else percent(new) for old, new in pairs]
        games = str(after["games"]) if before["games"] == after["games"] else f"{before['games']} to {after['games']}"
        rows.append([name, games, blank_zero(effect["fixed"], "good"), blank_zero(effect["broken"], "bad"), *f1])
    yield Table(("Effect on", "Games", "Fixed", "Broken", "Strict F1", "Dated F1"), rows, range(1, 6))
    yield BlankLine()
    yield Line("The change touched the holdout." if holdout["touched"] else "The change did not touch the holdout.")


def _members(title: str, members: Members, limit: int) -> Iterator[Block]:
    if members["games"]:
        names = join_limited(members["packages"], limit, members["games"] - len(members["packages"]))
        yield Line(f"{title} ({members['games']}): {names}.")
