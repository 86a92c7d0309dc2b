"""Reading, digesting and replacing files."""

import os

import pytest

from frameport_eval.core.system import files


def test_a_files_digest_is_that_of_its_bytes(tmp_path):
    data = b"x" * 200_000  # several chunks
    (tmp_path / "file").write_bytes(data)
    assert files.file_digest(tmp_path / "file") == files.digest(data)
    assert files.file_digest(tmp_path / "absent") is None
    assert files.file_digest(tmp_path) is None


@pytest.mark.parametrize(
    ("name", "reason"), [(".", "it is a folder"), ("large", "it is larger than 1 MB")]
)
def test_what_cannot_be_read_says_why(tmp_path, name, reason):
    (tmp_path / "large").write_bytes(b"x" * (2**20 + 1))
    with pytest.raises(files.UnreadableError, match=reason):
        files.read_limited(tmp_path / name, 1)


def test_writing_the_same_bytes_leaves_a_file_alone(tmp_path):
    file = tmp_path / "file"
    files.write(file, b"same")
    before = files.stamp(file)
    files.write(file, b"same")
    assert files.stamp(file) == before


def test_a_copy_is_kept_beside_its_file_and_is_as_private(tmp_path):
    file = tmp_path / "mine.json"
    file.write_bytes(b"mine")
    file.chmod(0o600)
    copy = files.keep_copy(file, b"mine")
    assert list(tmp_path.glob("mine.replaced-*.json")) == [copy]
    assert copy.read_bytes() == b"mine"
    assert copy.stat().st_mode == file.stat().st_mode


@pytest.mark.parametrize(("limit", "kept"), [(6, "012345"), (5, "2345"), (4, "345")])
def test_a_folder_past_its_limit_keeps_its_newest_files(tmp_path, limit, kept):
    for number in range(6):
        (tmp_path / str(number)).touch()
        os.utime(tmp_path / str(number), (number, number))
    files.keep_newest(tmp_path, limit)
    assert sorted(os.listdir(tmp_path)) == list(kept)
