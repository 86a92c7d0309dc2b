"""`example`: a copy of the example to edit."""

import os

from ..render.blocks import Line
from ..render.output import Result
from ..schema.errors import error
from ..settings.project import example_catalog
from ..system.files import as_json, shown
from ..tasks.declare import TaskDict, action, uses
from ..tasks.job import Job
from .common import OUTPUT, Command, on_screen


def task_example() -> TaskDict:
    """write a copy of the example to edit"""
    return {"actions": [action(write_copy)], **uses("dir", "clone", always=True)}


def write_copy(job: Job) -> Result:
    from ..example import build

    if not (folder := job.settings.dir):
        raise error(
            "usage", "example needs a folder to write", "run frameport-eval example DIR, or doit example dir=DIR"
        )
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise error("cannot-write", "this exists and is not an empty folder", "choose a new one", folder)
    build.write_copy(folder, as_json(build.snapshot_rows()), example_catalog(job.settings.clone))
    lines = (
        f"Wrote the example, with made-up games and rules, to {shown(folder)}.",
        "In that folder, run frameport-eval eval, edit a rule in src/frameport/patches, then run frameport-eval diff.",
    )
    return on_screen((Line(line, wrap=False) for line in lines), {"folder": shown(folder)})._replace(bare=True)


COMMAND = Command("example", task_example, ("dir", *OUTPUT), positional=("dir",))
