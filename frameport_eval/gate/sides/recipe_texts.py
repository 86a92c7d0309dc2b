"""The files of a side's recipes: which are edited, and their texts with parts changed."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from frameport_eval.core.inputs.catalog import Catalog, names_by_package
from frameport_eval.core.records import Recipe, Texts
from frameport_eval.core.system.files import readable

from .model import Side, SideCatalog


def side_catalog(loaded: Catalog, files: Texts, folder: str | None) -> SideCatalog:
    """Return a catalog as a side holds it. `folder` counts from the repository's top."""
    names = names_by_package(loaded.files)
    broken = [one.file for one in loaded.problems if one.level == "error" and one.line]
    return SideCatalog(
        recipes=dict(loaded.recipes),
        files=dict(files),
        parsed=dict(loaded.files),
        names=names,
        keys={package: loaded.files[name]["keys"] for package, name in names.items()},
        unreadable=sorted({readable(os.path.basename(path)) for path in broken}),
        folder=folder,
    )


def edited_packages(earlier: Side, later: Side) -> list[str]:
    """List the packages whose recipe is added, changed, moved or deleted."""
    old = earlier.catalog
    new = later.catalog
    if not earlier.has_own_catalog or not new.names:
        return []
    edited = old.names.keys() ^ new.names.keys()
    for package in old.names.keys() & new.names.keys():
        if old.names[package] != new.names[package] or old.text(package) != new.text(package):
            edited.add(package)
    for package, last in earlier.last_builds.items():
        if last and last.other_recipe and package in new.names:
            edited.add(package)
    return sorted(edited)


def renamed_packages(old: SideCatalog, new: SideCatalog) -> dict[str, str]:
    """Map each added recipe to a deleted one with the same title and platform, if there is one."""

    def identity(recipe: Recipe) -> tuple[str, bool]:
        return recipe["title"].strip().casefold(), recipe["pc"]

    deleted = {identity(old.recipes[p]): p for p in sorted(old.recipes.keys() - new.recipes.keys())}
    added = {p: identity(new.recipes[p]) for p in sorted(new.recipes.keys() - old.recipes.keys())}
    return {package: deleted[title] for package, title in added.items() if title in deleted}


def recipe_path(catalog: SideCatalog, package: str, top: str, outside: Path) -> str:
    """Return the path of a recipe's file, below the repository's `top` or else in `outside`."""
    folder = os.path.join(top, catalog.folder) if catalog.folder else outside
    return os.path.normpath(os.path.join(folder, catalog.names[package]))


def rewritten(text: bytes, without: Collection[str], package: str | None = None) -> bytes:
    """Return a recipe's text without some patches, and with another package if one is given.

    One that PyYAML cannot load stays as it is, for FramePort's loader to judge.
    """
    import yaml

    from frameport_eval.core.inputs.yaml_tree import CONSTRUCTOR_ERRORS

    with suppress(RecursionError, *CONSTRUCTOR_ERRORS):
        recipe = yaml.safe_load(text)
        for key, held in recipe.items():
            if isinstance(held, list):
                recipe[key] = [item for item in held if str(item) not in without]
            elif key == "adapter" and isinstance(held, dict):
                recipe[key] = {k: v for k, v in held.items() if f"adapter.{k}" not in without}
        if package:
            recipe["package"] = package
        return yaml.safe_dump(recipe, sort_keys=False).encode()
    return text
