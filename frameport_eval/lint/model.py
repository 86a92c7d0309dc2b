"""What the checkout says of its patches, and what it makes of one recipe."""

from typing import TypedDict

from frameport_eval.core.records import Patches, Value


class Declarations(TypedDict):
    """What the checkout declares, beyond the registry. All but the first are by patch."""

    field_patches: dict[str, str]  # a recipe key -> the patch that it switches on
    choices: dict[str, list[str]]
    params: dict[str, dict[str, list[Value]]]  # key -> kind, minimum, maximum
    sliders: dict[str, list[float]]  # the ends of a setting's slider in the app
    offered: dict[
        str, list[Value]
    ]  # the values that the app offers for a setting with a list or a switch
    also_sound: dict[
        str, list[Value]
    ]  # values that are no doubt though it does not offer them, such as the default


class Trial(TypedDict):
    """What FramePort's loader and merge make of one recipe, on its sketch."""

    skipped: bool
    crash: str
    in_install: bool  # it is the install step that raises, so the merge has its answers
    general: bool  # a bare recipe fails in the same way
    only_on_sketch: bool  # that is for want of facts, which a real analysis has
    key: str  # without which it would not fail
    why: str  # PyYAML's complaint, if it has one
    line: int  # of that complaint
    mistyped: dict[str, list[str]]  # key -> what it holds, and what it should
    filled: list[str]  # the keys that hold something
    patches: Patches  # those that the recipe gives parameters
    conflicts: list[list[str]]  # two patches and the engine's warning
    required_by: dict[
        str, str
    ]  # a patch that the recipe does not list -> the listed one that requires it
    downloadable: bool  # an app would download a file of its name
    lacks_alternate: bool  # it installs the alternate build, and has none
    ruled_out: dict[
        str, dict[str, Value]
    ]  # a listed patch that cannot apply -> the declared facts that say so


class Doubt(TypedDict):
    """Something in a recipe that FramePort accepts, but that is hardly meant."""

    item: str  # a patch id, or a key of the recipe
    cause: str
    hint: str
    line: int
