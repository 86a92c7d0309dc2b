"""The screens of `accept`, and of `check` against a baseline."""

from collections.abc import Iterator

from frameport_eval.core.errors import Problem
from frameport_eval.core.output.blocks import Line, Styled
from frameport_eval.core.wording import count, percent
from frameport_eval.gate import findings
from frameport_eval.gate.model import Floor
from frameport_eval.gate.screen import CheckScreen
from frameport_eval.gate.verdict import passes

from .model import Baseline

_MEASURES = {"exact_ratio": "exact ratio", "f1": "F1"}
_DATE_IT = "If a recipe edit is meant, say so with a date: move updated or verified.date forward, or set it to today."
_VERSION_1 = (
    "The baseline is of version 1, which holds no builds or recipes. So this cannot see a change in what players get "
    "or a new warning, and it cannot tell a recipe edit from a rule edit. Run accept to rewrite it as version 2."
)


class BaselineScreen(CheckScreen):
    """A baseline has floors, may be of other analyses than today's, and is moved by `accept`."""

    causes = findings.CAUSES | {"rules": f"{findings.CAUSES['rules']} (or a new analysis)"}
    date_it = _DATE_IT

    def headline(self) -> str:
        floors = self.check["floors"]
        figures = (f"{_MEASURES[f['measure']]} {percent(f['value'])} (floor {f['floor']:.0%})" for f in floors)
        return f"Strict {', '.join(figures)}"

    def failures(self) -> Iterator[Line]:
        yield from super().failures()
        yield from (Line(f"- {shortfall}") for shortfall in self._missed_floors())

    def caveats(self) -> Iterator[Line]:
        for floor in self.check["floors"]:
            if floor["passed"] and floor["only"]:
                yield Line(f"No failure, but {_shortfall(floor)}.")
        yield from [Line(Styled(_VERSION_1, "warn"))] if self.check["baseline_version"] == 1 else super().caveats()

    def improvements(self) -> str:
        news = super().improvements() or ("The results differ from the baseline." if self.check["differs"] else "")
        return f"{news} Run accept to keep that." if news else ""

    def how_to_allow(self, after_advice: bool) -> Iterator[Line]:
        if self.excusable or self._missed_floors():
            yield Line(f"If {'the' if after_advice else 'a'} change is meant, run accept.")

    def allow_hint(self) -> str:
        return "If it is meant, run accept"

    def annotations(self) -> Iterator[Problem]:
        yield from super().annotations()
        yield from (Problem("error", "below-floor", missed, self.allow_hint()) for missed in self._missed_floors())

    def accepted(self, baseline: Baseline) -> Iterator[Line]:
        """Yield what `accept` says of its new baseline."""
        check = self.check
        if not passes(check):
            yield Line(Styled("You are accepting that this gets worse:", "bad"))
        yield from self.failures()
        if any(finding["kind"] == "crash" for finding in check["worse"]):
            yield Line("check keeps failing while the engine raises.")
        has_builds = any("build" in game for game in baseline["games"].values())
        if check["baseline_version"] == 1:
            yield Line("The old baseline was of version 1 and held no builds, so changes to those are not listed.")
        elif check["baseline_version"] or not has_builds:
            yield from super().caveats()
        floors = ", ".join(f"strict {_MEASURES[name]} {floor:.2f}" for name, floor in baseline["floors"].items())
        yield Line(f"Accepted {count(len(baseline['games']), 'game')}. Floors: {floors}.")

    def _missed_floors(self) -> list[str]:
        return [_shortfall(floor) for floor in self.check["floors"] if not floor["passed"]]


def _shortfall(floor: Floor) -> str:
    cause = f", only because of {floor['only'].replace('gaps', 'catalog gaps')}" if floor["only"] else ""
    measure = _MEASURES[floor["measure"]]
    return f"the strict {measure} on all is {floor['value']:.4f}, below its floor of {floor['floor']:.2f}{cause}"
