"""An owner's network thread, which stays joined to a server, and the flight that it reports."""

import asyncio
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from typing import Any, NoReturn

import aiohttp

from hingeline.common.errors import HingelineError
from hingeline.estimate.options import Progress, no_progress
from hingeline.multiplayer.client.connection import ServerConnection, fetch_world, sync_models, sync_world
from hingeline.multiplayer.client.http import TIMEOUT_S, HttpClient, ServerLink, UnreachableError, open_http
from hingeline.multiplayer.client.offer import AircraftOffer
from hingeline.multiplayer.client.server_state import ServerState, ServerWorld
from hingeline.multiplayer.client.storage import TicketStore
from hingeline.multiplayer.client.validation import is_sample_of
from hingeline.multiplayer.dead_reckoning import restore_motion, restore_sample
from hingeline.multiplayer.packing import StateReport, pack_frame, pack_report
from hingeline.scene.sampler import sample_aircraft
from hingeline.server.protocol import VERSION, Follow, Handover, Join, PilotInfo
from hingeline.simulation.simulation import Simulation

RETRY_S = (0.2, 1.0, 2.0, 3.0)
_CLOSE_TIMEOUT_S = 1.0

REPORT_INTERVAL_S = 1 / 20
MAX_DELAY_S = 5.0
"""A longer delay is not caught up. The server has flown the aircraft meanwhile, and hands it back."""
_STALE_S = 0.25


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class OwnerClient:
    """The constructor returns once it has joined. After a broken connection it joins again, until it is closed.

    Its public methods are for other threads than its own.
    """

    def __init__(self, link: ServerLink, name: str, downloads_models: bool = False) -> None:
        self.link, self._name, self._downloads_models = link, name, downloads_models
        self.server = ServerState()
        self.outage = ""
        """Why there is no connection, while there is none."""
        self.failure: HingelineError | None = None
        """Why it has given up."""
        self._wanted: AircraftOffer | None = None
        """The aircraft to ask for at each connection."""
        self._seated: AircraftOffer | None = None
        """The aircraft that the server has in the seat, if that is known."""
        self._request: tuple[AircraftOffer, Progress, Future[None]] | None = None
        self._report: tuple[AircraftOffer, StateReport] | None = None
        self._followed_id: int | None = None
        self._joined: Future[None] = Future()
        self._loop = asyncio.new_event_loop()
        self._has_request, self._has_output = asyncio.Event(), asyncio.Event()
        self._task = self._loop.create_task(self._stay_joined())
        self._thread = threading.Thread(target=self._run, name="hingeline-join", daemon=True)
        self._thread.start()
        try:
            self._await(self._joined)
        except BaseException:
            self.close()
            raise

    def choose(self, offer: AircraftOffer, progress: Progress = no_progress, waits: bool = True) -> None:
        """Take that aircraft. If the server refuses, the former one stays. During an outage it is asked later."""
        done: Future[None] = Future()
        self._call(lambda: self._queue_request((offer, progress, done)))
        if waits:
            self._await(done)

    def report(self, offer: AircraftOffer, report: StateReport) -> None:
        """Its pilot's id is filled in here. Only the newest is sent."""
        self._report = offer, report
        self._call(self._has_output.set)

    def follow(self, pilot_id: int | None) -> None:
        self._followed_id = pilot_id
        self._call(self._has_output.set)

    def close(self) -> None:
        self._call(self._task.cancel)
        self._thread.join(2 * _CLOSE_TIMEOUT_S)

    def _call(self, action: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # the thread has ended
            self._loop.call_soon_threadsafe(action)

    def _await(self, outcome: Future[None]) -> None:
        while not wait([outcome], timeout=0.05).done:  # on Windows, a wait with no limit ignores Ctrl-C
            if not self._thread.is_alive():
                raise self.failure or HingelineError(f"This pilot has left {self.link.host}. Join again.")
        outcome.result()

    def _run(self) -> None:
        with closing(self._loop), suppress(asyncio.CancelledError):
            try:
                self._loop.run_until_complete(self._task)
            except Exception:
                self.failure = HingelineError("The connection failed through a fault of Hingeline's own.")
                raise

    async def _stay_joined(self) -> None:
        with closing(TicketStore(self.link, self._name)) as tickets:
            attempts = 0
            while True:
                try:
                    async with open_http(self.link) as http:
                        await self._run_connection(http, tickets)
                except HingelineError as error:
                    if not (isinstance(error, UnreachableError) and self._wanted):
                        self.failure = error
                        if self._wanted:
                            _say(f"{error} This pilot has left the server.")
                        return
                    if not self.outage:
                        attempts = 0
                        _say(f"{error} Flying on, and trying again.")
                    self.outage = str(error)
                    self._accept_request_offline()
                await asyncio.sleep(RETRY_S[min(attempts, len(RETRY_S) - 1)])
                attempts += 1

    async def _run_connection(self, http: HttpClient, tickets: TicketStore) -> NoReturn:
        socket = await asyncio.wait_for(http.socket(), TIMEOUT_S)
        connection = ServerConnection(http, socket, self.server, tickets)
        try:
            await connection.send(Join(version=VERSION, name=self._name, is_owner=True, ticket=tickets.ticket))
            coroutines = [
                connection.listen(),
                connection.ping(),
                self._keep_seat(http, connection),
                self._send_output(connection),
            ]
            if self._downloads_models:
                coroutines.append(sync_models(http, self.server, connection.roster_changed, _say))
            await _until_one_fails(*coroutines)
        finally:
            self._seated = None
            self.server.reset(self.server.peers.own_id)
            with suppress(aiohttp.ClientError, OSError):
                await asyncio.wait_for(socket.close(), _CLOSE_TIMEOUT_S)

    async def _keep_seat(self, http: HttpClient, connection: ServerConnection) -> NoReturn:
        for event in (connection.has_menu, connection.has_clock):
            await asyncio.wait_for(event.wait(), TIMEOUT_S)
        await fetch_world(http, self.server)
        if self._wanted:
            await connection.take_seat(wanted := self._wanted, no_progress, _say)
            self._seated = wanted
            _say(f"Joined {self.link.host} again.")
        self.outage = ""
        if not self._joined.done():
            self._joined.set_result(None)
        await _until_one_fails(
            sync_world(http, self.server, connection.world_changed), self._serve_requests(connection)
        )

    async def _serve_requests(self, connection: ServerConnection) -> NoReturn:
        while True:
            if (request := self._request) is None and self._seated is not self._wanted and self._wanted:
                await connection.take_seat(wanted := self._wanted, no_progress, _say)
                self._seated = wanted
            elif request is None:
                self._has_request.clear()
                await self._has_request.wait()
            else:
                await self._serve_request(connection, *request)

    async def _serve_request(
        self, connection: ServerConnection, offer: AircraftOffer, progress: Progress, done: Future[None]
    ) -> None:
        """The former aircraft is reported meanwhile. The server drops those reports once it has changed the seat."""
        refusal = None
        try:
            await connection.take_seat(offer, progress, _say)
            self._wanted = self._seated = offer
        except UnreachableError:
            raise
        except HingelineError as error:
            self._seated, refusal = None, error  # the seat may have changed all the same
        if not done.done():
            self._request = None
            done.set_exception(refusal) if refusal else done.set_result(None)

    def _queue_request(self, request: tuple[AircraftOffer, Progress, Future[None]]) -> None:
        if self._request:
            self._request[2].set_exception(HingelineError("Another aircraft was chosen meanwhile."))
        self._request = request
        self._has_request.set()
        if self.outage:
            self._accept_request_offline()

    def _accept_request_offline(self) -> None:
        """There is no server to ask, so the aircraft is asked for at the next connection."""
        if request := self._request:
            self._request, self._wanted = None, request[0]
            request[2].set_result(None)

    async def _send_output(self, connection: ServerConnection) -> NoReturn:
        sent, followed_id = None, None
        while True:
            await self._has_output.wait()
            self._has_output.clear()
            if followed_id != self._followed_id:
                await connection.send(Follow(pilot_id=(followed_id := self._followed_id)))
            if (newest := self._report) and newest is not sent and newest[0] is self._seated:
                sent, report = newest, newest[1]
                time_s = report.time_s - self.server.clock.lead_s
                await connection.send(
                    pack_frame([pack_report(report._replace(pilot_id=self.server.peers.own_id, time_s=time_s))])
                )


async def _until_one_fails(*coroutines: Coroutine[Any, Any, NoReturn]) -> NoReturn:
    """Run them until one raises. If several do, the first in the list wins."""
    tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.wait(tasks[:1], timeout=0.1)  # a write fails before the Goodbye behind it is read
        next(task for task in tasks if task.done()).result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class OwnerFlight:
    """Keeps a simulation at the server's time, reports it, and takes handovers. It is for the thread that steps."""

    def __init__(self, owner: OwnerClient, sim: Simulation, offer: AircraftOffer) -> None:
        self._owner, self._server, self.sim, self.offer = owner, owner.server, sim, offer
        self.time_s = self._next_report_s = self._server.clock.now_s()
        """The time of the simulation's state, by the `ContinuousClock`."""
        self._flight_number: int | None = None
        """None until it has flown or been restarted. Until then it may resume the flight of an earlier process."""
        self._is_new = True
        self._world: ServerWorld | None = None
        self._handover: Handover | None = None

    def restart(self) -> None:
        self._flight_number, self._is_new = ((self._flight_number or 0) + 1) % 2**16, True

    def update_world(self) -> bool:
        """Apply the server's wind and terrain. Returns whether they had changed."""
        if (world := self._server.world) is None or world is self._world:
            return False
        self._world = world
        world.apply_to(self.sim.world)
        return True

    def take_handover(self, reopens_throttle: bool = False) -> bool:
        """Move to where the server has the aircraft, unless it restarted or crashed. Returns whether it moved."""
        if (handover := self._server.handover) is None or handover is self._handover or self._owner.outage:
            return False
        self._handover, sample, time_s = handover, handover.sample, handover.time_s + self._server.clock.lead_s
        is_usable = (
            is_sample_of(sample, PilotInfo(pilot_id=0, name="", aircraft=self.offer.info))
            and self._server.clock.now_s() - time_s > -1.0
            and not (sample.instruments.crashed or self.sim.state.crashed[0])
        )
        is_same = self._flight_number in (None, handover.flight_number) and not (
            self._is_new and self._flight_number is not None
        )
        if not (is_usable and is_same):
            if self._flight_number in (None, handover.flight_number):
                self._flight_number = (handover.flight_number + 1) % 2**16
            return False
        (restore_sample if self._flight_number is None else restore_motion)(
            self.sim, sample
        )  # a pilot keeps the controls
        if self._flight_number is None and reopens_throttle:
            self.sim.controls.throttle = min(handover.pilots_throttle, self.sim.max_throttle)
        self._flight_number, self._is_new = handover.flight_number % 2**16, False
        self.time_s = self._next_report_s = time_s
        return True

    def present_s(self) -> float:
        return self._server.clock.now_s() if self._is_new else self.time_s

    def steps_behind(self) -> int:
        """How many steps would bring it to the present. A new flight starts there."""
        now_s = self._server.clock.now_s()
        if self._is_new or now_s - self.time_s > MAX_DELAY_S:
            self.time_s = max(now_s, self.time_s)
            self._flight_number, self._is_new = self._flight_number or 0, False
        self.sim.state.time[0] = self.time_s - self._server.clock.lead_s  # so that all meet the same gusts
        return max(int((now_s - self.time_s) / self.sim.dt), 0)

    def steps_to_report(self) -> int:
        return max(round((self._next_report_s - self.time_s) / self.sim.dt), 1)

    def report_if_due(self) -> None:
        if self.time_s < self._next_report_s - 0.5 * self.sim.dt:
            return
        self._next_report_s = max(self._next_report_s, self.time_s - REPORT_INTERVAL_S / 2) + REPORT_INTERVAL_S
        if self._server.clock.now_s() - self.time_s < _STALE_S:
            self._owner.report(
                self.offer, StateReport(0, self._flight_number or 0, self.time_s, sample_aircraft(self.sim))
            )
