"""A pilot at a keyboard who does what the take-off hints say, and nothing else."""

import math

from msgspec import structs

from hingeline.server.protocol import ControlInput

TICK_S = 0.05


class Newcomer:
    def __init__(self, pilot, advance=None):
        """`advance` is that of a room which steps the pilot."""
        self._advance = advance or (lambda seconds: pilot.step(round(seconds / pilot.simulation.dt)))
        self.pilot, self.controls = pilot, pilot.sample().controls
        self.sank_back = False

    def tick(self, **controls):
        """As a page does it: the levers that are held follow the server's."""
        pilot, found = self.pilot, self.pilot.sample().controls
        followed = {name: getattr(found, name) for name in pilot.switches.held - {"pitch", "roll", "yaw"}}
        self.controls = structs.replace(self.controls, **controls | followed)
        pilot.take_input(ControlInput(flight_number=pilot.flight_number, seen_time_s=0, controls=self.controls))
        self._advance(TICK_S)
        return pilot.sample().instruments

    def fly(self, seconds, **controls):
        return [self.tick(**controls) for _ in range(round(seconds / TICK_S))]

    def take_off(self, rotates=True):
        """Full power, and from 1.1 stall speeds the stick eased back to 10° of pitch, until it is off the ground."""
        gauges, stick = self.tick(throttle=1.0, brake=0.0), 0.0
        parked_m = gauges.height_m
        for _ in range(round(120 / TICK_S)):
            if gauges.height_m > parked_m + 2 or gauges.crashed:
                break
            is_fast = gauges.indicated_airspeed_m_s > 1.1 * self.pilot.simulation.stall_speed
            pulls = rotates and is_fast and gauges.pitch_rad < math.radians(10)
            stick = min(stick + 0.2 * TICK_S, 1.0) if pulls else stick * math.exp(-TICK_S / 0.8)
            gauges = self.tick(pitch=stick)
        while stick:  # as a key that is let go
            gauges = self.tick(pitch=(stick := max(stick * math.exp(-TICK_S / 0.8) - 0.03 * TICK_S, 0.0)))
            self.sank_back |= gauges.on_ground
        return gauges
