"""Signals, closed streams and Windows's ways. Windows is imitated: these run on POSIX systems."""

import errno
import os
import signal
import subprocess
import sys
import time

import pytest
from helpers import CLONE, DEV, call, cold, is_gone, script, slow, wait_for

from frameport_eval.core.system import children

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and descriptors")


def eval_in_shell(project, redirections):
    command = f"'{script('frameport-eval')}' eval {redirections}"
    return subprocess.run(
        ["sh", "-c", command], cwd=project.root, capture_output=True, encoding="utf-8"
    )


def eval_after(project, setup, code):
    """Run eval in a process that has first run the Python code `setup`."""
    program = f"import sys\n{setup}\nfrom frameport_eval.cli.main import main\nsys.exit(main())"
    return call([sys.executable, "-c", program, "eval"], project.root, code)


def marked_slow(*values):
    return [pytest.param(value, marks=slow) for value in values]


@cold
@pytest.mark.parametrize(
    "module",
    [
        "orjson",
        *marked_slow("doit", "filelock", "yaml", "frameport_eval.core.settings.options", "git"),
    ],
)
def test_ctrl_c_during_any_import_exits_130(project, module):
    press = f"""
import os, signal
class Press:
    def find_spec(self, name, *_):
        if name == {module!r}:
            os.kill(os.getpid(), signal.SIGINT)
sys.meta_path.insert(0, Press())
"""
    done = eval_after(project, press, code=130)
    assert done.stdout == ""
    assert done.stderr == "interrupted\n"


@pytest.mark.parametrize("name", ["SIGKILL", *marked_slow("SIGTERM", "SIGHUP", "SIGINT")])
def test_a_worker_that_holds_the_gil_does_not_outlive_its_client(project, tmp_path, name):
    stuck = tmp_path / "stuck"
    project.add_rule(
        f"open({str(stuck)!r}, 'w').close()\n__import__('re').match(r'(a+)+$', 'a' * 60 + 'b')"
    )
    run = project.start("eval", "--timeout", "600", log=tmp_path / "log")
    wait_for(stuck.exists)
    workers = run.children(recursive=True)
    assert workers
    run.send_signal(getattr(signal, name))
    run.wait()
    wait_for(lambda: all(map(is_gone, workers)))


@slow
def test_closed_and_full_streams(project):
    project.set_recipe(DEV, frames=[])  # so that there is something for standard error
    expected = eval_in_shell(project, "").stdout

    done = eval_in_shell(project, ">&-")
    assert done.returncode == 0
    assert "Traceback" not in done.stderr

    without_stderr = ["2>&-", "<&- 2>&-"]
    if os.path.exists("/dev/full"):
        without_stderr.append("2>/dev/full")
        done = eval_in_shell(project, ">/dev/full")
        assert done.returncode == 2
        assert "cannot write the output" in done.stderr
    for redirections in without_stderr:
        done = eval_in_shell(project, redirections)
        assert done.returncode == 0
        assert done.stdout == expected


@slow
def test_windows_a_run_recovers_from_a_report_that_was_held_open(project, clean_reports):
    project.results()
    project.set_recipe(DEV, status="unsupported")
    held_open = """
import os
original_replace = os.replace
def replace(source, target):
    if any(str(path).endswith('reports/eval-all.json') for path in (source, target)):
        refused = PermissionError(13, 'Access is denied')
        refused.winerror = 5
        raise refused
    original_replace(source, target)
os.replace = replace
"""
    done = eval_after(project, held_open, code=2)
    assert "close the program that has it open" in done.stderr
    assert not done.stdout
    assert project.reports() == clean_reports
    assert project.results() == project.fresh_results()


@slow
def test_windows_a_reader_that_leaves_is_no_error(project):
    closed_pipes = f"""
import io, os
class Pipe(io.FileIO):
    def write(self, data):
        if os.path.samestat(os.fstat(self.fileno()), os.stat(os.devnull)):
            return len(data)
        raise OSError({errno.EINVAL}, 'Invalid argument')
sys.stdout = io.TextIOWrapper(io.BufferedWriter(Pipe(1, 'w', False)))
sys.stderr = io.TextIOWrapper(io.BufferedWriter(Pipe(2, 'w', False)))
"""
    assert eval_after(project, closed_pipes, code=None).returncode == 0


def test_windows_a_child_gets_a_process_group_of_its_own(monkeypatch):
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 512, raising=False)
    assert children.own_process_group() == {"creationflags": 512}


@slow
def test_windows_a_ctrl_c_that_reaches_the_workers_too_gives_one_line(project, tmp_path):
    project.add_rule(f"open({str(tmp_path / 'held')!r}, 'w').close(); time.sleep(600)")
    run = project.start("eval", log=tmp_path / "log")
    wait_for((tmp_path / "held").exists)
    workers = [child for child in run.children() if "_worker" in " ".join(child.cmdline())]
    for process in (*workers, run):
        process.send_signal(signal.SIGINT)  # as a console does, to every process of its group
        time.sleep(0.2)
    assert run.wait() == 130
    assert (tmp_path / "log").read_text() == "interrupted\n"


@slow
def test_windows_another_name_for_the_clone_still_scores_the_checkout(project, tmp_path):
    """A link stands in for a short name such as FRAMEP~1."""
    short = tmp_path / "SHORT~1"
    short.symlink_to(CLONE)
    project.add_game("org.example.only_here")
    program = f"""
import os
real_getcwd = os.getcwd
os.getcwd = lambda: {str(short)!r} if real_getcwd() == {str(CLONE)!r} else real_getcwd()
from doit.__main__ import main
main()
"""
    arguments = ["-f", short / "dodo.py", "eval", f"cache={project.cache}"]
    call([sys.executable, "-c", program, *arguments], project.root)
    assert "org.example.only_here" in project.report()["split_assignments"]
