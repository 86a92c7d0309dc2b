"""Following names through a checkout's source, which is read and not run."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from .definitions import EVERYTHING, Definition, Import, Use

T = TypeVar("T")


class Located(NamedTuple):
    """A definition, with the file that it is in."""

    path: str  # from the checkout's root
    definition: Definition


class _Target(NamedTuple):
    """What an import leads to."""

    path: str | None  # None if the module is not the checkout's
    use: Use  # what is used of that module


class _Module(NamedTuple):
    """The definitions of one module."""

    by_name: dict[str, list[Definition]]  # those at its top, under each name that they define
    by_owner: dict[str, list[Definition]]  # all of them, by class; "" has those at its top


_Seen = set[tuple[str, Use]]  # the names that a search has followed, each with its file


class Modules:
    """The modules of one checkout. Each is parsed when it is first needed."""

    def __init__(
        self, paths: Collection[str], parse: Callable[[str], Sequence[Definition]]
    ) -> None:
        """`paths` are the checkout's files, and `parse` returns the definitions in one of them."""
        self.consulted: set[str] = set()  # every path looked up so far, even if the file is absent
        self._paths = paths
        self._parse = parse
        self._modules: dict[str, _Module] = {}
        self._used: dict[Located, list[Located]] = {}  # the cache of `_used_by`

    def path_of(self, module: str) -> str | None:
        """Return the file of a module, if the checkout has it."""
        stem = f"src/{module.replace('.', '/')}"
        candidates = (f"{stem}/__init__.py", f"{stem}.py")
        self.consulted.update(candidates)
        for path in candidates:
            if path in self._paths:
                return path
        return None

    def members(self, path: str, owner: str) -> list[Located]:
        """Return the members of a class or, for "", the definitions at the top of a module."""
        definitions = self._module(path).by_owner.get(owner, ())
        return [Located(path, definition) for definition in definitions]

    def named(self, path: str, use: Use) -> list[Located]:
        """Return the definitions that a name stands for in a module, following any imports."""
        return list(self._named(path, use, seen=set()))

    def reached(self, roots: Iterable[Located]) -> set[Located]:
        """Return these definitions, and all that they use by name, directly or not."""
        return _closure(roots, self._used_by)

    def imported_files(self, paths: Iterable[str]) -> set[str]:
        """Return these files, and all that they import from, directly or not."""
        return _closure(paths, self._imported_by)

    def invalid_files(self) -> set[str]:
        """Return the files that are not valid Python, among those parsed so far."""
        paths = set()
        for path, module in self._modules.items():
            if any(one.kind == "invalid" for one in module.by_name.get(EVERYTHING, ())):
                paths.add(path)
        return paths

    def _module(self, path: str) -> _Module:
        """Return a file's definitions. A file that the checkout lacks has none."""
        if path not in self._modules:
            self.consulted.add(path)
            definitions = self._parse(path) if path in self._paths else ()
            self._modules[path] = _indexed(definitions)
        return self._modules[path]

    def _all_definitions(self, path: str) -> Iterator[Located]:
        for owner in self._module(path).by_owner:
            yield from self.members(path, owner)

    def _imported_by(self, path: str) -> Iterator[str]:
        """Yield the checkout's files that a file imports from, also inside its functions."""
        for located in self._all_definitions(path):
            for _, imported in located.definition.imports:
                target = self._target(path, imported, "")
                if target.path:
                    yield target.path

    def _used_by(self, located: Located) -> list[Located]:
        """Return the definitions that this one names directly."""
        if located not in self._used:
            used: list[Located] = []
            for use in located.definition.uses:
                used += self._through_imports(located, use, seen=set())
                used += self.named(located.path, use)
                used += self._sibling_members(located, use)
            self._used[located] = used
        return self._used[located]

    def _sibling_members(self, located: Located, use: Use) -> list[Located]:
        """Return the members of a class that one of its constants uses by their bare name.

        In a class body, `B = A + 1` uses the member `A`. A method cannot do that, so it has none.
        """
        owner = located.definition.owner
        if not owner or located.definition.kind == "function":
            return []
        members = self.members(located.path, owner)
        return [member for member in members if use.name in member.definition.defines]

    def _named(self, path: str, use: Use, seen: _Seen) -> Iterator[Located]:
        """Yield what a name stands for in a module. `seen` ends a circle of imports."""
        if (path, use) in seen:
            return
        seen.add((path, use))
        if use.name == EVERYTHING:
            yield from self._whole_module(path, seen)
            return
        if submodule := self._submodule(path, use.name):
            yield from self._whole_module(submodule, seen)
        yield from self._class_members_used(path, use)
        by_name = self._module(path).by_name
        for definition in (*by_name.get(use.name, ()), *by_name.get(EVERYTHING, ())):
            located = Located(path, definition)
            yield located
            yield from self._through_imports(located, use, seen)

    def _submodule(self, path: str, name: str) -> str | None:
        """If a package does not define a name, return the file of its module by that name."""
        if not path.endswith("/__init__.py") or name in self._module(path).by_name:
            return None
        return self.path_of(_absolute_module(path, Import(level=1, module=name, name="")))

    def _whole_module(self, path: str, seen: _Seen) -> Iterator[Located]:
        """Yield all that a module offers: its own definitions, and what it imports by name."""
        yield from self._all_definitions(path)
        for located in self.members(path, ""):
            for name in located.definition.defines - {EVERYTHING}:
                yield from self._through_imports(located, Use(name), seen)

    def _class_members_used(self, path: str, use: Use) -> list[Located]:
        """Return the members of the class that `use` names, or [] if it names no class.

        A use of `Class.CONSTANT` gives only that constant. Any other use gives every member.
        """
        members = self.members(path, use.name)
        constants = []
        for member in members:
            definition = member.definition
            if definition.kind != "function" and use.attribute in definition.defines:
                constants.append(member)
        if constants:
            return constants
        return members

    def _through_imports(self, located: Located, use: Use, seen: _Seen) -> Iterator[Located]:
        """If `located` imports the name in `use`, yield its definitions in the imported module."""
        for name, imported in located.definition.imports:
            if name not in (use.name, EVERYTHING):
                continue
            if name == EVERYTHING:
                imported = imported._replace(name=use.name)
            target = self._target(located.path, imported, use.attribute)
            if target.path:
                yield from self._named(target.path, target.use, seen)

    def _target(self, path: str, imported: Import, attribute: str) -> _Target:
        """Return what an import in `path` leads to, if this attribute of the imported name is used.

        The `__init__.py` files above that module are left out, though Python runs them: the top
        one holds the app's version, so every release would count as a change.
        """
        module = _absolute_module(path, imported)
        use_of_module = Use(attribute or EVERYTHING)
        if not imported.name:
            return _Target(self.path_of(module), use_of_module)
        if submodule := self.path_of(f"{module}.{imported.name}"):
            return _Target(submodule, use_of_module)
        return _Target(self.path_of(module), Use(imported.name, attribute))


def _closure(starts: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> set[T]:
    """Return the `starts`, their neighbours, the neighbours of those, and so on."""
    found = set(starts)
    waiting = list(found)
    while waiting:
        new = set(neighbours(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def _indexed(definitions: Iterable[Definition]) -> _Module:
    module = _Module(by_name={}, by_owner={})
    for definition in definitions:
        module.by_owner.setdefault(definition.owner, []).append(definition)
        if not definition.owner:
            for name in definition.defines:
                module.by_name.setdefault(name, []).append(definition)
    return module


def _absolute_module(path: str, imported: Import) -> str:
    """Return the full name of the module that an import in the file `path` names."""
    parts = []
    if imported.level:
        parts = path.split("/")[1 : -imported.level]  # without `src`
    if imported.module:
        parts.append(imported.module)
    return ".".join(parts)
