"""Whether a shallow history holds all the commits between two sides."""

import pytest
from helpers import git

from frameport_eval.core.errors import EvalError
from frameport_eval.core.git import repository, revisions


@pytest.mark.parametrize(
    ("depth", "commits", "is_whole"),
    [(1, 1, True), (1, 2, False), (2, 2, True), (2, 3, False)],
)
def test_a_gap_between_the_sides_is_an_error(tmp_path, depth, commits, is_whole):
    git(tmp_path, "init", "-q", "full")
    for number in range(5):
        git(tmp_path / "full", "commit", "-q", "--allow-empty", "-m", number)
    start = git(tmp_path / "full", "rev-parse", f"HEAD~{commits}")
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", "--depth", depth, (tmp_path / "full").as_uri(), clone)
    git(clone, "fetch", "-q", "origin", start)
    state = repository.state(clone)
    codes = []
    try:
        revisions.require_commits_between(clone, state, start, [state.head])
    except EvalError as failure:
        codes = [problem.code for problem in failure.problems]
    assert codes == ([] if is_whole else ["git"])
