"""How two sides' analysers, and the analyses that they made, differ.

The analyser is `analysis.detect` and the checkout's modules that it imports. The imports are read from the source, not
run: FramePort makes many of them inside functions.
"""

import ast
import json
from collections.abc import Callable, Iterable, Mapping

from frameport_eval.core.records import Analysis
from frameport_eval.core.system.files import digest

from .model import AnalysisChange

Read = Callable[[str], bytes | None]  # a path from the checkout's root -> its bytes, if it is a file
Import = tuple[int, str, str]  # its leading dots, the module, and the name that is taken from that, if any
_ROOTS = ("frameport.analysis.detect", "frameport.analysis.langpacks")  # the app adds the second one's facts


def files(read: Read, data_files: Iterable[str], imports_of: Callable[[bytes], list[Import]]) -> dict[str, str]:
    """Map each of the analyser's files to its digest, whatever its line ends, since git may convert them.

    `data_files` are those in its folder that are no Python. `imports_of` is `imports`, or a quicker form of it.
    """
    contents = {path: read(path) for path in data_files}
    waiting = list(_ROOTS)
    seen = set(waiting)
    while waiting:
        module = waiting.pop()
        for path in _possible_paths(module):
            source = contents[path] = read(path)
            package = module if path.endswith("__init__.py") else module.rpartition(".")[0]
            imported = {_module(one, package, read) for one in imports_of(source or b"")}
            waiting += imported - seen
            seen |= imported
    present = ((path, data) for path, data in sorted(contents.items()) if data is not None)
    return {path: digest(data.replace(b"\r\n", b"\n")) for path, data in present}


def _possible_paths(module: str) -> tuple[str, str]:
    stem = f"src/{module.replace('.', '/')}"
    return f"{stem}.py", f"{stem}/__init__.py"


def imports(source: bytes) -> list[Import]:
    """List what a file imports, wherever in it."""
    try:
        nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError):
        return []
    found: list[Import] = []
    for node in nodes:
        if isinstance(node, ast.Import):
            found += ((0, alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            found += ((node.level, node.module or "", alias.name) for alias in node.names)
    return found


def _module(imported: Import, package: str, read: Read) -> str:
    """Return the module that an import takes something from.

    A package that is only passed through does not count: the top one holds the version, which every release changes.
    """
    level, module, name = imported
    parts = package.split(".")[: len(package.split(".")) + 1 - level] if level else []
    base = ".".join([*parts, *filter(None, [module])])
    is_module = name and any(read(path) is not None for path in _possible_paths(f"{base}.{name}"))
    return f"{base}.{name}" if is_module else base


def analysis_changes(old: Mapping[str, Analysis], new: Mapping[str, Analysis]) -> dict[str, AnalysisChange]:
    found: dict[str, AnalysisChange] = {}
    for package in sorted(old.keys() | new.keys()):
        if package not in old or package not in new:
            found[package] = {"change": "new" if package in new else "gone", "facts": []}
        elif old[package] != new[package] and (facts := _differing_facts(old[package], new[package])):
            found[package] = {"change": "different", "facts": facts}
    return found


def _differing_facts(old: Analysis, new: Analysis) -> list[str]:
    """List the facts that differ. They are compared as text, since NaN equals nothing."""
    was, now = (_as_text(analysis) for analysis in (old, new))
    return sorted(fact for fact in was.keys() | now.keys() if was.get(fact) != now.get(fact))


def _as_text(analysis: Analysis) -> dict[str, str]:
    facts = {name: value for name, value in analysis.items() if name != "extra"}
    facts |= {f"extra.{name}": value for name, value in analysis["extra"].items()}
    return {
        name.encode("utf-8", "replace").decode(): json.dumps(value, sort_keys=True) for name, value in facts.items()
    }
