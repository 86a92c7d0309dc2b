"""Analysing APKs into rows, and remembering the results."""

import json
import os
import shutil
import sqlite3
import zipfile
from contextlib import closing, suppress

import pytest
from helpers import DEV, Project, is_gone, slow, wait_for

from frameport_eval.snapshot.dumps import rows_from
from frameport_eval.snapshot.scanner import Apk, Scan

ANALYSER = "src/frameport/analysis/detect.py"
APK = f"dumps/Quiet Orchard/{DEV}.apk"

# Logs each APK with its process id. After ten, it waits if a file named pause holds anything.
# That file is opened for writing, so that it is no input.
SPY = """\
    import os, time
    log = Path({log!r})
    with log.with_name('pause').open('a') as pause:
        while pause.tell() and len(log.read_text().splitlines()) >= 10: time.sleep(0.05)
    with log.open('a') as file: print(apk.stem, os.getpid(), file=file)
"""


def analyse(analyses):
    """The rows and problems of APKs that have these analyses, by name. None is a failure."""
    apks = []
    results = {}
    for name, analysis in analyses.items():
        path = f"{name}.apk"
        apks.append(Apk(path, name, "dumps", data_bytes=0, facts={}, stamp="", data_folder=None))
        results[path] = {
            "size": 1,
            "analysis": analysis,
            "analysis_version": 2,
            "failure": "" if analysis else "BadZipFile",
            "transient": False,
        }
    return rows_from(Scan(apks, skipped={}), results)


def test_an_original_beats_a_conversion_and_otherwise_the_first_apk_wins():
    analyses = {
        "a": {"package": "converted", "is_overport_output": True},
        "b": {"package": "converted"},
        "c": {"package": "twice"},
        "d": {"package": "twice"},
        "e": {"package": "twice", "is_overport_output": True},
    }
    rows = analyse(analyses).rows
    assert {package: row["name"] for package, row in rows.items()} == {
        "converted": "b",
        "twice": "c",
    }


def test_an_apk_that_cannot_be_analysed_is_named_and_skipped():
    result = analyse({"bad": None, "good": {"package": "a.b"}})
    assert list(result.rows) == ["a.b"]
    [problem] = result.problems
    assert problem.level == "warning"
    assert problem.code == "bad-apk"
    assert problem.file == "bad.apk"


@pytest.fixture
def spied(project):
    """The example, with `SPY` in its analyser."""
    spy = SPY.format(log=str(project.root / "analysed.log"))
    project.replace(ANALYSER, "    with zipfile", f"{spy}    with zipfile")
    project.write("analysed.log", "")
    return project


def analysed(project, *arguments):
    """Runs a command, by default eval on the dumps. Maps each analysed package to its process."""
    project.write("analysed.log", "")
    project.run(*(arguments or ("eval", "--dumps", "dumps")))
    logged = [line.split() for line in project.read("analysed.log").splitlines()]
    processes = dict(logged)
    assert len(processes) == len(logged)
    return processes


def write_apk(path, *libs):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as apk:
        for lib in libs:
            apk.writestr(f"lib/arm64-v8a/{lib}", b"")


def rows(project, name="out.json"):
    return json.loads(project.read(name))


def test_folders_are_scanned_in_their_order_without_those_that_are_set_aside(project):
    write_apk(project.root / "one/c/twice.apk", "libmain.so")
    write_apk(project.root / "one/_old/deep/skipped.apk", "libmain.so")
    write_apk(project.root / "_two/d/twice.apk", "libmain.so")
    write_apk(project.root / "_two/b/kept.apk", "libmain.so")  # only folders below the root count
    project.run("snapshot", "out.json", "one", "_two")
    names = {package: row["name"] for package, row in rows(project).items()}
    assert names == {"kept": "b", "twice": "c"}


@slow
def test_a_snapshot_scores_as_its_dumps_do(project, tmp_path):
    project.write("dumps/Quiet Orchard/main.obb", "12345")
    project.run("snapshot", "out.json", "dumps")
    assert tmp_path.name not in project.read("out.json")
    assert project.results("snapshot=out.json") == project.results("dumps=dumps")


@slow
def test_every_way_to_make_a_snapshot_portable_gives_the_same_file_and_scores(project):
    project.run("snapshot", "local.json", "dumps")
    direct = project.results("snapshot=local.json")
    paths = {"exe": "C:\\Users\\me\\game.exe", "found": ["/home/me/x.obb"], "save": "/sdcard/save"}
    project.change_rows(lambda rows: rows[DEV]["analysis"]["extra"].update(paths), "local.json")
    assert project.results("snapshot=local.json") == direct

    project.run("snapshot", "named.json", "--snapshot", "local.json")
    project.doit("snapshot", "portable=1", "out=positional.json", "dumps=local.json")
    project.run("snapshot", "local.json", "--portable")
    assert project.read("named.json") == project.read("local.json")
    assert project.read("positional.json") == project.read("local.json")
    extra = rows(project, "local.json")[DEV]["analysis"]["extra"]
    assert [extra[fact] for fact in paths] == ["game.exe", ["x.obb"], "/sdcard/save"]
    assert project.results("snapshot=local.json") == direct


@slow
def test_an_apk_is_analysed_again_only_when_it_its_data_or_the_analyser_changes(spied):
    first = analysed(spied)
    assert len(first) == 39
    assert len(set(first.values())) >= 39 / 8  # workers are recycled
    apk = spied.root / APK
    spied.add_rule("return None")
    os.utime(apk)
    assert not analysed(spied)

    status = apk.stat()
    write_apk(apk, "libopenxr_loader.so", "libother.so")
    tick = 100 if os.name == "nt" else 0  # there, only the mtime shows a write in place
    os.utime(apk, ns=(status.st_atime_ns, status.st_mtime_ns + tick))
    assert apk.stat().st_size == status.st_size
    assert list(analysed(spied)) == [DEV]
    assert spied.game(DEV)["engine"] == "Other"

    spied.write("dumps/Quiet Orchard/main.obb", "data")
    assert list(analysed(spied)) == [DEV]
    for file in (ANALYSER, "src/frameport/core/models.py"):
        spied.write(file, spied.read(file) + "# edited\n")
        assert len(analysed(spied)) == 39


@slow
def test_whatever_the_analyser_imports_or_reads_is_part_of_it(spied):
    spied.write("src/frameport/patches/markers.py", "")
    spied.write("src/frameport/core/engines.json", "{}")
    uses = (
        "from ..patches import markers\n"
        "(Path(__file__).parents[1] / 'core' / 'engines.json').read_text()\n"
    )
    spied.write(ANALYSER, spied.read(ANALYSER) + uses)
    analysed(spied)
    for name in ("patches/markers.py", "core/engines.json"):
        spied.write(f"src/frameport/{name}", "[]")
        assert len(analysed(spied)) == 39
    spied.run("clean", "--dumps", "dumps")
    assert len(analysed(spied)) == 39


@slow
@pytest.mark.parametrize("crash", [False, True])
def test_an_unreadable_apk_is_named_on_every_run_and_skipped(project, crash):
    project.write(APK, "not a zip")
    if crash:
        dying = "    zipfile.is_zipfile(apk) or os._exit(9)\n"
        project.replace(ANALYSER, "    with zipfile", f"    import os\n{dying}    with zipfile")
    for _ in range(2):
        [problem] = project.run("eval", "--dumps", "dumps").problems
        assert f"{DEV}.apk: warning: skipped" in problem
        assert project.report()["snapshot_packages"] == 38


def stored_analyses(project):
    """How many analyses the store holds so far."""
    address = (project.cache / "_steps/apks/analyses.sqlite").as_uri() + "?mode=ro"
    query = "SELECT COUNT(*) FROM results WHERE INSTR(value, CAST('libs' AS BLOB))"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as database:
        return database.execute(query).fetchone()[0]
    return 0


@slow
def test_a_killed_run_resumes_and_never_leaves_half_a_snapshot(spied, tmp_path):
    shutil.copy(spied.root / "analyses.json", spied.root / "out.json")
    spied.write("pause", "x")
    run = spied.start("snapshot", "out.json", "dumps", "--jobs", "1", log=tmp_path / "log")
    wait_for(lambda: stored_analyses(spied) == 10)
    workers = run.children(recursive=True)
    run.kill()
    run.wait()
    wait_for(lambda: all(map(is_gone, workers)))
    assert workers
    assert spied.read("out.json") == spied.read("analyses.json")
    (spied.root / "pause").unlink()
    assert len(analysed(spied, "snapshot", "out.json", "dumps")) == 29
    assert rows(spied).keys() == rows(spied, "analyses.json").keys()


@slow
def test_dumps_can_be_tried_with_no_checkout(project, tmp_path):
    assert Project(tmp_path).run("eval", "--dumps", project.root / "dumps").on_example


@slow
def test_an_unpacked_bundle_is_skipped_by_its_folder_and_unreadable_data_by_name(project):
    scanner = "src/frameport/sources/quest_dump.py"
    unpacking = """
def scan(root):
    home = Path(os.environ["FRAMEPORT_HOME"])
    bundles = sorted(root.rglob("*.xapk"))
    return [Dump(f.parent.name, Path(shutil.copy(f, home / f"{f.stem}.apk"))) for f in bundles]
Dump.data_bytes = lambda game: Path("absent").stat() if game.name == "c" else 0
"""
    project.write(scanner, project.read(scanner) + unpacking)
    for name in ("a/kept", "_old/b/skipped", "c/unmeasured"):
        write_apk(project.root / f"bundles/{name}.xapk", "libmain.so")
    [problem] = project.run("snapshot", "out.json", "bundles").problems
    assert "its data cannot be measured" in problem
    assert list(rows(project)) == ["kept"]
