"""What an owner knows of the server: its clock, its world, and the other pilots with their last reports."""

from collections.abc import Iterable
from typing import NamedTuple

from hingeline.multiplayer.client.clock import ContinuousClock
from hingeline.multiplayer.client.validation import MAX_PILOTS, checked_pilot, is_sample_of
from hingeline.multiplayer.packing import StateReport
from hingeline.scene.world_visual import WorldInfo, WorldVisual
from hingeline.server.protocol import Handover, PilotAdded, PilotInfo, PilotRemoved, PilotStatus, Roster, StartMenu
from hingeline.simulation.world import HeightField, World


class PeerTable:
    """The network thread replaces its members and never mutates them, so that other threads need no lock."""

    def __init__(self, own_id: int = 0, models: dict[str, bytes] | None = None) -> None:
        self.own_id = own_id
        self.roster: dict[int, PilotInfo] = {}
        """Including the owner's own seat."""
        self.reports: dict[int, StateReport] = {}
        """Timed by the owner's `ContinuousClock`."""
        self.statuses: tuple[PilotStatus, ...] = ()
        self.models = models or {}
        """GLBs by URL, if the owner downloads models."""

    def update_roster(self, message: Roster | PilotAdded | PilotRemoved) -> None:
        if isinstance(message, Roster):
            self._set_roster({pilot.pilot_id: pilot for pilot in map(checked_pilot, message.pilots)})
        elif isinstance(message, PilotAdded):
            self._set_roster(self.roster | {message.pilot.pilot_id: checked_pilot(message.pilot)})
        else:
            self._set_roster({key: pilot for key, pilot in self.roster.items() if key != message.pilot_id})

    def add_reports(self, reports: Iterable[StateReport]) -> None:
        heard = self.reports.copy()
        for report in reports:
            pilot = self.roster.get(report.pilot_id)
            if pilot and report.pilot_id != self.own_id and is_sample_of(report.sample, pilot):
                heard[report.pilot_id] = report
        self.reports = heard

    def reporting(self) -> list[tuple[PilotInfo, StateReport]]:
        """The other pilots of whom there is a report."""
        roster, reports = self.roster, self.reports
        pairs = ((pilot, reports[key]) for key, pilot in roster.items() if key in reports)
        return [(pilot, report) for pilot, report in pairs if is_sample_of(report.sample, pilot)]  # either may be newer

    def _set_roster(self, roster: dict[int, PilotInfo]) -> None:
        if len(roster) > MAX_PILOTS:
            raise ValueError(f"there are more than {MAX_PILOTS:,} pilots")
        same = {key for key in roster.keys() & self.roster.keys() if roster[key].aircraft == self.roster[key].aircraft}
        self.reports = {key: report for key, report in self.reports.items() if key in same}
        self.roster = roster


class ServerWorld(NamedTuple):
    visual: WorldVisual
    terrain: HeightField | None

    def apply_to(self, world: World) -> None:
        info = self.visual.info
        world.terrain, world.wind_ned, world.wind_ground_share = self.terrain, info.wind_ned_m_s, info.wind_ground_share
        world.gustiness, world.turbulence = info.gustiness, info.turbulence_m_s


class ServerState:
    """The network thread writes it, and the simulation's thread reads it."""

    def __init__(self) -> None:
        self.clock, self.peers = ContinuousClock(), PeerTable()
        self.world_info: WorldInfo | None = None
        self.world: ServerWorld | None = None
        """`world_info`, once its terrain has been downloaded."""
        self.menu: StartMenu | None = None
        self.handover: Handover | None = None
        """The latest, timed by the server's own clock."""

    @property
    def spawn_ne_m(self) -> tuple[float, float]:
        return self.menu.berth_ne_m if self.menu else (0.0, 0.0)

    def reset(self, own_id: int) -> None:
        self.peers, self.handover = PeerTable(own_id, self.peers.models), None
