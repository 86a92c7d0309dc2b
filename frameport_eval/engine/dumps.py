"""Folders of APKs to snapshot rows, by the checkout's own scanner and analyser. Each APK's result is remembered."""

import json
import os
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypedDict

from .. import console
from ..errors import EvalError, Problem
from ..files import digest, file_digest, read_sealed, readable, stamp, strerror, write_sealed
from ..records import Analysis, Value
from . import rules
from .client import WORKER, Launch, Worker, WorkerLostError
from .pool import Start, in_parallel

APKS_PER_WORKER = 8  # the analyser caches whole libraries, so only a new process gives the memory back
PATIENCE = 20  # one APK, or one folder's scan, may take this many of a game's timeouts


class Apk(NamedTuple):
    path: str
    name: str
    root: str
    data_bytes: int | str  # or why they cannot be counted
    stamp: str


class Result(TypedDict):
    stamp: str
    content: str | None
    size: int
    code: dict[str, str]  # the source files that the analyser had imported or read -> their digests
    analysis: Analysis | None
    analysis_version: int | None
    failure: str
    transient: bool


class Analyser(NamedTuple):
    launch: Launch
    source: Mapping[str, str]  # every source file -> its digest
    environment: str
    folder: Path
    jobs: int
    confirm: Callable[[], None]  # raises if the source is no longer what `source` says


class Analysed(NamedTuple):
    rows: dict[str, dict[str, Value]]
    problems: list[Problem]
    lasting: bool  # no APK failed for a reason that may pass


def scan(launch: Launch, roots: Sequence[Path]) -> list[Apk]:
    if missing := [root for root in roots if not os.path.isdir(root)]:
        raise EvalError(*(Problem("error", "no such dumps folder", "check the path", str(root)) for root in missing))
    apks: dict[str, Apk] = {}
    with Worker(launch) as worker:

        def games_in(folder: Path) -> list[dict[str, Value]]:
            games: list[dict[str, Value]] = rules.ask(worker, "scan", {str(folder): str(folder)}, PATIENCE)[str(folder)]
            return games

        for root in roots:
            games = games_in(root)
            paths = [Path(game["apk"]) for game in games]
            # A bundle is unpacked under the engine's home, so only a scan of the skipped folders tells if it is theirs.
            unpacked = {path for path in paths if path.is_relative_to(launch.home) or not path.is_relative_to(root)}
            skipped = {
                p for p in paths if p not in unpacked and any(n[0] == "_" for n in p.relative_to(root).parts[:-1])
            }
            for folder in root.rglob("_*") if unpacked else ():
                if folder.is_dir() and not launch.home.is_relative_to(folder):
                    skipped.update(Path(game["apk"]) for game in games_in(folder))
            for game, path in zip(games, paths, strict=True):
                if path not in skipped:
                    apks.setdefault(
                        str(path), Apk(str(path), game["name"], str(root), game["data_bytes"], _stamp(path))
                    )
    return list(apks.values())


def _stamp(path: str | Path) -> str:
    try:
        return stamp(path)
    except OSError as failure:
        return strerror(failure)


def analyse(apks: Sequence[Apk], analyser: Analyser) -> Analysed:
    """For one package an original beats a converted APK, and otherwise the first wins."""
    results = _results(apks, analyser)
    rows: dict[str, dict[str, Value]] = {}
    problems = []
    for apk in apks:
        result = results[apk.path]
        if (analysis := result["analysis"]) is None:
            cause = f"skipped, since it cannot be analysed ({result['failure']})"
            problems.append(
                Problem("warning", cause, "copy it again, fix the analyser, or move it to a folder _skip", apk.path)
            )
            continue
        package, converted = str(analysis.get("package")), bool(analysis.get("is_overport_output"))
        if package not in rows or (rows[package]["converted"] and not converted):
            rows[package] = {
                "analysis": analysis,
                "analysis_version": result["analysis_version"],
                "apk": readable(apk.path),
                "apk_size": result["size"],
                "converted": converted,
                "data_bytes": apk.data_bytes,
                "name": readable(apk.name),
                "root": readable(apk.root),
            }
    return Analysed(rows, problems, not any(result["transient"] for result in results.values()))


class _Memory:
    """One file for each APK, written as soon as it is analysed, so that an interrupted run resumes."""

    def __init__(self, analyser: Analyser) -> None:
        self.analyser = analyser
        package = str(analyser.launch.src / "frameport") + os.sep
        own = {
            file: content for file, content in analyser.source.items() if file.startswith(f"{package}analysis{os.sep}")
        }
        ours = [file_digest(file) for file in (__file__, WORKER / "questions.py")]
        self._key = json.dumps([own, ours, analyser.environment], sort_keys=True)

    def _place(self, apk: Apk) -> tuple[Path, str]:
        return self.analyser.folder / digest(
            os.fsencode(apk.path)
        ), f"{self._key} {apk.data_bytes} {json.dumps(apk.path)}"

    def code(self, worker: Worker) -> dict[str, str]:
        return {file: self.analyser.source[file] for file in rules.used(worker) if file in self.analyser.source}

    def keep(self, apk: Apk, result: Result) -> None:
        write_sealed(*self._place(apk), json.dumps(result).encode())

    def recall(self, apk: Apk) -> Result | None:
        if (stored := read_sealed(*self._place(apk))) is None:
            return None
        result: Result = json.loads(stored)
        if not result["code"].items() <= self.analyser.source.items():
            return None
        if result["stamp"] != apk.stamp:  # touched or copied, perhaps: reading it is still cheaper than analysing it
            if file_digest(apk.path) != result["content"]:
                return None
            result["stamp"] = apk.stamp
            self.keep(apk, result)
        return result


def _results(apks: Sequence[Apk], analyser: Analyser) -> dict[str, Result]:
    memory = _Memory(analyser)
    results = {apk.path: result for apk in apks if (result := memory.recall(apk))}
    waiting = deque(apk for apk in apks if apk.path not in results)
    lock = threading.Lock()

    def take() -> Apk | None:
        with lock:
            return waiting.popleft() if waiting else None

    def lane(_: int, start: Start) -> None:
        while waiting:
            with start(analyser.launch) as worker:
                rules.ask(worker, "analyser_version", {"the analyser's start-up": None}, PATIENCE)
                for _ in range(APKS_PER_WORKER):
                    if not (apk := take()):
                        return
                    results[apk.path] = result = _analyse_one(apk, worker, memory)
                    with lock:
                        advance()
                    if result["transient"]:
                        break

    with console.progress("analysing APKs", len(waiting)) as advance:
        list(in_parallel(lane, range(min(analyser.jobs, len(waiting))), analyser.jobs))
    return results


def _analyse_one(apk: Apk, worker: Worker, memory: _Memory) -> Result:
    result: Result = {
        "stamp": apk.stamp,
        "content": file_digest(apk.path),
        "size": 0,
        "code": {},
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
        [(_, answer, failure)] = worker.each("analyse", {"this APK": item}, PATIENCE)
        result["code"] = memory.code(worker)
    except OSError as unreadable:
        result["failure"] = strerror(unreadable)
        return result
    except WorkerLostError as lost:
        result["failure"] = lost.problems[0].cause
        return result
    if failure and failure["dependency"]:
        raise EvalError(rules.problem(worker, failure, [apk.name]))
    if failure:
        place = f" at {Path(failure['file']).name}:{failure['line']}" if failure["file"] else ""
        result["failure"] = failure["message"] + place
    elif not (answer["analysis"].get("package") and isinstance(answer["analysis"]["package"], str)):
        result["failure"] = "the analyser found no package name"
    else:
        result["analysis"], result["analysis_version"] = answer["analysis"], answer["analysis_version"]
    result["transient"] = bool(failure and failure["transient"]) or _stamp(apk.path) != apk.stamp
    memory.analyser.confirm()
    if not result["transient"]:
        memory.keep(apk, result)
    return result
