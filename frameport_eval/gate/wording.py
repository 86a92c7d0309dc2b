"""Findings, in the words that `diff`, `check` and `accept` share."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence

from frameport_eval.core.output.blocks import Line, Styled
from frameport_eval.core.wording import count, join_limited

from .model import Coverage, FindingGroup, RebuildCause
from .verdict.findings import FindingType

NAMED_GAMES = 10  # for each finding, unless verbose

_MOST_IN_SUMMARY = 3  # findings, causes or games in one line of a pass, unless verbose
_GAMES_IN_SUMMARY = 2  # for each finding in such a line
_MOST_UNDO_LINES = 5  # unless verbose
_MOST_SILENCED_RULES = 5
_CAUSE_CLAUSES = {
    None: "",
    "rules": ", through the rules or the engine",
    "analyses": ", through a changed analyser",
    "recipe": ", through a recipe edit",
    "rules and analyses": ", through the rules and a new analysis",
    "rules and recipe": ", through the rules and a recipe edit",
    "analyses and recipe": ", through a new analysis and a recipe edit",
    "rules, analyses and recipe": ", through the rules, a new analysis and a recipe edit",
    "release": ", though today's code keeps it as it was",
}
_PLURALS = {
    "its analysis is gone": "their analyses are gone",
    "its recipe is gone": "their recipes are gone",
}


def sentence(finding: FindingGroup, limit: int) -> str:
    """Describe a finding, naming at most `limit` of its games."""
    text = _statement(finding)
    if finding["release"]:
        text = f"on {finding['release']}, {text}"
    if not finding["games"]:
        return text
    unnamed = finding["games"] - len(finding["packages"])
    return f"{text}: {join_limited(finding['packages'], limit, unnamed)}"


def _cause(finding: FindingGroup) -> str:
    """Return the clause that names a finding's cause, with its comma, or ""."""
    if finding["fresh_install"]:
        return ", as a fresh install can no longer use the recipe"
    if finding["type"] == FindingType.FIRST_RECIPE:
        return ", through a first recipe"
    if finding["type"] == FindingType.UNPROTECTED and finding["cause"] == "analyses":
        return ", through a new analysis"
    return _CAUSE_CLAUSES[finding["cause"]]


def _statement(finding: FindingGroup) -> str:
    """Say what happened, to how many games, and why."""
    number = finding["games"]
    games = count(number, "game")
    item = finding["item"]
    detail = finding["detail"]
    cause = _cause(finding)
    by_analyser = cause if finding["cause"] == "analyses" else ""
    match finding["kind"]:
        case "crash" if detail:
            return f"the engine raises for {games}, {detail} ({item})"
        case "crash":
            return f"the engine raises for {games} ({item})"
        case "unknown" if number:
            return f"the builds of {games} can no longer be checked ({item})"
        case "unknown":
            return f"nothing can be compared, as {item}"
        case "warning":
            return f'{count(number, "game gets", "games get")} the new warning "{item}"'
        case "retired" if detail:
            return f"the patch {item} is deleted or renamed, though {detail}"
        case "retired":
            return f"the patch {item} is deleted or renamed"
        case "lost" if not finding["certain"]:
            return f"{games} with no analysis may lose {item}{cause}"
        case "lost":
            return f"{count(number, 'game loses', 'games lose')} {item}{cause}"
        case "gained":
            return f"{count(number, 'game gains', 'games gain')} {item} {detail}".strip() + cause
        case "changed":
            return f"{item} changes {detail}".strip() + f" for {games}{cause}"
        case "removed":
            return f"{item} is now removed for {games}{cause}"
        case "unremoved":
            return f"{item} is no longer removed for {games}{cause}"
        case "missed":
            miss = count(number, "game misses", "games miss")
            return f"{miss} the change to {item}, as the bundled recipe is newer"
        case "right":
            return f"{games} lost the right decision {item}{by_analyser}"
        case "disagreement":
            return f"{games} gained the real disagreement {detail} {item}{by_analyser}"
        case "doubt":
            return f"{item} ({detail}), through a recipe edit"
        case "unscored":
            reason = item if number == 1 else _PLURALS[item]
            return f"{games} no longer scored, as {reason}"
        case "deleted":
            return f"{count(number, 'recipe was', 'recipes were')} deleted"


def finding_lines(findings: Iterable[FindingGroup], limit: int) -> Iterator[Line]:
    """Yield a bullet for each finding. One that fails nothing is dimmed, and says so."""
    for finding in findings:
        text = sentence(finding, limit)
        if not finding["allowed"]:
            yield Line(f"- {text}")
        elif finding["type"] == FindingType.OLD_CRASH:
            yield Line(Styled(f"- no failure: {text}", "dim"))
        else:
            yield Line(Styled(f"- allowed: {text}", "dim"))


def summary_line(title: str, findings: Sequence[FindingGroup], verbose: bool) -> Iterator[Line]:
    """Yield one line that sums some findings up, if there are any."""
    if verbose:
        named = [sentence(finding, sys.maxsize) for finding in findings]
    else:
        named = [sentence(finding, _GAMES_IN_SUMMARY) for finding in findings[:_MOST_IN_SUMMARY]]
    if len(findings) > len(named):
        named.append(f"and {len(findings) - len(named)} more, which diff lists")
    if named:
        yield Line(Styled(f"{title}: {'; '.join(named)}.", "warn"), wrap=False)


def rebuilds_line(causes: Sequence[RebuildCause], verbose: bool) -> Iterator[Line]:
    """Yield one line that says who is offered a rebuild and why, if anyone is."""
    packages: set[str] = set()
    for cause in causes:
        packages.update(cause["packages"], cause["sketches"])
    if not packages:
        return
    limit = sys.maxsize if verbose else _MOST_IN_SUMMARY
    offered = count(len(packages), "game is", "games are")
    why = join_limited([cause["cause"] for cause in causes], limit)
    names = join_limited(sorted(packages), limit)
    yield Line(f"{offered} offered a rebuild ({why}): {names}.", wrap=False)


def wiped_notes_line(wiped: Mapping[str, Sequence[str]], limit: int) -> Iterator[Line]:
    """Yield one line that names the games whose notes a player's share has replaced, if any."""
    if not wiped:
        return
    games = [f"{package} ({', '.join(keys)})" for package, keys in wiped.items()]
    text = f"A share has replaced what was written about {join_limited(games, limit)}."
    yield Line(Styled(text, "warn"), wrap=False)


def silenced_line(patches: Sequence[str]) -> Iterator[Line]:
    """Yield one line that names the patches whose rule no longer fires, if there are any."""
    if not patches:
        return
    names = join_limited(patches, _MOST_SILENCED_RULES)
    if len(patches) == 1:
        opening = f"The rule of {names} now fires"
    else:
        opening = f"The rules of {names} now fire"
    yield Line(Styled(f"{opening} for no game, so games with no recipe lose that fix.", "warn"))


def undo_lines(undo: Sequence[str], verbose: bool) -> Iterator[Line]:
    """Yield the first few sentences on how to undo what fails, and a line that counts the rest."""
    shown = undo if verbose else undo[:_MOST_UNDO_LINES]
    for text in shown:
        yield Line(text, wrap=False)
    if len(undo) > len(shown):
        more = count(len(undo) - len(shown), "more recipe")
        yield Line(f"Do the same for {more}, which verbose=1 (--verbose) lists.")


def coverage_line(coverage: Coverage) -> Line:
    style = "warn" if coverage["limits"] else "dim"
    return Line(Styled(f"Covers {coverage['text']}.", style), wrap=False)


def builds_unknown_line(why: str) -> Line:
    text = f"Builds are unknown, since {why}. What players get was not compared."
    return Line(Styled(text, "warn"))
