"""The one record of what the checkout's code reads, and how to tell whether it still holds."""

from collections.abc import Callable

from frameport_eval.core.engine.worker.probes import ENVIRONMENT, Reads, probe
from frameport_eval.core.system.files import shown

_NAMES = {
    "listing": "the folder {}",
    "visible": "the folder {}",
    "modules": "the folder {}",
    "packages": "the interpreter's packages in {}",
    "variable": "the environment variable {}",
    "environment": "the environment",
}


class Observer:
    """Looks at each thing once in a run. `digest` is the run's own way to look at a file's content."""

    def __init__(self, digest: Callable[[str], str]) -> None:
        self._digest = digest
        self.seen: Reads = {}

    def see(self, kind: str, subject: str) -> str:
        if kind == "content":
            return self._digest(subject)
        known = self.seen.setdefault(kind, {})
        if subject not in known:
            known[subject] = probe(kind, subject)
        return known[subject]

    def first_change(self, reads: Reads) -> str | None:
        """Return the name of something that is no longer as the record has it, if there is any."""
        for kind, seen in reads.items():
            for subject, then in seen.items():
                if self.see(kind, subject) != then:
                    return _NAMES.get(kind, "{}").format(shown(subject))
        return None


def merge(into: Reads, more: Reads) -> None:
    for kind, seen in more.items():
        into.setdefault(kind, {}).update(seen)


def remap_paths(reads: Reads, place: Callable[[str], str | None]) -> Reads:
    """Return the record with each path replaced, or left out where `place` gives None."""
    remapped: Reads = {}
    for kind, seen in reads.items():
        if kind in ENVIRONMENT:
            remapped[kind] = seen
        else:
            remapped[kind] = {new_path: then for path, then in seen.items() if (new_path := place(path))}
    return remapped
