"""A diff, for the terminal and for a pull request comment."""

import sys
from collections.abc import Iterator

from frameport_eval.core.output.blocks import Block, Line, Styled
from frameport_eval.core.output.brief import Brief
from frameport_eval.core.records import Head
from frameport_eval.core.wording import commit_text, join_limited
from frameport_eval.gate import code_wording, wording

from . import players_screen, release_screen, scores_screen
from .model import Diff


def brief(diff: Diff, report: str) -> Brief:
    """Return how `--brief` shortens the diff: it takes failing recipes first.

    `report` is the path of the full JSON. The diff's other lists already start with what matters.
    """
    failing = set()
    for finding in diff["worse"]:
        if not finding["allowed"]:
            failing.update(finding["packages"])
    recipes = sorted(diff["recipes"], key=lambda recipe: recipe["package"] not in failing)
    return Brief(report, {"recipes": recipes})


def is_clean(diff: Diff) -> bool:
    """Whether something was compared, and no build, recipe, analysis or score differs."""
    builds = diff["builds"]
    if diff["base"] is None or builds["unknown"]:
        return False
    differences = [
        diff["players"],
        diff["worse"],
        diff["recipes"],
        diff["analyses"],
        diff["contradictions"],
        diff["games"],
        diff["silenced_rules"],
        diff["holdout"]["touched"],
        diff["added"]["games"],
        diff["removed"]["games"],
        diff["own_games"] != diff["overall"],
        builds["mended"],
        builds["rebuilds"],
        builds["sketch_rebuilds"],
    ]
    return not any(differences)


def clean_screen(diff: Diff) -> Iterator[Block]:
    """Yield the few lines that stand for a diff which `is_clean`."""
    yield from code_wording.update_lines(diff["code"], verbose=False)
    yield Line(Styled(_clean_headline(diff), "bold"), wrap=False)
    yield from code_wording.unexercised_lines(diff["code"], verbose=False)
    yield wording.coverage_line(diff["coverage"])


def _clean_headline(diff: Diff) -> str:
    """Say that the builds, and any scores, are the same as at the base."""
    assert diff["base"]
    players = players_screen.headline(diff).text.removesuffix(".")
    scores = "scores" if diff["split"] == "all" else f"{diff['split']} scores"
    as_before = f"as at {diff['base']['commit'][:8]}"
    if diff["scored"] and diff["code"]["updates"]:
        return f"{players}. The same {scores} {as_before}."
    if diff["scored"]:
        return f"{players}, and the same {scores}, {as_before}."
    if diff["code"]["updates"]:
        return f"{players}. All else is {as_before}."
    return f"{players}, {as_before}."


def document(diff: Diff, limit: int) -> Iterator[Block]:
    """Yield the whole diff, with at most `limit` rows in a table."""
    if diff["release"]:
        yield from release_screen.document(diff, diff["release"])
        return
    yield from _summary(diff, limit)
    yield from players_screen.section(diff, limit)
    if diff["scored"] and diff["base"]:
        yield from scores_screen.section(diff, limit)
    if diff["unreadable_at_base"]:
        names = join_limited(diff["unreadable_at_base"], limit)
        yield Line(f"Unreadable at the base, and so counted as added: {names}.")


def _summary(diff: Diff, limit: int) -> Iterator[Block]:
    """Yield the lines above the tables: what changed, what that covers, and the two sides."""
    verbose = limit == sys.maxsize
    yield from code_wording.update_lines(diff["code"], verbose)
    yield Line(players_screen.headline(diff))
    if diff["scored"]:
        yield Line(scores_screen.headline(diff), wrap=False)
    yield from wording.silenced_line(diff["silenced_rules"])
    yield from code_wording.unexercised_lines(diff["code"], verbose)
    yield from scores_screen.broken_line(diff["games"], limit)
    yield wording.coverage_line(diff["coverage"])
    if diff["base"]:
        yield Line(Styled(f"From {commit_text(diff['base'])}.", "dim"))
    yield Line(Styled(f"To {_head_text(diff['head'])}.", "dim"))


def _head_text(head: Head) -> str:
    if not head["commit"]:
        return "the working tree, which has no commit yet"
    if head["dirty"]:
        return f"{commit_text(head)}, with uncommitted edits"
    return commit_text(head)
