"""A doubt about a recipe is a note of `lint`, and fails `check` only when an edit brings it in."""

from gating import commit, failing
from helpers import slow

pytestmark = slow  # the checkout's own code says what is doubtful

# A recipe's keys, and some words of its note.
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
        [note] = [line for line in lines if f"{package}.yaml" in line]
        assert ": note: " in note
        assert words in note
    for package in SOUND:
        assert package not in " ".join(lines)

    worse = project.json("check", "--against", "HEAD", code=1)["worse"]
    assert {finding["type"] for finding in worse} == {"doubt"}
    assert sorted(finding["packages"] for finding in worse) == [[one] for one in sorted(DOUBTFUL)]

    commit(project)
    project.set_recipe("org.example.scale", frame=["frame.vrapi_bridge"])
    project.set_recipe("org.example.rate", adapter={"refresh_rate": 73, "scale": 0.2})
    [(finding_type, item)] = failing(project.json("check", "--against", "HEAD", code=1))
    assert finding_type == "doubt"
    assert "scale" in item


def test_no_sound_reference_recipe_has_a_doubt(standin):
    standin.set_recipe("com.resolutiongames.demeo", adapter={"scale": 50})
    lines = standin.run("lint").stderr.splitlines()
    notes = [line for line in lines if ".yaml:" in line and "cut short" not in line]
    made_up, real = sorted(notes)
    assert "demeo.yaml" in real
    assert "note: adapter.scale is 50" in real
    assert "com.example.runtime_only.yaml" in made_up
    assert "no alternate build" in made_up
