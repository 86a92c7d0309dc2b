"""What it takes to use the checkout."""

from . import artifacts as a
from .facts import INTERPRETER
from .needs import Files, needs

# The built-in example is a checkout only once `_example` has written it, and that task's target stands for all of it.
_EXAMPLE = Files("the example", lambda session: [a.EXAMPLE_SNAPSHOT.path] if session.settings.built_in else [])
SOURCE_FILES = Files("the checkout's source", lambda session: session.source_files)

CHECKOUT = needs("checkout", _EXAMPLE)
LAUNCH = needs(CHECKOUT, INTERPRETER)  # to start a worker
ENGINE = needs(LAUNCH, SOURCE_FILES)  # to run the working tree's code
