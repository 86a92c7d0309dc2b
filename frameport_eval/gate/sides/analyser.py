"""How two sides' analysers, and the analyses that they made, differ.

The analyser is `analysis.detect` and the checkout's modules that it imports. The imports are read from the source, not
run: FramePort makes many of them inside functions.
"""

import ast
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.core.records import Analysis, flat_facts
from frameport_eval.core.system.files import digest

from .model import AnalysisChange

Read = Callable[[str], bytes | None]  # a path from the checkout's root -> its bytes, if it is a file
Import = tuple[int, str, str]  # its leading dots, the module, and the name that is taken from that, if any
# A statement at the top of a module: the names that it defines or changes, those that it uses, its imports, its digest.
Statement = tuple[list[str], list[str], list[Import], str]
_ROOTS = ("frameport.analysis.detect", "frameport.analysis.langpacks")  # the app adds the second one's facts
_EVERYTHING = "*"


class AnalyserCode(NamedTuple):
    """The analyser's code on one side."""

    read: Read
    parse: Callable[[bytes], list[Statement]]  # `statements`, or a quicker form of it
    data_files: Sequence[str]  # those in its folder that are no Python

    def files(self) -> dict[str, str]:
        """Map each of its files to its digest, whatever the line ends, since git may convert them."""
        paths = {*self.data_files, *(path for path, _ in self._reached(whole_modules=True))}
        return {path: digest((self.read(path) or b"").replace(b"\r\n", b"\n")) for path in sorted(paths)}

    def reach(self) -> str:
        """Return a digest of what can reach an analysis. A rule that only shares a module with a helper cannot."""
        data = [content for path, content in self.files().items() if path in self.data_files]
        return digest(ascii((sorted(set(self._reached(whole_modules=False))), data)).encode())

    def _reached(self, whole_modules: bool) -> Iterator[tuple[str, str]]:
        """Yield the path and the digest of each statement that the roots use, directly or not."""
        waiting = [(module, _EVERYTHING) for module in _ROOTS]
        seen = set(waiting)
        while waiting:
            module, name = waiting.pop()
            for path in _possible_paths(module):
                package = module if path.endswith("__init__.py") else module.rpartition(".")[0]
                for defines, uses, imports, statement in self.parse(self.read(path) or b""):
                    if name == _EVERYTHING or name in defines or _EVERYTHING in defines:
                        yield path, statement
                        wanted = {self._target(one, package) for one in imports}
                        if whole_modules:
                            wanted = {(other, _EVERYTHING) for other, _ in wanted}
                        elif name != _EVERYTHING:
                            wanted |= {(module, used) for used in uses}
                        waiting += wanted - seen
                        seen |= wanted

    def _target(self, imported: Import, package: str) -> tuple[str, str]:
        """Return the module that an import takes something from, and what it takes.

        A package that is only passed through does not count: the top one holds the version, which releases change.
        """
        level, module, name = imported
        parts = package.split(".")[: len(package.split(".")) + 1 - level] if level else []
        base = ".".join([*parts, *filter(None, [module])])
        is_module = name and any(self.read(path) is not None for path in _possible_paths(f"{base}.{name}"))
        return (f"{base}.{name}", _EVERYTHING) if is_module else (base, name or _EVERYTHING)


def _possible_paths(module: str) -> tuple[str, str]:
    stem = f"src/{module.replace('.', '/')}"
    return f"{stem}.py", f"{stem}/__init__.py"


def statements(source: bytes) -> list[Statement]:
    """Parse a module. One that is not valid Python is a single statement that defines everything."""
    try:
        body = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError):
        return [([_EVERYTHING], [], [], digest(source))]
    found: list[Statement] = []
    for statement in body:
        nodes = list(ast.walk(statement))
        uses = sorted({node.id for node in nodes if isinstance(node, ast.Name)})
        imports = [pair for node in nodes for pair in _imports(node)]
        text = digest(ast.dump(statement).encode())
        if isinstance(statement, ast.Import | ast.ImportFrom):
            found += (([name], [], [imported], digest(ascii(imported).encode())) for name, imported in imports)
        elif isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            found.append(([statement.name], uses, [imported for _, imported in imports], text))
        else:  # it may change any name that it mentions, as TABLE.update() does
            inner = [node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]
            found.append(([*uses, *inner, *dict(imports)], uses, [imported for _, imported in imports], text))
    return found


def _imports(node: ast.AST) -> list[tuple[str, Import]]:
    """List what a node imports, each with the name that it gets."""
    if isinstance(node, ast.Import):
        return [(alias.asname or alias.name.partition(".")[0], (0, alias.name, "")) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [(alias.asname or alias.name, (node.level, node.module or "", alias.name)) for alias in node.names]
    return []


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
    was, now = ({k: json.dumps(v, sort_keys=True) for k, v in flat_facts(one).items()} for one in (old, new))
    differing = (fact for fact in was.keys() | now.keys() if was.get(fact) != now.get(fact))
    return sorted(fact.encode("utf-8", "replace").decode() for fact in differing)
