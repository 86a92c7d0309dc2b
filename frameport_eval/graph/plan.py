"""The whole graph, fitted to the settings: where the analyses come from, and whether the example is needed."""

from ..settings import Settings
from . import artifacts as a
from . import explain, exports, input_steps, past_steps, score_steps, views, watch
from .outside import RECIPES
from .step import Step, View

VIEWS = (*views.VIEWS, explain.VIEW, watch.VIEW, exports.SNAPSHOT, exports.EXAMPLE)


def plan(settings: Settings) -> tuple[list[Step], list[View]]:
    steps = {step.name: step for step in (*input_steps.STEPS, *score_steps.STEPS, *past_steps.STEPS)}
    commands = {view.name: view for view in VIEWS}
    if settings.dumps:
        steps = {"analyse": input_steps.ANALYSE} | steps
        steps["freeze"] = steps["freeze"]._replace(reads=(a.ANALYSED,), watches=())
        if not exports.existing_snapshot(settings):
            commands["snapshot"] = commands["snapshot"]._replace(reads=(a.ANALYSED,))
    elif not settings.snapshot:  # enough for lint
        reads = tuple(artifact for artifact in steps["crosscheck"].reads if artifact is not a.GAMES)
        steps["crosscheck"] = steps["crosscheck"]._replace(reads=reads)
    if settings.built_in:
        first = input_steps.EXAMPLE
        for name, step in steps.items():
            if not step.reads and RECIPES not in step.watches:
                steps[name] = step._replace(after=(first.name, *step.after))
        steps = {first.name: first} | steps
    return list(steps.values()), list(commands.values())
