"""The session of `hingeline replay`: a recording played to pages, and the route for its exports."""

import asyncio
import tempfile
from bisect import bisect_right
from dataclasses import dataclass
from itertools import count
from typing import BinaryIO, cast

from aiohttp import web
from msgspec import structs

from hingeline.common.errors import HingelineError
from hingeline.common.text import printable
from hingeline.record.acmi import GeodeticOrigin
from hingeline.record.columns import convert_with_defaults
from hingeline.record.export import export
from hingeline.record.recording import Recording, Segment
from hingeline.record.timeline import Timeline
from hingeline.scene.aircraft_visual import AircraftVisual
from hingeline.scene.sample import AircraftSample
from hingeline.scene.world_visual import WorldInfo, WorldVisual
from hingeline.server.protocol import (
    Join,
    Pause,
    PlaybackState,
    ReplayInfo,
    ReplayMark,
    Request,
    Seek,
    SetPlaybackSpeed,
    encode,
)
from hingeline.server.session import Session
from hingeline.server.websocket import Outbox

_MAX_MARKS = 300

_BLOCK_BYTES = 2**18


@dataclass
class ReplayAircraft:
    name: str
    visual: AircraftVisual
    flight_number: int
    """Changes at each seek too, so that a page does not interpolate across one."""
    segment: Segment
    session: "ReplaySession"

    def sample(self) -> AircraftSample:
        return self.session.timeline.sample_at(self.segment, self.session.position_s)


class ReplaySession(Session):
    """`time_s` follows the wall clock at any speed. `position_s` is the time in the recording."""

    mode = "replay"

    def __init__(self, recording: Recording) -> None:
        self.recording, self.timeline = recording, Timeline(recording)
        firsts = [segments[0] for segments in recording.flights.values() if self._has_model(segments[0])]
        if not firsts:
            raise HingelineError(
                f"{recording.path} is damaged where it holds its aircraft. It can still be exported: add -o."
            )
        self._start_s = self.position_s = min(segment.label.start_s for segment in firsts)
        self.speed, self._flight_numbers = 1.0, count(1)
        self._pilots: dict[int, ReplayAircraft] = {}
        super().__init__(WorldVisual(self._world(), b""))
        self._show_position(has_jumped=True)

    @property
    def pilots(self) -> dict[int, ReplayAircraft]:
        return self._pilots

    def advance(self, elapsed_s: float) -> None:
        if not self.clients:  # so that none of it is missed
            return
        self.time_s += elapsed_s
        self.position_s = min(self.position_s + self.speed * elapsed_s, self.recording.duration_s)
        self.paused = self.position_s == self.recording.duration_s
        self._show_position(has_jumped=False)

    def join(self, client: Outbox, message: Join | None = None) -> None:
        super().join(client)
        events = self.timeline.events()
        marks = tuple(
            ReplayMark(time_s=event.time_s, kind=event.kind, pilot_id=event.pilot)
            for event in events[:: len(events) // _MAX_MARKS + 1]
        )
        name = printable(self.recording.path.stem)
        client.send(ReplayInfo(name=name, duration_s=self.recording.duration_s, marks=marks, note=self.recording.note))

    def receive(self, client: Outbox, request: Request) -> None:
        match request:
            case Seek():
                self._seek(request.position_s)
            case SetPlaybackSpeed():
                self.speed = request.speed
                self.send_snapshot()
            case Pause(paused=False) if self.position_s == self.recording.duration_s:
                self.paused = False
                self._seek(0.0)
            case _:
                super().receive(client, request)

    def file(self, url: str) -> bytes | None:
        return self.recording.file(url)

    def panel_loads(self, pilot_id: int) -> str:
        return "A recording holds no panel forces."

    def send_snapshot(self) -> None:
        super().send_snapshot()
        frame = encode(PlaybackState(position_s=self.position_s, speed=self.speed, paused=self.paused))
        for client in self.clients:
            client.offer(PlaybackState, frame)

    def _seek(self, position_s: float) -> None:
        self.position_s = min(max(position_s, self._start_s), self.recording.duration_s)
        self._show_position(has_jumped=True)

    def _show_position(self, has_jumped: bool) -> None:
        """Bring the world and the roster up to `position_s`, and send a snapshot."""
        if (world := self._world()) != self.world_visual.info:
            self.change_world(WorldVisual(world, b""))
        before, self._pilots = self._pilots, {}
        for segment in filter(self._has_model, self.timeline.segments_at(self.position_s)):
            label, former = segment.label, before.get(segment.label.pilot)
            if former and not has_jumped and former.segment.label.flight == label.flight:
                number = former.flight_number
            else:
                number = next(self._flight_numbers)
            visual = AircraftVisual(segment.aircraft, b"")
            self._pilots[label.pilot] = ReplayAircraft(label.name, visual, number, segment, self)
        if _roster_key(before) != _roster_key(self._pilots):
            self.broadcast(self.roster())
        self.send_snapshot()

    def _has_model(self, segment: Segment) -> bool:
        return segment.aircraft.model.url in self.recording.files

    def _world(self) -> WorldInfo:
        """What damage to the file has lost is flat and calm."""
        if not (worlds := self.recording.worlds):
            return convert_with_defaults({}, WorldInfo)
        _, world = worlds[max(bisect_right(worlds, self.position_s, key=lambda entry: entry[0]) - 1, 0)]
        is_lost = world.terrain and world.terrain.url not in self.recording.files
        return structs.replace(world, terrain=None) if is_lost else world


def _roster_key(pilots: dict[int, ReplayAircraft]) -> list[tuple[int, str, int]]:
    return [(pilot_id, pilot.name, pilot.segment.label.aircraft) for pilot_id, pilot in pilots.items()]


def export_route(recording: Recording, origin: GeodeticOrigin) -> web.RouteDef:
    """For the download buttons of the replay bar."""

    async def send_export(request: web.Request) -> web.StreamResponse:
        with tempfile.TemporaryFile() as draft:
            try:
                await asyncio.to_thread(export, recording, cast(BinaryIO, draft), request.match_info["ending"], origin)
            except HingelineError as error:
                raise web.HTTPUnprocessableEntity(text=str(error)) from None
            response = web.StreamResponse(headers={"Content-Disposition": "attachment"})
            response.content_type, response.content_length = "application/octet-stream", draft.tell()
            await response.prepare(request)
            draft.seek(0)
            while block := draft.read(_BLOCK_BYTES):
                await response.write(block)
        return response

    return web.get(r"/export/flight{ending:\.csv|\.zip\.acmi}", send_export)
