"""One pilot's place in the sky, which outlasts a connection."""

import math
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from hingeline.multiplayer.host.aircraft import ServerAircraft
from hingeline.multiplayer.host.validation import ReportValidator
from hingeline.multiplayer.packing import StateReport, pack_report
from hingeline.server.protocol import AutopilotSwitch, ControlInput, Pause, Request, Restart, SetAutopilot
from hingeline.server.websocket import Outbox, TokenBucket

TAKE_OVER_S = 1.8
"""An owner's last report may grow this old. Just after, the others would stop reckoning from it."""
HANDOVER_EVERY_S = 1.0
_CATCHING_UP_S = 0.5
"""A report that comes late is given so long for its successor."""


@dataclass(eq=False)
class Seat:
    pilot_id: int
    slot: int
    """The lowest number that no other seat has."""
    pilot: ServerAircraft
    now_s: Callable[[], float]
    ticket: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    client: Outbox | None = None
    left_s: float = 0.0
    is_owner: bool = False
    is_waiting: bool = True
    """Frozen and unseen, until a guest says go or an owner reports."""
    is_simulated: bool = False
    report: StateReport | None = None
    record: bytes = b""
    """The report, packed."""
    ping_s: float | None = None
    followed_id: int | None = None
    sources: set[str] = field(default_factory=set)
    """Those of the catalogue that it has flown."""

    # What was asked since the last tick. Only the last of each kind counts, so a flood costs no more than one.
    wants_restart: bool = False
    wanted_switches: dict[AutopilotSwitch, SetAutopilot] = field(default_factory=dict)
    wanted_name: str | None = None

    is_listed: bool = False
    """In the others' rosters."""

    heard_s: float = 0.0
    changed_s: float = -math.inf
    handed_s: float | None = None
    """When the first Handover of this absence was sent."""
    next_handover_s: float = 0.0
    refused_since_s: float | None = None

    def __post_init__(self) -> None:
        self.news = TokenBucket(per_s=0.5, burst_s=12.0, now_s=self.now_s)
        self._checks = ReportValidator(self.now_s)

    @property
    def flown_by(self) -> Literal["owner", "guest", "nobody"]:
        if self.client is None or (self.is_owner and self.is_simulated):
            return "nobody"
        return "owner" if self.is_owner else "guest"

    def wait(self) -> None:
        self.is_waiting, self.is_simulated, self.report, self.record = True, False, None, b""
        self.changed_s, self.handed_s, self.refused_since_s = self.now_s(), None, None
        self._forget_wishes()

    def obey(self, request: Request) -> None:
        """A guest's."""
        if isinstance(request, ControlInput):
            self.pilot.take_input(request)
        elif isinstance(request, SetAutopilot):
            self.wanted_switches.pop(request.switch, None)
            self.wanted_switches[request.switch] = request
        elif isinstance(request, Restart):
            self.wants_restart = True
            self.wanted_switches.clear()
        elif isinstance(request, Pause) and self.is_waiting and not request.paused:
            self.is_waiting, self.is_simulated = False, True

    def grant_wishes(self) -> None:
        if self.wants_restart:
            self.pilot.restart()
        for request in self.wanted_switches.values():
            self.pilot.engage(request)
        self._forget_wishes()

    def fly(self, steps: int, end_s: float) -> None:
        if self.is_simulated:
            self.pilot.fly(steps, end_s)
        elif self.report and end_s - self.report.time_s > TAKE_OVER_S and end_s - self.heard_s > _CATCHING_UP_S:
            self._take_over(self.report, end_s)

    def note_simulation(self, time_s: float) -> None:
        if self.is_simulated:
            self.report = StateReport(self.pilot_id, self.pilot.flight_number % 2**16, time_s, self.pilot.moment())
            self.record = pack_report(self.report)

    def abandon(self, time_s: float) -> None:
        """Its pilot has left."""
        self._forget_wishes()
        self.refused_since_s = None
        if self.report and not self.is_simulated:
            self._take_over(self.report, time_s)
        elif self.is_simulated and not self.is_owner:
            self.pilot.await_return()
        self.note_simulation(time_s)

    def hear(self, report: StateReport, record: bytes) -> str | None:
        """Take an owner's report, or say what is wrong with it."""
        last = self.report
        if report.time_s < self.changed_s:
            return "it is of the former aircraft"
        if self.is_simulated and last:
            if self.handed_s is None or report.time_s < self.handed_s:
                return "it is from before the handover"
            last = last._replace(time_s=min(last.time_s, report.time_s - 1e-3))
        if fault := self._checks.fault(report, last, self.pilot.simulation):
            return fault
        self.report, self.record, self.heard_s = report, record, self.now_s()
        self.is_waiting = self.is_simulated = False
        self.pilot.flight_number, self.refused_since_s = report.flight_number, None
        return None

    def _take_over(self, report: StateReport, time_s: float) -> None:
        self.pilot.take_over(report, time_s)
        self.is_simulated, self.handed_s, self.next_handover_s = True, None, time_s

    def _forget_wishes(self) -> None:
        self.wants_restart = False
        self.wanted_switches.clear()
