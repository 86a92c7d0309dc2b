"""The screen of `check`."""

from collections.abc import Iterator

from frameport_eval.core.output.blocks import Block, Line, Styled, commit_text, moved_line, percent
from frameport_eval.core.records import Commit
from frameport_eval.core.wording import count
from frameport_eval.gate.rules.harms import type_of

from . import findings
from .model import Check, Floor
from .verdict import passes

MEASURES = {"exact_ratio": "exact ratio", "f1": "F1"}
_UNDATED = (
    "Intro dates are missing, as the git history is not whole, so gaps count as disagreements. Fetch it all first."
)
_VERSION_1 = (
    "The baseline is of version 1, which holds no builds or recipes. So this cannot see a change in what players get "
    "or a new warning, and it cannot tell a recipe edit from a rule edit. Run accept to rewrite it as version 2."
)


def undated_line() -> Line:
    return Line(Styled(_UNDATED, "warn"))


def before_the_message() -> Line:
    return Line("A commit hook cannot see the message yet, so commit with --no-verify. check --push reads the trailer.")


def shortfall(floor: Floor) -> str:
    cause = f", only because of {floor['only'].replace('gaps', 'catalog gaps')}" if floor["only"] else ""
    measure = MEASURES[floor["measure"]]
    return f"the strict {measure} on all is {floor['value']:.4f}, below its floor of {floor['floor']:.2f}{cause}"


def failures(check: Check, limit: int) -> Iterator[Line]:
    yield from findings.lines(check["worse"], limit, bool(check["baseline_version"]))
    yield from (Line(f"- {shortfall(floor)}") for floor in check["floors"] if not floor["passed"])


def _limits(check: Check) -> Iterator[Line]:
    if check["baseline_version"] == 1:
        yield Line(Styled(_VERSION_1, "warn"))
    elif check["builds_unknown"]:
        yield findings.builds_unknown(check["builds_unknown"])


def checked(
    check: Check, against: Commit | None, warnings: int, limit: int, pushed: str = "", is_commit: bool = False
) -> Iterator[Block]:
    """`pushed` names the branch, for a hook. A pass is then as short as it can be."""
    passed = passes(check) and not warnings
    verdict = f"Check {'passed' if passed else 'failed'}{f' for {pushed}' if pushed else ''}."
    yield Line(Styled(f"{verdict} {_measured(check, against)}.", "good" if passed else "bad"), wrap=not pushed)
    if not (passed and pushed):
        yield from failures(check, limit)
    if warnings:
        them = "it" if warnings == 1 else "them"
        listing = f"see {them} above" if is_commit else f"run lint to list {them}"  # lint reads the work tree
        yield Line(f"- lint has {count(warnings, 'warning')}: {listing}")
    yield findings.coverage_line(check["coverage"])
    if passed and pushed:
        return
    for floor in check["floors"]:
        if floor["passed"] and floor["only"]:
            yield Line(f"No failure, but {shortfall(floor)}.")
    yield from _limits(check)
    yield from moved_line(check["moved_to_holdout"])
    if passed:
        yield from _improvements(check)
    else:
        yield from _next_steps(check, bool(warnings), bool(pushed))


def _measured(check: Check, against: Commit | None) -> str:
    if check["baseline_version"]:
        floors = (f"{MEASURES[f['measure']]} {percent(f['value'])} (floor {f['floor']:.0%})" for f in check["floors"])
        return f"Strict {', '.join(floors)}"
    return f"Against {commit_text(against)}" if against else "There is no earlier commit to compare with"


def _improvements(check: Check) -> Iterator[Line]:
    news = []
    if check["improved"]:
        news.append(f"{count(check['improved'], 'game')} improved")
    if check["new_games"]:
        news.append(count(check["new_games"], "new game"))
    if news or check["differs"]:
        advice = " Run accept to keep that." if check["baseline_version"] else ""
        yield Line(f"{', '.join(news) or 'The results differ from the baseline'}.{advice}")


def _next_steps(check: Check, has_warnings: bool, pushed: bool) -> Iterator[Line]:
    is_baseline = bool(check["baseline_version"])
    failing = [finding for finding in check["worse"] if not finding["allowed"]]
    advice = findings.advice_lines(failing, is_baseline)
    yield from advice
    if any(finding["games"] > len(finding["packages"]) for finding in failing):
        yield Line("split=all (--split all) names holdout games.")
    excusable = [finding for finding in failing if type_of(finding).excuse != "nothing"]
    if has_warnings or len(excusable) < len(failing):
        yield Line("A crash, a warning of lint or a lost comparison cannot be excused: fix it.")
    if is_baseline and (excusable or not all(floor["passed"] for floor in check["floors"])):
        yield Line(f"If {'any other' if advice else 'a'} change is meant, run accept.")
    elif check["trailer"]:
        yield Line(f"{'Or, if' if advice else 'If'} it is meant as it is, end the commit's message with this trailer:")
        yield Line(check["trailer"], wrap=False)
    if pushed:
        yield Line("Nothing was pushed. Commit a fix, or amend the commit (git commit --amend), and push again.")
