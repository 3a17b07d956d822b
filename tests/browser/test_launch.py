import pytest

from tests.support.browser_pilot import pilot_of


def test_holding_the_throttle_key_throws_the_wing_into_a_straight_climb(board):
    flown = board(pilot_of("wing"), paints=False)
    flown.fly(0.5, "Comma")
    assert flown.state.instruments.height_m == pytest.approx(1.8)
    assert (flown.state.controls.brake_left, flown.state.controls.brake_right) == (1, 0)
    assert "To take off" in flown.page.inner_text("#hint")
    flown.fly(2.5, "Space")
    flown.fly(10)
    gauges = flown.state.instruments
    assert gauges.height_m > 30
    assert (abs(gauges.bank_rad) < 0.1, 0 < gauges.pitch_rad < 0.4) == (True, True)
