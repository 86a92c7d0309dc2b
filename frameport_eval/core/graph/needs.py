"""The kinds of input that a task can declare.

A function that takes a `Job` has its inputs as a `Needs` constant beside it, and a task combines
the constants of the functions that it calls.
"""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar, Union

from frameport_eval.core.settings.options import Settings

from .session import ComputedInput, Session

T = TypeVar("T")


class Artifact(Generic[T]):
    """A file in the cache, declared beside the task that makes it.

    If `T` is bytes, get it with `Job.read`. Any other `T` is JSON, for `Job.load`.
    """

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
    """An object that a task asks for with `Job.get`. Declaring it declares what it `needs`."""

    def __init__(
        self, name: str, make: Callable[[Any, Session], T], needs: "Needs | None" = None
    ) -> None:
        self.name = name
        self.make = make  # is given the job and the session
        self.needs = needs or Needs()


File = Artifact[Any] | Files | Path
Need = Union[File, ComputedInput[Any], Service[Any], str, "Needs"]  # a str names a setting


class Needs(NamedTuple):
    """The files, settings, computed inputs and services that a task declares."""

    files: tuple[File, ...] = ()
    settings: tuple[str, ...] = ()
    computed: tuple[ComputedInput[Any], ...] = ()
    services: tuple[Service[Any], ...] = ()

    def file_dep(self, session: Session) -> list[str]:
        """List the paths of all the files, for doit."""
        paths: list[str] = []
        for file in self.files:
            if isinstance(file, Files):
                paths += file.paths(session)
            elif isinstance(file, Artifact):
                paths.append(file.path(session.settings))
            else:
                paths.append(str(file))
        return paths

    def parts(self) -> tuple[Need, ...]:
        return (*self.files, *self.settings, *self.computed, *self.services)


def needs(*parts: Need) -> Needs:
    """Combine files, settings, computed inputs, services and other needs, each once."""
    listed: list[Need] = []
    for part in parts:
        if isinstance(part, Needs):
            listed += part.parts()
        elif isinstance(part, Service):
            listed += (part, *part.needs.parts())
        else:
            listed.append(part)
    unique = dict.fromkeys(listed)
    return Needs(
        files=tuple(part for part in unique if isinstance(part, Artifact | Files | Path)),
        settings=tuple(part for part in unique if isinstance(part, str)),
        computed=tuple(part for part in unique if isinstance(part, ComputedInput)),
        services=tuple(part for part in unique if isinstance(part, Service)),
    )
