"""What the checkout says of its patches, and what it makes of one recipe."""

from typing import TypedDict

from frameport_eval.core.records import Patches, Value


class Declarations(TypedDict):
    """What the checkout declares, beyond the registry. Keyed by patch id, unless noted."""

    field_patches: dict[str, str]  # a recipe key -> the patch that it switches on
    choices: dict[str, list[str]]  # the values in the patch's `CHOICES`
    params: dict[str, dict[str, list[Value]]]  # a parameter's name -> kind, minimum, maximum
    sliders: dict[str, list[float]]  # the ends of a setting's slider in the app
    # The values that the app offers for a setting with a list or a switch.
    offered: dict[str, list[Value]]
    # The values that raise no doubt though the app does not offer them, such as the default.
    also_sound: dict[str, list[Value]]


class Trial(TypedDict):
    """The result of loading one recipe with FramePort's loader, and building its sketch."""

    skipped: bool  # the loader gives no recipe for its package
    crash: str  # the text of the exception that FramePort raises, if any
    in_install: bool  # the crash is in the install step, so the merge itself has succeeded

    # If it is skipped or crashes, these five say why.
    general: bool  # not this recipe's fault: one with only a package and a title fails alike
    only_on_sketch: bool  # a `general` crash is blamed on the facts that a sketch lacks
    key: str  # the recipe's key without which it would not fail
    why: str  # PyYAML's error, if it cannot read the file
    line: int  # of that error, or 0

    mistyped: dict[str, list[str]]  # key -> its value, and the type that it should have
    filled: list[str]  # the keys whose value is not empty, false or zero
    patches: Patches  # the patches that the recipe's values set, with their parameters
    conflicts: list[list[str]]  # two patches and the engine's warning
    # A patch that the recipe does not list -> the listed one that requires it.
    required_by: dict[str, str]
    downloadable: bool  # an app would download a file of its name
    lacks_alternate: bool  # use_alt is on, but there is no alternate build
    # A listed patch that cannot apply -> the declared facts that say so.
    ruled_out: dict[str, dict[str, Value]]


class Doubt(TypedDict):
    """Something in a recipe that FramePort accepts, but that is probably a mistake."""

    item: str  # a patch id, or a key of the recipe
    cause: str
    hint: str
    line: int
