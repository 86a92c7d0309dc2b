"""Which release is the newest, and what its players lose."""

import pytest
from gating import computed, tiny_clone
from helpers import git
from made_up import GAME, TODAY, build, checked, comparison, inputs, recipe, suggestion

from frameport_eval.core.git.client import Git
from frameport_eval.gate.releases.model import Download, Release
from frameport_eval.gate.releases.newest import newest_tag
from frameport_eval.gate.sides.spans import AGAINST_SPAN, RELEASE_TAGS
from frameport_eval.gate.verdict.released import loses_kept_part


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"against": "HEAD^"}, "v0.3.0"),
        ({"against": "HEAD^", "head": "HEAD"}, "v0.3.0"),
        ({"against": "HEAD"}, "v1.4.0"),
    ],
)
def test_players_have_no_pre_release_and_none_that_goes_out_with_the_push(
    tmp_path, given, expected
):
    clone = tiny_clone(tmp_path)
    git(clone.root, "tag", "v0.3.0", clone.old)
    git(clone.root, "tag", "v1.4.0rc1", clone.live)
    git(clone.root, "tag", "v1.4.0.dev2", clone.live)
    git(clone.root, "tag", "v1.4.0", clone.new)
    span = computed(clone, AGAINST_SPAN, **given)
    assert newest_tag(Git(clone.root), computed(clone, RELEASE_TAGS), span) == expected


def check_with(download, allow=()):
    """The result of `check` for an edit that leaves today's build, with frame.a, as it was."""
    old = inputs([recipe()], {GAME: suggestion()})
    new = inputs([recipe(updated=TODAY)], {GAME: suggestion()})
    builds = {GAME: build({"frame.a": {}})}
    compared = comparison(old, new, builds, builds, middle=builds)
    return checked(compared, allow, Release("v1", downloads={GAME: download}))


def test_nothing_excuses_a_download_that_crashes_the_release():
    crashed = build(crash="ValueError", crashed_while="installing")
    result = check_with(Download("taken", "", build(), crashed), allow=[GAME])
    [finding] = result["worse"]
    assert finding["type"] == "release crash"
    assert finding["release"] == "v1"
    assert finding["detail"] == "in the install step"
    assert not finding["allowed"]
    assert result["trailer"] == ""


@pytest.mark.parametrize(("edited", "missed"), [({}, []), ({"frame.a": {}}, ["frame.a"])])
def test_a_date_that_goes_back_fails_only_if_players_miss_a_change(edited, missed):
    result = check_with(Download("older", "", build(), build(), missed=build(edited)))
    findings = [(finding["type"], finding["item"]) for finding in result["worse"]]
    assert findings == [("release misses the edit", item) for item in missed]


@pytest.mark.parametrize(
    ("had", "has", "today", "expected"),
    [
        ({}, None, {}, True),
        ({}, None, {"mode": "new"}, True),
        ({}, None, None, False),
        ({"value": 0.8}, {"value": 1}, {"value": 0.8}, True),
        ({"value": 0.8}, {"value": 1}, {"value": 1}, False),
        ({"value": 0}, None, {"value": 1}, False),
        ({"env": {"A": "1"}}, None, {"env": {"A": "1", "B": "2"}}, True),
        ({"env": {"A": "1", "B": "2"}}, None, {"env": {"A": "1"}}, True),
        ({"env": {"A": "1", "B": "2"}}, {"env": {"A": "1"}}, {"env": {"A": "1", "C": "3"}}, False),
        ({"env": "A=1\nB=2"}, {"env": "B=2"}, {"env": "A=1\nC=3"}, True),
        ({"env": "A=1\nB=2"}, {"env": "B=2"}, {"env": "B=2\nC=3"}, False),
    ],
)
def test_players_lose_any_part_that_todays_build_keeps(had, has, today, expected):
    assert loses_kept_part(had, has, today) is expected
