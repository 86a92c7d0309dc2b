"""Analysing APKs, and writing snapshots."""

import json
import os
import shutil
import sqlite3
import zipfile
from contextlib import closing, suppress

import pytest
from helpers import DEV, RALLY, Project, git, is_gone, wait_for

ANALYSER = "src/frameport/analysis/detect.py"
APK = f"dumps/Quiet Orchard/{DEV}.apk"


@pytest.fixture
def project(project):
    """Its analyser logs each APK with its process id, and waits if a file named pause holds anything."""
    spy = (
        f"    import os, time\n    log = Path({str(project.root / 'analysed.log')!r})\n"
        "    with log.with_name('pause').open('a') as pause:  # opened for writing, so it is no input\n"
        "        while pause.tell() and len(log.read_text().splitlines()) >= 10: time.sleep(0.05)\n"
        "    with log.open('a') as file: file.write(f'{apk.stem} {os.getpid()}\\n')\n"
    )
    project.replace(ANALYSER, "    with zipfile", spy + "    with zipfile")
    return project


def analysed(project, *arguments):
    project.write("analysed.log", "")
    project.run(*arguments or ("eval", "--dumps", "dumps"))
    return [line.split() for line in project.read("analysed.log").splitlines()]


def write_apk(path, *libs):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as apk:
        for lib in libs:
            apk.writestr(f"lib/arm64-v8a/{lib}", b"")


def rows(project, name="out.json"):
    return json.loads(project.read(name))


def test_a_snapshot_has_no_local_path_and_scores_as_its_dumps_do(project):
    project.write("dumps/Quiet Orchard/main.obb", "12345")
    project.run("snapshot", "new/out.json", "dumps")
    row, apk = rows(project, "new/out.json")[DEV], (project.root / APK).resolve()
    analysis = row.pop("analysis")
    assert (analysis["engine"], analysis["abis"], analysis["libs"]) == (
        "Unity",
        ["arm64-v8a"],
        ["libopenxr_loader.so", "libunity.so"],
    )
    assert row == {
        **{"apk_size": apk.stat().st_size, "name": "Quiet Orchard"},
        **{"data_bytes": 5, "converted": False, "analysis_version": 2},
    }
    assert project.results("snapshot=new/out.json") == project.results("dumps=dumps")


@pytest.mark.slow
def test_an_apk_is_analysed_again_only_when_it_its_data_or_the_analyser_changes(project):
    first = analysed(project)
    assert len(first) == 39 and len({pid for _, pid in first}) >= 39 / 8  # workers are recycled
    project.add_rule("return None")
    os.utime(project.root / APK)
    assert analysed(project) == []

    stat = (project.root / APK).stat()
    write_apk(project.root / APK, "libopenxr_loader.so", "libother.so")
    os.utime(project.root / APK, ns=(stat.st_atime_ns, stat.st_mtime_ns + (os.name == "nt") * 100))
    assert (project.root / APK).stat().st_size == stat.st_size
    assert [name for name, _ in analysed(project)] == [DEV]
    assert project.game(DEV)["engine"] == "Other"

    project.write("dumps/Quiet Orchard/main.obb", "data")
    assert [name for name, _ in analysed(project)] == [DEV]
    for file in (ANALYSER, "src/frameport/core/models.py"):
        project.write(file, project.read(file) + "# edited\n")
        assert len(analysed(project)) == 39


def test_an_original_beats_a_conversion_and_otherwise_the_first_folder_wins(project):
    write_apk(project.root / "one/a/converted.apk", "liboverport.so")
    write_apk(project.root / "two/b/converted.apk", "libmain.so")
    write_apk(project.root / "one/c/twice.apk", "libmain.so")
    write_apk(project.root / "two/d/twice.apk", "libmain.so")
    write_apk(project.root / "one/_old/deep/skipped.apk", "libmain.so")
    shutil.move(project.root / "two", project.root / "_two")  # only folders below the root count
    project.run("snapshot", "out.json", "one", "_two")
    assert {package: row["name"] for package, row in rows(project).items()} == {
        "converted": "b",
        "twice": "c",
    }


@pytest.mark.parametrize("crash", [False, True])
def test_an_unreadable_apk_is_named_on_every_run_and_skipped(project, crash):
    project.write(APK, "not a zip")
    if crash:
        project.replace(
            ANALYSER,
            "    with zipfile",
            "    zipfile.is_zipfile(apk) or os._exit(9)\n    with zipfile",
        )
    for _ in range(2):
        [problem] = project.run("eval", "--dumps", "dumps").problems
        assert f"{DEV}.apk: warning: skipped" in problem
        assert project.report()["snapshot_packages"] == 38


def stored_analyses(project):
    with suppress(sqlite3.Error):
        address = (project.cache / "_steps/apks/analyses.sqlite").as_uri() + "?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as database:
            return database.execute(
                "SELECT COUNT(*) FROM results WHERE INSTR(value, CAST('libs' AS BLOB))"
            ).fetchone()[0]
    return 0


def test_a_killed_run_resumes_and_never_leaves_half_a_snapshot(project, tmp_path):
    shutil.copy(project.root / "analyses.json", project.root / "out.json")
    project.write("pause", "x"), project.write("analysed.log", "")
    run = project.start("snapshot", "out.json", "dumps", "--jobs", "1", log=tmp_path / "log")
    wait_for(lambda: stored_analyses(project) == 10)
    workers = run.children(recursive=True)
    run.kill(), run.wait()
    wait_for(lambda: all(map(is_gone, workers)))
    assert workers and project.read("out.json") == project.read("analyses.json")
    (project.root / "pause").unlink()
    assert len(analysed(project, "snapshot", "out.json", "dumps")) == 29
    assert rows(project).keys() == rows(project, "analyses.json").keys()


def test_a_mistaken_out_or_empty_dumps_loses_nothing(project):
    before = project.read("analyses.json")
    assert "no readable APK" in project.run("snapshot", "analyses.json", "catalog", code=2).stderr
    for out in ("dumps", "frameport-eval.toml", APK):
        assert "is not a snapshot" in project.run("snapshot", out, "dumps", code=2).stderr
    assert "needs a file to write" in project.run("snapshot", "analyses.json", code=2).stderr
    assert project.read("analyses.json") == before


def test_a_portable_snapshot_has_no_local_path_and_the_same_scores(project, tmp_path):
    project.run("snapshot", "local.json", "dumps")
    paths = {
        "exe": "C:\\Users\\me\\game.exe",
        "found": ["/home/me/x.obb"],
        "save": "/sdcard/Game/save",
    }
    project.change_rows(lambda rows: rows[DEV]["analysis"]["extra"].update(paths), "local.json")
    expected = project.results("snapshot=local.json")

    project.run("snapshot", "direct.json", "dumps")
    project.run("snapshot", "named.json", "--snapshot", "local.json")
    project.doit("snapshot", "portable=1", "out=positional.json", "dumps=local.json")
    project.run("snapshot", "local.json", "--portable")
    assert (
        project.read("local.json") == project.read("named.json") == project.read("positional.json")
    )
    for name in ("direct.json", "local.json"):
        assert tmp_path.name not in project.read(name) and "me" not in json.dumps(
            rows(project, name)
        ).replace("\\", "/").split("/")
        assert project.results(f"snapshot={name}") == expected
    assert rows(project, "local.json")[DEV]["analysis"]["extra"]["save"] == "/sdcard/Game/save"


def test_a_path_that_a_rule_depends_on_is_kept_with_a_warning(project):
    paths = {"exe": "/home/me/game", "log": "/home/me/log"}
    project.change_rows(lambda rows: rows[DEV]["analysis"]["extra"].update(paths))
    project.add_rule("return Suggestion('x') if 'home' in a.extra.get('exe', '') else None")
    done = project.run("snapshot", "out.json", "--snapshot", "analyses.json", "--format", "json")
    [problem] = json.loads(done.stdout)["problems"]
    extra = rows(project)[DEV]["analysis"]["extra"]
    assert (problem["level"], problem["code"]) == ("warning", "local-paths")
    assert (extra["exe"], extra["log"]) == ("/home/me/game", "log")


def test_rules_that_cannot_run_stop_no_snapshot(project):
    project.change_rows(lambda rows: rows[DEV]["analysis"]["extra"].update(exe="/home/me/game"))
    project.add_rule("this is no Python")
    done = project.run("snapshot", "out.json", "--snapshot", "analyses.json", "--format", "json")
    [problem] = json.loads(done.stdout)["problems"]
    assert (problem["level"], problem["code"]) == ("note", "local-paths")
    assert rows(project)[DEV]["analysis"]["extra"]["exe"] == "game"


def test_dumps_can_be_tried_with_no_checkout(project, tmp_path):
    assert Project(tmp_path).run("eval", "--dumps", project.root / "dumps").on_example


def test_whatever_the_analyser_imports_or_reads_is_part_of_it(project):
    project.write("src/frameport/patches/markers.py", "")
    project.write("src/frameport/core/engines.json", "{}")
    uses = "from ..patches import markers\n(Path(__file__).parents[1] / 'core' / 'engines.json').read_text()\n"
    project.write(ANALYSER, project.read(ANALYSER) + uses)
    analysed(project)
    for name in ("patches/markers.py", "core/engines.json"):
        project.write(f"src/frameport/{name}", "[]")
        assert len(analysed(project)) == 39
    project.run("clean", "--dumps", "dumps")
    assert len(analysed(project)) == 39


def test_a_game_whose_dump_is_gone_or_unreadable_keeps_its_row(project):
    project.run("snapshot", "out.json", "dumps")
    before = project.read("out.json")
    shutil.rmtree(project.root / "dumps/Tin Comet Rally")
    project.replace(
        ANALYSER, "    with zipfile", "    'quiet' in apk.stem and undefined\n    with zipfile"
    )
    done = project.run("snapshot", "out.json", "dumps")
    assert "NameError" in done.problems[0] and "at detect.py:" in done.problems[0]
    assert f"{DEV}, {RALLY}" in done.stdout
    assert project.json("snapshot", "out.json", "dumps")["carried_over"] == [DEV, RALLY]
    assert project.read("out.json") == before


def test_adding_the_same_dumps_again_replaces_nothing(project):
    project.run("snapshot", "out.json", "dumps/Quiet Orchard")
    result = project.json("snapshot", "out.json", "--add", "dumps/Quiet Orchard")
    assert (result["replaced"], result["backup"]) == ([], None)


@pytest.mark.parametrize(
    "damage", [lambda text: text[:-50], lambda text: text.replace("{", '{"mine": {},', 1)]
)
def test_a_damaged_snapshot_is_kept_as_it_was_when_it_is_replaced(project, damage):
    project.run("snapshot", "out.json", "dumps")
    assert not list(project.root.glob("out.replaced-*.json"))
    project.write("out.json", before := damage(project.read("out.json")))
    assert "The earlier snapshot is kept" in project.run("snapshot", "out.json", "dumps").stdout
    assert [file.read_text() for file in project.root.glob("out.replaced-*.json")] == [before]


def test_the_examples_analyser_never_replaces_a_real_snapshot(project, tmp_path):
    outside = Project(tmp_path)
    for _ in range(2):
        outside.run("snapshot", "out.json", "project/dumps")
    outside.change_rows(lambda rows: rows[DEV]["analysis"].update(direct_vrapi=False), "out.json")
    before = outside.read("out.json")
    assert "--checkout" in outside.run("snapshot", "out.json", "project/dumps", code=2).stderr
    assert outside.read("out.json") == before


def test_an_unpacked_bundle_is_skipped_by_its_folder_and_unreadable_data_by_name(project):
    scanner = "src/frameport/sources/quest_dump.py"
    unpacking = """
def scan(root):
    import os, shutil
    home = Path(os.environ["FRAMEPORT_HOME"])
    return [Dump(f.parent.name, Path(shutil.copy(f, home / f"{f.stem}.apk"))) for f in sorted(root.rglob("*.xapk"))]
Dump.data_bytes = lambda game: Path("absent").stat() if game.name == "c" else 0
"""
    project.write(scanner, project.read(scanner) + unpacking)
    for name in ("a/kept", "_old/b/skipped", "c/unmeasured"):
        write_apk(project.root / f"bundles/{name}.xapk", "libmain.so")
    [problem] = project.run("snapshot", "out.json", "bundles").problems
    assert "its data cannot be measured" in problem and list(rows(project)) == ["kept"]


def test_git_ignores_the_copy_of_a_replaced_snapshot(project):
    project.write("my [own].json", project.read("analyses.json"))
    backup = project.json("snapshot", "my [own].json", "dumps")["backup"]
    assert (project.root / backup).exists()
    assert "replaced" not in git(project.root, "status", "--porcelain")
