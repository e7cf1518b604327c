import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

# Read once, so that no test sees the variable unless it asks for it.
MIRROR = os.environ.pop("SENTSCOPE_DATA", None)


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    os.environ["SENTSCOPE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def real_data(monkeypatch):
    """The folder of real data, with SENTSCOPE_DATA pointing at it."""
    if not MIRROR or not Path(MIRROR).is_dir():
        pytest.skip("needs real data: set SENTSCOPE_DATA")
    folder = Path(MIRROR).resolve()
    monkeypatch.setenv("SENTSCOPE_DATA", str(folder))
    return folder
