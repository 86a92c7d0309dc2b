"""The screens of `accept` and `check`."""

from collections.abc import Collection, Iterator

from ..errors import count
from ..records import Baseline
from ..scoring.gate import Checked
from .blocks import Block, Line, Styled, moved_line, percent, some

_MEASURES = {"exact_ratio": "exact ratio", "f1": "F1"}
_CAUSES = {
    "right": "lost the right decision",
    "disagreement": "gained the real disagreement",
    "pick": "lost the default or inherited pick",
    "unscored": "no longer scored, as",
}


def undated() -> Line:
    text = (
        "Intro dates are missing, as the git history is not whole, so gaps count as disagreements. Fetch it all first."
    )
    return Line(Styled(text, "warn"))


def accepted(baseline: Baseline, file: str, uncommitted: Collection[str]) -> Iterator[Block]:
    floors = ", ".join(f"strict {_MEASURES[name]} {floor:.2f}" for name, floor in baseline["floors"].items())
    yield Line(f"Accepted {count(len(baseline['games']), 'game')}. Floors: {floors}.")
    yield Line(f"Commit {file}.", wrap=False)
    if uncommitted:
        text = f"Not committed yet: {', '.join(uncommitted)}. A commit gives a patch its date, so check again after it."
        yield Line(Styled(text, "warn"))


def checked(result: Checked, warnings: int, unnamed: Collection[str], verbose: bool) -> Iterator[Block]:
    failures = []
    for kind, item, packages in sorted(result.causes, key=lambda cause: (list(_CAUSES).index(cause.kind), cause.item)):
        # A game that is no longer scored is in no split, and its name gives no decision away.
        named = [package for package in packages if package not in unnamed or kind == "unscored"]
        games = some(named, len(named) if verbose else 10, len(packages) - len(named))
        failures.append(f"{count(len(packages), 'game')} {_CAUSES[kind]} {item}: {games}")
    for measure, value, floor, only in result.shortfalls:
        cause = f", only because of {only.replace('gaps', 'catalog gaps')}" if only else ""
        failures.append(f"the strict {_MEASURES[measure]} on all is {value:.4f}, below its floor of {floor:.2f}{cause}")
    if warnings:
        failures.append(f"lint has {count(warnings, 'warning')}, listed on standard error")

    figures = ", ".join(
        f"{_MEASURES[name]} {percent(value)} (floor {result.floors[name]:.0%})"
        for name, value in result.measures.items()
    )
    yield Line(Styled(f"Check {'failed' if failures else 'passed'}. Strict {figures}.", "bad" if failures else "good"))
    yield from (Line(f"- {failure}") for failure in failures)
    yield from moved_line(result.moved)
    if result.causes or result.shortfalls:
        hidden = any(set(cause.packages) & set(unnamed) for cause in result.causes if cause.kind != "unscored")
        yield Line(f"If that is intended, run accept.{' split=all names holdout games.' if hidden else ''}")
    elif result.differs:
        news = [f"{count(result.improved, 'game')} improved"] * bool(result.improved)
        news += [count(result.new_games, "new game")] * bool(result.new_games)
        yield Line(
            f"{', '.join(news) or 'The results differ from the baseline, none for the worse'}. Run accept to keep that."
        )
