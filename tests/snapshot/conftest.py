import shutil

import pytest


@pytest.fixture
def two_dumps(project):
    """Leaves the example only the APKs of `DEV` and `RALLY`, which one worker can analyse."""
    for folder in (project.root / "dumps").iterdir():
        if folder.name not in ("Quiet Orchard", "Tin Comet Rally"):
            shutil.rmtree(folder)
