"""Which code is a patch's rule, and which is its action."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from frameport_eval.core.worker.shared import digest

from .definitions import SUPER, Definition, Use
from .model import PatchDescription, Piece
from .modules import Located, Modules

_RULE = {"detect", "applies", "pc_detect"}
_ACTION = {"apply", "install", "validate"}
_TEXTS = {"title", "description", "summary", "not_applicable_reason"}
_REVISIONS = {"revision", "package_revisions", "revision_for"}
# These say when a patch is chosen, which builds compare, and not what it does.
_DECLARED = {
    *("id", "category", "default_on", "experimental", "needs_vr", "strict"),
    *("requires", "conflicts", "params", "describe", "__init_subclass__", "__init__"),
}

# A member's name -> its definitions in each class that has it, the nearest class first.
Members = dict[str, list[list[Located]]]


class _Taken(NamedTuple):
    """What is taken in from a patch's own classes and instance."""

    names: set[str]
    members: set[Located]


class PatchReader:
    """Finds the code of one checkout's patches."""

    def __init__(
        self, modules: Modules, artifacts: Mapping[str, str], texts: Collection[str]
    ) -> None:
        """`artifacts` has each file's digest by its path. The `texts` count as empty strings."""
        self._modules = modules
        self._texts = frozenset(texts)
        self._pieces: dict[Located, Piece] = {}
        self._reached: dict[frozenset[Located], set[Located]] = {}
        self._artifacts: dict[str, list[Piece]] = {}  # by each way to name them
        for path, content in artifacts.items():
            parts = path.split("/")
            piece = Piece(path, 0, parts[-1], digest(f"{path} {content}".encode()))
            for start in range(len(parts)):
                self._artifacts.setdefault("/".join(parts[start:]), []).append(piece)

    def rule(self, patch: PatchDescription) -> frozenset[Piece]:
        return self._all_pieces(_take(_RULE, self._members(patch), patch), patch, is_action=False)

    def action(self, patch: PatchDescription) -> frozenset[Piece]:
        """Return all else that a patch does. A helper that only its rule names is left out."""
        if not patch["has_action"]:
            return frozenset()
        members = self._members(patch)
        others = {*members, *patch["values"]} - _take(_RULE, members, patch).names - _DECLARED
        return self._all_pieces(_take(others | _ACTION, members, patch), patch, is_action=True)

    def class_lines(self, patch: PatchDescription) -> list[str | None]:
        """Return a digest of the first line of each of a patch's classes, or None if it is not there."""
        found = []
        for path, name in patch["classes"]:
            top = [one.definition for one in self._modules.members(path, "")]
            lines = [one.shape for one in top if one.name == name and not one.imports]
            found.append(lines[0] if lines else None)
        return found

    def _members(self, patch: PatchDescription) -> Members:
        found: Members = {}
        for path, name in patch["classes"]:
            own: dict[str, list[Located]] = {}
            for located in self._modules.members(path, name):
                for member in located.definition.defines:
                    own.setdefault(member, []).append(located)
            if "." in name:  # a function makes the class, so all of that counts for everything
                maker = self._modules.named(path, Use(name.partition(".")[0]))
                own = dict.fromkeys((*_RULE, *_ACTION), maker)
            for member, definitions in own.items():
                found.setdefault(member, []).append(definitions)
        return found

    def _all_pieces(
        self, taken: _Taken, patch: PatchDescription, is_action: bool
    ) -> frozenset[Piece]:
        roots = frozenset(taken.members)
        if roots not in self._reached:
            self._reached[roots] = self._modules.reached(roots)
        reached = self._reached[roots]
        pieces = {self._piece(located) for located in reached}
        strings = {text for located in reached for text in located.definition.strings}
        for name in taken.names & patch["values"].keys():
            value = patch["values"][name] or "null"
            pieces.add(Piece(patch["classes"][0][0], 0, name, digest(f"{name} {value}".encode())))
            strings.update(_strings_in(json.loads(value)))
        if is_action:
            for text in strings & self._artifacts.keys():
                pieces.update(self._artifacts[text])
        return frozenset(pieces)

    def _piece(self, located: Located) -> Piece:
        if located not in self._pieces:
            path, definition = located
            strings = ["" if text in self._texts else text for text in definition.strings]
            content = digest(ascii((definition.shape, strings)).encode())
            self._pieces[located] = Piece(path, definition.line, definition.name, content)
        return self._pieces[located]


def _take(names: Iterable[str], members: Members, patch: PatchDescription) -> _Taken:
    """Return these members, and all the others that they use through `self` or `super()`."""
    taken = _Taken(set(), set())
    waiting = [Use("self", name) for name in names]
    seen = set(waiting)
    while waiting:
        through, name = waiting.pop()
        if name in _TEXTS or name in _REVISIONS:
            continue
        taken.names.add(name)
        in_classes = members.get(name, [])
        if name in patch["values"]:
            is_comparable = patch["values"][name] is not None or name in _DECLARED
            in_classes = [] if is_comparable else members.get("__init__", [])
        elif through != SUPER:
            in_classes = in_classes[:1]  # the nearest class hides the rest
        for located in chain.from_iterable(in_classes):
            taken.members.add(located)
            new = set(_members_used(located.definition)) - seen
            seen |= new
            waiting += new
    return taken


def _members_used(definition: Definition) -> Iterator[Use]:
    for use in definition.uses:
        if use.name in ("self", "cls", SUPER):
            yield use
        elif not definition.is_function:  # a class's value names its neighbours directly
            yield Use("self", use.name)


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings_in([*value, *value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from _strings_in(item)
