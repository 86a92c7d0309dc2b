"""The screen of `explain PATCH`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.core.output.blocks import BlankLine, Block, Heading, Line, Styled
from frameport_eval.core.output.brief import Brief
from frameport_eval.core.wording import clip, count, distinct_titles, join_limited
from frameport_eval.fit.lacking import lacking_line
from frameport_eval.score.outcomes import FAULTS, OUTCOME_STYLES

from .model import Contrast, Group, InBuilds, PatchCase, PatchStory, TellingFact
from .patch import NEITHER
from .wording import LONGEST_VALUE, fact_text, outcome_text

# The limits on what is shown without `verbose`.
_MOST_ROWS = 12
_MOST_TITLES = 12
_MOST_IN_HEADER = 6
_MOST_FACTS = 8
_LONGEST_FACT = 60  # characters


class _ContrastWords(NamedTuple):
    title: str  # a format string for the sizes of the two groups
    first: str  # follows a count of the first group's games
    second: str


_CONTRAST_WORDS = {
    "need": _ContrastWords(
        "What tells the {} that need it from the {} that do not", "that need it", "that do not"
    ),
    "pick": _ContrastWords(
        "Where the rules pick it, what tells the {} right from the {} wrong", "right", "wrong"
    ),
}


def patch(story: PatchStory, verbose: bool) -> Iterator[Block]:
    """Draw all that is known of a patch."""
    yield Heading(story["patch"], 1)
    yield from _source_places(story)
    yield Line(f"Introduced: {story['introduced']}.")
    if story["in_builds"]:
        yield from _in_builds(story["in_builds"], verbose)
    if story["analyses"]:
        yield from _analysed_games(story, verbose)
    else:
        yield Line(
            "There are no analyses, so no rule was run. To see what it does, set snapshot or dumps."
        )
    yield from _unanalysed_recipes(story, verbose)


def _join(names: Sequence[str], limit: int, verbose: bool, unnamed: int = 0) -> str:
    """Join the first `limit` names, or all if `verbose`. `unnamed` more are in the holdout."""
    return join_limited(names, len(names) if verbose else limit, unnamed)


def _source_places(story: PatchStory) -> Iterator[Line]:
    """Say where the patch's rule and its id are in the source."""
    rule = story["rule"]
    named_at = story["named_at"]
    if not rule:
        yield Line("The checkout has no such patch, though recipes list it.")
    elif story["has_rule"]:
        yield Line(f"Rule: {rule['file']}:{rule['line']}", wrap=False)
    elif not named_at:
        named_at = rule  # it has no rule to show, so point at its detect() instead
    if named_at:
        yield Line(f"Named at: {named_at['file']}:{named_at['line']}", wrap=False)


def _in_builds(builds: InBuilds, verbose: bool) -> Iterator[Line]:
    revision = f"Revision: {builds['revision']}."
    pins = [f"{package} at {pinned}" for package, pinned in builds["pins"].items()]
    if pins:
        revision += f" Pinned: {_join(pins, _MOST_IN_HEADER, verbose)}."
    yield Line(revision)
    if builds["unknown"]:
        yield Line(f"Builds are unknown, since {builds['unknown']}.")
    elif builds["games"]:
        titles = list(distinct_titles(builds["named"]).values())
        names = _join(titles, _MOST_IN_HEADER, verbose, unnamed=builds["games"] - len(titles))
        yield Line(f"In the build of {count(builds['games'], 'game')}: {names}.")
    else:
        yield Line("It is in no game's build.")


def _analysed_games(story: PatchStory, verbose: bool) -> Iterator[Block]:
    """Draw what the rule does for the analysed games."""
    cases = []
    for group in story["groups"]:
        cases += group["cases"]
    titles = distinct_titles(cases)
    if story["rule"]:
        yield _firing_line(story)
    yield from map(lacking_line, story["lacking"])
    yield from _groups(story, titles, verbose)
    for contrast in story["contrasts"]:
        yield from _contrast(contrast, verbose)
    yield BlankLine()
    yield from _fits(story, titles, verbose)


def _firing_line(story: PatchStory) -> Line:
    """Say how often the rule fires, or why it never does."""
    noun = "game" if story["split"] == "all" else f"{story['split']} game"
    games = count(story["games"], noun)
    if story["fires"]:
        return Line(f"It fires on {story['fires']} of {games}.")
    if not story["has_rule"]:
        no_rule = (
            "It has no rule: for every analysed game, its detect() reads nothing and says nothing."
        )
        if story["picked"]:
            return Line(f"{no_rule} So the engine adds it, as when another patch requires it.")
        return Line(f"{no_rule} So it can only come from recipes.")
    if story["picked"]:
        source = "The engine does pick it, for another game or in another way."
    else:
        source = "The rules pick it for no analysed game, so it comes only from recipes."
    return Line(Styled(f"It never fires on the {games}. {source}", "warn"))


def _groups(story: PatchStory, titles: Mapping[str, str], verbose: bool) -> Iterator[Block]:
    """Draw the groups of games. Unless `verbose`, the right ones are only counted, together."""
    right_games: Counter[str] = Counter()  # by why they are scored apart
    for group in story["groups"]:
        if group["outcome"] == "right":
            right_games[group["apart"]] += group["games"]
    for group in story["groups"]:
        if verbose or group["outcome"] != "right":
            yield from _group(group, story["patch"], titles, verbose)
        elif group["apart"] in right_games:  # popped below, so that each total is drawn once
            yield _group_heading(group, right_games.pop(group["apart"]))


def _group_heading(group: Group, games: int) -> Heading:
    if group["outcome"] == NEITHER:
        title = "Left out by both the recipe and the rules"
    else:
        title = outcome_text(group["outcome"]).capitalize()
    if group["apart"]:
        title += f" ({group['apart']}, so scored apart)"
    return Heading(f"{title}: {count(games, 'game')}")


def _has_decisions(group: Group) -> bool:
    """Whether the group's games have a scored decision on the patch."""
    return bool(group["cases"][0]["decision"])


def _group(group: Group, patch: str, titles: Mapping[str, str], verbose: bool) -> Iterator[Block]:
    """Draw a group of games. Games share a row if the rule read the same facts from them."""
    yield _group_heading(group, group["games"])
    if group["reason"]:
        yield Line(Styled(group["reason"], OUTCOME_STYLES.get(group["outcome"], "")))
    if not verbose and not _has_decisions(group):
        return
    by_facts: dict[str, list[PatchCase]] = {}
    for case in group["cases"]:
        by_facts.setdefault(_facts_text(case, verbose=True), []).append(case)
    rows = sorted(by_facts.values(), key=len, reverse=True)
    row_limit = len(rows) if verbose else _MOST_ROWS
    for cases in rows[:row_limit]:
        names = [_case_name(case, patch, titles) for case in cases]
        yield Line(f"  {_join(names, _MOST_TITLES, verbose)}")
        yield Line(Styled(f"      facts read: {_facts_text(cases[0], verbose)}", "dim"))
    left_out = sum(len(cases) for cases in rows[row_limit:])
    if left_out:
        yield Line(Styled(f"  {left_out} more: see verbose=1.", "dim"))


def _case_name(case: PatchCase, patch: str, titles: Mapping[str, str]) -> str:
    """Return the game's title, with its decision if that is other than adding the patch."""
    title = titles[case["package"]]
    if case["decision"] in (None, patch):
        return title
    return f"{title} ({case['decision']})"


def _facts_text(case: PatchCase, verbose: bool) -> str:
    """List the facts that the rule read of one game."""
    facts = [f"{fact} is missing" for fact in case["lacking"]]
    if case["facts"]:
        for fact, value in case["facts"].items():
            text = fact_text(value) if verbose else clip(fact_text(value), _LONGEST_FACT)
            facts.append(f"{fact} = {text}")
    return _join(facts, _MOST_FACTS, verbose) if facts else "none"


def _contrast(contrast: Contrast, verbose: bool) -> Iterator[Block]:
    """Draw the facts that tell two groups apart. Those that may be chance need `verbose`."""
    words = _CONTRAST_WORDS[contrast["between"]]
    yield Heading(words.title.format(count(contrast["first"], "game"), contrast["second"]))
    if not any(telling["beats_chance"] for telling in contrast["facts"]):
        yield Line("No fact does better than chance often would.")
    for telling in contrast["facts"]:
        if verbose or telling["beats_chance"]:
            yield from _telling_fact(telling, words, contrast["tried"])


def _telling_fact(telling: TellingFact, words: _ContrastWords, tried: int) -> Iterator[Line]:
    """Draw a statement, its counts in both groups, and how often chance would do as well."""
    true_in_first, known_in_first = telling["first"]
    true_in_second, known_in_second = telling["second"]
    counts = (
        f"{true_in_first} of {known_in_first} {words.first}, "
        f"{true_in_second} of {known_in_second} {words.second}"
    )
    if telling["lacking"]:
        counts += f"; {count(telling['lacking'], 'analysis does', 'analyses do')} not say"
    yield Line(f"  {clip(telling['fact'], LONGEST_VALUE)}: {counts}")
    if telling["same_as"]:
        others = clip(join_limited(telling["same_as"], 3), LONGEST_VALUE)
        yield Line(Styled(f"      true of the same games: {others}", "dim"))
    odds = f"the best of {count(tried, 'fact')} does as well in {telling['chance']:.1%} of shuffles"
    if telling["beats_chance"]:
        yield Line(Styled(f"      hardly chance: {odds}", "good"))
    else:
        yield Line(Styled(f"      may well be chance: {odds}", "dim"))


def _fits(story: PatchStory, titles: Mapping[str, str], verbose: bool) -> Iterator[Line]:
    """Say which recipes the patch could be added to."""
    names = [titles.get(game["package"], game["title"]) for game in story["fits"]]
    if names:
        text = f"It would fit {count(len(names), 'recipe')}: {_join(names, _MOST_TITLES, verbose)}."
        if story["inherited"]:
            text += " They inherit it, so none needs it added."
        yield Line(text)
    else:
        yield Line("It would fit 0 recipes.")
    if story["fits_elsewhere"]:
        yield Line(
            f"It would fit {story['fits_elsewhere']} more outside the {story['split']} split, "
            "which fit-report counts too."
        )


def _unanalysed_recipes(story: PatchStory, verbose: bool) -> Iterator[Block]:
    """Draw the recipes that list the patch but have no analysis, by their engine."""
    recipes = count(story["unanalysed"], "recipe lists it but has", "recipes list it but have")
    yield Line(f"{recipes} no analysis.")
    if not story["unanalysed"]:
        return
    yield Line("Of the recipes with no analysis, by the engine that they declare:")
    games = []
    for engine in story["unanalysed_by_engine"]:
        games += engine["listed_by"]
    titles = distinct_titles(games)
    for engine in story["unanalysed_by_engine"]:
        engine_name = engine["engine"] or "None declared"
        text = f"  {engine_name}: {engine['listing']} of {engine['recipes']}"
        names = [titles[game["package"]] for game in engine["listed_by"]]
        if names:
            text += f": {_join(names, _MOST_TITLES, verbose)}"
        yield Line(text)


def brief(story: PatchStory) -> Brief:
    """Order the result for `--brief`: list the games that need a look, and count the others."""
    faults_first = sorted(story["groups"], key=lambda group: group["outcome"] not in FAULTS)
    groups: list[Group] = []
    unlisted = 0
    for group in faults_first:
        if group["outcome"] != "right" and _has_decisions(group):
            groups.append(group)
        else:
            groups.append({**group, "cases": []})
            unlisted += group["games"]
    return Brief(replace={"groups": groups}, left_out={"result.groups[].cases": unlisted})
