"""Which code is a patch's rule, and which is its action."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from frameport_eval.core.worker.shared import PROSE_ATTRIBUTES, digest

from .definitions import SUPER, Definition, Kind, Use
from .model import PatchDescription, Piece
from .modules import Located, Modules

# The names of a patch's members, by the part that they play.
_RULE = {"detect", "applies", "pc_detect"}
_ACTION = {"apply", "install", "validate"}
_REVISIONS = {"revision", "package_revisions", "revision_for"}
# These declare a patch and when it is chosen, not what it does. Their effect shows in the builds.
_DECLARATIONS = {
    "id",
    "category",
    "default_on",
    "experimental",
    "needs_vr",
    "strict",
    "requires",
    "conflicts",
    "params",
    "describe",
    "__init_subclass__",
    "__init__",
}
# The attributes in a `Use` of bare `self` and of `self.__class__`. Either may reach any member.
_WHOLE_PATCH = {"", "__class__"}

# A member's name -> its definitions in each class that has it, the nearest class first.
Members = dict[str, list[list[Located]]]
# The file, shape and strings of each definition that a patch's description comes from.
DescriptionSource = list[tuple[str, str, tuple[str, ...]]]


class _Used(NamedTuple):
    """The members of a patch's own classes and instance that a rule or an action uses."""

    names: set[str]
    definitions: set[Located]


class PatchReader:
    """Finds the code of one checkout's patches."""

    def __init__(
        self, modules: Modules, artifacts: Mapping[str, str], prose: Collection[str]
    ) -> None:
        """`artifacts` has each file's digest by its path.

        `prose` has the patches' titles, descriptions and the like. In a digest they count as empty
        strings, so that rewording one is no change.
        """
        self.prose_seen: set[str] = set()  # the part of `prose` found in the code read so far
        self._modules = modules
        self._prose = frozenset(prose)
        self._pieces: dict[Located, Piece] = {}
        self._reached: dict[frozenset[Located], set[Located]] = {}
        self._artifacts = _artifacts_by_name(artifacts)

    def rule(self, patch: PatchDescription) -> frozenset[Piece]:
        """Return the code that decides which games get a patch."""
        used = _used_members(_RULE, self._members(patch), patch)
        return self._all_pieces(used, patch, with_artifacts=False)

    def action(self, patch: PatchDescription) -> frozenset[Piece]:
        """Return the code of what a patch does to a game.

        That is the members that are no declaration and no part of the rule, and all that they use.
        A helper that only the rule uses is left out, unless the action passes `self` to other code.
        """
        if not patch["has_action"]:
            return frozenset()
        members = self._members(patch)
        used_by_rule = _used_members(_RULE, members, patch).names
        code_members = {*members, *patch["values"]} - _DECLARATIONS
        without_rule_helpers = (code_members - used_by_rule) | _ACTION
        with_rule_helpers = (code_members - _RULE) | _ACTION

        used = _used_members(without_rule_helpers, members, patch)
        passes_self_on = not used.names.isdisjoint(_WHOLE_PATCH)
        if passes_self_on:
            used = _used_members(with_rule_helpers, members, patch)
        return self._all_pieces(used, patch, with_artifacts=True)

    def description_source(self, patch: PatchDescription) -> DescriptionSource:
        """Return the source that decides a `PatchDescription`. While it is the same, that is too.

        That is the `class` line of each of its classes. If the patch has an action and instance
        attributes, it is also `__init__`, all that `__init__` uses, and the plain statements at the
        top of its module.
        """
        class_lines: list[Located] = []
        for path, class_name in patch["classes"]:
            class_lines += self._at_top(path, class_name, kind="class")
        sources = set(class_lines)
        if patch["values"] and patch["has_action"]:
            initialisers = chain.from_iterable(self._members(patch).get("__init__", []))
            sources |= self._modules.reached(initialisers)
            own_file, _ = patch["classes"][0]
            top_level = self._modules.members(own_file, "")
            sources.update(one for one in top_level if one.definition.kind == "statement")
        return sorted((one.path, one.definition.shape, one.definition.strings) for one in sources)

    def _at_top(self, path: str, name: str, kind: Kind) -> list[Located]:
        """Return a module's own definitions of one kind that set or may change a name."""
        found = []
        for located in self._modules.members(path, ""):
            if located.definition.kind == kind and name in located.definition.defines:
                found.append(located)
        return found

    def _statements_about_classes(self, patch: PatchDescription) -> set[Located]:
        """Return what may change a patch's classes from outside their bodies.

        That is a decorator, a later `Class.apply = ...`, or an `if` that holds the whole class.
        """
        found: set[Located] = set()
        for path, class_name in patch["classes"]:
            found.update(self._at_top(path, class_name, kind="statement"))
        return found

    def _members(self, patch: PatchDescription) -> Members:
        """Return the members of a patch's class and of its bases."""
        members: Members = {}
        for path, class_name in patch["classes"]:
            for name, definitions in self._members_of_class(path, class_name).items():
                members.setdefault(name, []).append(definitions)
        return members

    def _members_of_class(self, path: str, class_name: str) -> dict[str, list[Located]]:
        """Return the definitions in the body of one class, by the names that they set."""
        if "." in class_name:
            # A function makes the class, so all of that function counts as both rule and action.
            function = self._modules.named(path, Use(class_name.partition(".")[0]))
            return dict.fromkeys((*_RULE, *_ACTION), function)
        members: dict[str, list[Located]] = {}
        for located in self._modules.members(path, class_name):
            for name in located.definition.defines:
                members.setdefault(name, []).append(located)
        return members

    def _all_pieces(
        self, used: _Used, patch: PatchDescription, with_artifacts: bool
    ) -> frozenset[Piece]:
        """Return the pieces of the `used` members, and of all the code that they reach.

        Each instance attribute that is used is a piece too, made from its value's JSON text.
        If `with_artifacts`, add each artifact whose name is a string in that code.
        """
        roots = frozenset(used.definitions | self._statements_about_classes(patch))
        if roots not in self._reached:
            self._reached[roots] = self._modules.reached(roots)
        pieces = set()
        strings: set[str] = set()
        for located in self._reached[roots]:
            pieces.add(self._piece(located))
            strings.update(located.definition.strings)
        for name in used.names & patch["values"].keys():
            value = patch["values"][name] or "null"
            file, _ = patch["classes"][0]
            pieces.add(Piece(file, line=0, name=name, digest=digest(f"{name} {value}".encode())))
            strings.update(_strings_in(json.loads(value)))
        if with_artifacts:
            for text in strings & self._artifacts.keys():
                pieces.update(self._artifacts[text])
        return frozenset(pieces)

    def _piece(self, located: Located) -> Piece:
        """Return a definition as a piece. Its digest leaves out titles and other prose."""
        if located not in self._pieces:
            path, definition = located
            self.prose_seen.update(self._prose.intersection(definition.strings))
            strings = ["" if text in self._prose else text for text in definition.strings]
            content = digest(ascii((definition.shape, strings)).encode())
            self._pieces[located] = Piece(path, definition.line, definition.name, content)
        return self._pieces[located]


def _artifacts_by_name(artifacts: Mapping[str, str]) -> dict[str, list[Piece]]:
    """Index the artifacts by each suffix of their paths, such as `arm64/lib.so` and `lib.so`."""
    by_name: dict[str, list[Piece]] = {}
    for path, content in artifacts.items():
        parts = path.split("/")
        piece = Piece(path, 0, parts[-1], digest(f"{path} {content}".encode()))
        for start in range(len(parts)):
            by_name.setdefault("/".join(parts[start:]), []).append(piece)
    return by_name


def _used_members(names: Iterable[str], members: Members, patch: PatchDescription) -> _Used:
    """Return these members, and all the others that they use through `self` or `super()`.

    Prose and revisions are left out.
    """
    used = _Used(names=set(), definitions=set())
    waiting = [Use("self", name) for name in names]
    seen = set(waiting)
    while waiting:
        use = waiting.pop()
        if use.attribute in PROSE_ATTRIBUTES or use.attribute in _REVISIONS:
            continue
        used.names.add(use.attribute)
        for located in chain.from_iterable(_definitions_behind(use, members, patch)):
            used.definitions.add(located)
            new = set(_uses_of_members(located.definition)) - seen
            seen |= new
            waiting += new
    return used


def _definitions_behind(use: Use, members: Members, patch: PatchDescription) -> list[list[Located]]:
    """Return the definitions that `self.x` or `super().x` stands for, class by class."""
    name = use.attribute
    if name in patch["values"]:
        # An instance attribute is compared by its value, and needs no definition. If JSON cannot
        # hold the value, `__init__` is compared in its place. Builds compare a declaration anyway.
        needs_init = patch["values"][name] is None and name not in _DECLARATIONS
        return members.get("__init__", []) if needs_init else []
    by_class = members.get(name, [])
    if use.name == SUPER:
        return by_class
    return by_class[:1]  # the nearest class hides the rest


def _uses_of_members(definition: Definition) -> Iterator[Use]:
    """Yield a definition's uses of the other members of its class."""
    for use in definition.uses:
        if use.name in ("self", "cls", SUPER):
            yield use
        elif definition.kind != "function":  # a class's constant uses other members by bare name
            yield Use("self", use.name)


def _strings_in(value: object) -> Iterator[str]:
    """Yield every string in a JSON value, keys included."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings_in([*value, *value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from _strings_in(item)
