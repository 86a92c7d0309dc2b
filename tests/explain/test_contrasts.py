"""The facts that tell two groups of made-up games apart."""

import json
import random

from helpers import HELD

from frameport_eval.explain.contrasts import contrast


def made_up(games=50, seed=1):
    """Each game has some of 300 libraries and 40 switches, by chance."""
    chooser = random.Random(seed)
    shares = [chooser.choice((0.05, 0.1, 0.3, 0.5)) for _ in range(300)]
    return {
        f"game.{number:02}": {
            "libs": [
                f"lib{index}.so" for index, share in enumerate(shares) if chooser.random() < share
            ],
            "extra": {f"switch_{index}": chooser.random() < 0.3 for index in range(40)},
        }
        for number in range(games)
    }


def facts(analyses, first):
    return contrast("need", first, analyses.keys() - first, analyses)["facts"]


def test_a_planted_fact_comes_first_and_beats_chance():
    analyses = made_up(52)
    for package in list(analyses)[:6]:
        analyses[package]["libs"].append("libvlc.so")
    best, *others = facts(analyses, set(list(analyses)[:5]))
    assert (best["fact"], best["first"], best["second"]) == ("has libvlc.so", [5, 5], [1, 47])
    assert best["beats_chance"] and not any(other["beats_chance"] for other in others)


def test_with_shuffled_labels_it_nearly_always_claims_nothing():
    analyses = made_up(40)
    chooser = random.Random(2)
    groups = [set(chooser.sample(sorted(analyses), chooser.randint(2, 20))) for _ in range(40)]
    assert sum(any(one["beats_chance"] for one in facts(analyses, group)) for group in groups) <= 2


def test_what_only_names_a_game_is_left_out():
    first = set(list(made_up(20))[:8])
    analyses = {}
    for package in made_up(20):
        mark = "a" if package in first else "b"
        names = {
            "size": ord(mark),
            "data_bytes": ord(mark),
            "analysis_version": ord(mark),
            "oculus_app_id": mark,
        }
        analyses[package] = {
            "package": package,
            "label": mark,
            "version": mark,
            "libs": [package],
            "extra": names,
        }
    assert facts(analyses, first) == []


def test_a_fact_that_an_old_analysis_lacks_is_not_false():
    analyses = {f"game.{number:02}": {"extra": {"video": number < 6}} for number in range(30)}
    for package in ("game.00", "game.01", "game.28"):
        analyses[package]["extra"] = {}
    best = facts(analyses, set(list(analyses)[:6]))[0]
    assert (best["fact"], best["first"], best["second"], best["lacking"]) == (
        "extra.video is true",
        [4, 4],
        [0, 23],
        3,
    )
    best = facts(analyses, {"game.00", "game.01", "game.28"})[0]
    assert (best["fact"], best["first"], best["second"]) == (
        "the analysis lacks extra.video",
        [3, 3],
        [0, 27],
    )


def test_explain_names_the_fact_that_the_weak_rule_should_read(project):
    text = project.run("explain", "unity_text_input").text
    assert (
        "extra.text_fields is set: 5 of 5 that need it, 0 of 19 that do not hardly chance" in text
    )
    assert "extra.text_fields is set: 5 of 5 right, 0 of 5 wrong hardly chance" in text
    assert "8 of 19 that do not" not in text
    assert "may well be chance" not in text
    verbose = project.run("explain", "unity_text_input", "--verbose").text
    assert "8 of 19 that do not true of the same games: extra.unreal_version is set may" in verbose


def test_it_sees_converted_apks_and_only_the_chosen_split(project):
    story = project.json("explain", "unity_text_input")
    [wrong] = (
        group for group in story["groups"] if group["outcome"] == "wrong" and not group["apart"]
    )

    def change(rows):
        for row in rows.values():
            row["analysis"]["extra"]["text_fields"] = []
        for case in wrong["cases"]:
            rows[case["package"]]["converted"] = True

    project.change_rows(change)
    before = project.json("explain", "unity_text_input")["contrasts"]
    best = before[1]["facts"][0]
    assert (best["fact"], best["first"], best["second"]) == (
        "the APK was converted",
        [0, 5],
        [5, 5],
    )
    project.change_rows(lambda rows: rows[HELD].update(converted=True))
    assert project.json("explain", "unity_text_input")["contrasts"] == before
    assert project.json("explain", "unity_text_input", "--split", "all")["contrasts"] != before
    assert len(project.run("explain", "unity_text_input", "--brief").stdout) < 10_000
    assert json.loads(project.run("explain", "unity_text_input", "--brief").stdout)["result"][
        "contrasts"
    ]
