"""The other pilots, as an owner passes them on to its own page."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from weakref import WeakKeyDictionary

from msgspec import structs

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.file import builtin_names
from hingeline.estimate.options import Progress
from hingeline.multiplayer.client.http import ServerLink
from hingeline.multiplayer.client.offer import AircraftOffer, offer_aircraft
from hingeline.multiplayer.client.owner import OwnerClient, OwnerFlight
from hingeline.multiplayer.client.server_state import ServerState
from hingeline.multiplayer.client.storage import ChoiceStore
from hingeline.multiplayer.dead_reckoning import RemoteAircraft
from hingeline.multiplayer.packing import StateReport, pack_frame, pack_report
from hingeline.scene.aircraft_visual import AircraftVisual
from hingeline.scene.world_visual import world_visual
from hingeline.server import protocol
from hingeline.server.choice import AircraftChoice
from hingeline.server.lobby.catalogue import GIVEN
from hingeline.server.lobby.lobby import Lobby
from hingeline.server.lobby.preparation import LoadedAircraft, load_aircraft, make_pilot
from hingeline.server.lobby.sources import AircraftSource, uploaded_source
from hingeline.server.pilot import Pilot
from hingeline.server.protocol import Message, PilotAdded, PilotInfo, PilotRemoved, PilotStatus, PilotStatusList
from hingeline.server.session import SessionAircraft
from hingeline.server.websocket import Outbox
from hingeline.simulation.world import World

OWN_ID = 0


class PeerRelay:
    """To the page its own pilot is always `OWN_ID`, whatever seat the server gives, so those two ids are swapped."""

    def __init__(self, news: ServerState) -> None:
        self._news, self._company = news, news.company
        self.listed: dict[int, PilotInfo] = {}
        """Those whose models have come, by the page's ids."""
        self._likenesses: dict[int, AircraftVisual] = {}
        self._sent: dict[int, StateReport] = {}
        self._roster: dict[int, PilotInfo] | None = None
        self._models: dict[str, bytes] | None = None
        self._attendance: tuple[PilotStatus, ...] = ()

    @property
    def own_name(self) -> str:
        own = self._company.roster.get(self._company.own_id)
        return own.name if own else ""

    def servers_id(self, page_id: int | None) -> int | None:
        return self._swapped(page_id) if page_id is not None and page_id in self.listed else None

    def model(self, url: str) -> bytes | None:
        return next((each.glb for each in self._likenesses.values() if each.info.model.url == url), None)

    def changes(self) -> tuple[list[Message], bytes]:
        """Since the last call: messages, and a frame of the new reports if there are any."""
        company = self._company = self._news.company
        messages = self._relist()
        if company.attendance is not self._attendance:
            self._attendance = company.attendance
            swapped = (structs.replace(each, pilot_id=self._swapped(each.pilot_id)) for each in self._attendance)
            messages.append(PilotStatusList(pilots=tuple(swapped)))
        reports = {self._swapped(pilot.pilot_id): (pilot, report) for pilot, report in company.in_sight()}
        records = []
        for key, (pilot, report) in reports.items():
            if key in self.listed and report is not self._sent.get(key) and self._is_listed_as(key, pilot):
                self._sent[key] = report
                records.append(pack_report(report._replace(pilot_id=key)))
        return messages, pack_frame(records) if records else b""

    def seen(self, time_s: float) -> dict[int, RemoteAircraft]:
        return {
            key: RemoteAircraft(self.listed[key].name, self._likenesses[key], report.flight_number, report, time_s)
            for key, report in self._sent.items()
        }

    def _is_listed_as(self, key: int, pilot: PilotInfo) -> bool:
        return self._roster is not None and self._roster.get(self._swapped(key)) is pilot

    def _relist(self) -> list[Message]:
        company = self._company
        roster, models = company.roster, company.models
        if roster is self._roster and models is self._models:
            return []
        self._roster, self._models, former = roster, models, self.listed
        self.listed = {
            self._swapped(key): structs.replace(pilot, pilot_id=self._swapped(key))
            for key, pilot in roster.items()
            if key != company.own_id and pilot.aircraft.model.url in models
        }
        same = {key for key in self.listed.keys() & former.keys() if self.listed[key].aircraft == former[key].aircraft}
        self._sent = {key: report for key, report in self._sent.items() if key in same}
        self._likenesses = {
            key: self._likenesses[key]
            if key in same
            else AircraftVisual(pilot.aircraft, models[pilot.aircraft.model.url])
            for key, pilot in self.listed.items()
        }
        gone = [PilotRemoved(pilot_id=key) for key in former.keys() - self.listed.keys()]
        return [*gone, *(PilotAdded(pilot=pilot) for key, pilot in self.listed.items() if pilot != former.get(key))]

    def _swapped(self, pilot_id: int) -> int:
        own_id = self._company.own_id
        return OWN_ID if pilot_id == own_id else own_id if pilot_id == OWN_ID else pilot_id


class OwnerPilot(Pilot):
    def __init__(self, pilot: Pilot, news: ServerState) -> None:
        self._news = news
        super().__init__(pilot.simulation, pilot.start, like=pilot)

    def _set_out(self) -> None:
        super()._set_out()
        self.simulation.state.position_ned[0, :2] += self._news.berth_ne_m  # the ground is level under every berth

    def _is_flown(self) -> bool:
        return True


def offer_of(made: LoadedAircraft) -> AircraftOffer:
    return offer_aircraft(made.choice, made.pilot.simulation.aircraft, made.pilot.likeness.info)


class JoinedSession(Lobby):
    """`paused` is a wait on the start page, unseen by the others, before a flight. Nothing pauses one."""

    rights = ()

    def __init__(
        self,
        owner: OwnerClient,
        first: LoadedAircraft,
        entry: AircraftOffer,
        given: AircraftSource | None,
        opens_menu: bool,
        picks: ChoiceStore,
    ) -> None:
        """`owner` has taken its seat with `entry`, which is that of `first`."""
        self._owner, self._passing, self._picks = owner, PeerRelay(owner.news), picks
        self._flight = OwnerFlight(owner, first.pilot.simulation, entry)
        self._flight.furnish()
        super().__init__(first, given, opens_menu)
        self._entries: WeakKeyDictionary[LoadedAircraft, AircraftOffer] = WeakKeyDictionary({first: entry})
        self.pilots[OWN_ID] = OwnerPilot(first.pilot, owner.news)
        self._notice, self._is_waiting, self.paused = "", opens_menu, False
        self._take_news()

    def close(self) -> None:
        self._owner.close()
        super().close()

    def now_s(self) -> float:
        return self._owner.news.timeline.now_s()

    def advance(self, elapsed_s: float) -> None:
        """The server's clock says how far."""
        self._take_news()
        flight = self._flight
        if self._is_waiting:
            self.time_s = max(self.time_s, self.now_s())
        elif steps := flight.steps_behind():
            self.pilots[OWN_ID].step(steps)
            flight.time_s += steps * flight.sim.dt
            flight.report_if_due()
            self.time_s = max(self.time_s, flight.time_s)
        else:
            return
        self.send_snapshot()

    def seat(self, pilot_id: int, pilot: Pilot) -> None:
        self._flight.sim, self._flight.entry = pilot.simulation, self._entries[self._made[pilot_id]]
        self._flight.restart()
        self._is_waiting = self._opens_menu = True
        super().seat(pilot_id, OwnerPilot(pilot, self._owner.news))

    def leave(self, client: Outbox) -> None:
        if client in self.clients:
            self._keep_present_aircraft()
        super().leave(client)

    def receive(self, client: Outbox, request: protocol.Request) -> None:
        if client not in self.clients:
            return
        if isinstance(request, protocol.Pause):
            self._is_waiting = self._opens_menu = self._is_waiting and request.paused
        elif isinstance(request, protocol.Follow):
            self._owner.follow(self._passing.servers_id(request.pilot_id))
        elif isinstance(request, protocol.Restart):
            self._flight.restart()
            self.pilots[OWN_ID].restart()
        elif isinstance(
            request, protocol.ControlInput | protocol.SetAutopilot | protocol.ChooseAircraft | protocol.RequestForces
        ):
            opens_menu = self._opens_menu
            super().receive(client, request)
            self._opens_menu = opens_menu

    def send_snapshot(self) -> None:
        self.paused = self._is_waiting
        super().send_snapshot()
        self.paused = False

    def file(self, url: str) -> bytes | None:
        return super().file(url) or self._passing.model(url)

    def in_view(self) -> Mapping[int, SessionAircraft]:
        return {**({} if self._is_waiting else self.pilots), **self._passing.seen(self.time_s)}

    def _take_news(self) -> None:
        owner, own = self._owner, self.pilots[OWN_ID]
        if self._flight.furnish():
            self.change_scenery(world_visual(self.world))
        if menu := owner.news.menu:
            self.wind = menu.wind
        if self._flight.take_handover(reopens_throttle=True):
            own.flight_number += 1  # so that the page draws no streak, and takes up the levers
            own.wait_for_page()
            self._is_waiting = self._opens_menu = False
        if (notice := _notice_of(owner)) != self._notice:
            self._notice = notice
            self.send_to_all(protocol.Notice(text=notice))
        messages, frame = self._passing.changes()
        if (name := self._passing.own_name) and name != own.name:
            own.name = name
            self.send_to_all(self._roster())
        for client in self.clients:
            for message in messages:
                client.send(message)
            if frame:
                client.offer(StateReport, frame)

    def _admit(self, client: Outbox, pilot_id: int | None) -> None:
        self.clients[client] = pilot_id
        client.send(protocol.Welcome(mode=self.mode, pilot_id=pilot_id, viewer_build=self.viewer_build, is_shared=True))
        client.send(protocol.WorldUpdate(world=self.scenery.info))
        client.send(self._roster())
        client.send(protocol.Notice(text=self._notice))
        self.send_snapshot()

    def _roster(self) -> protocol.Roster:
        return structs.replace(roster := super()._roster(), pilots=(*roster.pilots, *self._passing.listed.values()))

    def _choose(self, client: Outbox, seat: int, request: protocol.ChooseAircraft) -> None:
        if request.choice == self._made[seat].choice:
            self._keep_present_aircraft()
        super()._choose(client, seat, request)

    def _make(self, choice: AircraftChoice, former: LoadedAircraft, progress: Progress) -> LoadedAircraft:
        made = super()._make(choice, former, progress)
        self._entries[made] = entry = offer_of(made)

        def tell(stage: str) -> None:
            with suppress(Exception):  # it raises once the choice has been overtaken
                progress(stage)

        progress("Asking the server")
        if not self._owner.failure:
            self._owner.choose(entry, tell)
            self._picks.keep(entry)
        return made

    def _finish(
        self, client: Outbox, seat: int, request: protocol.ChooseAircraft, outcome: LoadedAircraft | Exception
    ) -> None:
        super()._finish(client, seat, request, outcome)
        self._keep_present_aircraft()

    def _keep_present_aircraft(self) -> None:
        """The server may have been asked for one that was then given up."""
        self._owner.choose(self._flight.entry, waits=False)


def _notice_of(owner: OwnerClient) -> str:
    if owner.failure:
        return f"You are flying alone. {owner.failure}"
    return "The server cannot be reached. You fly on until it is back." if owner.outage else ""


def open_joined_session(
    link: ServerLink, name: str, source: AircraftSource, aircraft: Aircraft, choice: AircraftChoice, opens_menu: bool
) -> JoinedSession:
    """The aircraft is made ready first, so that a seat which is taken back is flown at once."""
    made = make_pilot(choice, source, aircraft, world := World())
    entry = offer_of(made)
    picks, picked = ChoiceStore(link, name, entry.choice), None
    owner = OwnerClient(link, name, draws=True)
    try:
        seated = owner.news.menu.choice if owner.news.menu else entry.choice
        if owner.news.handover and seated != entry.choice and (picked := _picked(seated, picks, opens_menu)):
            made = make_pilot(seated, picked, load_aircraft(picked, seated.corrections), world)
            entry = offer_of(made)
        say_once = cache(partial(print, "Waiting for the server to load the aircraft.", file=sys.stderr, flush=True))
        owner.choose(entry, lambda _: say_once())
        cockpit = JoinedSession(owner, made, entry, source if choice.source == GIVEN else None, opens_menu, picks)
        if picked and picked.upload:
            cockpit.catalogue.uploads.kept[seated.source] = picked.upload
            cockpit.catalogue.uploads.renew(seated.source)
        if picked and choice.source == GIVEN:
            cockpit.catalogue.enter(GIVEN, aircraft.name)
        return cockpit
    except BaseException:
        owner.close()
        raise


def _picked(seated: AircraftChoice, picks: ChoiceStore, opens_menu: bool) -> AircraftSource | None:
    """The aircraft in the seat, unless this command is another one that names an aircraft of its own."""
    kept = picks.kept(seated.source)
    if seated.source in builtin_names():
        return AircraftSource(seated.source, seated.source) if kept or opens_menu else None
    return uploaded_source(kept) if kept and kept.files else None
