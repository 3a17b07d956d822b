"""One pilot's place in a multiplayer session, as a state machine. A seat outlasts its client's connection."""

import math
import secrets
from collections.abc import Callable
from enum import Enum, auto
from typing import Literal

from hingeline.multiplayer.host.aircraft import ServerAircraft
from hingeline.multiplayer.host.validation import ReportValidator
from hingeline.multiplayer.packing import StateReport, pack_report
from hingeline.server.protocol import AutopilotSwitch, ControlInput, Handover, Pause, Request, Restart, SetAutopilot
from hingeline.server.websocket import Outbox, TokenBucket

TAKE_OVER_S = 1.8
"""The server takes over when an owner's last report is this old: just before the others' dead reckoning ends."""
HANDOVER_INTERVAL_S = 1.0
REFUSAL_TIMEOUT_S = 10.0
"""An owner whose reports have all been refused for this long is told why, and disconnected."""
_LATE_REPORT_GRACE_S = 0.5
"""After an old report arrives, the server waits this long for the ones behind it."""


class SeatState(Enum):
    VACANT = auto()
    """No client, and no flight."""
    GUEST_WAITING = auto()
    """A guest is on the start page. The aircraft is frozen, and hidden from the others."""
    OWNER_WAITING = auto()
    """An owner has not yet reported this aircraft, which is hidden from the others."""
    GUEST_FLYING = auto()
    """The server simulates the aircraft from the guest's input."""
    OWNER_FLYING = auto()
    """The owner simulates the aircraft, and the server relays its reports."""
    TAKEN_OVER = auto()
    """The owner is connected, but the server is gliding the aircraft. Reports are refused."""
    HANDING_OVER = auto()
    """The server is still gliding, and has sent a `Handover`. A report that follows from it is accepted."""
    ABANDONED = auto()
    """No client. The server keeps the aircraft flying, or glides it down."""


class SeatEvent(Enum):
    GUEST_CONNECTED = auto()
    OWNER_CONNECTED = auto()
    DISCONNECTED = auto()
    AIRCRAFT_CHANGED = auto()
    FLIGHT_STARTED = auto()
    REPORT_ACCEPTED = auto()
    REPORTS_STOPPED = auto()
    HANDOVER_SENT = auto()


TRANSITIONS: dict[SeatState, dict[SeatEvent, SeatState]] = {
    SeatState.VACANT: {
        SeatEvent.GUEST_CONNECTED: SeatState.GUEST_WAITING,
        SeatEvent.OWNER_CONNECTED: SeatState.OWNER_WAITING,
    },
    SeatState.GUEST_WAITING: {
        SeatEvent.FLIGHT_STARTED: SeatState.GUEST_FLYING,
        SeatEvent.AIRCRAFT_CHANGED: SeatState.GUEST_WAITING,
        SeatEvent.DISCONNECTED: SeatState.VACANT,
    },
    SeatState.OWNER_WAITING: {
        SeatEvent.REPORT_ACCEPTED: SeatState.OWNER_FLYING,
        SeatEvent.AIRCRAFT_CHANGED: SeatState.OWNER_WAITING,
        SeatEvent.DISCONNECTED: SeatState.VACANT,
    },
    SeatState.GUEST_FLYING: {
        SeatEvent.AIRCRAFT_CHANGED: SeatState.GUEST_WAITING,
        SeatEvent.DISCONNECTED: SeatState.ABANDONED,
    },
    SeatState.OWNER_FLYING: {
        SeatEvent.REPORT_ACCEPTED: SeatState.OWNER_FLYING,
        SeatEvent.REPORTS_STOPPED: SeatState.TAKEN_OVER,
        SeatEvent.AIRCRAFT_CHANGED: SeatState.OWNER_WAITING,
        SeatEvent.DISCONNECTED: SeatState.ABANDONED,
    },
    SeatState.TAKEN_OVER: {
        SeatEvent.HANDOVER_SENT: SeatState.HANDING_OVER,
        SeatEvent.AIRCRAFT_CHANGED: SeatState.OWNER_WAITING,
        SeatEvent.DISCONNECTED: SeatState.ABANDONED,
    },
    SeatState.HANDING_OVER: {
        SeatEvent.REPORT_ACCEPTED: SeatState.OWNER_FLYING,
        SeatEvent.AIRCRAFT_CHANGED: SeatState.OWNER_WAITING,
        SeatEvent.DISCONNECTED: SeatState.ABANDONED,
    },
    SeatState.ABANDONED: {
        SeatEvent.GUEST_CONNECTED: SeatState.GUEST_FLYING,
        SeatEvent.OWNER_CONNECTED: SeatState.TAKEN_OVER,
    },
}
"""Any other event is a bug in the server. A seat may be removed from its session in any state."""

_WAITING = frozenset({SeatState.VACANT, SeatState.GUEST_WAITING, SeatState.OWNER_WAITING})
_SIMULATED = frozenset({SeatState.GUEST_FLYING, SeatState.TAKEN_OVER, SeatState.HANDING_OVER, SeatState.ABANDONED})


class Seat:
    def __init__(self, pilot_id: int, slot: int, pilot: ServerAircraft, now_s: Callable[[], float]) -> None:
        """`slot` is the lowest number that no other seat has. `now_s` is the session's clock."""
        self.pilot_id, self.slot, self.pilot, self._now_s = pilot_id, slot, pilot, now_s
        self.state = SeatState.VACANT
        self.ticket = secrets.token_urlsafe(24)
        """The secret with which a client takes the seat back."""
        self.client: Outbox | None = None
        self.is_owner = False
        """Of the present client, or else the last."""
        self.left_s = 0.0
        self.ping_s: float | None = None
        self.followed_id: int | None = None
        self.report: StateReport | None = None
        """The newest state of the aircraft, whoever simulates it."""
        self.record = b""
        """`report`, packed."""
        self.sources: set[str] = set()
        """The catalogue keys that it has chosen. A pilot's menu lists only their own uploads."""

        self.is_listed = False
        """In the others' rosters, which follow the state at a limited rate."""
        self.pending_name: str | None = None
        self.roster_updates = TokenBucket(per_s=0.5, burst_s=12.0, now_s=now_s)

        # Requests wait for the next tick, and only the last of each kind counts, so a flood costs no more than one.
        self._pending_restart = False
        self._pending_switches: dict[AutopilotSwitch, SetAutopilot] = {}

        self._validator = ReportValidator(now_s)
        self._accepted_s, self._aircraft_changed_s = 0.0, -math.inf
        self._first_handover_s = self._next_handover_s = 0.0
        self._refused_since_s: float | None = None

    @property
    def is_waiting(self) -> bool:
        """No flight has begun in this aircraft."""
        return self.state in _WAITING

    @property
    def is_simulated(self) -> bool:
        """By the server."""
        return self.state in _SIMULATED

    @property
    def flown_by(self) -> Literal["owner", "guest", "nobody"]:
        if self.state in (SeatState.OWNER_WAITING, SeatState.OWNER_FLYING):
            return "owner"
        return "guest" if self.state in (SeatState.GUEST_WAITING, SeatState.GUEST_FLYING) else "nobody"

    def connect(self, client: Outbox, is_owner: bool) -> None:
        self._transition(SeatEvent.OWNER_CONNECTED if is_owner else SeatEvent.GUEST_CONNECTED)
        self.client, self.is_owner = client, is_owner
        if self.state is SeatState.GUEST_FLYING:
            self.pilot.resume()

    def disconnect(self, time_s: float) -> None:
        former = self._transition(SeatEvent.DISCONNECTED)
        self.client, self.left_s, self.ping_s, self.followed_id = None, time_s, None, None
        self._drop_pending()
        if former is SeatState.OWNER_FLYING and self.report:
            self.pilot.take_over(self.report, time_s)
        elif former is SeatState.GUEST_FLYING:
            self.pilot.await_return()
        self.update_report(time_s)

    def change_aircraft(self, pilot: ServerAircraft) -> None:
        self._transition(SeatEvent.AIRCRAFT_CHANGED)
        pilot.name, pilot.flight_number = self.pilot.name, self.pilot.flight_number + 1
        self.pilot, self.report, self.record, self._aircraft_changed_s = pilot, None, b"", self._now_s()
        self._drop_pending()

    def apply_guest_request(self, request: Request) -> None:
        match request:
            case ControlInput():
                self.pilot.take_input(request)
            case SetAutopilot():
                self._pending_switches.pop(request.switch, None)  # so that they stay in order
                self._pending_switches[request.switch] = request
            case Restart():
                self._pending_restart = True
                self._pending_switches.clear()
            case Pause(paused=False) if self.state is SeatState.GUEST_WAITING:
                self._transition(SeatEvent.FLIGHT_STARTED)

    def apply_owner_report(self, report: StateReport, record: bytes) -> str | None:
        """Accept or drop a report. Returns why it was dropped once that has gone on for `REFUSAL_TIMEOUT_S`."""
        now_s = self._now_s()
        if not (reason := self._reason_to_refuse(report)):
            self._transition(SeatEvent.REPORT_ACCEPTED)
            self.report, self.record, self._accepted_s, self._refused_since_s = report, record, now_s, None
            self.pilot.flight_number = report.flight_number
            return None
        if self._refused_since_s is None:
            self._refused_since_s = now_s
        if now_s - self._refused_since_s > REFUSAL_TIMEOUT_S:
            return reason
        self.offer_handover()
        return None

    def offer_handover(self) -> None:
        """Tell an owner where the server has the aircraft, if it has it. This is repeated until the owner follows."""
        is_first = self.state is SeatState.TAKEN_OVER
        is_repeat = self.state is SeatState.HANDING_OVER and self._now_s() >= self._next_handover_s
        if not ((is_first or is_repeat) and self.client and (report := self.report)):
            return
        if is_first:
            self._transition(SeatEvent.HANDOVER_SENT)
            self._first_handover_s = report.time_s
        self._next_handover_s = self._now_s() + HANDOVER_INTERVAL_S
        self.client.send(
            Handover(
                flight_number=report.flight_number,
                time_s=report.time_s,
                sample=report.sample,
                pilots_throttle=self.pilot.pilots_throttle,
            )
        )

    def apply_pending(self) -> None:
        if self._pending_restart:
            self._pending_restart = False
            self.pilot.restart()
        for request in self._pending_switches.values():
            self.pilot.set_autopilot(request)
        self._pending_switches.clear()

    def fly(self, steps: int, end_s: float) -> None:
        if self.is_simulated:
            self.pilot.fly(steps, end_s)
            return
        report, is_silent = self.report, end_s - self._accepted_s > _LATE_REPORT_GRACE_S
        if report and is_silent and end_s - report.time_s > TAKE_OVER_S:
            self._transition(SeatEvent.REPORTS_STOPPED)
            self.pilot.take_over(report, end_s)

    def update_report(self, time_s: float) -> None:
        if self.is_simulated:
            self.report = StateReport(self.pilot_id, self.pilot.flight_number % 2**16, time_s, self.pilot.sample())
            self.record = pack_report(self.report)

    def _transition(self, event: SeatEvent) -> SeatState:
        """Returns the former state."""
        former = self.state
        if event not in TRANSITIONS[former]:
            raise RuntimeError(f"A seat cannot take {event.name} in state {former.name}.")
        self.state = TRANSITIONS[former][event]
        return former

    def _reason_to_refuse(self, report: StateReport) -> str | None:
        last, is_handing_over = self.report, self.state is SeatState.HANDING_OVER
        if report.time_s < self._aircraft_changed_s:
            return "it is of the former aircraft"
        if self.state is SeatState.TAKEN_OVER or (is_handing_over and report.time_s < self._first_handover_s):
            return "it is from before the handover"
        if is_handing_over and last:  # the server's own state may be newer than the owner's answer
            last = last._replace(time_s=min(last.time_s, report.time_s - 1e-3))
        return self._validator.reason_to_refuse(report, last, self.pilot.simulation)

    def _drop_pending(self) -> None:
        self._pending_restart, self._refused_since_s = False, None
        self._pending_switches.clear()
