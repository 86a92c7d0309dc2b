"""Parse one catalog file. Whatever needs the engine or another file to be judged is left to `crosscheck`."""

import codecs
import re
from pathlib import PureWindowsPath

from yaml import CollectionNode, MappingNode, Node, ScalarNode

from frameport_eval.core.errors import EvalError, Problem, has_errors
from frameport_eval.core.records import Patches, Recipe, RecipeFile, Value
from frameport_eval.core.settings.project import RECIPE_MEGABYTES
from frameport_eval.core.system.files import digest
from frameport_eval.core.wording import nearest

from . import yaml_tree
from .values import Reader, looks_base_60_or_8
from .yaml_tree import kind_of, line_of

STATUSES = ("works", "issues", "unsupported", "unknown")
ADD_LISTS = {"overport_extra": "overport", "frame": "frame", "device": "device", "pcvr": "pcvr"}
REMOVE_LISTS = ("overport_remove", "frame_remove", "pcvr_remove")
_PC_KEYS = ("pcvr", "pcvr_remove")
_QUEST_KEYS = (
    "overport_extra",
    "overport_remove",
    "alt_overport",
    "frame",
    "frame_remove",
    "device",
    "adapter",
)
_TEXT_KEYS = (
    "title",
    "notes",
    "details",
    "source_hint",
    "verified",
    "device_files",
    "lepton_env",
    "proton_env",
)
_LOST_TEXT = re.compile(r" (#[^\s#]{1,20})")


def parse_recipe(data: bytes) -> RecipeFile:
    reader = _RecipeReader()
    recipe = None
    try:
        recipe = reader.recipe(yaml_tree.parse(data, RECIPE_MEGABYTES, reader.problems))
        if b" #" in data:
            lines = data.decode("utf-8-sig", "replace").splitlines()
            for key in _TEXT_KEYS:
                reader.check_not_cut_short(*reader.entry(key), lines)
    except EvalError as failure:
        reader.problems += failure.problems
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        cause = "saved as UTF-16, which FramePort skips"
        reader.problems.append(Problem("warning", "bad-yaml", cause, "save it as UTF-8", line=1))
    return {
        "digest": digest(data),
        "recipe": None if has_errors(reader.problems) else recipe,
        "problems": [list(problem) for problem in reader.problems],
        "by_kind": reader.by_kind,
        "keys": reader.keys,
        "ids": reader.ids,
    }


def _leaves_folder(name: str) -> bool:
    path = PureWindowsPath(name)
    return bool(path.anchor) or ".." in path.parts


class _RecipeReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self.nodes: dict[str, Node] = {}
        self.keys: dict[str, int] = {}
        self.ids: dict[str, int] = {}
        self.as_text: dict[str, str] = {}
        self.by_kind: list[list[Value]] = []

    def entry(self, key: str) -> tuple[str, Node | None]:
        """Return the name and the node of a top-level key, as the reading methods take them."""
        return key, self.nodes.get(key)

    def recipe(self, root: Node) -> Recipe:
        for name, (key, value) in self.fields("the recipe", root).items():
            self.nodes[name] = value
            self.keys[name] = line_of(key)
        package = self.word(*self.entry("package"))
        title = self.exact_text(*self.entry("title"))
        for name, held in (("package", package), ("title", title.strip())):
            if not held and isinstance(self.nodes.get(name), ScalarNode | None):
                self.report(
                    "error",
                    self.nodes.get(name, root),
                    f"the recipe has no {name}",
                    f"add `{name}: ...`",
                )
        add: dict[str, str] = {}
        for name, category in ADD_LISTS.items():
            for patch in self.patch_ids(name):
                add.setdefault(patch, category)
        removed = {name: self.patch_ids(name) for name in REMOVE_LISTS}
        pc = self.word(*self.entry("kind"), lower=True) == "rift" or package.startswith("rift.")
        recipe: Recipe = {
            "package": package,
            "title": title,
            "status": self.status(),
            "pc": pc,
            "engine": self.text(*self.entry("engine")),
            "xr": self.text(*self.entry("xr")),
            "as_is": self.flag(*self.entry("as_is")),
            "add": add,
            "remove": [patch for patches in removed.values() for patch in patches],
            "no_bridge": "frame.a32_bridge" in removed["frame_remove"],
            "settings": self.adapter_settings() | self.device_patches() | self.foveation_patch(),
            "as_text": self.as_text,
            "alt": self.patch_ids("alt_overport"),
            "use_alt": self.flag(*self.entry("use_alt")),
            "verified": self.verified_date(),
            "updated": self.day(*self.entry("updated")),
            "issue": self.issue(),
        }
        self.check_platform(pc)
        for name in ("lepton_env", "proton_env", "device_files", "config_sync"):
            self.check_as_typed(*self.entry(name), is_data=name == "config_sync")
        for patch in [
            patch for patch in recipe["remove"] if patch in add or patch in recipe["settings"]
        ]:
            cause = f"{patch} is both added and removed"
            self.problems.append(
                Problem("note", "bad-value", cause, "keep one of the two", line=self.ids[patch])
            )
        return recipe

    def check_platform(self, pc: bool) -> None:
        """Warn of a key of the other platform. Single ids are left to `crosscheck`, which knows their category."""
        for key in _QUEST_KEYS if pc else _PC_KEYS:
            node = self.nodes.get(key)
            if isinstance(node, CollectionNode) and node.value:
                cause = f"FramePort ignores {key} for a {'PC VR' if pc else 'Quest'} game"
                hint = "delete it, or check the package"
                self.problems.append(
                    Problem("warning", "wrong-platform", cause, hint, line=self.keys[key])
                )

    def check_as_typed(self, name: str, node: Node | None, is_data: bool) -> None:
        """Warn of names and values that would not reach FramePort as typed. In data, true and false are meant."""
        if not isinstance(node, MappingNode):
            return
        for typed, (key, value) in yaml_tree.items(node).items():
            self.exact_text(f"the name in {name}", key)
            if not isinstance(value, ScalarNode):
                self.check_as_typed(f"{name}.{typed}", value, is_data)
            elif kind_of(value) == "null" and not is_data:
                self.report(
                    "warning",
                    key,
                    f"FramePort reads the empty {name}.{typed} as None",
                    "write '', or a value",
                )
            elif is_data and (value.value in ("true", "false") or looks_base_60_or_8(value.value)):
                continue  # a switch is meant, and `data` has warned of the other two
            else:
                self.exact_text(f"{name}.{typed}", value)

    def check_not_cut_short(self, name: str, node: Node | None, lines: list[str]) -> None:
        """Note unquoted text that ends at a ` #3`. A comment that is meant has a space after its #, or two before."""
        if isinstance(node, MappingNode):
            for typed, (_, value) in yaml_tree.items(node).items():
                self.check_not_cut_short(f"{name}.{typed}", value, lines)
        elif isinstance(node, ScalarNode) and not node.style and kind_of(node) in ("str", "null"):
            end = node.end_mark
            if end.line < len(lines) and (lost := _LOST_TEXT.match(lines[end.line], end.column)):
                cause = f"{name} is cut short at {lost[1]}, which YAML takes for a comment"
                self.problems.append(
                    Problem("note", "bad-value", cause, "put the text in quotes", line=end.line + 1)
                )

    def patch_ids(self, name: str) -> list[str]:
        lines = self.names(*self.entry(name))
        self.ids |= lines
        return list(lines)

    def status(self) -> str:
        status = self.word(*self.entry("status"), lower=True) or "unknown"
        if status not in STATUSES:
            hint = nearest(status, STATUSES, f"use one of {', '.join(STATUSES)}")
            self.report("error", self.nodes["status"], f"unknown status {status}", hint)
        return status

    def verified_date(self) -> str:
        node = self.nodes.get("verified")
        if isinstance(node, ScalarNode) and kind_of(node) != "null" and node.value:
            if day := self.day("verified", node):
                self.report(
                    "warning",
                    node,
                    "verified holds a bare date",
                    f"write verified: {{date: '{day}'}}",
                )
            return day
        fields = self.fields("verified", node)
        for name, (
            key,
            value,
        ) in fields.items():  # any key is allowed here, but these two kinds are slips
            if name in (*ADD_LISTS, *REMOVE_LISTS, "adapter") and not isinstance(value, ScalarNode):
                self.report(
                    "warning",
                    key,
                    f"{name} is indented under verified, and so not read",
                    "unindent it",
                )
            elif "date" not in fields and len(name) < 6 and nearest(name, ["date"], ""):
                self.report(
                    "warning", key, f"verified has {name}, but no date", "did you mean date?"
                )
        return self.day("verified.date", fields["date"][1]) if "date" in fields else ""

    def issue(self) -> str:
        """Return the text of `verified.issue`. FramePort allows any value there, so any other is passed over."""
        node = self.nodes.get("verified")
        if not isinstance(node, MappingNode):
            return ""
        for name, (_, value) in yaml_tree.items(node).items():
            if (
                name.strip().lower() == "issue"
                and isinstance(value, ScalarNode)
                and kind_of(value) != "null"
            ):
                return str(value.value).strip()
        return ""

    def adapter_settings(self) -> Patches:
        found: Patches = {}
        for setting, (key, value) in self.mapping(*self.entry("adapter")).items():
            patch = f"adapter.{setting}"
            found[patch] = {"value": self.adapter_value(patch, value)}
            self.ids[patch] = line_of(key)
        return found

    def adapter_value(self, patch: str, node: Node) -> Value:
        """Read a setting as a number and as text, with the problems of each: only the registry knows which it is."""
        number = Reader()
        text = Reader()
        value = number.setting(patch, node)
        if isinstance(node, ScalarNode) and kind_of(node) != "null":
            text.exact_text(patch, node)
            if kind_of(node) == "str" and value != node.value:
                self.as_text[patch] = node.value
            for takes_text, reader in ((False, number), (True, text)):
                self.by_kind += [[patch, takes_text, *problem] for problem in reader.problems]
        else:
            self.problems += number.problems
        return value

    def device_patches(self) -> Patches:
        found: Patches = {}
        for name, patch, parameter, read in (
            ("device_files", "device.files", "files", self.text),
            ("lepton_env", "device.lepton_env", "env", self.text),
            ("config_sync", "device.config_sync", "files", self.data),
        ):
            entries = self.mapping(*self.entry(name))
            if values := {key: read(f"{name}.{key}", node) for key, (_, node) in entries.items()}:
                found[patch] = {parameter: values}
            for typed, (key, _) in entries.items():
                if parameter == "files" and _leaves_folder(typed):
                    cause = f"FramePort refuses the name {typed}, which leaves the game's folder"
                    self.report("warning", key, cause, "use a relative path with no ..")
        return found

    def foveation_patch(self) -> Patches:
        node = self.nodes.get("foveation")
        radius = self.nodes.get("foveation_radius")
        mode = self.word("foveation", node, lower=True)
        if node and kind_of(node) == "bool":
            if mode == "off":
                cause = "YAML reads a bare off as false, and FramePort drops it"
                self.report("warning", node, cause, "write 'off' in quotes")
            elif self.flag("foveation", node):
                self.report(
                    "error", node, f"foveation cannot be {mode}", "name a mode, such as fixed"
                )
            else:
                self.report(
                    "warning",
                    node,
                    f"foveation {mode} is read as not set",
                    "write 'off', or delete the line",
                )
                mode = ""
        params = {
            "mode": mode,
            "radius": radius
            and kind_of(radius) != "null"
            and self.setting("foveation_radius", radius),
            "test": self.flag(*self.entry("foveation_test")),
        }
        if radius and isinstance(params["radius"], str | list | dict) and params["radius"]:
            self.report(
                "error", radius, "foveation_radius is not a number", "write one, such as 0.5"
            )
        if radius and not mode and params["radius"] and not node:
            self.report(
                "note",
                radius,
                "foveation_radius has no effect without foveation",
                "name a mode, or delete it",
            )
        return (
            {"device.foveation": {name: value for name, value in params.items() if value}}
            if mode
            else {}
        )
