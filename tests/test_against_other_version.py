"""After random edits, another installed version gives the same JSON and the same reports.

Set FRAMEPORT_EVAL_OTHER to that version's `frameport-eval`. CONTRIBUTING.md shows how.
"""

import os
import random

import pytest
from gating import EDITS, SCALED, commit
from helpers import DEV, call, script

OTHER = os.environ.get("FRAMEPORT_EVAL_OTHER")
COMMANDS = [
    ["eval", "--split", "all"],
    ["fit-report"],
    ["lint"],
    ["diff", "--split", "all"],
    ["diff", "--release"],
    ["check", "--against", "HEAD"],
    ["check", "--head", "HEAD"],
    ["explain", DEV],
    ["explain", "frame.unity_no_msaa"],
    ["history", "--points", "3"],
    ["history", SCALED],
]


def result_of(program, command, project):
    """Both versions use the same path for their own cache in turn, so that messages can agree."""
    cache = project.root.with_name("cache")
    own = cache.with_name("other-cache" if program == OTHER else "our-cache")
    own.mkdir(exist_ok=True)
    own.rename(cache)
    done = call([program, *command, "--format", "json", "--cache", cache], project.root, code=None)
    cache.rename(own)
    reports = {file.name: file.read_bytes() for file in own.glob("reports/*.json")}
    return done.returncode, done.stdout, reports


@pytest.mark.slow
@pytest.mark.skipif(not OTHER, reason="FRAMEPORT_EVAL_OTHER names no other version")
@pytest.mark.parametrize("seed", range(int(os.environ.get("FRAMEPORT_EVAL_SEEDS", 2))))
def test_both_versions_give_the_same_results(project, seed):
    chance = random.Random(seed)
    for edit in chance.sample(EDITS, 5):
        edit(project)
        if chance.random() < 0.5:
            commit(project)
        for command in chance.sample(COMMANDS, 5):
            theirs = result_of(OTHER, command, project)
            assert result_of(script("frameport-eval"), command, project) == theirs, command
