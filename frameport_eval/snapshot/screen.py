"""What `snapshot` says about the file that it has written."""

from collections.abc import Iterator

from frameport_eval.core.errors import Problem
from frameport_eval.core.wording import clip, count, join_limited

from .model import Written
from .paths import Portable

_MOST_NAMES = 10  # games or paths in one line
_LONGEST_PATH = 200  # characters


def change_lines(written: Written, changed: int, is_adding: bool) -> Iterator[str]:
    """Say what became of the file's rows.

    `changed` is the number of old rows that were replaced, or that only lost their local paths.
    """
    replaced = written["replaced"]
    if is_adding:
        yield _count_and_names("Added", written["added"])
        yield _count_and_names("Replaced", replaced)
    elif replaced:
        yield f"Replaced {count(len(replaced), 'row')}."
    if written["kept"]:
        yield f"Kept {len(written['kept'])} that the new analysis does not beat."
    if carried_over := written["carried_over"]:
        names = join_limited(carried_over, _MOST_NAMES)
        yield f"Kept {count(len(carried_over), 'game')} with no new analysis: {names}."
        yield f"For a fresh start, delete {written['file']} first."
    if changed > len(replaced):
        yield f"Took the local paths out of {count(changed - len(replaced), 'earlier row')}."
    if written["backup"]:
        yield f"The earlier snapshot is kept as {written['backup']}."


def _count_and_names(verb: str, packages: list[str]) -> str:
    if not packages:
        return f"{verb} 0."
    return f"{verb} {len(packages)}: {', '.join(packages)}."


def path_problems(portable: Portable, file: str) -> Iterator[Problem]:
    """Yield a warning for each row that keeps a local path, and a note on the untested rows."""
    for package, texts in portable.kept.items():
        paths = join_limited([clip(text, _LONGEST_PATH) for text in texts], _MOST_NAMES)
        cause = f"{package} keeps a local path, since a rule's answer depends on it ({paths})"
        hint = "fix the rule before you share this file"
        yield Problem("warning", "local-paths", cause, hint, file)
    if portable.untested:
        analyses = count(len(portable.untested), "analysis", "analyses")
        cause = f"paths were cut in {analyses}, with no test that the rules do without them"
        hint = "set checkout to one whose rules run"
        yield Problem("note", "local-paths", cause, hint, file)
