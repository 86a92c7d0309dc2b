"""The edits that are made between two timed runs."""

from collections.abc import Sequence
from pathlib import Path

import yaml

_DROP_A_PICK = """

_suggest = suggest


def suggest(analysis, use_catalog=True):
    recipe = _suggest(analysis, use_catalog=use_catalog)
    recipe.patches.pop({patch!r}, None)
    return recipe
"""


class Edit:
    """Each call swaps a file between its original and its edited text.

    A new comment is added each time, so that no cache has seen the text.
    """

    def __init__(self, file: Path, edited: str = "") -> None:
        self.file = file
        self._original = file.read_text("utf-8")
        self._edited = edited
        self._calls = 0

    def __call__(self) -> None:
        number = self._calls
        self._calls += 1
        self.file.write_text(f"{self._text(number)}\n# edit {number}\n", encoding="utf-8")

    def _text(self, number: int) -> str:
        return self._original if number % 2 else self._edited

    def undo(self) -> None:
        self.file.write_text(self._original, encoding="utf-8")
        if self._calls % 2:  # the next call must write the edited text
            self._calls += 1


class NewValue(Edit):
    """Each call gives a recipe's `scale` a value that it has not had."""

    def _text(self, number: int) -> str:
        recipe = yaml.safe_load(self._original)
        recipe["adapter"]["scale"] = round(0.6 + number / 1000, 3)
        return yaml.safe_dump(recipe)


class NewPatch(Edit):
    """Each call adds other patches to a recipe, so that no release has been asked about it."""

    def __init__(self, file: Path, patches: Sequence[str]) -> None:
        super().__init__(file)
        self._patches = patches

    def _text(self, number: int) -> str:
        recipe = yaml.safe_load(self._original)
        listed = recipe.get("frame") or []
        others = [patch for patch in self._patches if patch not in listed]
        rounds, index = divmod(number, len(others))
        added = [others[index]]
        if rounds:  # every single patch has been used, so go on with pairs
            added.append(others[index - rounds])
        recipe["frame"] = [*listed, *dict.fromkeys(added)]
        return yaml.safe_dump(recipe)


def drop_from_recipe(file: Path, patch: str) -> Edit:
    """Return an edit that takes a patch out of a recipe's list `frame`."""
    recipe = yaml.safe_load(file.read_bytes())
    recipe["frame"].remove(patch)
    return Edit(file, yaml.safe_dump(recipe))


def drop_from_rules(checkout: Path, patch: str) -> Edit:
    """Return an edit after which the engine never suggests a patch."""
    engine = checkout / "src" / "frameport" / "recommend" / "engine.py"
    return Edit(engine, engine.read_text("utf-8") + _DROP_A_PICK.format(patch=patch))
