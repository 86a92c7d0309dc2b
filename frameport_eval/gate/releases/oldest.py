"""Which releases accept a recipe, from as few questions as can be."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

# A tag -> why it refuses the recipe: nothing if it does not, None if it cannot say.
Refusal = Callable[[str], str | None]


class Oldest(NamedTuple):
    tag: str | None  # None if the newest release that can say refuses it
    refusal: str  # of the release before that, or of the newest


def oldest_accepting(
    tags: Sequence[str], refusal: Refusal, guess: str | None = None
) -> Oldest | None:
    """Find the oldest release that accepts a recipe, or return None if no release can say.

    It bisects `tags`, which are oldest first: a release is taken to accept whatever the one before it did. Most edits
    leave the answer as it was, so a `guess` is tried first.
    """
    untried = list(tags)
    oldest = None
    why = None
    first = [guess, tags[tags.index(guess) - 1]] if guess in tags[1:] else [guess]
    preferred = [tags[-1], *first, tags[0]]
    while untried:
        tag = next((one for one in preferred if one in untried), untried[len(untried) // 2])
        index = untried.index(tag)
        said = refusal(tag)
        if said is None:
            del untried[index]
        elif said:
            why = said
            untried = untried[index + 1 :]
        else:
            oldest = tag
            untried = untried[:index]
    return None if oldest is None and why is None else Oldest(oldest, why or "")


def shut_out(tags: Sequence[str], before: Oldest | None, after: Oldest) -> list[str]:
    """List the releases that could use a recipe before an edit, and no longer can."""
    if not before or not before.tag:
        return []
    return list(tags[tags.index(before.tag) : tags.index(after.tag) if after.tag else None])
