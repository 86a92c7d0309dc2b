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
_LEVEL_ORDER = ("note", "warning", "error")
_ROUTINE_NOTES = ("old-analyses", "no-recipe")  # nearly every snapshot has these
# These commands show the notes on a recipe only if their result is about that recipe.
_NARROW_COMMANDS = {"explain", "diff", "fit-report", "history", "report"}


class Result(NamedTuple):
    """What a command has to show."""

    text: str
    data: Any  # the complete result, for JSON
    code: int = 0  # the exit code
    lists_problems: bool = False  # the text lists them, so they are not repeated on standard error
    annotations: Sequence[Problem] = ()  # for GitHub, gravest first, beside the run's problems
    figures: Mapping[str, object] = {}  # what `watch` compares with its last run
    bare: bool = False  # print the text without the example's banner above it
    brief: Brief = Brief()  # how `data` is best cut short
    recipes: Collection[str] = ()  # the packages that it is about, for `_NARROW_COMMANDS`


@dataclass
class OutputRequest:
    """How the command line asks for output, as far as it has been read.

    It is filled in early, so that an error in the command line is printed in the right format too.
    """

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

    def rank(problem: Problem) -> tuple[int, str, int, str]:
        return _LEVEL_ORDER.index(problem.level), problem.file, problem.line, problem.cause

    return sorted(set(problems), key=rank)


def problem_lines(problems: Iterable[Problem]) -> list[str]:
    """Format each problem as `file:line: level: cause: hint`."""
    return [_problem_line(problem) for problem in in_order(problems)]


def _problem_line(problem: Problem) -> str:
    line = f"{problem.level}: {problem.cause}: {problem.hint}"
    if problem.file and problem.line:
        line = f"{shown(problem.file)}:{problem.line}: {line}"
    elif problem.file:
        line = f"{shown(problem.file)}: {line}"
    return console.plain(line)


def compose(
    results: Mapping[str, Result], problems: Iterable[Problem], progress: Sequence[str] = ()
) -> Printout:
    """Lay out a run's output in the format that was asked for. `results` are by command."""
    problems = in_order(problems)
    code = _exit_code(results, problems)
    problems = _problems_to_show(problems, results)
    messages = [] if console.quiet else list(progress)
    figures: dict[str, object] = {}
    for result in results.values():
        figures.update(result.figures)
    if request.format == "json":
        return Printout(messages, _json_lines(results, problems, code), code, figures)

    if any(result.lists_problems for result in results.values()):
        messages += problem_lines(problem for problem in problems if problem.level == "note")
    else:
        messages += problem_lines(problems)
    if request.built_in and not results:
        messages.insert(0, f"{EXAMPLE}.")
    return Printout(messages, _text(results, problems), code, figures)


def _problems_to_show(problems: list[Problem], results: Mapping[str, Result]) -> list[Problem]:
    """Leave out the notes that would only be in the way."""
    is_json = request.format == "json"
    failed_without_result = has_errors(problems) and not results
    if console.quiet or (failed_without_result and not is_json):
        return [problem for problem in problems if problem.level != "note"]
    if request.verbose or is_json or "lint" in results:
        return problems
    return [problem for problem in problems if not _is_beside_the_point(problem, results)]


def _exit_code(results: Mapping[str, Result], problems: Sequence[Problem]) -> int:
    if has_errors(problems):
        return 2
    return max((result.code for result in results.values()), default=0)


def _text(results: Mapping[str, Result], problems: Sequence[Problem]) -> str:
    """Return standard output for the formats `text` and `github`."""
    text = "".join(result.text for result in results.values())
    if request.format == "github" or os.environ.get("GITHUB_ACTIONS") == "true":
        text = console.without_workflow_commands(text)
    if request.format == "github":
        annotated = list(problems)
        for result in results.values():
            annotated += result.annotations
        text += annotations.render(annotated)
    is_document = any(result.bare for result in results.values())
    if request.example and results and not is_document:
        text = f"{EXAMPLE}.\n{text}"
    return text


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
    """Print a run's output. Return False if nobody reads standard output any more."""
    banner = f"{EXAMPLE}.\n"
    text = printout.text
    # The banner goes first, so that it is the first line also where both streams are one screen.
    if text.startswith(banner):
        has_reader = console.out(banner)
        text = text.removeprefix(banner) if has_reader else ""
    for message in printout.messages:
        console.say(message)
    has_reader = console.out(text)
    if printout.text and not text:  # the reader left during the banner, or nothing followed it
        return False
    return has_reader


def as_problems(failure: Exception, file: str = "") -> Sequence[Problem]:
    """Turn an exception into problems. An unexpected one is a bug, and its traceback is printed.

    `file` is the one that the failed work was about, if there is one.
    """
    if not has_working_folder():
        return working_folder_gone().problems
    if isinstance(failure, EvalError):
        return failure.problems
    if isinstance(failure, OutOfMemoryError):
        return out_of_memory(failure.file).problems
    if isinstance(failure, MemoryError):
        return out_of_memory(file).problems
    if isinstance(failure, OSError) and is_accident(failure):
        cause = f"the machine is short of something ({strerror(failure)})"
        return [Problem("error", "cannot-run", cause, "free it, and run again")]
    for line in "".join(traceback.format_exception(failure)).splitlines():
        console.say(line)
    hint = "please report the traceback above"
    return [Problem("error", "bug", "a fault in frameport-eval", hint)]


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


def _json_lines(results: Mapping[str, Result], problems: Sequence[Problem], code: int) -> str:
    """Return a JSON object for each result, or for each command if the run has none."""
    if results:
        commands = list(results)
    elif request.commands:
        commands = request.commands
    else:
        commands = [""]  # the error came before any command was known
    return "".join(_json_line(name, results.get(name), problems, code) for name in commands)


def _json_line(command: str, result: Result | None, problems: Sequence[Problem], code: int) -> str:
    envelope: dict[str, Any] = {
        "command": command or None,
        "exit_code": code,
        "example": request.example,
        "problems": [_problem_json(problem) for problem in problems],
        "result": result.data if result else None,
    }
    if request.branch:
        envelope["branch"] = request.branch
    if request.brief:
        envelope = shorten(envelope, result.brief if result else Brief())
    # An analysis may hold NaN, which JSON cannot.
    without_nan = json.loads(json.dumps(envelope), parse_constant=lambda _: None)
    return json.dumps(without_nan) + "\n"


def _problem_json(problem: Problem) -> dict[str, object]:
    return {
        "level": problem.level,
        "code": problem.code,
        "cause": problem.cause,
        "hint": problem.hint,
        "file": shown(problem.file) if problem.file else None,
        "line": problem.line or None,
    }
