"""Which edits can reach an analysis."""

import pytest

from frameport_eval.gate.sides.analyser import AnalyserCode, statements

DETECT = "src/frameport/analysis/detect.py"
RULES = "src/frameport/patches/unity.py"
SOURCE = {
    DETECT: "def analyze():\n    from ..patches.unity import has_fields\n    return has_fields()  # a comment\n",
    RULES: """
from .base import Patch
from .names import NAMES
TABLE = {}
TABLE.update(a=1)
def has_fields(): return _helper()
def _helper(): return TABLE, NAMES, "helper"
class Rule(Patch):
    def detect(self): return "rule"
""",
    "src/frameport/patches/base.py": "class Patch: 'base'",
    "src/frameport/patches/names.py": "NAMES = ['name']\nOTHERS = ['other']",
}


def analyser(files):
    return AnalyserCode(lambda path: files[path].encode() if path in files else None, statements, [])


@pytest.mark.parametrize(
    ("old", "reaches"),
    [(old, True) for old in ("helper", "a=1", "'name", "return has_")]
    + [(old, False) for old in ("rule", "'base", "other", "a comment")],
)
def test_only_what_the_analyser_uses_can_reach_an_analysis(old, reaches):
    edited = {path: text.replace(old, f"{old}0") for path, text in SOURCE.items()}
    assert (analyser(edited).reach() != analyser(SOURCE).reach()) == reaches
    assert analyser(edited).files() != analyser(SOURCE).files()
