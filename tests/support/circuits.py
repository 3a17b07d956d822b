"""Flights under the autopilot, at the ten updates a second that a learning task allows."""

from collections.abc import Iterator

import numpy as np

import hingeline


def fly_until_finished(
    autopilot: hingeline.Autopilot, sim: hingeline.Simulation, seconds: int = 1500
) -> Iterator[None]:
    """Yields after each second."""
    for _ in range(seconds):
        for _ in range(10):
            autopilot.update(0.1)
            sim.step(12)
        yield
        if (autopilot.finished | sim.state.crashed).all():
            break
    assert not sim.state.crashed.any()
    assert autopilot.finished.all()


def finish(autopilot: hingeline.Autopilot, sim: hingeline.Simulation) -> None:
    for _ in fly_until_finished(autopilot, sim):
        pass


def blow(sim: hingeline.Simulation) -> None:
    """From ahead and to the left, with turbulence, in proportion to the aircraft."""
    crosswind = min(0.2 * sim.stall_speed, 8.0)
    sim.world.wind_ned, sim.world.turbulence = (-crosswind / 2, crosswind, 0), min(0.025 * sim.stall_speed, 1.0)


def circuit(sim: hingeline.Simulation) -> hingeline.Autopilot:
    """An autopilot that is to fly a left-hand circuit, whose sides are four turning radii or more."""
    speed = 1.6 * sim.stall_speed
    side, height = max(4 * speed**2 / 4.57, 25 * sim.stall_speed), np.clip(8 * sim.stall_speed, 40, 400)
    autopilot = hingeline.Autopilot(sim, indicated_airspeed=speed)
    autopilot.follow([(2 * side, 0, height), (2 * side, -side, height), (0, -side, height)])
    return autopilot
