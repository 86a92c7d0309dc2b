"""`eval-heuristics`: the command line of FramePort's own evaluator script."""

from pathlib import Path

from .. import __version__
from ..errors import error
from ..settings import OPTIONS, resolve
from .process import CACHE, Parser, starting

_SETTINGS = ("snapshot", "split", "checkout", "cache", "python")


def main() -> int:
    with starting():
        from ..graph import plan, tasks, views  # once Ctrl-C is taken care of

        parser = _parser()
        arguments = parser.parse_args()
        if bool(arguments.dumps) == bool(arguments.snapshot):
            parser.error("give either DUMPS or --snapshot FILE")
        if arguments.out and not arguments.fit_report:
            parser.error("--out needs --fit-report")
        if arguments.out and arguments.out == arguments.json:
            parser.error("--out and --json name the same file")
        given = {name: value for name in (*_SETTINGS, "verbose") if (value := getattr(arguments, name)) is not None}
        settings = resolve(
            given | ({"dumps": [arguments.dumps]} if arguments.dumps else {}), Path.cwd(), Path.cwd() / CACHE
        )
        if settings.built_in:
            raise error("not a FramePort checkout", "run this in one, or name it with --checkout DIR", Path.cwd().name)
        view = views.old_script(arguments.fit_report, arguments.out, arguments.json)
        return tasks.execute(settings, plan.plan(settings)[0], [view], view.name)


def _parser() -> Parser:
    parser = Parser(
        prog="eval-heuristics",
        description="Score FramePort's rules against its catalog. Exits 1 if a supported game differs.",
    )
    parser.add_argument("dumps", nargs="?", metavar="DUMPS", help=OPTIONS["dumps"].help)
    for name in _SETTINGS:
        parser.add_argument(
            f"--{name}", metavar=OPTIONS[name].metavar, help=OPTIONS[name].help.replace(", else the example", "")
        )
    parser.add_argument("--verbose", action="store_true", default=None, help=OPTIONS["verbose"].help)
    parser.add_argument("--fit-report", action="store_true", help="report which patches would fit which recipes")
    parser.add_argument("--out", type=Path, metavar="FILE", help="where the fit report goes (default: standard output)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the result as JSON")
    parser.add_argument("--version", action="version", version=f"frameport-eval {__version__}")
    return parser
