"""What a baseline adds to the screens of `check` and `accept`."""

from collections.abc import Iterator

from frameport_eval.core.output.blocks import Line, Styled
from frameport_eval.core.wording import count, percent
from frameport_eval.gate import wording
from frameport_eval.gate.model import Check
from frameport_eval.gate.screen import CheckScreen
from frameport_eval.gate.verdict.findings import ALWAYS_FAILING

from .model import Baseline, BaselineResult, Floor

_MEASURES = {"exact_ratio": "exact ratio", "f1": "F1"}


def missed_floors(result: BaselineResult) -> list[str]:
    """Describe each floor that fails `check`."""
    return [_shortfall(floor) for floor in result["floors"] if not floor["passed"]]


def floor_lines(result: BaselineResult, has_commit: bool) -> Iterator[Line]:
    """Yield where the scores stand, and why a floor that they miss fails nothing."""
    if not result["floors"]:
        return
    figures = [
        f"{_MEASURES[floor['measure']]} {percent(floor['value'])} (floor {floor['floor']:.0%})"
        for floor in result["floors"]
    ]
    yield Line(f"Strict {', '.join(figures)}.")
    for floor in result["floors"]:
        if floor["passed"] and floor["only"]:
            yield Line(f"No failure, but {_shortfall(floor)}.")
    if not has_commit:
        text = "With no commit in git to compare with, only the baseline's floors were checked."
        yield Line(Styled(text, "warn"))


def advice_to_accept(screen: CheckScreen, result: BaselineResult) -> Iterator[Line]:
    """Yield a line if `accept` would make `check` pass, or would keep an improvement."""
    if not result["baseline_version"]:
        return
    has_improved = screen.check["improved"] or screen.check["new_games"]
    if screen.other_failures or screen.trailer:
        yield Line("To have a plain check pass it, run accept.")
    elif screen.passed and result["differs"] and has_improved:
        yield Line("Run accept to keep that.")


def accepted_lines(check: Check, result: BaselineResult, baseline: Baseline) -> Iterator[Line]:
    """Yield what `accept` says of its new baseline."""
    failing = [finding for finding in check["worse"] if not finding["allowed"]]
    missed = missed_floors(result)
    if failing or missed:
        yield Line(Styled("You are accepting that this gets worse:", "bad"))
    yield from wording.finding_lines(failing, wording.NAMED_GAMES)
    for text in missed:
        yield Line(f"- {text}")
    if any(finding["type"] in ALWAYS_FAILING for finding in failing):
        yield Line("check keeps failing until a crash or a lost comparison is fixed, or committed.")
    elif failing:
        yield Line(f"The hook and CI ignore the baseline, so a push still needs {check['trailer']}")
    if check["builds_unknown"]:
        yield wording.builds_unknown_line(check["builds_unknown"])
    floors = [f"strict {_MEASURES[name]} {floor:.2f}" for name, floor in baseline["floors"].items()]
    yield Line(f"Accepted {count(len(baseline['splits']), 'game')}. Floors: {', '.join(floors)}.")


def _shortfall(floor: Floor) -> str:
    """Say that a measure is below its floor, and what alone explains that."""
    measure = _MEASURES[floor["measure"]]
    text = f"the strict {measure} on all is {floor['value']:.4f}, "
    text += f"below its floor of {floor['floor']:.2f}"
    if floor["only"]:
        text += f", only because of {floor['only'].replace('gaps', 'catalog gaps')}"
    return text
