"""The edits that add patches to a recipe's file, and their diff."""

import subprocess

import pytest
import yaml
from made_up_results import RECIPE_HEAD as HEAD
from made_up_results import edited

from frameport_eval.fit.edits import edits_to_add, unified_diff


def after_git_apply(folder, data, additions):
    """A file's bytes once git has applied the diff that makes these additions."""
    file = folder / "a.yaml"
    file.write_bytes(data)
    diff = unified_diff(file.name, data, edits_to_add(data, additions)).encode()
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=diff, cwd=folder, check=True)
    return file.read_bytes()


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        (HEAD, "frame:\n- new"),
        (HEAD + "notes: |\n  Two\n  lines\n", "frame:\n- new"),
        (HEAD + "frame:\n- a\n", "- new"),
        (HEAD + "frame:\n    - a  # why\n    # later\n\nxr: b\n", "    - new"),
        (HEAD + "frame: [a]", "frame: [a, new]"),
        (HEAD + "frame: ['a', \"b\",]  # [why]\n", "frame: ['a', \"b\", new,]  # [why]"),
        (HEAD + "frame: [\n  a,\n  b\n]\n", "  b, new"),
        (HEAD + "frame: []\n", "frame: [new]"),
        (HEAD + "frame:\nxr: b\n", "frame: [new]"),
        (HEAD + "frame: null # none\n", "frame: [new] # none"),
        ("\ufeff" + (HEAD + "frame:\n  - a\n").replace("\n", "\r\n"), "  - new"),
        ("---\n  package: a.b\n  title: A\n", "  frame:\n  - new"),
        ('{"title": "\U0001f600", "frame": ["a"]}', '{"title": "\U0001f600", "frame": ["a", new]}'),
        ('{\n "title": "A"\n}', ' frame: [new], "title": "A"'),
    ],
)
def test_an_edit_fits_the_way_that_the_file_is_written(text, offered):
    [edit] = edits_to_add(text.encode(), {"frame": ["new"]})
    before = yaml.safe_load(text)
    assert edit["text"] == offered
    listed = before.get("frame") or []
    assert yaml.safe_load(edited(text, [edit])) == before | {"frame": [*listed, "new"]}


@pytest.mark.parametrize(
    "lists", ["", "frame:\n- a\n", "device:\n- a\nframe: [a]\n", "frame:\n- a\ndevice:\n  - a\n"]
)
def test_the_edits_of_two_lists_can_be_made_in_their_order(lists):
    edits = edits_to_add((HEAD + lists).encode(), {"frame": ["b", "c"], "device": ["d"]})
    after = yaml.safe_load(edited(HEAD + lists, edits))
    assert after["frame"][-2:] == ["b", "c"]
    assert after["device"][-1] == "d"


@pytest.mark.parametrize(
    "data",
    [
        b"frame: &both [a]\nalt_overport: *both\n",
        b"device: &both [a]\nframe: *both\n",
        b"title: A\n...\n",
        b"Frame: [a]\n",
        b"updated: 2026-13-45\n",
        "title: A\n".encode("utf-16"),
    ],
)
def test_no_edit_is_offered_that_would_change_or_break_more(data):
    assert edits_to_add(data, {"frame": ["new"]}) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a: 1\n", "a: 1\nframe:\n- x\n- y\n"),
        ("a: 1", "a: 1\nframe:\n- x\n- y"),
        (
            "frame:\r\n  - a  # why\r\n\r\nb: 1\r\n",
            "frame:\r\n  - a  # why\r\n  - x\r\n  - y\r\n\r\nb: 1\r\n",
        ),
        ("\ufeffframe: [a] # \u00e9\r\nb: 1", "\ufeffframe: [a, x, y] # \u00e9\r\nb: 1"),
        ("b: 1\r\nframe:\n- a\n\n\n", "b: 1\r\nframe:\n- a\r\n- x\r\n- y\n\n\n"),
        ("b: 1\rframe:\r- a\r", "b: 1\rframe:\r- a\r- x\r- y\r"),
    ],
)
def test_a_diff_keeps_the_files_layout_comments_and_line_ends(tmp_path, before, after):
    assert after_git_apply(tmp_path, before.encode(), {"frame": ["x", "y"]}) == after.encode()


@pytest.mark.parametrize("earlier", ["", "device:\n- a\n", "details: |+\n  abc\n\n"])
@pytest.mark.parametrize(
    "last",
    ["|\n  abc", ">\n  abc", "|-\n  abc", "|+\n  abc\n\n\n", ">+\r\n  abc\r\n\r\n"],
)
def test_a_diff_leaves_a_block_scalar_at_the_end_as_it_was(tmp_path, earlier, last):
    data = f"title: A\n{earlier}notes: {last}".encode()
    after = after_git_apply(tmp_path, data, {"device": ["d"], "frame": ["x"]})
    before = yaml.safe_load(data)
    lists = {"device": [*before.get("device", []), "d"], "frame": ["x"]}
    assert yaml.safe_load(after) == before | lists
