"""Keys in, instruments out: the simulation is asked only for the verdict."""

import json

import numpy as np
import pytest

from tests.support.browser_circuit import CircuitPilot, ticks_of
from tests.support.browser_pilot import pilot_of

TRAINER_STALL_KT = 52
LONGEST_CIRCUIT_S = 300
THRESHOLD_NORTH_M, FAR_END_NORTH_M, HALF_RUNWAY_M = -45, 3355, 22.5

_READ_PANEL = """() => JSON.stringify([...document.querySelectorAll("#hud [role=meter][id]")]
  .filter(meter => !meter.closest("[hidden]"))
  .map(meter => [meter.id, Number(meter.getAttribute("aria-valuenow"))]))"""


def test_a_pilot_with_only_keys_and_instruments_flies_a_circuit_and_lands(board):
    flown = board(pilot_of(), paints=False)
    flown.stop_drawing()
    page, track, down = flown.page, [], set()
    pilot = CircuitPilot(TRAINER_STALL_KT)

    for presses in pilot.fly(lambda: dict(json.loads(page.evaluate(_READ_PANEL)))):
        for seconds, keys in ticks_of(presses):
            for key in down ^ keys:
                (page.keyboard.down if key in keys else page.keyboard.up)(key)
            down = keys
            flown.tick(seconds)
        track.append(flown.state)
        assert flown.server.session.time_s < LONGEST_CIRCUIT_S, f"still on the {pilot.leg}"
        assert not track[-1].instruments.crashed, f"crashed on the {pilot.leg}"

    north, east, down_m = np.transpose([moment.position_ned_m for moment in track])
    on_ground = np.array([moment.instruments.on_ground for moment in track])
    turned = np.unwrap([moment.instruments.heading_rad for moment in track])
    assert -down_m.min() > 75
    assert np.degrees(turned[-1] - turned[0]) == pytest.approx(-360, abs=10)
    assert np.abs(east[on_ground]).max() < HALF_RUNWAY_M
    assert THRESHOLD_NORTH_M < north[on_ground].min() < north[on_ground].max() < FAR_END_NORTH_M
    assert 0 < max(moment.instruments.touchdown_sink_m_s for moment in track) < 2
    assert on_ground[-1]
    assert np.linalg.norm(track[-1].velocity_ned_m_s) < 0.1
    assert flown.server.pilot.simulation.state.health[0] == 1
