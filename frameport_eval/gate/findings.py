"""What is worse, in the words that `diff`, `check` and `accept` share."""

from collections.abc import Iterable, Iterator, Mapping

from frameport_eval.builds.changes import Cause
from frameport_eval.core.output.blocks import Line, Styled, join_limited
from frameport_eval.core.wording import count
from frameport_eval.gate.rules import harms

from .model import Coverage, Finding

ADVICE = {  # what to do, where there is more to say than to fix it or allow it
    harms.UNDATED: "If a recipe edit is meant, say so with a date: set updated to today.",
    harms.RELEASE_MISSES: "A released app takes a recipe only if its date is not older: set updated to today.",
    harms.RELEASE_LOSES: "Released apps keep their older code: leave the fix in the recipe until the next release.",
    harms.RELEASE_CRASH: "Correct the recipe, or set its min_app to the next release.",
}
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
_PLURALS = {
    "its analysis is gone": "their analyses are gone",
    "its recipe is gone": "their recipes are gone",
    "it is now unsupported": "they are now unsupported",
}


def sentence(finding: Finding, limit: int, causes: Causes = CAUSES) -> str:
    """Describe a finding, naming at most `limit` of its games."""
    text = _statement(finding, causes[finding["cause"]])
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
        yield Line(Styled(f"- allowed: {text}", "dim") if finding["allowed"] else f"- {text}")


def advice_lines(findings: Iterable[Finding], advice: Mapping[harms.HarmType, str] = ADVICE) -> list[Line]:
    failing = dict.fromkeys(harms.type_of(finding) for finding in findings if not finding["allowed"])
    return [Line(advice[harm_type]) for harm_type in failing if harm_type in advice]


def coverage_line(coverage: Coverage) -> Line:
    return Line(Styled(f"Covers {coverage['text']}.", "warn" if coverage["limits"] else "dim"), wrap=False)


def builds_unknown_line(why: str) -> Line:
    return Line(Styled(f"Builds are unknown, since {why}. What players get was not compared.", "warn"))
