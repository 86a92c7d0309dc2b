"""Finding things on the page: its filters, its counts, its links and what it offers to add."""

import re

import pytest
import yaml
from helpers import DEV, HELD, recipe
from playwright.sync_api import expect

WINDOW = "device.text_input_window"


def titles(page):
    return page.locator("#grid .game").all_text_contents()


def deciding(project, split, decision):
    """How many of the split's scored games have the decision, in the recipe or from the rules."""
    games = project.report(f"eval-{split}")["games"]
    scored = [game for game in games if game["status"] != "unsupported"]
    return len([game for game in scored if decision in game["score"]["headline"]["per_patch"]])


def test_the_counts_are_of_the_matches(reported_standin, open_page):
    shown = deciding(reported_standin, "dev", WINDOW)
    hidden = deciding(reported_standin, "holdout", WINDOW)
    page = open_page(reported_standin, view=f"patch={WINDOW}")
    expected = f"{shown} of 151 scored games match; 60 shown; {hidden} more in the holdout hidden"
    expect(page.locator("#game-count")).to_have_text(expected)
    page.locator("#game-filter").fill("pokemon")
    expect(page.locator("#game-count")).to_have_text("1 of 151 scored games matches")
    page.locator("#fit-filter").fill("pokemon")
    expect(page.locator("#fit-count")).to_have_text(
        re.compile("^1 candidate needs action. Besides: 2 that .*, 1 that players get anyway$")
    )
    page.locator("#fit-filter").fill("")
    expect(page.locator("#fit-count")).to_have_text(
        "111 candidates need action. Besides: 84 that the verifier could have chosen, "
        "18 with an unknown date, 186 that players get anyway, 15 for unsupported games"
    )
    assert page.locator("#candidates h3").all_text_contents() == [
        "Needs action",
        "The verifier could have chosen it",
        "A date is unknown",
        "Players get it anyway",
        "Unsupported, so no action",
    ]


def test_the_marks_and_their_counts_agree_with_the_dated_score(reported_standin, open_page):
    page = open_page(reported_standin, view="patch=status_unsupported&holdout=1")
    expect(page.locator("#grid .chosen .wrong")).to_have_count(3)
    expect(page.locator(".column[aria-pressed=true]")).to_have_attribute(
        "title", "status_unsupported: 0 missed, 3 wrong"
    )

    page = open_page(reported_standin, view="rows=1000&holdout=1")
    report = reported_standin.report()
    strict = report["headline"]["patches"]["tp"]
    dated = report["headline_dated"]["patches"]["tp"]
    assert strict > dated
    assert page.locator("#grid .right").count() == dated
    assert page.locator("#grid .uncounted").count() == strict - dated
    page.locator("#grid .uncounted").first.click()
    expect(page.locator("dialog .chosen")).to_contain_text(
        re.compile("uncounted: (newer|inherited)")
    )


def test_the_scores_are_given_with_and_without_shared_recipes(reported_standin, open_page):
    page = open_page(reported_standin)
    without = reported_standin.report("eval-dev")["shared_recipes"]["excluded"]
    cells = page.locator("#groups tr", has_text="without shared").locator("td").all_text_contents()
    assert cells[0] == str(without["games"])
    assert cells[-1] == f"{without['dated_f1']:.1%}"


@pytest.mark.parametrize("width", [1280, 360])
def test_another_selection_brings_its_disagreements_into_view(reported_standin, open_page, width):
    page = open_page(reported_standin, width=width)
    frame = page.locator(".grid-frame")
    uncovered = """mark => { const box = mark.getBoundingClientRect();
        const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
        return mark === document.elementFromPoint(x, y) }"""
    frame.evaluate("frame => { frame.scrollIntoView(); frame.scrollTo(9999, 9999) }")
    page.locator("#game-filter").fill("frame")
    assert frame.evaluate("frame => [frame.scrollLeft, frame.scrollTop]") == [0, 0]
    frame.evaluate("frame => frame.scrollTo(0, 9999)")
    page.locator(f".column[title^='{WINDOW}: ']").click()
    assert page.locator("#grid .chosen .wrong").first.evaluate(uncovered)
    page = open_page(reported_standin, width=width, view="patch=pcvr.xr_timefix")
    assert page.locator("#grid .chosen .mark").first.evaluate(uncovered)


def test_a_link_lands_on_what_it_narrows(reported, open_page):
    page = open_page(reported, view="fit=velvet")
    expect(page.locator(".candidate").first).to_be_in_viewport()
    page.goto(page.url.replace("fit=velvet", "patch=frame.unreal_audio"))  # within the open page
    expect(page.locator("#grid .chosen .missed").first).to_be_in_viewport()
    page = open_page(reported, view="games=orchard")
    expect(page.locator("#grid .game")).to_be_in_viewport()
    assert open_page(reported).evaluate("scrollY") == 0


def test_titles_come_first_and_match_by_words(reported_standin, open_page):
    page = open_page(reported_standin, view="holdout=1")
    for typed, title in (
        ("win", "Winter Warrior"),
        ("sniper winter", "Winter Warrior"),
        ("WARRIOR  elite", "Winter Warrior"),
        ("pokemon", "Pok\u00e9mon"),
        ("bjorn's halfday", "Pok\u00e9mon"),
        ("half day", "Pok\u00e9mon"),
        ("lucky\u2019s", "Lucky's Tale"),
        ("luckys", "Lucky's Tale"),
    ):
        page.locator("#game-filter").fill(typed)
        page.locator("#fit-filter").fill(typed)
        assert title in titles(page)[0], typed
        assert title in page.locator(".candidate a").first.text_content(), typed
    page.locator("#game-filter").fill("win")
    expect(page.locator("#game-count")).to_contain_text("the first 3 by name and the rest by patch")


def test_no_filter_of_the_grid_names_a_holdout_game(reported, open_page):
    page = open_page(reported)
    held = [game["title"] for game in reported.report("eval-holdout")["games"]]
    for typed in ("e", "snail", HELD):
        page.locator("#game-filter").fill(typed)
        assert not [title for title in held if title in page.locator("#games").text_content()]
    expect(page.locator("#others")).to_have_text("1 game matches, but it is hidden in the holdout.")


def test_the_candidates_of_the_holdout_are_in_sight(reported, open_page):
    held = {game["package"] for game in reported.report("eval-holdout")["games"]}
    games = reported.report("fit-report")["games"]
    game = next(one for one in games if one["package"] in held and one["candidates"])
    page = open_page(reported, view=f"fit={game['package']}")
    expect(page.locator(".candidate:visible")).to_have_count(len(game["candidates"]))
    page.locator("#fit-filter").fill("")
    total = reported.report("fit-report")["candidate_count"]
    expect(page.locator(".candidate")).to_have_count(total)


def test_it_says_why_nothing_matches(reported, open_page):
    page = open_page(reported)
    for view, place, said in (
        ("fit=frame.nonsense", "#fit-note", "No such patch"),
        ("fit=orchard", "#fit-note", "None is recommended"),
        ("fit=haptic_fix", "#fit-note", "None needed: players get what matches anyway"),
        (
            "fit=vrapi_bridge",
            "#fit-note",
            "None needed: no analysed recipe is a candidate for frame.vrapi_bridge",
        ),
        (
            "fit=cathedral",
            "#fit-note",
            "None needed: the rules suggest nothing more for Cathedral of Bees",
        ),
        (
            "fit=crossword",
            "#fit-note",
            "With no analysis, nothing is suggested for Crossword Volcano",
        ),
        ("patch=frame.nonsense", "#others", "no such patch or decision: frame.nonsense"),
        ("patch=frame.launcher", "#others", "No scored game has the decision frame.launcher"),
    ):
        page.goto(f"{page.url.partition('#')[0]}#{view}")
        expect(page.locator(place)).to_contain_text(said)
    page.locator("#fit-filter").fill("velvet")
    expect(page.locator("#fit-note")).to_be_empty()


def test_the_lines_fit_the_file_and_add_what_the_patch_requires(project, open_page):
    lists = "frame: [frame.vrapi_bridge]  # kept\ndevice:\n    - device.hide_navbar\n"
    project.write(recipe(DEV), project.read(recipe(DEV)) + lists)
    page = open_page(project, "--points", "0", view="fit=orchard")
    lines = project.read(recipe(DEV)).splitlines()
    for edit in page.locator(".candidate", has_text=f"It requires {WINDOW}").locator(".edit").all():
        how, number = re.search(r"(below|in place of) line (\d+)", edit.inner_text()).groups()
        text = edit.locator(".line").inner_text()
        if how == "below":
            lines.insert(int(number), text)
        else:
            lines[int(number) - 1] = text
    edited = yaml.safe_load("\n".join(lines))
    assert edited["frame"] == ["frame.vrapi_bridge", "frame.unity_text_input"]
    assert edited["device"] == ["device.hide_navbar", WINDOW]


def test_a_filter_finds_a_requirement_and_a_pair(reported, open_page):
    page = open_page(reported, view=f"fit={WINDOW}")
    expect(page.locator("#fit-count")).to_have_text(
        "3 candidates need action. Besides: 5 that the verifier could have chosen"
    )
    expect(page.locator("#fit-note")).to_be_empty()
    assert page.locator("#candidates h3").all_text_contents() == [
        "Needs action, matched by patch or reason",
        "The verifier could have chosen it, matched by patch or reason",
    ]
    for typed, said in (
        (
            "unreal_audio orchard",
            "No candidate: the rules do not suggest adding frame.unreal_audio to Quiet Orchard.",
        ),
        ("unreal_audio crossword", "That takes both an analysis and a recipe."),
        ("unreal_audio snail", "do not suggest adding frame.unreal_audio to Snail Mail Express."),
        ("hopscotch", "None needed: what matches is for unsupported games"),
    ):
        page.locator("#fit-filter").fill(typed)
        expect(page.locator("#fit-note")).to_contain_text(said)


def test_the_grid_says_when_all_match_by_patch_and_that_its_counts_ignore_the_filter(
    reported, open_page
):
    page = open_page(reported)
    expect(page.locator("#counts-note")).to_be_hidden()
    page.locator("#game-filter").fill("unreal_audio")
    expect(page.locator("#game-count")).to_contain_text("match by patch, not by name")
    expect(page.locator("#counts-note")).to_contain_text("still count the whole split")
    expect(page.locator("#counts-note")).to_be_visible()


def test_the_legend_has_only_the_steps_that_the_history_has(project, open_page):
    assert (
        "largest rise"
        in open_page(project, "--points", "5").locator("#history .legend").inner_text()
    )
    legend = open_page(project, "--points", "1").locator("#history .legend").inner_text()
    assert "dated" in legend
    assert "largest" not in legend


def test_a_phone_gets_large_buttons_and_whole_words(reported, open_page):
    page = open_page(reported, width=320, view="game=org.example.porcelain_gladiators")
    assert (
        min(button.bounding_box()["height"] for button in page.locator(".copy:visible").all()) >= 44
    )
    lines_of_each_word = """span => [...span.textContent.matchAll(/\\S+/g)].map((word) => {
        const range = new Range();
        range.setStart(span.firstChild, word.index);
        range.setEnd(span.firstChild, word.index + word[0].length);
        return range.getClientRects().length })"""
    assert page.locator("#detail-title span").evaluate(lines_of_each_word) == [1, 1]
    assert page.locator("#detail-title code").evaluate("code => code.getClientRects().length") == 1
