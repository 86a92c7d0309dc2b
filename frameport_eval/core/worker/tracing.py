"""Noting which facts of an analysis a rule reads."""

import dataclasses
from collections.abc import Iterator
from typing import Any


class FactReads:
    """The facts that a rule has read so far."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.searches: dict[str, dict[str, bool]] = {}  # list -> item -> whether it was there
        self.iterated: set[str] = set()  # the names of the lists that it has looped over
        self.lacking: list[str] = []  # the facts that it asked for, and the analysis lacks
        # `extra` was iterated over or measured, so any fact that it lacks may matter.
        self.has_read_whole_extra = False

    def note(self, name: str, value: Any, is_stored: bool) -> Any:
        """Record the read of a fact, and return the value for the rule to go on with."""
        if not is_stored:
            if name not in self.lacking:
                self.lacking.append(name)
            return value
        self.values[name] = value
        if type(value) is list:
            return _TracedList(value, name, self)
        return value

    def facts(self) -> dict[str, Any]:
        """Return what was read.

        A list that was only searched is shown as those searches, since `libs` can be long.
        """
        facts: dict[str, Any] = {}
        for name, value in self.values.items():
            if name in self.searches and name not in self.iterated:
                for item, is_there in self.searches[name].items():
                    facts[f"{item} in {name}"] = is_there
            else:
                facts[name] = value
        return facts


class _TracedList(list[Any]):
    """A fact that is a list. It notes searches and iteration."""

    def __init__(self, items: Any = (), name: str = "", reads: FactReads | None = None) -> None:
        super().__init__(items)
        self._name = name
        self._reads = reads or FactReads()  # dataclasses.asdict() makes copies with the items alone

    def __contains__(self, item: object) -> bool:
        there = super().__contains__(item)
        self._reads.searches.setdefault(self._name, {})[str(item)] = there
        return there

    def __iter__(self) -> Iterator[Any]:
        self._reads.iterated.add(self._name)
        return super().__iter__()


class _TracedExtra(dict[str, Any]):
    """An analysis's `extra`. It notes each key that is asked for."""

    def __init__(self, items: Any = (), reads: FactReads | None = None) -> None:
        super().__init__(items)
        self._reads = reads or FactReads()

    def __bool__(self) -> bool:
        # Rules write `(a.extra or {}).get(...)`, which would swap an empty one for a plain dict.
        return True

    def __iter__(self) -> Iterator[str]:
        self._reads.has_read_whole_extra = True
        return super().__iter__()

    def __len__(self) -> int:
        self._reads.has_read_whole_extra = True
        return super().__len__()

    def __getattribute__(self, name: str) -> Any:
        if name in ("items", "keys", "values", "copy"):
            self._reads.has_read_whole_extra = True
        return super().__getattribute__(name)

    def get(self, key: str, default: Any = None) -> Any:
        value = super().get(key, default)
        return self._reads.note(f"extra.{key}", value, is_stored=super().__contains__(key))

    def __getitem__(self, key: str) -> Any:
        value = self.get(key)
        if not super().__contains__(key):
            raise KeyError(key)
        return value

    def __contains__(self, key: object) -> bool:
        self.get(str(key))
        return super().__contains__(key)


def trace_reads(analysis: Any, stored: dict[str, Any]) -> FactReads:
    """From now on, note every read of `analysis`.

    `stored` is the same analysis as JSON. It tells a fact that is blank from one that is absent.
    """
    reads = FactReads()
    fields = {field.name for field in dataclasses.fields(analysis)} - {"extra"}

    def read(self: Any, name: str) -> Any:
        value = object.__getattribute__(self, name)
        if name not in fields:
            return value
        return reads.note(name, value, is_stored=name in stored)

    # The object takes on a subclass that sees each read. Its class may be frozen, or have slots.
    object.__setattr__(analysis, "extra", _TracedExtra(analysis.extra or {}, reads))
    traced = type("Analysis", (type(analysis),), {"__getattribute__": read, "__slots__": ()})
    object.__setattr__(analysis, "__class__", traced)
    return reads
