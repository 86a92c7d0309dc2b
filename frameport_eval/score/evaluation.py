"""Score each game, and add the scores up into a split's report."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, cast

from frameport_eval.core.records import ENGINE_GROUPS, Game, Recipe, Rules, engine_group

from . import model
from .metrics import compare, counts, summed, total
from .model import Decision, Figures, Score, ScoredGame, Signature, Summary, Total, Totals
from .outcomes import faults, judge
from .signature import STATUS, Choice, decisions, scopes, signature
from .split import assign
from .truth import wanted, why_set_aside

WORST = 3  # how many games a summary keeps


class Inputs(NamedTuple):
    """Everything that a score depends on."""

    games: Mapping[str, Game]
    recipes: Mapping[str, Recipe]
    rules: Rules
    calendar: model.Calendar
    runtime_only: Collection[str]


def score_games(inputs: Inputs, known: Mapping[str, ScoredGame] = {}) -> list[ScoredGame]:
    """Score every game that has both an analysis and a recipe, in the order of their packages.

    The `known` games have been scored on the same inputs, and only get their split.
    """
    return [
        {**known[package], "split": split}
        if package in known
        else _score_game(package, split, inputs)
        for package, split in assign(inputs.games, inputs.recipes).items()
    ]


def _score_game(package: str, split: str, inputs: Inputs) -> ScoredGame:
    recipe = inputs.recipes[package]
    game = inputs.games[package]
    registry = inputs.rules["registry"]
    suggestion = inputs.rules["suggestions"][package]
    want = signature(wanted(recipe, suggestion, registry), suggestion["defaults"], recipe, registry)
    got = signature(suggestion["got"], suggestion["defaults"], recipe, registry)
    want_headline, want_runtime = scopes(want, inputs.runtime_only)
    got_headline, got_runtime = scopes(got, inputs.runtime_only)
    want_decisions = decisions(want_headline)
    got_decisions = decisions(got_headline)
    want_runtime_decisions = decisions(want_runtime)
    got_runtime_decisions = decisions(got_runtime)
    headline = _strict_score(want_headline, got_headline, want_decisions, got_decisions)

    aside: dict[str, model.SetAside] = {}
    for name, decision in sorted((want_decisions | got_decisions).items()):
        if why := why_set_aside(decision, recipe, registry, inputs.calendar):
            aside[name] = why
    dated = compare(_values(want_decisions, aside), _values(got_decisions, aside))
    dated["exact"] &= want_headline.get(STATUS) == got_headline.get(STATUS)
    dated["gap"] = {
        decision: value for decision, value in headline["extra"].items() if decision in aside
    }
    dated["set_aside"] = aside
    platform_decisions = 0
    if suggestion["flat"] or suggestion["only_32bit"]:
        removals = {name for name, decision in want_decisions.items() if decision.kind == "remove"}
        platform_decisions = len(removals & got_decisions.keys())
    return {
        "package": package,
        "title": recipe["title"],
        "engine": game["engine"],
        "status": recipe["status"],
        "split": split,
        "converted": game["converted"],
        "shared": bool(recipe["issue"]),
        "analysis_version": game["analysis_version"],
        "want": want,
        "got": got,
        "score": {
            "headline": headline,
            "headline_dated": dated,
            "runtime": _strict_score(
                want_runtime, got_runtime, want_runtime_decisions, got_runtime_decisions
            ),
        },
        "platform_decisions": platform_decisions,
        "decisions": [
            *judge(want_decisions, got_decisions, aside, runtime=False),
            *_status_verdict(want, got, STATUS in want_runtime),
            *judge(want_runtime_decisions, got_runtime_decisions, {}, runtime=True),
        ],
    }


def _strict_score(
    want: Signature,
    got: Signature,
    want_decisions: Mapping[str, Choice],
    got_decisions: Mapping[str, Choice],
) -> Score:
    score = compare(_values(want_decisions), _values(got_decisions))
    score["fields"] = {field: held == got[field] for field, held in want.items()}
    score["exact"] = want == got
    return score


def _values(made: Mapping[str, Choice], without: Collection[str] = ()) -> model.Decisions:
    return {name: decision.value for name, decision in made.items() if name not in without}


def _status_verdict(want: Signature, got: Signature, runtime: bool) -> list[Decision]:
    """Return a verdict on being unsupported, if the two sides differ in that. It is no decision."""
    if want[STATUS] == got[STATUS]:
        return []
    wanted_side, got_side = (
        {STATUS: Choice(STATUS, "flag", True)} if side[STATUS] else {} for side in (want, got)
    )
    return judge(wanted_side, got_side, {}, runtime)


def supported(games: Iterable[ScoredGame]) -> list[ScoredGame]:
    return [game for game in games if game["status"] != "unsupported"]


def worst_first(games: Iterable[ScoredGame]) -> list[ScoredGame]:
    return sorted(games, key=lambda game: (-len(faults(game)), game["package"]))


def _strict_total(games: Sequence[ScoredGame], scope: Literal["headline", "runtime"]) -> Total:
    scores = [game["score"][scope] for game in games]
    result = total(scores)
    unequal = Counter(
        field for score in scores for field, same in score["fields"].items() if not same
    )
    fields = scores[0]["fields"] if scores else ()
    result["fields"] = {
        field: {"matched": len(games) - unequal[field], "total": len(games)} for field in fields
    }
    return result


def totals(games: Sequence[ScoredGame]) -> Totals:
    """Add up the scores of these games. Unsupported ones get totals of their own."""
    counted = supported(games)
    left_out = [game for game in games if game["status"] == "unsupported"]
    dated_scores = [game["score"]["headline_dated"] for game in counted]
    dated = total(dated_scores)
    gaps = [
        (decision, score["set_aside"][decision])
        for score in dated_scores
        for decision in score["gap"]
    ]
    dated["gaps"] = dict(Counter(decision for decision, _ in gaps))
    dated["inherited_gaps"] = dict(
        Counter(decision for decision, why in gaps if why == "inherited")
    )
    strict = _strict_total(counted, "headline")
    from_platform = [game["platform_decisions"] for game in counted]
    patches = strict["patches"]
    return {
        "total_games": len(games),
        "converted_games": sum(game["converted"] for game in games),
        "excluded_unsupported": len(left_out),
        "headline": strict,
        "headline_dated": dated,
        "runtime": _strict_total(counted, "runtime"),
        "unsupported": {
            "headline": _strict_total(left_out, "headline"),
            "runtime": _strict_total(left_out, "runtime"),
        },
        "platform": {
            "games": sum(map(bool, from_platform)),
            "decisions": sum(from_platform),
            "f1_without": counts(patches["tp"] - sum(from_platform), patches["fp"], patches["fn"])[
                "f1"
            ],
        },
    }


def figures(games: Iterable[ScoredGame]) -> Figures:
    """Return the few totals that comparisons show."""
    scores = [game["score"] for game in supported(games)]
    strict = [score["headline"] for score in scores]
    dated = [score["headline_dated"] for score in scores]
    return {
        "games": len(scores),
        "strict_exact": sum(score["exact"] for score in strict),
        "strict_f1": summed(strict)["f1"],
        "dated_exact": sum(score["exact"] for score in dated),
        "dated_f1": summed(dated)["f1"],
    }


def dataset_info(inputs: Inputs, scored: Sequence[ScoredGame], example: bool) -> model.DatasetInfo:
    return {
        "catalog_packages": len(inputs.recipes),
        "snapshot_packages": len(inputs.games),
        "matched_packages": len(scored),
        "split_assignments": {game["package"]: game["split"] for game in scored},
        "runtime_only": list(inputs.runtime_only),
        "has_intro_dates": any(inputs.calendar["dates"].values()),
        "example": example,
    }


def evaluate(
    split: str, games: list[ScoredGame], dataset: model.DatasetInfo
) -> tuple[model.Evaluation, Summary]:
    """Return a split's report and its summary, from its games in the order of their packages."""
    overall = totals(games)
    by_engine = {
        name: totals([one for one in games if engine_group(one["engine"]) == name])
        for name in ENGINE_GROUPS
    }
    shared_recipes = model.SharedRecipes(
        included=figures(games),
        excluded=figures(game for game in games if not game["shared"]),
        only=figures(game for game in games if game["shared"]),
    )
    report: model.Evaluation = {
        "schema_version": 1,
        "default_policy": "per-analysis default detection, then explicit catalog removals",
        "split": split,
        "by_engine": by_engine,
        "shared_recipes": shared_recipes,
        "games": [
            cast(model.ReportedGame, {k: v for k, v in game.items() if k != "verdicts"})
            for game in games
        ],
        **overall,
        **dataset,
    }
    worst = [game for game in worst_first(supported(games))[:WORST] if faults(game)]
    missed = [
        verdict
        for game in supported(games)
        for verdict in faults(game)
        if verdict["outcome"] == "missed"
    ]
    summary: Summary = {
        "totals": overall,
        "by_engine": by_engine,
        "shared_recipes": shared_recipes,
        "worst": worst,
        "gaps": _gaps(supported(games)),
        "patches": {
            verdict["decision"]: verdict["patch"]
            for verdict in missed
            if verdict["kind"] in ("add", "alt")
        },
    }
    return report, summary


def ranked(
    summary: Summary, picked: Collection[str], pulled_in: Mapping[str, list[str]]
) -> list[model.Disagreement]:
    """Rank the real disagreements, the most common first. Patches `picked` for no game have no rule, and come last.

    A patch that is only `pulled_in` follows the patch that requires it, and the two rank as the worse of them does.
    """
    never = {decision for decision, patch in summary["patches"].items() if patch not in picked}
    rows = [
        model.Disagreement(
            decision=name,
            missed=n["fn"],
            wrong=n["fp"],
            right=n["tp"],
            never_picked=name in never,
            required_by=pulled_in.get(name, []),
        )
        for name, n in summary["totals"]["headline_dated"]["per_patch"].items()
        if n["fn"] or n["fp"]
    ]
    rows.sort(key=lambda row: (row["never_picked"], -row["missed"] - row["wrong"], row["decision"]))
    families: dict[str, list[model.Disagreement]] = {}
    for row in rows:
        parents = [other["decision"] for other in rows if other["decision"] in row["required_by"]]
        if parents:
            families.setdefault(parents[0], []).append(row)
        else:
            families.setdefault(row["decision"], []).insert(0, row)
    return [row for family in families.values() for row in family]


def _gaps(games: Iterable[ScoredGame]) -> list[model.CatalogGap]:
    """Count the catalog gaps of these games, the most common first."""
    tally = Counter(
        (verdict["decision"], verdict["patch"], verdict["outcome"])
        for game in games
        for verdict in game["decisions"]
        if verdict["decision"] in game["score"]["headline_dated"]["gap"]
    )
    return [
        {
            "decision": name,
            "patch": patch,
            "why": "inherited" if why == "inherited" else "newer",
            "games": number,
        }
        for (name, patch, why), number in sorted(
            tally.items(), key=lambda item: (-item[1], item[0])
        )
    ]
