"""What is worse, in the words that `diff`, `check` and `accept` share."""

from collections.abc import Iterable, Iterator

from ..schema.changes import Finding
from ..schema.errors import count
from ..schema.records import Commit, Head
from ..scoring.worse import RECIPE_GONE
from .blocks import Line, Styled, join_limited

ANALYSER_CHANGED = "The analyser has changed. Both sides use the same stored analyses, so that effect is not measured."
DATE_IT = "If a recipe edit is meant, say so with a date: move updated or verified.date forward, or set it to today."
_CAUSES = {
    None: "",
    "rules": ", through the rules or the engine",
    "recipe": ", through a recipe edit with no new date",
    "rules and recipe": ", through the rules and a recipe edit",
}


def sentence(finding: Finding, limit: int, baseline: bool = False) -> str:
    """It names at most `limit` games. A `baseline` may be of other analyses than today's."""
    number, item, detail, cause = finding["games"], finding["item"], finding["detail"], _CAUSES[finding["cause"]]
    cause += " (or a new analysis)" * (baseline and finding["cause"] == "rules")
    games, what = count(number, "game"), f"{item} {detail}".strip()
    text = {
        "crash": f"the engine raises for {games}{f', {detail}' if detail else ''} ({item})",
        "unknown": f"the builds of {games} can no longer be checked ({item})",
        "unsuggested": f"the rules no longer suggest {item} as they did, for {games}",
        "warning": f'{count(number, "game gets", "games get")} the new warning "{item}"',
        "lost": f"{count(number, 'game loses', 'games lose')} {item}{cause}",
        "gained": f"{count(number, 'game gains', 'games gain')} {what}{cause}",
        "changed": f"{item} changes {detail}".strip() + f" for {games}{cause}",
        "right": f"{games} lost the right decision {item}",
        "disagreement": f"{games} gained the real disagreement {detail} {item}",
        "unscored": f"{games} no longer scored, as {item}",
        "deleted": f"{count(number, 'recipe was', 'recipes were')} deleted",
    }[finding["kind"]]
    return f"{text}: {join_limited(finding['packages'], limit, number - len(finding['packages']))}"


def lines(findings: Iterable[Finding], limit: int, baseline: bool = False) -> Iterator[Line]:
    for finding in findings:
        text = sentence(finding, limit, baseline)
        yield Line(Styled(f"- allowed: {text}", "dim") if finding["allowed"] else f"- {text}")


def date_hint(findings: Iterable[Finding]) -> list[Line]:
    """For the findings that a date would excuse."""
    undated = (f for f in findings if f["cause"] == "recipe" and not f["allowed"])
    return [Line(DATE_IT)] * any(f["kind"] != "deleted" and f["item"] != RECIPE_GONE for f in undated)


def builds_unknown(why: str) -> Line:
    return Line(Styled(f"Builds are unknown, since {why}. What players get was not compared.", "warn"))


def commit_text(commit: Commit) -> str:
    return f'{commit["commit"][:8]} of {commit["date"]}, "{commit["subject"]}"'


def head_text(head: Head) -> str:
    return commit_text(head) + (", with uncommitted edits" if head["dirty"] else "")
