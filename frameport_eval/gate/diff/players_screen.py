"""The part of a diff that says what players get."""

import sys
from collections.abc import Iterator, Sequence

from frameport_eval.core.output.blocks import BlankLine, Block, Heading, Line, Styled, Table, Text
from frameport_eval.core.wording import count, join_limited
from frameport_eval.gate import wording
from frameport_eval.gate.rebuilds import without_revisions

from .model import BuildChangeGroup, Diff, EditedRecipe
from .players import NO_ANALYSIS, NO_RECIPE, UNSUPPORTED

_GAMES = {
    UNSUPPORTED: "marked unsupported",
    NO_RECIPE: "without a recipe",
    NO_ANALYSIS: "on a sketch",
}
_IN_TABLES = ("lost", "changed", "gained", "removed", "unremoved", "right", "disagreement")
NOT_TAKEN = {
    "older": "the newest KEEPS ITS BUNDLED RECIPE, whose date is later",
    "skipped": "the newest's loader skips it",
    "not downloaded": "no app downloads a file of this name",
}


def verdict(diff: Diff) -> Styled:
    builds = diff["builds"]
    effects = [
        count(number, *words)
        for number, words in (
            (builds["crashes"], ("game crashes", "games crash")),
            (builds["lost"], ("game loses something", "games lose something")),
            (builds["changed"], ("game gets another value", "games get another value")),
            (builds["gained"], ("game gains something", "games gain something")),
            (builds["new_warnings"], ("game gets a new warning", "games get a new warning")),
            (
                builds["mended"],
                ("game is rid of a crash or a warning", "games are rid of a crash or a warning"),
            ),
        )
        if number
    ]
    text = ", ".join(effects) or _unchanged_text(diff)
    if updated := len(diff["code"]["updates"]):
        text += (
            f"{', and' if effects else ', but'} {count(updated, 'patch is', 'patches are')} updated"
        )
    if builds["sketch_rebuilds"]:
        sketches = count(builds["sketch_rebuilds"], "game on a sketch", "games on a sketch")
        text += f"; {count(builds['rebuilds'] or 0, 'analysed game')} and {sketches} will be offered a rebuild"
    elif builds["rebuilds"] or (effects and builds["rebuilds"] == 0):
        text += f"; {builds['rebuilds']} will be offered a rebuild"
    elif effects:
        text += "; the checkout cannot say who will be offered a rebuild"
    worse = (
        f" Overall: WORSE for {count(diff['worse_games'], 'game')}." if diff["worse_games"] else ""
    )
    return Styled(f"Players: {text}.{worse}", "bad" if worse else "bold")


def _unchanged_text(diff: Diff) -> str:
    builds = diff["builds"]
    compared = []
    if builds["games"]:
        compared.append(count(builds["games"], "analysed game"))
    if builds["sketches"]:
        compared.append(count(builds["sketches"], "sketch", "sketches"))
    if compared:
        return f"the same builds for all {' and '.join(compared)}"
    return "builds are unknown" if builds["unknown"] else "no build was compared"


def section(diff: Diff, limit: int) -> Iterator[Block]:
    """Yield what players get, with at most `limit` rows in a table."""
    names = max(3, limit // 10)
    rows = _change_rows(diff["players"], names)
    others = [
        finding
        for finding in diff["worse"]
        if finding["kind"] not in _IN_TABLES or finding["release"]
    ]
    if rows or others or diff["builds"]["unknown"]:
        yield Heading("What players get", 3)
    if diff["builds"]["unknown"]:
        yield wording.builds_unknown_line(diff["builds"]["unknown"])
    yield from wording.finding_lines(others[:limit], names)
    if len(others) > limit:
        yield Line(Styled(f"{len(others) - limit} more: see verbose=1 or diff.json.", "dim"))
    if rows:
        yield from limited(
            Table(("Part of the build", "Change", "Caused by", "Games"), rows), limit
        )
    if any(row["flagged"] for row in diff["players"]):
        yield Line(Styled("A change in capitals counts as worse.", "dim"))
    yield from wording.undo_lines(diff["undo"], verbose=limit == sys.maxsize)
    for table in (_rebuilds_table(diff, names), _analyses_table(diff, names), _recipes_table(diff)):
        if table.rows:
            yield BlankLine()
            yield from limited(table, limit)
    yield from _contradictions(diff, limit)


def _change_rows(groups: Sequence[BuildChangeGroup], names: int) -> list[list[Text]]:
    merged: dict[tuple[str, Text, str, str], list[BuildChangeGroup]] = {}
    for group in groups:
        key = (
            group["patch"],
            _change_text(group),
            group["cause"],
            _GAMES.get(group["kind"], "with a recipe"),
        )
        merged.setdefault(key, []).append(group)
    rows: list[list[Text]] = []
    for (item, change, cause, which), alike in merged.items():
        games = sum(group["games"] for group in alike)
        packages = sorted(package for group in alike for package in group["packages"])
        rows.append(
            [
                item,
                change,
                cause,
                f"{games} {which}: {join_limited(packages, names, games - len(packages))}",
            ]
        )
    return rows


def _change_text(group: BuildChangeGroup) -> Text:
    verb, _, detail = group["change"].partition(" ")
    if group["value"]:
        detail = f"(was {group['value']})" if verb == "lost" else f"({group['value']})"
    if group["removal"] == "dropped":
        verb = "no longer removed"
    elif group["removal"] == "added":
        verb = "now removed" if verb == "unchanged" else f"now removed, so {verb}"
    if not group["certain"]:
        verb = "may be lost"
    if group["flagged"]:
        return Styled(f"{verb.upper()} {detail}".strip(), "bad")
    return f"{verb} {detail}".strip()


def _rebuilds_table(diff: Diff, names: int) -> Table:
    """Tabulate why rebuilds are offered, unless the table of changes has every cause."""
    causes = without_revisions(diff["rebuild_causes"])
    changed = {f"{row['patch']}: {row['change'].partition(' ')[0]}" for row in diff["players"]}
    rows: list[list[Text]] = []
    if any(one["cause"] not in changed for one in causes):
        for one in causes:
            named = join_limited(
                [*one["packages"], *one["sketches"]], names, one["games"] - len(one["packages"])
            )
            on_sketch = f" and {len(one['sketches'])} on a sketch" if one["sketches"] else ""
            rows.append([one["cause"], f"{one['games']}{on_sketch}: {named}"])
    return Table(("Why a rebuild is offered", "Games"), rows)


def _analyses_table(diff: Diff, names: int) -> Table:
    rows: list[list[Text]] = []
    for one in diff["analyses"]:
        how = (
            f"differs in {join_limited(one['facts'], 2 * names)}" if one["facts"] else one["change"]
        )
        effect = {
            "new": "now built on it",
            "gone": "no longer built on it",
            "different": "no change",
        }[one["change"]]
        if diff["builds"]["unknown"]:
            effect = "unknown"
        rows.append([one["package"], how, join_limited(one["build"], 2 * names) or effect])
    return Table(("Game", "Its analysis", "What that did to its build"), rows)


def _recipes_table(diff: Diff) -> Table:
    recipes = sorted(
        diff["recipes"],
        key=lambda r: (not (r["releases"] and r["releases"]["shut_out"]), r["analysed"]),
    )
    by_reason: dict[str, list[EditedRecipe]] = {}
    for recipe in recipes:
        by_reason.setdefault(_oldest_text(recipe), []).append(recipe)
    rows: list[list[Text]] = []
    for reason, alike in by_reason.items():
        for index, recipe in enumerate(alike):
            problems = list(_release_problems(recipe))
            text = "; ".join(["as above" if index and " " in reason else reason, *problems])
            rows.append(
                [recipe["package"], _edit_text(recipe), Styled(text, "bad" if problems else "")]
            )
    return Table(("Recipe", "Edit", "Oldest release that accepts it"), rows)


def _edit_text(recipe: EditedRecipe) -> str:
    text: str = "replaced by a share" if recipe["share"] else recipe["change"]
    if not recipe["analysed"]:
        text += ", no analysis"
    if recipe["lists"]:
        text += f": {', '.join(recipe['lists'])}"
    if recipe["vanished"]:
        text += f"; no longer has {', '.join(recipe['vanished'])}"
    return text


def _oldest_text(recipe: EditedRecipe) -> str:
    releases = recipe["releases"]
    if not releases:
        return "-" if recipe["change"] == "deleted" else "no release can say"
    if releases["oldest"]:
        return releases["oldest"] + (
            f" (before it: {releases['needs']})" if releases["needs"] else ""
        )
    return f"waits for the next release (the newest says: {releases['refusal']})"


def _release_problems(recipe: EditedRecipe) -> Iterator[str]:
    if recipe["newest"] in NOT_TAKEN:
        yield NOT_TAKEN[recipe["newest"]]
    if recipe["releases"] and recipe["releases"]["shut_out"]:
        tags = recipe["releases"]["shut_out"]
        which = f"{tags[0]} to {tags[-1]}" if len(tags) > 1 else tags[0]
        yield f"SHUTS OUT {which}, which could use it before"


def _contradictions(diff: Diff, limit: int) -> Iterator[Block]:
    if diff["contradictions"]:
        yield Heading("Recipes with no analysis that a rule now contradicts (not scored)", 3)
    for one in diff["contradictions"]:
        number = len(one["packages"])
        if one["how"] == "fires":
            text = f"now fires for {count(number, 'game whose recipe removes', 'games whose recipes remove')} it"
        else:
            text = f"no longer applies to {count(number, 'game whose recipe lists', 'games whose recipes list')} it"
        yield Line(f"- {one['patch']} {text}: {join_limited(one['packages'], limit)}")


def limited(table: Table, limit: int) -> Iterator[Table | Line]:
    """Yield the first rows of a table of `diff`, and a line that counts the rest."""
    yield table._replace(rows=table.rows[:limit])
    if len(table.rows) > limit:
        yield Line(
            Styled(
                f"{count(len(table.rows) - limit, 'more row')}: see verbose=1 or diff.json.", "dim"
            )
        )
