"""Guests and owners of a bare sky, with no sockets between."""

import copy
import json

from msgspec import structs

from hingeline.multiplayer.host.session import TICK_S
from hingeline.multiplayer.packing import StateReport, pack_frame, pack_report, unpack_frame
from hingeline.scene.sampler import sample_aircraft
from hingeline.server.protocol import VERSION, ChooseAircraft, Join, Pause, PilotAdded, PilotRemoved, Roster, Welcome
from tests.support.lobbies import Listener
from tests.support.sky import pattern


class Peer(Listener):
    def __init__(self, sky, name="", **joining):
        super().__init__()
        self.sky, self.frames, self.texts = sky, [], []
        sky.join(self, Join(version=VERSION, name=name, **joining))
        if welcomes := self.all_of(Welcome):
            self.welcome, self.id = welcomes[0], welcomes[0].pilot_id

    def offer(self, kind, frame):
        (self.frames if isinstance(frame, bytes) else self.texts).append(frame)

    def say(self, request):
        self.sky.receive(self, request)

    def choose(self, name, start=None):
        self.sky.cache_aircraft(made := pattern(name, start=start))
        self.say(ChooseAircraft(number=1, choice=made.choice))

    def last(self, kind):
        return next(each for each in map(json.loads, reversed(self.texts)) if each["type"] == kind)

    @property
    def seen(self):
        """The reports in its last frame."""
        return {report.pilot_id: report for report in unpack_frame(self.frames[-1])}

    @property
    def roster(self):
        pilots = {}
        for message in self.heard:
            if isinstance(message, Roster):
                pilots = {pilot.pilot_id: pilot for pilot in message.pilots}
            elif isinstance(message, PilotAdded):
                pilots[message.pilot.pilot_id] = message.pilot
            elif isinstance(message, PilotRemoved):
                del pilots[message.pilot_id]
        return pilots


def guest(sky, name="", aircraft="trainer", start=None):
    """One who has pressed Fly."""
    peer = Peer(sky, name)
    peer.choose(aircraft, start)
    peer.say(Pause(paused=False))
    return peer


class Owner(Peer):
    def __init__(self, sky, name="", aircraft="trainer", ticket="", **reset):
        super().__init__(sky, name, is_owner=True, ticket=ticket)
        self.choose(aircraft)
        self.sim, self.flight_number = copy.copy(pattern(aircraft).pilot.simulation), 1
        self.sim.reset(**reset)

    def report(self, **changes):
        """`changes` are to the report or to its moment."""
        own = {name: changes.pop(name) for name in StateReport._fields if name in changes}
        report = StateReport(
            self.id, self.flight_number, self.sky.now_s(), structs.replace(sample_aircraft(self.sim), **changes)
        )
        return report._replace(**own)

    def send_report(self, report=None):
        """Whether it was taken."""
        record = pack_report(report or self.report())
        self.sky.receive_frame(self, pack_frame([record]))
        return self.id in self.sky.seats and self.sky.seats[self.id].record == record


def fly(sky, seconds, *owners):
    """The owners simulate and report each tick, and are believed."""
    for _ in range(round(seconds / TICK_S)):
        sky.advance(TICK_S)
        for owner in owners:
            owner.sim.advance(TICK_S)
            assert owner.send_report()
