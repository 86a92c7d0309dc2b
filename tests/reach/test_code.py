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


def patch_with(top="", member="pass", apply="pass", below="", decorator=""):
    """The source, with these lines in and round the class of the patch `two`."""
    lines = [top, decorator, "class Two(Returning):", f"    {member}"]
    lines += [f"    def apply(self, ctx): {apply}", below]
    unity = SOURCE[UNITY].partition("class Two")[0] + "\n".join(lines)
    return SOURCE | {UNITY: unity}


def reached_by(source, old, new):
    assert any(old in text for text in source.values())
    after = {path: text.replace(old, new) for path, text in source.items()}
    return reached(code_of(source), code_of(after))


SHARED = "LIB = 'old'\n    def applies(self, a): return self.LIB"
INDIRECT = {
    "a decorator of the class": patch_with(top="def wrap(c): c.apply = 'old'", decorator="@wrap"),
    "a method that is set later": patch_with(below="Two.apply = lambda self, ctx: 'old'"),
    "a constant of a constant": patch_with(top="class K:\n X = 'old'\n Y = X", apply="K.Y"),
    "another library": patch_with(top="from old import compress", apply="compress()"),
    "type(self)": patch_with(member=SHARED, apply="type(self).LIB"),
    "__class__": patch_with(member=SHARED, apply="self.__class__.LIB"),
    "self as an argument": patch_with(top="def f(p): p.LIB", member=SHARED, apply="f(self)"),
    "a module of a package": patch_with(top="from .. import tools", apply="tools.zip.f()")
    | {"src/frameport/tools/__init__.py": "", "src/frameport/tools/zip.py": "f = 'old'"},
}


@pytest.mark.parametrize("source", INDIRECT.values(), ids=INDIRECT)
def test_an_action_takes_in_what_it_uses_indirectly(source):
    found = reached_by(source, "old", "new")
    assert "two.action" in found
    assert "one.action" not in found


def test_a_class_below_an_if_is_read_whole():
    source = patch_with()
    source[UNITY] = source[UNITY].partition("class Two")[0]
    source[UNITY] += "if True:\n    class Two(Returning):\n        def apply(self, c): 'x' + 'old'"
    assert "two.action" in reached_by(source, "'old'", "'new'")


@pytest.mark.parametrize(
    ("top", "first", "second"),
    [
        ("class H(NamedTuple):\n{}\n{}", "    a: int", "    b: int"),
        ("H = 1\n{}\n{}", "H += 2", "H *= 3"),
    ],
    ids=["fields", "statements"],
)
def test_order_counts_where_it_changes_a_value(top, first, second):
    before = code_of(patch_with(top=top.format(first, second), apply="H(1, 2)"))
    after = code_of(patch_with(top=top.format(second, first), apply="H(1, 2)"))
    assert reached(before, after) == {"two.action"}


@pytest.mark.parametrize("how", [{"decorator": "@register"}, {"below": "register(Two)"}])
def test_registering_a_patch_is_no_part_of_it(how):
    source = patch_with(top="def register(patch): return 'old', Patch", **how)
    assert reached_by(source, "'old'", "'new'") == set()


def test_a_reason_that_is_an_f_string_is_prose():
    source = patch_with(member="def detect(self, a): Suggestion(True, reason=f'{a.engine} words')")
    assert reached_by(source, "{a.engine} words", "other {a.xr}") == set()


def test_an_import_that_the_analyser_does_not_use_reaches_nothing():
    assert reached_by(SOURCE, "ANALYSIS_VERSION = 7", "import os\nANALYSIS_VERSION = 7") == set()


def test_a_name_that_loses_one_of_its_statements_has_changed_and_is_still_used():
    source = patch_with(top="H = []\nH.append(1)", apply="H")
    before = code_of(source).patches["two"].action
    after = code_of(patch_with(top="H = []", apply="H")).patches["two"].action
    [piece] = changed_pieces(before, after)
    assert (piece["name"], piece["removed"]) == ("H", False)
