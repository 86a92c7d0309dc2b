"""What a released app does with a recipe that it has downloaded. No network is used."""

from . import builds, catalog
from .checkout import Json, failure, frameport, patches, raise_if_accident, text
from .shared import sent_bytes


def unusable_reason(data: str) -> str | None:
    """Return why this version of the app would ignore a downloaded recipe with this content.

    Return "" if it would use the recipe, and None if this version has no such check.
    """
    import yaml

    check = getattr(frameport("recommend.catalog"), "unusable_reason", None)
    if not check:
        return None
    patches()  # outside the `try`: a failure to import them is not about this recipe
    try:
        return text(check(yaml.safe_load(sent_bytes(data).decode())))
    except ImportError:
        raise
    except Exception as raised:
        raise_if_accident(raised)
        return f"it raises {failure(raised)['message']}"


def is_downloadable(name: str) -> bool:
    """Whether an app fetches a file of this name."""
    pattern = getattr(frameport("recommend.catalog"), "PACKAGE_RE", None)
    return pattern is None or bool(pattern.match(name.removesuffix(".yaml")))


def is_taken(stored: Json) -> bool:
    """Whether the app uses a downloaded recipe for the game with this stored analysis."""
    if catalog.state.load_failure:
        catalog.state.note_any_recipe()  # any download may be at fault
        return False
    return getattr(catalog.entry_of(stored["package"]), "origin", "") == "remote"


def players_build(stored: Json) -> Json:
    """Return a game's `build`, and whether it was made from a download (`taken`).

    If the downloads made the loader raise, that crash is the build, and it counts as taken.
    """
    taken = is_taken(stored)
    if raised := catalog.state.load_failure:
        return {"build": builds.crashed_build(raised, "loading"), "taken": True}
    return {"build": builds.build(stored), "taken": taken}
