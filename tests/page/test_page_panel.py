"""A game's panel, the copy buttons, and the page on small screens."""

import pytest
from helpers import DEV, HELD, git
from playwright.sync_api import expect

DEMEO = "game=com.resolutiongames.demeo&holdout=1"


@pytest.mark.parametrize("width", [1280, 800, 360])
def test_the_panel_keeps_its_title_and_has_room_for_the_reasons(reported_standin, open_page, width):
    page = open_page(reported_standin, width=width, view=DEMEO)
    expect(page.get_by_role("dialog")).to_contain_text(
        "Recipe is what the game's recipe has, and Rules is"
    )
    reasons = page.locator("dialog td[data-title=Reason]")
    widths = reasons.evaluate_all("cells => cells.map(cell => cell.offsetWidth)")
    assert min(widths) >= min(width * 0.7, 380)
    reasons.last.scroll_into_view_if_needed()
    expect(page.locator("dialog td").first).not_to_be_in_viewport()
    expect(page.locator("#detail-title")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Close")).to_be_in_viewport(ratio=1)
    assert page.locator("#detail-body").evaluate("body => body.scrollWidth <= body.clientWidth")


@pytest.mark.parametrize("how", ["button", "Escape", "link"])
def test_back_does_not_reopen_a_closed_game(reported, open_page, how):
    if how == "link":
        page = open_page(reported, view=f"games=orchard&game={DEV}")
    else:
        page = open_page(reported, view="games=orchard")
        page.locator(".game").click()
    if how == "Escape":
        page.keyboard.press("Escape")
    else:
        page.get_by_role("button", name="Close").click()
    page.wait_for_url("**/*#games=orchard")
    expect(page.locator(".game")).to_be_focused()
    page.go_back()
    assert page.url == "about:blank"


def test_the_focus_is_kept_when_a_holdout_game_is_revealed(reported, open_page):
    page = open_page(reported, view=f"game={HELD}")
    page.get_by_role("dialog").get_by_role("button", name="Show holdout games").press("Enter")
    expect(page.locator("#detail-body")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".game", has_text="Snail Mail Express")).to_be_focused()
    expect(page.get_by_label("Show holdout games")).to_be_checked()


@pytest.mark.parametrize("has_clipboard", [True, False])
def test_a_commit_a_line_and_a_games_link_can_be_copied(reported, open_page, has_clipboard):
    page = open_page(reported, view="fit=clockwork")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("window.clipboard = navigator.clipboard")
    if not has_clipboard:
        page.evaluate("Object.defineProperty(navigator, 'clipboard', {value: undefined})")

    def copied(button):
        button.click()
        expect(button).to_have_text("Copied")
        expect(button).to_be_focused()
        return page.evaluate("clipboard.readText()").replace("\r\n", "\n")

    assert copied(page.locator("#state .copy")) == git(reported.root, "rev-parse", "HEAD")
    assert copied(page.locator("#steps .copy").first) in {
        step["commit"] for step in reported.report("history")["steps"]
    }
    assert (
        copied(page.locator(".edit", has_text="stable").locator(".copy"))
        == "frame:\n- frame.stable_android_id"
    )
    page.locator(".candidate a").first.click()
    assert (
        copied(page.locator("#copy-link"))
        == page.url.partition("#")[0] + "#game=org.example.clockwork_picnic"
    )


def test_no_score_is_clipped_on_a_narrow_phone(reported, reported_standin, open_page):
    for project in (reported, reported_standin):
        page = open_page(project, width=360)
        hidden = page.locator("#scores .scroll").evaluate_all(
            "all => all.map(one => one.scrollWidth - one.clientWidth)"
        )
        assert hidden == [0, 0, 0]


@pytest.mark.parametrize(("width", "height"), [(360, 740), (667, 375), (844, 390)])
def test_a_phone_gets_legible_intervals_and_large_section_links(reported, open_page, width, height):
    page = open_page(reported)
    page.set_viewport_size({"width": width, "height": height})
    interval = page.locator(".figures small").first
    assert interval.evaluate("one => parseFloat(getComputedStyle(one).fontSize)") >= 12
    assert min(link.bounding_box()["height"] for link in page.locator("nav a").all()) >= 44


def test_in_landscape_the_grids_header_leaves_two_thirds_of_its_frame(reported, open_page):
    page = open_page(reported)
    page.set_viewport_size({"width": 844, "height": 390})
    header = page.locator("#grid thead").bounding_box()
    assert header["height"] <= page.locator(".grid-frame").bounding_box()["height"] / 3
