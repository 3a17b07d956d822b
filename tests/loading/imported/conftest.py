import pytest

from hingeline.loading import model


@pytest.fixture(autouse=True)
def every_load_goes_the_whole_way(monkeypatch):
    monkeypatch.setattr(model, "read_cached", lambda key: None)
    monkeypatch.setattr(model, "write_cached", lambda key, entry: None)
