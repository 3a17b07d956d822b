"""A recording, played to pages."""

import asyncio
import tempfile
from bisect import bisect_right
from dataclasses import dataclass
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

_MOST_MARKS = 300


@dataclass
class ReplayAircraft:
    name: str
    likeness: AircraftVisual
    flight_number: int
    piece: Segment
    stage: "ReplaySession"

    def moment(self) -> AircraftSample:
        return self.stage.timeline.moment(self.piece, self.stage.position_s)


class ReplaySession(Session[ReplayAircraft]):
    """`time_s` runs with the wall clock, whatever the speed; `position_s` is the place in the recording."""

    mode = "replay"

    def __init__(self, recording: Recording) -> None:
        self.recording, self.timeline = recording, Timeline(recording)
        firsts = [pieces[0] for pieces in recording.flights.values() if self._can_draw(pieces[0])]
        if not firsts:
            raise HingelineError(
                f"{recording.path} is damaged where it holds its aircraft. It can still be exported: add -o."
            )
        self._start_s = self.position_s = min(piece.label.start_s for piece in firsts)
        self.speed, self._cuts = 1.0, 0
        super().__init__(WorldVisual(self._world(), b""), {})
        self._cast(is_cut=True)

    def advance(self, elapsed_s: float) -> None:
        if not self.clients:  # so that none of it is missed
            return
        self.time_s += elapsed_s
        self.position_s = min(self.position_s + self.speed * elapsed_s, self.recording.duration_s)
        self.paused = self.position_s == self.recording.duration_s
        self._cast(is_cut=False)

    def join(self, client: Outbox, message: Join | None = None) -> None:
        super().join(client)
        events = self.timeline.events()
        marks = tuple(
            ReplayMark(time_s=e.time_s, kind=e.kind, pilot_id=e.pilot)
            for e in events[:: len(events) // _MOST_MARKS + 1]
        )
        name = printable(self.recording.path.stem)
        client.send(ReplayInfo(name=name, duration_s=self.recording.duration_s, marks=marks, note=self.recording.note))

    def receive(self, client: Outbox, request: Request) -> None:
        if client not in self.clients:
            return
        if isinstance(request, Seek):
            self._seek(request.position_s)
        elif isinstance(request, SetPlaybackSpeed):
            self.speed = request.speed
            self.send_snapshot()
        elif isinstance(request, Pause) and not request.paused and self.position_s == self.recording.duration_s:
            self.paused = False
            self._seek(0.0)
        else:
            super().receive(client, request)

    def file(self, url: str) -> bytes | None:
        return self.recording.file(url)

    def send_snapshot(self) -> None:
        super().send_snapshot()
        frame = encode(PlaybackState(position_s=self.position_s, speed=self.speed, paused=self.paused))
        for client in self.clients:
            client.offer(PlaybackState, frame)

    def _seek(self, position_s: float) -> None:
        self.position_s = min(max(position_s, self._start_s), self.recording.duration_s)
        self._cast(is_cut=True)

    def _cast(self, is_cut: bool) -> None:
        """Put on the stage whoever is there at this position."""
        if (world := self._world()) != self.scenery.info:
            self.change_scenery(WorldVisual(world, b""))
        before, self.pilots = self.pilots, {}
        for piece in filter(self._can_draw, self.timeline.pieces_at(self.position_s)):
            label, former = piece.label, before.get(piece.label.pilot)
            goes_on = former is not None and not is_cut and former.piece.label.flight == label.flight
            self._cuts += not goes_on
            number = former.flight_number if former and goes_on else self._cuts
            self.pilots[label.pilot] = ReplayAircraft(
                label.name, AircraftVisual(piece.aircraft, b""), number, piece, self
            )
        if _roll_call(before) == _roll_call(self.pilots):
            self.send_snapshot()
        else:
            self.send_roster()

    def _can_draw(self, piece: Segment) -> bool:
        return piece.aircraft.model.url in self.recording.files

    def _world(self) -> WorldInfo:
        """Flat and calm, as far as it was lost to damage."""
        if not (worlds := self.recording.worlds):
            return convert_with_defaults({}, WorldInfo)
        _, world = worlds[max(bisect_right(worlds, self.position_s, key=lambda entry: entry[0]) - 1, 0)]
        is_lost = world.terrain and world.terrain.url not in self.recording.files
        return structs.replace(world, terrain=None) if is_lost else world


def _roll_call(ghosts: dict[int, ReplayAircraft]) -> list[tuple[int, str, int]]:
    return [(pilot_id, ghost.name, ghost.piece.label.aircraft) for pilot_id, ghost in ghosts.items()]


_BLOCK_BYTES = 2**18


def export_route(recording: Recording, origin: GeodeticOrigin) -> web.RouteDef:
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
