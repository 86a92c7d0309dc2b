"""Which files make up the analyser: `analysis.detect`, and the checkout's modules that it imports.

The imports are read from the source, not run: FramePort makes many of them inside functions.
"""

import ast
from collections.abc import Callable, Iterable, Iterator

from frameport_eval.core.system.files import digest

Read = Callable[[str], bytes | None]  # a path from the checkout's root -> its bytes, if it is a file
_ROOTS = ("frameport.analysis.detect", "frameport.analysis.langpacks")  # the app adds the second one's facts
_ABSENT = "absent"


def files(read: Read, data_files: Iterable[str]) -> dict[str, str]:
    """Each of the analyser's files with its digest. `data_files` are those in its folder that are no Python."""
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
    """Line ends are no part of a digest, since git may convert them."""
    contents = ((path, read(path)) for path in paths)
    return {path: _ABSENT if data is None else digest(data.replace(b"\r\n", b"\n")) for path, data in contents}


def _possible_paths(module: str) -> tuple[str, str]:
    stem = f"src/{module.replace('.', '/')}"
    return f"{stem}.py", f"{stem}/__init__.py"


def _imports(source: bytes, package: str, read: Read) -> Iterator[str]:
    """The modules that a file takes something from.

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
