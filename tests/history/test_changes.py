"""The commits that changed a game's build or its decisions, and their screen."""

from made_up import GAME, build, inputs, recipe, suggestion
from made_up_results import past_of, runner_of, text_of

from frameport_eval.core.records import Skip
from frameport_eval.history.changes import decisions_about, trace_build, trace_decisions
from frameport_eval.history.screen import changes_screen

WITH_A = build({"frame.a": {}})
WITHOUT = build()


def build_history(builds, edits=(), code=(), on_sketch=False):
    """From one sample. Commit 0 is before the history; `edits` and `code` are positions."""
    past = past_of(len(builds), before=1, code=code)
    recipe_edits = {str(position) for position in edits}
    return trace_build(past, 1, runner_of(builds), recipe_edits, on_sketch).history


def changed_items(history):
    """Maps each commit's position to its items, and how each has changed."""
    found = {}
    for commit in history["changes"]:
        found[int(commit["commit"])] = [(one["item"], one["change"]) for one in commit["changes"]]
    return found


def undone_edit():
    """The recipe loses a patch, gets it back and is reworded. Then the code adds a setting."""
    scaled = build({"frame.a": {}, "adapter.scale": {"value": 0.8}})
    builds = [WITH_A, WITHOUT, WITH_A, WITH_A, scaled, scaled]
    return build_history(builds, edits=[1, 2, 3], code=[4])


def screen(built):
    history = {"kind": "game", "name": GAME, "scored": False, "actions": [], "skipped": []}
    return text_of(changes_screen({**history, "build": built}, is_shallow=False))


def test_a_commit_that_edits_neither_the_recipe_nor_the_code_is_not_said_to():
    history = build_history([WITH_A, WITH_A, WITHOUT, WITHOUT], edits=[], code=[1, 3])
    [commit] = history["changes"]
    assert commit["edits"] == []
    assert "edits another file" in screen(history)


def test_an_edit_of_the_recipe_is_found_though_it_is_undone_between_two_samples():
    history = undone_edit()
    assert changed_items(history) == {
        1: [("frame.a", "lost")],
        2: [("frame.a", "gained")],
        4: [("adapter.scale", "gained")],
    }
    assert [commit["edits"] for commit in history["changes"]] == [["recipe"], ["recipe"], ["code"]]
    assert history["recipe_commits"] == 3


def test_a_commit_can_edit_both_the_recipe_and_the_code():
    [commit] = build_history([WITH_A, WITHOUT], edits=[1], code=[1])["changes"]
    assert commit["edits"] == ["recipe", "code"]


def test_a_crash_a_skipped_recipe_and_what_was_lost_meanwhile_are_named():
    builds = [WITH_A, build(crash="KeyError"), WITHOUT, build(has_recipe=False)]
    assert changed_items(build_history(builds, edits=[1, 2, 3])) == {
        1: [("crash", "gained")],
        2: [("crash", "lost"), ("frame.a", "lost")],
        3: [("recipe", "lost")],
    }


def test_a_sketch_has_no_past_before_its_recipe():
    builds = [build(has_recipe=False), build({"frame.b": {}}, has_recipe=False), WITH_A]
    history = build_history(builds, edits=[2], code=[1], on_sketch=True)
    assert changed_items(history) == {2: [("recipe", "gained")]}


def test_the_screen_names_each_commit_and_what_it_edited():
    text = screen(undone_edit())
    assert "Every edit of its recipe was tried (3 commits). The code's commits were sampled" in text
    assert '"Edit 1": edits the recipe frame.a lost' in text
    assert '"Edit 4": edits the code adapter.scale gained (0.8)' in text


def test_the_screen_of_a_game_with_no_analysis_says_what_it_was_built_on():
    text = screen(build_history([WITH_A, WITHOUT], edits=[1], on_sketch=True))
    assert "Built on a sketch" in text
    assert "The rules are not scored" in text


def decisions(*picks, name=GAME):
    """Those of a game whose recipe lists frame.a, if the rules pick these patches."""
    given = inputs([recipe(frame=["frame.a"])], {GAME: suggestion(*picks)})
    return decisions_about(name, [GAME], given)


def decision_changes(results):
    """Where only the last commit is in the history."""
    past = past_of(len(results), before=len(results) - 1)
    return trace_decisions(past, 20, runner_of(results), {GAME: "Made up"}).changes


def test_a_game_keeps_all_its_decisions_and_a_patch_only_its_own():
    assert [one["patch"] for one in decisions("frame.b")[GAME]] == ["frame.a", "frame.b"]
    assert [one["patch"] for one in decisions("frame.b", name="frame.b")[GAME]] == ["frame.b"]


def test_a_change_in_the_first_commit_is_found():
    [commit] = decision_changes([decisions("frame.a"), decisions()])
    assert commit["commit"] == "1"
    assert commit["suspects"] == 1
    [game] = commit["games"]
    assert [change["effect"] for change in game["changes"]] == ["broken"]


def test_a_commit_before_the_first_that_cannot_run_is_a_suspect_too():
    [commit] = decision_changes([decisions(), Skip("broken"), decisions("frame.a")])
    assert commit["commit"] == "2"
    assert commit["suspects"] == 2
