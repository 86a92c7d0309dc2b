"""Read a recipe's three foveation keys, which together make one patch."""

from collections.abc import Mapping

from yaml import Node

from frameport_eval.core.records import Params, Patches, Value

from .values import Reader
from .yaml_tree import kind_of


def read(reader: Reader, nodes: Mapping[str, Node]) -> Patches:
    """Return the patch `device.foveation`, or no patch if the recipe names no mode.

    `nodes` are the values of the recipe's top-level keys.
    """
    mode = _mode(reader, nodes.get("foveation"))
    radius = None
    radius_node = nodes.get("foveation_radius")
    if radius_node and kind_of(radius_node) != "null":
        radius = reader.setting("foveation_radius", radius_node)
    is_test = reader.flag("foveation_test", nodes.get("foveation_test"))
    if radius_node and radius:
        _check_radius(reader, radius_node, radius, has_mode_key="foveation" in nodes)
    if not mode:
        return {}
    params: Params = {"mode": mode}
    if radius:
        params["radius"] = radius
    if is_test:
        params["test"] = True
    return {"device.foveation": params}


def _mode(reader: Reader, node: Node | None) -> str:
    """Read the mode, and report one that YAML takes for true or false."""
    mode = reader.word("foveation", node, lower=True)
    if node is None or kind_of(node) != "bool":
        return mode
    if mode == "off":
        cause = "YAML reads a bare off as false, and FramePort drops it"
        reader.report("warning", node, cause, "write 'off' in quotes")
        return mode
    if reader.flag("foveation", node):
        reader.report("error", node, f"foveation cannot be {mode}", "name a mode, such as fixed")
        return mode
    cause = f"foveation {mode} is read as not set"
    reader.report("warning", node, cause, "write 'off', or delete the line")
    return ""


def _check_radius(reader: Reader, node: Node, radius: Value, has_mode_key: bool) -> None:
    if isinstance(radius, str | list | dict):
        reader.report("error", node, "foveation_radius is not a number", "write one, such as 0.5")
    if not has_mode_key:
        cause = "foveation_radius has no effect without foveation"
        reader.report("note", node, cause, "name a mode, or delete it")
