import pytest

from hingeline.estimate import description
from hingeline.loading import model

_placed = {}


@pytest.fixture(autouse=True)
def only_measuring_is_remembered(monkeypatch):
    """Every load goes the whole way, but one mesh with one set of options is measured once."""
    place = description.level_and_scale

    def once(triangles, spinning, frame, options, names):
        key = triangles.tobytes(), len(spinning), frame, options, names.titles
        if key not in _placed:
            _placed[key] = place(triangles, spinning, frame, options, names)
        return _placed[key]

    monkeypatch.setattr(description, "level_and_scale", once)
    monkeypatch.setattr(model, "read_cached", lambda key: None)
    monkeypatch.setattr(model, "write_cached", lambda key, entry: None)
