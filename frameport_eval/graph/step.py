"""How a step is declared."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from ..settings import Settings

if TYPE_CHECKING:
    from .job import Job
    from .outside import Outside

T = TypeVar("T")


class Artifact(Generic[T]):
    """A file in the cache that exactly one step writes. `T` is what it holds: bytes to `read`, else JSON to `load`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.report = path.startswith("reports/")


class Watch(NamedTuple):
    """Some state outside the cache. Each key of its fingerprint is a path, or words that fit "... changed"."""

    fingerprint: Callable[["Outside"], Mapping[str, str]]
    files: Callable[[Settings], list[str]] = lambda settings: []  # what doit lists as file dependencies


class Step(NamedTuple):
    name: str
    doc: str
    action: Callable[["Job"], None]
    reads: tuple[Artifact[Any], ...] = ()
    writes: tuple[Artifact[Any], ...] = ()
    watches: tuple[Watch, ...] = ()
    after: tuple[str, ...] = ()  # steps that must be done, though this one reads no artifact of theirs
    tolerant: bool = False  # runs although an input has errors, so that one run can list them all
    folder: str = ""  # a whole folder of the cache that it writes
    memory: tuple[str, ...] = ()  # folders in which it keeps work item by item, for `clean` to delete


class Shown(NamedTuple):
    text: str
    code: int = 0


class View(NamedTuple):
    """A command. It runs every time, and only once everything that it reads is known to be current."""

    name: str
    doc: str
    action: Callable[["Job"], Shown]
    reads: tuple[Artifact[Any], ...] = ()
    after: tuple[str, ...] = ()
    tolerant: bool = False
    positional: tuple[str, ...] = ()  # the settings that the installed command takes without their flag
    options: tuple[str, ...] = ()  # the settings that its help lists, beside the common ones
    locks: bool = True
