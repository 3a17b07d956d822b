"""Fly off another pilot's right wing: python examples/wingman.py LINK [LEADER'S NAME] [AIRCRAFT]"""

import math
import sys
from contextlib import suppress

import numpy as np

import hingeline

BEHIND, RIGHT = 20.0, 25.0  # metres from the leader
LOST = 300.0  # metres from that station


def fly_wingman(link, leaders_name="", aircraft="trainer", keeps_on=lambda: True):
    with hingeline.join(link, aircraft, name="Wingman") as pilot:
        wingman = Wingman(pilot.sim)
        while keeps_on():
            dt = pilot.step(0.05)
            wingman.update(leader_among(pilot.others, leaders_name), dt)


def leader_among(others, name):
    """The airborne pilot of that name, or with no name the first one in the air."""
    flying = [other for other in others.values() if other.instruments.height > 20 and not other.crashed]
    return next((other for other in flying if name in ("", other.name)), None)


class Wingman:
    def __init__(self, sim):
        self.sim, self.autopilot, self.flight = sim, hingeline.Autopilot(sim), None

    def update(self, leader, dt):
        if leader is None:
            if self.flight:
                self.autopilot.hold()  # straight and level, until there is one
            self.flight = None
        elif (leader.name, leader.flight_number) != self.flight or self.distance_from(leader) > LOST:
            self.appear_beside(leader)
        else:
            self.keep_station(leader)
        self.autopilot.update(dt)

    def distance_from(self, leader):
        return np.linalg.norm(station_of(leader) - self.sim.state.position_ned[0])

    def appear_beside(self, leader):
        self.flight, seen = (leader.name, leader.flight_number), leader.instruments
        airspeed = max(seen.airspeed, 1.3 * self.sim.stall_speed)
        self.sim.reset(position_ned=station_of(leader), heading=seen.heading, airspeed=airspeed)
        self.autopilot.hold(heading=math.nan)  # it would bank no more than 25°, so the roll is flown below

    def keep_station(self, leader):
        """Feed forward the leader's bank and climb, with proportional-derivative feedback on the station's error."""
        sim, seen, targets = self.sim, leader.instruments, self.autopilot.targets
        axes = track_axes(leader)
        ahead, right, _ = axes @ (station_of(leader) - sim.state.position_ned[0])
        turn_rate = 9.81 * math.tan(np.clip(seen.bank, -1.0, 1.0)) / seen.airspeed
        swing = turn_rate * np.array([-RIGHT, -BEHIND, 0.0])  # how the station moves about the leader
        gaining, drifting, _ = axes @ (leader.velocity_ned - sim.state.velocity_ned[0]) + swing

        bank = np.clip(seen.bank + 0.04 * (drifting + np.clip(0.25 * right, -10, 10)), -1.0, 1.0)
        roll_rate = sim.state.rates_body[0, 0] - leader.rates_body[0]
        sim.controls.roll = np.clip(2.0 * (bank - sim.instruments.bank[0]) - 0.3 * roll_rate, -1.0, 1.0)
        targets.airspeed[0] = sim.instruments.airspeed[0] + 2.0 * gaining + np.clip(0.4 * ahead, -10, 10)
        targets.altitude[0] = seen.altitude + 4.0 * seen.climb


def track_axes(leader):
    """Rows: along the leader's track, to its right, and down."""
    track = math.atan2(leader.velocity_ned[1], leader.velocity_ned[0])
    return np.array([[math.cos(track), math.sin(track), 0], [-math.sin(track), math.cos(track), 0], [0, 0, 1]])


def station_of(leader):
    return leader.position_ned + np.array([-BEHIND, RIGHT, 0.0]) @ track_axes(leader)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with suppress(KeyboardInterrupt):
        fly_wingman(*sys.argv[1:4])
