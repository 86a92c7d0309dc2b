"""The part of a diff that is about single recipes and analyses."""

from collections.abc import Iterator, Sequence

from frameport_eval.core.output.blocks import Block, Heading, Line, Styled, Table, Text
from frameport_eval.core.wording import count, join_limited

from .model import ChangedAnalysis, Contradiction, Diff, EditedRecipe

# The words for each `Fate` in which the newest release ignores a recipe without refusing it.
NOT_TAKEN = {
    "older": "the newest KEEPS ITS BUNDLED RECIPE, whose date is later",
    "skipped": "the newest's loader skips it",
    "not downloaded": "no app downloads a file of this name",
}
# What to say of a new, lost or different analysis that changed no part of the build.
_USUAL_EFFECTS = {
    "new": "now built on it",
    "gone": "no longer built on it",
    "different": "no change",
}


def analyses_table(diff: Diff, most_names: int) -> Table:
    """Tabulate the analyses that differ, and what that did to their builds."""
    rows = []
    for analysis in diff["analyses"]:
        how: str = analysis["change"]
        if analysis["facts"]:
            how = f"differs in {join_limited(analysis['facts'], most_names)}"
        rows.append([analysis["package"], how, _effect_text(analysis, diff, most_names)])
    return Table(("Game", "Its analysis", "What that did to its build"), rows)


def _effect_text(analysis: ChangedAnalysis, diff: Diff, most_names: int) -> str:
    if analysis["build"]:
        return join_limited(analysis["build"], most_names)
    if diff["builds"]["unknown"]:
        return "unknown"
    return _USUAL_EFFECTS[analysis["change"]]


def recipes_table(recipes: Sequence[EditedRecipe]) -> Table:
    """Tabulate the edited recipes. Those that releases treat alike are next to each other."""
    by_releases: dict[Styled, list[EditedRecipe]] = {}
    for recipe in sorted(recipes, key=_shutting_out_then_unanalysed):
        by_releases.setdefault(_releases_text(recipe), []).append(recipe)
    rows: list[list[Text]] = []
    for releases, alike in by_releases.items():
        is_long = " " in releases.text  # more than a tag
        repeated = releases._replace(text="as above") if is_long else releases
        for recipe in alike:
            cell = releases if recipe is alike[0] else repeated
            rows.append([recipe["package"], _edit_text(recipe), cell])
    return Table(("Recipe", "Edit", "Oldest release that accepts it"), rows)


def _shutting_out_then_unanalysed(recipe: EditedRecipe) -> tuple[bool, bool]:
    return not _shut_out(recipe), recipe["analysed"]


def _shut_out(recipe: EditedRecipe) -> list[str]:
    """List the releases that could use a recipe before its edit, and now cannot."""
    return recipe["releases"]["shut_out"] if recipe["releases"] else []


def _releases_text(recipe: EditedRecipe) -> Styled:
    problems = list(_release_problems(recipe))
    return Styled("; ".join([_oldest_text(recipe), *problems]), "bad" if problems else "")


def _edit_text(recipe: EditedRecipe) -> str:
    text: str = "replaced by a share" if recipe["share"] else recipe["change"]
    if not recipe["analysed"]:
        text += ", no analysis"
    if recipe["lists"]:
        text += f": {', '.join(recipe['lists'])}"
    if recipe["vanished"]:
        text += f"; no longer has {', '.join(recipe['vanished'])}"
    return text


def _oldest_text(recipe: EditedRecipe) -> str:
    """Name the oldest release that accepts a recipe, or say why there is none."""
    releases = recipe["releases"]
    if not releases:
        return "-" if recipe["change"] == "deleted" else "no release can say"
    if not releases["oldest"]:
        return f"waits for the next release (the newest says: {releases['refusal']})"
    if releases["needs"]:
        return f"{releases['oldest']} (before it: {releases['needs']})"
    return releases["oldest"]


def _release_problems(recipe: EditedRecipe) -> Iterator[str]:
    """Yield a clause if the newest release ignores the recipe, and one if it shuts releases out."""
    if recipe["newest"] in NOT_TAKEN:
        yield NOT_TAKEN[recipe["newest"]]
    tags = _shut_out(recipe)
    if tags:
        which = f"{tags[0]} to {tags[-1]}" if len(tags) > 1 else tags[0]
        yield f"SHUTS OUT {which}, which could use it before"


def contradiction_lines(contradictions: Sequence[Contradiction], limit: int) -> Iterator[Block]:
    """Yield a heading and a bullet for each contradiction, if there are any."""
    if contradictions:
        yield Heading("Recipes with no analysis that a rule now contradicts (not scored)", 3)
    for contradiction in contradictions:
        packages = contradiction["packages"]
        if contradiction["how"] == "fires":
            games = count(len(packages), "game whose recipe removes", "games whose recipes remove")
            text = f"now fires for {games} it"
        else:
            games = count(len(packages), "game whose recipe lists", "games whose recipes list")
            text = f"no longer applies to {games} it"
        yield Line(f"- {contradiction['patch']} {text}: {join_limited(packages, limit)}")
