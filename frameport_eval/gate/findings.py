"""What is worse, in the words that `diff`, `check` and `accept` share."""

from collections.abc import Iterable, Iterator

from frameport_eval.core.output.blocks import Line, Styled, commit_text, join_limited
from frameport_eval.core.records import Head
from frameport_eval.core.wording import count
from frameport_eval.gate.rules import harms

from .model import Coverage, Finding

DATE_IT = "If a recipe edit is meant, say so with a date: set updated to today."
DATE_IT_FOR_BASELINE = (
    "If a recipe edit is meant, say so with a date: move updated or verified.date forward, or set it to today."
)
_ADVICE = {
    harms.UNDATED: DATE_IT,
    harms.RELEASE_MISSES: "A released app takes a recipe only if its date is not older: set updated to today.",
    harms.RELEASE_LOSES: "Released apps keep their older code: leave the fix in the recipe until the next release.",
    harms.RELEASE_CRASH: "Correct the recipe, or set its min_app to the next release.",
}
_CAUSES = {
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


def sentence(finding: Finding, limit: int, baseline: bool = False) -> str:
    """It names at most `limit` games. A `baseline` may be of other analyses than today's."""
    text = _statement(finding, baseline)
    if finding["release"]:
        text = f"on {finding['release']}, {text}"
    if not finding["games"]:
        return text
    return f"{text}: {join_limited(finding['packages'], limit, finding['games'] - len(finding['packages']))}"


def _statement(finding: Finding, baseline: bool) -> str:
    number = finding["games"]
    item = finding["item"]
    detail = finding["detail"]
    games = count(number, "game")
    cause = _CAUSES[finding["cause"]]
    if baseline and finding["cause"] == "rules":
        cause += " (or a new analysis)"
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


def lines(findings: Iterable[Finding], limit: int, baseline: bool = False) -> Iterator[Line]:
    for finding in findings:
        text = sentence(finding, limit, baseline)
        yield Line(Styled(f"- allowed: {text}", "dim") if finding["allowed"] else f"- {text}")


def advice(finding: Finding, baseline: bool = False) -> str:
    """What to do about a finding, if there is more to say than to fix it or allow it."""
    harm_type = harms.type_of(finding)
    if finding["allowed"]:
        return ""
    return DATE_IT_FOR_BASELINE if baseline and harm_type is harms.UNDATED else _ADVICE.get(harm_type, "")


def advice_lines(findings: Iterable[Finding], baseline: bool = False) -> list[Line]:
    return [Line(text) for text in dict.fromkeys(advice(finding, baseline) for finding in findings) if text]


def coverage_line(coverage: Coverage) -> Line:
    return Line(Styled(f"Covers {coverage['text']}.", "warn" if coverage["limits"] else "dim"), wrap=False)


def builds_unknown(why: str) -> Line:
    return Line(Styled(f"Builds are unknown, since {why}. What players get was not compared.", "warn"))


def head_text(head: Head) -> str:
    if not head["commit"]:
        return "the working tree, which has no commit yet"
    return commit_text(head) + (", with uncommitted edits" if head["dirty"] else "")
