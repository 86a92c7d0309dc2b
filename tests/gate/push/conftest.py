import pytest
from gating import tiny_clone


@pytest.fixture
def clone(tmp_path):
    return tiny_clone(tmp_path)
