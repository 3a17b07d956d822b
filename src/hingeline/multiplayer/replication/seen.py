"""An aircraft that is known only by its reports."""

from dataclasses import dataclass

from msgspec import structs

from hingeline.multiplayer.replication.packing import Report
from hingeline.multiplayer.replication.reckoning import reckoned
from hingeline.scene.aircraft_visual import AircraftVisual
from hingeline.scene.sample import AircraftSample


@dataclass
class Seen:
    """As a recording takes it."""

    name: str
    likeness: AircraftVisual
    flight_number: int
    report: Report
    time_s: float

    def moment(self) -> AircraftSample:
        return moment_ahead(self.report.moment, self.time_s - self.report.time_s)


def moment_ahead(moment: AircraftSample, ahead_s: float) -> AircraftSample:
    if not ahead_s or moment.instruments.crashed:
        return moment
    position, velocity, attitude = (tuple(map(float, each)) for each in reckoned(moment, ahead_s))
    return structs.replace(moment, position_ned_m=position, velocity_ned_m_s=velocity, attitude_wxyz=attitude)
