"""Loads the aircraft that pages choose, on worker threads, and makes the start menu that answers them."""

import asyncio
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from aiohttp import web
from msgspec import structs

from hingeline.common.errors import HingelineError, UserMessage
from hingeline.dynamics.models.options import PhysicsOptions
from hingeline.estimate.options import Progress, no_progress
from hingeline.server.choice import AircraftChoice, UploadLimits, WindSetting
from hingeline.server.lobby.catalogue import AircraftSource, Catalogue
from hingeline.server.lobby.preparation import LoadedAircraft, UnsuitedPhysicsError, load_aircraft, prepare_aircraft
from hingeline.server.lobby.uploads import upload_route
from hingeline.server.protocol import ChoiceRefused, ChooseAircraft, LoadProgress, StartMenu
from hingeline.server.websocket import Outbox
from hingeline.simulation.world import World

_INTERNAL_ERROR = "Hingeline failed on this aircraft, which is a fault of its own. Its terminal has the details."

T = TypeVar("T")

Loader = Callable[[AircraftChoice, LoadedAircraft, Progress], LoadedAircraft]
"""Runs on a worker thread, and is given the choice and the pilot's present aircraft. See `Lobby.load`."""


class Lobby:
    """A part of a session. It knows each pilot's present aircraft, and leaves flying it to the session."""

    def __init__(
        self,
        world: World,
        given: AircraftSource | None = None,
        limits: UploadLimits | None = None,
        physics: PhysicsOptions | None = None,
    ) -> None:
        """`given` and `physics` are the file and the flight model that the command line named. Only a shared
        server gives `limits`.
        """
        self.world, self.wind, self.physics = world, WindSetting(), physics
        self.catalogue = Catalogue(given, limits or UploadLimits(), self.sources_in_use)
        self.loaded: dict[int, LoadedAircraft] = {}
        """By pilot id."""
        self._requested: dict[int, AircraftChoice] = {}
        self._jobs: JobQueue[LoadedAircraft] = JobQueue()
        self._is_private = limits is None
        self._page_jobs: JobQueue[bytes] = JobQueue()
        self._page_lock = asyncio.Lock()

    def close(self) -> None:
        """Remove what was uploaded."""
        self.catalogue.uploads.close()

    def routes(self) -> list[web.RouteDef]:
        """A shared server saves no pages, since each takes it seconds."""
        return [upload_route(self.catalogue.uploads), *[web.post("/page", self._send_page)] * self._is_private]

    def assign(self, pilot_id: int, loaded: LoadedAircraft) -> None:
        """Give a pilot an aircraft that is already loaded, in place of any that is loading."""
        self.cancel(pilot_id)
        self.loaded[pilot_id], self._requested[pilot_id] = loaded, loaded.choice
        self.catalogue.add_entry(loaded.choice.source, loaded.pilot.visual.info.name)

    def cancel(self, pilot_id: int) -> None:
        self._jobs.cancel(pilot_id)

    def remove(self, pilot_id: int) -> None:
        self.cancel(pilot_id)
        del self.loaded[pilot_id], self._requested[pilot_id]

    def choose(
        self,
        client: Outbox,
        pilot_id: int,
        request: ChooseAircraft,
        done: Callable[[LoadedAircraft | None], None],
        load: Loader | None = None,
    ) -> None:
        """Load a choice, telling the client of progress or of a refusal.

        `done` gets the pilot's aircraft, which may be the present one, or None after a refusal. It is not called if the
        choice is cancelled or a newer one overtakes it.
        """
        present = self.loaded[pilot_id]
        if request.choice == present.choice:
            self.assign(pilot_id, present)
            return done(present)

        def finish(outcome: LoadedAircraft | Exception) -> None:
            if isinstance(outcome, Exception):
                client.send(self._refusal(request, outcome))
                return done(None)
            self.assign(pilot_id, outcome)
            return done(outcome)

        self._requested[pilot_id] = request.choice
        upload = self.catalogue.uploads.kept.get(request.choice.source)
        job = Job(
            work=partial(load or self.load, request.choice, present),
            progress=lambda stage: client.send(LoadProgress(number=request.number, stage=stage)),
            finish=finish,
            lane="untrusted" if upload and upload.limits else "",  # a slow import must not delay a built-in
        )
        return self._jobs.submit(pilot_id, job)

    def load(self, choice: AircraftChoice, present: LoadedAircraft, progress: Progress) -> LoadedAircraft:
        """The usual `Loader`. A change of only the start or the flight model does not read the files again."""
        progress("Loading the aircraft")
        source = self.catalogue.source(choice.source)
        if (choice.source, choice.corrections) == (present.choice.source, present.choice.corrections):
            aircraft = present.pilot.simulation.aircraft
        else:
            aircraft = load_aircraft(source, choice.corrections, progress)
        return prepare_aircraft(choice, source, aircraft, self.world, self.physics, progress)

    def menu(self, pilot_id: int, number: int | None, opens: bool) -> StartMenu:
        loaded = self.loaded[pilot_id]
        notes = tuple(self.catalogue.word_for_page(loaded.choice.source, note) for note in loaded.summary.notes)
        return StartMenu(
            number=number,
            opens=opens,
            listings=self.catalogue.listings,
            choice=loaded.choice,
            findings=structs.replace(loaded.summary, notes=notes),
            wind=self.wind,
            limits=self.catalogue.uploads.limits,
            variant=self.physics.name if self.physics and self.physics.is_variant else "",
        )

    def sources_in_use(self) -> set[str]:
        choices = (*self._requested.values(), *(loaded.choice for loaded in self.loaded.values()))
        return {choice.source for choice in choices}

    async def _send_page(self, _request: web.Request) -> web.Response:
        """The only pilot's aircraft as `export --to web` writes it, or else the reason as text."""
        from hingeline.export.page import page_html

        async with self._page_lock:
            (loaded,) = self.loaded.values()
            aircraft, physics = loaded.pilot.simulation.aircraft, loaded.pilot.simulation.physics
            written: asyncio.Queue[bytes | Exception] = asyncio.Queue()
            job = Job(lambda _: page_html(aircraft, physics, loaded.summary.start), no_progress, written.put_nowait)
            self._page_jobs.submit(0, job)
            outcome = await written.get()
        if isinstance(outcome, Exception):
            return web.Response(status=422, text=self._reason(loaded.choice, outcome))
        return web.Response(body=outcome, content_type="application/octet-stream")

    def _reason(self, choice: AircraftChoice, error: Exception) -> str:
        if not isinstance(error, HingelineError):
            traceback.print_exception(error)
            return _INTERNAL_ERROR
        return self.catalogue.word_for_page(choice.source, UserMessage.of(error))

    def _refusal(self, request: ChooseAircraft, error: Exception) -> ChoiceRefused:
        offers = error.offers if isinstance(error, UnsuitedPhysicsError) else ()
        return ChoiceRefused(number=request.number, reason=self._reason(request.choice, error), offers=offers)


@dataclass(frozen=True, eq=False)
class Job(Generic[T]):
    """`work` runs on a thread. The callbacks run on the event loop, and stop once the job is replaced or cancelled."""

    work: Callable[[Progress], T]
    progress: Progress
    finish: Callable[[T | Exception], None]
    lane: str = ""
    """It waits only for the jobs of its own lane."""


class JobQueue(Generic[T]):
    """Runs one job at a time in each lane, and keeps only the newest job of each pilot."""

    def __init__(self) -> None:
        self._jobs: dict[int, Job[T]] = {}
        self._busy_lanes: set[str] = set()

    def submit(self, pilot_id: int, job: Job[T]) -> None:
        self.cancel(pilot_id)
        self._jobs[pilot_id] = job
        if job.lane in self._busy_lanes:
            job.progress("Finishing what was asked before")
        else:
            self._start_next(job.lane)

    def cancel(self, pilot_id: int) -> None:
        self._jobs.pop(pilot_id, None)

    def _start_next(self, lane: str) -> None:
        self._busy_lanes.discard(lane)
        if waiting := next(((key, job) for key, job in self._jobs.items() if job.lane == lane), None):
            self._busy_lanes.add(lane)
            arguments = (asyncio.get_running_loop(), *waiting)
            threading.Thread(target=self._work, args=arguments, daemon=True).start()  # so that Ctrl-C need not wait

    def _work(self, loop: asyncio.AbstractEventLoop, pilot_id: int, job: Job[T]) -> None:
        def on_loop(action: Callable[[], None]) -> None:
            with suppress(RuntimeError):  # the server has stopped
                loop.call_soon_threadsafe(action)

        def next_stage(stage: str) -> None:
            if self._jobs.get(pilot_id) is not job:
                raise _JobCancelledError
            on_loop(lambda: job.progress(stage) if self._jobs.get(pilot_id) is job else None)

        outcome: T | Exception
        try:
            outcome = job.work(next_stage)
        except Exception as error:
            outcome = error
        on_loop(lambda: self._finish(pilot_id, job, outcome))

    def _finish(self, pilot_id: int, job: Job[T], outcome: T | Exception) -> None:
        is_wanted = self._jobs.get(pilot_id) is job
        if is_wanted:
            self.cancel(pilot_id)
        self._start_next(job.lane)
        if is_wanted:
            job.finish(outcome)


class _JobCancelledError(Exception):
    pass
