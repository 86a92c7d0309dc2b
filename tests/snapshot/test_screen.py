"""What `snapshot` says of the rows that were there."""

from frameport_eval.snapshot.screen import change_lines

UNCHANGED = {"file": "o.json", "added": [], "replaced": [], "kept": [], "carried_over": []}


def test_it_names_the_games_that_have_no_new_analysis():
    written = {**UNCHANGED, "carried_over": ["a.b", "c.d"], "backup": None}
    assert list(change_lines(written, 0, is_adding=False)) == [
        "Kept 2 games with no new analysis: a.b, c.d.",
        "For a fresh start, delete o.json first.",
    ]


def test_it_names_the_copy_of_the_earlier_file():
    lines = list(change_lines({**UNCHANGED, "backup": "o.old.json"}, 0, is_adding=False))
    assert lines == ["The earlier snapshot is kept as o.old.json."]
