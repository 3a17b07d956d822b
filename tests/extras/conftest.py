import sys

import pytest


@pytest.fixture
def cupy(monkeypatch):
    """The real one where there is a GPU, and otherwise its stand-in."""
    from tests.support import cupy_on_cpu

    if cupy_on_cpu.real.is_available():
        return cupy_on_cpu.real
    monkeypatch.setitem(sys.modules, "cupy", cupy_on_cpu)
    return cupy_on_cpu
