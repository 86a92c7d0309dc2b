"""The part of a diff that says what players get."""

from collections.abc import Iterator

from ..schema.changes import Diff, EditedRecipe
from ..schema.errors import count
from ..scoring.diff import NO_ANALYSIS, NO_RECIPE, UNSUPPORTED
from . import findings
from .blocks import BlankLine, Block, Heading, Line, Styled, Table, Text, join_limited, limited

_GAMES = {UNSUPPORTED: "marked unsupported", NO_RECIPE: "without a recipe", NO_ANALYSIS: "on a blank analysis"}
_IN_TABLES = ("lost", "changed", "gained", "right", "disagreement")


def verdict(diff: Diff) -> Styled:
    builds = diff["builds"]
    parts = [
        count(number, *words)
        for number, words in (
            (builds["crashes"], ("game crashes", "games crash")),
            (builds["lost"], ("game loses something", "games lose something")),
            (builds["changed"], ("game gets another value", "games get another value")),
            (builds["gained"], ("game gains something", "games gain something")),
            (builds["new_warnings"], ("game gets a new warning", "games get a new warning")),
            (builds["mended"], ("game is rid of a crash or a warning", "games are rid of a crash or a warning")),
        )
        if number
    ]
    text = ", ".join(parts) or (
        "builds are unknown" if builds["unknown"] else f"the same builds for all {builds['games']} analysed games"
    )
    if builds["rebuilds"] or (parts and builds["rebuilds"] == 0):
        text += f"; {builds['rebuilds']} will be offered a rebuild"
        text += ", not counting games with no analysis" * any(row["kind"] == NO_ANALYSIS for row in diff["players"])
    elif parts and not builds["unknown"]:
        text += "; the checkout cannot say who will be offered a rebuild"
    worse = f" Overall: WORSE for {count(diff['worse_games'], 'game')}." if diff["worse_games"] else ""
    return Styled(f"Players: {text}.{worse}", "bad" if worse else "bold")


def section(diff: Diff, limit: int) -> Iterator[Block]:
    """No table has more than `limit` rows."""
    names = max(3, limit // 10)
    groups: dict[tuple[str, str, str, str, bool], tuple[int, list[str]]] = {}
    for row in diff["players"]:
        key = row["patch"], row["change"], row["cause"], _GAMES.get(row["kind"], "with a recipe"), row["flagged"]
        games, packages = groups.get(key, (0, []))
        groups[key] = games + row["games"], sorted([*packages, *row["packages"]])
    rows: list[list[Text]] = []
    for (item, change, cause, which, flagged), (games, packages) in groups.items():
        verb, space, detail = change.partition(" ")
        named = f"{games} {which}: {join_limited(packages, names, games - len(packages))}"
        rows.append([item, Styled(verb.upper() + space + detail, "bad") if flagged else change, cause, named])
    others = [finding for finding in diff["worse"] if finding["kind"] not in _IN_TABLES]
    if rows or others or diff["builds"]["unknown"]:
        yield Heading("What players get", 3)
    if diff["builds"]["unknown"]:
        yield findings.builds_unknown(diff["builds"]["unknown"])
    yield from findings.lines(others[:limit], names)
    if len(others) > limit:
        yield Line(Styled(f"{len(others) - limit} more: see verbose=1 or diff.json.", "dim"))
    if rows:
        yield from limited(Table(("Part of the build", "Change", "Through", "Games"), rows), limit)
        yield from [Line(Styled("A change in capitals counts as worse.", "dim"))] * any(key[-1] for key in groups)
    yield from findings.date_hint(diff["worse"])
    yield from _recipes(diff, limit)


def _recipes(diff: Diff, limit: int) -> Iterator[Block]:
    recipes = sorted(diff["recipes"], key=lambda r: (not (r["releases"] and r["releases"]["shut_out"]), r["analysed"]))
    rows: list[list[Text]] = [
        [recipe["package"], recipe["change"] + ("" if recipe["analysed"] else ", no analysis"), _releases(recipe)]
        for recipe in recipes
    ]
    if rows:
        yield BlankLine()
        yield from limited(Table(("Recipe", "Edit", "Oldest release that uses it"), rows), limit)
    if held := diff["holdout_shut_out"]:
        yield Line(Styled(f"{count(held, 'recipe')} in the holdout shut out a release: see split=all.", "bad"))


def _releases(recipe: EditedRecipe) -> Text:
    if not (releases := recipe["releases"]):
        return "-" if recipe["change"] == "deleted" else "no release can say"
    text = releases["oldest"] or "no release does yet"
    if releases["refusal"]:
        text += f" (the newest says: {releases['refusal']})"
    if out := releases["shut_out"]:
        return Styled(f"{text}; SHUTS OUT {join_limited(out, 5)}, which could use it before", "bad")
    return text
