"""An answer is kept until something that it looked up changes, and a clean run stays the oracle."""

import pytest
from gating import SCALED, TYPING, commit, failing, rescale
from helpers import DEV, ENGINE, MERGE, RALLY, UNITY_RULES, git

CATALOG = "src/frameport/recommend/catalog.py"
FILE = f"games/{SCALED}.yaml"
MERGED = "        merge(recipe, entry, a)\n"
# Made-up ways in which every game's build can come to depend on one other recipe.
WAYS = {
    "the whole catalog": f"catalog.load()[{SCALED!r}]",
    "a search": "next(one for one in catalog.load().values() if one.package.endswith('iron_meadow'))",
    "a lookup": f"catalog.lookup({SCALED!r})",
    "a lookup that is kept": f"globals().get('kept') or globals().setdefault('kept', catalog.lookup({SCALED!r}))",
    "a load that is kept": f"(globals().get('kept') or globals().setdefault('kept', catalog.load()))[{SCALED!r}]",
    "the file": f"catalog._entry(__import__('yaml').safe_load(open(catalog.catalog_dir() / '{FILE}')), '')",
}


def built(project, *command, code=0):
    """The games that a command has the engine of any side or release make a build or a suggestion for."""
    project.write("calls.log", "")
    project.run(*command, code=code)
    return {line.split()[1] for line in project.read("calls.log").splitlines() if " " in line}


@pytest.fixture
def logging(project):
    project.log_calls()
    project.replace(ENGINE, "log('suggest')", "log(f'suggest {a.package}')")
    commit(project)
    git(project.root, "tag", "v9.0.0")
    project.run("check", "--against", "HEAD")
    return project


def test_a_recipe_edit_builds_and_tries_that_game_alone(logging):
    rescale(logging, updated="2026-12-01")
    assert built(logging, "check", "--against", "HEAD", code=1) == {SCALED}
    assert (
        not built(logging, "diff")
        and not built(logging, "lint")
        and not built(logging, "fit-report")
    )
    rescale(logging, 1.1)
    commit(logging)
    assert built(logging, "check", "--head", "HEAD", code=1) == {SCALED}


def test_the_earlier_recipes_build_outlasts_any_number_of_edits(logging):
    calls = []
    for scale in (0.71, 0.72, 0.73, 0.74, 0.75):
        rescale(logging, scale)
        built(logging, "diff")
        calls.append(logging.read("calls.log").count(f"suggest {SCALED}"))
    assert calls[1] and calls[1:] == [calls[1]] * 4


def test_a_changed_analysis_builds_that_game_alone(logging):
    logging.change_rows(lambda rows: rows[RALLY]["analysis"].update(libs=[]))
    assert built(logging, "check", "--against", "HEAD") == {RALLY}


@pytest.mark.parametrize("way", WAYS)
def test_a_build_follows_any_other_recipe_that_it_takes(project, way):
    project.replace(
        ENGINE, MERGED, f"{MERGED}        recipe.as_is = ({WAYS[way]}).adapter['scale'] > 0.85\n"
    )
    commit(project)
    project.run("diff")
    rescale(project)
    cached = project.json("diff")
    assert cached == project.json("diff", "--cache", "../empty")
    assert sum(row["games"] for row in cached["players"] if row["patch"] == "as_is") > 30


def test_a_lookup_that_goes_round_the_loader_depends_on_every_recipe(project):
    project.replace(
        "src/frameport/recommend/catalog.py",
        "load().get(package)",
        "(_loaded or [load()])[0].get(package)",
    )
    commit(project)
    project.run("diff")
    rescale(project)
    assert [row["patch"] for row in project.json("diff")["players"]] == ["adapter.scale"]


def test_two_workers_give_the_answers_of_one(project):
    for number in range(70):
        project.set_recipe(f"org.example.more{number}", engine=["Unity", "Unreal"][number % 2])
    commit(project)
    project.replace(MERGE, '"adapter", "device"', '"device", "pcvr"')
    project.replace(UNITY_RULES, ">= 4", ">= 2")
    one, two = (project.json("diff", "--jobs", jobs, "--cache", f"../cache{jobs}") for jobs in "12")
    assert one == two and one["players"]
    project.replace(
        "catalog/games/org.example.more69.yaml", "engine:", "adapter: {scale: 99}\nengine:"
    )
    project.replace(UNITY_RULES, ">= 2", ">= 3")
    one, two = (
        project.run("lint", "--jobs", jobs, "--cache", f"../cache{jobs}", code=1) for jobs in "12"
    )
    assert one.stdout == two.stdout and "more69.yaml" in one.stdout


def test_a_field_that_a_recipes_repr_hides_still_counts(project):
    project.replace(
        CATALOG,
        "@dataclass\nclass CatalogEntry",
        "@dataclass(slots=True, repr=False)\nclass CatalogEntry",
    )
    commit(project)
    git(project.root, "tag", "v9.0.0")
    project.run("check", "--head", "HEAD")
    project.set_recipe(TYPING, frame=[], updated="2026-12-01")
    commit(project)
    assert failing(project.json("check", "--head", "HEAD", code=1))


def test_code_that_carries_state_gets_a_warning_and_the_results_of_a_clean_run(project):
    project.add_rule(
        "seen = globals().setdefault('seen', set())\n"
        "is_new = a.engine not in seen\n"
        "seen.add(a.engine)\n"
        "return None if is_new else Suggestion('x')"
    )
    commit(project)
    project.run("check", "--against", "HEAD")
    project.set_recipe(RALLY, title="Retitled")
    project.change_rows(lambda rows: rows[DEV]["analysis"].update(label="Relabelled"))
    assert "carries state" in project.run("check", "--against", "HEAD").stderr
    assert project.results("diff") == project.fresh_results("diff")


def test_past_commits_follow_another_games_recipe(project):
    project.replace(
        ENGINE,
        MERGED,
        f"{MERGED}        recipe.as_is = {WAYS['a lookup']}.adapter['scale'] > 0.85\n",
    )
    commit(project)
    rescale(project)
    cause = commit(project)
    commit(project)
    assert "differ" not in project.run("explain", RALLY, "--head", "HEAD").text
    assert cause[:8] in project.run("history", RALLY).text
