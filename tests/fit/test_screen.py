"""The fit report on the terminal, and as a document."""

import pytest
from made_up import GAME, build
from made_up_results import fit_report_of, reading, text_of

from frameport_eval.core.output import markdown
from frameport_eval.fit import screen
from frameport_eval.fit.candidates import narrowed
from frameport_eval.fit.document import document
from frameport_eval.fit.wording import NEED_TITLES


def with_every_need():
    """One candidate each that needs action, is older, is undated and is given anyway."""
    return fit_report_of(
        "adapter.x",
        "frame.a",
        "frame.b",
        "pcvr.a",
        built=build({"adapter.x": {}}),
        dates={"frame.a": "2026-09-01", "pcvr.a": None},
    )


@pytest.mark.parametrize(
    ("patch", "built", "unknown", "said"),
    [
        ("frame.a", build(), "", "Needs action: frame.a."),
        ("frame.a", build({"frame.a": {}}), "", "Players get anyway: frame.a."),
        ("adapter.x", build(), "", "Needs action: adapter.x."),
        ("frame.a", build(crash="KeyError"), "", "unknown, since the engine raises KeyError"),
        ("frame.a", build(has_recipe=False), "", "since FramePort skips the recipe"),
        ("adapter.x", None, "it is old", "The build of 1 game is unknown (it is old)"),
    ],
)
def test_the_document_says_what_the_build_has(patch, built, unknown, said):
    assert said in markdown.render(document(fit_report_of(patch, built=built, unknown=unknown)))


def test_the_document_does_not_call_a_patch_older_for_want_of_a_date():
    report = fit_report_of("frame.a", verified=None)
    assert "| 2026-11-01 | unknown |" in markdown.render(document(report))


def test_the_document_opens_with_only_what_needs_action():
    opening = markdown.render(document(with_every_need())).partition("##")[0]
    assert f"- frame.b, for 1 recipe: {GAME}." in opening
    assert "adapter.x" not in opening


@pytest.mark.parametrize(
    ("introduced", "need"), [("2026-10-02", "action"), ("2026-10-01", "older"), (None, "undated")]
)
def test_the_summary_has_a_table_only_for_a_need_that_has_candidates(introduced, need):
    report = fit_report_of("frame.a", dates={"frame.a": introduced})
    drawn = markdown.render(screen.summary(report))
    assert [name for name, title in NEED_TITLES.items() if f"| {title} |" in drawn] == [need]
    assert ("frameport-eval explain" in drawn) == (need == "older")


def test_the_summary_leads_with_what_needs_action():
    text = text_of(screen.summary(with_every_need()))
    assert text.startswith(
        "New patch fit 1 candidate needs action, in 1 of 1 analysed recipe. Besides: 1 that the "
        "verifier could have chosen, 1 with an unknown date, 1 that players get anyway."
    )
    assert text.index("frame.b 1") < text.index("Players get it anyway") < text.index("adapter.x 1")


def test_games_with_the_same_reason_and_warnings_are_listed_together():
    report = fit_report_of("frame.a", title="Attic", warnings=["It conflicts with B."])
    report["games"].append({**report["games"][0], "package": "org.picnic", "title": "Picnic"})
    text = text_of(screen.one_name(report, "patch", "frame.a"))
    assert "Needs action - frame.a: Why. For Attic, Picnic. " in text
    assert "With it alone added, the engine warns: It conflicts with B." in text


def test_an_unsupported_games_candidate_is_shown_as_needing_no_action():
    report = fit_report_of("frame.a", title="Hopscotch", status="unsupported")
    text = text_of(screen.one_name(report, "patch", "frame.a"))
    assert "Unsupported, so no action - frame.a: Why. For Hopscotch." in text


@pytest.mark.parametrize(
    ("has_recipe", "said"), [(True, "It has no analysis"), (False, "It has no recipe")]
)
def test_a_game_that_can_have_no_candidates_says_why(has_recipe, said):
    report = fit_report_of()
    report |= {"games": [], "metadata_only": report["games"] if has_recipe else []}
    assert said in text_of(screen.one_name(narrowed(report, "game", GAME), "game", GAME))


@pytest.mark.parametrize(("fires", "said"), [(False, "on none of the 2"), (True, "mentions it")])
def test_a_patch_with_no_candidate_says_why(fires, said):
    assert said in screen.no_candidate_line([reading(), reading(fires=fires)]).text
