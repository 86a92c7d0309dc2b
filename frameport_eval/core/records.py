"""The types of checked inputs and of the engine's answers.

They are plain dicts at run time, so the cache stores them as they are.
"""

from typing import Any, Literal, NamedTuple, TypedDict

ENGINE_GROUPS = ("Unity", "Unreal", "Other")

Value = Any  # any JSON value: recipes and rules choose their own parameters
Params = dict[str, Value]
Patches = dict[str, Params]  # enabled patch id -> its parameters, in the order of enabling
Analysis = dict[str, Value]  # FramePort's own record, passed through to its rules

Split = Literal["dev", "holdout", "all"]
SPLITS: tuple[Split, ...] = ("dev", "holdout", "all")


class Game(TypedDict):
    """What scoring needs of a snapshot row."""

    engine: str
    xr: str
    pc: bool
    label: str
    converted: bool
    analysis_version: int | None  # the row's own
    analysed_by: int | None  # the row's, else the analysis's


class Recipe(TypedDict):
    """A catalog recipe, without its prose."""

    package: str
    title: str
    status: str
    pc: bool
    engine: str
    xr: str
    as_is: bool
    add: dict[str, str]  # patch id -> the category of the list that names it
    remove: list[str]
    no_bridge: bool  # it removes frame.a32_bridge
    # Adapter values as they were typed, where reading them as numbers changed them.
    as_text: dict[str, str]
    settings: Patches  # adapter values and the parameterised device patches
    alt: list[str]
    use_alt: bool
    verified: str  # YYYY-MM-DD, or empty
    updated: str
    issue: str  # the text of `verified.issue`, or empty; a recipe shared from the app has one


class RecipeFile(TypedDict):
    """One parsed catalog file, with the lines that later checks point at."""

    digest: str
    recipe: Recipe | None  # None if the file has an error
    problems: list[list[Value]]  # the fields of each `Problem`, with no file
    # Problems that depend on whether an adapter setting takes text, which only the registry knows.
    # Each is the setting's id, the `takes_text` for which it holds, and the fields of a `Problem`.
    by_kind: list[list[Value]]
    keys: dict[str, int]  # top-level key -> its line
    ids: dict[str, int]  # patch id -> the line that names it


class Patch(TypedDict):
    """What the engine says of one patch."""

    category: str
    default_on: bool
    experimental: bool
    strict: bool
    needs_vr: bool
    works_on_a32: bool
    takes_text: bool  # an adapter setting whose value is not a number
    toggled: bool  # a device patch that catalog games do not inherit


Registry = dict[str, Patch]  # in the engine's order


class EngineInfo(TypedDict):
    """The keys that the checkout's recipes may have, and its analyser's version, where known."""

    recipe_keys: list[str] | None
    analysis_version: int | None


class Choices(TypedDict):
    """What a recipe wants for a game, or what the rules give it."""

    patches: Patches
    alt: list[str]
    use_alt: bool
    unsupported: bool
    overport: bool


class Suggestion(TypedDict):
    """What the rules alone pick for one game, and what is needed to tell what its recipe wants."""

    got: Choices  # what the rules pick
    defaults: Patches
    only_32bit: bool
    flat: bool
    has_info_category: bool


class Reasons(TypedDict):
    """The rules' prose for one game. It is kept apart, so that rewording it rescores nothing."""

    picks: dict[str, str]  # opt-in patch -> why it was suggested
    fits: dict[str, str]  # those picks that apply and that their own rule recommends -> its reason


class Failure(TypedDict):
    """An exception in the checkout's code."""

    message: str
    file: str
    line: int
    dependency: bool  # the interpreter lacks a package
    transient: bool  # another try could go better
    accident: bool  # the machine is at fault, not the code


class Rules(TypedDict):
    """One revision's rules, as far as scoring can see them."""

    registry: Registry
    suggestions: dict[str, Suggestion]


class Commit(TypedDict):
    commit: str
    date: str
    subject: str


class Skip(NamedTuple):
    """Stands in for the result of a commit that cannot run, in a batch that goes on without it."""

    reason: str


class Head(Commit):
    """The commit that the working tree is on."""

    dirty: bool  # the source or the catalog has uncommitted edits


class BuildChoices(TypedDict):
    """What FramePort's merge decides for a game."""

    patches: Patches
    alt: list[str]
    use_alt: bool
    as_is: bool
    overport: bool
    status: str


class PlayerBuild(BuildChoices):
    """The build that a bug report's app had for a game. The player may have edited it."""

    source: str  # the app's word for where it came from


Texts = dict[str, bytes]  # recipe files, by name


def engine_group(engine: str) -> str:
    """Return the group that a game engine is scored in: Unity, Unreal or Other."""
    return engine if engine in ENGINE_GROUPS else "Other"


def flat_facts(analysis: Analysis) -> dict[str, Value]:
    """Return an analysis's facts by name: its fields, then each key of `extra` as `extra.<key>`."""
    fields = {name: value for name, value in analysis.items() if name != "extra"}
    return fields | {f"extra.{key}": value for key, value in analysis["extra"].items()}
