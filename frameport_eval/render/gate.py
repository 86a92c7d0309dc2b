"""The screens of `accept` and `check`."""

from collections.abc import Collection, Iterator

from ..schema.changes import Check, Floor
from ..schema.errors import count
from ..schema.records import Baseline, Commit
from ..scoring.gate import passes
from ..scoring.worse import NEVER_ALLOWED
from . import findings
from .blocks import Block, Line, Styled, moved_line, percent

_MEASURES = {"exact_ratio": "exact ratio", "f1": "F1"}
_UNDATED = (
    "Intro dates are missing, as the git history is not whole, so gaps count as disagreements. Fetch it all first."
)
_VERSION_1 = (
    "The baseline is of version 1, which holds no builds or recipes. So this cannot see a change in what players get "
    "or a new warning, and it cannot tell a recipe edit from a rule edit. Run accept to rewrite it as version 2."
)


def undated() -> Line:
    return Line(Styled(_UNDATED, "warn"))


def shortfall(floor: Floor) -> str:
    cause = f", only because of {floor['only'].replace('gaps', 'catalog gaps')}" if floor["only"] else ""
    measure = _MEASURES[floor["measure"]]
    return f"the strict {measure} on all is {floor['value']:.4f}, below its floor of {floor['floor']:.2f}{cause}"


def _failures(check: Check, limit: int) -> Iterator[Line]:
    yield from findings.lines(check["worse"], limit, bool(check["baseline_version"]))
    yield from (Line(f"- {shortfall(floor)}") for floor in check["floors"] if not floor["passed"])


def _limits(check: Check) -> Iterator[Line]:
    if check["baseline_version"] == 1:
        yield Line(Styled(_VERSION_1, "warn"))
    elif check["builds_unknown"]:
        yield findings.builds_unknown(check["builds_unknown"])
    if check["analyser_changed"]:
        yield Line(Styled(findings.ANALYSER_CHANGED, "warn"))


def accepted(
    check: Check, baseline: Baseline, file: str, written: bool, uncommitted: Collection[str], limit: int
) -> Iterator[Block]:
    if not passes(check):
        yield Line(Styled("You are accepting that this gets worse:", "bad"))
    yield from _failures(check, limit)
    if any(finding["kind"] == "crash" for finding in check["worse"]):
        yield Line("check keeps failing while the engine raises.")
    if check["baseline_version"] == 1:
        yield Line("The old baseline was of version 1 and held no builds, so changes to those are not listed.")
    elif check["builds_unknown"] and (
        check["baseline_version"] or not any("build" in g for g in baseline["games"].values())
    ):
        yield findings.builds_unknown(check["builds_unknown"])
    floors = ", ".join(f"strict {_MEASURES[name]} {floor:.2f}" for name, floor in baseline["floors"].items())
    yield Line(f"Accepted {count(len(baseline['games']), 'game')}. Floors: {floors}.")
    yield Line(f"Commit {file}." if written else f"{file} already says so, and is left as it is.", wrap=False)
    if uncommitted:
        text = f"Not committed yet: {', '.join(uncommitted)}. A commit gives a patch its date, so check again after it."
        yield Line(Styled(text, "warn"))


def checked(check: Check, against: Commit | None, warnings: int, limit: int) -> Iterator[Block]:
    passed = passes(check) and not warnings
    floors = (f"{_MEASURES[f['measure']]} {percent(f['value'])} (floor {f['floor']:.0%})" for f in check["floors"])
    measured = f"Against {findings.commit_text(against)}" if against else f"Strict {', '.join(floors)}"
    yield Line(Styled(f"Check {'passed' if passed else 'failed'}. {measured}.", "good" if passed else "bad"))
    yield from _failures(check, limit)
    if warnings:
        yield Line(f"- lint has {count(warnings, 'warning')}: run lint to list {'it' if warnings == 1 else 'them'}")
    for floor in check["floors"]:
        if floor["passed"] and floor["only"]:
            yield Line(f"No failure, but {shortfall(floor)}.")
    yield from _limits(check)
    yield from moved_line(check["moved_to_holdout"])
    yield from findings.date_hint(check["worse"])
    failing = [finding for finding in check["worse"] if not finding["allowed"]]
    if any(finding["kind"] not in NEVER_ALLOWED for finding in failing) or not all(
        f["passed"] for f in check["floors"]
    ):
        how = "name its patch or package in the setting allow (--allow)" if against else "run accept"
        yield Line(f"If {'any other' if findings.date_hint(failing) else 'a'} change is meant, {how}.")
    if any(finding["games"] > len(finding["packages"]) for finding in failing):
        yield Line("split=all (--split all) names holdout games.")
    if passed and (check["differs"] or check["improved"] or check["new_games"]):
        news = [f"{count(check['improved'], 'game')} improved"] * bool(check["improved"])
        news += [count(check["new_games"], "new game")] * bool(check["new_games"])
        advice = "" if against else " Run accept to keep that."
        yield Line(f"{', '.join(news) or 'The results differ from the baseline'}.{advice}")
