"""How two sides' analysers, and the analyses that they made, differ.

The analyser is `analysis.detect` and the checkout's modules that it imports. The imports are read from the source, not
run: FramePort makes many of them inside functions.
"""

import ast
import json
from collections.abc import Callable, Iterable, Iterator, Mapping

from frameport_eval.core.records import Analysis
from frameport_eval.core.system.files import digest

from .model import AnalysisChange

Read = Callable[[str], bytes | None]  # a path from the checkout's root -> its bytes, if it is a file
_ROOTS = ("frameport.analysis.detect", "frameport.analysis.langpacks")  # the app adds the second one's facts
_ABSENT = "absent"


def files(read: Read, data_files: Iterable[str]) -> dict[str, str]:
    """Map each of the analyser's files to its digest. `data_files` are those in its folder that are no Python."""
    paths = set(data_files)
    waiting = list(_ROOTS)
    seen = set(waiting)
    while waiting:
        module = waiting.pop()
        for path in _possible_paths(module):
            source = read(path)
            if source is None and module not in _ROOTS:
                continue
            paths.add(path)
            package = module if path.endswith("__init__.py") else module.rpartition(".")[0]
            for imported in _imports(source or b"", package, read):
                if imported not in seen:
                    seen.add(imported)
                    waiting.append(imported)
    return digests(read, sorted(paths))


def digests(read: Read, paths: Iterable[str]) -> dict[str, str]:
    """Map each path to its file's digest, whatever its line ends, since git may convert them."""
    contents = ((path, read(path)) for path in paths)
    return {path: _ABSENT if data is None else digest(data.replace(b"\r\n", b"\n")) for path, data in contents}


def _possible_paths(module: str) -> tuple[str, str]:
    stem = f"src/{module.replace('.', '/')}"
    return f"{stem}.py", f"{stem}/__init__.py"


def _imports(source: bytes, package: str, read: Read) -> Iterator[str]:
    """Yield the modules that a file takes something from.

    A package that is only passed through does not count: the top one holds the version, which every release changes.
    """
    try:
        nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError):
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parts = package.split(".")[: len(package.split(".")) + 1 - node.level] if node.level else []
            base = ".".join([*parts, *filter(None, [node.module])])
            for alias in node.names:
                is_module = any(read(path) is not None for path in _possible_paths(f"{base}.{alias.name}"))
                yield f"{base}.{alias.name}" if is_module else base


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
