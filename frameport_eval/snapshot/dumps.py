"""APKs to snapshot rows, by the checkout's own analyser. Each APK's result is remembered."""

import os
import threading
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypedDict

from frameport_eval.core.engine.client import Launch, Worker, WorkerLostError
from frameport_eval.core.engine.files import CheckoutFiles
from frameport_eval.core.errors import EvalError, Problem
from frameport_eval.core.records import Analysis, Value
from frameport_eval.core.system import console
from frameport_eval.core.system.files import file_digest, readable, stamp, strerror
from frameport_eval.core.system.store import Memo, Store, key_of
from frameport_eval.core.system.threads import in_parallel

from .scanner import TIMEOUT_FACTOR, Apk, Scan

APKS_PER_WORKER = (
    8  # the analyser caches whole libraries, so only a new process gives the memory back
)


class Analysed(TypedDict):
    """One APK's result."""

    content: str | None
    size: int
    analysis: Analysis | None
    analysis_version: int | None
    failure: str
    transient: bool


class Analyser(NamedTuple):
    """The analyser of the work tree or of a commit."""

    launch: Launch
    files: CheckoutFiles
    home: Path
    key: str  # stands for its folder and its interpreter
    store: Store
    unpacked: Path  # where the scanner has unpacked bundles

    def start(self) -> Worker:
        worker = Worker(self.launch, self.home, whole_environment=True)
        worker.root = self.files.root
        return worker


class AnalysedRows(NamedTuple):
    rows: dict[str, dict[str, Value]]
    problems: list[Problem]
    transient: bool  # an APK failed for a reason that may pass


def analyse(scan: Scan, analyser: Analyser) -> AnalysedRows:
    """Analyse the APKs into rows. For one package an original beats a converted APK, and otherwise the first wins."""
    results = _results(scan.apks, analyser)
    rows: dict[str, dict[str, Value]] = {}
    skipped = dict(scan.skipped)
    for apk in scan.apks:
        result = results[apk.path]
        if (analysis := result["analysis"]) is None:
            skipped[apk.path] = result["failure"]
            continue
        package, converted = str(analysis.get("package")), bool(analysis.get("is_overport_output"))
        if package not in rows or (rows[package]["converted"] and not converted):
            rows[package] = {
                "analysis": analysis
                | ({"extra": (analysis.get("extra") or {}) | apk.facts} if apk.facts else {}),
                "analysis_version": result["analysis_version"],
                "apk": readable(apk.path),
                "apk_size": result["size"],
                "converted": converted,
                "data_bytes": apk.data_bytes,
                "name": readable(apk.name),
                "root": readable(apk.root),
            }
    hint = "copy it again, fix the analyser, or move it to a folder _skip"
    causes = {
        path: f"skipped, since it cannot be analysed ({why})" for path, why in skipped.items()
    }
    problems = [Problem("warning", "bad-apk", cause, hint, path) for path, cause in causes.items()]
    return AnalysedRows(rows, problems, any(result["transient"] for result in results.values()))


class _ApkStore:
    """Stores each APK's result as soon as it is analysed, so that an interrupted run resumes."""

    def __init__(self, analyser: Analyser) -> None:
        self._analyser = analyser
        self._memo = Memo(
            analyser.store, analyser.key, analyser.files.digest, analyser.files.depend_on
        )

    def keep(self, apk: Apk, result: Analysed, depfile: dict[str, str]) -> None:
        self._analyser.files.require_unchanged(depfile)
        self._memo.put(depfile, {} if result["transient"] else {self._key(apk): result})

    def recall(self, apks: Sequence[Apk]) -> dict[str, Analysed]:
        """Return the results that still hold, by path."""
        stored: dict[str, Analysed] = self._memo.get({apk.path: self._key(apk) for apk in apks})
        return {
            apk.path: stored[apk.path]
            for apk in apks
            if apk.path in stored and stored[apk.path]["content"] == self.digest(apk)
        }

    def digest(self, apk: Apk) -> str | None:
        """Return an APK's digest. It is read again only if its stamp has changed."""
        return self._analyser.store.remember(
            (self._key(apk), apk.stamp), lambda: file_digest(apk.path)
        )

    def _key(self, apk: Apk) -> str:
        """Return a key that does not depend on where the checkout, the cache or the dumps are."""
        path = Path(apk.path)
        bases = (self._analyser.unpacked, Path(apk.root), Path(path.anchor))
        base = next(base for base in bases if path.is_relative_to(base))
        root = Path(apk.root)
        if root.is_relative_to(self._analyser.launch.checkout):
            root = root.relative_to(self._analyser.launch.checkout)
        return key_of(str(root), path.relative_to(base).as_posix(), apk.data_bytes)


def _results(apks: Sequence[Apk], analyser: Analyser) -> dict[str, Analysed]:
    store = _ApkStore(analyser)
    results = store.recall(apks)
    waiting = deque(apk for apk in apks if apk.path not in results)
    lock = threading.Lock()

    def use(worker: Worker) -> None:
        worker.call("dumps.analyser_version", None, "the analyser's start-up", TIMEOUT_FACTOR)
        for _ in range(APKS_PER_WORKER):
            try:
                apk = waiting.popleft()
            except IndexError:
                return
            results[apk.path] = result = _analyse_one(apk, worker, store)
            with lock:
                advance()
            if result["transient"]:
                return

    def lane(_: int) -> None:
        try:
            while waiting:
                with analyser.start() as worker:
                    use(worker)
        finally:
            waiting.clear()  # after a failure, the other lanes stop too

    with console.progress("analysing APKs", len(waiting)) as advance:
        list(
            in_parallel(lane, range(min(analyser.launch.jobs, len(waiting))), analyser.launch.jobs)
        )
    return results


def _analyse_one(apk: Apk, worker: Worker, store: _ApkStore) -> Analysed:
    result: Analysed = {
        "content": store.digest(apk),
        "size": 0,
        "analysis": None,
        "analysis_version": None,
        "failure": "",
        "transient": True,
    }
    if isinstance(apk.data_bytes, str):
        result["failure"] = apk.data_bytes
        return result
    try:
        result["size"] = os.path.getsize(apk.path)
        item = {"apk": apk.path, "data_bytes": apk.data_bytes}
        [(_, answer, failure)] = worker.each("dumps.analyse", {"this APK": item}, TIMEOUT_FACTOR)
        reads = worker.call("serve.reads")
    except OSError as unreadable:
        result["failure"] = strerror(unreadable)
        return result
    except WorkerLostError as lost:
        result["failure"] = lost.problems[0].cause
        return result
    if failure and failure["dependency"]:
        raise EvalError(worker.problem(failure, [apk.name]))
    if failure:
        place = f" at {Path(failure['file']).name}:{failure['line']}" if failure["file"] else ""
        result["failure"] = failure["message"] + place
    elif not (answer["analysis"].get("package") and isinstance(answer["analysis"]["package"], str)):
        result["failure"] = "the analyser found no package name"
    else:
        result["analysis"], result["analysis_version"] = (
            answer["analysis"],
            answer["analysis_version"],
        )
    result["transient"] = bool(failure and failure["transient"]) or stamp(apk.path) != apk.stamp
    store.keep(apk, result, reads)
    return result
