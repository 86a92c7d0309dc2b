"""Where things are kept."""

import os
from pathlib import Path


def catalog_dir() -> Path:
    return Path(__file__).parents[3] / "catalog"


def home() -> Path:
    return Path(os.environ["FRAMEPORT_HOME"])
