"""doit's `check_file_uptodate`, by content alone."""

from doit.dependency import FileChangedChecker

from .run import Run
from .view import ABSENT


class ContentChecker(FileChangedChecker):  # type: ignore[misc]
    """Never trusts a modification time, and records a file as the task saw it, not as it is afterwards.

    A missing file is a state like any other: some inputs are optional, and the task explains the rest.
    """

    def exists(self, file_path: str) -> bool:
        return Run.current.files.digest(file_path) != ABSENT

    def info(self, file_path: str) -> str:
        return Run.current.files.digest(file_path)

    def check_modified(self, file_path: str, file_stat: str, state: str) -> bool:
        return file_stat != state

    def get_state(self, dep: str, current_state: str | None) -> str:
        return self.info(dep)
