"""Signals, closed streams and Windows's ways. Windows is imitated: these run on any POSIX system."""

import errno
import os
import signal
import subprocess
import sys
import time

import pytest
from helpers import CLONE, DEV, call, is_gone, script, wait_for

from frameport_eval.core.engine.client import Launch, Worker, WorkerLostError
from frameport_eval.core.system import children

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and descriptors")


def shell(project, redirections, arguments="eval"):
    command = f"'{script('frameport-eval')}' {arguments} {redirections}"
    return subprocess.run(
        ["sh", "-c", command], cwd=project.root, capture_output=True, encoding="utf-8"
    )


def with_imitation(project, setup, *arguments, code):
    program = f"import sys\n{setup}\nfrom frameport_eval.cli.main import main\nsys.exit(main())"
    return call([sys.executable, "-c", program, *arguments], project.root, code)


@pytest.mark.parametrize(
    "module", ["orjson", "doit", "filelock", "yaml", "frameport_eval.core.settings.options", "git"]
)
@pytest.mark.cold
def test_ctrl_c_during_any_import_exits_130(project, module):
    press = (
        "import os, signal\nclass Press:\n    def find_spec(self, name, *_):\n"
        f"        if name == {module!r}: os.kill(os.getpid(), signal.SIGINT)\nsys.meta_path.insert(0, Press())"
    )
    done = with_imitation(project, press, "eval", code=130)
    assert (done.stdout, done.stderr) == ("", "interrupted\n")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL", "SIGINT"])
def test_a_worker_that_holds_the_gil_does_not_outlive_its_client(project, tmp_path, name):
    project.add_rule(
        f"open({str(tmp_path / 'stuck')!r}, 'w').close(); __import__('re').match(r'(a+)+$', 'a' * 60 + 'b')"
    )
    run = project.start("eval", "--timeout", "600", log=tmp_path / "log")
    wait_for((tmp_path / "stuck").exists)
    workers = run.children(recursive=True)
    run.send_signal(getattr(signal, name))
    run.wait()
    assert workers and wait_for(lambda: all(map(is_gone, workers)))


def test_closed_and_full_streams(project):
    project.set_recipe(DEV, frames=[])
    expected = shell(project, "").stdout
    assert (done := shell(project, ">&-")).returncode == 0 and "Traceback" not in done.stderr
    for redirections in (
        "2>&-",
        "<&- 2>&-",
        *(["2>/dev/full"] if os.path.exists("/dev/full") else []),
    ):
        assert ((done := shell(project, redirections)).returncode, done.stdout) == (0, expected)
    if os.path.exists("/dev/full"):
        assert (
            done := shell(project, ">/dev/full")
        ).returncode == 2 and "cannot write the output" in done.stderr


def test_a_rule_that_prints_without_end_is_cut_short_and_disarmed(project):
    project.add_rule("while True: print('\\x1b[2J' + 'x' * 10_000)")
    done = project.run("eval", "--timeout", "1", code=2)
    assert (
        "\x1b" not in done.stderr
        and len(done.stderr) < 200_000
        and "the rest is left out" in done.stderr
    )


def test_windows_a_report_that_is_held_open_leaves_every_report_as_it_was(project, clean_reports):
    project.results()
    project.set_recipe(DEV, status="unsupported")
    held_open = (
        "import os\nusual = os.replace\ndef replace(source, target):\n"
        "    if any(str(path).endswith(os.path.join('reports', 'eval-all.json')) for path in (source, target)):\n"
        "        refused = PermissionError(13, 'Access is denied'); refused.winerror = 5; raise refused\n"
        "    usual(source, target)\nos.replace = replace"
    )
    done = with_imitation(project, held_open, "eval", code=2)
    assert "close the program that has it open" in done.stderr and not done.stdout
    assert project.reports() == clean_reports and project.results() == project.fresh_results()


def test_windows_a_reader_that_leaves_is_no_error(project):
    closed_pipe = (
        "import io, os\nclass Pipe(io.FileIO):\n    def write(self, data):\n"
        "        if os.path.samestat(os.fstat(self.fileno()), os.stat(os.devnull)): return len(data)\n"
        f"        raise OSError({errno.EINVAL}, 'Invalid argument')\n"
        "sys.stdout, sys.stderr = (io.TextIOWrapper(io.BufferedWriter(Pipe(n, 'w', False))) for n in (1, 2))"
    )
    assert with_imitation(project, closed_pipe, "eval", code=None).returncode == 0


def test_windows_ctrl_c_is_kept_from_workers(project, tmp_path, monkeypatch):
    project.add_rule(f"open({str(tmp_path / 'held')!r}, 'w').close(); time.sleep(600)")
    run = project.start("eval", log=tmp_path / "log")
    wait_for((tmp_path / "held").exists)
    for process in (
        *(child for child in run.children() if "_worker" in " ".join(child.cmdline())),
        run,
    ):
        process.send_signal(signal.SIGINT)  # as a console does, to every process of its group
        time.sleep(0.2)
    assert run.wait() == 130 and (tmp_path / "log").read_text() == "interrupted\n"
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 512, raising=False)
    assert children.own_process_group() == {"creationflags": 512}


def test_windows_another_name_for_the_clone_still_scores_the_checkout(project, tmp_path):
    """A link stands in for a short name such as FRAMEP~1."""
    (tmp_path / "SHORT~1").symlink_to(CLONE)
    project.add_game("org.example.only_here")
    short = str(tmp_path / "SHORT~1")
    program = (
        f"import os, sys; usual = os.getcwd; os.getcwd = lambda: {short!r} if usual() == {str(CLONE)!r} else usual()\n"
        "from doit.__main__ import main; main()"
    )
    call(
        [sys.executable, "-c", program, "-f", f"{short}/dodo.py", "eval", f"cache={project.cache}"],
        project.root,
    )
    assert "org.example.only_here" in project.report()["split_assignments"]


@pytest.mark.parametrize(
    "line",
    [
        'base = "\\u0000"',
        "jobs = " + "9" * 5000,
        "jobs = 0x" + "f" * 5000,
        "base = " + "[" * 5000 + "]" * 5000,
    ],
    ids=["null", "digits", "hex", "deep"],
)
def test_an_absurd_setting_is_a_clear_error(project, line):
    project.write("frameport-eval.toml", f"{line}\n")
    [problem] = project.run("eval", code=2).stderr.splitlines()
    assert problem.startswith("frameport-eval.toml:1: error: ") and len(problem) < 300


def test_a_checkout_of_another_user_gets_a_note_about_safe_directory(project):
    assert (
        "safe.directory" in project.run("eval", env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}).stderr
    )


def test_link_loops_and_a_huge_reason_change_nothing(project, clean_reports):
    for name in ("one", "two"):
        (project.root / "src/frameport" / name).symlink_to("..")
    assert project.results() == clean_reports
    project.add_rule("return Suggestion('x' * 2**20 + '\\u202e')")
    project.commit()
    assert (
        len(project.run("explain", DEV).stdout) < 10_000
        and len(project.results()["fit-report.md"]) < 200_000
    )
    assert "the same builds" in project.run("diff").text


def test_a_right_to_left_override_stays_visible_text(project):
    project.set_recipe(DEV, title="abc\u202edef")
    project.run("report", "--points", "0")
    shown = [
        project.run("explain", DEV).stdout,
        *(data.decode() for name, data in project.reports().items() if not name.endswith(".json")),
    ]
    assert all("\u202e" not in text for text in shown) and "abc\\u202edef" in shown[0]


def test_a_worker_that_has_stopped_reading_cannot_hold_a_run_past_its_timeout(project, tmp_path):
    launch = Launch(sys.executable, project.root, tmp_path, timeout=0.2, jobs=1)
    try:
        with Worker(launch, tmp_path / "home") as worker:
            worker.root = project.root
            worker.call("checkout.load")
            os.kill(worker._process.pid, signal.SIGSTOP)
            with pytest.raises(WorkerLostError, match="no answer for large"):
                worker.call(
                    "rules.suggest", {"package": "x" * 2**20}, "large"
                )  # more than a pipe holds
    finally:
        children.stop_all()
