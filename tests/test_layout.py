"""The limit that keeps a folder easy to take in."""

from collections import Counter

from frameport_eval.core.settings.project import PACKAGE


def test_no_folder_holds_more_than_sixteen_python_files():
    files = Counter(
        file.parent for top in (PACKAGE, PACKAGE.parent / "tests") for file in top.rglob("*.py")
    )
    assert {folder: number for folder, number in files.items() if number > 16} == {}
