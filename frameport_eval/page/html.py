"""Render the report page: one file that holds its own data, style and script."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from frameport_eval.core.output.printing import EXAMPLE
from frameport_eval.core.wording import commit_text, interval, percent
from frameport_eval.fit.wording import CAUTION, unknown_builds_text
from frameport_eval.history.screen import CAVEAT
from frameport_eval.score.screen import (
    GROUP_COLUMNS,
    MISSED,
    SHARED,
    engine_rows,
    platform_text,
    shared_rows,
)

from .chart import history_chart
from .model import Results
from .script_data import ScriptData


def render(results: Results) -> str:
    """Return the page's HTML."""
    totals = {split: summary["totals"] for split, summary in results.summaries.items()}
    summary = results.summaries[results.split]
    template = _templates().get_template("page.html")
    return template.render(
        results=results,
        totals=totals,
        platform=platform_text(totals, results.split),
        example=EXAMPLE if results.fit["example"] else "",
        group_columns=GROUP_COLUMNS,
        engine_rows=engine_rows(summary),
        shared_rows=shared_rows(summary),
        shared=SHARED,
        missed=MISSED,
        caution=CAUTION,
        unknown_builds=unknown_builds_text(results.fit),
        caveat=CAVEAT,
        chart=history_chart(results.history) if results.history["points"] else None,
        data=ScriptData(results).as_json(),
    )


def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(percent=percent, interval=interval, commit_text=commit_text)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates
