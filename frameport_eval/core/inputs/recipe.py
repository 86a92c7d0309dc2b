"""Parse one catalog file. Checks that need the engine or another file are in `crosscheck`."""

import codecs
from collections.abc import Callable
from itertools import chain
from pathlib import PureWindowsPath

from yaml import CollectionNode, MappingNode, Node, ScalarNode

from frameport_eval.core.errors import EvalError, Problem, has_errors
from frameport_eval.core.records import Patches, Recipe, RecipeFile, Value
from frameport_eval.core.settings.project import RECIPE_MEGABYTES
from frameport_eval.core.system.files import digest
from frameport_eval.core.wording import nearest, nearest_name

from . import as_typed, foveation, yaml_tree
from .values import Reader
from .yaml_tree import kind_of, line_of

STATUSES = ("works", "issues", "unsupported", "unknown")
ADD_LISTS = {"overport_extra": "overport", "frame": "frame", "device": "device", "pcvr": "pcvr"}
REMOVE_LISTS = ("overport_remove", "frame_remove", "pcvr_remove")
_PATCH_KEYS = (*ADD_LISTS, *REMOVE_LISTS, "adapter")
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


def parse_recipe(data: bytes) -> RecipeFile:
    """Parse a recipe's bytes. Whatever is wrong with them is in the result, and is not raised."""
    reader = _RecipeReader()
    recipe = None
    try:
        root = yaml_tree.parse(data, RECIPE_MEGABYTES, reader.problems)
        recipe = reader.recipe(root)
        may_have_comment = b" #" in data
        if may_have_comment:
            lines = data.decode("utf-8-sig", "replace").splitlines()
            for key in _TEXT_KEYS:
                as_typed.check_not_cut_short(reader, key, reader.nodes.get(key), lines)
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
    """Return whether a file name is absolute or climbs with `..`, on any system."""
    path = PureWindowsPath(name)
    return bool(path.anchor) or ".." in path.parts


class _RecipeReader(Reader):
    """Reads one recipe. `Recipe` and `RecipeFile` describe the attributes that it fills in."""

    def __init__(self) -> None:
        super().__init__()
        self.nodes: dict[str, Node] = {}  # top-level key -> its value
        self.keys: dict[str, int] = {}
        self.ids: dict[str, int] = {}
        self.as_text: dict[str, str] = {}
        self.by_kind: list[list[Value]] = []

    def entry(self, key: str) -> tuple[str, Node | None]:
        """Return the name and the node of a top-level key, as the reading methods take them."""
        return key, self.nodes.get(key)

    def recipe(self, root: Node) -> Recipe:
        """Read the whole recipe from the file's top mapping, and collect its problems."""
        for name, (key, value) in self.fields("the recipe", root).items():
            self.nodes[name] = value
            self.keys[name] = line_of(key)
        package = self.word(*self.entry("package"))
        title = self.exact_text(*self.entry("title"))
        self.require("package", package, root)
        self.require("title", title, root)
        add: dict[str, str] = {}
        for name, category in ADD_LISTS.items():
            for patch in self.patch_ids(name):
                add.setdefault(patch, category)
        removed = {name: self.patch_ids(name) for name in REMOVE_LISTS}
        kind = self.word(*self.entry("kind"), lower=True)
        recipe: Recipe = {
            "package": package,
            "title": title,
            "status": self.status(),
            "pc": kind == "rift" or package.startswith("rift."),
            "engine": self.text(*self.entry("engine")),
            "xr": self.text(*self.entry("xr")),
            "as_is": self.flag(*self.entry("as_is")),
            "add": add,
            "remove": list(chain.from_iterable(removed.values())),
            "no_bridge": "frame.a32_bridge" in removed["frame_remove"],
            "settings": self.patches_with_parameters(),
            "as_text": self.as_text,
            "alt": self.patch_ids("alt_overport"),
            "use_alt": self.flag(*self.entry("use_alt")),
            "verified": self.verified_date(),
            "updated": self.day(*self.entry("updated")),
            "issue": self.issue(),
        }
        self.check_platform(recipe["pc"])
        for name in ("lepton_env", "proton_env", "device_files"):
            as_typed.check_mapping(self, *self.entry(name), holds_data=False)
        as_typed.check_mapping(self, *self.entry("config_sync"), holds_data=True)
        self.check_not_added_and_removed(recipe)
        return recipe

    def require(self, name: str, text: str, root: Node) -> None:
        """Report a required key that is absent or blank. A list or a mapping has its own error."""
        node = self.nodes.get(name)
        if not text.strip() and not isinstance(node, CollectionNode):
            self.report("error", node or root, f"the recipe has no {name}", f"add `{name}: ...`")

    def check_platform(self, is_pc: bool) -> None:
        """Warn of each key that is for the other platform. `crosscheck` checks the single ids."""
        platform = "PC VR" if is_pc else "Quest"
        ignored_keys = _QUEST_KEYS if is_pc else _PC_KEYS
        for key in ignored_keys:
            node = self.nodes.get(key)
            if isinstance(node, CollectionNode) and node.value:
                cause = f"FramePort ignores {key} for a {platform} game"
                hint = "delete it, or check the package"
                line = self.keys[key]
                self.problems.append(Problem("warning", "wrong-platform", cause, hint, line=line))

    def check_not_added_and_removed(self, recipe: Recipe) -> None:
        for patch in recipe["remove"]:
            if patch in recipe["add"] or patch in recipe["settings"]:
                cause = f"{patch} is both added and removed"
                hint = "keep one of the two"
                line = self.ids[patch]
                self.problems.append(Problem("note", "bad-value", cause, hint, line=line))

    def patch_ids(self, name: str) -> list[str]:
        """Read a top-level list of ids, and remember their lines."""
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
        """Read `verified.date`, or a date that stands in place of the whole of `verified`."""
        node = self.nodes.get("verified")
        if isinstance(node, ScalarNode) and kind_of(node) != "null" and node.value:
            day = self.day("verified", node)
            if day:
                hint = f"write verified: {{date: '{day}'}}"
                self.report("warning", node, "verified holds a bare date", hint)
            return day
        fields = self.fields("verified", node)
        self.check_verified_keys(fields)
        if "date" not in fields:
            return ""
        _, date = fields["date"]
        return self.day("verified.date", date)

    def check_verified_keys(self, fields: dict[str, tuple[Node, Node]]) -> None:
        """Warn of a list of patches that is indented under `verified`, and of a misspelt `date`."""
        for name, (key, value) in fields.items():
            if name in _PATCH_KEYS and not isinstance(value, ScalarNode):
                cause = f"{name} is indented under verified, and so not read"
                self.report("warning", key, cause, "unindent it")
            elif "date" not in fields and len(name) < 6 and nearest_name(name, ["date"]):
                cause = f"verified has {name}, but no date"
                self.report("warning", key, cause, "did you mean date?")

    def issue(self) -> str:
        """Return the text of `verified.issue`. FramePort allows any value, so none is reported."""
        node = self.nodes.get("verified")
        if not isinstance(node, MappingNode):
            return ""
        for name, (_, value) in yaml_tree.items(node).items():
            has_text = isinstance(value, ScalarNode) and kind_of(value) != "null"
            if name.strip().lower() == "issue" and has_text:
                return str(value.value).strip()
        return ""

    def patches_with_parameters(self) -> Patches:
        return self.adapter_settings() | self.device_patches() | foveation.read(self, self.nodes)

    def adapter_settings(self) -> Patches:
        found: Patches = {}
        for setting, (key, value) in self.mapping(*self.entry("adapter")).items():
            patch = f"adapter.{setting}"
            found[patch] = {"value": self.adapter_value(patch, value)}
            self.ids[patch] = line_of(key)
        return found

    def adapter_value(self, patch: str, node: Node) -> Value:
        """Return an adapter setting's value, read as a number if it is one.

        Only the registry knows whether the setting takes a number or text. So the problems of both
        readings go into `by_kind`, and `crosscheck` later picks those that apply.
        """
        number_reader = Reader()
        value = number_reader.setting(patch, node)
        if not isinstance(node, ScalarNode) or kind_of(node) == "null":
            self.problems += number_reader.problems
            return value
        text_reader = Reader()
        text_reader.exact_text(patch, node)
        if kind_of(node) == "str" and value != node.value:
            self.as_text[patch] = node.value
        self.by_kind += [[patch, False, *problem] for problem in number_reader.problems]
        self.by_kind += [[patch, True, *problem] for problem in text_reader.problems]
        return value

    def device_patches(self) -> Patches:
        """Read the three device patches whose parameter is a top-level mapping."""
        found: Patches = {}
        if files := self.values_of("device_files", self.text, keys_are_files=True):
            found["device.files"] = {"files": files}
        if variables := self.values_of("lepton_env", self.text, keys_are_files=False):
            found["device.lepton_env"] = {"env": variables}
        if files := self.values_of("config_sync", self.data, keys_are_files=True):
            found["device.config_sync"] = {"files": files}
        return found

    def values_of(
        self, name: str, read: Callable[[str, Node], Value], keys_are_files: bool
    ) -> dict[str, Value]:
        """Read each value of a top-level mapping with `read`."""
        entries = self.mapping(*self.entry(name))
        values = {key: read(f"{name}.{key}", node) for key, (_, node) in entries.items()}
        if keys_are_files:
            for file, (key, _) in entries.items():
                if _leaves_folder(file):
                    cause = f"FramePort refuses the name {file}, which leaves the game's folder"
                    self.report("warning", key, cause, "use a relative path with no ..")
        return values
