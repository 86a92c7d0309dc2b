"""Starts the tests' commands by forking a process that has its imports done, which is most of a short run.

As a script, this is that process: it reads one request a line, and answers each with the exit code. The workers of
those commands are forked too, by `worker_launcher.py`.
"""

import gc
import inspect
import json
import os
import pkgutil
import runpy
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module, metadata
from pathlib import Path

import worker_launcher

TIMEOUT = 300
LIBRARIES = ("doit.__main__", "filelock", "git", "tomllib", "difflib", "dateutil.parser", "packaging.version")
_servers = []


@contextmanager
def running():
    """Meanwhile, `run` can be used, on a system that has fork."""
    if not hasattr(os, "fork"):
        yield
        return
    with subprocess.Popen([sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        _servers.append(server)
        yield
        _servers.clear()


def is_running():
    return bool(_servers)


def run(command, folder, env):
    """Like `subprocess.run`, for a Python script and its arguments."""
    [server] = _servers
    with tempfile.TemporaryDirectory() as outputs:
        server.stdin.write(json.dumps([command, str(folder), env, outputs]).encode() + b"\n")
        server.stdin.flush()
        code = int(server.stdout.readline())
        stdout, stderr = (Path(outputs, name).read_text(encoding="utf-8") for name in ("1", "2"))
    return subprocess.CompletedProcess(command, code, stdout, stderr)


def _become(command, folder, env, outputs):
    signal.alarm(TIMEOUT)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for descriptor in (1, 2):
        os.dup2(os.open(os.path.join(outputs, str(descriptor)), os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    tempfile.tempdir = None  # it is chosen anew, by this environment
    sys.argv = command
    code = 0
    try:
        runpy.run_path(command[0], run_name="__main__")
    except SystemExit as ended:
        code = ended.code or 0
    except BaseException:  # it must not unwind the server's own frames, which would end the workers' server
        traceback.print_exc()
        code = 1
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)  # tearing down the shared modules would copy every page


def _import_everything():
    import frameport_eval

    for module in pkgutil.walk_packages(frameport_eval.__path__, "frameport_eval."):
        if not module.name.startswith(
            ("frameport_eval.core.worker.", "frameport_eval.example.frameport", "frameport_eval.__")
        ):
            import_module(module.name)
    for library in LIBRARIES:
        import_module(library)


def _do_doits_searches():
    """In every run, doit lists the installed plugins, and reads the source of each task creator for its order."""
    metadata.entry_points = cache(metadata.entry_points)
    for group in ("COMMAND", "LOADER", "BACKEND", "REPORTER"):
        metadata.entry_points(group=f"doit.{group}")
    inspect.getsourcelines = cache(inspect.getsourcelines)
    graph = import_module("frameport_eval.cli.graph")
    for creator in graph.creators(*graph.COMMANDS).values():
        inspect.getsourcelines(creator)


def _hash_the_tool():
    """Every run would hash all of our source, which no launched command changes."""
    from frameport_eval.core.inputs import source

    source.tool_digest = cache(source.tool_digest)
    source.tool_digest()


def _serve():
    from frameport_eval.core.engine.environment import FIXED

    _do_doits_searches()
    _import_everything()
    _hash_the_tool()
    gc.freeze()
    with worker_launcher.running({name: value for name, value in FIXED.items() if value is not None}):
        for line in sys.stdin:
            child = os.fork()
            if not child:
                _become(*json.loads(line))
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
