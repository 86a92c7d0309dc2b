"""The one place that prints results and problems: as text, as JSON or as GitHub annotations."""

import json
import os
import traceback
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from frameport_eval.core.errors import (
    EvalError,
    OutOfMemoryError,
    Problem,
    has_errors,
    out_of_memory,
)
from frameport_eval.core.system import console
from frameport_eval.core.system.files import (
    has_working_folder,
    shown,
    strerror,
    working_folder_gone,
)
from frameport_eval.core.worker.shared import is_accident

from . import annotations
from .brief import Brief, shorten

EXAMPLE = "Example: made-up games and rules"
_ROUTINE_NOTES = ("old-analyses", "no-recipe")  # nearly every snapshot has these
# These commands give a recipe's notes only if they are about that recipe.
_NARROW_COMMANDS = {"explain", "diff", "fit-report", "history", "report"}


class Result(NamedTuple):
    """What a command has to show."""

    text: str
    data: Any  # the same for programs, complete
    code: int = 0
    lists_problems: bool = False  # the text does, so they are not repeated on standard error
    annotations: Sequence[Problem] = ()  # for GitHub, gravest first, beside the run's problems
    figures: Mapping[str, object] = {}  # what `watch` compares with its last run
    bare: bool = False  # the text is a document, so nothing may precede it
    brief: Brief = Brief()  # how `data` is best cut short
    recipes: Collection[str] = ()  # the packages that it is about, for `_NARROW_COMMANDS`


@dataclass
class OutputRequest:
    """What is known of the command line so far. An early error is printed in the format that was asked for, too."""

    commands: list[str] = field(default_factory=list)
    format: str = "text"
    example: bool = False
    built_in: bool = False
    brief: bool = False
    verbose: bool = False
    branch: str = ""  # whose push is being judged
    screen: console.Screen | None = None  # if another process shows the result, as for `watch`


request = OutputRequest()


class Printout(NamedTuple):
    """A run's whole output, ready to print."""

    messages: list[str]  # for standard error
    text: str
    code: int
    figures: Mapping[str, object] = {}


def in_order(problems: Iterable[Problem]) -> list[Problem]:
    """Return each problem once, errors last so that they stay on the screen."""
    order = {"note": 0, "warning": 1, "error": 2}
    return sorted(set(problems), key=lambda p: (order[p.level], p.file, p.line, p.cause))


def problem_lines(problems: Iterable[Problem]) -> list[str]:
    """Format each problem as `file:line: level: cause: hint`."""
    return [console.plain(f"{_place(p)}{p.level}: {p.cause}: {p.hint}") for p in in_order(problems)]


def _place(problem: Problem) -> str:
    line = f":{problem.line}" if problem.line else ""
    return f"{shown(problem.file)}{line}: " if problem.file else ""


def compose(
    results: Mapping[str, Result], problems: Iterable[Problem], progress: Sequence[str] = ()
) -> Printout:
    """Lay out these results, by command. A run that has an error and no result says only what is wrong."""
    problems = in_order(problems)
    failed = has_errors(problems)
    if console.quiet or (failed and not results and request.format != "json"):
        problems = [problem for problem in problems if problem.level != "note"]
    elif not (request.verbose or request.format == "json" or "lint" in results):
        problems = [problem for problem in problems if not _is_beside_the_point(problem, results)]
    progress = () if console.quiet else progress
    code = 2 if failed else max((result.code for result in results.values()), default=0)
    figures = {name: value for result in results.values() for name, value in result.figures.items()}
    if request.format == "json":
        objects = (
            _json_line(name, results.get(name), problems, code)
            for name in results or request.commands or [""]
        )
        return Printout(list(progress), "".join(objects), code, figures)

    listed = any(result.lists_problems for result in results.values())
    messages = [*progress, *problem_lines(p for p in problems if p.level == "note" or not listed)]
    text = "".join(result.text for result in results.values())
    if request.format == "github" or os.environ.get("GITHUB_ACTIONS") == "true":
        text = console.without_workflow_commands(text)
    if request.format == "github":
        findings = [finding for result in results.values() for finding in result.annotations]
        text += annotations.render([*problems, *findings])
    if request.example and results and not any(result.bare for result in results.values()):
        text = f"{EXAMPLE}.\n{text}"
    elif request.built_in and not results:
        messages.insert(0, f"{EXAMPLE}.")
    return Printout(messages, text, code, figures)


def _is_beside_the_point(problem: Problem, results: Mapping[str, Result]) -> bool:
    """Whether this is a routine note, or one on a recipe that none of the results is about."""
    if problem.code in _ROUTINE_NOTES:
        return True
    if problem.level != "note" or not problem.file.endswith(".yaml"):
        return False
    if not results or not _NARROW_COMMANDS.issuperset(results):
        return False
    package = os.path.basename(problem.file).removesuffix(".yaml")
    return not any(package in result.recipes for result in results.values())


def emit(printout: Printout) -> bool:
    """Print it. False if nobody reads standard output any more."""
    banner = f"{EXAMPLE}.\n"
    text = printout.text
    if text.startswith(banner):  # where both streams are one screen, it is still the first line
        text = text.removeprefix(banner)
        if not console.out(banner):
            text = ""
    for message in printout.messages:
        console.say(message)
    return console.out(text) and bool(text or not printout.text)


def as_problems(failure: Exception, file: str = "") -> Sequence[Problem]:
    """Turn an exception into problems. Any exception but our own is a bug, whose traceback is worth having.

    `file` is the one that the failed work was about, if there is one.
    """
    if not has_working_folder():
        return working_folder_gone().problems
    if isinstance(failure, EvalError):
        return failure.problems
    if isinstance(failure, MemoryError):
        return out_of_memory(
            failure.file if isinstance(failure, OutOfMemoryError) else file
        ).problems
    if isinstance(failure, OSError) and is_accident(failure):
        cause = f"the machine is short of something ({strerror(failure)})"
        return [Problem("error", "cannot-run", cause, "free it, and run again")]
    for line in "".join(traceback.format_exception(failure)).splitlines():
        console.say(line)
    return [
        Problem("error", "bug", "a fault in frameport-eval", "please report the traceback above")
    ]


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Print an error from outside any task as a failed run would, and exit 2."""
    try:
        yield
    except EvalError as failure:
        try:
            emit(compose({}, failure.problems))
        except EvalError as unwritable:
            console.say(problem_lines(unwritable.problems)[0])
        raise SystemExit(2) from None


def _json_line(command: str, result: Result | None, problems: Sequence[Problem], code: int) -> str:
    whole: dict[str, Any] = {
        "command": command or None,
        "exit_code": code,
        "example": request.example,
        "problems": [_problem_json(problem) for problem in problems],
        "result": result.data if result else None,
    }
    if request.branch:
        whole["branch"] = request.branch
    if request.brief:
        whole = shorten(whole, result.brief if result else Brief())
    # An analysis may hold NaN, which JSON cannot.
    return json.dumps(json.loads(json.dumps(whole), parse_constant=lambda _: None)) + "\n"


def _problem_json(problem: Problem) -> dict[str, object]:
    words = {
        "level": problem.level,
        "code": problem.code,
        "cause": problem.cause,
        "hint": problem.hint,
    }
    return words | {
        "file": shown(problem.file) if problem.file else None,
        "line": problem.line or None,
    }
