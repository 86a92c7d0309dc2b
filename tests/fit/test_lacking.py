"""The facts that a rule reads and analyses lack."""

import pytest
from made_up_results import reading, text_of

from frameport_eval.fit.lacking import lacking_facts, lacking_line, likely_typos

ANALYSES = {"a": {"engine": "Unity", "extra": {"text_fields": []}}, "b": {"extra": {}}}


def test_only_a_key_of_extra_that_no_analysis_has_can_be_a_typo():
    lacked = ["extra.text_feilds", "extra.text_fields", "extra.media_codec", "engin"]
    assert likely_typos(lacked, ANALYSES) == {"extra.text_feilds": "extra.text_fields"}


@pytest.mark.parametrize(
    ("fact", "ending"),
    [
        ("extra.text_fields", "2 analyses lack; that reads as no."),
        ("extra.text_feilds", "no analysis has: did you mean extra.text_fields?"),
        (
            "extra.media_codec",
            "no analysis has (2 here lack it): analyse the games again before you judge the rule.",
        ),
    ],
)
def test_a_rare_a_misspelt_and_a_new_fact_are_told_apart(fact, ending):
    readings = [reading(lacking=[fact]), reading(lacking=[fact]), reading()]
    [lacking] = lacking_facts(readings, ANALYSES, likely_typos([fact], ANALYSES))
    assert text_of([lacking_line(lacking)]) == f"It reads {fact}, which {ending}"
