"""Which facts tell two groups of games apart, and whether chance alone would do as well.

A *statement* is something that is true or false of a game's facts, such as "has libvlc.so".
A set of games is an int, in which bit n stands for the nth game.
"""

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
# Half of 5%: a patch has up to two contrasts, and at most one patch in twenty may pass by chance.
_SIGNIFICANCE_LEVEL = 0.025
_MOST_REPORTED = 3
_HIGHEST_CHANCE_REPORTED = 0.5  # but the best statement is reported whatever its chance
# The facts that only identify a game, or say where and when it was analysed.
_IDENTIFYING_WORDS = "package|label|title|name|id|size|bytes|path|dir|folder"
_IDENTIFYING_FACT = re.compile(
    rf"(.*[._])?({_IDENTIFYING_WORDS})|(extra\.)?(analysis_)?version(_code)?"
)


class _Division(NamedTuple):
    """How a statement divides the games. Each field is a set of games."""

    true_of: int
    known_for: int  # an old analysis may lack the fact, which does not make the statement false


def contrast(
    between: str, first: Collection[str], second: Collection[str], analyses: Mapping[str, Analysis]
) -> Contrast:
    """Find the statements about facts that best tell the packages of `first` from `second`.

    Some statement always fits. So the games are shuffled between the groups, and a statement's
    `chance` is the share of shuffles in which the best of all statements does as well.
    `between` only labels the result.
    """
    packages = sorted(first) + sorted(second)
    statements = _statements_by_division([analyses[package] for package in packages])
    first_group = (1 << len(first)) - 1
    strengths = dict(zip(statements, _strengths(statements, first_group), strict=True))
    ranked = [division for division in statements if strengths[division]]
    ranked.sort(key=lambda division: -strengths[division])
    best_by_chance = _best_strengths_by_chance(statements, len(first), len(packages))

    found: list[TellingFact] = []
    for division in ranked[:_MOST_REPORTED]:
        as_good = [best for best in best_by_chance if best >= strengths[division]]
        chance = (1 + len(as_good)) / (1 + SHUFFLES)
        if found and chance > _HIGHEST_CHANCE_REPORTED:
            break
        telling = TellingFact(
            fact=statements[division][0],
            same_as=statements[division][1:],
            first=_counts_within(division, first_group),
            second=_counts_within(division, ~first_group),
            lacking=len(packages) - division.known_for.bit_count(),
            chance=chance,
            beats_chance=chance <= _SIGNIFICANCE_LEVEL,
        )
        found.append(telling)
    return Contrast(
        between=between, first=len(first), second=len(second), tried=len(statements), facts=found
    )


def _best_strengths_by_chance(
    divisions: Collection[_Division], group_size: int, game_count: int
) -> list[float]:
    """Draw random groups of this size, and return the strength of the best division for each."""
    bits = [1 << index for index in range(game_count)]
    shuffler = random.Random(0)
    best = []
    for _ in range(SHUFFLES):
        group = sum(shuffler.sample(bits, group_size))
        best.append(max(_strengths(divisions, group), default=0))
    return best


def _counts_within(division: _Division, group: int) -> list[int]:
    """Count the group's games that the statement is true of, and those that it is known for."""
    return [(division.true_of & group).bit_count(), (division.known_for & group).bit_count()]


def _statements_by_division(analyses: Sequence[Analysis]) -> dict[_Division, list[str]]:
    """Map each way to divide the games to the statements that do it.

    Of two divisions that are each other's opposite, only the first is kept.
    """
    grouped: dict[_Division, list[str]] = {}
    for statement, division in _all_statements(analyses).items():
        false_of = division.known_for & ~division.true_of
        if division.true_of.bit_count() <= 1 or false_of.bit_count() <= 1:
            continue  # a statement that sets at most one game apart shows no pattern
        opposite = _Division(false_of, division.known_for)
        if opposite not in grouped:
            grouped.setdefault(division, []).append(statement)
    return grouped


def _all_statements(analyses: Sequence[Analysis]) -> dict[str, _Division]:
    """Map every statement about these games' facts to how it divides the games."""
    true_of: defaultdict[tuple[str, str], int] = defaultdict(int)
    known_for: defaultdict[str, int] = defaultdict(int)
    for index, analysis in enumerate(analyses):
        game = 1 << index
        for fact, value in flat_facts(analysis).items():
            if not isinstance(value, bool) and _IDENTIFYING_FACT.fullmatch(fact):
                continue
            known_for[fact] |= game
            for statement in _statements_about(fact, value):
                true_of[fact, statement] |= game

    divisions = {}
    for (fact, statement), games in true_of.items():
        divisions[statement] = _Division(games, known_for[fact])
    all_games = (1 << len(analyses)) - 1
    for fact, games in known_for.items():
        divisions[f"the analysis lacks {fact}"] = _Division(all_games & ~games, all_games)
    return divisions


def _statements_about(fact: str, value: Value) -> Iterator[str]:
    """Yield the statements that are true of a fact with this value. A falsy value has none."""
    if not value:
        return
    if value is True:
        yield "the APK was converted" if fact == "converted" else f"{fact} is true"
        return
    yield f"{fact} is set"
    if isinstance(value, list | dict):
        subject = "" if fact == "libs" else f"{fact} "
        for item in value:
            if isinstance(item, str):
                yield f"{subject}has {item}"
        return
    yield f"{fact} is {format_value(value)}"
    if isinstance(value, str) and (major_version := re.match(r"\d+\.", value)):
        yield f"{fact} starts with {major_version[0]}"


def _strengths(divisions: Collection[_Division], group: int) -> list[float]:
    """Measure how well each division tells a group from the other games. 0 means not at all."""
    strengths = []
    for true_of, known_for in divisions:
        true_in_group = (true_of & group).bit_count()
        in_group = (known_for & group).bit_count()
        strength = _g_statistic(true_in_group, in_group, true_of.bit_count(), known_for.bit_count())
        strengths.append(strength)
    return strengths


@cache
def _g_statistic(true_in_group: int, in_group: int, true_in_all: int, in_all: int) -> float:
    """Return the G-test statistic of the 2x2 table: true or false, by in the group or outside.

    The arguments count only the games for which the statement is known.
    """

    def entropy(*counts: int) -> float:
        return sum(number * log(in_all / number) for number in counts if number)

    false_in_group = in_group - true_in_group
    true_outside = true_in_all - true_in_group
    false_outside = in_all - in_group - true_outside
    separate = entropy(in_group, in_all - in_group) + entropy(true_in_all, in_all - true_in_all)
    joint = entropy(true_in_group, false_in_group, true_outside, false_outside)
    return round(2 * (separate - joint), 9)
