"""What `fit-report --diff` adds to a recipe."""

import pytest
import yaml
from made_up import REGISTRY
from made_up_results import RECIPE_HEAD, edited, fit_report_of

from frameport_eval.fit.diff import chosen_candidates, combined_edits, without_new_warnings


def diff_of(report, is_named=False, file=RECIPE_HEAD):
    """The edits for the report's one game, and the problems."""
    [game] = report["games"]
    return combined_edits(chosen_candidates(game, is_named), "a.yaml", file.encode(), REGISTRY)


def test_candidates_share_a_list_and_what_they_require():
    requires = {"frame.a": ["pcvr.a"], "frame.b": ["pcvr.a"]}
    edits, problems = diff_of(fit_report_of("frame.a", "frame.b", requires=requires))
    after = yaml.safe_load(edited(RECIPE_HEAD, edits))
    assert after["frame"] == ["frame.a", "frame.b"]
    assert after["pcvr"] == ["pcvr.a"]
    assert problems == []


@pytest.mark.parametrize(("is_named", "codes"), [(False, []), (True, ["not-newer"])])
def test_an_older_patch_is_added_only_if_the_game_is_named(is_named, codes):
    edits, problems = diff_of(fit_report_of("frame.a", dates={"frame.a": "2026-09-01"}), is_named)
    assert bool(edits) == is_named
    assert [problem.code for problem in problems] == codes


def test_an_unsupported_game_gets_no_edit():
    assert diff_of(fit_report_of("frame.a", status="unsupported"), is_named=True) == ([], [])


def test_a_candidate_that_no_line_can_add_is_left_out_with_a_warning():
    file = RECIPE_HEAD + "...\n"
    edits, [problem] = diff_of(fit_report_of("frame.a", file=file), file=file)
    assert edits == []
    assert problem.level == "warning"
    assert problem.code == "no-edit"
    assert problem.file == "a.yaml"


def test_of_two_candidates_that_conflict_only_the_first_is_added():
    def warnings(additions):
        patches = [one["patch"] for one in additions["p"] if one["edits"]]
        return {"p": ["An old warning.", *(["A conflict."] if len(patches) > 1 else [])]}

    [game] = fit_report_of("frame.a", "frame.b")["games"]
    first, second = without_new_warnings({"p": game["candidates"]}, warnings)["p"]
    assert first["edits"]
    assert second["edits"] == []
    assert "A conflict." in second["why_no_edits"]
