"""A room whose pilots choose their aircraft, and the wind, from the page."""

import asyncio
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import msgspec
from msgspec import structs
from numba.core import event

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.file import builtin_names
from hingeline.common.errors import HingelineError, UserMessage
from hingeline.estimate.options import ModelOptions, Progress
from hingeline.scene.world_visual import world_visual
from hingeline.server.choice import AircraftChoice, ModelCorrections, StartPlace, UploadLimits, WindSetting
from hingeline.server.lobby.catalogue import GIVEN, Catalogue
from hingeline.server.lobby.preparation import LoadedAircraft, NoAeroplaneError, load_aircraft, make_pilot
from hingeline.server.lobby.sources import AircraftSource
from hingeline.server.local import LocalSession
from hingeline.server.protocol import (
    ChoiceRefused,
    ChooseAircraft,
    Join,
    LoadProgress,
    Permission,
    Request,
    SetWind,
    StartMenu,
)
from hingeline.server.websocket import Outbox
from hingeline.simulation.world import World

COMPILING = "Compiling the flight model. This takes about 20 s, the first time for each one"

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Job(Generic[T]):
    """Only `work` runs off the loop. Nothing more is heard of a job once it has been replaced or cancelled."""

    work: Callable[[Progress], T]
    progress: Progress
    finish: Callable[[T | Exception], None]
    lane: str = ""
    """It waits only for the jobs of its own lane."""


class _UnwantedError(Exception):
    pass


class _CompileWatch(event.Listener):  # type: ignore[misc]
    """Calls back once, if the thread that made it has to compile."""

    def __init__(self, started: Callable[[], None]) -> None:
        self._started, self._thread = started, threading.current_thread()
        self._has_told = False

    def on_start(self, _event: event.Event) -> None:
        if threading.current_thread() is self._thread and not self._has_told:
            self._has_told = True
            self._started()

    def on_end(self, _event: event.Event) -> None:
        pass


class JobQueue(Generic[T]):
    def __init__(self) -> None:
        self._jobs: dict[int, Job[T]] = {}
        self._busy_lanes: set[str] = set()

    def submit(self, seat: int, job: Job[T]) -> None:
        self.cancel(seat)
        self._jobs[seat] = job
        if job.lane in self._busy_lanes:
            job.progress("Finishing what was asked before")
        else:
            self._start_next(job.lane)

    def cancel(self, seat: int) -> None:
        self._jobs.pop(seat, None)

    def _start_next(self, lane: str) -> None:
        self._busy_lanes.discard(lane)
        if waiting := next(((seat, job) for seat, job in self._jobs.items() if job.lane == lane), None):
            self._busy_lanes.add(lane)
            arguments = (asyncio.get_running_loop(), *waiting)
            threading.Thread(target=self._work, args=arguments, daemon=True).start()  # Ctrl-C need not wait

    def _work(self, loop: asyncio.AbstractEventLoop, seat: int, job: Job[T]) -> None:
        def on_loop(action: Callable[[], None]) -> None:
            with suppress(RuntimeError):  # the server has stopped
                loop.call_soon_threadsafe(action)

        def tell(stage: str) -> None:
            on_loop(lambda: job.progress(stage) if self._jobs.get(seat) is job else None)

        def next_stage(stage: str) -> None:
            if self._jobs.get(seat) is not job:
                raise _UnwantedError
            tell(stage)

        outcome: T | Exception
        try:
            with event.install_listener("numba:compile", _CompileWatch(lambda: tell(COMPILING))):
                outcome = job.work(next_stage)
        except Exception as error:
            outcome = error
        on_loop(lambda: self._finish(seat, job, outcome))

    def _finish(self, seat: int, job: Job[T], outcome: T | Exception) -> None:
        is_wanted = self._jobs.get(seat) is job
        if is_wanted:
            self.cancel(seat)
        self._start_next(job.lane)
        if is_wanted:
            job.finish(outcome)


_UNEXPECTED = "Hingeline failed on this aircraft, which is a fault of its own. Its terminal has the details."


class Lobby(LocalSession):
    """`close` removes what was uploaded."""

    rights: tuple[Permission, ...] = ("pause", "wind")

    def __init__(
        self,
        first: LoadedAircraft,
        given: AircraftSource | None = None,
        opens_menu: bool = False,
        limits: UploadLimits | None = None,
    ) -> None:
        super().__init__([first.pilot])
        self.paused = self._opens_menu = opens_menu
        self.catalogue = Catalogue(given, limits or UploadLimits(), self._sources_in_use)
        self.catalogue.enter(first.choice.source, first.pilot.likeness.info.name)
        self._workshop: JobQueue[LoadedAircraft] = JobQueue()
        self.wind = WindSetting()
        self._made, self._wanted = {0: first}, {0: first.choice}
        self._unflown = {0}

    def close(self) -> None:
        self.catalogue.uploads.close()

    def advance(self, elapsed_s: float) -> None:
        self._unflown.clear()
        super().advance(elapsed_s)

    def join(self, client: Outbox, message: Join | None = None, pilot_id: int = 0) -> None:
        super().join(client, message, pilot_id)
        self._send_menu(client, pilot_id)

    def leave(self, client: Outbox) -> None:
        if (seat := self.clients.get(client)) is not None:
            self._workshop.cancel(seat)
        super().leave(client)

    def receive(self, client: Outbox, request: Request) -> None:
        if (seat := self.clients.get(client)) is None:
            return
        if isinstance(request, ChooseAircraft):
            self._choose(client, seat, request)
        elif isinstance(request, SetWind) and "wind" in self.rights:
            self._blow(client, request.wind)
        else:
            super().receive(client, request)
            self._opens_menu &= self.paused

    def _blow(self, client: Outbox, wind: WindSetting) -> None:
        self.wind = wind
        wind.blow_in(self.world)
        self.change_scenery(world_visual(self.world))
        for seat in self._unflown:  # they were trimmed for other air
            self.pilots[seat].restart()
        self.send_snapshot()
        for other, its_seat in self.clients.items():
            if other is not client and its_seat is not None:
                self._send_menu(other, its_seat)

    def _choose(self, client: Outbox, seat: int, request: ChooseAircraft) -> None:
        self._wanted[seat] = request.choice
        if request.choice == self._made[seat].choice:
            self._workshop.cancel(seat)
            self._send_menu(client, seat, request.number)
            return
        upload = self.catalogue.uploads.kept.get(request.choice.source)
        job = Job(
            work=partial(self._make, request.choice, self._made[seat]),
            progress=lambda stage: client.send(LoadProgress(number=request.number, stage=stage)),
            finish=partial(self._finish, client, seat, request),
            lane="strangers' models" if upload and upload.limits else "",
        )
        self._workshop.submit(seat, job)

    def _make(self, choice: AircraftChoice, former: LoadedAircraft, progress: Progress) -> LoadedAircraft:
        """Off the loop."""
        progress("Loading the aircraft")
        source = self.catalogue.source(choice.source)
        is_same = (choice.source, choice.corrections) == (former.choice.source, former.choice.corrections)
        aircraft = former.pilot.simulation.aircraft if is_same else load_aircraft(source, choice.corrections, progress)
        progress("Trimming it for flight")
        return make_pilot(choice, source, aircraft, self.world)

    def _finish(self, client: Outbox, seat: int, request: ChooseAircraft, outcome: LoadedAircraft | Exception) -> None:
        key = request.choice.source
        if isinstance(outcome, LoadedAircraft):
            self._made[seat] = outcome
            self._unflown.add(seat)
            self.catalogue.enter(key, outcome.pilot.likeness.info.name)
            self.seat(seat, outcome.pilot)
            self._send_menu(client, seat, request.number)
        elif isinstance(outcome, HingelineError):
            offers = outcome.offers if isinstance(outcome, NoAeroplaneError) else ()
            reason = self.catalogue.reworded(key, UserMessage.of(outcome))
            client.send(ChoiceRefused(number=request.number, reason=reason, offers=offers))
        else:
            traceback.print_exception(outcome)
            client.send(ChoiceRefused(number=request.number, reason=_UNEXPECTED))

    def _send_menu(self, client: Outbox, seat: int, number: int | None = None) -> None:
        client.send(self._menu(seat, number))

    def _menu(self, seat: int, number: int | None) -> StartMenu:
        made = self._made[seat]
        notes = tuple(self.catalogue.reworded(made.choice.source, note) for note in made.findings.notes)
        return StartMenu(
            number=number,
            opens=self._opens_menu,
            listings=self.catalogue.listings,
            choice=made.choice,
            findings=structs.replace(made.findings, notes=notes),
            wind=self.wind,
            limits=self.catalogue.uploads.limits,
        )

    def _unseat(self, seat: int) -> None:
        self._workshop.cancel(seat)
        del self.pilots[seat], self._made[seat], self._wanted[seat]

    def _sources_in_use(self) -> set[str]:
        return {choice.source for choice in (*self._wanted.values(), *(made.choice for made in self._made.values()))}


def open_local_session(
    source: AircraftSource,
    aircraft: Aircraft,
    world: World,
    options: ModelOptions,
    physics: str | None = None,
    start: StartPlace | None = None,
    opens_menu: bool = False,
) -> Lobby:
    """`aircraft` is what `source` and `options` have loaded as."""
    choice = choice_for(source.typed, options, physics, start)
    return Lobby(make_pilot(choice, source, aircraft, world), source if choice.source == GIVEN else None, opens_menu)


def choice_for(
    typed: str, options: ModelOptions, physics: str | None = None, start: StartPlace | None = None
) -> AircraftChoice:
    stated = {"forward": options.forward, "up": options.up, "span_m": options.span, "mass_kg": options.mass}
    return AircraftChoice(
        source=typed.lower() if typed.lower() in builtin_names() else GIVEN,
        corrections=msgspec.convert(stated | {"engine": options.engine}, ModelCorrections),
        physics=physics and physics.lower(),
        start=start,
    )
