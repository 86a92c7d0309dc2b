"""The cache's files during one run. Reports are held back until the whole command has succeeded."""

import os
from pathlib import Path
from typing import Any, cast

import orjson

from ..errors import error
from ..files import digest, file_digest, publish, stage, write, writing
from .outside import MovedError
from .step import Artifact, T

_REPORT = orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS | orjson.OPT_APPEND_NEWLINE


def _receipt(cache: Path, artifact: Artifact[Any]) -> Path:
    return cache / "_steps" / "written" / Path(artifact.path).name


def is_ours(cache: Path, artifact: Artifact[Any]) -> bool:
    """A user may have a reports/index.html of their own in the folder that they chose for the cache."""
    return not artifact.report or _receipt(cache, artifact).exists()


def remove(cache: Path, artifact: Artifact[Any]) -> None:
    with writing(cache / artifact.path):
        (cache / artifact.path).unlink()
        if artifact.report:
            _receipt(cache, artifact).unlink()


class Store:
    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._digests: dict[str, str | None] = {}
        self._values: dict[str, Any] = {}  # shared between steps, which must not change them
        self._held: dict[str, Path] = {}

    def path(self, artifact: Artifact[Any]) -> Path:
        return self._cache / artifact.path

    def digest(self, artifact: Artifact[Any]) -> str | None:
        if artifact.path not in self._digests:
            self._digests[artifact.path] = file_digest(self.path(artifact))
        return self._digests[artifact.path]

    def folder_digests(self, folder: str) -> dict[str, str | None]:
        paths = (os.path.join(parent, name) for parent, _, names in os.walk(self._cache / folder) for name in names)
        return {path.removeprefix(os.path.join(self._cache, "")): file_digest(path) for path in paths}

    def read(self, artifact: Artifact[Any]) -> bytes:
        try:
            data = self._held.get(artifact.path, self.path(artifact)).read_bytes()
        except OSError:
            raise MovedError(artifact.path) from None
        if digest(data) != self.digest(artifact):
            raise MovedError(artifact.path)
        return data

    def load(self, artifact: Artifact[T]) -> T:
        if artifact.path not in self._values:
            self._values[artifact.path] = orjson.loads(self.read(artifact))
        return cast(T, self._values[artifact.path])

    def save(self, artifact: Artifact[T], value: T) -> None:
        """Equal bytes are not written again, which is what stops a rerun from spreading."""
        path = self.path(artifact)
        try:
            data = value if isinstance(value, bytes) else orjson.dumps(value, option=_REPORT if artifact.report else 0)
        except orjson.JSONEncodeError as failure:
            raise error(
                f"an input holds a value that JSON cannot ({failure})", "look for it in the last edit", path
            ) from None
        if artifact.report:
            write(_receipt(self._cache, artifact), b"")
        written = digest(data)
        if written != self.digest(artifact):
            if artifact.report:
                self._held[artifact.path] = stage(path, data, self._cache / "_steps")
            else:
                publish(stage(path, data), path)
        self._digests[artifact.path] = written
        self._values.pop(artifact.path, None)
        if not artifact.report:  # a report's keys are sorted on the way, so its readers must get it from its bytes
            self._values[artifact.path] = value

    def publish_reports(self) -> None:
        held, self._held = self._held, {}
        for name in held:
            with writing(path := self._cache / name):
                if path.is_dir():
                    raise IsADirectoryError("it is a folder")
        for name, temporary in held.items():
            publish(temporary, self._cache / name)
