"""An aircraft as the others see it, which is what a recording takes."""

from msgspec import structs

from hingeline.multiplayer.replication.packing import StateReport
from hingeline.multiplayer.replication.reckoning import dead_reckon
from hingeline.scene.sample import AircraftSample
from hingeline.server.pilot import Pilot


class Sighting:
    def __init__(self, pilot: Pilot, report: StateReport, time_s: float) -> None:
        self.name, self.likeness, self.flight_number = pilot.name, pilot.likeness, report.flight_number
        self._moment, self._ahead_s = report.moment, time_s - report.time_s

    def moment(self) -> AircraftSample:
        if not self._ahead_s or self._moment.instruments.crashed:
            return self._moment
        position, velocity, attitude = (tuple(map(float, each)) for each in dead_reckon(self._moment, self._ahead_s))
        return structs.replace(self._moment, position_ned_m=position, velocity_ned_m_s=velocity, attitude_wxyz=attitude)
