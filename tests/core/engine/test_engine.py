"""The engine keeps an answer until something that the code has used changes."""

import pytest
from engines import (
    ONE,
    TWO,
    analyses,
    engine_of,
    names_asked,
    questions_to_workers,
    recipes,
    source_only,
)
from helpers import ENGINE
from reading import READERS, ROOT, limit_read_by, set_limit

from frameport_eval.core.errors import InputChangedError

CATALOG = "src/frameport/recommend/catalog.py"
MERGED = "        merge(recipe, entry, a)\n"
TWOS_FILE = f"open(catalog.catalog_dir() / 'games/{TWO}.yaml')"
# Made-up ways in which every game's build can come to depend on the recipe of TWO.
WAYS = {
    "the whole catalog": f"catalog.load()[{TWO!r}]",
    "a search": "next(one for one in catalog.load().values() if one.title == 'Two')",
    "a lookup": f"catalog.lookup({TWO!r})",
    "a lookup that is kept": (
        f"globals().get('kept') or globals().setdefault('kept', catalog.lookup({TWO!r}))"
    ),
    "a load that is kept": (
        f"(globals().get('kept') or globals().setdefault('kept', catalog.load()))[{TWO!r}]"
    ),
    "the file": f"catalog._entry(__import__('yaml').safe_load({TWOS_FILE}), '')",
}


def build(engine, scale_of_two):
    return engine.with_recipes(recipes(scale_of_two)).ask("builds.build", analyses(ONE, TWO))


def suggested(checkout):
    """Return the patches that the rules pick for one game, in a run of its own."""
    with engine_of(checkout) as engine:
        suggestion, _ = engine.ask("rules.suggest", analyses(ONE))[ONE]
    return suggestion["got"]["patches"]


def fires(checkout):
    return "frame.probe" in suggested(checkout)


def test_an_edited_recipe_is_built_alone(checkout):
    with engine_of(checkout) as engine:
        build(engine, 0.8)
        with questions_to_workers() as questions:
            builds = build(engine, 0.9)
    assert names_asked(questions, "builds.build") == [TWO]
    assert builds[TWO]["patches"]["adapter.scale"] == {"value": 0.9}


@pytest.mark.parametrize("way", WAYS)
def test_a_build_follows_any_other_recipe_that_it_takes(checkout, way):
    takes_it = f"        recipe.as_is = ({WAYS[way]}).adapter['scale'] > 0.85\n"
    checkout.replace(ENGINE, MERGED, MERGED + takes_it)
    with engine_of(checkout) as engine:
        assert not build(engine, 0.8)[ONE]["as_is"]
        assert build(engine, 0.9)[ONE]["as_is"]


def test_a_lookup_that_goes_round_the_loader_depends_on_every_recipe(checkout):
    checkout.replace(CATALOG, "load().get(package)", "(_loaded or [load()])[0].get(package)")
    with engine_of(checkout) as engine:
        before = build(engine, 0.8)
        with questions_to_workers() as questions:
            after = build(engine, 0.9)
    assert ONE in names_asked(questions, "builds.build")
    assert after[ONE] == before[ONE]
    assert after[TWO]["patches"]["adapter.scale"] == {"value": 0.9}


def test_a_field_that_a_recipes_repr_hides_still_counts(checkout):
    checkout.replace(CATALOG, "@dataclass\n", "@dataclass(slots=True, repr=False)\n")
    with engine_of(checkout) as engine:
        build(engine, 0.8)
        assert build(engine, 0.9)[TWO]["patches"]["adapter.scale"] == {"value": 0.9}


def test_code_that_carries_state_gets_a_warning_and_answers_as_a_new_process_does(checkout):
    checkout.add_rule("self.calls = getattr(self, 'calls', 0) + 1\nreturn Suggestion(self.calls)")
    with engine_of(checkout) as engine:
        for games in (analyses(ONE, TWO), analyses(TWO, ONE)):
            answers = engine.ask("rules.suggest", games).values()
            assert [reasons["picks"]["frame.probe"] for _, reasons in answers] == ["1", "3"]
        assert [problem.code for problem in engine.warnings()] == ["carries-state"]


def test_a_parameter_that_is_made_from_the_files_path_is_the_same_in_any_checkout(
    checkout, template, tmp_path
):
    builds = []
    for place in (checkout, source_only(template, tmp_path / "elsewhere")):
        place.add_rule("return Suggestion('x', params={'library': __file__})")
        with engine_of(place) as engine:
            builds.append(engine.with_recipes(recipes(0.8)).ask("builds.build", analyses("a.b")))
    assert builds[0] == builds[1]
    assert builds[0]["a.b"]["patches"]["frame.probe"]["library"].startswith("<checkout>")


@pytest.mark.parametrize("way", READERS)
def test_a_limit_that_a_rule_reads_in_any_way(checkout, monkeypatch, way):
    checkout.add_rule(f"return Suggestion('x') if {limit_read_by(way)} == 2 else None")
    set_limit(checkout, 2, monkeypatch)
    assert fires(checkout)
    set_limit(checkout, 1, monkeypatch)
    assert not fires(checkout)


@pytest.mark.parametrize(
    ("name", "is_on"),
    [
        ("src/helper.py", "__import__('helper').ON"),
        ("scripts/mine.py", "__import__('mine').ON"),
        ("assets/switch.txt", f"'True' in open({ROOT} / 'assets/switch.txt').read()"),
    ],
    ids=["beside the package", "a script", "a file that is not shipped"],
)
def test_what_a_rule_reads_elsewhere_in_the_checkout(checkout, name, is_on):
    checkout.add_rule(
        f"import sys; sys.path.append(str({ROOT} / 'scripts'))\n"
        f"return Suggestion('x') if {is_on} else None"
    )
    checkout.write(name, "ON = True")
    assert fires(checkout)
    checkout.write(name, "ON = False")
    assert not fires(checkout)


def test_a_shipped_file_that_a_child_process_reads(checkout):
    program = "import sys; print(open(sys.argv[1]).read())"
    command = f"[sys.executable, '-ISc', {program!r}, {ROOT} / 'artifacts/on']"
    checkout.add_rule(
        "import subprocess, sys\n"
        "if not hasattr(self, 'on'):\n"
        f"    self.on = int(subprocess.check_output({command}))\n"
        "return Suggestion('x') if self.on else None"
    )
    checkout.write("artifacts/on", "1")
    assert fires(checkout)
    checkout.write("artifacts/on", "0")
    assert not fires(checkout)


def test_the_code_gets_only_the_declared_variables(checkout, monkeypatch):
    checkout.add_rule(
        "got = [os.environ.get(name) for name in ('FRAMEPORT_SWITCH', 'MY_SWITCH')]\n"
        "expanded = os.path.expandvars('$FRAMEPORT_SWITCH $MY_SWITCH')\n"
        "return Suggestion('x', {'seen': [*got, expanded]})"
    )

    def seen():
        return suggested(checkout)["frame.probe"]["seen"]

    unset = seen()
    assert unset == [None, None, "$FRAMEPORT_SWITCH $MY_SWITCH"]
    for value in ("1", "0"):
        with monkeypatch.context() as environment:
            environment.setenv("FRAMEPORT_SWITCH", value)
            environment.setenv("MY_SWITCH", value)
            assert seen() == [value, None, f"{value} $MY_SWITCH"]
    assert seen() == unset


def test_an_edit_of_a_file_that_the_code_has_not_read_asks_no_worker(checkout):
    checkout.write("src/frameport/ui/window.py", "TITLE = 'one'")
    before = suggested(checkout)
    checkout.write("src/frameport/ui/window.py", "TITLE = 'two'")
    checkout.write("docs/manual.md", "Words.")
    with questions_to_workers() as questions:
        assert suggested(checkout) == before
    assert questions == []


def test_a_module_that_is_saved_before_a_worker_reads_it_starts_the_run_over(checkout):
    checkout.add_rule("return None")
    suggested(checkout)
    with engine_of(checkout) as engine:
        engine.ask("rules.suggest", analyses(ONE))  # from the store, by the module's digest
        checkout.add_rule("return Suggestion('x')")
        with pytest.raises(InputChangedError, match=r"probe\.py"):
            engine.ask("rules.suggest", analyses(TWO))
