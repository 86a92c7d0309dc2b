"""Drives the product as a user does: through its commands, on files."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
from functools import cache
from pathlib import Path

import in_process
import psutil
import pytest
import yaml

CLONE = Path(__file__).resolve().parents[2]
REFERENCE = Path(os.environ.get("FRAMEPORT_EVAL_REFERENCE", CLONE.parent / "shared" / "reference"))
BANNER = "Example: made-up games and rules.\n"
SPY = Path(__file__).with_name("spy.py")
_READ_AT_START_UP = ("PYTHON", "LC_", "PATH", "TZ", "TMP")
cold = pytest.mark.cold
slow = pytest.mark.slow
links = pytest.mark.skipif(os.name == "nt", reason="links are a privilege there")

# Games and rules of the example that tests lean on.
DEV = "org.example.quiet_orchard"
HELD = "org.example.snail_mail_express"
RALLY = "org.example.tin_comet_rally"
UNITY_RULES = "src/frameport/patches/frame/unity.py"
ENGINE = "src/frameport/recommend/engine.py"
MERGE = "src/frameport/recommend/merge.py"
SETTINGS_RULES = "src/frameport/patches/settings.py"
WEAK_RULE = '        if a.engine == "Unity":\n'
MENDED_RULE = '        if a.extra.get("text_fields"):\n'
HOSTILE = "a|b `c` <script>alert(1)</script> [x](y) [bold]z \x1b[31m\nnext"


@cache
def script(name):
    return shutil.which(name, path=sysconfig.get_path("scripts"))


def git(folder, *arguments, day=None):
    """Run git, and return what it printed. A commit is dated at noon of the `day`."""
    environment = dict(os.environ)
    if day:
        environment["GIT_AUTHOR_DATE"] = environment["GIT_COMMITTER_DATE"] = f"{day}T12:00:00Z"
    command = ["git", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().strip()


def call(command, folder, code=0, env=None, here=False):
    """Run a command, and check its exit code unless that is None. `_annotated` says what it gives.

    With `here`, the command is one of our scripts, and runs in this process if it can.
    """
    command = list(map(str, command))
    environment = os.environ | (env or {})
    needs_start_up = any(name.startswith(_READ_AT_START_UP) for name in env or ())
    if here and not needs_start_up:
        done = in_process.run(command, folder, environment)
    else:
        if command[0].endswith(".py"):
            command.insert(0, sys.executable)
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", timeout=300
        )
    assert "Traceback" not in done.stderr, done.stderr
    assert code is None or done.returncode == code, done.stdout + done.stderr
    return _annotated(done)


def _annotated(done):
    """Take the example's banner off a finished process's output, and add these attributes.

    on_example: it had that banner. text: the output, free of wrapping and padding.
    problems: the lines of errors and warnings. ran: why each task ran, by name.
    """
    done.on_example = done.stdout.startswith(BANNER)
    if not done.stdout.startswith(f"{BANNER}\n#"):  # in a document, it is part of the text
        done.stdout = done.stdout.removeprefix(BANNER)
    done.text = " ".join(done.stdout.split())
    done.problems = []
    done.ran = {}
    for line in done.stderr.splitlines():
        if "error: " in line or "warning: " in line:
            done.problems.append(line)
        if line.startswith("ran "):
            tasks, _, why = line.removeprefix("ran ").partition(": ")
            done.ran |= dict.fromkeys(tasks.split(", "), why)
    return done


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def copy_clone(folder):
    """This project's files as they are now, without its history."""
    for name in git(CLONE, "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (CLONE / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CLONE / name, folder / name)
    return folder


def f1s(project, split="dev"):
    project.run("eval")
    report = project.report(f"eval-{split}")
    return [report[scope]["patches"]["f1"] for scope in ("headline", "headline_dated")]


def tree(folder):
    """Every file's content and modification time."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        path.relative_to(folder).as_posix(): (path.read_bytes(), path.stat().st_mtime_ns)
        for path in files
    }


class Project:
    def __init__(self, root):
        self.root = root
        self.cache = root / ".eval-results"

    def run(self, *arguments, code=0, env=None):
        return call([script("frameport-eval"), *arguments], self.root, code, env, here=True)

    def json(self, *arguments, code=0):
        """The result that a command prints for programs."""
        return json.loads(self.run(*arguments, "--format", "json", code=code).stdout)["result"]

    def doit_command(self, *arguments):
        return [script("doit"), "-f", CLONE / "dodo.py", *arguments, f"cache={self.cache}"]

    def doit(self, *arguments, code=0, env=None):
        return call(self.doit_command(*arguments), self.root, code, env, here=True)

    def old(self, *arguments, code=0):
        return call([script("eval-heuristics"), *arguments], self.root, code, here=True)

    def spy(self, *arguments, after="", then="", code=0):
        """Run a command, and `then` once the task `after` is done. Note which slow work it did."""
        done = call([SPY, after, then, *arguments], self.root, code)
        done.work = [
            line.removeprefix("spy: ")
            for line in done.stderr.splitlines()
            if line.startswith("spy: ")
        ]
        return done

    def start(self, *arguments, log):
        with open(log, "wb") as output:
            return psutil.Popen(
                [script("frameport-eval"), *map(str, arguments)],
                cwd=self.root,
                stdout=output,
                stderr=output,
            )

    def report(self, name="eval-all"):
        return json.loads((self.cache / "reports" / f"{name}.json").read_bytes())

    def game(self, package):
        return next(game for game in self.report()["games"] if game["package"] == package)

    def reports(self):
        """Each report's bytes, without the copies that are kept of edited ones."""
        files = tree(self.cache / "reports")
        return {name: content for name, (content, _) in files.items() if ".replaced-" not in name}

    def results(self, *settings):
        """The reports of eval and fit-report, from the cache as it is."""
        self.doit("eval", "fit-report", *settings)
        return self.reports()

    def fresh_results(self, *settings):
        """The same from an empty cache, leaving every input as it was."""
        other = Project(self.root)
        other.cache = self.root.with_name("empty-cache")
        shutil.rmtree(other.cache, ignore_errors=True)
        return other.results(*settings)

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def write(self, name, content):
        (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def replace(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new, 1))

    def commit(self, day="2026-12-01"):
        git(self.root, "add", "-A")
        git(self.root, "commit", "-q", "--allow-empty", "-m", f"Edit of {day}", day=day)

    def set_recipe(self, package, **keys):
        """Set some keys of a recipe, which is made if there is none."""
        entry = {"package": package, "title": package}
        if (self.root / recipe(package)).exists():
            entry = yaml.safe_load(self.read(recipe(package)))
        self.write(recipe(package), yaml.safe_dump(entry | keys))

    def change_rows(self, change, name="analyses.json"):
        rows = json.loads(self.read(name))
        change(rows)
        self.write(name, json.dumps(rows, indent=1))

    def add_game(self, package, like=DEV, **keys):
        """Add a recipe, and an analysis that is a copy of another game's."""

        def add_row(rows):
            rows[package] = {"analysis": rows[like]["analysis"] | {"package": package}}

        self.set_recipe(package, **keys)
        self.change_rows(add_row)

    def add_rule(self, body, name="probe"):
        """Add the patch `frame.<name>`, whose detect() has this body from line 8 of its file."""
        lines = [
            "import os, time",
            "from ..base import Patch, Suggestion",
            "",
            "class New(Patch):",
            f'    id = "frame.{name}"',
            "",
            "    def detect(self, a):",
            *(f"        {line}" for line in body.split("\n")),
        ]
        self.write(f"src/frameport/patches/frame/{name}.py", "\n".join(lines) + "\n")

    def log_calls(self):
        """Make the example log its import and each suggest() to calls.log, as the stand-in does."""
        init = "src/frameport/__init__.py"
        log = str(self.root / "calls.log")
        logging = f"def log(call):\n    with open({log!r}, 'a') as file: print(call, file=file)\n"
        self.write(init, f"{self.read(init)}{logging}log('import')\n")
        start = "    recipe = Recipe(a.package)\n"
        self.replace(ENGINE, start, f"    __import__('frameport').log('suggest')\n{start}")
        self.write("calls.log", "")

    def calls(self):
        """The kinds of call that have been logged since this was last asked."""
        logged = [line.split()[0] for line in self.read("calls.log").splitlines()]
        self.write("calls.log", "")
        return logged


def recipe(package):
    return f"catalog/games/{package}.yaml"
