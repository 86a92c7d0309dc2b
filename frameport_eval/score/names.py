"""Find the game or the patch that a typed name stands for."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.core.errors import EvalError, error
from frameport_eval.core.records import Recipe

from .evaluation import Inputs

_MOST_CHOICES = 8  # that an error lists
# How the screens print a decision or a game. The group is the patch's id or the package.
_PRINTED_FORMS = (
    r"(?:remove:|alt:)(.+)",
    r"(device\.(?:files|lepton_env|config_sync))[:.].+",
    r".+ \((\S+\.\S+)\)",  # Title (package)
)


class _Subject(NamedTuple):
    """What a name stands for."""

    kind: str  # "patch" or "game"
    id: str  # the patch's id, or the game's package


_Spellings = Mapping[_Subject, Sequence[str]]  # the names that each goes by, case-folded


def named_patches(recipe: Recipe) -> set[str]:
    """Return the ids of the patches that a recipe adds or sets, in either of its builds."""
    return {*recipe["add"], *recipe["settings"], *recipe["alt"]}


def find(name: str, inputs: Inputs, unnamed: Collection[str]) -> tuple[str, str]:
    """Return ("patch", id) or ("game", package), or raise an error that helps to choose.

    `unnamed` has the packages to keep hidden, the holdout's. They are never returned or listed.
    """
    spellings = _spellings(inputs)
    sought = name.strip().casefold()
    name = _id_in_printed_form(name)
    matches = _matches(name, sought, spellings)
    visible = [subject for subject in matches if subject.id not in unnamed]
    if len(visible) == 1:
        return visible[0].kind, visible[0].id
    if visible:
        raise _several_matches(name, visible)
    if matches:
        hint = "to look anyway, add split=all (--split all)"
        raise error("unknown-name", f"{name} is in the holdout, which is not for tuning", hint)
    hint = _hint_for_no_match(sought, spellings, unnamed)
    raise error("unknown-name", f"no game or patch is called {name}", hint)


def _spellings(inputs: Inputs) -> _Spellings:
    """Return the names by which each patch and game may be typed.

    A patch goes by its id, with or without the prefix. A game goes by its package, the last part
    of its package, or its title.
    """
    patches = set(inputs.rules["registry"])
    titles = {package: game["label"] for package, game in inputs.games.items()}
    for package, recipe in inputs.recipes.items():
        patches |= named_patches(recipe)
        titles[package] = recipe["title"]
    names = {}
    for patch in sorted(patches):
        _, _, without_prefix = patch.partition(".")
        names[_Subject("patch", patch)] = [patch, without_prefix or patch]
    for package, title in sorted(titles.items()):
        _, _, last_part = package.rpartition(".")
        names[_Subject("game", package)] = [package, title, last_part]
    return {subject: list(map(str.casefold, texts)) for subject, texts in names.items()}


def _id_in_printed_form(name: str) -> str:
    """Return the id in a name that was copied from a screen, or else the name itself."""
    for pattern in _PRINTED_FORMS:
        if found := re.fullmatch(pattern, name):
            return found[1]
    return name


def _matches(name: str, sought: str, spellings: _Spellings) -> list[_Subject]:
    """Return the best matches. An exact id beats a whole spelling, which beats a part of one.

    `name` is compared with the ids. `sought`, the case-folded input, is compared with spellings.
    """
    by_id = [subject for subject in spellings if subject.id == name]
    if by_id:
        return by_id
    by_whole = [subject for subject, texts in spellings.items() if sought in texts]
    if by_whole:
        return by_whole
    by_part = []
    for subject, texts in spellings.items():
        if any(sought in text for text in texts):
            by_part.append(subject)
    return by_part


def _several_matches(name: str, matches: Sequence[_Subject]) -> EvalError:
    listed = ", ".join(subject.id for subject in matches[:_MOST_CHOICES])
    if len(matches) > _MOST_CHOICES:
        listed += f", and {len(matches) - _MOST_CHOICES} more"
    return error("unknown-name", f"{name} matches several", f"choose from {listed}")


def _hint_for_no_match(sought: str, spellings: _Spellings, unnamed: Collection[str]) -> str:
    from difflib import get_close_matches

    ids: dict[str, str] = {}  # by spelling
    for subject, texts in spellings.items():
        if subject.id not in unnamed:
            ids.update(dict.fromkeys(texts, subject.id))
    near = dict.fromkeys(ids[text] for text in get_close_matches(sought, ids, n=4))
    if near:
        return f"did you mean {' or '.join(near)}?"
    return "try a shorter part"
