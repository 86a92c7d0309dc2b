"""The task that freezes the analyses, from dumps or a snapshot. Later tasks read only the frozen copy."""

import json
from pathlib import Path

from frameport_eval.core.errors import Problem, error
from frameport_eval.core.graph.declare import Artifact, Job, Need, Settings, TaskSpec, needs, task
from frameport_eval.core.inputs import snapshot
from frameport_eval.core.records import Analysis, Game

ANALYSED = Artifact[bytes]("analysed.json")
FROZEN = Artifact[bytes]("frozen.json")
GAMES = Artifact[dict[str, Game]]("games.json")
FROM_APP = Artifact[bool]("from-app.json")
PLAYER_BUILDS = Artifact[bytes]("player-builds.json")

ANALYSES = needs(FROZEN)  # of `frozen_analyses`
DUMPS_ROWS = needs(ANALYSED)  # of `analysed`


def task_freeze(settings: Settings) -> TaskSpec:
    """take one valid copy of the analyses, if there are any"""
    source: Need = DUMPS_ROWS if settings.dumps else settings.snapshot or needs()
    inputs = needs(source, "snapshot", "dumps", "public_analyses")
    return task(
        "freeze",
        freeze,
        inputs,
        targets=[FROZEN, GAMES, FROM_APP, PLAYER_BUILDS],
        despite_errors=True,
    )


def task_has_analyses(settings: Settings) -> TaskSpec:
    """check that a snapshot or dumps are set"""
    return task("_has-analyses", require_analyses, "snapshot", "dumps", despite_errors=True)


def require_analyses(job: Job) -> None:
    if not (job.settings.snapshot or job.settings.dumps):
        hint = "set snapshot=FILE (--snapshot FILE) or dumps=DIR (--dumps DIR)"
        raise error("nothing-to-score", "there are no analyses to score", hint)


def frozen(rows: snapshot.Rows) -> bytes:
    """Return the rows' analyses as JSON, in the same bytes whenever they are equal."""
    return json.dumps(snapshot.analyses(rows), sort_keys=True, separators=(",", ":")).encode()


def freeze(job: Job) -> None:
    if job.settings.dumps:
        found = analysed(job)
    elif path := job.settings.snapshot:
        found = snapshot.parse_when_complete(
            path, lambda: job.read_file(path, snapshot.MEGABYTES, again=True)
        )
    else:
        found = snapshot.Snapshot({}, [])
    job.problems = found.problems
    if job.settings.public_analyses:
        cause = "using FramePort's public analyses, since neither snapshot nor dumps is set"
        hint = "set one of them to cover more games"
        job.problems.append(
            Problem("note", "public-analyses", cause, hint, str(job.settings.snapshot))
        )
    job.save(FROZEN, frozen(found.rows))
    job.save(GAMES, snapshot.games(found.rows))
    job.save(FROM_APP, found.from_app)
    job.save(PLAYER_BUILDS, json.dumps(found.players).encode())


def analysed(job: Job) -> snapshot.Snapshot:
    """Load the rows that the analyser made of the dumps."""
    return snapshot.parse(Path(ANALYSED.path(job.settings)), job.read(ANALYSED))


def frozen_analyses(job: Job) -> dict[str, Analysis]:
    analyses: dict[str, Analysis] = json.loads(job.read(FROZEN))
    return analyses
