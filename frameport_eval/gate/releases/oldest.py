"""Which releases accept a recipe, from as few questions as can be."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

# Asks the release with a tag why it refuses the recipe: "" if it does not, None if it cannot say.
Refusal = Callable[[str], str | None]


class Oldest(NamedTuple):
    """The oldest release that accepts a recipe."""

    tag: str | None  # None if the newest release that can say refuses it
    refusal: str  # why the release before `tag` refuses it, or the newest if `tag` is None


def oldest_accepting(
    tags: Sequence[str], refusal: Refusal, guess: str | None = None
) -> Oldest | None:
    """Find the oldest release that accepts a recipe, or return None if no release can say.

    It bisects `tags`, which are oldest first: a release is taken to accept whatever the one before
    it did. Most edits leave the answer as it was, so a `guess` is tried first.
    """
    likely = _likely_tags(tags, guess)
    candidates = list(tags)
    oldest = None
    last_refusal = ""
    while candidates:
        index = _next_to_ask(candidates, likely)
        reason = refusal(candidates[index])
        if reason is None:
            del candidates[index]
        elif reason:
            last_refusal = reason
            candidates = candidates[index + 1 :]
        else:
            oldest = candidates[index]
            candidates = candidates[:index]
    if oldest is None and not last_refusal:
        return None
    return Oldest(oldest, last_refusal)


def _likely_tags(tags: Sequence[str], guess: str | None) -> list[str]:
    """List the tags to ask first: the newest, the guess and its predecessor, and the oldest."""
    likely = [tags[-1]]
    if guess is not None and guess in tags[1:]:
        likely += [guess, tags[tags.index(guess) - 1]]
    return [*likely, tags[0]]


def _next_to_ask(candidates: Sequence[str], likely: Sequence[str]) -> int:
    """Return the index of the first likely tag that is still a candidate, or else the middle."""
    for tag in likely:
        if tag in candidates:
            return candidates.index(tag)
    return len(candidates) // 2


def shut_out(tags: Sequence[str], before: Oldest | None, after: Oldest) -> list[str]:
    """List the releases that could use a recipe before an edit, and no longer can."""
    if not before or not before.tag:
        return []
    start = tags.index(before.tag)
    end = tags.index(after.tag) if after.tag else len(tags)
    return list(tags[start:end])
