"""What the checkout says of its patches, and what it makes of one recipe."""

from typing import TypedDict

from frameport_eval.core.records import Patches, Value


class Declarations(TypedDict):
    """What the checkout declares, beyond the registry. All but the first are by patch."""

    field_patches: dict[str, str]  # a recipe key -> the patch that it switches on
    choices: dict[str, list[str]]
    params: dict[str, dict[str, list[Value]]]  # key -> kind, minimum, maximum
    sliders: dict[str, list[float]]  # the ends of a setting's slider in the app
    # The values that the app offers for a setting with a list or a switch.
    offered: dict[str, list[Value]]
    # The values that raise no doubt though the app does not offer them, such as the default.
    also_sound: dict[str, list[Value]]


class Trial(TypedDict):
    """What FramePort's loader and merge make of one recipe, on its sketch."""

    skipped: bool  # the loader passes over it
    crash: str  # the exception that it leads to, if any
    in_install: bool  # it is the install step that raises, so the merge has its answers

    # If it is skipped or crashes, these five say why.
    general: bool  # a bare recipe fails in the same way
    only_on_sketch: bool  # that is for want of facts, which a real analysis has
    key: str  # the key without which it would not fail
    why: str  # PyYAML's complaint, if it has one
    line: int  # of that complaint

    mistyped: dict[str, list[str]]  # key -> what it holds, and what it should
    filled: list[str]  # the keys that hold something
    patches: Patches  # those that the recipe gives parameters
    conflicts: list[list[str]]  # two patches and the engine's warning
    # A patch that the recipe does not list -> the listed one that requires it.
    required_by: dict[str, str]
    downloadable: bool  # an app would download a file of its name
    lacks_alternate: bool  # it installs the alternate build, and has none
    # A listed patch that cannot apply -> the declared facts that say so.
    ruled_out: dict[str, dict[str, Value]]


class Doubt(TypedDict):
    """Something in a recipe that FramePort accepts, but that is probably a mistake."""

    item: str  # a patch id, or a key of the recipe
    cause: str
    hint: str
    line: int
