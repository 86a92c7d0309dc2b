"""Finding commits in a history."""

import pytest
from helpers import git

from frameport_eval.core.errors import EvalError
from frameport_eval.core.git import repository, revisions


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """A repository of five commits, "1" to "5", on those days of December."""
    folder = tmp_path_factory.mktemp("full")
    git(folder, "init", "-q")
    for number in range(1, 6):
        git(folder, "commit", "-q", "--allow-empty", "-m", number, day=f"2026-12-0{number}")
    return folder


def subjects(commits):
    return "".join(commit["subject"] for commit in commits)


@pytest.mark.parametrize(
    ("depth", "commits", "expected_codes"),
    [(1, 1, []), (1, 2, ["git"]), (2, 2, []), (2, 3, ["git"])],
)
def test_a_gap_between_the_sides_is_an_error(full, tmp_path, depth, commits, expected_codes):
    start = git(full, "rev-parse", f"HEAD~{commits}")
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", "--depth", depth, full.as_uri(), clone)
    git(clone, "fetch", "-q", "origin", start)
    state = repository.state(clone)
    codes = []
    try:
        revisions.require_commits_between(clone, state, start, [state.head])
    except EvalError as failure:
        codes = [problem.code for problem in failure.problems]
    assert codes == expected_codes


@pytest.mark.parametrize(
    ("since", "commits", "before"),
    [("", "12345", ""), ("2026-12-03", "12345", "12"), ("HEAD~2", "345", "3"), ("HEAD", "5", "5")],
)
def test_the_past_since_a_date_or_a_revision(full, since, commits, before):
    past = revisions.past(full, "HEAD", since)
    assert subjects(past.commits) == commits
    assert subjects(past.before) == before
