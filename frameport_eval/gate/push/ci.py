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
from .branches import branches
from .hook import branch_settings, nothing_to_judge
from .remote import Remote


def check_event(
    first: Settings, creators: Sequence[TaskCreator], notes: Sequence[Problem]
) -> Printout:
    """Run `check` on the event's commit, and put its verdict and `diff`'s report in the step's summary."""
    if first.built_in:
        raise error("no-checkout", "not a FramePort checkout", "check it out first", first.folder)
    remote = Remote(Git(first.checkout), first.remote)
    pushed = branches(remote, [events.as_update(remote)])
    if not pushed:
        return nothing_to_judge(first, notes)
    [branch] = pushed
    request.branch = branch.name
    settings = branch_settings(first, branch)
    printout, session = runner.run(Session(settings, ["check"]), creators, ["check"], notes)
    if not (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        return printout
    lines = problem_lines(one for one in session.all_problems() if one.level != "note")
    verdict = (
        session.results["check"].text if printout.code < 2 else "The commit could not be judged."
    )
    lines += verdict.replace(
        "\n  ", " "
    ).splitlines()  # a finding's wrapped lines belong to its bullet
    text = markdown.render(map(Line, lines)).encode()
    for_diff = replace(
        settings, base=branch.against, given={**settings.given, "base": branch.against}
    )
    if (
        printout.code < 2
        and not runner.run(Session(for_diff, ["diff"]), creators, ["diff"]).printout.code
    ):
        text += b"\n---\n\n" + (settings.cache / "reports" / "diff.md").read_bytes()
    with writing(Path(summary)), open(summary, "ab") as file:
        file.write(text)
    return printout
