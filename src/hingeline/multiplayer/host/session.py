"""The session of `hingeline serve`. Each tick it simulates the aircraft that it must, and tells every client of all.

It routes each client's messages to a `Seat`, and is otherwise made of a `SeatTable`, a `Lobby` and a `FrameScheduler`.
"""

import asyncio
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from weakref import WeakValueDictionary

from aiohttp import web
from msgspec import structs

from hingeline.cockpit.cockpit import STEP_S
from hingeline.estimate.options import Progress
from hingeline.multiplayer.dead_reckoning import RemoteAircraft
from hingeline.multiplayer.host.aircraft import ServerAircraft
from hingeline.multiplayer.host.broadcast import FrameScheduler, send_own_state, send_statuses
from hingeline.multiplayer.host.seat import Seat
from hingeline.multiplayer.host.seating import DEFAULT_MAX_PILOTS, SEAT_KEPT_S, SeatTable
from hingeline.multiplayer.packing import unpack_frame
from hingeline.scene.world_visual import world_visual
from hingeline.server.choice import SHARED_UPLOADS, AircraftChoice, UploadLimits, WindSetting
from hingeline.server.lobby.catalogue import AircraftSource, builtin_entries
from hingeline.server.lobby.lobby import Lobby
from hingeline.server.lobby.preparation import LoadedAircraft, load_aircraft, prepare_aircraft
from hingeline.server.pilot import FixedStepClock
from hingeline.server.protocol import (
    ChooseAircraft,
    ControlInput,
    Follow,
    Forces,
    Goodbye,
    Join,
    Rename,
    Request,
    RequestForces,
    StartMenu,
    Welcome,
    WorldUpdate,
    encode,
)
from hingeline.server.session import Clock, Session
from hingeline.server.websocket import Outbox
from hingeline.simulation.landscape import landscape
from hingeline.simulation.panel_loads import PanelLoads
from hingeline.simulation.world import World

TICK_S = 1 / 20
MAX_GAP_S = 5.0
"""The clock makes up a shorter delay. After a longer one, such as a laptop's sleep, it carries on where it was."""
MAX_CATCH_UP_S = 0.5
"""No more of a delay is simulated, or each late tick would make the next one later. The clock keeps all of it."""
_FORCE_REQUESTS_PER_TICK = 2


async def multiplayer_clock() -> Clock:
    """It keeps to the wall clock without drift, since every client sets its own by it."""
    last_s = due_s = time.perf_counter()
    while True:
        due_s = max(due_s + TICK_S, time.perf_counter() + 0.1 * TICK_S)  # a late tick leaves the sockets some time
        await asyncio.sleep(due_s - time.perf_counter())
        now_s = time.perf_counter()
        yield min(now_s - last_s, MAX_GAP_S)
        last_s = now_s


class MultiplayerSession(Session):
    mode = "fly"
    rights = ()

    def __init__(
        self,
        default: LoadedAircraft,
        wind: WindSetting | None = None,
        max_pilots: int = DEFAULT_MAX_PILOTS,
        limits: UploadLimits | None = None,
        log: Callable[[str], object] = lambda _: None,
        timer: Callable[[], float] = time.perf_counter,
    ) -> None:
        """A new seat has the `default` aircraft, whose world already has `wind`. `timer` reads the time."""
        self.world, self.default, self._log = default.pilot.simulation.world, default, log
        super().__init__(world_visual(self.world))
        self.lobby = Lobby(self.world, limits=limits or SHARED_UPLOADS)
        self.lobby.wind = wind or WindSetting()
        self.table = SeatTable(max_pilots, self.now_s, log)
        self.seats = self.table.seats
        self._seat_of: dict[Outbox, Seat] = {}
        self._scheduler, self._steps = FrameScheduler(max_pilots), FixedStepClock()
        self._timer, self._ticked_s, self._next_status_s = timer, timer(), 0.0
        self._cache: WeakValueDictionary[AircraftChoice, LoadedAircraft] = WeakValueDictionary()
        self._recent_builtins: deque[LoadedAircraft] = deque(maxlen=32)
        self.cache_aircraft(default)

    @property
    def pilots(self) -> dict[int, ServerAircraft]:
        return {pilot_id: seat.pilot for pilot_id, seat in self.seats.items()}

    def recorded_pilots(self) -> dict[int, RemoteAircraft]:
        """The aircraft as the clients see them."""
        return {
            seat.pilot_id: RemoteAircraft(seat.pilot.name, seat.pilot.visual, report.flight_number, report, self.time_s)
            for seat in self._shown()
            if (report := seat.report)
        }

    def cache_aircraft(self, loaded: LoadedAircraft) -> None:
        """The same choice is then answered at once: while anyone flies it, or for longer if it is a built-in."""
        self._cache[loaded.choice] = loaded
        if loaded.choice.source not in self.lobby.catalogue.uploads.kept and loaded not in self._recent_builtins:
            self._recent_builtins.append(loaded)

    def routes(self) -> list[web.RouteDef]:
        return self.lobby.routes()

    def close(self) -> None:
        self.lobby.close()

    async def run(self, clock: Clock) -> None:
        self._ticked_s = self._timer()
        await super().run(clock)

    def now_s(self) -> float:
        return self.time_s + self._steps.remainder_s + min(self._timer() - self._ticked_s, MAX_GAP_S)

    def advance(self, elapsed_s: float) -> None:
        former_s, self._ticked_s = self._ticked_s, self._timer()
        if not (steps := self._steps.take(elapsed_s)):
            return
        self.time_s = self._steps.time_s
        if self._ticked_s - former_s > MAX_CATCH_UP_S:
            steps = min(steps, round(MAX_CATCH_UP_S / STEP_S))
        for seat in [s for s in self.seats.values() if s.client is None and self.time_s - s.left_s > SEAT_KEPT_S]:
            self._remove(seat)
        # One pass over all the seats for each job keeps that job's code in the processor's cache.
        self._for_each_seat(Seat.apply_pending)
        self._for_each_seat(lambda seat: seat.fly(steps, self.time_s))
        self._for_each_seat(lambda seat: seat.update_report(self.time_s))
        self._for_each_seat(self.table.update_rosters)
        self.send_snapshot()

    def send_snapshot(self) -> None:
        for observe in self.observers:
            observe()
        budgets_bytes = {}
        for seat in list(self._seat_of.values()):
            with self._isolating(seat):
                budgets_bytes[seat] = send_own_state(seat, self.time_s)
        self._scheduler.send_frames(budgets_bytes, self._shown())
        self._offer_forces_in_turn()
        if self.time_s >= self._next_status_s:
            self._next_status_s = self.time_s + 1.0 - 1e-6
            send_statuses(self.seats.values())

    def panel_loads(self, pilot_id: int) -> PanelLoads | str | None:
        if (seat := self.seats[pilot_id]).flown_by == "owner":
            return "Its owner simulates this aircraft, and sends no panel forces."
        return seat.pilot.simulation.panel_loads()

    def join(self, client: Outbox, message: Join | None = None) -> None:
        message = message or Join(version=0)
        if (seat := self.table.claimed_by(message)) and seat.client:
            self.dismiss(seat.client, "This aircraft is now flown from somewhere else.")
        if seat and seat.pilot_id in self.seats:
            self._log(f"{seat.pilot.name} is back.")
        elif (seat := self._new_seat(message)) is None:
            reason = f"The server is full: all of its seats ({self.table.max_pilots}) are taken. Try later."
            return client.send(Goodbye(reason=reason))
        seat.connect(client, message.is_owner)
        self.clients.add(client)
        self._seat_of[client] = seat
        welcome = Welcome(
            mode=self.mode,
            pilot_id=seat.pilot_id,
            viewer_build=self.viewer_build,
            is_shared=True,
            ticket=seat.ticket,
            berth_ne_m=seat.pilot.spawn[:2],
        )
        for each in (welcome, WorldUpdate(world=self.world_visual.info), self.table.roster_for(seat), self._menu(seat)):
            client.send(each)
        return seat.offer_handover()

    def leave(self, client: Outbox) -> None:
        super().leave(client)
        if seat := self._seat_of.pop(client, None):
            self.lobby.cancel(seat.pilot_id)
            self._log(f"{seat.pilot.name} has left. The seat is kept for {SEAT_KEPT_S:g} s.")
            with self._isolating(seat):
                seat.disconnect(self.time_s)

    def note_ping(self, client: Outbox, ping_s: float) -> None:
        if (seat := self._seat_of.get(client)) and ping_s:
            seat.ping_s = ping_s

    def receive(self, client: Outbox, request: Request) -> None:
        if (seat := self._seat_of.get(client)) is None:
            return
        with self._isolating(seat):
            match request:
                case Rename():
                    seat.pending_name = request.name
                case Follow():
                    seat.followed_id = request.pilot_id if request.pilot_id in self.seats else None
                case RequestForces(pilot_id=None):
                    self.force_requests.pop(client, None)
                case RequestForces(pilot_id=int(pilot_id)):
                    self.force_requests[client] = pilot_id
                case ChooseAircraft():
                    self._choose(seat, client, request)
                case ControlInput() if seat.is_owner:
                    self.dismiss(client, "An owner sends the state of its aircraft, and no input.")
                case _ if not seat.is_owner:
                    seat.apply_guest_request(request)

    def receive_frame(self, client: Outbox, frame: bytes) -> None:
        if (seat := self._seat_of.get(client)) is None:
            return
        if not seat.is_owner:
            return self.dismiss(client, "The server flies a guest's aircraft, and takes no state for it.")
        try:
            reports = list(islice(unpack_frame(frame), 2))
        except ValueError as error:
            return self.dismiss(client, f"The server could not read a report: {error}.")
        if [report.pilot_id for report in reports] != [seat.pilot_id]:
            return self.dismiss(client, "An owner's frame holds one report, of its own aircraft.")
        with self._isolating(seat):
            if reason := seat.apply_owner_report(reports[0], frame[1:]):
                self.dismiss(client, f"The server refuses this aircraft's state: {reason}.")

    def _new_seat(self, message: Join) -> Seat | None:
        if self.table.is_full:
            if (evicted := self.table.first_to_evict()) is None:
                return None
            self._remove(evicted)
        seat = self.table.add(message, self.default.pilot)
        self.lobby.assign(seat.pilot_id, self.default)
        return seat

    def _remove(self, seat: Seat) -> None:
        self.lobby.remove(seat.pilot_id)
        self.table.remove(seat)

    def _choose(self, seat: Seat, client: Outbox, request: ChooseAircraft) -> None:
        done = partial(self._on_loaded, seat, client, request.number)
        if loaded := self._cache.get(request.choice):
            self.lobby.assign(seat.pilot_id, loaded)
            done(loaded)
        else:
            self.lobby.choose(client, seat.pilot_id, request, done, self._load_once)

    def _load_once(self, choice: AircraftChoice, present: LoadedAircraft, progress: Progress) -> LoadedAircraft:
        """Another seat's job may have loaded the same choice while this one waited."""
        loaded = self._cache[choice] = self._cache.get(choice) or self.lobby.load(choice, present, progress)
        return loaded

    def _on_loaded(self, seat: Seat, client: Outbox, number: int, loaded: LoadedAircraft | None) -> None:
        if loaded is None:
            return
        if loaded.pilot is not seat.pilot.template:
            self.cache_aircraft(loaded)
            seat.sources = {loaded.choice.source} | (seat.sources & self.lobby.catalogue.uploads.kept.keys())
            self.table.change_aircraft(seat, loaded.pilot)
        client.send(self._menu(seat, number))

    def _menu(self, seat: Seat, number: int | None = None) -> StartMenu:
        menu, uploads = self.lobby.menu(seat.pilot_id, number, seat.is_waiting), self.lobby.catalogue.uploads.kept
        listings = tuple(each for each in menu.listings if each.source not in uploads or each.source in seat.sources)
        return structs.replace(menu, listings=listings, berth_ne_m=seat.pilot.spawn[:2])

    def _offer_forces_in_turn(self) -> None:
        """Panel forces are costly, so only a few requests are served each tick, round robin."""
        asking = (client for client, pilot_id in self.force_requests.items() if pilot_id in self.seats)
        for client in list(islice(asking, _FORCE_REQUESTS_PER_TICK)):
            self.force_requests[client] = pilot_id = self.force_requests.pop(client)
            with self._isolating(self._seat_of[client]):
                if pilot_id in self.seats:
                    client.offer(Forces, encode(self.forces(pilot_id)))

    def _shown(self) -> list[Seat]:
        return [seat for seat in self.seats.values() if seat.is_listed and seat.report]

    def _for_each_seat(self, job: Callable[[Seat], None]) -> None:
        for seat in list(self.seats.values()):
            with self._isolating(seat):
                job(seat)

    @contextmanager
    def _isolating(self, seat: Seat) -> Iterator[None]:
        """An exception in handling one seat removes that seat, and leaves the others flying."""
        try:
            yield
        except Exception:
            self._log(f"The server failed on {seat.pilot.name}.\n{traceback.format_exc()}")
            if client := seat.client:
                seat.client = None
                self._seat_of.pop(client, None)
                self.dismiss(client, "The server failed on this aircraft, which is a fault of its own.")
            if seat.pilot_id in self.seats:
                self._remove(seat)


def open_multiplayer_session(wind: WindSetting, max_pilots: int, log: Callable[[str], object]) -> MultiplayerSession:
    """The session that a command line asks for, with every built-in loaded and its flight model compiled."""
    wind.apply_to(world := World(terrain=landscape()))
    builtins = [load_builtin(AircraftChoice(source=entry.source), world) for entry in builtin_entries()]
    session = MultiplayerSession(builtins[0], wind, max_pilots, log=log)
    for loaded in builtins:
        session.cache_aircraft(loaded)
    return session


def load_builtin(choice: AircraftChoice, world: World) -> LoadedAircraft:
    source = AircraftSource(choice.source, choice.source)
    return prepare_aircraft(choice, source, load_aircraft(source, choice.corrections), world)
