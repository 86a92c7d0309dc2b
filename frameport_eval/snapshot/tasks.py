"""Analysing the dumps, where they stand in for a snapshot."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from frameport_eval.core.errors import EvalError, Problem, error
from frameport_eval.core.graph.declare import Fact, Job, Session, TaskDict, needs, task
from frameport_eval.core.graph.facts import ENGINE, INTERPRETER, SOURCE_FILES
from frameport_eval.core.graph.past_code import PastCommit
from frameport_eval.core.inputs import snapshot, source
from frameport_eval.core.settings.options import Settings
from frameport_eval.core.settings.project import ANALYSER_FOLDER, DATES_FILE
from frameport_eval.core.stages.analysis_tasks import ANALYSED
from frameport_eval.core.system.files import as_json, digest

from . import dumps
from .dumps import Analyser
from .scanner import Scan, scan


def _dump_probes(settings: Settings) -> Iterator[tuple[str, str]]:
    for root in settings.dumps:
        yield "presence", str(root)
        for folder, files in source.walk(root):
            yield "visible", folder
            yield from (("stamp", path) for path in files if os.path.basename(path) != DATES_FILE)


APKS = Fact("the dumps", lambda session: scan_folders(session, session.settings.dumps), _dump_probes)


def task_analyse() -> TaskDict | None:
    """analyse the APKs of the dumps"""
    if not Session.current.settings.dumps:
        return None
    inputs = needs(ENGINE, "dumps", APKS)
    return task("_analyse", analyse, inputs, targets=[ANALYSED], despite_errors=True, remembers=["apks", "home"])


def analyse(job: Job) -> None:
    job.save(ANALYSED, as_json(analyse_scan(job, job.fact(APKS), job.settings.dumps[0])))


def analyse_scan(job: Job, scan: Scan, place: Path) -> snapshot.Rows:
    """Analyse the APKs with the working tree's analyser. `place` is what an error names."""
    source = {path: job.digest(path) for path in job.paths(SOURCE_FILES, job.settings.checkout / ANALYSER_FOLDER)}
    rows, problems, job.transient = dumps.analyse(scan, _analyser(job, source))
    if not rows:
        cause = "no readable APK was found, so there is nothing to score"
        raise EvalError(Problem("error", "nothing-to-score", cause, "check the folder of dumps", str(place)))
    job.problems += problems
    return rows


def analyse_at(job: Job, past: PastCommit, analyser_files: Iterable[str]) -> snapshot.Snapshot:
    """Analyse the dumps at a commit: today's scanner finds the APKs, and the commit's own analyser reads them."""
    found = job.fact(APKS)
    with past.new_worker() as worker:
        facts = worker.ask("dumps.data_facts", {apk.path: apk.data_folder for apk in found.apks})
    found = found._replace(apks=[apk._replace(facts=facts[apk.path]) for apk in found.apks])
    files = {str(job.settings.checkout / path): digest(past.read(path) or b"") for path in analyser_files}
    analyser = _analyser(job, files)._replace(
        launch=past.launch(),
        reads_unchanged=past.reads_unchanged,
        depend_on=past.depend_on,
        real_path=lambda path: "" if past.export.root.is_relative_to(path) else past.export.real_name(path),
    )
    with past.blaming_the_commit():
        rows, problems, transient = dumps.analyse(found, analyser)
    job.transient |= transient
    if not rows:
        raise past.cannot_run(error("cannot-run", "its analyser can read no APK", "fix the analyser"), transient)
    return snapshot.Snapshot(rows, problems)


def _analyser(job: Job, source: Mapping[str, str]) -> Analyser:
    """Describe the working tree's analyser. `source` has the digest of each file in its folder.

    Facts are sometimes added without a new ANALYSIS_VERSION, so all of those count, read or not.
    """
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


def scan_folders(session: Session, folders: Sequence[Path]) -> Scan:
    settings = session.settings
    source.require_checkout(settings.checkout, settings.python)
    return scan(session.launch(settings.checkout, settings.steps / "home"), folders)
