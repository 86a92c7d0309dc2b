"""Which candidates need action, and the edits that add them."""

import json

import pytest
import yaml
from helpers import recipe as recipe_path
from made_up import GAME, build, inputs, recipe, suggestion

from frameport_eval.builds.model import Builds
from frameport_eval.core.output import markdown
from frameport_eval.fit import screen
from frameport_eval.fit.candidates import FitInputs, fit_report, proposals
from frameport_eval.fit.edits import edits_to_add
from frameport_eval.fit.model import ADDABLE

HEAD = "package: a.b\ntitle: Caf\u00e9\n"


def edited(text, edits):
    """As a user would make them, in their order."""
    lines = text.splitlines()
    for edit in edits:
        if edit["action"] == "append":
            lines.append(edit["text"])
        elif edit["action"] == "insert":
            lines.insert(edit["line"], edit["text"])
        else:
            lines[edit["line"] - 1] = edit["text"]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        (HEAD, "frame:\n- new"),
        (HEAD + "notes: |\n  Two\n  lines\n", "frame:\n- new"),
        (HEAD + "frame:\n- a\n", "- new"),
        (HEAD + "frame:\n    - a  # why\n    # later\n\nxr: b\n", "    - new"),
        (HEAD + "frame: [a]", "frame: [a, new]"),
        (HEAD + "frame: ['a', \"b\",]  # [why]\n", "frame: ['a', \"b\", new,]  # [why]"),
        (HEAD + "frame: [\n  a,\n  b\n]\n", "  b, new"),
        (HEAD + "frame: []\n", "frame: [new]"),
        (HEAD + "frame:\nxr: b\n", "frame: [new]"),
        (HEAD + "frame: null # none\n", "frame: [new] # none"),
        ("\ufeff" + (HEAD + "frame:\n  - a\n").replace("\n", "\r\n"), "  - new"),
        ("---\n  package: a.b\n  title: A\n", "  frame:\n  - new"),
        ('{"title": "\U0001f600", "frame": ["a"]}', '{"title": "\U0001f600", "frame": ["a", new]}'),
        ('{\n "title": "A"\n}', ' frame: [new], "title": "A"'),
    ],
)
def test_an_edit_fits_the_way_that_the_file_is_written(text, offered):
    [edit] = edits_to_add(text.encode(), {"frame": ["new"]})
    before = yaml.safe_load(text)
    assert edit["text"] == offered
    assert yaml.safe_load(edited(text, [edit])) == before | {
        "frame": [*(before.get("frame") or []), "new"]
    }


@pytest.mark.parametrize(
    "lists", ["", "frame:\n- a\n", "device:\n- a\nframe: [a]\n", "frame:\n- a\ndevice:\n  - a\n"]
)
def test_the_edits_of_two_lists_can_be_made_in_their_order(lists):
    edits = edits_to_add((HEAD + lists).encode(), {"frame": ["b", "c"], "device": ["d"]})
    after = yaml.safe_load(edited(HEAD + lists, edits))
    assert after["frame"][-2:] == ["b", "c"] and after["device"][-1] == "d"


@pytest.mark.parametrize(
    "data",
    [
        b"frame: &both [a]\nalt_overport: *both\n",
        b"device: &both [a]\nframe: *both\n",
        b"title: A\n...\n",
        b"Frame: [a]\n",
        b"updated: 2026-13-45\n",
        "title: A\n".encode("utf-16"),
    ],
)
def test_no_edit_is_offered_that_would_change_or_break_more(data):
    assert edits_to_add(data, {"frame": ["new"]}) == []


def report_on(patch, built, requires=None, unknown="", introduced="2026-11-01", **keys):
    """The report for one game, for which the rules suggest one patch."""
    suggested = {GAME: suggestion(patch, "frame.core", defaults=["frame.core"])}
    given = inputs([recipe(**keys)], suggested, {patch: introduced})
    reasons = {GAME: {"picks": {patch: "Why."}, "fits": {patch: "Why."}}}
    builds = Builds(unknown, games={} if unknown else {GAME: built})
    proposed = proposals(given.recipes, given.rules, reasons)
    files = {GAME: "a.yaml"}, {GAME: HEAD.encode()}
    fit = FitInputs(proposed, reasons, {GAME: {patch: []}}, builds, requires or {}, *files)
    return fit_report(given, fit, example=False)


@pytest.mark.parametrize(
    ("patch", "built", "unknown", "in_build", "needs_action", "said"),
    [
        ("frame.a", build(), "", False, True, "Needs action: frame.a."),
        ("frame.a", build({"frame.a": {}}), "", True, False, "Players get anyway: frame.a."),
        ("adapter.x", build(), "", False, True, "Needs action: adapter.x."),
        (
            "frame.a",
            build(crash="KeyError"),
            "",
            None,
            True,
            "unknown, since the engine raises KeyError",
        ),
        (
            "frame.a",
            build({"frame.a": {}}, has_recipe=False),
            "",
            None,
            True,
            "since FramePort skips the recipe",
        ),
        ("adapter.x", None, "it is old", None, False, "The build of 1 game is unknown (it is old)"),
    ],
)
def test_the_build_decides_whether_a_candidate_needs_action(
    patch, built, unknown, in_build, needs_action, said
):
    report = report_on(patch, built, unknown=unknown)
    [candidate] = report["games"][0]["candidates"]
    assert (candidate["in_build"], candidate["needs_action"]) == (in_build, needs_action)
    assert (report["candidate_count"], report["action_count"]) == (1, int(needs_action))
    assert bool(candidate["edits"] or candidate["why_no_edits"]) == needs_action
    assert said in markdown.render(screen.document(report))


@pytest.mark.parametrize(
    ("introduced", "keys", "need"),
    [
        ("2026-10-02", {"verified": "2026-10-01"}, "action"),
        ("2026-10-01", {"verified": "2026-10-01"}, "older"),
        ("2026-09-30", {"verified": "2026-10-01"}, "older"),
        ("2026-10-02", {"verified": "2026-10-01", "updated": "2026-10-09"}, "action"),
        ("2026-10-02", {"verified": None, "updated": "2026-10-01"}, "action"),
        ("2026-10-02", {"verified": None}, "undated"),
        (None, {"verified": "2026-10-01"}, "undated"),
    ],
)
def test_only_a_patch_that_is_newer_than_the_recipe_needs_action(introduced, keys, need):
    report = report_on("frame.a", build(), introduced=introduced, **keys)
    [candidate] = report["games"][0]["candidates"]
    assert candidate["need"] == need
    assert candidate["needs_action"] == (need == "action")
    assert report["action_count"] == (need == "action")
    assert candidate["edits"]
    drawn = markdown.render(screen.summary(report))
    assert [one for one, title in screen.NEEDS.items() if f"| {title} |" in drawn] == [need]
    assert ("frameport-eval explain" in drawn) == (need == "older")


def test_the_markdown_does_not_call_a_patch_older_for_want_of_a_date():
    report = report_on("frame.a", build(), verified=None)
    assert "| 2026-11-01 | unknown |" in markdown.render(screen.document(report))


def test_the_edits_add_all_that_the_patch_requires_and_the_recipe_lacks():
    requires = {"frame.a": ["frame.core", "frame.b"], "frame.b": ["frame.a", "pcvr.a"]}
    [candidate] = report_on("frame.a", build(), requires)["games"][0]["candidates"]
    assert candidate["requires"] == ["frame.b", "pcvr.a"]
    after = yaml.safe_load(edited(HEAD, candidate["edits"]))
    assert (after["frame"], after["pcvr"]) == (["frame.a", "frame.b"], ["pcvr.a"])
    [candidate] = report_on("frame.a", build(), requires, frame_remove=["frame.core"])["games"][0][
        "candidates"
    ]
    assert (
        not candidate["edits"]
        and candidate["why_no_edits"] == "it requires frame.core, which the recipe removes"
    )


def offered_edits_reach_the_builds(project):
    """Add each game's first addable candidate, until none is left. Returns how many were added."""
    added = 0
    report = project.json("fit-report")
    while any(one["need"] in ADDABLE for game in report["games"] for one in game["candidates"]):
        chosen = {}
        for game in report["games"]:
            addable = (one for one in game["candidates"] if one["need"] in ADDABLE)
            if candidate := next(addable, None):
                assert candidate["edits"], (game["package"], candidate)
                name = recipe_path(game["package"])
                project.write(name, edited(project.read(name), candidate["edits"]))
                chosen[game["package"]] = {candidate["patch"], *candidate["requires"]}
        done = project.run("fit-report", "--format", "json")
        assert not done.problems
        report = json.loads(done.stdout)["result"]
        project.run("report", "--points", "0")
        stories = json.loads((project.cache / "_steps" / "stories.json").read_bytes())
        builds = {story["package"]: story["build"] for story in stories}
        for package, patches in chosen.items():
            assert builds[package]["has_recipe"], package
            assert patches <= builds[package]["patches"].keys(), package
        added += len(chosen)
    return added


@pytest.mark.slow
@pytest.mark.parametrize("restyled", [False, True])
def test_every_offered_line_gives_a_reference_recipe_that_frameport_builds_with_the_patch(
    standin, restyled
):
    if restyled:
        paths = sorted(standin.root.glob("catalog/games/*.yaml"))
        for path in paths[::2]:
            standin.write(
                path, yaml.safe_dump(yaml.safe_load(standin.read(path)), default_flow_style=None)
            )
        for path in paths[1::2]:
            standin.write(path, standin.read(path).replace("\n- ", "\n  - "))
    assert offered_edits_reach_the_builds(standin) == 71


def test_the_reference_report_leads_with_what_needs_action(standin):
    text = standin.run("fit-report").text
    assert text.startswith("New patch fit 37 candidates need action")
    assert "28 that the verifier could have chosen, 6 with an unknown date, 62 that players" in text
    assert (
        text.index("frame.stable_android_id 27")
        < text.index("Players get it anyway")
        < text.index("meta_perm")
    )
    opening = standin.reports()["fit-report.md"].decode().partition("##")[0]
    assert (
        "- frame.stable_android_id, for 27 recipes" in opening and "meta_permissions" not in opening
    )
    [demeo] = (game for game in standin.report("fit-report")["games"] if game["title"] == "Demeo")
    [candidate] = (one for one in demeo["candidates"] if one["patch"] == "frame.meta_permissions")
    assert candidate["in_build"] and not candidate["edits"] and not candidate["inherited"]
