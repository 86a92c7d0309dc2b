"""The steps that turn outside state into canonical files. Later steps read only those."""

import json
import os
from pathlib import Path

from ..errors import EvalError, Problem, count, error
from ..files import as_json, remove_tree, write
from ..inputs import catalog, crosscheck, intro_dates, snapshot
from ..inputs.dates import is_iso
from ..records import Analysis, Calendar
from ..scoring.gate import splits
from . import artifacts as a
from . import outside as watch
from .job import Job
from .step import Step


def frozen_analyses(job: Job) -> dict[str, Analysis]:
    analyses: dict[str, Analysis] = json.loads(job.read(a.FROZEN))
    return analyses


def analysed(job: Job) -> snapshot.Snapshot:
    return snapshot.parse(job.settings.cache / a.ANALYSED.path, job.read(a.ANALYSED))


def _build_example(job: Job) -> None:
    from ..example import build

    remove_tree(job.settings.checkout)
    build.write_checkout(job.settings.checkout)
    job.save(a.EXAMPLE_SNAPSHOT, as_json(build.snapshot_rows()))


def _analyse(job: Job) -> None:
    from ..engine import dumps

    outside, settings = job.outside, job.settings
    launch, folder = outside.launch(settings.steps / "home"), settings.steps / "apks"
    analyser = dumps.Analyser(
        launch, outside.source.digests, outside.interpreter, folder, settings.jobs, outside.confirm_source
    )
    with outside.steady_source():
        rows, job.problems, job.lasting = dumps.analyse(outside.apks, analyser)
    if not rows:
        cause = "no readable APK was found, so there is nothing to score"
        raise EvalError(*job.problems, Problem("error", cause, "check the setting dumps", str(settings.dumps[0])))
    job.save(a.ANALYSED, as_json(rows))


def _freeze(job: Job) -> None:
    if job.settings.dumps:
        rows, job.problems = analysed(job)
    else:
        data = job.outside.snapshot
        assert job.settings.snapshot
        job.outside.snapshot, (rows, job.problems) = snapshot.parse_when_complete(job.settings.snapshot, data)
    job.save(a.FROZEN, json.dumps(snapshot.analyses(rows), sort_keys=True, separators=(",", ":")).encode())
    job.save(a.GAMES, snapshot.games(rows))


def _load_catalog(job: Job) -> None:
    known = (job.previous(a.RECIPE_FILES) or {}).values()
    recipes, files, job.problems = catalog.load(job.settings.catalog, job.outside.recipes, known)
    job.save(a.RECIPES, recipes)
    job.save(a.RECIPE_FILES, files)


def _list_patches(job: Job) -> None:
    from ..engine import rules

    with job.engine() as worker:
        registry, recipe_keys = rules.describe(worker)
        facts = rules.facts(worker, recipe_keys)
    job.save(a.REGISTRY, registry)
    job.save(a.ENGINE_FACTS, facts)


def _crosscheck(job: Job) -> None:
    settings, files, engine = job.settings, job.load(a.RECIPE_FILES), job.load(a.ENGINE_FACTS)
    source = settings.dumps[0] if settings.dumps else settings.snapshot
    games = job.load(a.GAMES) if source else {}
    job.problems += crosscheck.check_recipes(settings.catalog, files, job.load(a.REGISTRY), engine, games)
    job.problems += crosscheck.check_snapshot(source, games, files, engine) if source else ()


def _suggest(job: Job) -> None:
    from ..engine import rules

    with job.engine() as worker:
        suggestions, reasons = rules.suggest(worker, frozen_analyses(job))
    job.save(a.SUGGESTIONS, suggestions)
    job.save(a.REASONS, reasons)


def _look_up_dates(job: Job) -> None:
    outside, checkout, state = job.outside, job.settings.checkout, job.outside.history
    stored = intro_dates.stored_dates(outside.dates)
    dates = intro_dates.trusted(stored)
    undated = [patch for patch in job.load(a.REGISTRY) if not dates.get(patch)]
    previous = job.previous(a.LOOKUPS)
    found = dict(previous["found"]) if previous and previous["history"] == json.dumps(state) else {}
    if not state.trouble and (new := [patch for patch in undated if patch not in found]):
        found |= intro_dates.look_up(checkout, state, new)
    dates |= {patch: found[patch] if is_iso(found.get(patch)) else None for patch in undated}

    if state.trouble and undated:
        cause = f"{count(len(undated), 'intro date is', 'intro dates are')} unknown, since {state.trouble}"
        job.problems.append(Problem("note", cause, "use a full git clone", str(checkout)))
    if state.boundary and (cut_off := sum(found[patch] == intro_dates.CUT_OFF for patch in undated)):
        cause = f"{count(cut_off, 'intro date is', 'intro dates are')} unknown, since the clone is shallow"
        job.problems.append(Problem("note", cause, "run git fetch --unshallow", str(checkout)))
    if outside.dates_file and dates != stored and _is_writable(outside.dates_file):
        outside.dates = as_json(dates)  # so the file counts as consumed the way that it is left
        write(outside.dates_file, outside.dates)
    job.save(a.INTRO_DATES, dict(sorted(dates.items())))
    job.save(a.LOOKUPS, a.Lookups(history=json.dumps(state), found=dict(sorted(found.items()))))


def _is_writable(file: Path) -> bool:
    """Asks the mode as well, since the system tells root that everything is."""
    return all(
        os.access(path, os.W_OK) and path.stat().st_mode & 0o222 for path in (file.parent, file) if os.path.exists(path)
    )


def _make_calendar(job: Job) -> None:
    known, found = job.load(a.INTRO_DATES), job.load(a.LOOKUPS)["found"]
    dates = {patch: known[patch] for patch in sorted(job.load(a.REGISTRY))}
    absent = [patch for patch, day in dates.items() if not day and found.get(patch) == intro_dates.ABSENT]
    uncommitted = []
    if absent:  # seldom, and worth asking: the search reads the whole source, and so does confirming it
        with job.outside.steady_source():
            uncommitted = intro_dates.quoted_in_work_tree(job.settings.checkout, job.outside.source.digests, absent)
    job.save(a.CALENDAR, Calendar(dates=dates, uncommitted=uncommitted))


def _read_baseline(job: Job) -> None:
    data, path = job.outside.baseline, job.settings.baseline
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


RULES = (watch.SOURCE, watch.INTERPRETER)

EXAMPLE = Step(
    "example-checkout",
    "generate the example's checkout and snapshot",
    _build_example,
    writes=(a.EXAMPLE_SNAPSHOT,),
    watches=(watch.GIT_PROGRAM,),
    folder="_steps/example/frameport",
    tolerant=True,
)
ANALYSE = Step(
    "analyse",
    "analyse the APKs of the dumps",
    _analyse,
    (),
    (a.ANALYSED,),
    (watch.APKS, *RULES),
    tolerant=True,
    memory=("_steps/apks", "_steps/home"),
)
FREEZE = Step(
    "freeze", "take one valid copy of the analyses", _freeze, (), (a.FROZEN, a.GAMES), (watch.SNAPSHOT,), tolerant=True
)
CROSSCHECK = Step(
    "crosscheck",
    "check the recipes against the engine and the analyses",
    _crosscheck,
    reads=(a.GAMES, a.RECIPE_FILES, a.REGISTRY, a.ENGINE_FACTS),
    watches=(watch.setting("catalog", "snapshot", "dumps"),),
    tolerant=True,
)
STEPS = (
    FREEZE,
    Step(
        "catalog",
        "parse the recipes",
        _load_catalog,
        (),
        (a.RECIPES, a.RECIPE_FILES),
        (watch.RECIPES, watch.setting("catalog")),
        tolerant=True,
    ),
    Step(
        "registry",
        "ask the engine for its patches",
        _list_patches,
        (),
        (a.REGISTRY, a.ENGINE_FACTS),
        RULES,
        tolerant=True,
    ),
    CROSSCHECK,
    Step(
        "suggest",
        "ask the engine for each game's recipe",
        _suggest,
        reads=(a.FROZEN,),
        writes=(a.SUGGESTIONS, a.REASONS),
        watches=RULES,
        after=("registry",),
        tolerant=True,
    ),
    Step(
        "intro-dates",
        "look up when each patch was introduced",
        _look_up_dates,
        reads=(a.REGISTRY,),
        writes=(a.INTRO_DATES, a.LOOKUPS),
        watches=(watch.HISTORY, watch.DATES, watch.setting("checkout")),
        after=("crosscheck", "suggest"),
    ),
    Step(
        "uncommitted",
        "find the patches that are in no commit yet",
        _make_calendar,
        reads=(a.REGISTRY, a.INTRO_DATES, a.LOOKUPS),
        writes=(a.CALENDAR,),
        watches=(watch.SOURCE,),
    ),
    Step(
        "baseline",
        "read the accepted results",
        _read_baseline,
        (),
        (a.BASELINE, a.BASELINE_SPLITS),
        (watch.BASELINE,),
        tolerant=True,
    ),
)
