"""Which edits reach a rule, an action or an analysis."""

import pytest

from frameport_eval.reach.checkout import read_code
from frameport_eval.reach.definitions import Parser
from frameport_eval.reach.model import changed_pieces

DETECT = "src/frameport/analysis/detect.py"
BASE = "src/frameport/patches/base.py"
UNITY = "src/frameport/patches/unity.py"
LIBRARY = "artifacts/arm64/libshim.so"
SOURCE = {
    DETECT: """
ANALYSIS_VERSION = 7
def analyze():
    from ..patches.unity import has_fields
    return has_fields(), "analysed"  # a comment
""",
    BASE: '''
class Patch:
    """A docstring."""
    revision = 1
    def applies(self, a: "Annotated"): return "base applies"
    def apply(self, ctx): return "hidden apply"
    def validate(self, ctx): return "base validate"
''',
    UNITY: """
from . import elf
from .base import Patch
from .names import *
TABLE = {}
TABLE.update(a="in the table")
SHIM = "libshim.so"
def has_fields(): return TABLE, NAMES
class Returning(Patch):
    def apply(self, ctx):
        from .late import helper
        return helper(self.targets), elf.add(SHIM), "shared apply"
class One(Returning):
    title = "Its title"
    KEY = "class constant"
    targets = {KEY: "own target"}
    def detect(self, a): return self._is_old(a) and Suggestion(True, "The reason")
    def _is_old(self, a): return "helper of the rule"
    def validate(self, ctx): return super().validate(ctx)
class Two(Returning):
    targets = {"other target": 1}
""",
    "src/frameport/patches/names.py": "NAMES = ['a name']\nOTHERS = ['unused name']",
    "src/frameport/patches/late.py": """
HELP = [('key', 'Help for a setting')]
def helper(x): return HELP, 'late'
""",
    "src/frameport/patches/elf.py": """
def add(x): return 'used function'
def strip(x): return 'idle function'
""",
    LIBRARY: "its bytes",
    "artifacts/arm64/libother.so": "other bytes",
}


def code_of(files, values=None, texts=("Help for a setting", "Help for a setting!")):
    def description(name):
        classes = [[UNITY, name], [UNITY, "Returning"], [BASE, "Patch"]]
        return {
            "classes": classes,
            "values": values or {},
            "has_action": True,
            "revision": 1,
            "pins": {},
        }

    descriptions = {
        "patches": {"one": description("One"), "two": description("Two")},
        "texts": texts,
    }
    return read_code(descriptions, Parser().parse, files, lambda path: files[path].encode())


def reached(before, after):
    found = set()
    for patch, old in before.patches.items():
        new = after.patches[patch]
        if changed_pieces(old.rule, new.rule):
            found.add(f"{patch}.rule")
        if changed_pieces(old.action, new.action):
            found.add(f"{patch}.action")
    if before.analyser.reach != after.analyser.reach:
        found.add("analyser")
    return found


def edited(old, new):
    assert any(old in text for text in SOURCE.values())
    return code_of({path: text.replace(old, new) for path, text in SOURCE.items()})


BOTH_ACTIONS = {"one.action", "two.action"}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("shared apply", BOTH_ACTIONS),
        ("'late", BOTH_ACTIONS),
        ("used function", BOTH_ACTIONS),
        ("base validate", BOTH_ACTIONS),
        ("its bytes", BOTH_ACTIONS),
        ("own target", {"one.action"}),
        ("class constant", {"one.action"}),
        ("other target", {"two.action"}),
        ("helper of the rule", {"one.rule"}),
        ("base applies", {"one.rule", "two.rule"}),
        ("analysed", {"analyser"}),
        ("in the table", {"analyser"}),
        ("a name", {"analyser"}),
        ("hidden apply", set()),
        ("idle function", set()),
        ("unused name", set()),
        ("other bytes", set()),
        ("a comment", set()),
        ("A docstring", set()),
        ("Annotated", set()),
        ("Its title", set()),
        ("The reason", set()),
        ("Help for a setting", set()),
    ],
)
def test_what_an_edit_reaches(words, expected):
    assert reached(code_of(SOURCE), edited(words, f"{words}!")) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"shared apply"', "(\n'shared '\n 'apply')"),
        ("class Two", "\n\n# Moved down.\nclass Two"),
        (
            "from . import elf\nfrom .base import Patch",
            "from .base import Patch\nfrom . import elf",
        ),
        ("revision = 1", "revision = 2"),
        ("        from .late", '        """New words."""\n        from .late'),
    ],
)
def test_layout_and_a_revision_reach_nothing(old, new):
    assert reached(code_of(SOURCE), edited(old, new)) == set()


def test_a_change_is_named_by_its_function_file_and_line():
    before = code_of(SOURCE).patches["two"].action
    after = edited("shared apply", "other").patches["two"].action
    assert changed_pieces(before, after) == [
        {"name": "apply", "file": UNITY, "line": 10, "removed": False}
    ]


def test_a_method_that_is_deleted_is_named():
    before = code_of(SOURCE).patches["one"].action
    method = "    def validate(self, ctx): return super().validate(ctx)\n"
    after = edited(method, "").patches["one"].action
    [piece] = changed_pieces(before, after)
    assert piece["name"] == "validate"
    assert piece["removed"]


def test_a_value_of_the_instance_is_part_of_the_action_and_may_name_an_artifact():
    values = {"library": '["libother.so"]'}
    before = code_of(SOURCE, values)
    assert reached(before, code_of(SOURCE, {"library": "[]"})) == BOTH_ACTIONS
    with_new_library = code_of(SOURCE | {"artifacts/arm64/libother.so": "new"}, values)
    assert reached(before, with_new_library) == BOTH_ACTIONS


def test_a_module_that_is_no_python_reaches_all_that_uses_it():
    assert reached(code_of(SOURCE), edited("def add(x)", "def add(x")) == BOTH_ACTIONS


def test_the_analyser_reaches_a_constant_that_it_imports_but_no_rule_beside_that():
    source = SOURCE | {
        DETECT: SOURCE[DETECT] + "from ..patches.unity import LIMIT\n",
        UNITY: SOURCE[UNITY] + "LIMIT = 1\n",
    }
    before = code_of(source)
    other_rule = source | {UNITY: source[UNITY].replace("helper of the rule", "other")}
    assert reached(before, code_of(other_rule)) == {"one.rule"}
    other_limit = source | {UNITY: source[UNITY].replace("LIMIT = 1", "LIMIT = 2")}
    assert reached(before, code_of(other_limit)) == {"analyser"}


def test_the_analysers_files_and_version_are_told_apart_from_its_reach():
    before = code_of(SOURCE).analyser
    assert edited("a comment", "other").analyser.files != before.files
    assert edited("analysed", "other").analyser.version == before.version
    assert edited("VERSION = 7", "VERSION = 8").analyser.version != before.version
