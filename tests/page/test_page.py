"""The report page, in a real browser."""

import json

from helpers import DEV, HOSTILE, git, recipe
from playwright.sync_api import expect


def interval(ends):
    return f"{ends[0] * 100:.0f}-{ends[1]:.0%}"


def expected_cells(report, scope):
    """The cells of one split's row in the table of strict or dated scores."""
    total = report[scope]
    cells = [
        report["split"],
        str(total["games"]),
        f"{total['exact_ratio']:.1%}",
        interval(total["exact_ratio_interval"]),
        f"{total['patches']['precision']:.1%}",
        f"{total['patches']['recall']:.1%}",
        f"{total['patches']['f1']:.1%}",
        interval(total["f1_interval"]),
    ]
    if scope == "headline":
        cells.append(f"{report['platform']['f1_without']:.1%}")
    return cells


def test_the_numbers_equal_the_reports(project, open_page):
    page = open_page(project, "--split", "all")
    reports = [project.report(f"eval-{split}") for split in ("dev", "holdout", "all")]
    for scope in ("headline", "headline_dated"):
        rows = [row.inner_text().split() for row in page.locator(f"#{scope} tbody tr").all()]
        assert rows == [expected_cells(report, scope) for report in reports]
    dated = project.report()["headline_dated"]
    assert page.locator("#grid tbody tr").count() == dated["games"]
    assert page.locator("#grid .wrong").count() == dated["patches"]["fp"]
    assert page.locator("#grid .right").count() == dated["patches"]["tp"]
    assert page.locator("#grid .inherited").count() == sum(dated["inherited_gaps"].values())
    assert page.locator("#grid .inherited, #grid .newer").count() == sum(dated["gaps"].values())
    assert page.locator(".candidate").count() == project.report("fit-report")["candidate_count"]
    points = project.report("history")["points"]
    titles = page.locator("svg .dated circle").all_text_contents()
    assert [title.rpartition(" ")[2] for title in titles] == [
        f"{point['splits']['all']['dated_f1']:.1%}" for point in points
    ]


def test_filtering_candidates_and_opening_a_game(reported, open_page):
    page = open_page(reported)
    expect(page.locator("#fit")).to_contain_text(
        "prompts everyone who installed the game to rebuild it"
    )
    page.get_by_label("Filter candidates").fill("CLOCKWORK")
    expect(page.locator(".candidate:visible")).to_have_count(3)
    expect(page.locator("#candidates")).to_contain_text(
        "frame: - frame.stable_android_idCopyas a new list, at the end of org.example.clockwork"
    )
    expect(page.locator("#candidates")).to_contain_text("Inherited: needs no line")
    page.get_by_label("Filter candidates").fill("frame.unity_text_input")
    expect(page.locator(".candidate")).to_have_count(9)
    expect(page.locator("#candidates details").first.locator(".candidate")).to_have_count(3)

    page.get_by_label("Velvet Avalanche, frame.unity_multipass: newer").click()
    expect(page.get_by_role("dialog")).to_contain_text("Recipe verified: 2026-09-12")
    expect(page.locator("dialog .chosen")).to_contain_text("2026-10-22Drawing both eyes at once")


def test_the_grid_works_by_keyboard_and_not_by_colour_alone(reported, open_page):
    page = open_page(reported)
    page.get_by_label("Show holdout games").focus()
    for key in ("Tab", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_contain_text("Kitchen Table Giants")
    page.keyboard.press("Escape")
    expect(page.get_by_label("Kitchen Table Giants, frame.unity_text_input: wrong")).to_be_focused()
    signs = page.locator(".legend .mark").evaluate_all(
        "marks => marks.map(m => getComputedStyle(m, '::before').content)"
    )
    assert len(signs) == 6
    assert len(set(signs)) == 6
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_holdout_games_stay_hidden_until_asked_for(reported, open_page):
    page = open_page(reported)
    titles = [game["title"] for game in reported.report("eval-holdout")["games"]]
    assert not [title for title in titles if title in page.locator("#games").text_content()]
    page.get_by_label("Show holdout games").check()
    assert all(title in page.locator("#grid").text_content() for title in titles)


def test_hostile_text_stays_text(project, open_page):
    hostile = HOSTILE + "</script><img src=x onerror=alert(2)><!--{{ 7*7 }}"
    project.set_recipe(DEV, title=hostile)
    project.add_rule(f"return Suggestion({hostile!r})")
    project.commit()
    git(project.root, "commit", "-q", "--amend", "-m", "</title></svg><img src=x>")
    page = open_page(project, "--points", "2")
    page.get_by_label("Filter games").fill("onerror")
    page.locator(".game").click()
    assert page.locator("#detail-title span").text_content() == hostile
    assert hostile in page.locator("#detail-body").text_content()
    assert hostile in page.locator("#candidates").text_content()
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 2


def test_two_thousand_games_are_drawn_a_page_at_a_time(project, open_page):
    rows = json.loads(project.read("analyses.json"))
    analysis = rows[DEV]["analysis"]
    copies = [f"org.example.copy{number}" for number in range(2000)]
    for package in (*copies, "org.example.undated"):
        project.write(recipe(package), f"package: {package}\ntitle: {package}\nstatus: works\n")
        rows[package] = {"analysis": analysis | {"package": package}}
    project.write("analyses.json", json.dumps(rows))
    page = open_page(project, "--points", "0")
    assert page.locator("*").count() < 12_000
    page.get_by_role("button", name="Show more games").click()
    hidden = project.report("eval-holdout")["headline"]["games"]
    counted = f"{2038 - hidden:,} scored games; 120 shown; {hidden} more in the holdout hidden"
    expect(page.locator("#game-count")).to_have_text(counted)
    page.get_by_label("Filter games").fill("org.example.undated")
    page.locator(".game").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("Recipe verified: unknown")
