"""A commit's checkout holds its files and nothing else, and leaves the user's alone."""

import pytest
from helpers import Project, git, tree

from frameport_eval.core.git.checkouts import Checkouts, UnavailableError


@pytest.fixture
def repository(tmp_path):
    git(tmp_path, "init", "-q", "repository")
    repository = Project(tmp_path / "repository")
    repository.write("assets/limit.txt", "4\n")
    repository.write("src/rules.py", "")
    repository.commit()
    return repository


@pytest.fixture
def checkouts(tmp_path):
    return Checkouts(tmp_path / "checkouts")


def files_of(checkouts, repository, commit="HEAD"):
    with checkouts.of(repository.root, commit, 0) as checkout:
        return {name: content for name, (content, _) in tree(checkout.top).items()}


def test_a_reused_folder_holds_only_the_commit_and_the_users_files_stay(checkouts, repository):
    with checkouts.of(repository.root, "HEAD", 0) as checkout:
        (checkout.top / "left-behind").touch()
        (checkout.top / "assets/limit.txt").write_text("overwritten")
    repository.write("staged", "precious")
    git(repository.root, "add", "staged")
    before = tree(repository.root)
    assert files_of(checkouts, repository) == {"assets/limit.txt": b"4\n", "src/rules.py": b""}
    assert tree(repository.root) == before


def test_a_folder_that_is_in_use_is_not_given_out_again(checkouts, repository):
    with (
        checkouts.of(repository.root, "HEAD", 0) as first,
        checkouts.of(repository.root, "HEAD", 0) as second,
    ):
        assert first.top != second.top


def test_a_sparse_checkout_does_not_thin_out_a_commit(checkouts, repository):
    git(repository.root, "sparse-checkout", "set", "src")
    assert not (repository.root / "assets").exists()
    assert "assets/limit.txt" in files_of(checkouts, repository)


def test_line_ends_are_converted_as_in_the_work_tree(checkouts, repository):
    git(repository.root, "config", "core.autocrlf", "true")
    assert files_of(checkouts, repository)["assets/limit.txt"] == b"4\r\n"


def test_a_new_filter_converts_a_file_that_has_not_changed(checkouts, repository):
    assert files_of(checkouts, repository)["assets/limit.txt"] == b"4\n"
    git(repository.root, "config", "filter.comment.smudge", "git stripspace --comment-lines")
    repository.write(".gitattributes", "assets/* filter=comment\n")
    repository.commit()
    assert files_of(checkouts, repository)["assets/limit.txt"] == b"# 4\n"


def test_a_filter_that_fails_makes_the_commit_unavailable(checkouts, repository):
    repository.write(".gitattributes", "assets/* filter=broken\n")
    repository.commit()
    git(repository.root, "config", "filter.broken.smudge", "git no-such-command")
    git(repository.root, "config", "filter.broken.required", "true")
    with pytest.raises(UnavailableError) as raised:
        files_of(checkouts, repository)
    assert [problem.code for problem in raised.value.problems] == ["git"]
