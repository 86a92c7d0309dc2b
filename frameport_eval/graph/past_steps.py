"""The steps that set the working tree beside past commits, and the page that shows it all."""

from pathlib import Path

from ..errors import Problem, error
from ..files import readable
from ..inputs import catalog, revisions
from ..inputs.git import Repository
from ..render import diff as diff_text
from ..render import markdown
from ..results import History, Point, Skipped
from ..scoring import diff, history
from ..scoring.evaluation import Inputs
from . import artifacts as a
from . import outside as watch
from .job import Job
from .score_steps import INPUTS, SCORING_SETTINGS, inputs, scored_games
from .step import Step

COMMENT_ROWS = 100  # a pull request comment holds 65,536 characters


def _run_base(job: Job) -> None:
    from .past_rules import PastRules

    past, base = PastRules(job), job.outside.base
    [(_, rules)] = past.each([base])
    if isinstance(rules, Problem):
        raise error(
            f"the revision {job.settings.base} ({base['commit'][:8]}) cannot run, {rules.cause}", "choose another base"
        )
    job.save(a.BASE_RULES, a.BaseRules(rules=rules, calendar=past.calendar(rules)))


def _load_base_catalog(job: Job) -> None:
    folder = job.settings.catalog
    contents = revisions.catalog_at(Repository(job.settings.checkout), job.outside.base["commit"], folder)
    found = catalog.load(folder, contents or {}, job.load(a.RECIPE_FILES).values())
    unreadable = {readable(Path(p.file).name) for p in found.problems if p.level == "error" and p.file != str(folder)}
    job.save(a.BASE_CATALOG, a.BaseCatalog(recipes=found.recipes if contents else None, unreadable=sorted(unreadable)))


def _compare(job: Job) -> None:
    new, past, stored = inputs(job), job.load(a.BASE_RULES), job.load(a.BASE_CATALOG)
    recipes, settings = stored["recipes"], job.settings
    old = new._replace(
        rules=past["rules"], calendar=past["calendar"], recipes=new.recipes if recipes is None else recipes
    )
    found = diff.compare(
        old, new, settings.split, job.outside.base, recipes is not None, stored["unreadable"], settings.example
    )
    job.save(a.DIFF, found)
    job.save(a.DIFF_MARKDOWN, markdown.render(diff_text.document(found, COMMENT_ROWS)).encode())


def _score_history(job: Job) -> None:
    commits = history.sample(job.outside.past, job.settings.points)
    points: dict[str, Point] = {}
    skipped: dict[str, Skipped] = {}
    if commits:
        from .past_rules import PastRules

        past = PastRules(job)
        games, recipes = job.load(a.GAMES), job.load(a.RECIPES)
        for commit, rules in past.each(commits):
            if isinstance(rules, Problem):
                skipped[commit["commit"]] = {**commit, "reason": rules.cause}
            else:
                then = Inputs(games, recipes, rules, past.calendar(rules), job.settings.runtime_only)
                points[commit["commit"]] = history.point(commit, then)
    order = [commit["commit"] for commit in commits]
    found: History = {
        "example": job.settings.example,
        "commits": len(job.outside.past),
        "points": [points[commit] for commit in order if commit in points],
        "skipped": [skipped[commit] for commit in order if commit in skipped],
    }
    job.save(a.HISTORY, found)


def _draw_page(job: Job) -> None:
    from ..render import page

    totals = {str(split): job.load(artifact)["totals"] for split, artifact in a.SUMMARY.items()}
    results = page.Results(
        job.settings.split,
        totals,
        scored_games(job),
        inputs(job),
        job.load(a.REASONS),
        job.load(a.FIT),
        job.load(a.HISTORY),
    )
    job.save(a.PAGE, page.render(results).encode())


_PAST_READS = (a.FROZEN, a.INTRO_DATES)
STEPS = (
    Step(
        "base-rules",
        "ask the base revision's engine for each game's recipe",
        _run_base,
        reads=_PAST_READS,
        writes=(a.BASE_RULES,),
        watches=(watch.BASE, watch.HISTORY, watch.INTERPRETER),
        memory=("_steps/revisions",),
    ),
    Step(
        "base-catalog",
        "parse the base revision's recipes",
        _load_base_catalog,
        reads=(a.RECIPE_FILES,),
        writes=(a.BASE_CATALOG,),
        watches=(watch.BASE, watch.setting("catalog", "checkout")),
        after=("crosscheck",),
    ),
    Step(
        "diff:write",
        "write reports/diff.md and .json",
        _compare,
        reads=(*INPUTS, a.BASE_RULES, a.BASE_CATALOG),
        writes=(a.DIFF, a.DIFF_MARKDOWN),
        watches=(watch.BASE, SCORING_SETTINGS, watch.setting("split")),
    ),
    Step(
        "history:write",
        "write reports/history.json",
        _score_history,
        reads=(*_PAST_READS, a.GAMES, a.RECIPES),
        writes=(a.HISTORY,),
        watches=(watch.PAST, watch.INTERPRETER, SCORING_SETTINGS, watch.setting("points")),
    ),
    Step(
        "report:write",
        "write reports/index.html",
        _draw_page,
        reads=(*INPUTS, *a.SUMMARY.values(), *a.SCORED.values(), a.REASONS, a.FIT, a.HISTORY),
        writes=(a.PAGE,),
        watches=(SCORING_SETTINGS, watch.setting("split")),
    ),
)
