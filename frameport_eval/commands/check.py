"""`check`: the gate."""

from ..errors import EvalError, Problem, error
from ..output import Result
from ..render.blocks import Block
from ..tasks import artifacts as a
from ..tasks.artifacts import paths
from ..tasks.declare import TaskDict, action, uses
from ..tasks.facts import HISTORY
from ..tasks.job import Job
from ..tasks.scores import INPUTS, inputs, scored_games
from .common import SCORING, Command, on_screen, unnamed_games


def task_check() -> TaskDict:
    """fail if anything is worse than in the baseline"""
    return {
        "actions": [action(check)],
        "file_dep": paths(*INPUTS, *a.SCORED.values(), a.CENSUS, a.BASELINE),
        **uses("baseline", "runtime_only", "split", "verbose", HISTORY, always=True),
    }


def undated(job: Job) -> list[Block]:
    """CI's usual shallow clone fails the check on unchanged code, and that must not read as the rules' fault."""
    from ..render import gate

    return [] if job.fact(HISTORY).is_whole or all(job.load(a.CALENDAR)["dates"].values()) else [gate.undated()]


def check(job: Job) -> Result:
    from ..render import gate as text
    from ..scoring import gate

    stored, path = job.load(a.BASELINE), job.settings.baseline
    if stored["problems"]:
        raise EvalError(*(Problem("error", cause, hint, str(path), line) for cause, hint, line in stored["problems"]))
    if not stored["baseline"]:
        raise error("there is no baseline to check against", "run accept, and commit the file", path)
    result = gate.check(stored["baseline"], scored_games(job), inputs(job))
    warnings = len({problem for problem in job.earlier_problems if problem.level == "warning"})
    blocks = [
        *undated(job),
        *text.checked(result, warnings, unnamed_games(job) - set(result.moved), job.settings.verbose),
    ]
    return on_screen(blocks, None, int(bool(result.causes or result.shortfalls or warnings)))


COMMAND = Command("check", task_check, (*SCORING, "baseline", "split", "verbose"))
