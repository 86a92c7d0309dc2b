"""Turning our tasks into the dicts that doit takes."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from doit.task import Task

from frameport_eval.core.output.printing import exit_on_error
from frameport_eval.core.system.files import digest, shown

from .actions import POSTPONED, READS, run_action
from .declare import TaskCreator, TaskSpec
from .freshness.lock import lock
from .freshness.uptodate import Unchanged
from .own_files import Clean
from .session import TOOL, Session


def doit_tasks(session: Session, creators: Iterable[TaskCreator]) -> Iterator[dict[str, Any]]:
    """Yield doit's dict for each task of a session."""
    specs: list[tuple[TaskSpec, str | None]] = []
    makers = {}
    for create in creators:
        if spec := create(session.settings):
            specs.append((spec, create.__doc__))
            for target in spec.targets:
                makers[target.path(session.settings)] = spec.name
    session.task_names = [spec.name for spec, _ in specs]
    for spec, doc in specs:
        yield _doit_task(session, spec, doc, makers)


def _doit_task(
    session: Session, spec: TaskSpec, doc: str | None, makers: Mapping[str, str]
) -> dict[str, Any]:
    """Return one task's dict. `makers` maps each target's path to the name of its task."""
    settings = session.settings
    file_dep = spec.inputs.file_dep(session)
    input_makers = [makers[path] for path in file_dep if path in makers]
    earlier_tasks = list(dict.fromkeys([*spec.after, *input_makers]))
    inputs = _OtherInputs(session, spec)
    unchanged = Unchanged(session.run, inputs.digests, inputs.why_stale)
    return {
        "basename": spec.name,
        "doc": doc,
        "actions": [_action(session, spec, inputs)],
        "file_dep": file_dep,
        "targets": [target.path(settings) for target in spec.targets],
        "task_dep": earlier_tasks,
        "setup": earlier_tasks,  # `doit -s` empties task_dep, but not this
        "uptodate": [inputs] if spec.always else [inputs, unchanged],
        "clean": [] if spec.always else [Clean(settings.steps, spec.remembers)],
        "teardown": [partial(_tell_done, session)],  # whichever reporter is chosen
        "pos_arg": "words" if spec.takes_words else None,
        "meta": {"uses": inputs},  # for `doit info`
        "io": {"capture": False},
    }


def _action(session: Session, spec: TaskSpec, inputs: "_OtherInputs") -> Any:
    """Return the function for doit to call. doit passes its arguments by these names."""

    def run(task: Task, words: object = None) -> Any:
        return run_action(session, spec, task, digest_other_inputs=inputs.digests)

    return run


def _tell_done(session: Session) -> None:
    """Call `when_done`. It is looked up only now, since its first call may replace it."""
    session.when_done()


class _OtherInputs:
    """A task's inputs beside its `file_dep`.

    Those are its settings, its computed inputs, and the files that only its action could name.
    """

    def __init__(self, session: Session, spec: TaskSpec) -> None:
        self._session = session
        self._spec = spec

    def __repr__(self) -> str:
        """Name the inputs, for `doit info`."""
        inputs = self._spec.inputs
        names = [f"the setting {name}" for name in inputs.settings]
        names += [computed.name for computed in (*inputs.computed, TOOL)]
        text = ", ".join(names)
        return f"{text}; it is a command, so it always runs" if self._spec.always else text

    def __call__(self) -> bool | None:
        """Act as the task's first `uptodate` check, which doit calls before it reads the state.

        A command is never up to date: False. For a stage, take the cache's lock, and return None
        to leave the answer to `Unchanged`.
        """
        if self._spec.always:
            return False
        with exit_on_error():
            lock(self._session.settings.steps)
        return None

    def digests(self) -> dict[str, str]:
        """Return a digest of each setting and computed input, by name."""
        session = self._session
        found = {TOOL.name: session.computed(TOOL)}
        for name in self._spec.inputs.settings:
            found[f"the setting {name}"] = _digest_of(getattr(session.settings, name))
        for computed in self._spec.inputs.computed:
            if computed.is_by_file:
                found |= session.computed(computed)
            else:
                found[computed.name] = _digest_of(session.computed(computed))
        return found

    def why_stale(self, task: Task, values: Mapping[str, Any]) -> str | None:
        """Return a reason to run again that only the last run's saved `values` show."""
        if values.get(POSTPONED) and not self._session.read_only:
            return "check, diff or lint left a file to write"
        reads = values.get(READS, {})
        if undeclared := sorted(reads.keys() - task.file_dep):
            task.meta["also read"] = undeclared  # for `doit info`
        for path, old_digest in reads.items():
            if self._session.run.files.digest(path) != old_digest:
                return f"{shown(path)} changed"
        return None


def _digest_of(value: object) -> str:
    return digest(ascii(value).encode())
