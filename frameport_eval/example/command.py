"""The tasks that write the example: into the cache, or as a copy to edit."""

import os
import shutil
from pathlib import Path

from frameport_eval.core.errors import error
from frameport_eval.core.graph.commands import OUTPUT, Command, on_screen
from frameport_eval.core.graph.common_inputs import EXAMPLE_SNAPSHOT
from frameport_eval.core.graph.declare import ComputedInput, Job, Settings, TaskSpec, needs, task
from frameport_eval.core.graph.services import OUTPUT_FOLDER
from frameport_eval.core.output.blocks import Line
from frameport_eval.core.output.printing import Result
from frameport_eval.core.settings.project import example_catalog
from frameport_eval.core.system.files import as_json, remove_tree, shown

IS_GIT_INSTALLED = ComputedInput("git", lambda session: bool(shutil.which("git")))


def task_example(settings: Settings) -> TaskSpec:
    """write a copy of the example to edit"""
    return task("example", write_copy, "dir", "clone", always=True)


def write_copy(job: Job) -> Result:
    from . import build

    folder = job.settings.dir
    if not folder:
        hint = "run frameport-eval example DIR, or doit example dir=DIR"
        raise error("usage", "example needs a folder to write", hint)
    if os.path.lexists(folder) and not _is_empty_folder(folder):
        cause = "this exists and is not an empty folder"
        raise error("cannot-write", cause, "choose a new one", folder)
    build.write_copy(folder, as_json(build.snapshot_rows()), example_catalog(job.settings.clone))
    wrote = f"Wrote the example, with made-up games and rules, to {shown(folder)}."
    next_steps = (
        "In that folder, run frameport-eval eval, edit a rule in src/frameport/patches, "
        "then run frameport-eval diff."
    )
    lines = [Line(wrote, wrap=False), Line(next_steps, wrap=False)]
    return on_screen(lines, {"folder": shown(folder)})._replace(bare=True)


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())


def task_example_checkout(settings: Settings) -> TaskSpec | None:
    """generate the example's checkout and snapshot"""
    if not settings.built_in:
        return None
    inputs = needs("checkout", IS_GIT_INSTALLED, OUTPUT_FOLDER)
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
    record_output_folder = job.get(OUTPUT_FOLDER)
    record_output_folder(job.settings.checkout)
    job.save(EXAMPLE_SNAPSHOT, as_json(build.snapshot_rows()))


COMMAND = Command("example", task_example, ("dir", *OUTPUT), positional=("dir",))
