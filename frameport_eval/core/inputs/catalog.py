"""List and parse the catalog folder. A file is parsed only if its bytes are new."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.errors import Problem, reading
from frameport_eval.core.records import Recipe, RecipeFile, Texts
from frameport_eval.core.system.files import UnreadableError, readable, strerror

from .source import walk


class Catalog(NamedTuple):
    recipes: dict[str, Recipe]
    files: dict[str, RecipeFile]  # by file name
    problems: list[Problem]


def is_recipe_name(name: str) -> bool:
    """Return whether a file is meant as a recipe, even if misnamed. Hidden files are editors' and macOS's."""
    return name.lower().endswith((".yaml", ".yml", ".yaml.txt")) and not name.startswith(".")


def recipe_paths(folder: Path) -> list[str]:
    """List the recipes in a folder. One that cannot be listed has none."""
    prefix = os.path.join(folder, "")
    with suppress(OSError):
        return [prefix + name for name in sorted(os.listdir(folder)) if is_recipe_name(name)]
    return []


def listing_problem(folder: Path) -> Problem | None:
    """Return the error for a catalog folder that cannot be listed."""
    try:
        os.scandir(folder).close()
    except OSError as failure:
        cause = f"cannot read the catalog ({strerror(failure)}), so there is nothing to score"
        return Problem(
            "error",
            "cannot-read",
            cause,
            "point the setting catalog at a folder of recipes",
            str(folder),
        )
    return None


def subfolders(folder: Path) -> list[tuple[str, list[str]]]:
    """Return each folder below the catalog, with the paths of its files."""
    with suppress(OSError), os.scandir(folder) as entries:  # `listing_problem` reports a failure
        below = sorted(
            Path(entry.path)
            for entry in entries
            if not entry.name.endswith(".yaml") and entry.is_dir()
        )
        return [found for subfolder in below for found in walk(subfolder)]
    return []


def strays(folder: Path) -> list[Problem]:
    """Report the recipes that FramePort's loader does not reach, and the hidden pipes or devices that would hang it."""
    nested = (path for _, paths in subfolders(folder) for path in paths if path.endswith(".yaml"))
    cause = "in a subfolder, so not read, here or by FramePort"
    problems = [Problem("note", "file-name", cause, "move it up", path, 1) for path in nested]
    with suppress(OSError):
        hidden = (
            folder / name
            for name in os.listdir(folder)
            if name.startswith(".") and name.endswith(".yaml")
        )
        for path in sorted(hidden, key=str):
            if path.exists() and not path.is_file() and not path.is_dir():
                cause = "FramePort would read this, and it is not a regular file"
                problems.append(Problem("error", "cannot-read", cause, "delete it", str(path), 1))
    return problems


def load(folder: Path, paths: Sequence[str], read: Callable[[str], RecipeFile | bytes]) -> Catalog:
    """Parse the catalog folder. `read` gives a file's bytes, or the file itself if it has been parsed before."""
    recipes: dict[str, Recipe] = {}
    files: dict[str, RecipeFile] = {}
    problems = list(case_clashes(paths))
    owners: dict[str, str] = {}
    for path in paths:
        name = readable(os.path.basename(path))
        if not name.endswith(".yaml"):
            cause = "not read, here or by FramePort"
            problems.append(
                Problem("warning", "file-name", cause, "end its name in .yaml", path, 1)
            )
            continue
        try:
            data = read(path)
        except UnreadableError as why:
            cause = f"cannot read the recipe ({why})"
            problems.append(Problem("error", "cannot-read", cause, "fix or delete it", path, 1))
            continue
        file = files[name] = _parse(path, data) if isinstance(data, bytes) else data
        problems += file_problems(file, path)
        if not file["recipe"]:
            continue
        package = file["recipe"]["package"]
        line = file["keys"]["package"]
        if owners.setdefault(package, name) != name:
            cause = f"{owners[package]} is a recipe for {package} too"
            problems.append(
                Problem(
                    "error", "repeated-package", cause, "keep one file for a package", path, line
                )
            )
        if name != f"{package}.yaml":
            cause = f"the file's name differs from its package {package}"
            problems.append(
                Problem("warning", "file-name", cause, f"name it {package}.yaml", path, line)
            )
        recipes.setdefault(package, file["recipe"])
    if not any(path.endswith(".yaml") for path in paths):
        cause = "the catalog has no recipes, so there is nothing to score"
        hint = "add a .yaml file, or check the setting catalog"
        problems.append(Problem("error", "nothing-to-score", cause, hint, str(folder)))
    return Catalog(dict(sorted(recipes.items())), files, problems)


def case_clashes(paths: Iterable[str]) -> Iterator[Problem]:
    """Warn of each recipe whose name differs from an earlier one's only in letter case."""
    first: dict[str, str] = {}
    for path in paths:
        name = readable(os.path.basename(path))
        if first.setdefault(name.lower(), name) != name:
            cause = f"its name differs from {first[name.lower()]} only in case, so Windows and macOS keep just one"
            yield Problem("warning", "file-name", cause, "delete or rename one of the two", path, 1)


def file_problems(file: RecipeFile, path: str) -> list[Problem]:
    """Return the problems that parsing found in the recipe at this path."""
    return [Problem(*fields)._replace(file=path) for fields in file["problems"]]


def _parse(path: str, data: bytes) -> RecipeFile:
    from .recipe import parse_recipe  # only now is PyYAML worth loading

    with reading(path):
        return parse_recipe(data)


def as_texts(files: Iterable[tuple[str, bytes]]) -> Texts:
    """Map the names of recipe files to their text, given their paths and bytes."""
    return {
        readable(os.path.basename(path)): data for path, data in files if path.endswith(".yaml")
    }


def names_by_package(files: Mapping[str, RecipeFile]) -> dict[str, str]:
    return {file["recipe"]["package"]: name for name, file in files.items() if file["recipe"]}
