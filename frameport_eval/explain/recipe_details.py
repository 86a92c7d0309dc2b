"""What a recipe's file says, for people to read. Scoring keeps less of it, so that rewording a note reruns nothing."""

from frameport_eval.core.inputs import yaml_tree
from frameport_eval.core.inputs.values import Reader
from frameport_eval.core.settings.project import RECIPE_MEGABYTES

from .model import RecipeDetails

_PROSE = ("notes", "details", "tested_version", "source_hint")
_HEADER = ("package", "title", "status", "engine", "xr", "verified", "updated")


def recipe_details(data: bytes) -> RecipeDetails:
    """The file has been checked, so its problems are not reported again."""
    reader = Reader()
    root = yaml_tree.parse(data, RECIPE_MEGABYTES, [])
    nodes = {key: value for key, (_, value) in yaml_tree.items(root).items()}
    values = {key: reader.data(key, node) for key, node in nodes.items() if key not in (*_PROSE, *_HEADER)}
    return {
        "notes": reader.text("notes", nodes.get("notes")).strip(),
        "details": reader.text("details", nodes.get("details")).strip(),
        "tested_version": reader.text("tested_version", nodes.get("tested_version")).strip(),
        "values": {key: value for key, value in values.items() if value not in (None, "", [], {})},
    }
