"""The commands that show results."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .. import console
from ..errors import EvalError, Problem, count, error, has_errors
from ..files import shown, write
from ..inputs.revisions import require_history
from ..render import diff, evaluation, fit, gate, history, terminal
from ..render.blocks import EXAMPLE, Block, Line, Styled
from ..scoring import gate as gating
from ..scoring.split import hidden, moved_to_holdout, within
from . import artifacts as a
from .job import Job
from .score_steps import INPUTS, inputs, scored_games
from .step import Artifact, Shown, View

DIFF_ROWS = 20


def on_screen(blocks: Iterable[Block], code: int = 0) -> Shown:
    return Shown(terminal.render(blocks, console.width(), console.colour()), code)


def example_line(job: Job) -> list[Block]:
    return [Line(Styled(f"{EXAMPLE}.", "dim"))] if job.settings.example else []


def require_games(job: Job) -> None:
    """For a view that reads the census."""
    if not any(within(job.settings.split, split) for split in job.load(a.CENSUS)["split_assignments"].values()):
        cause = f"the {job.settings.split} split has no games, so there is nothing to score"
        raise error(cause, "an engine group needs three games to have a holdout; choose another split")


def _report(job: Job, name: str) -> str:
    return os.path.join(shown(job.settings.cache / "reports"), name)


def _where(job: Job, name: str) -> Line:
    return Line(Styled(f"Reports: {_report(job, name)}", "dim"), wrap=False)


def _eval(job: Job) -> Shown:
    require_games(job)
    split, census = job.settings.split, job.load(a.CENSUS)
    screen = evaluation.Screen(
        split=split,
        summaries={name: job.load(artifact) for name, artifact in a.SUMMARY.items()},
        census=census,
        calendar=job.load(a.CALENDAR),
        moved=moved_to_holdout(job.load(a.BASELINE_SPLITS), census["split_assignments"]),
        reports=_report(job, "eval-{dev,holdout,all}.json"),
        games=scored_games(job, split) if job.settings.verbose else None,
    )
    return on_screen(evaluation.screen(screen))


def _fit_report(job: Job) -> Shown:
    return on_screen([*fit.summary(job.load(a.FIT)), _where(job, "fit-report.{md,json}")])


def _lint(job: Job) -> Shown:
    found = [problem for problem in job.problems if problem.level != "note"]
    errors = sum(problem.level == "error" for problem in set(found))
    text = f"{count(errors, 'error')} and {count(len(set(found)) - errors, 'warning')}" if found else "No problems"
    example = " of the example" if job.settings.example else ""
    lines = [*console.problem_lines(found), f"{text} in {count(len(job.load(a.RECIPE_FILES)), 'recipe')}{example}."]
    return Shown("\n".join(lines) + "\n", 2 if has_errors(found) else 1 if found else 0)


def _diff(job: Job) -> Shown:
    require_games(job)
    most = sys.maxsize if job.settings.verbose else DIFF_ROWS
    return on_screen([*diff.document(job.load(a.DIFF), most), _where(job, "diff.{md,json}")])


def _undated(job: Job) -> list[Block]:
    """CI's usual shallow clone fails the check on unchanged code, and that must not read as the rules' fault."""
    cut_short = job.outside.history.boundary or job.outside.history.trouble
    return [gate.undated()] if cut_short and not all(job.load(a.CALENDAR)["dates"].values()) else []


def _accept(job: Job) -> Shown:
    from ..inputs import baseline

    path, there = job.settings.baseline, job.outside.baseline
    if isinstance(there, str) or (there is not None and not baseline.may_replace(there)):
        raise error("this is no baseline that this release can replace", "choose another baseline, or upgrade", path)
    accepted = gating.accept(scored_games(job), inputs(job))
    write(path, baseline.encode(accepted))
    return on_screen(
        [*_undated(job), *gate.accepted(accepted, shown(path), job.load(a.CALENDAR)["uncommitted"]), *example_line(job)]
    )


def _check(job: Job) -> Shown:
    stored, path = job.load(a.BASELINE), job.settings.baseline
    if stored["problems"]:
        raise EvalError(*(Problem("error", cause, hint, str(path), line) for cause, hint, line in stored["problems"]))
    if not stored["baseline"]:
        raise error("there is no baseline to check against", "run accept, and commit the file", path)
    result = gating.check(stored["baseline"], scored_games(job), inputs(job))
    warnings = len({problem for problem in job.problems if problem.level == "warning"})
    unnamed = hidden(job.settings.split, job.load(a.CENSUS)["split_assignments"]) - set(result.moved)
    blocks = [*_undated(job), *gate.checked(result, warnings, unnamed, job.settings.verbose), *example_line(job)]
    return on_screen(blocks, int(bool(result.causes or result.shortfalls or warnings)))


def _history(job: Job) -> Shown:
    require_games(job)
    require_history(job.settings.checkout, job.outside.history)
    found = job.load(a.HISTORY)
    if not found["points"]:
        skipped = (Problem("warning", f"skipped {s['commit'][:8]}", s["reason"]) for s in found["skipped"])
        raise EvalError(
            *skipped, Problem("error", "there is no commit to score", "check the settings since and points")
        )
    return on_screen([*history.table(found, job.settings.split), *example_line(job), _where(job, "history.json")])


def _page(job: Job) -> Shown:
    require_games(job)
    return on_screen([Line(f"Open {_report(job, 'index.html')} in a browser.", wrap=False), *example_line(job)])


def old_script(fit_report: bool, out: Path | None, json: Path | None) -> View:
    """`eval-heuristics`: the same reports, copied to where its flags say, with its exit codes."""

    def copy(job: Job, data: bytes, path: Path | None) -> None:
        inputs = (job.settings.snapshot, job.outside.dates_file, job.settings.baseline)
        if path and Path(os.path.realpath(path)) in inputs:
            raise error("this output would replace an input", "choose another file", path)
        if path:
            write(path, data)

    def evaluate(job: Job) -> Shown:
        screen, strict = _eval(job), job.load(a.SUMMARY[job.settings.split])["totals"]["headline"]
        copy(job, job.read(a.EVAL[job.settings.split]), json)
        return screen._replace(code=int(strict["exact"] < strict["games"]))

    def report_fit(job: Job) -> Shown:
        copy(job, job.read(a.FIT), json)
        copy(job, text := job.read(a.FIT_MARKDOWN), out)
        return Shown("" if out else text.decode())

    return FIT_REPORT._replace(action=report_fit) if fit_report else EVAL._replace(action=evaluate)


_GATED: tuple[Artifact[Any], ...] = (*INPUTS, *a.SCORED.values(), a.CENSUS)
EVAL = View(
    "eval",
    "score the rules against the catalog",
    _eval,
    reads=(*a.EVAL.values(), *a.SUMMARY.values(), *a.SCORED.values(), a.CENSUS, a.CALENDAR, a.BASELINE_SPLITS),
    options=("split", "verbose", "baseline"),
)
FIT_REPORT = View("fit-report", "report which patches would fit which recipes", _fit_report, (a.FIT, a.FIT_MARKDOWN))
VIEWS = (
    EVAL,
    FIT_REPORT,
    View(
        "lint",
        "list every problem of the catalog and the snapshot",
        _lint,
        (a.RECIPE_FILES,),
        ("crosscheck",),
        tolerant=True,
    ),
    View(
        "diff",
        "compare the working tree with a git revision",
        _diff,
        reads=(a.DIFF, a.DIFF_MARKDOWN, a.CENSUS),
        options=("base", "split", "verbose"),
    ),
    View("accept", "write today's results to the baseline", _accept, _GATED, options=("baseline",)),
    View(
        "check",
        "fail if anything is worse than in the baseline",
        _check,
        reads=(*_GATED, a.BASELINE),
        options=("baseline", "split", "verbose"),
    ),
    View(
        "history",
        "score the rules of past commits",
        _history,
        (a.HISTORY, a.CENSUS),
        options=("since", "points", "split"),
    ),
    View(
        "report",
        "write one web page with all the results",
        _page,
        reads=(a.PAGE, a.CENSUS),
        options=("since", "points", "split"),
    ),
)
