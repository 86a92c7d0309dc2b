"""What the commands have in common."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from frameport_eval.core.errors import error
from frameport_eval.core.output import terminal
from frameport_eval.core.output.blocks import Block, Line, Styled
from frameport_eval.core.output.printing import Result, request
from frameport_eval.core.settings.options import dates_file
from frameport_eval.core.system import console
from frameport_eval.core.system.files import shown, write

from .job import Job
from .needs import needs
from .session import ComputedInput, Session

OUTPUT = ("format", "brief", "quiet")  # the flags of every command
# The flags of every command that runs the graph.
PROJECT = (
    "checkout",
    "snapshot",
    "dumps",
    "catalog",
    "python",
    "cache",
    "timeout",
    "jobs",
    *OUTPUT,
)
SCORING = (*PROJECT, "runtime_only")  # the flags of a command that scores


class Command(NamedTuple):
    """What a user can type after `frameport-eval`."""

    name: str
    task: Callable[..., Any]  # its docstring is the command's help
    options: tuple[str, ...]  # the settings that it has a use for
    positional: tuple[str, ...] = ()  # the settings that it takes as plain words, with no flag


def on_screen(blocks: Iterable[Block], data: Any, code: int = 0) -> Result:
    """Lay a result out for standard output. `data` is the same result for programs."""
    screen = request.screen or console.screen()
    return Result(terminal.render(blocks, screen.width, screen.colour), data, code)


def report_path(job: Job, name: str) -> str:
    """Return a report's path as the user would type it."""
    return os.path.join(shown(job.settings.cache / "reports"), name)


def reports_line(job: Job, name: str) -> Line:
    """Return a screen's last line, which says where its reports are."""
    return Line(Styled(f"Reports: {report_path(job, name)}", "dim"), wrap=False)


def _input_files(session: Session) -> list[Path | None]:
    """List the files that no output may replace."""
    files: list[Path | None] = []
    for name, value in vars(session.settings).items():
        if isinstance(value, Path) and name != "out":
            files.append(value)
    files.append(dates_file(session.settings))
    files += map(Path, session.recipe_files)
    files += map(Path, session.source_files)
    return files


_INPUT_FILES = ComputedInput("the list of input files", _input_files)
COPY_OUT = needs(_INPUT_FILES)  # what a task declares to call `copy_out`


def copy_out(job: Job, data: bytes, path: Path) -> None:
    """Write a report where the user asked for it."""
    if Path(os.path.realpath(path)) in job.get(_INPUT_FILES):
        cause = "this output would replace an input"
        raise error("cannot-write", cause, "choose another file", path)
    write(path, data)
