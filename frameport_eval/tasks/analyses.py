"""Where the analyses come from: the example, dumps or a snapshot. Later tasks read only the frozen copy."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from frameport_eval.inputs import snapshot
from frameport_eval.schema.errors import EvalError, Problem, error
from frameport_eval.schema.records import Analysis
from frameport_eval.settings.project import ANALYSER_FOLDER
from frameport_eval.system.files import as_json, digest, remove_tree

from . import artifacts as a
from .checkout import ENGINE, SOURCE_FILES
from .declare import TaskDict, action, uses
from .facts import APKS, GIT_PROGRAM, INTERPRETER
from .job import Job
from .needs import Need, needs
from .session import Session

if TYPE_CHECKING:
    from frameport_eval.engine.dumps import Analyser
    from frameport_eval.engine.scanner import Scan


ANALYSES = needs(a.FROZEN)  # of `frozen_analyses`
DUMPS_ROWS = needs(a.ANALYSED)  # of `analysed`


def task_example_checkout() -> TaskDict | None:
    """generate the example's checkout and snapshot"""
    if not Session.current.settings.built_in:
        return None
    return {
        "basename": "_example",
        "actions": [action(write_example)],
        **uses("checkout", GIT_PROGRAM, targets=[a.EXAMPLE_SNAPSHOT], despite_errors=True, remembers=["example"]),
    }


def task_analyse() -> TaskDict | None:
    """analyse the APKs of the dumps"""
    if not Session.current.settings.dumps:
        return None
    return {
        "basename": "_analyse",
        "actions": [action(analyse)],
        **uses(ENGINE, "dumps", APKS, targets=[a.ANALYSED], despite_errors=True, remembers=["apks", "home"]),
    }


def task_freeze() -> TaskDict:
    """take one valid copy of the analyses, if there are any"""
    settings = Session.current.settings
    source: list[Need] = []
    if settings.dumps:
        source.append(DUMPS_ROWS)
    elif settings.snapshot:
        source.append(settings.snapshot)
    return {
        "actions": [action(freeze)],
        **uses(
            *source, "snapshot", "dumps", targets=[a.FROZEN, a.GAMES, a.FROM_APP, a.PLAYER_BUILDS], despite_errors=True
        ),
    }


def task_has_analyses() -> TaskDict:
    """check that a snapshot or dumps are set"""
    return {
        "basename": "_has-analyses",
        "actions": [action(require_analyses)],
        **uses("snapshot", "dumps", despite_errors=True),
    }


def require_analyses(job: Job) -> None:
    if not (job.settings.snapshot or job.settings.dumps):
        raise error(
            "nothing-to-score",
            "there are no analyses to score",
            "set snapshot=FILE (--snapshot FILE) or dumps=DIR (--dumps DIR)",
        )


def write_example(job: Job) -> None:
    from frameport_eval.example import build

    remove_tree(job.settings.checkout)
    build.write_checkout(job.settings.checkout)
    job.track_output_folder(job.settings.checkout)
    job.save(a.EXAMPLE_SNAPSHOT, as_json(build.snapshot_rows()))


def analyse(job: Job) -> None:
    job.save(a.ANALYSED, as_json(analyse_scan(job, job.fact(APKS), job.settings.dumps[0])))


def analyse_scan(job: Job, scan: "Scan", place: Path) -> snapshot.Rows:
    """By the working tree's analyser. `place` is what an error names."""
    from frameport_eval.engine import dumps

    folder = job.settings.checkout / ANALYSER_FOLDER
    source = {path: job.digest(path) for path in job.paths(SOURCE_FILES) if Path(path).is_relative_to(folder)}
    rows, problems, job.transient = dumps.analyse(scan, dumps_analyser(job, source))
    if not rows:
        cause = "no readable APK was found, so there is nothing to score"
        raise EvalError(Problem("error", "nothing-to-score", cause, "check the folder of dumps", str(place)))
    job.problems += problems
    return rows


def dumps_analyser(job: Job, source: Mapping[str, str]) -> "Analyser":
    """The working tree's analyser. `source` has the digest of each file in its folder.

    Facts are sometimes added without a new ANALYSIS_VERSION, so all of those count, read or not.
    """
    from frameport_eval.engine.dumps import Analyser

    settings = job.settings
    files = sorted((os.path.relpath(path, settings.checkout), content) for path, content in source.items())
    return Analyser(
        launch=job.launch(settings.checkout, settings.steps / "home"),
        key=digest(ascii([files, job.fact(INTERPRETER)]).encode()),
        folder=settings.steps / "apks",
        jobs=settings.jobs,
        reads_unchanged=job.reads_unchanged,
        depend_on=job.depend_on,
        checkout=settings.checkout,
        unpacked=settings.steps / "home",
    )


def frozen(rows: snapshot.Rows) -> bytes:
    return json.dumps(snapshot.analyses(rows), sort_keys=True, separators=(",", ":")).encode()


def freeze(job: Job) -> None:
    if job.settings.dumps:
        found = analysed(job)
    elif path := job.settings.snapshot:
        found = snapshot.parse_when_complete(path, lambda: job.read_file(path, snapshot.MEGABYTES, again=True))
    else:
        found = snapshot.Snapshot({}, [])
    job.problems = found.problems
    job.save(a.FROZEN, frozen(found.rows))
    job.save(a.GAMES, snapshot.games(found.rows))
    job.save(a.FROM_APP, found.from_app)
    job.save(a.PLAYER_BUILDS, json.dumps(found.players).encode())


def analysed(job: Job) -> snapshot.Snapshot:
    """The rows of the dumps."""
    return snapshot.parse(Path(a.ANALYSED.path), job.read(a.ANALYSED))


def frozen_analyses(job: Job) -> dict[str, Analysis]:
    analyses: dict[str, Analysis] = json.loads(job.read(a.FROZEN))
    return analyses
