"""The texts of a side's recipes, whole or with parts taken out."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from frameport_eval.core.inputs.catalog import Catalog, names_by_package
from frameport_eval.core.records import Texts
from frameport_eval.core.system.files import readable

from .model import Side, SideCatalog

PROSE = ("notes", "details", "source_hint")


def side_catalog(found: Catalog, texts: Texts, folder: str | None, shared: bool) -> SideCatalog:
    """Return a catalog as a side holds it. `texts` are by file name; `folder` counts from the repository's top."""
    names = names_by_package(found.files)
    keys = {package: found.files[name]["keys"] for package, name in names.items()}
    by_package = {package: texts[name].replace("\r\n", "\n") for package, name in names.items()}
    broken = (problem.file for problem in found.problems if problem.level == "error" and problem.line)
    return {
        "recipes": found.recipes,
        "texts": by_package,
        "names": names,
        "keys": keys,
        "unreadable": sorted({readable(os.path.basename(path)) for path in broken}),
        "folder": folder,
        "abridged": False,
        "shared": shared,
    }


def edited_packages(earlier: Side, later: SideCatalog) -> list[str]:
    """List the packages whose recipe is added, changed, renamed or deleted."""
    then = earlier["catalog"]
    if not then or not later["texts"]:
        return []
    old = then["texts"]
    new = abridged_texts(later) if then["abridged"] else later["texts"]
    edited = {package for package, name in then["names"].items() if later["names"].get(package) != name}
    edited |= {package for package, last in earlier["last_builds"].items() if last and last["other_recipe"]}
    return sorted(package for package in old | new if old.get(package) != new.get(package) or package in edited)


def recipe_path(catalog: SideCatalog, package: str, top: str, outside: Path) -> str:
    """Return the path of a recipe's file, below the repository's `top` or else in the folder `outside`."""
    folder = os.path.join(top, catalog["folder"]) if catalog["folder"] else outside
    return os.path.normpath(os.path.join(folder, catalog["names"][package]))


def abridged_texts(found: SideCatalog) -> Texts:
    """Map each package to its recipe's text as a baseline keeps it."""
    return {package: without_prose(text, found["keys"][package]) for package, text in found["texts"].items()}


def without_prose(text: str, keys: Mapping[str, int], prose: Collection[str] = PROSE) -> str:
    """Return a recipe's text less its comments and notes, which change no build. `keys` gives each key's line."""
    lines = text.encode("latin-1").decode("utf-8-sig", "replace").replace("\r\n", "\n").splitlines(keepends=True)
    if "&" in text and "*" in text:  # only then is PyYAML worth loading
        from frameport_eval.core.inputs.yaml_tree import aliased_lines

        for anchor in aliased_lines(text.encode("latin-1")):  # prose that holds one is part of another value
            prose = set(prose) - {max((key for key in keys if keys[key] <= anchor), key=keys.__getitem__, default="")}
    starts = {line: key for key, line in keys.items()}
    kept = []
    in_prose = False
    for number, line in enumerate(lines, 1):
        if number in starts:
            in_prose = starts[number] in prose and line.startswith(starts[number])
        if not in_prose and not line.startswith("#"):
            kept.append(line)
    return "".join(kept).encode().decode("latin-1")


def without_patches(text: str, patches: Collection[str]) -> str:
    """Return a recipe's text with these ids taken out of its lists and its adapter settings.

    One that PyYAML cannot load stays as it is, for FramePort's loader to judge.
    """
    import yaml

    from frameport_eval.core.inputs.yaml_tree import CONSTRUCTOR_ERRORS

    with suppress(RecursionError, *CONSTRUCTOR_ERRORS):
        recipe = yaml.safe_load(text.encode("latin-1"))
        for key, held in recipe.items():
            if isinstance(held, list):
                recipe[key] = [item for item in held if not (isinstance(item, str) and item in patches)]
            elif key == "adapter" and isinstance(held, dict):
                recipe[key] = {name: value for name, value in held.items() if f"adapter.{name}" not in patches}
        return yaml.safe_dump(recipe, sort_keys=False)
    return text
