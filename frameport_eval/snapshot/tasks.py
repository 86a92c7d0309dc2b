"""Analysing the dumps, where they stand in for a snapshot."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from frameport_eval.core.engine.client import WORKER_FOLDER, CannotRunError
from frameport_eval.core.engine.files import CheckoutFiles
from frameport_eval.core.errors import Problem, error
from frameport_eval.core.graph.common_inputs import INTERPRETER, SOURCE_FILES
from frameport_eval.core.graph.declare import (
    ComputedInput,
    Job,
    Session,
    Settings,
    TaskSpec,
    needs,
    task,
)
from frameport_eval.core.graph.freshness.lock import SCRATCH
from frameport_eval.core.graph.past import PastCommit
from frameport_eval.core.graph.services import APK_STORE, LAUNCH, WORK_TREE_FILES
from frameport_eval.core.inputs import snapshot, source
from frameport_eval.core.settings.project import ANALYSER_FOLDER, DATES_FILE
from frameport_eval.core.stages.analysis_tasks import ANALYSED
from frameport_eval.core.system.files import as_json, file_digest
from frameport_eval.core.system.store import key_of

from . import dumps
from .dumps import Analyser
from .scanner import Scan, scan

HOME = "home"  # below `_steps`; the scanner unpacks bundles there, so it is kept between runs


def _dump_paths(session: Session) -> Iterator[str]:
    """Yield every folder and file of the dumps. A folder's path ends in a separator."""
    for root in session.settings.dumps:
        yield str(root)
        for folder, files in source.walk(root):
            yield os.path.join(folder, "")
            yield from (path for path in files if os.path.basename(path) != DATES_FILE)


APKS = ComputedInput(
    "the dumps", lambda session: scan_folders(session, session.settings.dumps), _dump_paths
)
# The services that any analyser needs, whether of the work tree or of a commit.
ANALYSING = needs(LAUNCH, APK_STORE)
# What a task must declare to call `analyse_scan`.
WORK_TREE_ANALYSER = needs(ANALYSING, SOURCE_FILES, WORK_TREE_FILES)


def task_analyse(settings: Settings) -> TaskSpec | None:
    """analyse the APKs of the dumps"""
    if not settings.dumps:
        return None
    inputs = needs(WORK_TREE_ANALYSER, "dumps", APKS)
    return task(
        "_analyse",
        analyse,
        inputs,
        targets=[ANALYSED],
        despite_errors=True,
        remembers=["apks", HOME],
    )


def analyse(job: Job) -> None:
    rows = analyse_scan(job, job.get(APKS), job.settings.dumps[0])
    job.save(ANALYSED, as_json(rows))


def analyse_scan(job: Job, scan: Scan, place: Path) -> snapshot.Rows:
    """Analyse the APKs with the work tree's analyser. `place` is what an error names."""
    checkout = job.settings.checkout
    paths = job.paths(SOURCE_FILES, checkout / ANALYSER_FOLDER)
    analyser_paths = [Path(path).relative_to(checkout).as_posix() for path in paths]
    analyser = _analyser(job, job.get(WORK_TREE_FILES), analyser_paths, job.settings.steps / HOME)
    result = dumps.analyse(scan, analyser)
    job.transient = result.transient
    if not result.rows:
        cause = "no readable APK was found, so there is nothing to score"
        raise error("nothing-to-score", cause, "check the folder of dumps", place)
    job.problems += result.problems
    return result.rows


def analyse_at(job: Job, past: PastCommit) -> snapshot.Snapshot:
    """Analyse the dumps with a commit's own analyser. Today's scanner finds the APKs."""
    analyser_paths = [
        path for path in past.manifest.digests if path.startswith(f"{ANALYSER_FOLDER}/")
    ]
    past.depend_on(analyser_paths)
    analyser = _analyser(job, past.files, analyser_paths, job.settings.steps / SCRATCH / "analyser")
    found = job.get(APKS)
    with analyser.start() as worker:
        facts = worker.ask("dumps.data_facts", {apk.path: apk.data_folder for apk in found.apks})
    apks = [apk._replace(facts=facts[apk.path]) for apk in found.apks]
    result = dumps.analyse(Scan(apks, found.skipped), analyser)
    job.transient |= result.transient
    if not result.rows:
        cause = "its analyser can read no APK"
        problem = Problem("error", "cannot-run", cause, "fix the analyser", in_checkout=True)
        raise CannotRunError([problem], job.get(LAUNCH), result.transient)
    return snapshot.Snapshot(result.rows, result.problems)


def _analyser(
    job: Job, files: CheckoutFiles, analyser_paths: Iterable[str], home: Path
) -> Analyser:
    """Return a checkout's `Analyser`, with the key under which its results are stored.

    FramePort sometimes adds facts without a new ANALYSIS_VERSION, so the key covers every file of
    the analyser's folder, read or not. Of this tool, it covers only the code that analyses.
    """
    own_code = [file_digest(path) for path in (dumps.__file__, WORKER_FOLDER / "dumps.py")]
    folder = [(path, files.digest(path)) for path in sorted(analyser_paths)]
    return Analyser(
        launch=job.get(LAUNCH),
        files=files,
        home=home,
        key=key_of(own_code, folder, job.get(INTERPRETER)),
        store=job.get(APK_STORE),
        unpacked=job.settings.steps / HOME,
    )


def scan_folders(session: Session, folders: Sequence[Path]) -> Scan:
    """List the APKs in these folders, with the work tree's scanner."""
    settings = session.settings
    source.require_checkout(settings.checkout, settings.python)
    return scan(session.workers.launch, settings.steps / HOME, folders)
