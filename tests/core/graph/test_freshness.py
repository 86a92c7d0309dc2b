"""One run's view of the files, its held reports, its lock and doit's state."""

import os
import threading

import pytest
from doit.dependency import JSONCodec
from filelock import FileLock
from helpers import wait_for

from frameport_eval.core.errors import EvalError, InputChangedError
from frameport_eval.core.graph.freshness.backend import SealedBackend
from frameport_eval.core.graph.freshness.lock import lock, unlock
from frameport_eval.core.graph.freshness.run import FileView, HeldReports
from frameport_eval.core.system import console


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def reports(tmp_path):
    """A folder with two old reports."""
    folder = tmp_path / "reports"
    folder.mkdir()
    for name in "ab":
        (folder / name).write_bytes(b"old")
    return folder


@pytest.fixture
def held(tmp_path, reports):
    """New versions of both."""
    held = HeldReports(tmp_path)
    for name in "ab":
        held.hold(reports / name, b"new")
    return held


def test_a_file_that_changes_after_the_first_look_cannot_be_read(tmp_path):
    file = tmp_path / "input"
    file.write_bytes(b"one")
    view = FileView()
    first = view.digest(str(file))
    file.write_bytes(b"two")
    assert view.digest(str(file)) == first
    with pytest.raises(InputChangedError):
        view.read(str(file), 1)
    assert view.read(str(file), 1, again=True) == b"two"


def test_reports_are_replaced_only_when_they_are_published(held, reports):
    assert contents(reports) == {"a": b"old", "b": b"old"}
    assert held.location(reports / "a").read_bytes() == b"new"
    held.publish()
    assert contents(reports) == {"a": b"new", "b": b"new"}


def test_windows_a_report_that_is_held_open_leaves_every_report_as_it_was(
    held, reports, monkeypatch
):
    original_replace = os.replace

    def replace(source, target):
        if reports / "b" in (source, target):
            refused = PermissionError(13, "Access is denied")
            refused.winerror = 5
            raise refused
        original_replace(source, target)

    monkeypatch.setattr(os, "replace", replace)
    with pytest.raises(EvalError) as raised:
        held.publish()
    [problem] = raised.value.problems
    assert problem.code == "cannot-write"
    assert problem.hint.startswith("close the program that has it open")
    assert contents(reports) == {"a": b"old", "b": b"old"}


def test_a_folder_in_a_reports_place_leaves_every_report_as_it_was(held, reports):
    (reports / "b").unlink()
    (reports / "b").mkdir()
    with pytest.raises(EvalError) as raised:
        held.publish()
    assert [problem.code for problem in raised.value.problems] == ["cannot-write"]
    assert (reports / "a").read_bytes() == b"old"


def test_the_lock_waits_for_another_run_and_says_so(tmp_path, monkeypatch):
    said = []
    monkeypatch.setattr(console, "status", said.append)
    steps = tmp_path / "_steps"
    steps.mkdir()
    second_run = threading.Thread(target=lock, args=[steps])
    with FileLock(steps / "lock"):
        second_run.start()
        wait_for(lambda: said)
        assert second_run.is_alive()
    second_run.join()
    unlock(steps)
    assert said[0].startswith("waiting for another run")


@pytest.mark.parametrize(("damage", "expected"), [(b"", 1), (b" ", None)])
def test_damaged_state_counts_as_empty(tmp_path, damage, expected):
    file = tmp_path / "state"
    state = SealedBackend(str(file), JSONCodec())
    assert not state.in_("task")
    state.set("task", "key", 1)
    state.dump()
    file.write_bytes(file.read_bytes() + damage)
    assert SealedBackend(str(file), JSONCodec()).get("task", "key") == expected
