"""`eval-heuristics`: the command line of FramePort's own evaluator script."""

import argparse
from functools import partial
from pathlib import Path

from frameport_eval import __version__
from frameport_eval.core.errors import error
from frameport_eval.core.graph import runner
from frameport_eval.core.graph.commands import COPY_OUT, copy_out
from frameport_eval.core.graph.declare import Job, Session, Settings, TaskSpec, task
from frameport_eval.core.output.printing import Result, emit, exit_on_error
from frameport_eval.core.resolution import resolve
from frameport_eval.core.settings.options import OPTIONS
from frameport_eval.core.system import console
from frameport_eval.core.system.files import working_folder
from frameport_eval.fit.tasks import FIT, FIT_MARKDOWN
from frameport_eval.score.command import SCORES, show_scores
from frameport_eval.score.tasks import EVAL, SUMMARY

from .arguments import Parser
from .tasks import STAGES

_SETTINGS = ("snapshot", "split", "checkout", "cache", "python")


def main() -> int:
    """Run this process's command line, and return its exit code."""
    console.prepare()
    with exit_on_error():
        arguments = _parse()
        session = Session(_settings(arguments), commands=[])

        def task_heuristics(settings: Settings) -> TaskSpec:
            return _task(arguments)

        printout, _ = runner.run(session, [*STAGES, task_heuristics], ["heuristics"])
        emit(printout)
        return printout.code


def _settings(arguments: argparse.Namespace) -> Settings:
    """Return the run's settings. Unlike the other commands, this never runs on the example."""
    given = {}
    for name in (*_SETTINGS, "verbose"):
        value = getattr(arguments, name)
        if value is not None:
            given[name] = value
    given["format"] = "text"
    if arguments.dumps:
        given["dumps"] = [arguments.dumps]
    settings = resolve(given, working_folder())
    if settings.built_in:
        hint = "run this in one, or name it with --checkout DIR"
        raise error("no-checkout", "not a FramePort checkout", hint, Path.cwd().name)
    return settings


def _task(arguments: argparse.Namespace) -> TaskSpec:
    """Return the task that shows what the arguments ask for."""
    if arguments.fit_report:
        action = partial(_report_fit, arguments=arguments)
        return task("heuristics", action, FIT, FIT_MARKDOWN, COPY_OUT, always=True)
    action = partial(_evaluate, arguments=arguments)
    return task("heuristics", action, SCORES, COPY_OUT, always=True)


def _evaluate(job: Job, arguments: argparse.Namespace) -> Result:
    """Show the scores. The exit code is 1 if any supported game differs from its recipe."""
    screen = show_scores(job)
    headline = job.load(SUMMARY[job.settings.split])["totals"]["headline"]
    if arguments.json:
        copy_out(job, job.read(EVAL[job.settings.split]), arguments.json)
    all_exact = headline["exact"] >= headline["games"]
    return screen._replace(code=0 if all_exact else 1)


def _report_fit(job: Job, arguments: argparse.Namespace) -> Result:
    """Write the fit report to the chosen files. Without --out, its Markdown is printed."""
    report = job.read(FIT)
    markdown = job.read(FIT_MARKDOWN)
    if arguments.json:
        copy_out(job, report, arguments.json)
    if arguments.out:
        copy_out(job, markdown, arguments.out)
        return Result("", None, bare=True)
    return Result(markdown.decode(), None, bare=True)


def _parse() -> argparse.Namespace:
    description = (
        "Score FramePort's rules against its catalog. Exits 1 if a supported game differs."
    )
    parser = Parser(prog="eval-heuristics", description=description)
    parser.add_argument("dumps", nargs="?", metavar="DUMPS", help=OPTIONS["dumps"].help)
    for name in _SETTINGS:
        about = OPTIONS[name].help.replace(", else the example", "")
        parser.add_argument(f"--{name}", metavar=OPTIONS[name].metavar, help=about)
    parser.add_argument(
        "--verbose", action="store_true", default=None, help=OPTIONS["verbose"].help
    )
    parser.add_argument(
        "--fit-report", action="store_true", help="report which patches would fit which recipes"
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="where the fit report goes (default: standard output)",
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the result as JSON")
    parser.add_argument("--version", action="version", version=f"frameport-eval {__version__}")
    arguments = parser.parse_args()
    if bool(arguments.dumps) == bool(arguments.snapshot):
        parser.error("give either DUMPS or --snapshot FILE")
    if arguments.out and not arguments.fit_report:
        parser.error("--out needs --fit-report")
    if arguments.out and arguments.out == arguments.json:
        parser.error("--out and --json name the same file")
    return arguments
