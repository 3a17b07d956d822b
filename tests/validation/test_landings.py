"""The manual's table of the built-in aircraft's automatic landings."""

import pytest

from benchmarks.landings import flown
from tests.support.toys import builtin


@pytest.mark.parametrize(
    ("name", "sink_rates", "distances", "widest"),
    [
        ("trainer", (0.37, 0.55), (282, 317), 1.2),
        ("jet", (0.47, 0.75), (591, 613), 4.4),
        ("delta", (0.23, 0.78), (691, 766), 3.1),
    ],
)
def test_it_lands_as_the_manual_says_in_calm_air_and_in_wind(name, sink_rates, distances, widest):
    calm, windy = flown(builtin(name), windy=False), flown(builtin(name), windy=True)
    assert calm.faults == windy.faults == []
    assert calm.damage == windy.damage == 0
    assert (calm.sink_rate, windy.sink_rate) == pytest.approx(sink_rates, abs=0.005)
    assert (calm.distance, windy.distance) == pytest.approx(distances, abs=0.5)
    assert max(calm.off_centre, windy.off_centre) == pytest.approx(widest, abs=0.05)
