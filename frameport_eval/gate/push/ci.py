"""`check --ci`: judging the event that started a job of GitHub Actions."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from frameport_eval.core.errors import Problem, error
from frameport_eval.core.git.client import Git
from frameport_eval.core.graph import runner
from frameport_eval.core.graph.declare import TaskCreator
from frameport_eval.core.graph.session import Session
from frameport_eval.core.output import markdown
from frameport_eval.core.output.blocks import Line
from frameport_eval.core.output.printing import Printout, problem_lines, request
from frameport_eval.core.settings.options import Settings
from frameport_eval.core.system.files import writing

from . import events
from .branches import branches_to_judge
from .hook import branch_settings, nothing_to_judge
from .remote import Remote


def check_event(
    initial: Settings, creators: Sequence[TaskCreator], notes: Sequence[Problem]
) -> Printout:
    """Run `check` on the event's commit. Put its verdict and a diff in the step's summary."""
    if initial.built_in:
        raise error("no-checkout", "not a FramePort checkout", "check it out first", initial.folder)
    remote = Remote(Git(initial.checkout), initial.remote)
    branches = branches_to_judge(remote, [events.as_update(remote)])
    if not branches:
        return nothing_to_judge(initial, notes)
    [branch] = branches
    request.branch = branch.name
    settings = branch_settings(initial, branch)
    printout, session = runner.run(Session(settings, ["check"]), creators, ["check"], notes)

    if summary_file := os.environ.get("GITHUB_STEP_SUMMARY"):
        was_judged = printout.code < 2  # 0 is a pass and 1 a failure; any higher is an error
        if was_judged:
            summary = _as_markdown(session, session.results["check"].text)
            summary += _diff_section(settings, branch.against, creators)
        else:
            summary = _as_markdown(session, "The commit could not be judged.")
        with writing(Path(summary_file)), open(summary_file, "ab") as file:
            file.write(summary)
    return printout


def _as_markdown(session: Session, verdict: str) -> bytes:
    """Render the run's errors and warnings, and then the verdict's screen."""
    lines = problem_lines(problem for problem in session.all_problems() if problem.level != "note")
    unwrapped = verdict.replace("\n  ", " ")  # a finding's wrapped lines belong to its bullet
    lines += unwrapped.splitlines()
    return markdown.render(map(Line, lines)).encode()


def _diff_section(settings: Settings, base: str, creators: Sequence[TaskCreator]) -> bytes:
    """Run `diff`, and return its report after a dividing line. Return nothing if it fails."""
    settings = replace(settings, base=base, given={**settings.given, "base": base})
    printout = runner.run(Session(settings, ["diff"]), creators, ["diff"]).printout
    if printout.code:
        return b""
    return b"\n---\n\n" + (settings.cache / "reports" / "diff.md").read_bytes()
