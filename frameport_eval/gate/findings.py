"""What is worse, in the words that `diff`, `check` and `accept` share."""

import sys
from collections.abc import Iterable, Iterator, Sequence

from frameport_eval.builds.changes import Cause
from frameport_eval.core.output.blocks import Line, Styled
from frameport_eval.core.wording import count, join_limited
from frameport_eval.gate.rules import harms

from .model import Coverage, Finding

DATE_IT = "If a recipe edit is meant, say so with a date: set updated to today."
Causes = dict[Cause | None, str]
CAUSES: Causes = {
    None: "",
    "rules": ", through the rules or the engine",
    "analyses": ", through a changed analyser",
    "recipe": ", through a recipe edit with no new date",
    "rules and analyses": ", through the rules and a new analysis",
    "rules and recipe": ", through the rules and a recipe edit",
    "analyses and recipe": ", through a new analysis and a recipe edit",
    "rules, analyses and recipe": ", through the rules, a new analysis and a recipe edit",
    "release": ", though today's code keeps it as it was",
}
_OWN_CAUSES = {  # by a finding's type and cause, where the usual words would not be true
    (harms.NO_TRAILER.name, "recipe"): ", through a recipe edit",
    (harms.DATED.name, "recipe"): ", through a dated recipe edit",
    (harms.FIRST_RECIPE.name, "recipe"): ", through a first recipe",
    (harms.UNPROTECTED.name, "analyses"): ", through a new analysis",
    (harms.UNPROTECTED.name, "rules"): ", through the rules or the engine, which needs no trailer there",
}
_LOSSES_NAMED = 3
_NO_LOSSES = ("gained", "right", "disagreement", "doubt")
_PLURALS = {
    "its analysis is gone": "their analyses are gone",
    "its recipe is gone": "their recipes are gone",
    "it is now unsupported": "they are now unsupported",
}


def sentence(finding: Finding, limit: int, causes: Causes = CAUSES) -> str:
    """Describe a finding, naming at most `limit` of its games."""
    text = _statement(finding, _OWN_CAUSES.get((finding["type"], finding["cause"] or ""), causes[finding["cause"]]))
    if finding["release"]:
        text = f"on {finding['release']}, {text}"
    if not finding["games"]:
        return text
    return f"{text}: {join_limited(finding['packages'], limit, finding['games'] - len(finding['packages']))}"


def _statement(finding: Finding, cause: str) -> str:
    number = finding["games"]
    item = finding["item"]
    detail = finding["detail"]
    games = count(number, "game")
    by_analyser = cause if finding["cause"] == "analyses" else ""
    return {
        "crash": f"the engine raises for {games}{f', {detail}' if detail else ''} ({item})",
        "unknown": f"the builds of {games} can no longer be checked ({item})"
        if number
        else f"nothing can be compared, as {item}",
        "unsuggested": f"the rules no longer suggest {item} as they did, for {games}",
        "warning": f'{count(number, "game gets", "games get")} the new warning "{item}"',
        "lost": f"{count(number, 'game loses', 'games lose')} {item}{cause}",
        "gained": f"{count(number, 'game gains', 'games gain')} {item} {detail}".strip() + cause,
        "changed": f"{item} changes {detail}".strip() + f" for {games}{cause}",
        "removed": f"{item} is now removed for {games}{cause}",
        "unremoved": f"{item} is no longer removed for {games}{cause}",
        "missed": f"{count(number, 'game misses', 'games miss')} the change to {item}, as the bundled recipe is newer",
        "right": f"{games} lost the right decision {item}{by_analyser}",
        "disagreement": f"{games} gained the real disagreement {detail} {item}{by_analyser}",
        "doubt": f"{item} ({detail}), through a recipe edit",
        "unscored": f"{games} no longer scored, as {item if number == 1 else _PLURALS.get(item, item)}",
        "deleted": f"{count(number, 'recipe was', 'recipes were')} deleted",
    }[finding["kind"]]


def lines(findings: Iterable[Finding], limit: int, causes: Causes = CAUSES) -> Iterator[Line]:
    for finding in findings:
        text = sentence(finding, limit, causes)
        why = "allowed" if harms.type_of(finding).is_new else "no failure"
        yield Line(Styled(f"- {why}: {text}", "dim") if finding["allowed"] else f"- {text}")


def losses_line(findings: Iterable[Finding], verbose: bool) -> Iterator[Line]:
    """Yield the one line in which a pass names what players lose, if they lose anything."""
    losses = [finding for finding in findings if finding["kind"] not in _NO_LOSSES and harms.type_of(finding).is_new]
    named = [sentence(loss, sys.maxsize if verbose else 2) for loss in losses[: None if verbose else _LOSSES_NAMED]]
    if len(losses) > len(named):
        named.append(f"and {len(losses) - len(named)} more, which diff lists")
    if named:
        yield Line(Styled(f"Passes with a loss: {'; '.join(named)}.", "warn"), wrap=False)


def silenced_line(patches: Sequence[str]) -> Iterator[Line]:
    if patches:
        rules, fire = ("rule of", "fires") if len(patches) == 1 else ("rules of", "fire")
        text = f"The {rules} {join_limited(patches, 5)} now {fire} for no game, so games with no recipe lose that fix."
        yield Line(Styled(text, "warn"))


def advice_lines(undo: Iterable[str], findings: Iterable[Finding], date_it: str = DATE_IT) -> list[Line]:
    """Return how to undo what fails, and then how to date it, if a date would excuse any of it."""
    undated = any(harms.type_of(finding) is harms.UNDATED and not finding["allowed"] for finding in findings)
    return [*(Line(text, wrap=False) for text in undo), *([Line(date_it)] if undated else [])]


def coverage_line(coverage: Coverage) -> Line:
    return Line(Styled(f"Covers {coverage['text']}.", "warn" if coverage["limits"] else "dim"), wrap=False)


def builds_unknown_line(why: str) -> Line:
    return Line(Styled(f"Builds are unknown, since {why}. What players get was not compared.", "warn"))
