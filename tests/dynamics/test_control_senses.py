"""Stick back raises the nose and right pedal yaws it right, whatever the surface is called and wherever it is."""

import numpy as np
import pytest

import hingeline
from hingeline.aircraft.description import Control
from tests.support.toys import glider, surface


def responses(*surfaces, physics=None):
    """The change in the rates that each of roll, pitch and yaw makes, as rows."""
    wing = surface([((0, 0, 0), 1.0), ((0, 4, 0), 1.0)])
    sim = hingeline.Simulation(glider(wing, *surfaces), count=4, physics=physics)
    sim.reset(airspeed=30, trim=False)
    sim.controls.roll, sim.controls.pitch, sim.controls.yaw = 0.3 * np.eye(4)[:3]
    sim.step(24)
    return sim.state.rates_body[:3] - sim.state.rates_body[3]


def plane(kind, aft, role, tip=(1.0, 0.0), mirrored=True):
    controls = (Control(name=kind, kind=kind),)
    return surface([((aft, 0, 0.5), 0.4), ((aft, tip[0], 0.5 + tip[1]), 0.4)], role, mirrored, controls)


@pytest.mark.parametrize("physics", [hingeline.PropPhysics(augmentation=False), "classic"])
@pytest.mark.parametrize("kind", ["elevator", "elevon", "stabilator", "canard", "ruddervator"])
@pytest.mark.parametrize(("aft", "role"), [(-2.5, "canard"), (3.0, "tailplane")])
def test_stick_back_raises_the_nose(kind, aft, role, physics):
    assert responses(plane(kind, aft, role), physics=physics)[1, 1] > 0.005


@pytest.mark.parametrize("aft", [-2.5, 3.0])
@pytest.mark.parametrize(("kind", "tip"), [("rudder", (0, 1)), ("ruddervator", (1, 0.8)), ("ruddervator", (1, -0.8))])
def test_right_pedal_yaws_it_right(kind, tip, aft):
    steering = plane(kind, aft, "fin" if kind == "rudder" else "tailplane", tip, mirrored=kind != "rudder")
    assert responses(steering, physics="classic")[2, 2] > 0.001


def test_a_foreplane_trims_alike_as_an_elevator_and_as_a_canard():
    def trim(kind):
        wing, foreplane = surface([((0, 0, 0), 1.0), ((0, 4, 0), 1.0)]), plane(kind, -2.5, "canard")
        return hingeline.Simulation(glider(wing, foreplane, centre=(-0.1, 0, 0))).reset(airspeed=50)

    as_elevator, as_canard = trim("elevator"), trim("canard")
    assert not as_elevator.failed[0]
    assert as_elevator.pitch[0] == pytest.approx(as_canard.pitch[0])
    assert as_elevator.pitch[0] > 0.1
