"""APKs to snapshot rows, by the checkout's own analyser. Each APK's result is remembered."""

import os
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypedDict

from frameport_eval.core.engine.client import Launch, Worker, WorkerLostError
from frameport_eval.core.engine.files import CheckoutFiles
from frameport_eval.core.errors import EvalError, Problem
from frameport_eval.core.records import Analysis, Failure, Value
from frameport_eval.core.system import console
from frameport_eval.core.system.files import file_digest, readable, stamp, strerror
from frameport_eval.core.system.store import Memo, Store, key_of
from frameport_eval.core.system.threads import in_parallel

from .scanner import TIMEOUT_FACTOR, Apk, Scan

# The analyser caches whole libraries, so only a new process gives the memory back.
APKS_PER_WORKER = 8


class Analysed(TypedDict):
    """One APK's result, as it is stored."""

    content: str | None  # the APK's digest
    size: int
    analysis: Analysis | None  # None after a failure
    analysis_version: int | None
    failure: str
    transient: bool  # another try could go better, so it is not stored


class Analyser(NamedTuple):
    """The analyser of the work tree or of a commit."""

    launch: Launch
    files: CheckoutFiles
    home: Path
    key: str  # a digest of its folder, its interpreter, and our own code that runs it
    store: Store
    unpacked: Path  # where the scanner has unpacked bundles

    def start(self) -> Worker:
        worker = Worker(self.launch, self.home, whole_environment=True)
        worker.root = self.files.root
        return worker


class AnalysedRows(NamedTuple):
    rows: dict[str, dict[str, Value]]
    problems: list[Problem]
    transient: bool  # another try could go better for some APK


def analyse(scan: Scan, analyser: Analyser) -> AnalysedRows:
    """Analyse the APKs that have no stored result, and return a row for each package."""
    return rows_from(scan, _results(scan.apks, analyser))


def rows_from(scan: Scan, results: Mapping[str, Analysed]) -> AnalysedRows:
    """Make rows of the APKs' results, which are by path, and warn of each file that is skipped.

    For one package, an original beats a converted APK, and otherwise the first wins.
    """
    rows: dict[str, dict[str, Value]] = {}
    skipped = dict(scan.skipped)
    for apk in scan.apks:
        result = results[apk.path]
        analysis = result["analysis"]
        if analysis is None:
            skipped[apk.path] = result["failure"]
            continue
        package = str(analysis.get("package"))
        row = _row(apk, analysis, result)
        if package not in rows or (rows[package]["converted"] and not row["converted"]):
            rows[package] = row
    problems = []
    for path, why in skipped.items():
        cause = f"skipped, since it cannot be analysed ({why})"
        hint = "copy it again, fix the analyser, or move it to a folder _skip"
        problems.append(Problem("warning", "bad-apk", cause, hint, path))
    return AnalysedRows(rows, problems, any(result["transient"] for result in results.values()))


def _row(apk: Apk, analysis: Analysis, result: Analysed) -> dict[str, Value]:
    if apk.facts:
        extra = analysis.get("extra") or {}
        analysis = {**analysis, "extra": extra | apk.facts}
    return {
        "analysis": analysis,
        "analysis_version": result["analysis_version"],
        "apk": readable(apk.path),
        "apk_size": result["size"],
        "converted": bool(analysis.get("is_overport_output")),
        "data_bytes": apk.data_bytes,
        "name": readable(apk.name),
        "root": readable(apk.root),
    }


class _ApkStore:
    """Stores each APK's result as soon as it is analysed, so that an interrupted run resumes."""

    def __init__(self, analyser: Analyser) -> None:
        self._analyser = analyser
        self._memo = Memo(
            analyser.store, analyser.key, analyser.files.digest, analyser.files.depend_on
        )

    def put(self, apk: Apk, result: Analysed, depfile: dict[str, str]) -> None:
        """Store a result, unless it is transient, and make the files in `depfile` inputs.

        `depfile` has the files that the analyser has read. If one has changed, the run starts over.
        """
        self._analyser.files.require_unchanged(depfile)
        if result["transient"]:
            self._analyser.files.depend_on(sorted(depfile))
        else:
            self._memo.put(depfile, {self._key(apk): result})

    def get(self, apks: Sequence[Apk]) -> dict[str, Analysed]:
        """Return the stored results whose APK and analyser are unchanged, by the APK's path."""
        stored: dict[str, Analysed] = self._memo.get({apk.path: self._key(apk) for apk in apks})
        current = {}
        for apk in apks:
            if apk.path in stored and stored[apk.path]["content"] == self.digest(apk):
                current[apk.path] = stored[apk.path]
        return current

    def digest(self, apk: Apk) -> str | None:
        """Return an APK's digest. It is read again only if its stamp has changed."""
        key = (self._key(apk), apk.stamp)
        return self._analyser.store.remember(key, lambda: file_digest(apk.path))

    def _key(self, apk: Apk) -> str:
        """Return an APK's key: a digest of its folder of dumps, its path and its data's size.

        The key survives a move of the cache, or of a checkout with the dumps inside it. A folder of
        dumps outside the checkout counts by its whole path, so moving that changes the key.
        """
        path = Path(apk.path)
        root = Path(apk.root)
        if path.is_relative_to(self._analyser.unpacked):
            relative_path = path.relative_to(self._analyser.unpacked)
        elif path.is_relative_to(root):
            relative_path = path.relative_to(root)
        else:
            relative_path = path.relative_to(path.anchor)
        checkout = self._analyser.launch.checkout
        if root.is_relative_to(checkout):
            root = root.relative_to(checkout)
        return key_of(str(root), relative_path.as_posix(), apk.data_bytes)


def _results(apks: Sequence[Apk], analyser: Analyser) -> dict[str, Analysed]:
    """Return each APK's result by path. Those that are not stored are analysed in parallel."""
    store = _ApkStore(analyser)
    stored = store.get(apks)
    new_apks = [apk for apk in apks if apk.path not in stored]
    with console.progress("analysing APKs", len(new_apks)) as advance_progress:
        return stored | _analyse_in_parallel(new_apks, analyser, store, advance_progress)


def _analyse_in_parallel(
    apks: Sequence[Apk], analyser: Analyser, store: _ApkStore, advance_progress: Callable[[], None]
) -> dict[str, Analysed]:
    """Analyse the APKs on several threads, each with a worker, and return the results by path."""
    results: dict[str, Analysed] = {}
    waiting = deque(apks)
    progress_lock = threading.Lock()

    def analyse_batch(worker: Worker) -> None:
        """Give one worker a few of the waiting APKs. After a transient failure it gets no more."""
        _import_analyser(worker)
        for _ in range(APKS_PER_WORKER):
            try:
                apk = waiting.popleft()
            except IndexError:
                return
            result = _analyse_one(apk, worker, store)
            results[apk.path] = result
            with progress_lock:
                advance_progress()
            if result["transient"]:
                return

    def run_thread(_: int) -> None:
        """Start one worker after another, until no APK is waiting."""
        try:
            while waiting:
                with analyser.start() as worker:
                    analyse_batch(worker)
        finally:
            waiting.clear()  # after a failure, the other threads stop too

    jobs = analyser.launch.jobs
    threads = min(jobs, len(waiting))
    list(in_parallel(run_thread, range(threads), jobs))
    return results


def _import_analyser(worker: Worker) -> None:
    """Have the worker import the analyser, so that a broken one is an error and no APK is blamed.

    Asking for the analyser's version does that. The answer is not needed.
    """
    worker.call("dumps.analyser_version", None, "the analyser's start-up", TIMEOUT_FACTOR)


def _analyse_one(apk: Apk, worker: Worker, store: _ApkStore) -> Analysed:
    """Return an APK's analysis or why it has none, and store that unless it is transient.

    Raise if the interpreter lacks a package.
    """
    result: Analysed = {
        "content": store.digest(apk),
        "size": 0,
        "analysis": None,
        "analysis_version": None,
        "failure": "",
        "transient": True,  # any failure before the analyser has answered is worth another try
    }
    if apk.data_error:
        result["failure"] = apk.data_error
        return result
    try:
        result["size"] = os.path.getsize(apk.path)
        item = {"apk": apk.path, "data_bytes": apk.data_bytes}
        [(_, answer, failure)] = worker.each("dumps.analyse", {"this APK": item}, TIMEOUT_FACTOR)
        depfile = worker.call("serve.reads")
    except OSError as unreadable:
        result["failure"] = strerror(unreadable)
        return result
    except WorkerLostError as lost:
        result["failure"] = lost.problems[0].cause
        return result
    if failure and failure["dependency"]:
        raise EvalError(worker.problem(failure, [apk.name]))
    if failure:
        result["failure"] = _failure_text(failure)
    elif _has_package_name(answer["analysis"]):
        result["analysis"] = answer["analysis"]
        result["analysis_version"] = answer["analysis_version"]
    else:
        result["failure"] = "the analyser found no package name"
    is_transient_failure = failure["transient"] if failure else False
    apk_changed_since_scan = stamp(apk.path) != apk.stamp
    result["transient"] = is_transient_failure or apk_changed_since_scan
    store.put(apk, result, depfile)
    return result


def _failure_text(failure: Failure) -> str:
    if not failure["file"]:
        return failure["message"]
    return f"{failure['message']} at {Path(failure['file']).name}:{failure['line']}"


def _has_package_name(analysis: Analysis) -> bool:
    package = analysis.get("package")
    return isinstance(package, str) and package != ""
