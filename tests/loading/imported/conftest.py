import pytest

from hingeline.common import cache
from hingeline.estimate.description import estimate_model

_placed = {}


@pytest.fixture(autouse=True)
def only_measuring_is_remembered(monkeypatch):
    """Every load goes the whole way, but one mesh with one set of options is measured once."""
    place = estimate_model.place

    def once(triangles, spinning, frame, options):
        key = triangles.tobytes(), len(spinning), frame, options
        if key not in _placed:
            _placed[key] = place(triangles, spinning, frame, options)
        return _placed[key]

    monkeypatch.setattr(estimate_model, "place", once)
    monkeypatch.setattr(cache, "_recalled", lambda file: None)
    monkeypatch.setattr(cache, "_keep", lambda file, aircraft: None)
