"""The files of a side's recipes: finding those that were edited, and rewriting them."""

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
    errors = [problem for problem in loaded.problems if problem.level == "error"]
    unreadable = {readable(os.path.basename(error.file)) for error in errors if error.line}
    return SideCatalog(
        recipes=dict(loaded.recipes),
        files=dict(files),
        parsed=dict(loaded.files),
        names=names,
        keys={package: loaded.files[name]["keys"] for package, name in names.items()},
        unreadable=sorted(unreadable),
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
    # For these games, an ancestor's recipe has replaced the earlier side's own, which differed.
    for package, last in earlier.last_builds.items():
        if last and last.other_recipe and package in new.names:
            edited.add(package)
    return sorted(edited)


def renamed_packages(old: SideCatalog, new: SideCatalog) -> dict[str, str]:
    """Map each added recipe to a deleted one with the same title and platform, if any."""
    deleted = {}
    for package in sorted(old.recipes.keys() - new.recipes.keys()):
        deleted[_title_and_platform(old.recipes[package])] = package
    renamed = {}
    for package in sorted(new.recipes.keys() - old.recipes.keys()):
        game = _title_and_platform(new.recipes[package])
        if game in deleted:
            renamed[package] = deleted[game]
    return renamed


def _title_and_platform(recipe: Recipe) -> tuple[str, bool]:
    return recipe["title"].strip().casefold(), recipe["pc"]


def recipe_path(catalog: SideCatalog, package: str, top: str, outside_folder: Path) -> str:
    """Return the path of a recipe's file, below the repository's `top` or in `outside_folder`."""
    folder = os.path.join(top, catalog.folder) if catalog.folder else outside_folder
    return os.path.normpath(os.path.join(folder, catalog.names[package]))


def rewritten(text: bytes, without: Collection[str], package: str | None = None) -> bytes:
    """Return a recipe's text without some patches, and with another package if one is given.

    A text that PyYAML cannot load stays as it is, for FramePort's loader to judge.
    """
    import yaml

    from frameport_eval.core.inputs.yaml_tree import CONSTRUCTOR_ERRORS

    with suppress(RecursionError, *CONSTRUCTOR_ERRORS):
        recipe = yaml.safe_load(text)
        for key, value in recipe.items():
            if isinstance(value, list):
                recipe[key] = [item for item in value if str(item) not in without]
            elif key == "adapter" and isinstance(value, dict):
                kept = [name for name in value if f"adapter.{name}" not in without]
                recipe[key] = {name: value[name] for name in kept}
        if package:
            recipe["package"] = package
        return yaml.safe_dump(recipe, sort_keys=False).encode()
    return text
