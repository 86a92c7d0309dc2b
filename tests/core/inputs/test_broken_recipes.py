"""Recipes that cannot be read: each is an error that names its line, and nothing is lost."""

from helpers import DEV
from recipe_cases import CLEAN, FILE, assert_one_each, edited, games_for, write_as

BOMB = "a0: &a0 [x,x,x,x,x,x,x,x,x]\n" + "".join(
    f"a{n}: &a{n} [{','.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
REFUSED = {
    "an ambiguous date": (
        edited("'2026-09-28'", "03.10.2026"),
        13,
        "write 2026-03-10 or 2026-10-03",
    ),
    "no such month": (edited("'2026-09-28'", "2026-13-10"), 13, "not a date"),
    "a date with no day": (edited("'2026-09-28'", "Oct 2026"), 13, "not a date"),
    "an ambiguous number": (edited(": 72", ": 2,500"), 9, "ambiguous"),
    "not a number": (edited(": 72", ": .nan"), 9, "cannot be .nan"),
    "no value": (edited(": 72", ":"), 9, "has no value"),
    "an unknown status": (edited("works", "broken"), 3, "unknown status broken"),
    "a repeated key": (CLEAN + "frame: []\n", 14, "repeated (first on line 4)"),
    "a repeated setting": (edited("  scale", "  haptic_fix"), 8, "repeated"),
    "no package": (edited(f"package: {DEV}\n", ""), 1, "no package"),
    "no title": (edited("'1942'", ""), 2, "no title"),
    "an empty file": ("", 1, "empty"),
    "a list": ("- a\n", 1, "key: value"),
    "a mapping for a list": (
        edited("- frame.unity_text_input", "  frame.unity_text_input: true"),
        5,
        "not a list",
    ),
    "merge markers": (
        edited("status: works", "<<<<<<< HEAD\nstatus: works\n=======\n>>>>>>> x"),
        3,
        "merge-conflict",
    ),
    "a tab": (edited("  scale", "\tscale"), 8, "tab"),
    "a colon in a title": (edited("'1942'", "A: B"), 2, "quotes"),
    "a no-break space": (edited("status: ", "status:\u00a0"), 3, "no-break space"),
    "a code fence": (f"```yaml\n{CLEAN}```\n", 1, "code fence"),
    "Windows-1252": (edited("'1942'", "Café noir").encode("cp1252"), 2, "UTF-8"),
    "over 1 MB": (CLEAN + "notes: " + "x" * 2**20, 1, "larger than 1 MB"),
    "nested 60 deep": (CLEAN + "notes: " + "[" * 60 + "]" * 60, 14, "more than 50 deep"),
    "nested 500,000 deep": (CLEAN + "notes: " + "[" * 500_000, 14, "more than 50 deep"),
    "an alias of itself": (CLEAN + "notes: &a [*a]", 14, "more than 50 deep"),
    "aliases past 1 MB": (CLEAN + BOMB, 1, "expand"),
}


def test_a_broken_file_stops_the_run_and_loses_nothing(project):
    project.run("eval")
    earlier = project.reports()
    games = games_for(project, REFUSED)
    for case, (content, _, _) in REFUSED.items():
        write_as(project, games[case], content)
    done = project.run("eval", code=2)
    assert_one_each(done.stderr.splitlines(), REFUSED, games, "error")
    assert not done.stdout and project.reports() == earlier


def test_two_files_for_one_package_are_refused(project):
    project.write("catalog/games/second.yaml", CLEAN)
    assert (
        f"second.yaml:1: error: {DEV}.yaml is a recipe for {DEV} too"
        in project.run("eval", code=2).stderr
    )


def test_every_problem_is_listed_at_once_however_often_it_is_run(project):
    project.write(
        FILE, edited("works", "broken").replace("'2026-09-28'", "03.10.2026") + "frames: []\n"
    )
    project.write("catalog/games/new.yaml", "")
    project.change_rows(lambda rows: rows["org.example.lemon_orbit"].pop("analysis"))
    listed = project.run("lint", code=2).stdout.splitlines()
    assert listed.pop() == "4 errors and 1 warning in 42 recipes."
    for command in ("eval", "eval", "fit-report", "diff", "accept"):
        assert project.run(command, code=2).stderr.splitlines() == listed
    for task in ("eval:dev", "catalog"):
        assert "unknown status broken" in project.doit(task, code=2).stderr


def test_a_repeated_key_hides_no_other_error(project):
    project.write(FILE, edited("works", "broken") + "frame: []\n")
    assert len(project.run("eval", code=2).problems) == 2
