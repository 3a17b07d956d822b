"""An owner's line to a server, kept up by a thread of its own."""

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
from hingeline.multiplayer.client.connection import ServerConnection, fetch_setting, keep_models, keep_setting
from hingeline.multiplayer.client.http import TIMEOUT_S, HttpClient, ServerLink, UnreachableError, open_http
from hingeline.multiplayer.client.offer import AircraftOffer
from hingeline.multiplayer.client.server_state import ServerState, ServerWorld
from hingeline.multiplayer.client.storage import TicketStore
from hingeline.multiplayer.client.validation import fits
from hingeline.multiplayer.dead_reckoning import restore_motion, restore_sample
from hingeline.multiplayer.packing import StateReport, pack_frame, pack_report
from hingeline.scene.sample import sample_aircraft
from hingeline.server.protocol import VERSION, Follow, Handover, Join, PilotInfo
from hingeline.simulation.simulation import Simulation

RETRY_S = (0.2, 1.0, 2.0, 3.0)
_CLOSING_S = 1.0


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class OwnerClient:
    """It returns once it has joined. If the line then breaks it joins again by itself, until it is closed.

    Its methods are for other threads than its own.
    """

    def __init__(self, link: ServerLink, name: str, draws: bool = False) -> None:
        """One that `draws` fetches the others' models."""
        self.link, self._name, self._draws = link, name, draws
        self.news = ServerState()
        self.outage = ""
        """Why there is no connection, while there is none."""
        self.failure: HingelineError | None = None
        """Why it has given up."""
        self._wanted: AircraftOffer | None = None
        self._seated: AircraftOffer | None = None
        self._order: tuple[AircraftOffer, Progress, Future[None]] | None = None
        self._report: tuple[AircraftOffer, StateReport] | None = None
        self._followed_id: int | None = None
        self._joined: Future[None] = Future()
        self._loop = asyncio.new_event_loop()
        self._has_order, self._has_output = asyncio.Event(), asyncio.Event()
        self._task = self._loop.create_task(self._stay_joined())
        self._thread = threading.Thread(target=self._run, name="hingeline-join", daemon=True)
        self._thread.start()
        try:
            self._await(self._joined)
        except BaseException:
            self.close()
            raise

    def choose(self, entry: AircraftOffer, progress: Progress = no_progress, waits: bool = True) -> None:
        """Take that aircraft. If the server refuses, the former one stays. During an outage it is asked later."""
        done: Future[None] = Future()
        self._call(lambda: self._take_order((entry, progress, done)))
        if waits:
            self._await(done)

    def report(self, entry: AircraftOffer, report: StateReport) -> None:
        """Its pilot's id is filled in here. Only the newest is sent."""
        self._report = entry, report
        self._call(self._has_output.set)

    def follow(self, pilot_id: int | None) -> None:
        self._followed_id = pilot_id
        self._call(self._has_output.set)

    def close(self) -> None:
        self._call(self._task.cancel)
        self._thread.join(2 * _CLOSING_S)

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
        with closing(TicketStore(self.link, self._name)) as wallet:
            attempts = 0
            while True:
                try:
                    async with open_http(self.link) as remote:
                        await self._visit(remote, wallet)
                except HingelineError as error:
                    if not (isinstance(error, UnreachableError) and self._wanted):
                        self.failure = error
                        if self._wanted:
                            _say(f"{error} This pilot has left the shared sky.")
                        return
                    if not self.outage:
                        attempts = 0
                        _say(f"{error} Flying on, and trying again.")
                    self.outage = str(error)
                    self._settle_order()
                await asyncio.sleep(RETRY_S[min(attempts, len(RETRY_S) - 1)])
                attempts += 1

    async def _visit(self, remote: HttpClient, wallet: TicketStore) -> NoReturn:
        socket = await asyncio.wait_for(remote.socket(), TIMEOUT_S)
        talk = ServerConnection(remote, socket, self.news, wallet)
        try:
            await talk.send(Join(version=VERSION, name=self._name, is_owner=True, ticket=wallet.ticket))
            duties = [talk.listen(), talk.ping(), self._keep_seat(remote, talk), self._send_output(talk)]
            if self._draws:
                duties.append(keep_models(remote, self.news, talk.roster_changed, _say))
            await _until_one_fails(*duties)
        finally:
            self._seated = None
            self.news.start_afresh(self.news.company.own_id)
            with suppress(aiohttp.ClientError, OSError):
                await asyncio.wait_for(socket.close(), _CLOSING_S)

    async def _keep_seat(self, remote: HttpClient, talk: ServerConnection) -> NoReturn:
        for event in (talk.has_menu, talk.is_timed):
            await asyncio.wait_for(event.wait(), TIMEOUT_S)
        await fetch_setting(remote, self.news)
        if self._wanted:
            await talk.take_seat(wanted := self._wanted, no_progress, _say)
            self._seated = wanted
            _say(f"Joined {self.link.host} again.")
        self.outage = ""
        if not self._joined.done():
            self._joined.set_result(None)
        await _until_one_fails(keep_setting(remote, self.news, talk.world_changed), self._fill_orders(talk))

    async def _fill_orders(self, talk: ServerConnection) -> NoReturn:
        while True:
            if (order := self._order) is None and self._seated is not self._wanted and self._wanted:
                await talk.take_seat(wanted := self._wanted, no_progress, _say)
                self._seated = wanted
            elif order is None:
                self._has_order.clear()
                await self._has_order.wait()
            else:
                await self._fill(talk, *order)

    async def _fill(self, talk: ServerConnection, entry: AircraftOffer, progress: Progress, done: Future[None]) -> None:
        """The former aircraft is reported meanwhile. The server drops those reports once it has changed the seat."""
        refusal = None
        try:
            await talk.take_seat(entry, progress, _say)
            self._wanted = self._seated = entry
        except UnreachableError:
            raise
        except HingelineError as error:
            self._seated, refusal = None, error  # the seat may have changed all the same
        if not done.done():
            self._order = None
            done.set_exception(refusal) if refusal else done.set_result(None)

    def _take_order(self, order: tuple[AircraftOffer, Progress, Future[None]]) -> None:
        if self._order:
            self._order[2].set_exception(HingelineError("Another aircraft was chosen meanwhile."))
        self._order = order
        self._has_order.set()
        if self.outage:
            self._settle_order()

    def _settle_order(self) -> None:
        """With no server to ask."""
        if order := self._order:
            self._order, self._wanted = None, order[0]
            order[2].set_result(None)

    async def _send_output(self, talk: ServerConnection) -> NoReturn:
        sent, followed_id = None, None
        while True:
            await self._has_output.wait()
            self._has_output.clear()
            if followed_id != self._followed_id:
                await talk.send(Follow(pilot_id=(followed_id := self._followed_id)))
            if (newest := self._report) and newest is not sent and newest[0] is self._seated:
                sent, report = newest, newest[1]
                time_s = report.time_s - self.news.timeline.lead_s
                await talk.send(
                    pack_frame([pack_report(report._replace(pilot_id=self.news.company.own_id, time_s=time_s))])
                )


async def _until_one_fails(*duties: Coroutine[Any, Any, NoReturn]) -> NoReturn:
    """The first that is named has the say, if several fail at once."""
    tasks = [asyncio.create_task(duty) for duty in duties]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.wait(tasks[:1], timeout=0.1)  # a write fails before the Goodbye behind it is read
        next(task for task in tasks if task.done()).result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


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
