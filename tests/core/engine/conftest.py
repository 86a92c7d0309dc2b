import pytest
from engines import source_only


@pytest.fixture
def checkout(template, tmp_path):
    return source_only(template, tmp_path / "checkout")
