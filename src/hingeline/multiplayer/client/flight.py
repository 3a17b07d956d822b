"""Keeps an owner's simulation to the server's time, and the server told of it."""

from hingeline.multiplayer.client.checks import fits
from hingeline.multiplayer.client.entry import AircraftOffer
from hingeline.multiplayer.client.news import ServerWorld
from hingeline.multiplayer.client.owner import OwnerClient
from hingeline.multiplayer.replication.packing import StateReport
from hingeline.multiplayer.replication.restoring import restore_motion, restore_sample
from hingeline.scene.sample import sample_aircraft
from hingeline.server.protocol import Handover, PilotInfo
from hingeline.simulation.simulation import Simulation

REPORT_S = 1 / 20
LONGEST_CATCH_UP_S = 5.0
"""Of a longer hold-up, none is flown. The server has had the aircraft meanwhile, and hands it back."""
_STALE_S = 0.25


class OwnerFlight:
    """For the thread that steps."""

    def __init__(self, owner: OwnerClient, sim: Simulation, entry: AircraftOffer) -> None:
        self._owner, self._news, self.sim, self.entry = owner, owner.news, sim, entry
        self.time_s = self._next_report_s = self._news.timeline.now_s()
        """When the simulation's state holds."""
        self._number: int | None = None
        """None until it has flown or been restarted, and so may take up a flight of an earlier process."""
        self._is_new = True
        self._setting: ServerWorld | None = None
        self._handover: Handover | None = None

    def restart(self) -> None:
        self._number, self._is_new = ((self._number or 0) + 1) % 2**16, True

    def furnish(self) -> bool:
        """Whether the server's wind or ground was new."""
        if (setting := self._news.setting) is None or setting is self._setting:
            return False
        self._setting = setting
        setting.furnish(self.sim.world)
        return True

    def take_handover(self, reopens_throttle: bool = False) -> bool:
        """Whether the aircraft has moved to where the server had it. A restart or a wreck at either end prevents it."""
        if (handover := self._news.handover) is None or handover is self._handover or self._owner.outage:
            return False
        self._handover, moment, time_s = handover, handover.moment, handover.time_s + self._news.timeline.lead_s
        is_usable = (
            fits(moment, PilotInfo(pilot_id=0, name="", aircraft=self.entry.info))
            and self._news.timeline.now_s() - time_s > -1.0
            and not (moment.instruments.crashed or self.sim.state.crashed[0])
        )
        is_same = self._number in (None, handover.flight_number) and not (self._is_new and self._number is not None)
        if not (is_usable and is_same):
            if self._number in (None, handover.flight_number):
                self._number = (handover.flight_number + 1) % 2**16
            return False
        (restore_sample if self._number is None else restore_motion)(self.sim, moment)  # a pilot keeps the controls
        if self._number is None and reopens_throttle:
            self.sim.controls.throttle = min(handover.pilots_throttle, self.sim.max_throttle)
        self._number, self._is_new = handover.flight_number % 2**16, False
        self.time_s = self._next_report_s = time_s
        return True

    def present_s(self) -> float:
        return self._news.timeline.now_s() if self._is_new else self.time_s

    def steps_behind(self) -> int:
        """How many steps would bring it to the present. A new flight starts there."""
        now_s = self._news.timeline.now_s()
        if self._is_new or now_s - self.time_s > LONGEST_CATCH_UP_S:
            self.time_s = max(now_s, self.time_s)
            self._number, self._is_new = self._number or 0, False
        self.sim.state.time[0] = self.time_s - self._news.timeline.lead_s  # gusts go by it, and are the same for all
        return max(int((now_s - self.time_s) / self.sim.dt), 0)

    def steps_to_report(self) -> int:
        return max(round((self._next_report_s - self.time_s) / self.sim.dt), 1)

    def report_if_due(self) -> None:
        if self.time_s < self._next_report_s - 0.5 * self.sim.dt:
            return
        self._next_report_s = max(self._next_report_s, self.time_s - REPORT_S / 2) + REPORT_S
        if self._news.timeline.now_s() - self.time_s < _STALE_S:
            self._owner.report(self.entry, StateReport(0, self._number or 0, self.time_s, sample_aircraft(self.sim)))
