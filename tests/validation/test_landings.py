"""The manual's table of the built-in aircraft's automatic landings."""

import pytest

from benchmarks.landings import flown
from tests.support.toys import builtin


@pytest.mark.parametrize(
    ("name", "sink_rates", "distances", "widest"),
    [
        ("trainer", (0.41, 0.70), (285, 305), 1.2),
        ("jet", (0.43, 0.76), (626, 735), 4.3),
        ("delta", (0.26, 0.78), (744, 791), 3.5),
    ],
)
def test_it_lands_as_the_manual_says_in_calm_air_and_in_wind(name, sink_rates, distances, widest):
    calm, windy = flown(builtin(name), windy=False), flown(builtin(name), windy=True)
    assert calm.faults == windy.faults == []
    assert calm.damage == windy.damage == 0
    assert (calm.sink_rate, windy.sink_rate) == pytest.approx(sink_rates, abs=0.005)
    assert (calm.distance, windy.distance) == pytest.approx(distances, abs=0.5)
    assert max(calm.off_centre, windy.off_centre) == pytest.approx(widest, abs=0.05)
