"""Which released apps would use an edited recipe, and what the newest one's players then get."""

import pytest
from gating import SCALED, commit, failing, rescale
from helpers import DEV, SETTINGS_RULES, git, slow

from frameport_eval.gate.releases.oldest import Oldest, oldest_accepting, shut_out
from frameport_eval.gate.releases.refusals import release_cache_key
from frameport_eval.gate.verdict.released import loses_kept_part

CATALOG = "src/frameport/recommend/catalog.py"
LATER = "2026-11-04"  # than any recipe of the example
TAGS = [f"v{number}" for number in range(29)]


def releases(project):
    return {recipe["package"]: recipe["releases"] for recipe in project.json("diff")["recipes"]}


def test_the_oldest_release_and_those_that_an_edit_shuts_out(project):
    project.set_recipe("org.example.plain")
    project.set_recipe("org.example.versioned", min_app="0.2.0")
    project.set_recipe("org.example.newest", frame=["frame.stable_android_id"])
    project.set_recipe(DEV, frame=["frame.unity_multipass"])
    found = releases(project)
    needs = {package: row.pop("needs") for package, row in found.items()}
    assert found == {
        "org.example.plain": {"oldest": "v0.1.0", "refusal": "", "shut_out": []},
        "org.example.versioned": {"oldest": "v0.2.0", "refusal": "", "shut_out": []},
        "org.example.newest": {
            "oldest": None,
            "refusal": "frame.stable_android_id is unknown",
            "shut_out": [],
        },
        DEV: {"oldest": "v0.3.0", "refusal": "", "shut_out": ["v0.1.0", "v0.2.0"]},
    }
    assert (
        needs["org.example.versioned"] == "it needs version 0.2.0"
        and not needs["org.example.plain"]
    )
    project.set_recipe("org.example.plain", origin="user")
    text = project.run("diff").text
    assert "the newest's loader skips it" in text and "waits for the next release" in text
    assert (
        "v0.3.0 (before it: frame.unity_multipass is unknown); SHUTS OUT v0.1.0 to v0.2.0, which could use"
        in text
    )


@slow
def test_tags_go_by_version_and_only_diff_asks_the_older_ones_about_new_words(project, tmp_path):
    log = tmp_path / "asked"
    whole = project.read(CATALOG)
    project.replace(CATALOG, "def unusable_reason", "def other")
    git(project.root, "tag", "v0.0.1", commit(project))
    project.write(CATALOG, whole)
    project.replace(
        CATALOG, "    needed, own = ", f"    open({str(log)!r}, 'a').write('x')\n    needed, own = "
    )
    git(project.root, "tag", "-am", "Release", "v0.9.0", commit(project))
    project.write(CATALOG, whole)
    git(project.root, "tag", "v0.10.0", commit(project))
    git(project.root, "tag", "vendor-drop")
    git(project.root, "tag", "-d", "v0.2.0", "v0.3.0")

    project.set_recipe("org.example.new", frame=["frame.unity_multipass"], adapter={"scale": 0.8})
    assert (
        project.json("check", "--against", "HEAD")["coverage"]["release"] == "v0.10.0"
        and not log.exists()
    )
    for keys, asked in (
        ({}, "x"),
        ({"adapter": {"scale": 0.9}, "title": "New"}, "x"),
        ({"min_app": "0.1"}, "xx"),
    ):
        project.set_recipe("org.example.new", **keys)
        assert (
            releases(project)["org.example.new"]["oldest"] == "v0.9.0" and log.read_text() == asked
        )
    git(project.root, "tag", "-d", "v0.1.0", "v0.9.0", "v0.10.0")
    assert (
        releases(project) == {"org.example.new": None}
        and "no release can say" in project.run("diff").text
    )


@pytest.mark.parametrize("silent", [0, 5])
def test_bisection_finds_the_oldest_in_few_questions(silent):
    """The first `silent` releases cannot say."""
    for first in range(silent, len(TAGS) + 1):
        asked = []

        def refusal(tag, first=first, asked=asked):
            asked.append(tag)
            if TAGS.index(tag) < silent:
                return None
            return f"{tag} refuses" if TAGS.index(tag) < first else ""

        expected = Oldest([*TAGS, None][first], f"v{first - 1} refuses" if first > silent else "")
        assert oldest_accepting(TAGS, refusal) == expected
        assert len(set(asked)) == len(asked) <= 7 + silent
        asked.clear()
        assert oldest_accepting(TAGS, refusal, guess=expected.tag) == expected
        assert len(asked) <= 3 + silent
    assert oldest_accepting(TAGS, lambda _: None) is None


def test_who_is_shut_out():
    assert shut_out(TAGS, Oldest("v3", ""), Oldest("v5", "")) == ["v3", "v4"]
    assert shut_out(TAGS, Oldest("v27", ""), Oldest(None, "no")) == ["v27", "v28"]
    assert (
        shut_out(TAGS, Oldest("v5", ""), Oldest("v3", ""))
        == shut_out(TAGS, None, Oldest("v3", ""))
        == []
    )


def test_an_answer_is_remembered_by_keys_ids_and_min_app():
    text = "title: A\nframe: [x, y]\nadapter: {scale: 1}\nmin_app: '0.1'\n"
    assert release_cache_key(text) == release_cache_key(
        "min_app: '0.1'\ntitle: B\nframe: [y, x]\nadapter: {scale: 2}\n"
    )
    for old, new in (("title", "notes"), ("y]", "z]"), ("scale", "other"), ("0.1", "0.2")):
        assert release_cache_key(text.replace(old, new)) != release_cache_key(text)


def test_a_value_that_crashes_the_newest_release_fails_always_unless_it_waits(project):
    whole = project.read(SETTINGS_RULES)
    fault = "    if received['scale'] == 0.5:\n        raise ValueError('too small')\n"
    project.replace(SETTINGS_RULES, "    return received\n", f"{fault}    return received\n")
    git(project.root, "tag", "v0.4.0", commit(project))
    project.write(SETTINGS_RULES, whole)
    rescale(project, 0.5, updated=LATER)
    done = project.run("check", "--against", "HEAD", "--allow", f"{SCALED},adapter.scale", code=1)
    assert (
        "- on v0.4.0, the engine raises for 1 game, in the install step (ValueError: too small at src/"
        in done.text
    )
    assert "after the next release" in done.text and "Eval-Allow" not in done.text
    project.set_recipe(SCALED, min_app="0.5.0")
    assert project.json("check", "--against", "HEAD", "--allow", SCALED)["coverage"]["waiting"] == [
        SCALED
    ]


def test_a_date_that_goes_back_fails_if_players_miss_a_change(project):
    project.set_recipe(SCALED, notes="Only prose.", verified={"date": "2026-10-01"})
    project.set_recipe(DEV, frame=["frame.unity_multipass"], verified={"date": "2026-10-01"})
    result = project.json("check", "--against", "HEAD", code=1)
    assert [
        (one["type"], one["release"], one["item"], one["packages"]) for one in result["worse"]
    ] == [("release misses the edit", "v0.3.0", "frame.unity_multipass", [DEV])]
    assert [row["newest"] for row in project.json("diff")["recipes"]] == ["older", "older"]


def test_a_fix_that_moves_into_a_rule_fails_though_it_is_dated(project):
    rule = f"""
    def detect(self, a):
        return Suggestion("Smoother.", {{"value": 0.8}}) if a.package == {SCALED!r} else None
"""
    project.replace(SETTINGS_RULES, "2.0, 0.1)\n", f"2.0, 0.1)\n{rule}")
    project.set_recipe(SCALED, adapter={}, updated=LATER)
    done = project.run("check", "--against", "HEAD", code=1)
    assert (
        f"- on v0.3.0, 1 game loses adapter.scale, though today's code keeps it as it was: {SCALED}"
        in done.text
    )
    assert "leave the fix in the recipe" in done.text and done.text.endswith(
        f"Eval-Allow: {SCALED}"
    )

    project.set_recipe(SCALED, min_app="0.4.0")  # so its players keep the earlier text
    result = project.json("check", "--against", "HEAD")
    assert not failing(result) and result["coverage"]["waiting"] == [SCALED]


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


@slow
def test_a_release_that_takes_no_downloads_is_asked_what_it_can_answer(project, tmp_path):
    def coverage(tag):
        git(project.root, "tag", tag, commit(project))
        project.set_recipe(DEV, min_app=tag.removeprefix("v"))
        return project.json("check", "--against", "HEAD")["coverage"]

    theirs = tmp_path / "app" / "catalog-github.json"
    project.write(theirs, "the user's own")
    project.replace(
        "src/frameport/core/cache.py", 'home() / "cache"', f"Path({str(theirs.parent)!r})"
    )
    assert "v0.4.0 has no way to take a download" in coverage("v0.4.0")["text"]
    assert list(theirs.parent.iterdir()) == [theirs] and theirs.read_text() == "the user's own"

    git(project.root, "checkout", "v0.3.0", "--", "src/frameport/core/cache.py")
    project.replace(CATALOG, "in _downloads():", "in ():")
    found = coverage("v0.5.0")
    assert found["limits"] == [
        "v0.5.0 has no way to take a download, so it was only asked whether it accepts them"
    ]
    assert found["waiting"] == [DEV]
    project.replace(CATALOG, "def unusable_reason", "def other")
    assert "v0.6.0 has no way to take a download, and cannot say" in coverage("v0.6.0")["text"]


def test_players_have_no_pre_release_and_no_release_that_goes_out_with_the_push(project):
    start = commit(project)
    git(project.root, "tag", "v1.4.0rc1")
    git(project.root, "tag", "v1.4.0.dev2")
    rescale(project, updated="2026-12-01")
    git(project.root, "tag", "v1.4.0", commit(project))
    for side in ([], ["--head", "HEAD"]):
        assert (
            project.json("check", "--against", start, *side, code=1)["coverage"]["release"]
            == "v0.3.0"
        )
    rescale(project, 1.1, updated="2026-12-02")
    assert project.json("check", "--against", "HEAD", code=1)["coverage"]["release"] == "v1.4.0"


def test_a_download_that_stops_the_whole_catalog_is_reported_for_every_game(project):
    whole = project.read(CATALOG)
    project.replace(
        CATALOG, "in _downloads():\n", "in _downloads():\n            assert 'boom' not in text\n"
    )
    git(project.root, "tag", "v0.4.0", commit(project))
    project.write(CATALOG, whole)
    project.set_recipe(DEV, notes="boom")
    text = project.run("check", "--against", "HEAD", code=1).text
    assert (
        f"the engine raises for 43 games, as the recipe of {DEV} stops its whole catalog from loading"
        in text
    )
