"""`eval-heuristics`: the command line of FramePort's own evaluator script."""

import argparse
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
    console.prepare()
    with exit_on_error():
        arguments = _parse()
        given = {
            name: value
            for name in (*_SETTINGS, "verbose")
            if (value := getattr(arguments, name)) is not None
        }
        given["format"] = "text"
        if arguments.dumps:
            given["dumps"] = [arguments.dumps]
        settings = resolve(given, working_folder())
        if settings.built_in:
            hint = "run this in one, or name it with --checkout DIR"
            raise error("no-checkout", "not a FramePort checkout", hint, Path.cwd().name)

        def task_heuristics(settings: Settings) -> TaskSpec:
            show = _report_fit if arguments.fit_report else _evaluate
            reads = [FIT, FIT_MARKDOWN] if arguments.fit_report else [SCORES]
            return task(
                "heuristics", lambda job: show(job, arguments), *reads, COPY_OUT, always=True
            )

        printout, _ = runner.run(Session(settings, []), [*STAGES, task_heuristics], ["heuristics"])
        emit(printout)
        return printout.code


def _evaluate(job: Job, arguments: argparse.Namespace) -> Result:
    screen = show_scores(job)
    strict = job.load(SUMMARY[job.settings.split])["totals"]["headline"]
    if arguments.json:
        copy_out(job, job.read(EVAL[job.settings.split]), arguments.json)
    return screen._replace(code=int(strict["exact"] < strict["games"]))


def _report_fit(job: Job, arguments: argparse.Namespace) -> Result:
    for report, path in ((job.read(FIT), arguments.json), (job.read(FIT_MARKDOWN), arguments.out)):
        if path:
            copy_out(job, report, path)
    return Result("" if arguments.out else job.read(FIT_MARKDOWN).decode(), None, bare=True)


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
