"""Runs a console script in the test's own process, since starting Python takes most of a run."""

import gc
import io
import os
import runpy
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache
from importlib import metadata
from unittest import mock

from frameport_eval.core.graph.freshness import lock
from frameport_eval.core.output.printing import OutputRequest, request

_entry_points = cache(metadata.entry_points)  # doit looks for plugins in every run


def run(command, folder, env):
    """Like `subprocess.run`, for a Python script and its arguments."""
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8") for _ in range(2))
    vars(request).update(vars(OutputRequest()))
    code = 0
    with (
        chdir(folder),
        redirect_stdout(stdout),
        redirect_stderr(stderr),
        mock.patch.dict(os.environ, env, clear=True),
        mock.patch.multiple(sys, argv=command, path=list(sys.path), stdin=None),
        mock.patch.object(metadata, "entry_points", _entry_points),
    ):
        try:
            runpy.run_path(command[0], run_name="__main__")
        except SystemExit as ended:
            code = ended.code or 0
        finally:
            _end_as_a_process_would()
    return subprocess.CompletedProcess(command, code, _text(stdout), _text(stderr))


def _end_as_a_process_would():
    sys.modules.pop("dodo", None)
    for folder in list(lock._held):
        lock.unlock(folder)
    gc.unfreeze()


def _text(stream):
    stream.flush()
    return stream.buffer.getvalue().decode()
