"""What a task or a helper needs, as a value. A helper keeps its own beside it, and a task combines them."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar, Union

from frameport_eval.core.settings.options import Settings

from .session import ComputedInput, Session

T = TypeVar("T")


class Artifact(Generic[T]):
    """A file in the cache, declared beside the task that makes it. `T` is bytes to `read`, else JSON to `load`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.is_report = name.startswith("reports/")
        self._relative = os.path.normpath(name if self.is_report else f"_steps/{name}")

    def path(self, settings: Settings) -> str:
        return os.path.join(settings.cache, self._relative)


class Files(NamedTuple):
    """A set of input files whose paths depend on the run, such as the recipes."""

    name: str
    paths: Callable[[Session], Sequence[str]]


class Service(Generic[T]):
    """An object that a task asks for by name, with `Job.get`. Declaring it declares what it `needs`."""

    def __init__(
        self, name: str, make: Callable[[Any, Session], T], needs: "Needs | None" = None
    ) -> None:
        self.name = name
        self.make = make  # is given the job and the session
        self.needs = needs or Needs()


File = Artifact[Any] | Files | Path
Need = Union[File, ComputedInput[Any], Service[Any], str, "Needs"]  # text is a setting's name


class Needs(NamedTuple):
    """The files, settings, computed inputs and services that a task declares."""

    files: tuple[File, ...] = ()
    settings: tuple[str, ...] = ()
    computed: tuple[ComputedInput[Any], ...] = ()
    services: tuple[Service[Any], ...] = ()

    def file_dep(self, session: Session) -> list[str]:
        found: list[str] = []
        for file in self.files:
            if isinstance(file, Files):
                found += file.paths(session)
            else:
                found.append(
                    file.path(session.settings) if isinstance(file, Artifact) else str(file)
                )
        return found


def needs(*parts: Need) -> Needs:
    """Combine files, settings, computed inputs, services and other needs, each once."""
    flat: dict[Need, None] = {}
    for part in parts:
        if not isinstance(part, Needs):
            flat[part] = None
        inner = part.needs if isinstance(part, Service) else part
        if isinstance(inner, Needs):
            flat.update(
                dict.fromkeys((*inner.files, *inner.settings, *inner.computed, *inner.services))
            )
    return Needs(
        files=tuple(part for part in flat if isinstance(part, Artifact | Files | Path)),
        settings=tuple(part for part in flat if isinstance(part, str)),
        computed=tuple(part for part in flat if isinstance(part, ComputedInput)),
        services=tuple(part for part in flat if isinstance(part, Service)),
    )
