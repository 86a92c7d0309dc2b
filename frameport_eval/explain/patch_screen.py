"""The screen of `explain PATCH`."""

import sys
from collections import Counter
from collections.abc import Iterator

from frameport_eval.core.output.blocks import BlankLine, Block, Heading, Line, Styled
from frameport_eval.core.output.brief import Brief
from frameport_eval.core.wording import clip, count, distinct_titles, join_limited
from frameport_eval.fit.lacking import lacking_line
from frameport_eval.score.outcomes import FAULTS, OUTCOME_STYLES

from .game_screen import OUTCOME_NAMES, fact_text
from .model import Contrast, Group, InBuilds, PatchCase, PatchStory
from .patch import NEITHER

ROWS = 12
_GAMES_NAMED = 6
_OUTCOMES = {**OUTCOME_NAMES, NEITHER: "left out by both the recipe and the rules"}
_CONTRASTS = {  # a title, and the words for each group
    "need": (
        "What tells the {} that need it from the {} that do not",
        "that need it",
        "that do not",
    ),
    "pick": (
        "Where the rules pick it, what tells the {} right from the {} wrong",
        "right",
        "wrong",
    ),
}


def patch(story: PatchStory, verbose: bool) -> Iterator[Block]:
    yield Heading(story["patch"], 1)
    rule = story["rule"]
    if not rule:
        yield Line("The checkout has no such patch, though recipes list it.")
    elif story["has_rule"]:
        yield Line(f"Rule: {rule['file']}:{rule['line']}", wrap=False)
    named = story["named_at"]
    if not named and not story["has_rule"]:
        named = rule
    if named:
        yield Line(f"Named at: {named['file']}:{named['line']}", wrap=False)
    yield Line(f"Introduced: {story['introduced']}.")
    if story["in_builds"]:
        yield from _in_builds(story["in_builds"], verbose)
    if not story["analyses"]:
        yield Line(
            "There are no analyses, so no rule was run. To see what it does, set snapshot or dumps."
        )
    else:
        if rule:
            yield _firing(story)
        yield from map(lacking_line, story["lacking"])
        yield from _games(story, verbose)
    yield from _unanalysed(story, verbose)


def _in_builds(found: InBuilds, verbose: bool) -> Iterator[Line]:
    limit = sys.maxsize if verbose else _GAMES_NAMED
    pins = [f"{package} at {revision}" for package, revision in found["pins"].items()]
    pinned = f" Pinned: {join_limited(pins, limit)}." if pins else ""
    yield Line(f"Revision: {found['revision']}.{pinned}")
    if found["unknown"]:
        yield Line(f"Builds are unknown, since {found['unknown']}.")
    elif found["games"]:
        titles = list(distinct_titles(found["named"]).values())
        names = join_limited(titles, limit, found["games"] - len(titles))
        yield Line(f"In the build of {count(found['games'], 'game')}: {names}.")
    else:
        yield Line("It is in no game's build.")


def _games(story: PatchStory, verbose: bool) -> Iterator[Block]:
    titles = distinct_titles(case for group in story["groups"] for case in group["cases"])
    right: Counter[str] = Counter()
    for group in story["groups"]:
        if group["outcome"] == "right":
            right[group["apart"]] += group["games"]
    for group in story["groups"]:
        if verbose or group["outcome"] != "right":
            yield from _group(group, story["patch"], titles, verbose)
        elif group["apart"] in right:  # once, whatever the reasons
            yield _heading(group, right.pop(group["apart"]))
    for contrast in story["contrasts"]:
        yield from _contrast(contrast, verbose)
    yield BlankLine()
    fits = [titles.get(game["package"], game["title"]) for game in story["fits"]]
    limit = len(fits) if verbose else ROWS
    names = f": {join_limited(fits, limit)}" if fits else ""
    needless = " They inherit it, so none needs it added." if fits and story["inherited"] else ""
    yield Line(f"It would fit {count(len(fits), 'recipe')}{names}.{needless}")
    if others := story["fits_elsewhere"]:
        yield Line(
            f"It would fit {others} more outside the {story['split']} split, which fit-report counts too."
        )


def _contrast(contrast: Contrast, verbose: bool) -> Iterator[Block]:
    """Draw the facts that tell two groups of games apart; if `verbose`, the runners-up too."""
    title, first, second = _CONTRASTS[contrast["between"]]
    yield Heading(title.format(count(contrast["first"], "game"), contrast["second"]))
    telling = [one for one in contrast["facts"] if one["beats_chance"]]
    if not telling:
        yield Line("No fact does better than chance often would.")
    for one in contrast["facts"] if verbose else telling:
        counts = "{} of {} {}, {} of {} {}".format(*one["first"], first, *one["second"], second)
        lacking = (
            f"; {count(one['lacking'], 'analysis does', 'analyses do')} not say"
            if one["lacking"]
            else ""
        )
        yield Line(f"  {clip(one['fact'], 200)}: {counts}{lacking}")
        if one["same_as"]:
            yield Line(
                Styled(
                    f"      true of the same games: {clip(join_limited(one['same_as'], 3), 200)}",
                    "dim",
                )
            )
        verdict, style = (
            ("hardly chance", "good") if one["beats_chance"] else ("may well be chance", "dim")
        )
        odds = f"the best of {count(contrast['tried'], 'fact')} does as well in {one['chance']:.1%} of shuffles"
        yield Line(Styled(f"      {verdict}: {odds}", style))


def _unanalysed(story: PatchStory, verbose: bool) -> Iterator[Block]:
    yield Line(
        f"{count(story['unanalysed'], 'recipe lists it but has', 'recipes list it but have')} no analysis."
    )
    if not story["unanalysed"]:
        return
    yield Line("Of the recipes with no analysis, by the engine that they declare:")
    titles = distinct_titles(
        game for engine in story["unanalysed_by_engine"] for game in engine["listed_by"]
    )
    for engine in story["unanalysed_by_engine"]:
        share = (
            f"  {engine['engine'] or 'None declared'}: {engine['listing']} of {engine['recipes']}"
        )
        names = [titles[game["package"]] for game in engine["listed_by"]]
        yield Line(
            f"{share}: {join_limited(names, len(names) if verbose else ROWS)}" if names else share
        )


def _firing(story: PatchStory) -> Line:
    """Say how often the rule fires, or why it never does."""
    games = count(story["games"], f"{story['split']} game" if story["split"] != "all" else "game")
    if story["fires"]:
        return Line(f"It fires on {story['fires']} of {games}.")
    if not story["has_rule"]:
        no_rule = (
            "It has no rule: for every analysed game, its detect() reads nothing and says nothing."
        )
        if story["picked"]:
            return Line(f"{no_rule} So the engine adds it, as when another patch requires it.")
        return Line(f"{no_rule} So it can only come from recipes.")
    elsewhere = "The engine does pick it, for another game or in another way"
    nowhere = "The rules pick it for no analysed game, so it comes only from recipes"
    return Line(
        Styled(
            f"It never fires on the {games}. {elsewhere if story['picked'] else nowhere}.", "warn"
        )
    )


def _heading(group: Group, games: int) -> Heading:
    outcome = _OUTCOMES.get(group["outcome"], group["outcome"])
    apart = f" ({group['apart']}, so scored apart)" if group["apart"] else ""
    return Heading(f"{outcome.capitalize()}{apart}: {count(games, 'game')}")


def _group(group: Group, name: str, titles: dict[str, str], verbose: bool) -> Iterator[Block]:
    """Draw a group of games. Those of which the rule read the same facts share a row."""
    outcome = group["outcome"]
    cases = group["cases"]
    yield _heading(group, len(cases))
    if group["reason"]:
        yield Line(Styled(group["reason"], OUTCOME_STYLES.get(outcome, "")))
    if not (verbose or cases[0]["decision"]):
        return
    alike: dict[str, list[PatchCase]] = {}
    for case in cases:
        alike.setdefault(_facts(case, verbose=True), []).append(case)
    largest_first = sorted(alike.values(), key=lambda same: -len(same))
    shown = largest_first if verbose else largest_first[:ROWS]
    for same in shown:
        decisions = (
            f" ({case['decision']})" if case["decision"] not in (None, name) else ""
            for case in same
        )
        names = [
            titles[case["package"]] + decision
            for case, decision in zip(same, decisions, strict=True)
        ]
        yield Line(f"  {join_limited(names, len(names) if verbose else ROWS)}")
        yield Line(Styled(f"      facts read: {_facts(same[0], verbose)}", "dim"))
    rest = sum(map(len, largest_first[len(shown) :]))
    if rest:
        yield Line(Styled(f"  {rest} more: see verbose=1.", "dim"))


def _facts(case: PatchCase, verbose: bool) -> str:
    facts = [f"{fact} is missing" for fact in case["lacking"]]
    for fact, value in (case["facts"] or {}).items():
        text = fact_text(value)
        facts.append(f"{fact} = {text if verbose else clip(text, 60)}")
    return join_limited(facts, len(facts) if verbose else 8) or "none"


def brief(story: PatchStory) -> Brief:
    """List the games that need a look first, and only count the others."""
    groups = []
    unlisted = 0
    for group in sorted(story["groups"], key=lambda group: group["outcome"] not in FAULTS):
        if group["outcome"] == "right" or not group["cases"][0]["decision"]:
            unlisted += group["games"]
            groups.append({**group, "cases": []})
        else:
            groups.append({**group})
    return Brief(replace={"groups": groups}, left_out={"result.groups[].cases": unlisted})
