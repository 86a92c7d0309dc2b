"""The part of a diff that says how the rules score."""

import sys
from collections.abc import Iterator, Mapping, Sequence

from frameport_eval.core.output.blocks import (
    BlankLine,
    Block,
    Fold,
    Heading,
    Line,
    Styled,
    Table,
    Text,
    blank_zero,
    figures_table,
)
from frameport_eval.core.wording import count, distinct_titles, join_limited, percent, points
from frameport_eval.score.decisions import EFFECT_STYLES, change_text, has_effect
from frameport_eval.score.screen import moved_line

from .model import ChangedGame, Diff, Effect, Members, PatchChange
from .tables import limited

_FIXED_BY_NAME = (
    "Fixed by a rule that reads the game's package name or label, which may help no other game"
)


def headline(diff: Diff) -> Styled:
    """Return the line that sums up the scores. It adds the holdout if a game there broke."""
    effect = diff["overall"]
    strict = points(effect["after"]["strict_f1"] - effect["before"]["strict_f1"])
    dated = points(effect["after"]["dated_f1"] - effect["before"]["dated_f1"])
    text = f"{diff['split']}: {count(effect['fixed'], 'game')} fixed, {effect['broken']} broken"
    text += f"; strict F1 {strict}, dated F1 {dated}"
    style = "bad" if effect["broken"] else "bold"
    holdout = diff["holdout"]
    if diff["split"] == "dev" and holdout["broken"]:
        text += f"; holdout: {holdout['fixed']} fixed, {holdout['broken']} broken"
        style = "bad"
    if diff["added"]["games"] or diff["removed"]["games"]:
        text += f"; {diff['added']['games']} added, {diff['removed']['games']} removed"
    return Styled(text, style)


def broken_line(games: Sequence[ChangedGame], limit: int) -> Iterator[Line]:
    """Yield one line that names the broken games, if there are any."""
    titles = distinct_titles(games)
    broken = [titles[game["package"]] for game in games if has_effect(game["changes"], "broken")]
    if broken:
        yield Line(Styled(f"Broken: {join_limited(broken, limit)}.", "bad"))


def section(diff: Diff, limit: int) -> Iterator[Block]:
    """Yield the tables of scores, and the games that came, went or moved."""
    verbose = limit == sys.maxsize
    if verbose or _code_moved_a_score(diff):
        yield Heading("How the rules score", 3)
        if diff["by_patch"]:
            yield from limited(_patches_table(diff["by_patch"]), limit)
            yield from _changed_games(diff["games"], limit)
            yield BlankLine()
        yield _effects_table(diff)
        yield BlankLine()
        if diff["holdout"]["touched"]:
            yield Line("The change touched the holdout.")
        else:
            yield Line("The change did not touch the holdout.")
    yield from _members_line("Added", diff["added"], limit)
    yield from _members_line("Removed or now unsupported", diff["removed"], limit)
    yield from moved_line(diff["moved_to_holdout"])


def _code_moved_a_score(diff: Diff) -> bool:
    """Whether the rules or the analyses changed a decision, rather than only recipe edits."""
    if diff["rules"]["changed"] or diff["analyses_effect"]["changed"]:
        return True
    return bool(diff["holdout"]["fixed"] or diff["holdout"]["broken"])


def _patches_table(patches: Sequence[PatchChange]) -> Table:
    rows = []
    for change in patches:
        fixed = blank_zero(change["fixed"], "good")
        broken = blank_zero(change["broken"], "bad")
        rows.append([change["patch"], fixed, broken, blank_zero(change["neutral"])])
    return figures_table(("Patch", "Fixed", "Broken", "Changed, no better or worse"), rows)


def _changed_games(games: Sequence[ChangedGame], limit: int) -> Iterator[Block]:
    """Yield the folded table of decisions, and a warning about games that were fixed by name."""
    titles = distinct_titles(games)
    table = _decisions_table(games, titles, most_names=max(3, limit // 4))
    yield Fold(f"{count(len(games), 'game')} changed", list(limited(table, limit)))
    by_name = []
    for game in games:
        if game["by_name"]:
            by_name.append(f"{titles[game['package']]} ({', '.join(game['by_name'])})")
    if by_name:
        yield Line(Styled(f"{_FIXED_BY_NAME}: {join_limited(by_name, limit)}.", "warn"))


def _decisions_table(
    games: Sequence[ChangedGame], titles: Mapping[str, str], most_names: int
) -> Table:
    """Tabulate each changed decision once, with its games: broken, then fixed, then neutral."""
    alike: dict[tuple[str, Styled, str], list[str]] = {}
    for effect in EFFECT_STYLES:
        for game in games:
            changes = [change for change in game["changes"] if change["effect"] == effect]
            for change in changes:
                key = (change["decision"], change_text(change), game["cause"])
                alike.setdefault(key, []).append(titles[game["package"]])
    rows: list[list[Text]] = []
    for (decision, text, cause), names in alike.items():
        rows.append([decision, text, cause, f"{len(names)}: {join_limited(names, most_names)}"])
    return Table(("Decision", "Change", "Caused by", "Games"), rows)


def _effects_table(diff: Diff) -> Table:
    """Tabulate the effect of each cause, leaving out the rows that would add nothing."""
    split = diff["split"]
    effects = {}
    if diff["catalog"]["changed"]:
        effects[f"{split}: catalog edits"] = diff["catalog"]
    effects[f"{split}: rule edits"] = diff["rules"]
    if diff["analyses_effect"]["changed"]:
        effects[f"{split}: changed analyses"] = diff["analyses_effect"]
    causes = [name for name, effect in effects.items() if effect["changed"]]
    if len(causes) > 1:
        effects[f"{split}: together"] = diff["overall"]
    if diff["own_games"] != diff["overall"]:
        effects[f"{split}: with added, removed and moved games"] = diff["own_games"]
    if split != "holdout":
        effects["holdout"] = diff["holdout"]
    rows = [_effect_row(name, effect) for name, effect in effects.items()]
    return figures_table(("Effect on", "Games", "Fixed", "Broken", "Strict F1", "Dated F1"), rows)


def _effect_row(name: str, effect: Effect) -> list[Text]:
    before = effect["before"]
    after = effect["after"]
    games = str(after["games"])
    if before["games"] != after["games"]:
        games = f"{before['games']} to {after['games']}"
    return [
        name,
        games,
        blank_zero(effect["fixed"], "good"),
        blank_zero(effect["broken"], "bad"),
        _f1_text(before["strict_f1"], after["strict_f1"]),
        _f1_text(before["dated_f1"], after["dated_f1"]),
    ]


def _f1_text(before: float, after: float) -> str:
    return percent(after) if before == after else f"{percent(before)} to {percent(after)}"


def _members_line(title: str, members: Members, limit: int) -> Iterator[Line]:
    """Yield one line that names the games which joined or left the scored ones, if any did."""
    if members["games"]:
        unnamed = members["games"] - len(members["packages"])
        names = join_limited(members["packages"], limit, unnamed)
        yield Line(f"{title} ({members['games']}): {names}.")
