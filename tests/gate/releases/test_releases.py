"""Asking the example's real releases what they do with an edited recipe."""

from gating import SCALED, commit, failing_findings, rescale
from helpers import DEV, SETTINGS_RULES, git, slow

CATALOG = "src/frameport/recommend/catalog.py"
CACHE = "src/frameport/core/cache.py"
LATER = "2026-11-04"  # than any recipe of the example


def releases(project):
    return {recipe["package"]: recipe["releases"] for recipe in project.json("diff")["recipes"]}


def check(project, *arguments, code=0):
    return project.json("check", "--against", "HEAD", *arguments, code=code)


def release_with_edit(project, tag, file, old, new):
    """Tags a commit that has this edit, and takes the edit out of the work tree again."""
    unedited = project.read(file)
    project.replace(file, old, new)
    git(project.root, "tag", tag, commit(project))
    project.write(file, unedited)


def acceptance(oldest, needs="", refusal="", shut_out=()):
    return {"oldest": oldest, "refusal": refusal, "needs": needs, "shut_out": list(shut_out)}


def test_the_oldest_release_and_those_that_an_edit_shuts_out(project):
    project.set_recipe("org.example.plain")
    project.set_recipe("org.example.versioned", min_app="0.2.0")
    project.set_recipe("org.example.newest", frame=["frame.stable_android_id"])
    project.set_recipe(DEV, frame=["frame.unity_multipass"])
    assert releases(project) == {
        "org.example.plain": acceptance("v0.1.0"),
        "org.example.versioned": acceptance("v0.2.0", needs="it needs version 0.2.0"),
        "org.example.newest": acceptance(None, refusal="frame.stable_android_id is unknown"),
        DEV: acceptance(
            "v0.3.0", needs="frame.unity_multipass is unknown", shut_out=["v0.1.0", "v0.2.0"]
        ),
    }
    project.set_recipe("org.example.plain", origin="user")
    text = project.run("diff").text
    assert "the newest's loader skips it" in text
    assert "waits for the next release" in text
    oldest = "v0.3.0 (before it: frame.unity_multipass is unknown)"
    assert f"{oldest}; SHUTS OUT v0.1.0 to v0.2.0, which could use" in text


@slow
def test_tags_go_by_version_and_only_diff_asks_the_older_ones_about_new_words(project, tmp_path):
    new = "org.example.new"
    log = tmp_path / "asked"
    release_with_edit(project, "v0.0.1", CATALOG, "def unusable_reason", "def other")
    line = "    needed, own = "
    logging = f"    open({str(log)!r}, 'a').write('x')\n"
    release_with_edit(project, "v0.9.0", CATALOG, line, logging + line)
    git(project.root, "tag", "--force", "-am", "An annotated tag", "v0.9.0")
    git(project.root, "tag", "v0.10.0", commit(project))
    git(project.root, "tag", "vendor-drop")
    git(project.root, "tag", "-d", "v0.2.0", "v0.3.0")

    project.set_recipe(new, frame=["frame.unity_multipass"], adapter={"scale": 0.8})
    assert check(project)["coverage"]["release"] == "v0.10.0"
    assert not log.exists()
    for keys, asked in (
        ({}, "x"),
        ({"adapter": {"scale": 0.9}, "title": "New"}, "x"),
        ({"min_app": "0.1"}, "xx"),
    ):
        project.set_recipe(new, **keys)
        assert releases(project)[new]["oldest"] == "v0.9.0"
        assert log.read_text() == asked
    git(project.root, "tag", "-d", "v0.1.0", "v0.9.0", "v0.10.0")
    assert releases(project) == {new: None}
    assert "no release can say" in project.run("diff").text


@slow
def test_a_value_that_crashes_the_newest_release_fails_always_unless_it_waits(project):
    last_line = "    return received\n"
    fault = "    if received['scale'] == 0.5:\n        raise ValueError('too small')\n"
    release_with_edit(project, "v0.4.0", SETTINGS_RULES, last_line, fault + last_line)
    rescale(project, 0.5, updated=LATER)
    allow = f"{SCALED},adapter.scale"
    text = project.run("check", "--against", "HEAD", "--allow", allow, code=1).text
    crash = "in the install step (ValueError: too small at src/"
    assert f"- on v0.4.0, the engine raises for 1 game, {crash}" in text
    assert "after the next release" in text
    assert "Eval-Allow" not in text
    project.set_recipe(SCALED, min_app="0.5.0")
    assert check(project, "--allow", SCALED)["coverage"]["waiting"] == [SCALED]


def test_a_release_keeps_its_bundled_recipe_if_the_edits_date_is_older(project):
    project.set_recipe(SCALED, notes="Only prose.", verified={"date": "2026-10-01"})
    project.set_recipe(DEV, frame=["frame.unity_multipass"], verified={"date": "2026-10-01"})
    [finding] = check(project, code=1)["worse"]
    assert finding["type"] == "release misses the edit"
    assert finding["release"] == "v0.3.0"
    assert finding["item"] == "frame.unity_multipass"
    assert finding["packages"] == [DEV]
    assert [recipe["newest"] for recipe in project.json("diff")["recipes"]] == ["older", "older"]


@slow
def test_a_fix_that_moves_into_a_rule_fails_though_it_is_dated(project):
    rule = f"""
    def detect(self, a):
        return Suggestion("Smoother.", {{"value": 0.8}}) if a.package == {SCALED!r} else None
"""
    project.replace(SETTINGS_RULES, "2.0, 0.1)\n", f"2.0, 0.1)\n{rule}")
    project.set_recipe(SCALED, adapter={}, updated=LATER)
    text = project.run("check", "--against", "HEAD", code=1).text
    finding = "on v0.3.0, 1 game loses adapter.scale, though today's code keeps it as it was"
    assert f"- {finding}: {SCALED}" in text
    assert "leave the fix in the recipe" in text
    assert text.endswith(f"Eval-Allow: {SCALED}")

    project.set_recipe(SCALED, min_app="0.4.0")  # so its players keep the earlier text
    result = check(project)
    assert failing_findings(result) == []
    assert result["coverage"]["waiting"] == [SCALED]


@slow
def test_a_release_that_takes_no_downloads_is_asked_what_it_can_answer(project, tmp_path):
    def coverage_after_release(tag):
        git(project.root, "tag", tag, commit(project))
        project.set_recipe(DEV, min_app=tag.removeprefix("v"))
        return check(project)["coverage"]

    no_way = "has no way to take a download"
    theirs = tmp_path / "app" / "catalog-github.json"
    project.write(theirs, "the user's own")
    project.replace(CACHE, 'home() / "cache"', f"Path({str(theirs.parent)!r})")
    assert f"v0.4.0 {no_way}" in coverage_after_release("v0.4.0")["text"]
    assert list(theirs.parent.iterdir()) == [theirs]
    assert theirs.read_text() == "the user's own"

    git(project.root, "checkout", "v0.3.0", "--", CACHE)
    project.replace(CATALOG, "in _downloads():", "in ():")
    coverage = coverage_after_release("v0.5.0")
    assert coverage["limits"] == [f"v0.5.0 {no_way}, so it was only asked whether it accepts them"]
    assert coverage["waiting"] == [DEV]
    project.replace(CATALOG, "def unusable_reason", "def other")
    assert f"v0.6.0 {no_way}, and cannot say" in coverage_after_release("v0.6.0")["text"]


@slow
def test_a_download_that_stops_the_whole_catalog_is_reported_for_every_game(project):
    loop = "in _downloads():\n"
    fault = "            assert 'boom' not in text\n"
    release_with_edit(project, "v0.4.0", CATALOG, loop, loop + fault)
    project.set_recipe(DEV, notes="boom")
    [finding] = check(project, code=1)["worse"]
    assert finding["type"] == "release crash"
    assert finding["games"] == 43
    assert finding["detail"] == f"as the recipe of {DEV} stops its whole catalog from loading"
