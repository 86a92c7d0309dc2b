"""The facts that a rule reads and analyses lack. `fit-report` and `explain` say this alike."""

from collections import Counter
from collections.abc import Iterable, Mapping

from frameport_eval.core.output.blocks import Line, Styled
from frameport_eval.core.records import Analysis, flat_facts
from frameport_eval.core.wording import count, nearest_name

from .model import Lacking, Reading


def known_facts(analyses: Iterable[Analysis]) -> set[str]:
    """Return the facts that at least one of the analyses has."""
    facts: set[str] = set()
    for analysis in analyses:
        facts.update(flat_facts(analysis))
    return facts


def facts_lacked(readings: Iterable[Reading]) -> set[str]:
    """Return the facts that a rule read, and did not find, in any of these readings."""
    facts: set[str] = set()
    for reading in readings:
        facts.update(reading["lacking"])
    return facts


def likely_typos(lacked: Iterable[str], analyses: Mapping[str, Analysis]) -> dict[str, str]:
    """Map each `lacked` fact that no analysis has to a real fact with nearly the same name."""
    known = known_facts(analyses.values())
    typos = {}
    for fact in lacked:
        if fact in known or not fact.startswith("extra."):
            continue  # outside `extra`, a misspelt fact would make the rule raise
        nearest = nearest_name(fact, known)
        if nearest:
            typos[fact] = nearest
    return typos


def lacking_facts(
    readings: Iterable[Reading], analyses: Mapping[str, Analysis], typos: Mapping[str, str]
) -> list[Lacking]:
    """Describe each fact that a rule read and did not find, with how many games lack it.

    `readings` are those of one rule, on the games to count. `analyses` are the whole snapshot.
    """
    games: Counter[str] = Counter()
    for reading in readings:
        games.update(reading["lacking"])
    known = known_facts(analyses.values())
    return [
        Lacking(fact=fact, games=games[fact], everywhere=fact not in known, nearest=typos.get(fact))
        for fact in sorted(games)
    ]


def lacking_line(lacking: Lacking) -> Line:
    """Say that a rule reads a fact that analyses lack, and what to do about it."""
    games = lacking["games"]
    reads = f"It reads {lacking['fact']}, which"
    if lacking["nearest"]:
        return Line(Styled(f"{reads} no analysis has: did you mean {lacking['nearest']}?", "warn"))
    if lacking["everywhere"]:
        advice = "analyse the games again before you judge the rule"
        return Line(Styled(f"{reads} no analysis has ({games} here lack it): {advice}.", "warn"))
    return Line(f"{reads} {count(games, 'analysis lacks', 'analyses lack')}; that reads as no.")
