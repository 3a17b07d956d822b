"""A clock that keeps to the wall's, since every client sets its own by it."""

import asyncio
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice

from msgspec import structs

from hingeline.multiplayer.dead_reckoning import dead_reckon
from hingeline.multiplayer.host.broadcast import FrameScheduler
from hingeline.multiplayer.host.seat import HANDOVER_EVERY_S, Seat
from hingeline.multiplayer.host.seating import DEFAULT_MAX_PILOTS, SEAT_KEPT_S, Seating
from hingeline.multiplayer.packing import StateReport, unpack_frame
from hingeline.scene.sample import AircraftSample
from hingeline.server.choice import AircraftChoice, UploadLimits, WindSetting
from hingeline.server.lobby.preparation import LoadedAircraft, load_aircraft, make_pilot
from hingeline.server.lobby.sources import AircraftSource, builtin_entries
from hingeline.server.local import STEP_S
from hingeline.server.pilot import Pilot
from hingeline.server.protocol import (
    ChooseAircraft,
    ControlInput,
    Follow,
    Forces,
    Handover,
    Join,
    PilotStatus,
    PilotStatusList,
    Rename,
    Request,
    RequestForces,
    SessionSnapshot,
    encode,
)
from hingeline.server.session import Clock
from hingeline.server.websocket import Outbox
from hingeline.simulation.landscape import landscape
from hingeline.simulation.world import World

TICK_S = 1 / 20
MAX_GAP_S = 5.0
"""The clock makes good a shorter hold-up. After a longer one, such as a laptop's sleep, it carries on where it was."""


async def multiplayer_clock() -> Clock:
    last_s = due_s = time.perf_counter()
    while True:
        due_s = max(due_s + TICK_S, time.perf_counter() + 0.1 * TICK_S)  # a late tick leaves the sockets some time
        await asyncio.sleep(due_s - time.perf_counter())
        now_s = time.perf_counter()
        yield min(now_s - last_s, MAX_GAP_S)
        last_s = now_s


class Sighting:
    def __init__(self, pilot: Pilot, report: StateReport, time_s: float) -> None:
        self.name, self.likeness, self.flight_number = pilot.name, pilot.likeness, report.flight_number
        self._moment, self._ahead_s = report.moment, time_s - report.time_s

    def moment(self) -> AircraftSample:
        if not self._ahead_s or self._moment.instruments.crashed:
            return self._moment
        position, velocity, attitude = (tuple(map(float, each)) for each in dead_reckon(self._moment, self._ahead_s))
        return structs.replace(self._moment, position_ned_m=position, velocity_ned_m_s=velocity, attitude_wxyz=attitude)


TICK_BYTES = 6600
"""For one client's snapshot and frame together: 132 kB/s."""
REFUSAL_TIMEOUT_S = 10.0
"""An owner whose reports have all been refused for so long is told why, and dismissed."""
MAX_CATCH_UP_S = 0.5
"""Of a longer hold-up no more is flown, or each late tick would make the next one later. The clock keeps all of it."""
_LEAST_FRAME_BYTES = 2000
_PROBES_A_TICK = 2


class MultiplayerSession(Seating):
    def __init__(
        self,
        first: LoadedAircraft,
        wind: WindSetting | None = None,
        most_pilots: int = DEFAULT_MAX_PILOTS,
        limits: UploadLimits | None = None,
        say: Callable[[str], object] = lambda _: None,
        timer: Callable[[], float] = time.perf_counter,
    ) -> None:
        """Each seat starts with `first`, in whose world `wind` blows. `timer` tells the time between ticks."""
        super().__init__(first, wind or WindSetting(), most_pilots, limits, say)
        self._timer, self._ticked_s = timer, timer()
        self._sharing = FrameScheduler(most_pilots)
        self._presence_s, self._is_late = 0.0, False

    async def run(self, clock: Clock) -> None:
        self._ticked_s = self._timer()
        await super().run(clock)

    def now_s(self) -> float:
        return self.time_s + self._owed_steps * STEP_S + min(self._timer() - self._ticked_s, MAX_GAP_S)

    def advance(self, elapsed_s: float) -> None:
        former_s, self._ticked_s = self._ticked_s, self._timer()
        self._is_late = self._ticked_s - former_s > MAX_CATCH_UP_S
        super().advance(elapsed_s)

    def join(self, client: Outbox, message: Join | None = None, pilot_id: int = 0) -> None:
        super().join(client, message)
        if (seat := self._seat_of(client)) and seat.is_simulated:
            seat.handed_s = None
            if seat.is_owner:
                self._hand_over(seat, client)
            else:
                seat.pilot.resume()

    def leave(self, client: Outbox) -> None:
        seat = self._seat_of(client)
        super().leave(client)
        if seat:
            with self._alone(seat):
                seat.abandon(self.time_s)

    def pinged(self, client: Outbox, ping_s: float) -> None:
        if (seat := self._seat_of(client)) and ping_s:
            seat.ping_s = ping_s

    def receive(self, client: Outbox, request: Request) -> None:
        if (seat := self._seat_of(client)) is None:
            return
        with self._alone(seat):
            if isinstance(request, Rename):
                seat.wanted_name = request.name
            elif isinstance(request, Follow):
                seat.followed_id = request.pilot_id if request.pilot_id in self.seats else None
            elif isinstance(request, RequestForces):
                self._probes[client] = request.pilot_id
            elif isinstance(request, ChooseAircraft):
                super().receive(client, request)
            elif not seat.is_owner:
                seat.obey(request)
            elif isinstance(request, ControlInput):
                self.dismiss(client, "An owner sends the state of its aircraft, and no input.")

    def receive_frame(self, client: Outbox, frame: bytes) -> None:
        if (seat := self._seat_of(client)) is None:
            return
        if not seat.is_owner:
            return self.dismiss(client, "The server flies a guest's aircraft, and takes no state for it.")
        try:
            reports = list(islice(unpack_frame(frame), 2))
        except ValueError as error:
            return self.dismiss(client, f"The server could not read a report: {error}.")
        if [report.pilot_id for report in reports] != [seat.pilot_id]:
            return self.dismiss(client, "An owner's frame holds one report, of its own aircraft.")
        with self._alone(seat):
            self._hear_owner(seat, client, reports[0], frame[1:])

    def send_snapshot(self) -> None:
        for observe in self.observers:
            observe()
        budgets = {}
        for seat in list(self.seats.values()):
            with self._alone(seat):
                if seat.client:
                    spent = 0 if seat.is_owner else self._send_own(seat, seat.client)
                    budgets[seat] = max(TICK_BYTES - spent, _LEAST_FRAME_BYTES)
        for seat, frame in self._sharing.frames(budgets, self._shown()):
            if seat.client:
                seat.client.offer(StateReport, frame)
        self._offer_forces_in_turn()
        if self.time_s >= self._presence_s:
            self._presence_s = self.time_s + 1.0 - 1e-6
            self._send_presence()

    def in_view(self) -> Mapping[int, Sighting]:
        return {seat.pilot_id: Sighting(seat.pilot, seat.report, self.time_s) for seat in self._shown() if seat.report}

    def _step(self, steps: int) -> None:
        """One job at a time for all the seats keeps its code in the processor's cache."""
        if self._is_late:
            steps = min(steps, round(MAX_CATCH_UP_S / STEP_S))
        self._for_each_seat(self._attend)
        self._for_each_seat(lambda seat: seat.fly(steps, self.time_s))
        self._for_each_seat(lambda seat: seat.note_simulation(self.time_s))
        self._for_each_seat(self._update_rosters)

    def _attend(self, seat: Seat) -> None:
        if seat.client is None and self.time_s - seat.left_s > SEAT_KEPT_S:
            self._remove(seat)
        else:
            seat.grant_wishes()

    def _for_each_seat(self, job: Callable[[Seat], None]) -> None:
        for seat in list(self.seats.values()):
            try:
                job(seat)
            except Exception:
                self._fail(seat)

    def _hear_owner(self, seat: Seat, client: Outbox, report: StateReport, record: bytes) -> None:
        now_s = self.now_s()
        if not (fault := seat.hear(report, record)):
            return
        if seat.refused_since_s is None:
            seat.refused_since_s = now_s
        if now_s - seat.refused_since_s > REFUSAL_TIMEOUT_S:
            self.dismiss(client, f"The server refuses this aircraft's state: {fault}.")
        elif seat.is_simulated and now_s >= seat.next_handover_s:
            self._hand_over(seat, client)

    def _hand_over(self, seat: Seat, client: Outbox) -> None:
        if report := seat.report:
            seat.next_handover_s = self.now_s() + HANDOVER_EVERY_S
            seat.handed_s = report.time_s if seat.handed_s is None else seat.handed_s
            client.send(
                Handover(
                    flight_number=report.flight_number,
                    time_s=report.time_s,
                    moment=report.moment,
                    pilots_throttle=seat.pilot.pilots_throttle,
                )
            )

    def _send_own(self, seat: Seat, client: Outbox) -> int:
        """Gives the bytes that it took."""
        state = self._state_of(seat.pilot_id, seat.pilot)
        frame = encode(SessionSnapshot(time_s=self.time_s, paused=seat.is_waiting, pilots=(state,)))
        client.offer(SessionSnapshot, frame)
        return len(frame)

    def _offer_forces_in_turn(self) -> None:
        asking = (client for client, pilot_id in self._probes.items() if pilot_id in self.seats)
        for client in list(islice(asking, _PROBES_A_TICK)):
            if seat := self._seat_of(client):
                self._probes[client] = pilot_id = self._probes.pop(client)
                with self._alone(seat):
                    self._offer_forces({client: pilot_id})

    def _forces(self, pilot_id: int) -> Forces:
        if (seat := self.seats[pilot_id]).flown_by != "owner":
            return super()._forces(pilot_id)
        lack = "Its owner simulates this aircraft, and sends no panel forces."
        return Forces(pilot_id=pilot_id, flight_number=seat.pilot.flight_number, loads=None, lack=lack)

    def _send_presence(self) -> None:
        entries = {
            seat: PilotStatus(
                pilot_id=seat.pilot_id,
                ping_ms=None if seat.ping_s is None else round(1e3 * seat.ping_s),
                flown_by=seat.flown_by,
            )
            for seat in self.seats.values()
        }
        listed = tuple(entry for seat, entry in entries.items() if seat.is_listed)
        for seat, entry in entries.items():
            if seat.client:
                seat.client.offer(
                    PilotStatusList, encode(PilotStatusList(pilots=listed if seat.is_listed else (*listed, entry)))
                )

    def _shown(self) -> list[Seat]:
        return [seat for seat in self.seats.values() if seat.is_listed and seat.report]

    @contextmanager
    def _alone(self, seat: Seat) -> Iterator[None]:
        try:
            yield
        except Exception:
            self._fail(seat)

    def _fail(self, seat: Seat) -> None:
        """A fault in one pilot's handling costs that pilot the seat, and the others nothing."""
        self._say(f"The server failed on {seat.pilot.name}.\n{traceback.format_exc()}")
        if client := seat.client:
            del self.clients[client]
            self.dismiss(client, "The server failed on this aircraft, which is a fault of its own.")
        if seat.pilot_id in self.seats:
            self._remove(seat)


def open_multiplayer_session(wind: WindSetting, most_pilots: int, say: Callable[[str], object]) -> MultiplayerSession:
    """With every built-in ready, and so the flight models that most pilots will ask for."""
    wind.blow_in(world := World(terrain=landscape()))
    builtins = [load_builtin(AircraftChoice(source=listing.source), world) for listing in builtin_entries()]
    sky = MultiplayerSession(builtins[0], wind, most_pilots, say=say)
    for made in builtins:
        sky.remember(made)
    return sky


def load_builtin(choice: AircraftChoice, world: World) -> LoadedAircraft:
    source = AircraftSource(choice.source, choice.source)
    return make_pilot(choice, source, load_aircraft(source, choice.corrections), world)
