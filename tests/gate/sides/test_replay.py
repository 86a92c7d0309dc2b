"""The replay gives the later code the earlier recipes and analyses, which tells the causes of a change apart."""

from gating import SCALED, failing
from helpers import MERGE, RALLY


def test_code_analysis_and_recipe_are_told_apart_in_one_game(project):
    project.replace(
        MERGE, " + entry.frame + ", " + [one for one in entry.frame if 'msaa' not in one] + "
    )
    project.change_rows(lambda rows: rows[RALLY]["analysis"].update(libs=[]))
    project.set_recipe(RALLY, adapter={"refresh_rate": 120}, updated="2026-12-01")
    rows = project.json("diff")["players"]
    assert {
        (row["patch"], row["cause"], row["flagged"]) for row in rows if RALLY in row["packages"]
    } == {
        ("frame.unity_no_msaa", "rules", True),
        ("adapter.haptic_fix", "analyses", False),
        ("adapter.refresh_rate", "recipe", True),
    }


def test_new_code_alone_brings_no_doubt_into_an_edited_recipe(project):
    project.replace(
        "src/frameport/patches/settings.py", '("slider", 0.5, 2.0', '("slider", 0.9, 2.0'
    )
    project.set_recipe(SCALED, notes="Reworded.")  # its scale of 0.8 is now outside the slider
    assert not project.json("check", "--against", "HEAD")["worse"]
    project.set_recipe(SCALED, adapter={"scale": 0.7}, updated="2026-12-01")
    assert {kind for kind, _ in failing(project.json("check", "--against", "HEAD", code=1))} == {
        "doubt",
        "edit with no trailer",
    }
