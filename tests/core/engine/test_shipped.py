"""The manifest of the files that FramePort ships."""

import pytest
from helpers import Project, links

from frameport_eval.core.engine.shipped import MODULE, is_shipped, read_manifest


@pytest.fixture
def checkout(tmp_path):
    checkout = Project(tmp_path)
    checkout.write("src/frameport/rules.py", "A = 1")
    checkout.write("agent/one", "x")
    checkout.write("catalog/games/a.b.yaml", "package: a.b")
    return checkout


def manifest_of(checkout):
    return read_manifest(checkout.root, lambda: pytest.fail("small files need no store"))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("src/frameport/rules.py", True),
        ("artifacts/deep/libx.so", True),
        ("catalog/index.yaml", True),
        ("catalog/games/old/a.b.yaml", True),
        ("catalog/games/.hidden.yaml", True),
        ("catalog/games/a.b.yaml", False),
        ("README.md", False),
        ("docs/manual.md", False),
        ("src/frameport/__pycache__/rules.pyc", False),
        ("src/frameport.egg-info/PKG-INFO", False),
        ("src/frameport/rules.py~", False),
    ],
)
def test_what_is_shipped(path, expected):
    assert is_shipped(path) == expected


def test_a_module_counts_by_its_name_and_not_its_text(checkout):
    before = manifest_of(checkout).digests
    assert before.keys() == {"src/frameport/rules.py", "agent/one"}
    assert before["src/frameport/rules.py"] == MODULE
    checkout.write("src/frameport/rules.py", "A = 2")
    assert manifest_of(checkout).digests == before
    checkout.write("src/frameport/new.py", "")
    assert manifest_of(checkout).digests != before


@pytest.mark.parametrize(
    ("name", "content"),
    [("agent/one", "xx"), ("agent/one/below", "x")],
    ids=["another size", "a folder in its place"],
)
def test_whatever_a_folders_entry_could_show_changes_the_manifest(checkout, name, content):
    before = manifest_of(checkout).digests
    (checkout.root / "agent/one").unlink()
    checkout.write(name, content)
    assert manifest_of(checkout).digests != before


def test_a_later_write_is_found_unless_it_saves_a_recipe(checkout):
    manifest = manifest_of(checkout)
    checkout.write("catalog/games/c.d.yaml", "package: c.d")
    assert manifest.first_change() is None
    checkout.write("agent/one", "longer")
    assert manifest.first_change() == str(checkout.root / "agent" / "one")


@links
def test_a_loop_of_links_adds_nothing(checkout):
    before = manifest_of(checkout).digests
    for name in ("one", "two"):
        (checkout.root / "src/frameport" / name).symlink_to("..")
    assert manifest_of(checkout).digests == before
