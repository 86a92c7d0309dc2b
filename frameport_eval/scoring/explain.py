"""Finding what a name stands for, and gathering what is known of it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from ..errors import error
from ..records import Analysis, Reading, Recipe, Trace
from ..results import ScoredGame, Verdict
from .evaluation import Inputs, supported
from .signature import STATUS

ORDER = ("wrong", "missed", "right", "newer", "inherited", "on by default", "neither wanted nor got")


class Case(NamedTuple):
    game: ScoredGame
    verdict: Verdict | None
    reading: Reading | None


class PatchStory(NamedTuple):
    games: int
    fires: int
    groups: dict[tuple[str, str, str], list[Case]]  # by why it is scored apart, if it is; outcome; and reason
    lacking: dict[str, int]  # a fact that the rule read -> how many analyses lack it
    unanalysed: int


def lists(recipe: Recipe) -> set[str]:
    return {*recipe["add"], *recipe["settings"], *recipe["alt"]}


def find(name: str, inputs: Inputs, unnamed: Collection[str]) -> tuple[str, str]:
    """("patch", id) or ("game", package). A whole name beats a part of one."""
    patches = {*inputs.rules["registry"], *(patch for recipe in inputs.recipes.values() for patch in lists(recipe))}
    titles = {p: game["label"] for p, game in inputs.games.items()} | {p: e["title"] for p, e in inputs.recipes.items()}
    names: dict[tuple[str, str], tuple[str, ...]] = {
        ("patch", patch): (patch, patch.partition(".")[2] or patch) for patch in sorted(patches)
    }
    names |= {
        ("game", package): (package, title, package.rpartition(".")[2]) for package, title in sorted(titles.items())
    }
    folded = {key: [text.casefold() for text in texts] for key, texts in names.items()}
    sought = name.strip().casefold()
    found = (
        [key for key in names if key[1] == name]
        or [key for key, texts in folded.items() if sought in texts]
        or [key for key, texts in folded.items() if any(sought in text for text in texts)]
    )
    open_to_view = [key for key in found if key[1] not in unnamed]
    if len(open_to_view) == 1:
        return open_to_view[0]
    if open_to_view:
        more = f", and {len(open_to_view) - 8} more" if len(open_to_view) > 8 else ""
        raise error(f"{name} matches several", f"choose from {', '.join(key[1] for key in open_to_view[:8])}{more}")
    if found:
        raise error(f"{name} is in the holdout, which is not for tuning", "to look anyway, add split=all (--split all)")
    spellings = {text: key[1] for key, texts in folded.items() if key[1] not in unnamed for text in texts}
    near = dict.fromkeys(spellings[text] for text in get_close_matches(sought, spellings, n=4))
    raise error(
        f"no game or patch is called {name}", f"did you mean {' or '.join(near)}?" if near else "try a shorter part"
    )


def reason(verdict: Verdict, picks: Mapping[str, str], reading: Reading | None = None) -> str:
    """Why the rules made a decision, or did not. `picks` holds the engine's own words for this game."""
    made = verdict["got"] is not None
    if verdict["decision"] == STATUS:
        return "The rules call the game unsupported." if made else "The rules take the game for supported."
    if verdict["kind"] == "remove":
        return "The engine drops this default." if made else "The recipe removes this default; the engine keeps it."
    if made:
        return picks.get(verdict["patch"]) or (reading["reason"] if reading else "") or "The engine gives no reason."
    if reading and reading["fires"] and not reading["applies"]:
        return "The rule fires, but applies() says no."
    if reading and reading["fires"]:
        return f"The rule fires, but the engine does not make this decision. {reading['reason']}".strip()
    return f"The rule does not fire. {reading['reason']}".strip() if reading else "The rules do not suggest it."


def patch_story(
    patch: str, games: Sequence[ScoredGame], trace: Trace, picks: Mapping[str, Mapping[str, str]], inputs: Inputs
) -> PatchStory:
    groups: dict[tuple[str, str, str], list[Case]] = {}
    for game in games:
        package = game["package"]
        reading = trace["games"].get(package)
        found = [verdict for verdict in game["verdicts"] if verdict["patch"] == patch]
        for verdict in found:
            why = reason(verdict, picks[package], reading) if reading else "The checkout has no such patch."
            apart = "unsupported" if game["status"] == "unsupported" else "runtime" if verdict["runtime"] else ""
            groups.setdefault((apart, verdict["outcome"], why), []).append(Case(game, verdict, reading))
        if not found and game["status"] != "unsupported":
            on = patch in inputs.rules["suggestions"][package]["got"]["patches"]
            key = ("", ORDER[-2], reading["reason"] if reading else "") if on else ("", ORDER[-1], "")
            groups.setdefault(key, []).append(Case(game, None, reading))
    readings = [trace["games"][game["package"]] for game in supported(games) if game["package"] in trace["games"]]
    return PatchStory(
        games=len(supported(games)),
        fires=sum(reading["fires"] for reading in readings),
        groups={
            key: groups[key] for key in sorted(groups, key=lambda k: (k[0], ORDER.index(k[1]), -len(groups[k]), k[2]))
        },
        lacking=dict(Counter(fact for reading in readings for fact in reading["lacking"])),
        unanalysed=sum(patch in lists(e) for package, e in inputs.recipes.items() if package not in inputs.games),
    )


def has_fact(analysis: Analysis, fact: str) -> bool:
    key = fact.removeprefix("extra.")
    return key in (analysis if key == fact else analysis["extra"])
