"""APKs to snapshot rows, by the checkout's own analyser. Each APK's result is remembered."""

import json
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypedDict

from frameport_eval.core.engine.client import WORKER, Launch, Worker, WorkerLostError, in_parallel
from frameport_eval.core.engine.reads import remap_paths
from frameport_eval.core.engine.worker.probes import Reads, probe
from frameport_eval.core.errors import EvalError, Problem
from frameport_eval.core.records import Analysis, Value
from frameport_eval.core.system import console
from frameport_eval.core.system.files import file_digest, readable, strerror
from frameport_eval.core.system.store import ItemStore

from .scanner import TIMEOUT_FACTOR, Apk, Scan

APKS_PER_WORKER = 8  # the analyser caches whole libraries, so only a new process gives the memory back


class Analysed(TypedDict):
    """One APK's result."""

    stamp: str
    content: str | None
    size: int
    analysis: Analysis | None
    analysis_version: int | None
    failure: str
    transient: bool


class Analyser(NamedTuple):
    launch: Launch
    key: str  # stands for the analyser's source and interpreter
    folder: Path  # for the results
    jobs: int
    reads_unchanged: Callable[[Reads], bool]  # whether a record of reads is still true
    depend_on: Callable[[Reads], None]  # makes it an input, and raises if it is not true
    checkout: Path  # the user's own, also where `launch` is of a past commit
    unpacked: Path  # where the scanner has unpacked bundles
    real_path: Callable[[str], str] = str  # the user's path that one of the worker's stands for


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
                "analysis": analysis | ({"extra": (analysis.get("extra") or {}) | apk.facts} if apk.facts else {}),
                "analysis_version": result["analysis_version"],
                "apk": readable(apk.path),
                "apk_size": result["size"],
                "converted": converted,
                "data_bytes": apk.data_bytes,
                "name": readable(apk.name),
                "root": readable(apk.root),
            }
    hint = "copy it again, fix the analyser, or move it to a folder _skip"
    causes = {path: f"skipped, since it cannot be analysed ({why})" for path, why in skipped.items()}
    problems = [Problem("warning", "bad-apk", cause, hint, path) for path, cause in causes.items()]
    return AnalysedRows(rows, problems, any(result["transient"] for result in results.values()))


class _ApkStore:
    """Keeps one file for each APK, written as soon as it is analysed, so that an interrupted run resumes."""

    def __init__(self, analyser: Analyser) -> None:
        self._analyser = analyser
        self._checkout = analyser.checkout
        own_code = (Path(__file__), WORKER / "dumps.py", WORKER / "probes.py")
        self.items = ItemStore(analyser.folder, json.dumps([analyser.key, *map(file_digest, own_code)]))

    def _key(self, apk: Apk) -> str:
        """Return a key that does not depend on where the checkout, the cache or the dumps are."""
        path = Path(apk.path)
        bases = (self._analyser.unpacked, Path(apk.root), Path(path.anchor))
        base = next(base for base in bases if path.is_relative_to(base))
        root = os.path.relpath(apk.root, self._checkout) if Path(apk.root).is_relative_to(self._checkout) else apk.root
        return json.dumps([root, path.relative_to(base).as_posix(), apk.data_bytes])

    def _relative(self, seen: str) -> str | None:
        path = Path(self._analyser.real_path(seen))
        if path in self._checkout.parents or not path.is_absolute():  # resolving a path looks at each folder above it
            return None
        return os.path.relpath(path, self._checkout) if path.is_relative_to(self._checkout) else str(path)

    def _absolute(self, reads: Reads) -> Reads:
        return remap_paths(reads, lambda path: os.path.normpath(os.path.join(self._analyser.launch.checkout, path)))

    def keep(self, apk: Apk, result: Analysed, reads: Reads) -> None:
        self._analyser.depend_on(reads)
        if not result["transient"]:
            # With paths in the checkout relative to it, so that the checkout can be renamed.
            self.items.keep(self._key(apk), remap_paths(reads, self._relative), json.dumps(result).encode())

    def recall(self, apk: Apk) -> Analysed | None:
        stored = self.items.recall(self._key(apk), lambda reads: self._analyser.reads_unchanged(self._absolute(reads)))
        if not stored:
            return None
        reads = self._absolute(stored[0])
        result: Analysed = json.loads(stored[1])
        if result["stamp"] != apk.stamp:  # touched or copied, perhaps: reading it is still cheaper than analysing it
            if file_digest(apk.path) != result["content"]:
                return None
            result["stamp"] = apk.stamp
            self.keep(apk, result, reads)
        self._analyser.depend_on(reads)
        return result


def _results(apks: Sequence[Apk], analyser: Analyser) -> dict[str, Analysed]:
    store = _ApkStore(analyser)
    results = {apk.path: result for apk in apks if (result := store.recall(apk))}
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
                with Worker(analyser.launch) as worker:
                    use(worker)
        finally:
            waiting.clear()  # after a failure, the other lanes stop too

    with console.progress("analysing APKs", len(waiting)) as advance:
        list(in_parallel(lane, range(min(analyser.jobs, len(waiting))), analyser.jobs))
    store.items.prune(max(1000, 8 * len(apks)))  # room for several analysers' results
    return results


def _analyse_one(apk: Apk, worker: Worker, store: _ApkStore) -> Analysed:
    result: Analysed = {
        "stamp": apk.stamp,
        "content": file_digest(apk.path),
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
        reads = worker.reads()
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
        result["analysis"], result["analysis_version"] = answer["analysis"], answer["analysis_version"]
    result["transient"] = bool(failure and failure["transient"]) or probe("stamp", apk.path) != apk.stamp
    store.keep(apk, result, reads)
    return result
