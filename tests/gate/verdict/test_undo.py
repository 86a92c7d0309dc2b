"""How to undo what fails."""

from made_up import GAME, TODAY, case, checked
from two_sides import OTHER, A, change, compare, diffed, game, setting, side, sketch

from frameport_eval.gate.verdict.case import check
from frameport_eval.gate.verdict.undo import Trail

SCALED = game(setting("scale", 0.8), recipe={"adapter": {"scale": 0.8}})
RESTORE = "To get the whole earlier file back: git restore --source=00000000 :/catalog/games"


def test_a_share_that_drops_a_fix_is_told_what_to_restore():
    compared = change(SCALED, game(recipe={"verified": {"date": TODAY, "issue": 7}}))
    result = checked(compared)
    assert result["undo"] == [
        f"A share has replaced {GAME}.yaml, so restore what it dropped: adapter.scale = 0.8. "
        f"{RESTORE}/{GAME}.yaml"
    ]
    assert diffed(compared)["undo"] == result["undo"]


def test_the_json_says_how_to_undo_before_it_gives_the_trailer():
    keys = list(checked(change(SCALED, game())))
    assert keys.index("undo") < keys.index("trailer")


def test_the_code_comes_first_with_its_files_and_commits_and_then_each_recipe():
    earlier = side(game(A), sketch(package=OTHER))
    judged = case(compare(earlier, side(game())))
    commit = {"commit": "a" * 40, "date": TODAY, "subject": "Drop the fix"}
    judged.trail = Trail(
        since="b" * 40,
        code_files=["src/rules.py"],
        commits={"src/rules.py": [commit]},
        uncommitted=[f"catalog/games/{OTHER}.yaml"],
    )
    assert check(judged, "all")["undo"] == [
        'Correct the code in src/rules.py, changed by aaaaaaaa "Drop the fix". '
        "To see the change: git diff bbbbbbbb -- :/src/rules.py",
        f"Restore {OTHER}.yaml, changed by an uncommitted edit. {RESTORE}/{OTHER}.yaml",
    ]
