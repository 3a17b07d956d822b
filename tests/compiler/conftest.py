import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Each test starts with an empty cache, and so does not push anything out of the user's."""
    monkeypatch.setattr("hingeline.common.cache.cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"
