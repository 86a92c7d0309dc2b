"""What a task or a helper needs, as a value. A helper keeps its own beside it, and a task combines them."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar, Union

from .session import Fact, Session

T = TypeVar("T")


class Artifact(Generic[T]):
    """A file in the cache, declared beside the task that makes it. `T` is bytes to `read`, else JSON to `load`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.is_report = name.startswith("reports/")
        self._relative = os.path.normpath(name if self.is_report else f"_steps/{name}")

    @property
    def path(self) -> str:
        return os.path.join(Session.current.settings.cache, self._relative)


class Files(NamedTuple):
    """A set of input files whose paths depend on the run, such as the recipes."""

    name: str
    paths: Callable[[Session], Sequence[str]]


File = Artifact[Any] | Files | Path
Need = Union[File, Fact, str, "Needs"]  # text is a setting's name


class Needs(NamedTuple):
    """The files, settings and facts that a task declares."""

    files: tuple[File, ...] = ()
    settings: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()

    def file_dep(self, session: Session) -> list[str]:
        found: list[str] = []
        for file in self.files:
            if isinstance(file, Files):
                found += file.paths(session)
            else:
                found.append(file.path if isinstance(file, Artifact) else str(file))
        return found

    def lacks(self, other: "Needs") -> str | None:
        """Return the name of something that `other` has and this does not, if there is any."""
        for setting in other.settings:
            if setting not in self.settings:
                return f"the setting {setting}"
        for part in (*other.files, *other.facts):
            if part not in self.files and part not in self.facts:
                return part.name
        return None


def needs(*parts: Need) -> Needs:
    """Combine files, settings, facts and other needs, each once."""
    flat: dict[Need, None] = {}
    for part in parts:
        members = (*part.files, *part.settings, *part.facts) if isinstance(part, Needs) else (part,)
        flat.update(dict.fromkeys(members))
    return Needs(
        files=tuple(part for part in flat if isinstance(part, Artifact | Files | Path)),
        settings=tuple(part for part in flat if isinstance(part, str)),
        facts=tuple(part for part in flat if isinstance(part, Fact)),
    )
