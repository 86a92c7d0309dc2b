"""Following names through a checkout's source, which is read and not run."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from .definitions import EVERYTHING, Definition, Import, Use


class Located(NamedTuple):
    path: str  # from the checkout's root
    definition: Definition


class Modules:
    """The modules of one checkout."""

    def __init__(
        self, paths: Collection[str], parse: Callable[[str], Sequence[Definition]]
    ) -> None:
        """`parse` is given those of the `paths` that are needed."""
        self.consulted: set[str] = set()  # the paths that the answers rest on, present or not
        self._paths = paths
        self._parse = parse
        self._by_name: dict[str, dict[str, list[Definition]]] = {}
        self._by_owner: dict[str, dict[str, list[Definition]]] = {}
        self._used: dict[Located, list[Located]] = {}

    def path_of(self, module: str) -> str | None:
        """Return the file of a module, if the checkout has it."""
        stem = f"src/{module.replace('.', '/')}"
        candidates = (f"{stem}/__init__.py", f"{stem}.py")
        self.consulted.update(candidates)
        return next((path for path in candidates if path in self._paths), None)

    def members(self, path: str, owner: str) -> list[Located]:
        """Return the members of a class or, for "", the definitions at the top of a module."""
        self._index(path)
        return [Located(path, one) for one in self._by_owner[path].get(owner, ())]

    def named(self, path: str, use: Use) -> list[Located]:
        """Return what a name stands for in a module, through any imports."""
        return list(self._named(path, use, seen=set()))

    def reached(self, roots: Iterable[Located]) -> set[Located]:
        """Return these definitions, and all that they use by name, directly or not."""
        found = set(roots)
        waiting = list(found)
        while waiting:
            new = set(self._used_by(waiting.pop())) - found
            found |= new
            waiting += new
        return found

    def imported(self, paths: Iterable[str]) -> set[str]:
        """Return these files, and all that they import from, directly or not."""
        found = set(paths)
        waiting = list(found)
        while waiting:
            path = waiting.pop()
            for located in self._everything(path):
                for _, imported in located.definition.imports:
                    target, _ = self._target(path, imported, "")
                    if target and target not in found:
                        found.add(target)
                        waiting.append(target)
        return found

    def _index(self, path: str) -> None:
        if path in self._by_name:
            return
        self.consulted.add(path)
        by_name = self._by_name[path] = {}
        by_owner = self._by_owner[path] = {}
        for definition in self._parse(path) if path in self._paths else ():
            by_owner.setdefault(definition.owner, []).append(definition)
            for name in () if definition.owner else definition.defines:
                by_name.setdefault(name, []).append(definition)

    def _everything(self, path: str) -> list[Located]:
        self._index(path)
        return [one for owner in self._by_owner[path] for one in self.members(path, owner)]

    def _used_by(self, located: Located) -> list[Located]:
        if located not in self._used:
            path, definition = located
            found = self._used[located] = []
            for use in definition.uses:
                found += self._through_imports(located, use, seen=set())
                found += self.named(path, use)
        return self._used[located]

    def _named(self, path: str, use: Use, seen: set[tuple[str, Use]]) -> Iterator[Located]:
        if (path, use) in seen:
            return
        seen.add((path, use))
        if use.name == EVERYTHING:
            yield from self._everything(path)
            for located in self.members(path, ""):  # it offers what it imports, too
                for name in located.definition.defines - {EVERYTHING}:
                    yield from self._through_imports(located, Use(name), seen)
            return
        self._index(path)
        members = self.members(path, use.name)
        values = [one for one in members if not one.definition.is_function]
        if value := [one for one in values if use.attribute in one.definition.defines]:
            members = value  # a class's constant, which needs none of its methods
        yield from members
        by_name = self._by_name[path]
        for definition in (*by_name.get(use.name, ()), *by_name.get(EVERYTHING, ())):
            yield Located(path, definition)
            yield from self._through_imports(Located(path, definition), use, seen)

    def _through_imports(
        self, located: Located, use: Use, seen: set[tuple[str, Use]]
    ) -> Iterator[Located]:
        """Yield what a name stands for, if the definition imports it."""
        for name, imported in located.definition.imports:
            if name not in (use.name, EVERYTHING):
                continue
            if name == EVERYTHING:
                imported = imported._replace(name=use.name)
            path, wanted = self._target(located.path, imported, use.attribute)
            if path:
                yield from self._named(path, wanted, seen)

    def _target(self, path: str, imported: Import, attribute: str) -> tuple[str | None, Use]:
        """Return the file that an import in `path` takes something from, and what is used of that.

        A package that is only passed through does not count: the top one holds the version.
        """
        parts = path.split("/")[1 : -imported.level] if imported.level else []
        module = ".".join([*parts, *filter(None, [imported.module])])
        if not imported.name:
            return self.path_of(module), Use(attribute or EVERYTHING)
        if submodule := self.path_of(f"{module}.{imported.name}"):
            return submodule, Use(attribute or EVERYTHING)
        return self.path_of(module), Use(imported.name, attribute)
