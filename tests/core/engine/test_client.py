"""A worker that misbehaves is cut off."""

import os
import signal
import sys

import pytest

from frameport_eval.core.engine.client import (
    AccidentError,
    CannotRunError,
    Launch,
    Worker,
    WorkerLostError,
)


def start(checkout, timeout=60):
    """Return a worker that has loaded the checkout."""
    steps = checkout.cache / "_steps"
    worker = Worker(Launch(sys.executable, checkout.root, steps, timeout, jobs=1), steps / "home")
    worker.root = checkout.root
    worker.call("catalog.use")
    worker.call("checkout.load")
    return worker


def test_games_that_fail_at_one_line_make_one_problem(checkout):
    checkout.add_rule("if a.package == 'c': raise KeyError\nraise ValueError")
    games = {package: {"package": package} for package in "abc"}
    with start(checkout) as worker, pytest.raises(CannotRunError) as raised:
        worker.ask("rules.suggest", games)
    places = [(problem.code, problem.line) for problem in raised.value.problems]
    assert places == [("engine-failed", 9), ("engine-failed", 8)]


def test_an_accident_counts_though_the_code_has_failed_at_the_same_line(checkout):
    checkout.add_rule("raise MemoryError if a.package == 'b' else ValueError")
    games = {package: {"package": package} for package in "ab"}
    with start(checkout) as worker, pytest.raises(AccidentError):
        worker.ask("rules.suggest", games)


def test_a_rule_that_only_loops_over_the_extra_facts_is_not_idle(checkout):
    checkout.add_rule("for name in a.extra: pass")
    item = {"patches": ["frame.probe"], "analysis": {"package": "a", "extra": {}}}
    with start(checkout) as worker:
        assert worker.call("rules.trace", item)["frame.probe"]["idle"] is False


def test_a_rule_that_prints_without_end_is_cut_short_and_disarmed(checkout, capsys):
    checkout.add_rule("while True: print('\\x1b[2J' + 'x' * 10_000)")
    with start(checkout, timeout=0.3) as worker, pytest.raises(WorkerLostError):
        worker.call("rules.suggest", {"package": "a"}, "a")
    printed = capsys.readouterr().err
    assert "\x1b" not in printed
    assert len(printed) < 200_000
    assert printed.endswith("the rest is left out\n")


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_worker_that_has_stopped_reading_cannot_hold_a_run_past_its_timeout(checkout):
    more_than_a_pipe_holds = {"package": "x" * 2**20}
    with start(checkout, timeout=0.1) as worker:
        os.kill(worker._process.child.pid, signal.SIGSTOP)
        with pytest.raises(WorkerLostError, match="no answer for large"):
            worker.call("rules.suggest", more_than_a_pipe_holds, "large")
