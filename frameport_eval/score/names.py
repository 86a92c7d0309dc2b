"""Finding the game or the patch that a typed name stands for."""

import re
from collections.abc import Collection

from frameport_eval.core.errors import error
from frameport_eval.core.records import Recipe

from .evaluation import Inputs


def named_patches(recipe: Recipe) -> set[str]:
    """Return the ids of the patches that a recipe adds or sets, in either of its builds."""
    return {*recipe["add"], *recipe["settings"], *recipe["alt"]}


def find(name: str, inputs: Inputs, unnamed: Collection[str]) -> tuple[str, str]:
    """Return ("patch", id) or ("game", package), but no `unnamed` game. A whole name beats a part of one."""
    patches = set(inputs.rules["registry"]).union(*map(named_patches, inputs.recipes.values()))
    titles = {p: game["label"] for p, game in inputs.games.items()} | {
        p: e["title"] for p, e in inputs.recipes.items()
    }
    names: dict[tuple[str, str], tuple[str, ...]] = {
        ("patch", p): (p, p.partition(".")[2] or p) for p in sorted(patches)
    }
    names |= {("game", p): (p, title, p.rpartition(".")[2]) for p, title in sorted(titles.items())}
    folded = {key: [text.casefold() for text in texts] for key, texts in names.items()}
    sought = name.strip().casefold()
    as_printed = (
        r"(?:remove:|alt:)(.+)|(device\.(?:files|lepton_env|config_sync))[:.].+|.+ \((\S+\.\S+)\)"
    )
    decision = re.fullmatch(as_printed, name)
    name = next(filter(None, decision.groups())) if decision else name  # as the screens print them
    found = (
        [key for key in names if key[1] == name]
        or [key for key, texts in folded.items() if sought in texts]
        or [key for key, texts in folded.items() if any(sought in text for text in texts)]
    )
    visible = [key for key in found if key[1] not in unnamed]
    if len(visible) == 1:
        return visible[0]
    if visible:
        more = f", and {len(visible) - 8} more" if len(visible) > 8 else ""
        hint = f"choose from {', '.join(key[1] for key in visible[:8])}{more}"
        raise error("unknown-name", f"{name} matches several", hint)
    if found:
        hint = "to look anyway, add split=all (--split all)"
        raise error("unknown-name", f"{name} is in the holdout, which is not for tuning", hint)
    from difflib import get_close_matches

    spellings = {
        text: key[1] for key, texts in folded.items() if key[1] not in unnamed for text in texts
    }
    near = dict.fromkeys(spellings[text] for text in get_close_matches(sought, spellings, n=4))
    hint = f"did you mean {' or '.join(near)}?" if near else "try a shorter part"
    raise error("unknown-name", f"no game or patch is called {name}", hint)
