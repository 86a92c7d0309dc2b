"""`check --push`: git's pre-push hook. It runs `check` once for each branch that is pushed."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..inputs import pushes
from ..render.output import Printout, Result, compose
from ..schema.errors import Problem, error
from ..settings.options import Settings
from ..system.git import Git, forget_other_repository
from ..tasks import runner
from ..tasks.session import Session
from . import graph


def check_push(settings: Settings, notes: Sequence[Problem]) -> Iterator[Printout]:
    for name in ("against", "head"):
        if name in settings.given:
            raise error(f"--push finds the revisions by itself, so --{name} cannot go with it", f"leave out --{name}")
    if settings.built_in:
        raise error("not a FramePort checkout", "run the hook in one, or name it with --checkout DIR", settings.folder)
    forget_other_repository()
    git = Git(settings.checkout)
    remote = pushes.Remote(os.environ.get("PRE_COMMIT_REMOTE_NAME") or settings.remote, settings.url)
    branches = list(pushes.branches(git, remote, _updates()))
    if not branches:
        runner.set_output(settings)
        data = {"passed": True, "worse": []}
        yield compose({"check": Result("Check passed. No branch with FramePort's source is pushed.\n", data)}, notes)
    for branch in branches:
        judged = replace(
            settings,
            head=branch.tip,
            against=branch.against,
            given={**settings.given, "against": branch.against},
            pushed=branch.name,
            replaces_tip=branch.replaces_tip,
            quiet=not settings.verbose,
        )
        yield runner.run(Session(judged), graph.creators("check"), ["check"], notes)


def _updates() -> list[pushes.Update]:
    """pre-commit reads git's lines itself, and passes the first one on in the environment."""
    tip = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH")
    if tip:
        ref = os.environ.get("PRE_COMMIT_REMOTE_BRANCH") or f"{pushes.BRANCHES}{tip}"
        return [pushes.Update(tip, ref, os.environ.get("PRE_COMMIT_FROM_REF") or pushes.NO_COMMIT)]
    if sys.stdin is None or sys.stdin.isatty():
        raise error(
            "--push reads git's lines from standard input", "to try it by hand, use --head HEAD --against @{upstream}"
        )
    return pushes.parse(os.fsdecode(sys.stdin.buffer.read()))
