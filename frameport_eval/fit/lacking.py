"""The facts that a rule reads and analyses lack. `fit-report` and `explain` say this alike."""

from collections import Counter
from collections.abc import Iterable, Mapping

from frameport_eval.core.output.blocks import Line, Styled
from frameport_eval.core.records import Analysis, flat_facts
from frameport_eval.core.wording import count

from .model import Lacking, Reading


def known_facts(analyses: Iterable[Analysis]) -> set[str]:
    return {fact for analysis in analyses for fact in flat_facts(analysis)}


def lacking_facts(
    readings: Iterable[Reading], analyses: Mapping[str, Analysis], typos: Mapping[str, str]
) -> list[Lacking]:
    """Count the readings that lack each fact. `analyses` are all that the snapshot has."""
    games = Counter(fact for reading in readings for fact in reading["lacking"])
    known = known_facts(analyses.values())
    return [
        Lacking(fact=fact, games=games[fact], everywhere=fact not in known, nearest=typos.get(fact))
        for fact in sorted(games)
    ]


def lacking_line(lacking: Lacking) -> Line:
    games = lacking["games"]
    reads = f"It reads {lacking['fact']}, which"
    if lacking["nearest"]:
        return Line(Styled(f"{reads} no analysis has: did you mean {lacking['nearest']}?", "warn"))
    if lacking["everywhere"]:
        advice = "analyse the games again before you judge the rule"
        return Line(Styled(f"{reads} no analysis has ({games} here lack it): {advice}.", "warn"))
    return Line(f"{reads} {count(games, 'analysis lacks', 'analyses lack')}; that reads as no.")
