"""Running the later code on the earlier inputs tells the causes of a change apart."""

from gating import SCALED, failing_findings
from helpers import DEV, MERGE, RALLY, SETTINGS_RULES, slow

SKETCHED = "org.example.crossword_volcano"  # a recipe with no analysis


def test_code_analysis_and_recipe_are_told_apart_in_one_game(project):
    without_msaa = " + [one for one in entry.frame if 'msaa' not in one] + "
    project.replace(MERGE, " + entry.frame + ", without_msaa)
    project.change_rows(lambda rows: rows[RALLY]["analysis"].update(libs=[]))
    project.set_recipe(RALLY, adapter={"refresh_rate": 120}, updated="2026-12-01")
    changes = set()
    for change in project.json("diff")["players"]:
        if RALLY in change["packages"]:
            changes.add((change["patch"], change["cause"], change["flagged"]))
    assert changes == {
        ("frame.unity_no_msaa", "rules", True),
        ("adapter.haptic_fix", "analyses", False),
        ("adapter.refresh_rate", "recipe", True),
    }


def test_a_newer_dump_under_the_same_analyser_passes_and_is_listed(project):
    def renew(rows):
        rows[RALLY]["analysis"].update(libs=[], extra={"x": 1})
        rows[SKETCHED] = {"analysis": rows[DEV]["analysis"] | {"package": SKETCHED}}

    project.change_rows(renew)
    coverage = project.json("check", "--against", "HEAD")["coverage"]
    assert coverage["on_analysis"] == 40
    assert coverage["on_sketch"] == 1
    diff = project.json("diff")
    analyses = {analysis["package"]: analysis for analysis in diff["analyses"]}
    assert analyses.keys() == {RALLY, SKETCHED}
    assert {"libs", "extra.x"} <= set(analyses[RALLY]["facts"])
    assert analyses[RALLY]["build"] == ["adapter.haptic_fix lost"]
    assert analyses[SKETCHED]["change"] == "new"
    [change] = diff["players"]
    assert change["patch"] == "adapter.haptic_fix"
    assert change["cause"] == "analyses"
    assert not change["flagged"]


@slow
def test_new_code_alone_brings_no_doubt_into_an_edited_recipe(project):
    project.replace(SETTINGS_RULES, '("slider", 0.5, 2.0', '("slider", 0.9, 2.0')
    project.set_recipe(SCALED, notes="Reworded.")  # its scale of 0.8 is now outside the slider
    assert project.json("check", "--against", "HEAD")["worse"] == []
    project.set_recipe(SCALED, adapter={"scale": 0.7}, updated="2026-12-01")
    findings = failing_findings(project.json("check", "--against", "HEAD", code=1))
    assert {finding["type"] for finding in findings} == {"doubt", "edit with no trailer"}
