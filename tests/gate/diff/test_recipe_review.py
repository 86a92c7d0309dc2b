"""What a reviewer is told of a recipe: its doubts and values, a rebuild's causes, and what a rule contradicts."""

from gating import SCALED, commit, failing
from helpers import DEV, MENDED_RULE, UNITY_RULES, WEAK_RULE, recipe

SKETCHED = "org.example.crossword_volcano"  # a Unity game's recipe with no analysis, which lists frame.unity_text_input
CORE_RULES = "src/frameport/patches/frame/core.py"
DOUBTFUL = {
    "org.example.scale": ({"adapter": {"scale": 0.2}}, "0.5 to 2"),
    "org.example.rate": ({"adapter": {"refresh_rate": 73}}, "72, 80, 90"),
    "org.example.alt": ({"use_alt": True}, "alt_overport"),
    "org.example.with-hyphen": ({}, "download"),
    "org.example.engine": (
        {"engine": "Unreal", "frame": ["frame.unity_no_msaa"]},
        "whose engine is Unreal",
    ),
}
SOUND = {
    "org.example.off_step": {"adapter": {"scale": 0.85}},
    "org.example.no_engine": {"frame": ["frame.unity_no_msaa"]},
    "org.example.needs_abis": {"engine": "Unity", "frame": ["frame.a32_bridge"]},
}


def test_a_doubt_is_a_note_and_fails_only_the_edit_that_brings_it_in(project):
    for package, (keys, _) in DOUBTFUL.items():
        project.set_recipe(package, **keys)
    for package, keys in SOUND.items():
        project.set_recipe(package, **keys)
    done = project.run("lint")
    assert done.stdout == "No errors or warnings in 49 recipes, but a note on 5 files.\n"
    lines = [line for line in done.stderr.splitlines() if not line.startswith("ran ")]
    for package, (_, words) in DOUBTFUL.items():
        [note] = (line for line in lines if f"{package}.yaml" in line)
        assert ": note: " in note and words in note
    assert not [line for line in lines for package in SOUND if package in line]

    worse = project.json("check", "--against", "HEAD", code=1)["worse"]
    assert sorted((one["type"], *one["packages"]) for one in worse) == sorted(
        ("doubt", one) for one in DOUBTFUL
    )
    commit(project)
    project.set_recipe("org.example.scale", frame=["frame.vrapi_bridge"])
    project.set_recipe("org.example.rate", adapter={"refresh_rate": 73, "scale": 0.2})
    [(kind, item)] = failing(project.json("check", "--against", "HEAD", code=1))
    assert kind == "doubt" and "scale" in item


def test_no_sound_reference_recipe_has_a_doubt(standin):
    standin.set_recipe("com.resolutiongames.demeo", adapter={"scale": 50})
    notes = (
        line
        for line in standin.run("lint").stderr.splitlines()
        if ".yaml:" in line and "cut short" not in line
    )
    real, made_up = sorted(notes, reverse=True)
    assert "demeo.yaml" in real and "note: adapter.scale is 50" in real
    assert "com.example.runtime_only.yaml" in made_up and "no alternate build" in made_up


def test_diff_shows_the_values(project):
    project.set_recipe(
        "org.example.new", status="works", frame=["frame.vrapi_bridge"], adapter={"scale": 0.7}
    )
    project.set_recipe(DEV, adapter={"scale": 1.5})
    project.set_recipe(SCALED, adapter={}, updated="2026-12-01")
    text = project.run("diff", env={"COLUMNS": "200"}).text
    assert (
        "org.example.new added, no analysis: status works, frame.vrapi_bridge, adapter.scale = 0.7"
        in text
    )
    assert (
        "adapter.scale gained (1.5) recipe" in text
        and "adapter.scale LOST (was 0.8) recipe" in text
    )


def test_diff_says_that_a_share_replaced_a_file_and_what_vanished(project):
    shared = "title: Iron Meadow\nstatus: works\nverified: {date: '2026-12-01', issue: 7}\n"
    project.write(recipe(SCALED), f"package: {SCALED}\n{shared}")
    [row] = project.json("diff")["recipes"]
    assert row["share"] and "adapter" in row["vanished"]
    assert "replaced by a share; no longer has" in project.run("diff", env={"COLUMNS": "200"}).text


def test_each_cause_of_a_rebuild_has_its_games(project):
    project.replace(CORE_RULES, '"frame.adapter"\n', '"frame.adapter"\n    revision = 2\n')
    project.replace(
        UNITY_RULES, '"frame.unity_no_msaa"\n', '"frame.unity_no_msaa"\n    revision = 3\n'
    )
    project.replace(UNITY_RULES, 'if a.engine == "Unity":', "if False:")
    diff = project.json("diff", "--split", "all")
    causes = {row["cause"]: row["packages"] for row in diff["rebuild_causes"]}
    assert "org.example.tin_comet_rally" in causes["frame.unity_no_msaa: revision 1 to 3"]
    assert causes["frame.unity_text_input: lost"] == ["org.example.lemon_orbit"]
    assert (
        len({package for packages in causes.values() for package in packages})
        == diff["builds"]["rebuilds"]
    )
    assert (
        "frame.adapter: revision 1 to 2. 36 games have it. 36 are offered"
        in project.run("diff").text
    )


def test_only_a_rule_that_certainly_contradicts_an_unanalysed_recipe_is_named(project):
    project.set_recipe(SKETCHED, frame_remove=["frame.unity_multipass", "frame.unity_no_msaa"])
    commit(project)
    project.replace(UNITY_RULES, 'if a.extra.get("multiview")', 'if a.xr == "OpenXR"')
    project.replace(UNITY_RULES, ">= 4", ">= 0")  # fires too, but for want of a fact
    text_input = '    id = "frame.unity_text_input"\n'
    project.replace(
        UNITY_RULES,
        text_input,
        f"{text_input}\n    def applies(self, a):\n        return a.xr == 'VrApi'\n",
    )
    assert project.json("diff")["contradictions"] == [
        {"patch": "frame.unity_multipass", "how": "fires", "packages": [SKETCHED]},
        {"patch": "frame.unity_text_input", "how": "does not apply", "packages": [SKETCHED]},
    ]
    assert (
        f"no longer applies to 1 game whose recipe lists it: {SKETCHED}" in project.run("diff").text
    )


def test_a_share_that_wipes_a_recipes_notes_passes_with_a_line(project):
    project.set_recipe(
        DEV, notes="The window freezes the hands, so leave it off. " * 3, details="Tried twice."
    )
    project.commit()
    shared = {"date": "2026-12-02", "issue": 77}
    project.set_recipe(DEV, notes="Works!", details="Tried twice. And again.", verified=shared)
    assert project.json("check", "--against", "HEAD")["wiped_notes"] == {DEV: ["notes"]}
    assert f"what was written about {DEV} (notes)" in project.run("check", "--against", "HEAD").text


def test_a_recipe_edit_gets_no_score_tables_and_a_rule_edit_says_each_change_once(project):
    project.set_recipe(DEV, frame=["frame.unity_text_input"])
    assert "How the rules score" not in project.run("diff").text
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    lines = project.run("diff").stdout.splitlines()
    assert (
        sum(line.startswith("frame.unity_text_input") and "fixed:" in line for line in lines) == 1
    )
