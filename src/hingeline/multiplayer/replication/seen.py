"""An aircraft that is known only by its reports."""

from dataclasses import dataclass

from msgspec import structs

from hingeline.multiplayer.replication.packing import StateReport
from hingeline.multiplayer.replication.reckoning import dead_reckon
from hingeline.scene.aircraft_visual import AircraftVisual
from hingeline.scene.sample import AircraftSample


@dataclass
class RemoteAircraft:
    """As a recording takes it."""

    name: str
    likeness: AircraftVisual
    flight_number: int
    report: StateReport
    time_s: float

    def moment(self) -> AircraftSample:
        return extrapolate_sample(self.report.moment, self.time_s - self.report.time_s)


def extrapolate_sample(moment: AircraftSample, ahead_s: float) -> AircraftSample:
    if not ahead_s or moment.instruments.crashed:
        return moment
    position, velocity, attitude = (tuple(map(float, each)) for each in dead_reckon(moment, ahead_s))
    return structs.replace(moment, position_ned_m=position, velocity_ned_m_s=velocity, attitude_wxyz=attitude)
