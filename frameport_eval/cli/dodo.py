"""The graph for `doit` in a clone."""

import os
import re
import sys
from pathlib import Path
from typing import Any

from ..errors import error
from ..settings import resolve
from .process import starting


def load(dodo_file: str) -> dict[str, Any]:
    with starting():
        from ..graph import plan, tasks  # once Ctrl-C is taken care of

        # doit hands out `name=value` arguments only one by one, which would let a misspelt name pass.
        given = dict(word.split("=", 1) for word in sys.argv[1:] if "=" in word and not word.startswith("-"))
        tidying = bool({"clean", "forget"} & set(sys.argv))
        if not tidying and any(re.match(r"-[acs]*n|--proc", word) for word in sys.argv[1:]):
            raise error("doit -n is not supported, since the steps share one engine and one lock", "use jobs=N")
        # doit has moved to the dodo file's folder, unless -d chose one. Paths count from where the user is.
        clone = Path(dodo_file).resolve().parent
        if Path.cwd() == clone:
            os.chdir(tasks.initial_folder())
        settings = resolve(given, Path.cwd(), clone / "cache")
        return tasks.namespace(settings, *plan.plan(settings), tidying)
