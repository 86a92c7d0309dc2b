"""Parsing one recipe: other spellings, mistakes with one meaning, and files that cannot be read."""

import pytest
from helpers import DEV
from recipe_cases import CLEAN, MEANT, SAME, Mistake, assert_reports, check, dated, edited, scored

from frameport_eval.core.inputs.recipe import parse_recipe


def alias_bomb():
    """Twelve lines, each of which is nine times the one before."""
    lines = ["a0: &a0 [x,x,x,x,x,x,x,x,x]\n"]
    for number in range(1, 12):
        aliases = ",".join([f"*a{number - 1}"] * 9)
        lines.append(f"a{number}: &a{number} [{aliases}]\n")
    return "".join(lines)


CONFLICT = "<<<<<<< HEAD\nstatus: works\n=======\n>>>>>>> x"
NOTES = CLEAN + "notes: "
REFUSED = {
    "an ambiguous date": Mistake(
        dated("03.10.2026"), "bad-value", 13, "write 2026-03-10 or 2026-10-03"
    ),
    "no such month": Mistake(dated("2026-13-10"), "bad-value", 13, "not a date"),
    "a date with no day": Mistake(dated("Oct 2026"), "bad-value", 13, "not a date"),
    "an ambiguous number": Mistake(edited(": 72", ": 2,500"), "bad-value", 9, "ambiguous"),
    "not a number": Mistake(edited(": 72", ": .nan"), "bad-value", 9, "cannot be .nan"),
    "no value": Mistake(edited(": 72", ":"), "bad-value", 9, "has no value"),
    "an unknown status": Mistake(
        edited("works", "broken"), "bad-value", 3, "unknown status broken"
    ),
    "a repeated key": Mistake(CLEAN + "frame: []\n", "bad-yaml", 14, "repeated (first on line 4)"),
    "a repeated setting": Mistake(edited("  scale", "  haptic_fix"), "bad-yaml", 8, "repeated"),
    "no package": Mistake(edited(f"package: {DEV}\n", ""), "bad-value", 1, "no package"),
    "no title": Mistake(edited("'1942'", ""), "bad-value", 2, "no title"),
    "an empty file": Mistake("", "bad-yaml", 1, "empty"),
    "a list": Mistake("- a\n", "bad-yaml", 1, "key: value"),
    "a mapping for a list": Mistake(
        edited("- frame.unity_text_input", "  frame.unity_text_input: true"),
        "bad-value",
        5,
        "not a list",
    ),
    "merge markers": Mistake(edited("status: works", CONFLICT), "bad-yaml", 3, "merge-conflict"),
    "a tab": Mistake(edited("  scale", "\tscale"), "bad-yaml", 8, "tab"),
    "a colon in a title": Mistake(edited("'1942'", "A: B"), "bad-yaml", 2, "quotes"),
    "a no-break space": Mistake(
        edited("status: ", "status:\u00a0"), "bad-yaml", 3, "no-break space"
    ),
    "a code fence": Mistake(f"```yaml\n{CLEAN}```\n", "bad-yaml", 1, "code fence"),
    "Windows-1252": Mistake(edited("'1942'", "Café noir").encode("cp1252"), "bad-yaml", 2, "UTF-8"),
    "nested 60 deep": Mistake(NOTES + "[" * 60 + "]" * 60, "too-large", 14, "more than 50 deep"),
    "nested 500,000 deep": Mistake(NOTES + "[" * 500_000, "too-large", 14, "more than 50 deep"),
    "an alias of itself": Mistake(NOTES + "&a [*a]", "too-large", 14, "more than 50 deep"),
    "aliases past 1 MB": Mistake(CLEAN + alias_bomb(), "too-large", 1, "expand"),
}
# These get one warning each, and what was meant is not read.
LOST = {
    "a misspelt date": Mistake(edited("  date:", "  data:"), "bad-value", 13, "did you mean date?"),
    "a list under verified": Mistake(
        CLEAN + "  device:\n  - device.hide_navbar\n", "bad-value", 14, "indented under verified"
    ),
    "a unit": Mistake(edited(": 72", ": 72Hz"), "bad-value", 9, "write the bare number"),
    "curly quotes": Mistake(
        edited(": 72", ": \u201c72\u201d"), "bad-value", 9, "write the bare number"
    ),
}


@pytest.mark.parametrize("case", SAME)
def test_another_spelling_gives_the_clean_recipe(case):
    checked = check(SAME[case])
    assert checked.problems == []
    assert checked.recipe == check(CLEAN).recipe


@pytest.mark.parametrize("case", MEANT)
def test_a_mistake_with_one_meaning_gives_that_meaning_and_a_warning(case):
    mistake = MEANT[case]
    checked = check(mistake.content)
    [problem] = checked.problems
    assert_reports(problem, "warning", mistake)
    assert checked.recipe["verified"] == "2026-09-28"
    assert scored(mistake.content) == scored(CLEAN)


@pytest.mark.parametrize("case", LOST)
def test_a_mistake_that_loses_a_value_gets_a_warning(case):
    [problem] = check(LOST[case].content).problems
    assert_reports(problem, "warning", LOST[case])


@pytest.mark.parametrize("case", REFUSED)
def test_a_broken_file_gets_one_error_at_its_line(case):
    [problem] = check(REFUSED[case].content).problems
    assert_reports(problem, "error", REFUSED[case])


def test_a_repeated_key_hides_no_other_error():
    problems = check(edited("works", "broken") + "frame: []\n").problems
    assert sorted((problem.line, problem.level) for problem in problems) == [
        (3, "error"),
        (14, "error"),
    ]


@pytest.mark.parametrize("title", ["星の庭 Ωμέγα Привет 🎮", "1.10", "No", "2026-10-05"])
def test_a_title_stays_as_typed(title):
    assert scored(edited("'1942'", title))["title"] == title


def test_empty_sections_are_as_good_as_absent():
    start = f"package: {DEV}\ntitle: T\n"
    checked = check(start + "frame:\nadapter:\nverified:\n")
    assert checked.recipe == check(start).recipe
    assert [problem.level for problem in checked.problems] == ["warning"] * 3


@pytest.mark.parametrize("day", ["2026-10-3", "2026/10/03", "3 Oct 2026", "October 3rd, 2026"])
def test_a_day_early_in_the_month_is_not_swapped(day):
    assert check(dated(day)).recipe["verified"] == "2026-10-03"


def test_a_capitalised_unsupported_is_unsupported():
    capitalised = check(edited("works", "Unsupported")).recipe
    assert capitalised == check(edited("works", "unsupported")).recipe
    assert capitalised["status"] == "unsupported"


@pytest.mark.parametrize(
    ("verified", "issue"),
    [
        ("{date: '2026-10-01', issue: 313}", "313"),
        ("{issue: '#12'}", "#12"),
        ("{issue: null}", ""),
        ("{issue: []}", ""),
        ("{date: '2026-10-01'}", ""),
        ("", ""),
    ],
)
def test_a_recipe_keeps_the_text_of_its_issue(verified, issue):
    file = parse_recipe(f"package: a.b\ntitle: A\nverified: {verified}\n".encode())
    assert file["recipe"]["issue"] == issue
