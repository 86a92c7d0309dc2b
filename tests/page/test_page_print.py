"""The page as Chromium really prints it. Emulating the print medium would fire other events."""

import io
import unicodedata

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

MARGINS = dict.fromkeys(("top", "right", "bottom", "left"), "1cm")


def squeezed(text):
    """The text without ligatures or white space, since a PDF breaks its lines anywhere."""
    return "".join(unicodedata.normalize("NFKC", text).split())


def printed_pages(page, **options):
    pdf = PdfReader(io.BytesIO(page.pdf(margin=MARGINS, **options)))
    return [squeezed(one.extract_text()) for one in pdf.pages]


def test_the_pdf_has_every_game_and_candidate_and_the_screen_stays(reported, open_page):
    page = open_page(reported, view="rows=5")
    on_screen = page.locator(".candidate:visible").count()
    text = "".join(printed_pages(page, format="A4")).partition("Gamesbypatch")[2]
    grid, _, candidates = text.partition("Candidatesforthecatalog")
    scored = [one for one in reported.report("eval-dev")["games"] if one["status"] != "unsupported"]
    assert len(scored) == 29
    assert [game["title"] for game in scored if squeezed(game["title"]) not in grid] == []
    for game in reported.report("fit-report")["games"]:
        row = squeezed(game["title"])
        if game["status"] == "unsupported":
            row += "unsupported"
        assert candidates.count(row + game["entry_date"]) == len(game["candidates"]), game["title"]
    expect(page.locator(".candidate:visible")).to_have_count(on_screen)
    expect(page.locator("#printed-grid table")).to_have_count(0)


@pytest.mark.parametrize("paper", [{"format": "A4"}, {"format": "Letter", "landscape": True}])
def test_each_page_of_the_grid_names_its_patches(reported_standin, open_page, paper):
    page = open_page(reported_standin, view="fit=nothing-at-all")
    patches = page.locator("#grid thead code").all_text_contents()
    of_grid = [text for text in printed_pages(page, **paper) if ".copy" in text]
    assert len(of_grid) > 5
    assert [text for text in of_grid if not any(patch in text for patch in patches)] == []


def test_no_commit_of_the_history_is_split_across_pages(reported, open_page):
    pages = printed_pages(open_page(reported), width="21cm", height="6cm")
    for point in reported.report("history")["points"]:
        scores = point["splits"]["dev"]
        figures = f"{scores['strict_f1']:.1%}{scores['dated_f1']:.1%}"
        row = squeezed(point["commit"][:8] + point["date"] + figures + point["subject"])
        assert any(row in text for text in pages), row


def test_paper_gets_every_mark_within_its_width(reported_standin, open_page):
    marks = "marks => marks.map(mark => mark.title).sort()"
    every = open_page(reported_standin, view="rows=1000").locator("#grid .mark").evaluate_all(marks)
    page = open_page(reported_standin, width=700)  # A4, less its margins
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    expect(page.locator("#grid")).to_be_hidden()
    assert page.locator("#printed-grid .mark").evaluate_all(marks) == every
    assert page.evaluate("document.documentElement.scrollWidth") <= 700
