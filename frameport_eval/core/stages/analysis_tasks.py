"""The task that freezes the analyses, from dumps or a snapshot.

Later tasks read only the frozen copy.
"""

import json
from functools import partial
from pathlib import Path

from frameport_eval.core.errors import Problem, error
from frameport_eval.core.graph.declare import Artifact, Job, Need, Settings, TaskSpec, needs, task
from frameport_eval.core.inputs import snapshot
from frameport_eval.core.records import Analysis, Game

ANALYSED = Artifact[bytes]("analysed.json")  # the snapshot that the analyser made of the dumps
FROZEN = Artifact[bytes]("frozen.json")  # the checked analyses, by package
GAMES = Artifact[dict[str, Game]]("games.json")
FROM_APP = Artifact[bool]("from-app.json")  # whether the snapshot is one of the app's own files
PLAYER_BUILDS = Artifact[bytes]("player-builds.json")  # the builds in a bug report

ANALYSES = needs(FROZEN)  # what a task declares to call `frozen_analyses`
DUMPS_ROWS = needs(ANALYSED)  # what a task declares to call `analysed`


def task_freeze(settings: Settings) -> TaskSpec:
    """take one valid copy of the analyses, if there are any"""
    inputs: list[Need] = ["snapshot", "dumps", "public_analyses"]
    if settings.dumps:
        inputs.append(DUMPS_ROWS)
    elif settings.snapshot:
        inputs.append(settings.snapshot)
    targets = (FROZEN, GAMES, FROM_APP, PLAYER_BUILDS)
    return task("freeze", freeze, *inputs, targets=targets, despite_errors=True)


def task_has_analyses(settings: Settings) -> TaskSpec:
    """check that a snapshot or dumps are set"""
    return task("_has-analyses", require_analyses, "snapshot", "dumps", despite_errors=True)


def require_analyses(job: Job) -> None:
    """Raise unless a snapshot or dumps are set."""
    if not (job.settings.snapshot or job.settings.dumps):
        hint = "set snapshot=FILE (--snapshot FILE) or dumps=DIR (--dumps DIR)"
        raise error("nothing-to-score", "there are no analyses to score", hint)


def frozen(rows: snapshot.Rows) -> bytes:
    """Return the rows' analyses as JSON, in the same bytes whenever they are equal."""
    return json.dumps(snapshot.analyses(rows), sort_keys=True, separators=(",", ":")).encode()


def freeze(job: Job) -> None:
    """Save a checked copy of the analyses, and what else the snapshot says."""
    found = _read_snapshot(job)
    job.problems = found.problems
    if job.settings.public_analyses:
        cause = "using FramePort's public analyses, since neither snapshot nor dumps is set"
        hint = "set one of them to cover more games"
        note = Problem("note", "public-analyses", cause, hint, str(job.settings.snapshot))
        job.problems.append(note)
    job.save(FROZEN, frozen(found.rows))
    job.save(GAMES, snapshot.games(found.rows))
    job.save(FROM_APP, found.from_app)
    job.save(PLAYER_BUILDS, json.dumps(found.players).encode())


def _read_snapshot(job: Job) -> snapshot.Snapshot:
    """Return the rows of the dumps, or else those of the snapshot, or else none."""
    if job.settings.dumps:
        return analysed(job)
    path = job.settings.snapshot
    if not path:
        return snapshot.Snapshot({}, [])
    read = partial(job.read_file, path, snapshot.MEGABYTES, again=True)
    return snapshot.parse_when_complete(path, read)


def analysed(job: Job) -> snapshot.Snapshot:
    """Load the rows that the analyser made of the dumps."""
    return snapshot.parse(Path(ANALYSED.path(job.settings)), job.read(ANALYSED))


def frozen_analyses(job: Job) -> dict[str, Analysis]:
    """Load the frozen analyses, by package."""
    analyses: dict[str, Analysis] = json.loads(job.read(FROZEN))
    return analyses
