"""Which facts of the analyses tell two groups of games apart, and whether chance alone would do as well."""

import random
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from math import log
from typing import NamedTuple

from frameport_eval.core.records import Analysis, Value, flat_facts
from frameport_eval.core.wording import format_value

from .model import Contrast, TellingFact

SHUFFLES = 199
_RARELY = (
    0.025  # a patch has two contrasts, so chance makes a claim for at most one patch in twenty
)
_SHOWN = 3
# Fields that only name a game, or say where and when it was analysed.
_NAMES = "package|label|title|name|id|size|bytes|path|dir|folder"
_NAMING = re.compile(rf"(.*[._])?({_NAMES})|(extra\.)?(analysis_)?version(_code)?")


class _Fact(NamedTuple):
    """A statement about games. In each set, a bit stands for a game."""

    true_of: int
    known_for: int  # an old analysis may lack the field, which does not make the statement false


def contrast(
    between: str, first: Collection[str], second: Collection[str], analyses: Mapping[str, Analysis]
) -> Contrast:
    """Find the facts that best tell the packages of `first` from those of `second`.

    Some fact always fits. So the games are shuffled between the groups, and a fact's `chance` is the share of shuffles
    in which the best of all facts does as well.
    """
    facts = _facts([analyses[package] for package in (*sorted(first), *sorted(second))])
    in_first = (1 << len(first)) - 1
    strengths = dict(zip(facts, _strengths(facts, in_first), strict=True))
    bits = [1 << index for index in range(len(first) + len(second))]
    shuffler = random.Random(0)
    by_chance = [
        max(_strengths(facts, sum(shuffler.sample(bits, len(first)))), default=0)
        for _ in range(SHUFFLES)
    ]
    found: list[TellingFact] = []
    for fact in sorted(filter(strengths.get, facts), key=lambda fact: -strengths[fact])[:_SHOWN]:
        chance = (1 + sum(best >= strengths[fact] for best in by_chance)) / (1 + SHUFFLES)
        if found and chance > 0.5:
            break
        telling = TellingFact(
            fact=facts[fact][0],
            same_as=facts[fact][1:],
            first=[(games & in_first).bit_count() for games in fact],
            second=[(games & ~in_first).bit_count() for games in fact],
            lacking=len(bits) - fact.known_for.bit_count(),
            chance=chance,
            beats_chance=chance <= _RARELY,
        )
        found.append(telling)
    return Contrast(
        between=between, first=len(first), second=len(second), tried=len(facts), facts=found
    )


def _facts(analyses: Sequence[Analysis]) -> dict[_Fact, list[str]]:
    """Map each way to divide the games to the statements that do it. One that singles a game out only names it."""
    true_of: defaultdict[tuple[str, str], int] = defaultdict(int)
    known_for: defaultdict[str, int] = defaultdict(int)
    for index, analysis in enumerate(analyses):
        for field, value in flat_facts(analysis).items():
            if isinstance(value, bool) or not _NAMING.fullmatch(field):
                known_for[field] |= 1 << index
                for statement in _statements(field, value):
                    true_of[field, statement] |= 1 << index
    everyone = (1 << len(analyses)) - 1
    stated = {
        statement: _Fact(games, known_for[field]) for (field, statement), games in true_of.items()
    }
    stated |= {
        f"the analysis lacks {field}": _Fact(everyone & ~games, everyone)
        for field, games in known_for.items()
    }
    facts: dict[_Fact, list[str]] = {}
    for statement, fact in stated.items():
        opposite = fact._replace(true_of=fact.known_for & ~fact.true_of)
        if (
            min(fact.true_of.bit_count(), opposite.true_of.bit_count()) > 1
            and opposite not in facts
        ):
            facts.setdefault(fact, []).append(statement)
    return facts


def _statements(field: str, value: Value) -> Iterator[str]:
    """Yield what can be said of a field that has this value."""
    if value is True:
        yield "the APK was converted" if field == "converted" else f"{field} is true"
    elif value:
        yield f"{field} is set"
    if isinstance(value, list | dict):
        subject = "" if field == "libs" else f"{field} "
        yield from (f"{subject}has {item}" for item in value if isinstance(item, str))
    elif value and value is not True:
        yield f"{field} is {format_value(value)}"
        if major := re.match(r"\d+\.", value if isinstance(value, str) else ""):
            yield f"{field} starts with {major[0]}"


def _strengths(facts: Collection[_Fact], group: int) -> list[float]:
    return [
        _g_statistic(
            (true & group).bit_count(),
            (known & group).bit_count(),
            true.bit_count(),
            known.bit_count(),
        )
        for true, known in facts
    ]


@cache
def _g_statistic(both: int, in_group: int, with_fact: int, games: int) -> float:
    """Measure how far a fact and a group of games are from being independent."""

    def entropy(*counts: int) -> float:
        return sum(number * log(games / number) for number in counts if number)

    joint = entropy(both, in_group - both, with_fact - both, games - in_group - with_fact + both)
    return round(
        2 * (entropy(in_group, games - in_group) + entropy(with_fact, games - with_fact) - joint), 9
    )
