"""Finding the oldest release that accepts a recipe, with no process."""

import pytest

from frameport_eval.gate.releases.oldest import Oldest, oldest_accepting, shut_out
from frameport_eval.gate.releases.refusals import release_cache_key

TAGS = [f"v{number}" for number in range(29)]
RECIPE = "title: A\nframe: [x, y]\nadapter: {scale: 1}\nmin_app: '0.1'\n"


def search(silent, first, guess=None):
    """The answer, and the tags that were asked.

    The oldest `silent` releases cannot say, and those from the index `first` on accept the recipe.
    """
    asked = []

    def refusal(tag):
        asked.append(tag)
        if TAGS.index(tag) < silent:
            return None
        return f"{tag} refuses" if TAGS.index(tag) < first else ""

    return oldest_accepting(TAGS, refusal, guess), asked


@pytest.mark.parametrize("silent", [0, 5])
def test_bisection_finds_the_oldest_in_few_questions(silent):
    for first in range(silent, len(TAGS) + 1):
        tag = TAGS[first] if first < len(TAGS) else None
        refusal = f"v{first - 1} refuses" if first > silent else ""
        oldest, asked = search(silent, first)
        assert oldest == Oldest(tag, refusal)
        assert len(set(asked)) == len(asked)
        assert len(asked) <= 7 + silent

        oldest, asked = search(silent, first, guess=tag)
        assert oldest == Oldest(tag, refusal)
        assert len(asked) <= 3 + silent


def test_there_is_no_answer_if_no_release_can_say():
    assert oldest_accepting(TAGS, lambda _: None) is None


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (Oldest("v3", ""), Oldest("v5", ""), ["v3", "v4"]),
        (Oldest("v27", ""), Oldest(None, "no"), ["v27", "v28"]),
        (Oldest("v5", ""), Oldest("v3", ""), []),
        (None, Oldest("v3", ""), []),
    ],
)
def test_who_is_shut_out(before, after, expected):
    assert shut_out(TAGS, before, after) == expected


def test_recipes_that_differ_only_in_order_and_values_share_their_answers():
    alike = "min_app: '0.1'\ntitle: B\nframe: [y, x]\nadapter: {scale: 2}\n"
    assert release_cache_key(alike) == release_cache_key(RECIPE)


@pytest.mark.parametrize(
    ("old", "new"), [("title", "notes"), ("y]", "z]"), ("scale", "other"), ("0.1", "0.2")]
)
def test_another_key_id_or_min_app_gets_its_own_answers(old, new):
    assert release_cache_key(RECIPE.replace(old, new)) != release_cache_key(RECIPE)
