"""Dumps as they really are: bundles, data folders, backups and damage."""

import io
import json
import os
import signal
import zipfile

import pytest
from helpers import DEV, RALLY, slow, wait_for

pytestmark = pytest.mark.usefixtures("two_dumps")

SCANNER = "src/frameport/sources/quest_dump.py"
PACKAGE = "org.example.bundled"


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return data.getvalue()


def bundle(lib="libunity.so", package=PACKAGE):
    return zipped({f"{package}.apk": zipped({f"lib/arm64-v8a/{lib}": "code"})})


def with_bad_crc(data):
    return data.replace(b"code", b"c0de")


def snapshot(project):
    done = project.run("snapshot", "out.json", "dumps")
    return json.loads(project.read("out.json")), done


@slow
@pytest.mark.parametrize(
    "other",
    [bundle(), bundle("libUE4.so"), with_bad_crc(bundle("libUE4.so"))],
    ids=["same", "older", "corrupt"],
)
def test_a_bundle_that_is_set_aside_changes_nothing(project, other):
    project.write("dumps/Bundled/game.xapk", bundle())
    for folder in ("_backup", "Bundled/_skip", ".trash"):
        project.write(f"dumps/{folder}/game.xapk", other)
    for _ in range(2):
        rows, done = snapshot(project)
        assert rows[PACKAGE]["analysis"]["engine"] == "Unity"
        assert not done.problems
    assert not done.ran


def test_each_damaged_file_is_named_and_skipped(project):
    apk = f"dumps/Quiet Orchard/{DEV}.apk"
    project.write(apk, (project.root / apk).read_bytes()[:40])
    project.write("dumps/A/cut.xapk", bundle(package="a.cut")[:60])
    project.write("dumps/B/crc.xapk", with_bad_crc(bundle(package="b.crc")))
    project.write("dumps/C/empty.xapk", zipped({"readme": ""}))
    project.write("dumps/D/good.xapk", bundle())
    done = project.run("snapshot", "out.json", "dumps", "--format", "json")
    problems = json.loads(done.stdout)["problems"]
    assert {(problem["level"], problem["code"]) for problem in problems} == {("warning", "bad-apk")}
    named = sorted(os.path.basename(problem["file"]) for problem in problems)
    assert named == ["crc.xapk", "cut.xapk", "empty.xapk", f"{DEV}.apk"]
    assert list(json.loads(project.read("out.json"))) == [PACKAGE, RALLY]
    assert not list(project.cache.rglob(".tmp-*"))


@slow
def test_data_folder_facts_are_set_and_kept_fresh_without_the_apk(project):
    def facts():
        rows, done = snapshot(project)
        extra = rows[DEV]["analysis"]["extra"]
        return extra["lang_packs"], extra["asset_files"], "analysing APKs" in done.stderr

    assert facts() == ([], [], True)
    for name in ("lang_de.pak", "maps/one.bundle"):
        project.write(f"dumps/Quiet Orchard/{DEV}/{name}", "")
    assert facts() == (["de"], ["one.bundle"], False)
    project.replace(
        SCANNER, "data_files: list[Path] | None = None", "data_files: list[Path] | None = ()"
    )
    assert facts()[:2] == ([], [])
    (project.root / "src/frameport/analysis/langpacks.py").unlink()
    assert "lang_packs" not in snapshot(project)[0][DEV]["analysis"]["extra"]


@slow
@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_ctrl_c_leaves_no_half_unpacked_bundle(project, tmp_path):
    project.write("dumps/Bundled/game.xapk", bundle())
    project.replace(
        SCANNER,
        "            half.rename",
        "            __import__('time').sleep(600)\n            half.rename",
    )
    run = project.start("snapshot", "out.json", "dumps", log=tmp_path / "log")
    wait_for(lambda: list(project.cache.rglob(".tmp-*/*.apk")))
    run.send_signal(signal.SIGINT)
    assert run.wait() == 130
    assert not list(project.cache.rglob(".tmp-*"))


@slow
def test_the_analyser_is_imported_first_since_it_silences_a_library(project):
    noisy = (
        "    if 'frameport.analysis.detect' not in __import__('sys').modules:\n"
        "        print('noise')\n"
        "    found = []\n"
    )
    project.replace(SCANNER, "    found = []\n", noisy)
    assert "noise" not in snapshot(project)[1].stderr
