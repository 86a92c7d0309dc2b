"""The commits that changed one game's build."""

from frameport_eval.builds.changes import differences
from frameport_eval.builds.model import sketch
from frameport_eval.builds.past import past_builds, recipe_commits, recipe_paths
from frameport_eval.core.git.revisions import Past
from frameport_eval.core.graph.declare import Job
from frameport_eval.core.stages.analysis_tasks import frozen_analyses
from frameport_eval.core.stages.catalog_tasks import RECIPES

from .bisection import Bisection, sample
from .model import BuildCommit, BuildHistory


def trace_build(job: Job, package: str, past: Past) -> BuildHistory:
    """Build the game before and after each edit of its recipe, and at the samples. Bisect wherever those differ."""
    analysis = frozen_analyses(job).get(package)
    paths = recipe_paths(job, package)
    editing = recipe_commits(job, paths)
    coding = {commit["commit"] for commit in past.changed_source}
    window = range(len(past.before), len(past.commits))
    edits = [index for index in window if past.commits[index]["commit"] in editing]
    exact = {*edits, *(index - 1 for index in edits if index), *window[-1:]}
    chosen = [*sample(past.changed_source, job.settings.points), *(past.commits[index] for index in sorted(exact))]
    builds = past_builds(job, package, analysis or sketch(job.load(RECIPES)[package]), paths)
    line = Bisection(past.commits, builds.each)
    points = line.run({commit["commit"]: commit for commit in chosen}.values())
    line.run_newest(past.before if points else [])

    changes: list[BuildCommit] = []
    last_working = None
    for start, end in line.changes(lambda before, after: differences(before["build"], after["build"], not analysis)):
        before = line.results[start]["build"]
        after = line.results[end]["build"]
        found = differences(before, after, not analysis)
        if not before["crash"]:
            last_working = before
        elif last_working:  # the end of a crash must not hide what was lost meanwhile
            found += differences(last_working, after, not analysis)
        suspects = {commit["commit"] for commit in past.commits[start + 1 : end + 1]}
        edited = ["recipe"] if suspects & editing else []
        if suspects & coding or not edited:
            edited.append("code")
        changes.append({**past.commits[end], "suspects": end - start, "edits": edited, "changes": found})
    built = len(line.results.keys() & points)
    skipped = line.skipped_commits()
    return BuildHistory(
        on_sketch=not analysis, points=built, recipe_commits=len(edits), changes=changes, skipped=skipped
    )
