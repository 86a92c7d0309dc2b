"""`eval` from end to end, on the example."""

import json
import subprocess
import sys

import pytest
from helpers import CLONE, DEV, ENGINE, HELD, Project, git, recipe, slow, tree

from frameport_eval.example.build import TIMELINE

MOST_LINES = 34  # the example's banner makes it 35

# A rule that gives a suggestion only if it sees nothing of the catalog or the user's shell.
SEALED_RULE = """\
from ...recommend.catalog import lookup
assert lookup(a.package) is None
assert 'FRAMEPORT_CATALOG_URL' not in os.environ
assert 'OTHER' not in os.environ
assert os.environ['FRAMEPORT_NO_CATALOG_UPDATE'] == '1'
assert os.environ['FRAMEPORT_WINDOWS_DATA'] == ''
assert '_steps' in os.environ['FRAMEPORT_HOME']
return Suggestion('sealed')"""


def test_a_fresh_clone_scores_the_example_on_one_screen_as_the_readme_shows(
    tmp_path, clean_reports
):
    nowhere = Project(tmp_path)
    first = nowhere.doit("eval")
    assert first.on_example
    assert first.ran
    lines = first.stdout.splitlines()
    assert len(lines) <= MOST_LINES
    assert max(map(len, lines)) <= 100
    assert "\x1b" not in first.stdout
    for part in ("Strict", "Dated", "Real disagreements", "Catalog gaps by patch", "Left out"):
        assert part in first.stdout
    screen, _, _ = first.stdout.rpartition("Reports:")
    assert screen in (CLONE / "README.md").read_text(encoding="utf-8")

    again = nowhere.doit("eval")
    assert again.stdout == first.stdout
    assert not again.ran
    assert nowhere.results() == clean_reports  # those are of a copy that `example` has made


@pytest.mark.parametrize("width", ["60", "80"])
def test_a_narrow_terminal_gets_35_lines_at_most(project, width):
    lines = project.run("eval", env={"COLUMNS": width}).stdout.splitlines()
    assert len(lines) <= MOST_LINES


def test_the_example_shows_every_kind_of_result(clean_reports):
    report = json.loads(clean_reports["eval-all.json"])
    dated = report["headline_dated"]
    for count in ("tp", "fp", "fn"):
        assert dated["patches"][count] > 0
    assert dated["inherited_gaps"]
    assert dated["inherited_gaps"].keys() < dated["gaps"].keys()
    assert report["excluded_unsupported"]
    assert report["converted_games"]
    assert report["runtime"]["patches"]["fn"]
    assert report["example"]

    fit = json.loads(clean_reports["fit-report.json"])
    assert fit["metadata_only"]
    candidates = []
    for game in fit["games"]:
        candidates += game["candidates"]
    assert any(candidate["warnings"] for candidate in candidates)
    assert b"Example" in clean_reports["fit-report.md"]


def test_the_json_says_which_patches_are_pulled_in_or_never_picked(project):
    disagreements = {one["decision"]: one for one in project.json("eval")["disagreements"]}
    assert disagreements["device.text_input_window"]["required_by"] == ["frame.unity_text_input"]
    never_picked = [name for name, one in disagreements.items() if one["never_picked"]]
    assert never_picked == ["frame.hw_video_decode", "device.foveation"]


def test_the_examples_history_gives_its_timeline(project):
    project.run("eval")
    expected = {}
    for day, _, patches in TIMELINE:
        expected |= dict.fromkeys(patches.split(), day)
    assert json.loads(project.read("patch-intro-dates.json")) == expected
    assert git(project.root, "status", "--porcelain") == ""


def test_the_example_is_never_written_over_files(project):
    before = tree(project.root)
    assert "not an empty folder" in project.run("example", ".", code=2).stderr
    assert tree(project.root) == before


def test_holdout_games_are_named_only_on_request(project):
    assert "Snail Mail" not in project.run("eval", "--verbose").stdout
    assert project.report()["split_assignments"][HELD] == "holdout"
    for split in ("holdout", "all"):
        screen = project.doit("eval", "verbose=1", f"split={split}").stdout
        assert f"> {split}" in screen
        assert f"({HELD}): exact, converted" in screen


def test_the_runtime_list_can_be_replaced(project):
    report = project.json("eval", "--runtime-only", "adapter.haptic_fix,foveation")
    assert report["runtime_only"] == ["adapter.haptic_fix", "foveation"]
    assert "did you mean use_alt?" in project.run("eval", "--runtime-only", "usealt", code=2).stderr


def test_hidden_tasks_and_routine_notes_stay_off_the_screen(project):
    project.set_recipe(DEV, frame=[])
    done = project.run("eval")
    assert "catalog" in done.ran
    assert [name for name in done.ran if name.startswith("_")] == []
    assert "note:" not in done.stderr


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("snapshot=absent.json", "absent.json: error: cannot read the snapshot"),
        ("snapshot=catalog", "catalog: error: cannot read the snapshot"),
        ("checkout=absent", "absent: error: not a FramePort checkout"),
        ("dumps=absent", "absent: error: no such dumps folder"),
        ("catalog=absent", "absent: error: cannot read the catalog"),
    ],
)
def test_a_missing_input_gives_one_line(project, setting, said):
    done = project.doit("eval", setting, code=2)
    [line] = done.stderr.splitlines()
    assert said in line
    assert not done.stdout


def test_a_real_checkout_needs_analyses(project):
    (project.root / "frameport-eval.toml").unlink()
    [line] = project.run("eval", code=2).stderr.splitlines()
    assert "set snapshot=FILE" in line


@slow
@pytest.mark.cold
def test_a_run_writes_only_its_cache_and_the_dates(project):
    before = tree(project.root)
    for command in ("eval", "fit-report", "diff", "report"):
        project.run(command)
    files = tree(project.root)
    after = {name: files[name] for name in files if not name.startswith(".eval-results/")}
    assert after.pop("patch-intro-dates.json")
    assert after == before


@slow
def test_the_rules_run_sealed_off(project):
    installed = "raise SystemExit('an installed copy was measured')"
    project.write("../installed/frameport/__init__.py", installed)
    catalog = "src/frameport/recommend/catalog.py"
    project.write(catalog, project.read(catalog) + "def lookup(p): return 1\n")
    project.add_rule(SEALED_RULE)
    outer = {
        "FRAMEPORT_CATALOG_URL": "x",
        "FRAMEPORT_HOME": "x",
        "OTHER": "1",
        "PYTHONPATH": str(project.root.parent / "installed"),
    }
    project.run("eval", env=outer)
    assert "frame.probe" in project.game(DEV)["got"]["frame"]


@slow
def test_the_rules_run_under_the_chosen_interpreter(project):
    environment = project.root / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    is_own = "sys.prefix.endswith(os.path.join('project', '.venv'))"
    project.add_rule(f"import sys\nreturn Suggestion('ours') if {is_own} else None")
    project.run("eval")
    assert "frame.probe" in project.game(DEV)["got"]["frame"]
    project.run("eval", "--python", sys.executable)
    assert "frame.probe" not in project.game(DEV)["got"]["frame"]


@slow
def test_warnings_follow_the_order_of_the_wanted_recipe(project):
    project.replace(ENGINE, "    found = []\n", "    found = [' '.join(recipe.patches)]\n")
    listed = "frame.vrapi_bridge, frame.typo, frame.unity_no_msaa"
    added = f"frame: [{listed}]\nadapter: {{scale: 2, haptic_fix: 1}}\n"
    project.write(recipe(DEV), project.read(recipe(DEV)) + added)
    project.run("fit-report")
    [game] = [game for game in project.report("fit-report")["games"] if game["package"] == DEV]
    [candidate] = game["candidates"]
    assert candidate["warnings"][0].split() == [
        "patch_copy_libraries",
        "patch_oculus_unity",
        "frame.adapter",
        "frame.launcher",
        "frame.vrapi_bridge",
        "frame.unity_no_msaa",
        "adapter.scale",
        "adapter.haptic_fix",
        "frame.unity_text_input",
    ]
    assert candidate["recipe_line"] == f"frame: [{listed}, frame.unity_text_input]"


@slow
def test_explain_too_tells_games_with_one_title_apart(project):
    project.set_recipe("org.example.kitchen_table_giants", title="Quiet Orchard")
    assert f"Quiet Orchard ({DEV})" in project.run("explain", "frame.unity_text_input").text
