"""Freshness. A step is current only while both what it consumed and what it wrote still have the recorded digests."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TypeVar

from .. import console
from ..errors import EvalError, Problem, error, has_errors
from ..files import file_digest, shown
from ..inputs.source import tool_digest
from ..settings import Settings
from .job import Job
from .outside import MovedError, Outside
from .state import Record, State
from .step import Shown, Step, View
from .store import Store

ATTEMPTS = 3
T = TypeVar("T")


class Run:
    """One invocation. doit decides what to ask for, but no suggestion relies on doit having checked anything."""

    def __init__(self, settings: Settings, steps: Iterable[Step]) -> None:
        self.settings = settings
        self.steps = {step.name: step for step in steps}
        self.state = State(settings.steps)
        self.failures: list[Problem] = []
        self._makers = {artifact.path: step.name for step in self.steps.values() for artifact in step.writes}
        self._reasons: dict[str, str] = {}  # the steps that ran -> why
        self._said: set[Problem | str] = set()
        self._outside = Outside(settings)
        self.restart()

    def restart(self) -> None:
        """Forget what has been read. Steps whose inputs prove the same do not run again."""
        self._outside.close()
        self._outside, self._store = Outside(self.settings), Store(self.settings.cache)
        self._current: dict[str, list[Problem]] = {}  # the steps known to be up to date -> their problems
        self._raised: dict[str, EvalError] = {}

    @cached_property
    def _tool(self) -> str:
        return tool_digest()

    def needs(self, task: Step | View) -> list[str]:
        return list(dict.fromkeys([*task.after, *(self._makers[artifact.path] for artifact in task.reads)]))

    def why_stale(self, step: Step) -> str | None:
        """Runs no step. None means that this one and all those before it are current."""
        if step.name in self._current:
            return None
        self.state.lock()
        for need in self.needs(step):
            if reason := self.why_stale(self.steps[need]):
                return reason if reason.startswith("waits for") else f"waits for {need} ({reason})"
        record = self.state.records.get(step.name)
        if not record:
            return "not built yet"
        if record["tool"] != self._tool:
            return "frameport-eval or its libraries changed"
        try:
            inputs = self._inputs(step)
        except (EvalError, MovedError) as failure:
            if isinstance(failure, EvalError):
                self._raised[step.name] = failure
            return "an input cannot be read"
        if reason := self._what_changed(record["inputs"], inputs):
            return reason
        if edited := [path for path, content in record["opened"].items() if file_digest(path) != content]:
            return f"{shown(edited[0])} changed"
        outputs = self._outputs(step)
        for path in sorted(outputs.keys() | record["outputs"].keys()):
            if outputs.get(path) != record["outputs"].get(path):
                return (
                    f"{shown(self.settings.cache / path)} {'is not as written' if outputs.get(path) else 'is missing'}"
                )
        if not record["lasting"] or (not step.tolerant and has_errors(self._problems())):
            return "it met a problem last time"
        self._current[step.name] = [Problem(*problem) for problem in record["problems"]]
        return None

    def build(self, step: Step) -> None:
        self._persist(lambda: self._build(step, force=True))

    def show(self, view: View) -> Shown:
        def attempt() -> Shown:
            if view.locks:
                self.state.lock()
            job = self._prepare(view)
            job.problems = self._problems()
            result = view.action(job)
            if view.tolerant:  # it has dealt with them itself
                self._said.update(problem for problem in job.problems if problem.level != "note")
            return result

        result = self._persist(attempt)
        if not self.failures:
            self._settle()
        return result

    def fail(self, failure: EvalError) -> None:
        self.failures += failure.problems

    def close(self, interrupted: bool) -> None:
        """Raises if the state or a report cannot be written."""
        try:
            self._outside.close()
            if not interrupted:
                self._conclude()
            self.state.save()
        finally:
            self.state.unlock()

    def _conclude(self) -> None:
        serious = [problem for problem in self.failures + self._problems() if problem.level != "note"]
        if self.failures:
            self._complain(serious)
        elif has_errors(set(serious) - self._said):  # a tolerant step was run by name
            raise EvalError(*serious)
        else:
            self._settle()

    def _persist(self, attempt: Callable[[], T]) -> T:
        for _ in range(ATTEMPTS):
            try:
                return attempt()
            except MovedError as moved:
                what = moved
                self.restart()
        raise error(f"{what} kept changing during the run", "run again once it is saved")

    def _prepare(self, task: Step | View) -> Job:
        for need in self.needs(task):
            self._build(self.steps[need])
        if not task.tolerant and has_errors(self._problems()):
            raise EvalError(*self._problems())
        return Job(task, self._outside, self._store, self._tool)

    def _build(self, step: Step, force: bool = False) -> None:
        if step.name in self._raised:
            raise self._raised[step.name]
        if step.name in self._current and not force:
            return
        self.state.lock()
        job = self._prepare(step)
        reason = self.why_stale(step)
        if not reason and not force:
            return
        if (record := self.state.records.get(step.name)) and record["tool"] == self._tool:
            job.intact = {a for a in step.writes if self._store.digest(a) == record["outputs"].get(a.path)}
        try:
            self._inputs(step)  # read them before the action can act on what they were
            step.action(job)
        except EvalError as failure:
            self._raised[step.name] = failure
            raise
        made: Record = {
            "tool": self._tool,
            "inputs": self._inputs(step),
            "opened": job.opened,
            "outputs": self._outputs(step),
            "problems": [list(problem) for problem in job.problems],
            "lasting": job.lasting and not has_errors(job.problems),
        }
        self.state.put(step.name, made)
        self._current[step.name] = job.problems
        self._reasons[step.name] = reason or "asked to"

    def _inputs(self, step: Step) -> dict[str, str]:
        found: dict[str, str] = {}
        for watch in step.watches:
            found.update(watch.fingerprint(self._outside))
        return found | {artifact.path: self._store.digest(artifact) or "" for artifact in step.reads}

    def _outputs(self, step: Step) -> dict[str, str | None]:
        in_folder = self._store.folder_digests(step.folder) if step.folder else {}
        return in_folder | {artifact.path: self._store.digest(artifact) for artifact in step.writes}

    def _what_changed(self, before: Mapping[str, str], now: Mapping[str, str]) -> str | None:
        if before == now:
            return None
        changed = [name for name in {**now, **before} if before.get(name) != now.get(name)]
        if outside := [name for name in changed if name not in self._makers]:
            name = outside[0]
            verb = "is a new input" if name not in before else "changed" if name in now else "is no longer an input"
            more = f", and {len(outside) - 1} more" if len(outside) > 1 else ""
            return f"{shown(name) if os.path.isabs(name) else name} {verb}{more}"
        # Name the user's file behind a changed artifact. If an earlier run rebuilt it, only the step is known.
        maker = self._makers[changed[0]]
        return self._reasons.get(maker) or f"the result of {maker} changed"

    def _problems(self) -> list[Problem]:
        return [problem for problems in self._current.values() for problem in problems]

    def _complain(self, problems: Iterable[Problem]) -> None:
        new = set(problems) - self._said
        self._said |= new
        console.complain(new)

    def _settle(self) -> None:
        """Make the results public, and say what ran. A run that fails says only what is wrong."""
        self.state.save()
        self._store.publish_reports()
        by_reason: dict[str, list[str]] = {}
        for name in self.steps:
            if name in self._reasons and name not in self._said:
                by_reason.setdefault(self._reasons[name], []).append(name)
        self._said.update(self._reasons)
        for reason, names in by_reason.items():
            console.say(f"ran {', '.join(names)}: {reason}")
        self._complain(self._problems())
