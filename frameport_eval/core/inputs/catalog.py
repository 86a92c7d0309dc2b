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
    """A parsed catalog folder."""

    recipes: dict[str, Recipe]  # by package; only those without an error
    files: dict[str, RecipeFile]  # by file name
    problems: list[Problem]


def is_recipe_name(name: str) -> bool:
    """Return whether a file is meant as a recipe, even if it is misnamed.

    Hidden files are not: editors and macOS leave those behind.
    """
    return name.lower().endswith((".yaml", ".yml", ".yaml.txt")) and not name.startswith(".")


def recipe_paths(folder: Path) -> list[str]:
    """List the paths of the recipes in a folder, or none if it cannot be listed."""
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
        hint = "point the setting catalog at a folder of recipes"
        return Problem("error", "cannot-read", cause, hint, str(folder))
    return None


def subfolders(folder: Path) -> list[tuple[str, list[str]]]:
    """Return each folder below the catalog, with the paths of its files."""
    children = []
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if not entry.name.endswith(".yaml") and entry.is_dir():
                    children.append(Path(entry.path))
    except OSError:  # `listing_problem` reports it
        return []
    found: list[tuple[str, list[str]]] = []
    for child in sorted(children):
        found += walk(child)
    return found


def strays(folder: Path) -> list[Problem]:
    """Report the files that `recipe_paths` misses: recipes in subfolders, and hidden pipes."""
    return [*_nested_recipes(folder), *_hidden_special_files(folder)]


def _nested_recipes(folder: Path) -> Iterator[Problem]:
    """Note each recipe in a subfolder, which FramePort's loader does not reach."""
    cause = "in a subfolder, so not read, here or by FramePort"
    for _, paths in subfolders(folder):
        for path in paths:
            if path.endswith(".yaml"):
                yield Problem("note", "file-name", cause, "move it up", path, 1)


def _hidden_special_files(folder: Path) -> Iterator[Problem]:
    """Report each hidden pipe or device with a recipe's name, which would hang the loader."""
    cause = "FramePort would read this, and it is not a regular file"
    with suppress(OSError):
        for name in sorted(os.listdir(folder)):
            if not (name.startswith(".") and name.endswith(".yaml")):
                continue
            path = folder / name
            if path.exists() and not path.is_file() and not path.is_dir():
                yield Problem("error", "cannot-read", cause, "delete it", str(path), 1)


def load(folder: Path, paths: Sequence[str], read: Callable[[str], RecipeFile | bytes]) -> Catalog:
    """Parse the recipes at these paths.

    `read` gives a file's bytes, or its parsed form if it has been parsed before.
    """
    recipes: dict[str, Recipe] = {}
    files: dict[str, RecipeFile] = {}
    problems = list(case_clashes(paths))
    first_files: dict[str, str] = {}  # package -> the name of the first file that has it
    for path in paths:
        name = _file_name(path)
        if not name.endswith(".yaml"):
            cause = "not read, here or by FramePort"
            hint = "end its name in .yaml"
            problems.append(Problem("warning", "file-name", cause, hint, path, 1))
            continue
        try:
            data = read(path)
        except UnreadableError as why:
            cause = f"cannot read the recipe ({why})"
            problems.append(Problem("error", "cannot-read", cause, "fix or delete it", path, 1))
            continue
        file = _parse(path, data) if isinstance(data, bytes) else data
        files[name] = file
        problems += file_problems(file, path)
        if not file["recipe"]:
            continue
        package = file["recipe"]["package"]
        first_file = first_files.setdefault(package, name)
        problems += _naming_problems(path, package, first_file, file["keys"]["package"])
        recipes.setdefault(package, file["recipe"])
    if not any(path.endswith(".yaml") for path in paths):
        cause = "the catalog has no recipes, so there is nothing to score"
        hint = "add a .yaml file, or check the setting catalog"
        problems.append(Problem("error", "nothing-to-score", cause, hint, str(folder)))
    return Catalog(dict(sorted(recipes.items())), files, problems)


def _naming_problems(path: str, package: str, first_file: str, line: int) -> Iterator[Problem]:
    """Report a recipe that is not the first for its package, or is not named after it."""
    name = _file_name(path)
    if name != first_file:
        cause = f"{first_file} is a recipe for {package} too"
        yield Problem("error", "repeated-package", cause, "keep one file for a package", path, line)
    if name != f"{package}.yaml":
        cause = f"the file's name differs from its package {package}"
        yield Problem("warning", "file-name", cause, f"name it {package}.yaml", path, line)


def _file_name(path: str) -> str:
    return readable(os.path.basename(path))


def case_clashes(paths: Iterable[str]) -> Iterator[Problem]:
    """Warn of each recipe whose name differs from an earlier one's only in letter case."""
    first_spellings: dict[str, str] = {}
    for path in paths:
        name = _file_name(path)
        first = first_spellings.setdefault(name.lower(), name)
        if name != first:
            cause = (
                f"its name differs from {first} only in case, so Windows and macOS keep just one"
            )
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
    return {_file_name(path): data for path, data in files if path.endswith(".yaml")}


def names_by_package(files: Mapping[str, RecipeFile]) -> dict[str, str]:
    """Map each package to the name of its recipe's file."""
    return {file["recipe"]["package"]: name for name, file in files.items() if file["recipe"]}
