"""Setting the working tree beside a git revision or the baseline."""

from pathlib import Path

from ..errors import EvalError, error
from ..files import readable
from ..inputs import catalog
from ..settings import BASELINE_MEGABYTES
from . import artifacts as a
from .artifacts import paths
from .declare import ENGINE, TaskDict, action, uses
from .facts import BASE, HISTORY, UNVERSIONED
from .job import Job
from .scores import INPUTS, inputs
from .session import Session


def task__baseline() -> TaskDict:
    """read the accepted results"""
    return {
        "actions": [action(read_baseline)],
        "file_dep": [Session.current.settings.baseline],
        "targets": paths(a.BASELINE, a.BASELINE_SPLITS),
        **uses("baseline", despite_errors=True),
    }


def task__base() -> TaskDict:
    """run the base revision"""
    return {
        "actions": [action(run_base)],
        "file_dep": paths(a.FROZEN),
        "targets": paths(a.BASE_RULES, a.BASE_CATALOG),
        **uses(*ENGINE, "catalog", "base", HISTORY, BASE, UNVERSIONED, after=["_crosscheck"], remembers=["revisions"]),
    }


def task__diff() -> TaskDict:
    """write reports/diff.md and .json"""
    return {
        "actions": [action(compare)],
        "file_dep": paths(*INPUTS, a.INTRO_DATES, a.BASE_RULES, a.BASE_CATALOG),
        "targets": paths(a.DIFF, a.DIFF_MARKDOWN),
        **uses("checkout", "runtime_only", "example", "split", BASE, HISTORY),
    }


def read_baseline(job: Job) -> None:
    import os

    from ..scoring.gate import splits

    path = job.settings.baseline
    data = job.read_file(path, BASELINE_MEGABYTES) if os.path.lexists(path) else None
    stored: a.StoredBaseline = {"baseline": None, "problems": []}
    try:
        if isinstance(data, str):
            raise error(f"cannot read the baseline ({data})", "check the setting baseline")
        if data is not None:
            from ..inputs.baseline import parse

            stored["baseline"] = parse(data)
    except EvalError as failure:  # an error for `check`, but no reason to withhold the scores
        problems = [problem._replace(file=str(path)) for problem in failure.problems]
        stored["problems"] = [[problem.cause, problem.hint, problem.line] for problem in problems]
        job.problems.append(problems[0]._replace(level="note", cause=f"the baseline is not used ({problems[0].cause})"))
    job.save(a.BASELINE, stored)
    job.save(a.BASELINE_SPLITS, splits(stored["baseline"]) if stored["baseline"] else {})


def run_base(job: Job) -> None:
    from .past_code import PastCode
    from .past_rules import PastRules

    code, base, settings = PastCode(job), job.fact(BASE), job.settings
    [(_, rules)] = PastRules(job, code).each([base])
    if isinstance(rules, str):
        raise error(f"the revision {settings.base} ({base['commit'][:8]}) cannot run, {rules}", "choose another base")
    job.save(a.BASE_RULES, rules)
    stored = a.BaseCatalog(recipes=None, unreadable=[])
    if settings.catalog.is_relative_to(code.state.top) and not settings.checkout.is_relative_to(settings.steps):
        with code.exported(base["commit"]) as export:
            folder = export.top / settings.catalog.relative_to(code.state.top)
            if contents := catalog.read_folder(folder):
                found = catalog.load(folder, contents)
                bad = {readable(Path(p.file).name) for p in found.problems if p.level == "error"}
                stored = a.BaseCatalog(recipes=found.recipes, unreadable=sorted(bad - {folder.name}))
    job.save(a.BASE_CATALOG, stored)


def compare(job: Job) -> None:
    from ..render import diff as text
    from ..render import markdown
    from ..scoring import diff
    from .past_rules import PastCalendars

    new, rules, stored = inputs(job), job.load(a.BASE_RULES), job.load(a.BASE_CATALOG)
    recipes, settings = stored["recipes"], job.settings
    calendar = PastCalendars(job).of(rules["registry"])
    old = new._replace(rules=rules, calendar=calendar, recipes=new.recipes if recipes is None else recipes)
    base = job.fact(BASE)
    found = diff.compare(old, new, settings.split, base, recipes is not None, stored["unreadable"], settings.example)
    job.save(a.DIFF, found)
    job.save(a.DIFF_MARKDOWN, markdown.render(text.document(found, 100)).encode())
