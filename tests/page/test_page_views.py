"""The page as a reader moves through it, at desktop and at phone width."""

import re

import pytest
import yaml
from helpers import DEV, HELD, git, recipe
from playwright.sync_api import expect

WIDTHS = pytest.mark.parametrize("width", [1280, 390])


def words(text):
    return sorted(text.split())


def test_a_games_view_says_what_explain_says(reported, open_page):
    page = open_page(reported)
    address = page.url
    for name in (
        "iron_meadow",
        "porch_cinema",
        "desk_emulator",
        "lemon_orbit",
        "crossword_volcano",
        "rust_belt_wizards",
    ):
        page.goto(f"{address}#game=org.example.{name}&holdout=1")
        expect(page.locator("#detail-title")).to_contain_text(name)
        explained = reported.run(
            "explain", f"org.example.{name}", "--split", "all", env={"COLUMNS": "500"}
        ).stdout
        page.locator("dialog .remark").evaluate_all(
            "remarks => remarks.forEach(remark => remark.remove())"
        )
        shown = page.locator("#detail-title, #detail-body").all_inner_texts()
        assert words(" ".join(shown)) == words(explained)


def test_myst_has_its_runtime_decision_and_every_pick_a_reason(reported_standin, open_page):
    page = open_page(reported_standin)
    assert "The engine gives no reason" not in page.content()
    page.goto(f"{page.url}#game=com.CyanWorlds.Myst&holdout=1")
    expect(page.get_by_role("dialog")).to_contain_text("missed, runtime")


@WIDTHS
def test_the_filter_finds_every_recipe_and_says_why_it_is_not_in_the_grid(
    reported, open_page, width
):
    page = open_page(reported, width=width)
    for typed, said in (
        ("crossword", "it has no analysis"),
        ("lemon", "it has no recipe"),
        ("snail", "it is hidden in the holdout"),
        ("nonsense", "No recipe, analysis or scored decision matches"),
    ):
        page.get_by_label("Filter games").fill(typed)
        expect(page.locator("#others")).to_contain_text(said)
    page.goto(f"{page.url}&game={HELD}")
    expect(page.get_by_role("dialog")).not_to_contain_text("Decision")
    page.get_by_role("dialog").get_by_role("button", name="Show holdout games").click()
    expect(page.get_by_role("dialog")).to_contain_text("holdout, converted, exact")
    page.keyboard.press("Escape")
    page.get_by_label("Filter games").fill("hopscotch")
    expect(page.locator("#others")).to_contain_text("it is unsupported")


@WIDTHS
def test_the_address_keeps_the_view(reported, open_page, width):
    page = open_page(reported, width=width)
    page.get_by_label("Filter games").fill("orchard")
    page.get_by_label("Filter candidates").fill("stable_android_id")
    page.get_by_role("link", name="Candidates").click()
    page.locator(".game").click()
    assert f"game={DEV}" in page.url
    page.reload()
    expect(page.get_by_role("dialog")).to_contain_text("Quiet Orchard")
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.goto("about:blank")
    page.go_back()
    expect(page.get_by_label("Filter games")).to_have_value("orchard")
    expect(page.get_by_label("Filter candidates")).to_have_value("stable_android_id")
    expect(page.locator("#grid tbody tr")).to_have_count(1)
    assert set(page.locator(".candidate td:nth-child(3)").all_text_contents()) == {"yes"}


def test_patches_are_ranked_and_counted_as_in_the_terminal(reported_standin, open_page):
    page = open_page(reported_standin)
    ranked = reported_standin.json("eval")["disagreements"]
    faults = {one["decision"]: one["missed"] + one["wrong"] for one in ranked}
    expected = []
    for disagreement in ranked:
        decision = disagreement["decision"]
        star = "*" if disagreement["never_picked"] else ""
        expected.append(f"{decision}{faults[decision]}{star}")
    assert page.locator(".column").all_text_contents()[: len(ranked)] == expected
    page.get_by_role("button", name=re.compile("^frame.unity_text_input: ")).click()
    outcomes = page.locator("#grid .chosen a").evaluate_all(
        "marks => marks.map(mark => mark.classList[1])"
    )
    first_rows = faults["frame.unity_text_input"]
    assert set(outcomes[:first_rows]) <= {"wrong", "missed"}
    assert set(outcomes[first_rows:]).isdisjoint({"wrong", "missed"})
    assert "com.StressLevelZero.BONELAB" in " ".join(page.locator(".which").all_text_contents())


def test_a_page_of_the_holdout_ranks_and_shows_the_holdout(project, open_page):
    project.set_recipe(HELD, frame=["frame.vrapi_bridge"])
    result = project.json("eval", "--split", "holdout")
    ranked = [f"{one['decision']}{one['missed'] + one['wrong']}" for one in result["disagreements"]]
    page = open_page(project, "--split", "holdout", "--points", "0")
    counted = page.locator(".column", has_text=re.compile(r"\d\*?$")).all_text_contents()
    assert [text.removesuffix("*") for text in counted] == ranked
    expect(page.locator("#grid tbody tr")).to_have_count(result["headline"]["games"])
    page.get_by_label("Show holdout games").uncheck()
    in_dev = result["splits"]["dev"]["headline"]["games"]
    expect(page.locator("#grid tbody tr")).to_have_count(in_dev)


def test_a_missing_date_is_called_unknown_and_a_fallback_is_explained(project, open_page):
    project.set_recipe(DEV, verified={})
    project.set_recipe("org.example.teacup_regatta", verified={}, updated="2026-09-02")
    page = open_page(project, "--points", "0", view="fit=orchard")
    expect(page.locator("#candidates h3")).to_have_text("A date is unknown")
    expect(page.locator(".candidate [data-title=Newer]")).to_have_text("unknown")
    page.get_by_label("Filter candidates").fill("teacup")
    expect(page.locator(".candidate [data-title=Newer]").first).to_have_text("yes")
    expect(page.locator(".candidate").first).to_contain_text("2026-09-02 (updated;")
    page.locator(".candidate a").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("the day that it was updated, 2026-09-02")


def test_two_candidates_lines_can_go_into_one_recipe(reported, open_page):
    page = open_page(reported, view="holdout=1")
    page.get_by_label("Filter candidates").fill("velvet")
    rows = page.locator(
        ".edit", has_text="to the list frame:, below line 8 of org.example.velvet_avalanche.yaml"
    )
    lines = "".join(f"{line}\n" for line in rows.locator(".line").all_text_contents())
    edited = reported.read(recipe("org.example.velvet_avalanche")).replace(
        "frame:\n", f"frame:\n{lines}"
    )
    assert set(yaml.safe_load(edited)["frame"]) == {
        "frame.unity_multipass",
        "frame.unity_no_msaa",
        "frame.unity_text_input",
    }
    page.get_by_label("Filter candidates").fill("hopscotch")
    expect(page.locator(".candidate").first).to_contain_text("unsupported")


def test_nothing_is_off_screen_on_a_phone(reported, open_page):
    page = open_page(reported, width=360)
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    outside = """all => all
        .filter(e => e.getBoundingClientRect().right > 360 || e.getBoundingClientRect().left < 0)
        .map(e => e.outerHTML)"""
    parts = "#scores td, svg *, .legend li, #history td, #candidates td, #candidates code"
    assert page.locator(parts).evaluate_all(outside) == []
    page.get_by_label("Filter games").fill("iron")
    page.locator(".game").click()
    assert page.locator("dialog td, dialog td *").evaluate_all(outside) == []
    for name in ("html", "dialog"):
        assert page.locator(name).evaluate("e => e.scrollWidth <= e.clientWidth"), name


@WIDTHS
def test_the_focus_stays_in_view(reported_standin, open_page, width):
    page = open_page(reported_standin, width=width)
    page.locator("#more-games").click()
    expect(page.locator(".game").nth(60)).to_be_focused()
    on_top = """() => { const box = document.activeElement.getBoundingClientRect();
        const found = document.elementFromPoint(box.left + 3, box.top + 3);
        return document.activeElement.contains(found) }"""
    for key, times in (("ArrowUp", 45), ("ArrowRight", 3), ("ArrowUp", 5), ("ArrowLeft", 3)):
        for _ in range(times):
            page.keyboard.press(key)
            assert page.evaluate(on_top), key


def test_the_page_names_its_commit_explains_its_words_and_marks_the_steps(project, open_page):
    page = open_page(project, "--points", "5")
    expect(page.locator("#state")).to_contain_text(
        f"{git(project.root, 'rev-parse', 'HEAD')[:8]} of 2026-11-05"
    )
    expect(page.locator("#state")).to_contain_text("with no uncommitted edits")
    assert page.locator("#words dt").all_text_contents() == [
        "dev",
        "holdout",
        "Exact",
        "F1",
        "F1*",
        "The small range",
    ]
    expect(page.locator("#words")).to_contain_text("On dev, those are 7 of the 38 right decisions")
    advice = page.locator("#advice b").all_text_contents()
    assert advice == ["Tune by the dated F1 on dev.", "inherited", "newer"]
    steps = project.report("history")["steps"]
    assert steps
    assert page.locator("svg .step").count() == len(steps)
    assert all(step["commit"][:8] in page.locator("#steps").inner_text() for step in steps)
    project.set_recipe(DEV, notes="New.")
    project.run("report", "--points", "5")
    page.reload()
    expect(page.locator("#state")).to_contain_text("with uncommitted edits")
