"""Snapshots, engines, paths and text as they really come."""

import json
import os
import shutil
import subprocess
import sys
import threading

import pytest
from helpers import DEV, HOSTILE, UNITY_RULES, Project, recipe, script
from markdown_it import MarkdownIt


def reordered(value):
    return {key: reordered(value[key]) for key in reversed(value)} if isinstance(value, dict) else value


def test_these_snapshots_give_the_clean_result(project, clean_reports):
    text = project.read("analyses.json")
    rows = json.loads(text)
    unusual = {"mine": [float("nan"), 2**70, "\ud800"]}
    for content in (
        text.encode("utf-8-sig"),
        text.encode("utf-16"),
        text.replace("\n", "\r\n"),
        json.dumps(reordered(rows)),
        json.dumps({p: row | unusual | {"analysis": row["analysis"] | unusual} for p, row in rows.items()}),
        json.dumps(rows | {DEV: rows[DEV] | {"analysis": rows[DEV]["analysis"] | {"extra": None}}}),
        json.dumps({p: {key: row[key] for key in row if key != "converted"} for p, row in rows.items()}),
    ):
        project.write("analyses.json", content)
        assert project.results() == clean_reports


def test_a_snapshot_that_is_being_written_is_waited_for(project, clean_reports):
    project.run("eval")
    text = project.read("analyses.json")
    project.write("analyses.json", text[:500])
    writer = threading.Timer(1, project.write, ["analyses.json", text])
    writer.start()
    assert project.results() == clean_reports
    writer.join()


def test_old_and_unlisted_analyses_get_a_note_each_and_fail_nothing(project):
    project.run("accept")
    for command in ("eval", "eval", "lint", "check"):
        notes = [line for line in project.run(command).stderr.splitlines() if ": note: " in line]
        assert len(notes) == 2 and "2 analyses have no recipe" in notes[0] and "41 analyses are older" in notes[1]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{\n"a": {"analysis', "analyses.json:2: error: the snapshot is cut short"),
        ("package: a", "is not JSON"),
        ("[]", "is a list"),
        ("{}", "nothing to score"),
        ('{"a": {"analysis": {"package": "a", "libs": [], "abis": [], "engine": "Other"}}}', "no game has both"),
    ],
)
@pytest.mark.slow
def test_a_broken_snapshot_stops_the_run_and_loses_nothing(project, clean_reports, content, said):
    project.results()
    project.write("analyses.json", content)
    done = project.run("eval", code=2)
    [line] = done.stderr.splitlines()
    assert said in line and not done.stdout and project.reports() == clean_reports


@pytest.mark.slow
def test_a_snapshot_over_512_mb_is_not_read(project):
    os.truncate(project.root / "analyses.json", 513 * 2**20)
    assert "larger than 512 MB" in project.run("eval", code=2).stderr
    (project.root / "analyses.json").unlink()


def test_each_broken_row_is_named_with_its_line(project):
    sound = {"libs": [], "abis": [], "engine": "Other"}
    broken = {
        "no.analysis": {},
        "empty": {"analysis": {}},
        "no.libs": {"analysis": {"package": "no.libs", "abis": [], "engine": "Other"}},
        "text.abis": {"analysis": {"package": "text.abis", "libs": [], "abis": "arm64-v8a", "engine": "Other"}},
        "misfiled": {"analysis": {"package": "other", **sound}},
        "text.switch": {"analysis": {"package": "text.switch", "has_info_category": "maybe", **sound}},
    }
    project.change_rows(lambda rows: rows.update(broken))
    lines = project.read("analyses.json").splitlines()
    problems = project.run("eval", code=2).problems
    for package, problem in zip(broken, problems, strict=True):
        assert f"error: the row {package} " in problem and f'"{package}":' in lines[int(problem.split(":")[1]) - 1]


def test_a_retyped_value_gives_what_was_meant_and_a_warning(project, clean_reports):
    def retype(rows):
        rows[DEV].update(converted="False", analysis_version="1")
        rows[DEV]["analysis"].update(engine="unity ", unity_msaa_levels="0", abis=["ARM64-v8a"])
        rows[DEV]["analysis"]["extra"].update(multiview="false")

    project.change_rows(retype)
    assert len(project.doit("eval", "fit-report").problems) == 6 and project.reports() == clean_reports


def test_a_repeated_row_is_refused(project):
    project.replace("analyses.json", "{", f'{{"{DEV}": {{}},')
    assert f"the row {DEV} is repeated" in project.run("eval", code=2).stderr


@pytest.mark.cold
def test_an_empty_catalog_or_split_has_nothing_to_score(project):
    for file in project.root.glob("catalog/games/*"):
        if file.stem != DEV:
            file.unlink()
    assert (
        "the holdout split has no games, so there is nothing"
        in project.run("eval", "--split", "holdout", code=2).stderr
    )
    assert not project.reports()
    assert "holdout 0 - -" in project.run("eval").text
    (project.root / recipe(DEV)).unlink()
    assert "nothing to score" in project.run("eval", code=2).stderr


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("1 / 0", f"probe.py:9: error: the engine failed on {DEV} (ZeroDivisionError: division by zero)"),
        ("raise SystemExit(0)", f"probe.py:9: error: the engine failed on {DEV} (SystemExit: 0)"),
        ("time.sleep(600)", f"error: the engine gave no answer for {DEV} in 3 s"),
        ("os._exit(7)", f"error: the engine died on {DEV} (exit code 7"),
        ("return Suggestion('x', {'value': {1}})", f"error: the engine failed on {DEV} (TypeError"),
        ("def (", "probe.py:9: error: the engine failed on FramePort's start-up (SyntaxError"),
    ],
)
def test_a_failing_rule_is_named_and_loses_nothing(project, clean_reports, fault, said):
    project.results()
    project.add_rule(f"if a.package == '{DEV}':\n    {fault}")
    done = project.run("eval", "--timeout", "3", code=2)
    [line] = done.stderr.splitlines()
    assert said in line and not done.stdout and project.reports() == clean_reports


def test_what_a_rule_prints_goes_to_standard_error(project, clean_reports):
    screen = project.run("eval").stdout
    project.replace(
        UNITY_RULES, "        # A weak", "        print('one'); __import__('os').write(1, b'two')\n        # A weak"
    )
    done = project.run("eval")
    assert done.stdout == screen and "one" in done.stderr and "two" in done.stderr
    assert project.results() == clean_reports


def test_a_missing_dependency_or_checkout_names_the_interpreter(project):
    project.replace(UNITY_RULES, "from ..base", "import not_installed\nfrom ..base")
    for arguments in ([], ["--checkout", "dumps"]):
        [line] = project.run("eval", "--python", sys.executable, *arguments, code=2).stderr.splitlines()
        assert sys.executable in line and "python=PATH" in line
    assert "cannot start the engine" in project.run("eval", "--python", "absent/python", code=2).stderr


@pytest.mark.slow
def test_odd_paths_and_an_ascii_locale_change_nothing(project, tmp_path):
    project.set_recipe(DEV, title="星の庭")
    project.add_game("org.example.星")
    expected = project.results()
    moved = Project(shutil.move(project.root, tmp_path / "my games 游戏 $HOME [x]"))
    moved.cache = moved.root / "not yet" / "résultats"
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = moved.doit("eval", "fit-report", env=ascii_only)
    assert "星の庭" in done.stdout and not done.problems and moved.reports() == expected
    assert "0 broken" in moved.doit("diff", env=ascii_only).stdout
    assert DEV in moved.doit("explain", "name=星の", env=ascii_only).stdout
    assert not moved.doit("eval", "dumps=dumps", env=ascii_only).problems


def test_a_reader_that_leaves_early_is_no_error(project):
    command = [script("frameport-eval"), "eval", "--verbose"]
    with subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.close()
        said = run.stderr.read()
    assert run.returncode == 0 and b"Error" not in said


def test_a_misspelt_setting_is_an_error_everywhere(project):
    assert "unknown setting snapshit: did you mean snapshot?" in project.doit("eval", "snapshit=x", code=2).stderr
    assert "did you mean --snapshot?" in project.run("eval", "--snapshit", "x", code=2).stderr
    assert "did you mean --split?" in project.run("eval", "split=all", code=2).stderr
    project.write("frameport-eval.toml", "\n\nsnapshit = 'x'\n")
    assert "frameport-eval.toml:3: error: unknown setting snapshit" in project.run("eval", code=2).stderr
    project.write("frameport-eval.toml", 'snapshot = "C:\\Users\\me.json"\n')
    assert "single quotes" in project.run("eval", code=2).stderr


def test_hostile_text_stays_text_in_the_terminal_and_markdown(project):
    project.set_recipe(DEV, title=HOSTILE)
    project.add_rule(f"return Suggestion({HOSTILE!r}) if a.package == '{DEV}' else None")
    visible = HOSTILE.replace("\x1b", "\\x1b").replace("\n", " ")
    for arguments in (["eval", "--verbose"], ["explain", DEV], ["explain", "frame.probe"]):
        assert visible in project.run(*arguments).text
    assert "\x1b" not in project.run("diff").stdout
    project.run("fit-report")
    for name, times in (("fit-report.md", 4), ("diff.md", 1)):
        tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(project.reports()[name].decode())
        inline = [child for token in tokens for child in token.children or ()]
        assert {child.type for child in inline} <= {"text", "code_inline", "strong_open", "strong_close"}
        assert sum(visible in child.content for child in inline) == times
