"""The part of a diff that says what players get."""

import sys
from collections.abc import Iterator, Sequence

from frameport_eval.core.output.blocks import BlankLine, Block, Heading, Line, Styled, Table, Text
from frameport_eval.core.wording import count, join_limited
from frameport_eval.gate import wording
from frameport_eval.gate.model import FindingGroup, RebuildCause
from frameport_eval.gate.rebuilds import without_revisions

from . import edits_screen
from .model import BuildChangeGroup, BuildCounts, Diff
from .players import NO_ANALYSIS, NO_RECIPE, UNSUPPORTED
from .tables import limited

_WHICH_GAMES = {
    UNSUPPORTED: "marked unsupported",
    NO_RECIPE: "without a recipe",
    NO_ANALYSIS: "on a sketch",
}
# The kinds of finding that the tables of builds and of decisions show.
_IN_TABLES = ("lost", "changed", "gained", "removed", "unremoved", "right", "disagreement")


def headline(diff: Diff) -> Styled:
    """Return the line that sums up what players get, and whether that is worse."""
    builds = diff["builds"]
    effects = _effects(builds)
    text = ", ".join(effects) if effects else _unchanged_text(builds)
    updates = diff["code"]["updates"]
    if updates:
        conjunction = "and" if effects else "but"
        text += f", {conjunction} {count(len(updates), 'patch is', 'patches are')} updated"
    text += _rebuilds_clause(builds, has_effects=bool(effects))
    if diff["worse_games"]:
        games = count(diff["worse_games"], "game")
        return Styled(f"Players: {text}. Overall: WORSE for {games}.", "bad")
    return Styled(f"Players: {text}.", "bold")


def _effects(builds: BuildCounts) -> list[str]:
    """List a clause for each way in which some builds differ."""
    rid = "rid of a crash or a warning"
    clauses = [
        (builds["crashes"], "game crashes", "games crash"),
        (builds["lost"], "game loses something", "games lose something"),
        (builds["changed"], "game gets another value", "games get another value"),
        (builds["gained"], "game gains something", "games gain something"),
        (builds["new_warnings"], "game gets a new warning", "games get a new warning"),
        (builds["mended"], f"game is {rid}", f"games are {rid}"),
    ]
    return [count(number, singular, plural) for number, singular, plural in clauses if number]


def _unchanged_text(builds: BuildCounts) -> str:
    compared = []
    if builds["games"]:
        compared.append(count(builds["games"], "analysed game"))
    if builds["sketches"]:
        compared.append(count(builds["sketches"], "sketch", "sketches"))
    if compared:
        return f"the same builds for all {' and '.join(compared)}"
    return "builds are unknown" if builds["unknown"] else "no build was compared"


def _rebuilds_clause(builds: BuildCounts, has_effects: bool) -> str:
    """Say how many games are offered a rebuild. If none is, say so only where builds differ."""
    rebuilds = builds["rebuilds"]
    if rebuilds is None:
        return "; the checkout cannot say who will be offered a rebuild" if has_effects else ""
    if builds["sketch_rebuilds"]:
        analysed = count(rebuilds, "analysed game")
        sketches = count(builds["sketch_rebuilds"], "game on a sketch", "games on a sketch")
        return f"; {analysed} and {sketches} will be offered a rebuild"
    if rebuilds or has_effects:
        return f"; {rebuilds} will be offered a rebuild"
    return ""


def section(diff: Diff, limit: int) -> Iterator[Block]:
    """Yield what players get, with at most `limit` rows in a table."""
    most_names = max(3, limit // 10)
    unknown = diff["builds"]["unknown"]
    changes = _changes_table(diff["players"], most_names)
    findings = [finding for finding in diff["worse"] if not _is_in_a_table(finding)]

    if changes.rows or findings or unknown:
        yield Heading("What players get", 3)
    if unknown:
        yield wording.builds_unknown_line(unknown)
    yield from wording.finding_lines(findings[:limit], most_names)
    if len(findings) > limit:
        yield Line(Styled(f"{len(findings) - limit} more: see verbose=1 or diff.json.", "dim"))
    if changes.rows:
        yield from limited(changes, limit)
    if any(group["flagged"] for group in diff["players"]):
        yield Line(Styled("A change in capitals counts as worse.", "dim"))
    yield from wording.undo_lines(diff["undo"], verbose=limit == sys.maxsize)

    tables = [
        _rebuilds_table(diff, most_names),
        edits_screen.analyses_table(diff, 2 * most_names),
        edits_screen.recipes_table(diff["recipes"]),
    ]
    for table in tables:
        if table.rows:
            yield BlankLine()
            yield from limited(table, limit)
    yield from edits_screen.contradiction_lines(diff["contradictions"], limit)


def _is_in_a_table(finding: FindingGroup) -> bool:
    return finding["kind"] in _IN_TABLES and not finding["release"]


def _changes_table(groups: Sequence[BuildChangeGroup], most_names: int) -> Table:
    """Tabulate the changes to builds. Groups that would read alike share a row."""
    merged: dict[tuple[str, Text, str, str], list[str]] = {}
    for group in groups:
        which = _WHICH_GAMES.get(group["kind"], "with a recipe")
        key = (group["patch"], _change_text(group), group["cause"], which)
        merged.setdefault(key, []).extend(group["packages"])
    rows = []
    for (item, change, cause, which), packages in merged.items():
        names = join_limited(sorted(packages), most_names)
        rows.append([item, change, cause, f"{len(packages)} {which}: {names}"])
    return Table(("Part of the build", "Change", "Caused by", "Games"), rows)


def _change_text(group: BuildChangeGroup) -> Text:
    """Return a change in words, such as "LOST (was 0.8)". A finding is in capitals."""
    verb, _, detail = group["change"].partition(" ")
    if group["value"]:
        detail = f"(was {group['value']})" if verb == "lost" else f"({group['value']})"
    if not group["certain"]:
        verb = "may be lost"
    elif group["removal"] == "dropped":
        verb = "no longer removed"
    elif group["removal"] == "added":
        verb = "now removed" if verb == "unchanged" else f"now removed, so {verb}"
    if group["flagged"]:
        return Styled(f"{verb.upper()} {detail}".strip(), "bad")
    return f"{verb} {detail}".strip()


def _rebuilds_table(diff: Diff, most_names: int) -> Table:
    """Tabulate why rebuilds are offered. Give no rows if the table of changes shows every cause."""
    header = ("Why a rebuild is offered", "Games")
    causes = without_revisions(diff["rebuild_causes"], diff["code"]["updates"])
    shown = set()
    for group in diff["players"]:
        verb = group["change"].partition(" ")[0]
        shown.add(f"{group['patch']}: {verb}")
    if all(cause["cause"] in shown for cause in causes):
        return Table(header, [])
    return Table(header, [[cause["cause"], _rebuilt_games(cause, most_names)] for cause in causes])


def _rebuilt_games(cause: RebuildCause, most_names: int) -> str:
    names = join_limited([*cause["packages"], *cause["sketches"]], most_names)
    if cause["sketches"]:
        return f"{cause['games']} and {len(cause['sketches'])} on a sketch: {names}"
    return f"{cause['games']}: {names}"
