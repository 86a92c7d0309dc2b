"""What the code of the work tree or of a commit is declared to depend on."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from frameport_eval.core.system.store import key_of

from .files import CheckoutFiles
from .shipped import MODULE, Manifest

# A made-up path for a depfile. Its digest says whether the code is the work tree's or a commit's,
# so an answer that depends on it is not shared between the two.
LOCATION = "."


@dataclass
class Code:
    """One checkout's code, with all that is known of it before it runs."""

    files: CheckoutFiles
    manifest: Manifest
    context: str  # a digest of this tool, the interpreter and the declared variables

    @cached_property
    def declared(self) -> str:
        """Return a digest of the context and the manifest, which has only the modules' names."""
        return key_of(self.context, self.manifest.digests)

    @cached_property
    def version(self) -> str:
        """Return a digest of `declared`, and of every module's text."""
        modules = [path for path, digest in self.manifest.digests.items() if digest == MODULE]
        return key_of(self.declared, [self.digest(path) for path in modules])

    def digest(self, path: str) -> str:
        """Return the digest of a depfile's path."""
        if path == LOCATION:
            return "work tree" if self.files.is_work_tree else "commit"
        return self.files.digest(path)

    def depend_on(self, paths: Iterable[str]) -> None:
        """Make a depfile's paths inputs of the task."""
        self.files.depend_on(path for path in paths if path != LOCATION)
