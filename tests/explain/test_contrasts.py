"""The facts that tell two groups of made-up games apart."""

import random

from frameport_eval.explain.contrasts import contrast


def random_analyses(games):
    """Each game has some of 300 libraries and 40 switches, by chance."""
    chooser = random.Random(1)
    shares = {f"lib{index}.so": chooser.choice((0.05, 0.1, 0.3, 0.5)) for index in range(300)}
    analyses = {}
    for number in range(games):
        libs = [name for name, share in shares.items() if chooser.random() < share]
        extra = {f"switch_{index}": chooser.random() < 0.3 for index in range(40)}
        analyses[f"game.{number:02}"] = {"libs": libs, "extra": extra}
    return analyses


def facts(analyses, first):
    return contrast("need", first, analyses.keys() - first, analyses)["facts"]


def beats_chance(found):
    return any(telling["beats_chance"] for telling in found)


def test_a_planted_fact_comes_first_and_beats_chance():
    analyses = random_analyses(52)
    for package in list(analyses)[:6]:
        analyses[package]["libs"].append("libvlc.so")
    best, *others = facts(analyses, set(list(analyses)[:5]))
    assert best["fact"] == "has libvlc.so"
    assert best["first"] == [5, 5]
    assert best["second"] == [1, 47]
    assert best["beats_chance"]
    assert not beats_chance(others)


def test_with_shuffled_labels_it_nearly_always_claims_nothing():
    analyses = random_analyses(40)
    chooser = random.Random(2)
    groups = [set(chooser.sample(sorted(analyses), chooser.randint(2, 20))) for _ in range(40)]
    claims = [group for group in groups if beats_chance(facts(analyses, group))]
    assert len(claims) <= 2


def test_statements_that_divide_the_games_alike_are_given_together():
    analyses = {}
    for number in range(20):
        is_unreal = number < 8
        analyses[f"game.{number:02}"] = {"extra": {"unreal": is_unreal, "pak": is_unreal}}
    [best] = facts(analyses, set(list(analyses)[:8]))
    assert best["fact"] == "extra.unreal is true"
    assert best["same_as"] == ["extra.pak is true"]


def test_what_only_names_a_game_is_left_out():
    packages = [f"game.{number:02}" for number in range(20)]
    first = set(packages[:8])
    analyses = {}
    for package in packages:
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
    old = {"game.00", "game.01", "game.28"}
    for package in old:
        analyses[package]["extra"] = {}
    best = facts(analyses, set(list(analyses)[:6]))[0]
    assert best["fact"] == "extra.video is true"
    assert best["first"] == [4, 4]
    assert best["second"] == [0, 23]
    assert best["lacking"] == 3

    best = facts(analyses, old)[0]
    assert best["fact"] == "the analysis lacks extra.video"
    assert best["first"] == [3, 3]
    assert best["second"] == [0, 27]
