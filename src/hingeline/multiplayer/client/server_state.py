"""Who else is in the sky, and what was last heard of each."""

from collections.abc import Iterable
from typing import NamedTuple

from hingeline.multiplayer.client.clock import ContinuousClock
from hingeline.multiplayer.client.validation import MOST_PILOTS, checked_pilot, fits
from hingeline.multiplayer.packing import StateReport
from hingeline.scene.world_visual import WorldInfo, WorldVisual
from hingeline.server.protocol import Handover, PilotAdded, PilotInfo, PilotRemoved, PilotStatus, Roster, StartMenu
from hingeline.simulation.world import HeightField, World


class PeerTable:
    """The network's thread writes it. Each member is replaced, never changed, so another thread may read it."""

    def __init__(self, own_id: int = 0, models: dict[str, bytes] | None = None) -> None:
        self.own_id = own_id
        self.roster: dict[int, PilotInfo] = {}
        """With the owner's own seat."""
        self.reports: dict[int, StateReport] = {}
        """Timed by the owner's `Timeline`."""
        self.attendance: tuple[PilotStatus, ...] = ()
        self.models = models or {}
        """By URL, for an owner that draws."""

    def change(self, message: Roster | PilotAdded | PilotRemoved) -> None:
        if isinstance(message, Roster):
            self._enrol({pilot.pilot_id: pilot for pilot in map(checked_pilot, message.pilots)})
        elif isinstance(message, PilotAdded):
            self._enrol(self.roster | {message.pilot.pilot_id: checked_pilot(message.pilot)})
        else:
            self._enrol({key: pilot for key, pilot in self.roster.items() if key != message.pilot_id})

    def hear(self, reports: Iterable[StateReport]) -> None:
        heard = self.reports.copy()
        for report in reports:
            pilot = self.roster.get(report.pilot_id)
            if pilot and report.pilot_id != self.own_id and fits(report.moment, pilot):
                heard[report.pilot_id] = report
        self.reports = heard

    def in_sight(self) -> list[tuple[PilotInfo, StateReport]]:
        """The others who have been heard from."""
        roster, reports = self.roster, self.reports
        pairs = ((pilot, reports[key]) for key, pilot in roster.items() if key in reports)
        return [(pilot, report) for pilot, report in pairs if fits(report.moment, pilot)]  # read across a change

    def _enrol(self, roster: dict[int, PilotInfo]) -> None:
        if len(roster) > MOST_PILOTS:
            raise ValueError(f"there are more than {MOST_PILOTS:,} pilots")
        same = {key for key in roster.keys() & self.roster.keys() if roster[key].aircraft == self.roster[key].aircraft}
        self.reports = {key: report for key, report in self.reports.items() if key in same}
        self.roster = roster


class ServerWorld(NamedTuple):
    scenery: WorldVisual
    terrain: HeightField | None

    def furnish(self, world: World) -> None:
        info = self.scenery.info
        world.terrain, world.wind_ned, world.wind_ground_share = self.terrain, info.wind_ned_m_s, info.wind_ground_share
        world.gustiness, world.turbulence = info.gustiness, info.turbulence_m_s


class ServerState:
    """The network's thread writes it, and the flight's thread reads it."""

    def __init__(self) -> None:
        self.timeline, self.company = ContinuousClock(), PeerTable()
        self.wanted_world: WorldInfo | None = None
        self.setting: ServerWorld | None = None
        """`wanted_world`, once its heights have come."""
        self.menu: StartMenu | None = None
        self.handover: Handover | None = None
        """The latest, timed by the server's own clock."""

    @property
    def berth_ne_m(self) -> tuple[float, float]:
        return self.menu.berth_ne_m if self.menu else (0.0, 0.0)

    def start_afresh(self, own_id: int) -> None:
        self.company, self.handover = PeerTable(own_id, self.company.models), None
