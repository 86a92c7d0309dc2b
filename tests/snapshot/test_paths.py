"""Which local paths are taken out of a snapshot's rows."""

import pytest

from frameport_eval.snapshot.paths import make_portable, without_paths
from frameport_eval.snapshot.rows import merge
from frameport_eval.snapshot.screen import path_problems


def row(extra=None, **keys):
    return {"analysis": {"extra": extra or {}}, **keys}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("cannot read /home/me/My Games/x.apk", "cannot read x.apk"),
        ("file:///Users/me/x.apk", "x.apk"),
        ("/storage/me/dumps/Game/x.apk", "x.apk"),
        ("/work/me/unpacked/main.obb", "main.obb"),
        ("\\\\nas\\share\\x.apk", "x.apk"),
        ("C:\\Users\\me\\game.exe", "game.exe"),
        ("C:\\Users\\O'Brien\\Games\\x.apk", "x.apk"),
        ("/cygdrive/c/Users/me/x.apk", "x.apk"),
        ("/c/Users/me/x.apk", "x.apk"),
        ("/home/me", ""),
        ("cannot read '/tmp/x.apk' in lib/arm", "cannot read 'x.apk' in lib/arm"),
        ("failed /tmp/x.apk: it uses /sdcard/save", "failed x.apk: it uses /sdcard/save"),
        ({"/home/me/a/lib.so": 1, "/home/me/b/lib.so": 2}, {"lib.so": 1, "lib.so_": 2}),
        (["/home/me/x.obb"], ["x.obb"]),
        ("/sdcard/Game/save", "/sdcard/Game/save"),
        ("/mnt/sdcard/Oculus/x", "/mnt/sdcard/Oculus/x"),
        ("/Game/Maps/Main", "/Game/Maps/Main"),
        ("https://example.invalid/home/x", "https://example.invalid/home/x"),
        ("lib/opt/x.so", "lib/opt/x.so"),
    ],
)
def test_only_local_paths_are_cut(value, expected):
    places = {"root": "/storage/me/dumps", "apk": "/work/me/unpacked/x.apk"}
    local = row({"note": value}, exe="/anywhere/x.exe", **places)
    assert without_paths(local) == row({"note": expected}, exe="x.exe")


def test_a_row_from_another_file_loses_the_paths_below_its_own_dumps():
    offer = {"p": row({"obb": "/storage/me/dumps/x.obb"}, root="/storage/me/dumps")}
    assert without_paths(merge({}, [offer], {}).rows["p"]) == row({"obb": "x.obb"})


def answers_of(rule):
    return lambda rows: {package: rule(one["analysis"]["extra"]) for package, one in rows.items()}


@pytest.mark.parametrize(
    ("rule", "kept"),
    [
        (lambda extra: True, []),
        (lambda extra: "home" in extra["a"], ["/home/me/a"]),
        (lambda extra: "home" in extra["a"] or None, ["/home/me/a"]),  # it fails without the path
        (lambda extra: "home" in extra["a"] or "home" in extra["b"], ["/home/me/b"]),
        (lambda extra: "home" in extra["a"] and "home" in extra["b"], ["/home/me/a", "/home/me/b"]),
        (lambda extra: None, []),
    ],
)
def test_only_the_paths_that_an_answer_depends_on_stay(rule, kept):
    local = {"p": row({"a": "/home/me/a", "b": "/home/me/b"}, apk="/home/me/x.apk")}
    portable = make_portable(local, answers_of(rule))
    assert portable.kept.get("p", []) == kept
    extra = portable.rows["p"]["analysis"]["extra"]
    assert [text for text in extra.values() if "/" in text] == kept
    assert "apk" not in portable.rows["p"]


@pytest.mark.parametrize(
    ("rule", "level"),
    [(lambda extra: "home" in extra["a"], "warning"), (lambda extra: None, "note")],
)
def test_a_path_that_stays_is_a_warning_and_an_untested_cut_a_note(rule, level):
    portable = make_portable({"p": row({"a": "/home/me/a"})}, answers_of(rule))
    [problem] = path_problems(portable, "out.json")
    assert problem.level == level
    assert problem.code == "local-paths"
