"""The tasks that write the example: into the cache, or as a copy to edit."""

import os
import shutil

from frameport_eval.core.errors import error
from frameport_eval.core.graph.commands import OUTPUT, Command, on_screen
from frameport_eval.core.graph.common_inputs import EXAMPLE_SNAPSHOT
from frameport_eval.core.graph.declare import ComputedInput, Job, Settings, TaskSpec, needs, task
from frameport_eval.core.graph.services import OUTPUT_FOLDER
from frameport_eval.core.output.blocks import Line
from frameport_eval.core.output.printing import Result
from frameport_eval.core.settings.project import example_catalog
from frameport_eval.core.system.files import as_json, remove_tree, shown

GIT_PROGRAM = ComputedInput("git", lambda session: bool(shutil.which("git")))


def task_example(settings: Settings) -> TaskSpec:
    """write a copy of the example to edit"""
    return task("example", write_copy, "dir", "clone", always=True)


def write_copy(job: Job) -> Result:
    from . import build

    if not (folder := job.settings.dir):
        hint = "run frameport-eval example DIR, or doit example dir=DIR"
        raise error("usage", "example needs a folder to write", hint)
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise error(
            "cannot-write", "this exists and is not an empty folder", "choose a new one", folder
        )
    build.write_copy(folder, as_json(build.snapshot_rows()), example_catalog(job.settings.clone))
    lines = (
        f"Wrote the example, with made-up games and rules, to {shown(folder)}.",
        "In that folder, run frameport-eval eval, edit a rule in src/frameport/patches, then run frameport-eval diff.",
    )
    return on_screen(
        (Line(line, wrap=False) for line in lines), {"folder": shown(folder)}
    )._replace(bare=True)


def task_example_checkout(settings: Settings) -> TaskSpec | None:
    """generate the example's checkout and snapshot"""
    if not settings.built_in:
        return None
    inputs = needs("checkout", GIT_PROGRAM, OUTPUT_FOLDER)
    return task(
        "_example",
        generate,
        inputs,
        targets=[EXAMPLE_SNAPSHOT],
        despite_errors=True,
        remembers=["example"],
    )


def generate(job: Job) -> None:
    from . import build

    remove_tree(job.settings.checkout)
    build.write_checkout(job.settings.checkout)
    job.get(OUTPUT_FOLDER)(job.settings.checkout)
    job.save(EXAMPLE_SNAPSHOT, as_json(build.snapshot_rows()))


COMMAND = Command("example", task_example, ("dir", *OUTPUT), positional=("dir",))
