"""The environment variables that the checkout's code gets."""

import os
from pathlib import Path

# What every worker has, whatever the user's shell says. None means that it is unset.
FIXED = {
    "FRAMEPORT_NO_CATALOG_UPDATE": "1",
    "FRAMEPORT_WINDOWS_DATA": "",
    "FRAMEPORT_CATALOG_URL": None,  # it fetches recipes even when updates are off
    "FRAMEPORT_HOME": None,  # each worker has its own
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",  # a rule that walks a set answers the same on every run
    "PYTHONIOENCODING": "utf-8",
    "PYTHONSAFEPATH": "1",
}

# What a system needs to find and start Python, and its packages.
_FOR_POSIX = (
    "PATH",
    "HOME",
    "TMPDIR",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "PYENV_ROOT",
    "PYENV_VERSION",
)
_FOR_WINDOWS = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP")
_WINDOWS_HOMES = ("USERPROFILE", "APPDATA", "LOCALAPPDATA")
_SYSTEM_VARIABLES = {*_FOR_POSIX, *_FOR_WINDOWS, *_WINDOWS_HOMES}


def declared_variables() -> dict[str, str]:
    """Return the user's variables that the code may depend on."""
    return {
        name: value
        for name, value in sorted(os.environ.items())
        if name.startswith(("FRAMEPORT_", "PYTHON")) and name not in FIXED
    }


def worker_environment(home: Path, ceiling: Path, whole: bool) -> dict[str, str]:
    """Return a worker's variables. Only the analyser gets the `whole` environment.

    No git that the code runs looks for a repository above the `ceiling` folder.
    """
    passed = {name: os.environ[name] for name in os.environ if whole or name in _SYSTEM_VARIABLES}
    own = {"FRAMEPORT_HOME": str(home), "PWD": str(home), "GIT_CEILING_DIRECTORIES": str(ceiling)}
    variables = {**passed, **declared_variables(), **FIXED, **own}
    return {name: value for name, value in variables.items() if value is not None}
