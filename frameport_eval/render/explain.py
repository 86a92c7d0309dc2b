"""The screens of `explain`. The page shows a game with these same blocks."""

from collections.abc import Iterator

from ..schema.errors import count
from ..schema.records import Params, Value
from ..schema.stories import Case, GameStory, Group, PatchStory
from ..scoring.builds import ALT
from ..scoring.verdicts import format_value
from .blocks import (
    OUTCOME_STYLES,
    BlankLine,
    Block,
    Heading,
    Line,
    Styled,
    Table,
    Text,
    clip,
    distinct_titles,
    join_limited,
)

ROWS = 12
_CLASSES = {"newer": "newer than the recipe"}


def value_text(value: Value) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return format_value(value)


def game(story: GameStory) -> Iterator[Block]:
    yield Heading(story["title"], 1, story["package"])
    if not story["has_analysis"]:
        yield Line(f"Not scored: it has no analysis. Its recipe lists {', '.join(story['listed']) or 'no patch'}.")
        return
    if story["has_recipe"]:
        yield from _decisions(story)
    else:
        yield from _picks(story)
    yield from _build(story)


def _decisions(story: GameStory) -> Iterator[Block]:
    facts = [
        story["engine"],
        f"status {story['status']}",
        story["split"],
        "converted" if story["converted"] else "",
        story["standing"],
    ]
    yield Line(f"{', '.join(filter(None, facts))}. Recipe verified: {story['verified'] or 'unknown'}.")
    if story["status"] == "unsupported":
        yield Line("It is unsupported, so it is scored apart from the headline.")
    if story["lacking"]:
        yield Line(Styled(f"Its analysis lacks {', '.join(story['lacking'])}, which the rules take for no.", "warn"))
    yield BlankLine()
    rows: list[list[Text]] = []
    for one in story["decisions"]:
        called = _CLASSES.get(one["outcome"], one["outcome"]) + (", runtime" if one["runtime"] else "")
        sides = value_text(one["want"]), value_text(one["got"])
        rows.append(
            [
                one["decision"],
                *sides,
                Styled(called, OUTCOME_STYLES[one["outcome"]]),
                one["introduced"] or "-",
                one["reason"],
            ]
        )
    header = ("Decision", "Wanted", "Got", "Class", "Introduced", "Reason")
    yield Table(header, rows, prose=True) if rows else Line("The recipe and the rules both leave it with its defaults.")


def _picks(story: GameStory) -> Iterator[Block]:
    yield Line("Not scored: it has no recipe.")
    if not story["build"]:  # a build's table would repeat the picks
        rows = [[pick["patch"], pick["introduced"], pick["reason"]] for pick in story["picks"]]
        yield BlankLine()
        yield (
            Table(("Pick", "Introduced", "Reason"), rows, prose=True) if rows else Line("The rules pick only defaults.")
        )


def _build(story: GameStory) -> Iterator[Block]:
    yield Heading("What players get")
    build = story["build"]
    if not build:
        yield Line(Styled(f"Its build is unknown, since {story['builds_unknown']}.", "warn"))
        return
    if build["crash"]:
        yield Line(Styled(f"Nothing: the engine raises {build['crash']}.", "bad"))
        return
    if story["has_recipe"] and not build["has_recipe"]:
        yield Line(
            Styled("FramePort skips its recipe, so this comes from the rules alone. Run lint to see why.", "bad")
        )
    flags = ", ".join(f"{flag} {value_text(build[flag])}" for flag in ("overport", "as_is", "use_alt"))
    yield Line(f"Status {build['status']}; {flags}.")
    yield from (Line(Styled(f"Warning: {warning}", "warn")) for warning in build["warnings"])
    yield BlankLine()
    parts = [
        *((patch, patch, params) for patch, params in build["patches"].items()),
        *((ALT + p, p, {}) for p in build["alt"]),
    ]
    rows = [[item, _parameters(params), story["build_reasons"].get(patch) or "-"] for item, patch, params in parts]
    yield Table(("Patch", "Parameters", "Reason"), rows, prose=True) if rows else Line("It gets no patch.")


def _parameters(params: Params) -> str:
    if not params:
        return "-"
    value = params["value"] if list(params) == ["value"] else params
    return clip(format_value(value), 200)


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
    if rule:
        yield _firing(story)
    for lacking in story["lacking"]:
        fact = lacking["fact"]
        games = lacking["games"]
        if lacking["everywhere"]:
            advice = "analyse the games again before you judge the rule"
            yield Line(Styled(f"It reads {fact}, which no analysis has ({games} here lack it): {advice}.", "warn"))
        else:
            yield Line(f"It reads {fact}, which {count(games, 'analysis lacks', 'analyses lack')}; that reads as no.")
    titles = distinct_titles(case for group in story["groups"] for case in group["cases"])
    for group in story["groups"]:
        yield from _group(group, story["patch"], titles, verbose)
    yield BlankLine()
    fits = [titles.get(game["package"], game["title"]) for game in story["fits"]]
    limit = len(fits) if verbose else ROWS
    names = f": {join_limited(fits, limit)}" if fits else ""
    needless = " They inherit it, so none needs it added." if fits and story["inherited"] else ""
    yield Line(f"It would fit {count(len(fits), 'recipe')}{names}.{needless}")
    yield Line(f"{count(story['unanalysed'], 'recipe lists it but has', 'recipes list it but have')} no analysis.")


def _firing(story: PatchStory) -> Line:
    games = count(story["games"], f"{story['split']} game" if story["split"] != "all" else "game")
    if story["fires"]:
        return Line(f"It fires on {story['fires']} of {games}.")
    if not story["has_rule"]:
        source = (
            "the engine adds it, as when another patch requires it"
            if story["picked"]
            else "it can only come from recipes"
        )
        return Line(
            f"It has no rule: for every analysed game, its detect() reads nothing and says nothing. So {source}."
        )
    elsewhere = "The engine does pick it, for another game or in another way"
    nowhere = "The rules pick it for no analysed game, so it comes only from recipes"
    return Line(Styled(f"It never fires on the {games}. {elsewhere if story['picked'] else nowhere}.", "warn"))


def _group(group: Group, name: str, titles: dict[str, str], verbose: bool) -> Iterator[Block]:
    outcome = group["outcome"]
    cases = group["cases"]
    apart = f" ({group['apart']}, so scored apart)" if group["apart"] else ""
    yield Heading(f"{_CLASSES.get(outcome, outcome).capitalize()}{apart}: {count(len(cases), 'game')}")
    if group["reason"]:
        yield Line(Styled(group["reason"], OUTCOME_STYLES.get(outcome, "")))
    if not (verbose or cases[0]["decision"]):
        return
    alike: dict[str, list[Case]] = {}
    for case in cases:
        alike.setdefault(_facts(case, verbose=True), []).append(case)
    largest_first = sorted(alike.values(), key=lambda same: -len(same))
    shown = largest_first if verbose else largest_first[:ROWS]
    for same in shown:
        names = [
            titles[c["package"]] + (f" ({c['decision']})" if c["decision"] not in (None, name) else "") for c in same
        ]
        yield Line(f"  {join_limited(names, len(names) if verbose else ROWS)}")
        yield Line(Styled(f"      facts read: {_facts(same[0], verbose)}", "dim"))
    rest = sum(map(len, largest_first[len(shown) :]))
    if rest:
        yield Line(Styled(f"  {rest} more: see verbose=1.", "dim"))


def _facts(case: Case, verbose: bool) -> str:
    facts = [f"{fact} is missing" for fact in case["lacking"]]
    for fact, value in (case["facts"] or {}).items():
        text = "null" if value is None else value_text(value)
        facts.append(f"{fact} = {text if verbose else clip(text, 60)}")
    return join_limited(facts, len(facts) if verbose else 8) or "none"
