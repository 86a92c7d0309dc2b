"""A diff, for the terminal and for a pull request comment."""

from collections.abc import Iterator

from ..errors import count
from ..results import Change, Diff, Effect, Members, Verdict
from ..scoring.verdicts import format_value
from .blocks import (
    Block,
    Fold,
    Gap,
    Heading,
    Line,
    Styled,
    Table,
    Text,
    blank_zero,
    moved_line,
    percent,
    points,
    some,
)

_STYLES = {"fixed": "good", "broken": "bad", "neutral": "dim"}
_KINDS = {
    "default": "with a recipe, as a default",
    "inherited": "with a recipe, inherited",
    "PC VR": "with a recipe, as a PC VR pick",
    "listed": "whose recipe needs it",
    "unsupported": "marked unsupported",
    "no recipe": "without a recipe",
}


def document(diff: Diff, most: int) -> Iterator[Block]:
    """No table has more than `most` rows."""
    yield Line(verdict(diff), wrap=False)
    base = diff["base"]
    yield Line(Styled(f'Against {base["commit"][:8]} of {base["date"]}, "{base["subject"]}".', "dim"))
    yield Gap()
    if rows := diff["by_patch"]:
        cells: list[list[Text]] = [
            [
                row["patch"],
                blank_zero(row["fixed"], "good"),
                blank_zero(row["broken"], "bad"),
                blank_zero(row["neutral"]),
            ]
            for row in rows
        ]
        yield from _limited(Table(("Patch", "Fixed", "Broken", "Neither"), cells, (1, 2, 3)), most)
        changes: list[list[Text]] = [
            [game["title"], change["decision"], _story(change), game["cause"]]
            for game in diff["games"]
            for change in game["changes"]
        ]
        table = Table(("Game", "Decision", "Change", "Cause"), changes)
        yield Fold(count(len(diff["games"]), "game") + " changed", list(_limited(table, most)))
    yield from _players(diff, most)
    yield from _effects(diff)
    yield from _members("Added", diff["added"], most)
    yield from _members("Removed or now unsupported", diff["removed"], most)
    yield from moved_line(diff["moved_to_holdout"])
    if diff["unreadable_at_base"]:
        yield Line(f"Unreadable at the base, and so counted as added: {some(diff['unreadable_at_base'], most)}.")
    if not diff["catalog_compared"]:
        yield Line(Styled("The base revision does not hold this catalog, so only the rules are compared.", "dim"))


def verdict(diff: Diff) -> Styled:
    effect = diff["overall"]
    strict, dated = _f1_changes(effect)
    text = f"{diff['split']}: {count(effect['fixed'], 'game')} fixed, {effect['broken']} broken"
    text += f"; strict F1 {strict}, dated F1 {dated}"
    if held := diff["holdout"]["broken"] * (diff["split"] == "dev"):
        text += f"; holdout: {diff['holdout']['fixed']} fixed, {held} broken"
    if lost := [row for row in diff["players"] if row["flagged"]]:
        patch, change, others = lost[0]["patch"], lost[0]["change"], len({row["patch"] for row in lost}) - 1
        rows = [row for row in diff["players"] if (row["patch"], row["change"]) == (patch, change)]
        games, flagged = sum(row["games"] for row in rows), sum(row["games"] for row in rows if row["flagged"])
        what = f"{count(games, 'game loses', 'games lose')} {patch}"
        what = what if change == "lost" else f"{patch} is {change} for {count(games, 'game')}"
        text += f"; WARNING: {what} ({flagged} with a recipe)"
        text += f", and {count(others, 'more pick')}" if others else ""
    if diff["added"]["games"] or diff["removed"]["games"]:
        text += f"; {diff['added']['games']} added, {diff['removed']['games']} removed"
    return Styled(text, "bad" if lost or held or effect["broken"] else "bold")


def _f1_changes(effect: Effect) -> tuple[str, str]:
    before, after = effect["before"], effect["after"]
    return points(after["strict_f1"] - before["strict_f1"]), points(after["dated_f1"] - before["dated_f1"])


def _story(change: Change) -> Styled:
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


def _limited(table: Table, most: int) -> Iterator[Table | Line]:
    yield table._replace(rows=table.rows[:most])
    if len(table.rows) > most:
        yield Line(Styled(f"{count(len(table.rows) - most, 'more row')}: see verbose=1 or diff.json.", "dim"))


def _players(diff: Diff, most: int) -> Iterator[Block]:
    yield Heading("What players get", 3)
    rows: list[list[Text]] = [
        [
            row["patch"],
            Styled(row["change"].upper(), "bad") if row["flagged"] else row["change"],
            f"{count(row['games'], 'game')} {_KINDS[row['kind']]}",
            some(row["packages"], max(2, most // 10), row["games"] - len(row["packages"])),
        ]
        for row in diff["players"]
    ]
    yield from (
        _limited(Table(("Pick", "Change", "For", "Games"), rows), most) if rows else [Line("The same as before.")]
    )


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
    yield Gap()
    yield Table(("Effect on", "Games", "Fixed", "Broken", "Strict F1", "Dated F1"), rows, range(1, 6))
    yield Gap()
    yield Line("The change touched the holdout." if holdout["touched"] else "The change did not touch the holdout.")


def _members(title: str, members: Members, most: int) -> Iterator[Block]:
    if members["games"]:
        names = some(members["packages"], most, members["games"] - len(members["packages"]))
        yield Line(f"{title} ({members['games']}): {names}.")
