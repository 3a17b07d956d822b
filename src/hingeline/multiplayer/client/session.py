"""The session of `hingeline fly --join`: one aircraft that is simulated here, among those that a server reports.

It is made of an `OwnerFlight`, which reports to the server, a `PeerRelay`, which passes the others on to the page,
and a `Lobby`.
"""

import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from weakref import WeakKeyDictionary

from aiohttp import web
from msgspec import structs

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.file import builtin_names
from hingeline.dynamics.models.choose import nearest_model
from hingeline.dynamics.models.options import PhysicsOptions
from hingeline.estimate.options import Progress
from hingeline.multiplayer.client.http import ServerLink
from hingeline.multiplayer.client.offer import AircraftOffer, offer_aircraft
from hingeline.multiplayer.client.owner import OwnerClient, OwnerFlight
from hingeline.multiplayer.client.server_state import ServerState
from hingeline.multiplayer.client.storage import ChoiceStore
from hingeline.multiplayer.dead_reckoning import RemoteAircraft
from hingeline.multiplayer.packing import StateReport, pack_frame, pack_report
from hingeline.record.writer import RecordedPilot
from hingeline.scene.aircraft_visual import AircraftVisual
from hingeline.scene.world_visual import world_visual
from hingeline.server import protocol
from hingeline.server.choice import AircraftChoice
from hingeline.server.lobby.catalogue import GIVEN, AircraftSource, uploaded_source
from hingeline.server.lobby.lobby import Lobby
from hingeline.server.lobby.preparation import VARIANT, LoadedAircraft, load_aircraft, prepare_aircraft
from hingeline.server.local import FLOWN_ELSEWHERE, OWN_ID
from hingeline.server.pilot import Pilot
from hingeline.server.session import Clock, Session
from hingeline.server.websocket import Outbox
from hingeline.simulation.panel_loads import PanelLoads
from hingeline.simulation.world import World


class OwnerPilot(Pilot):
    """Flies the simulation of `template`, from the spawn point that the server has given."""

    waits_for_input = False

    def __init__(self, template: Pilot, server: ServerState) -> None:
        self._server = server
        super().__init__(template.simulation, template.start, template=template)

    def _reset_simulation(self) -> None:
        super()._reset_simulation()
        self.simulation.state.position_ned[0, :2] += self._server.spawn_ne_m  # the ground is level under every one


class JoinedSession(Session):
    """`paused` means that the pilot is on the start page, hidden from the others. A flight cannot be paused."""

    mode = "fly"
    rights = ()

    def __init__(
        self, owner: OwnerClient, lobby: Lobby, offer: AircraftOffer, opens_menu: bool, choices: ChoiceStore
    ) -> None:
        """`owner` has taken its seat with `offer`, which is of the lobby's present aircraft."""
        first = lobby.loaded[OWN_ID]
        self.world, self.lobby, self._owner, self._choices = lobby.world, lobby, owner, choices
        self._flight, self._peers = OwnerFlight(owner, first.pilot.simulation, offer), PeerRelay(owner.server)
        self._flight.update_world()
        super().__init__(world_visual(self.world))
        self._offers: WeakKeyDictionary[LoadedAircraft, AircraftOffer] = WeakKeyDictionary({first: offer})
        self.pilot, self.paused, self._notice = OwnerPilot(first.pilot, owner.server), opens_menu, ""
        self._follow_server()

    @property
    def pilots(self) -> dict[int, Pilot]:
        return {OWN_ID: self.pilot}

    def recorded_pilots(self) -> Mapping[int, RecordedPilot]:
        return {**({} if self.paused else self.pilots), **self._peers.aircraft_at(self.time_s)}

    def routes(self) -> list[web.RouteDef]:
        return self.lobby.routes()

    def close(self) -> None:
        self._owner.close()
        self.lobby.close()

    async def run(self, clock: Clock) -> None:
        async for elapsed_s in clock:  # the others fly on while this pilot is on the start page
            self.advance(elapsed_s)

    def now_s(self) -> float:
        return self._owner.server.clock.now_s()

    def advance(self, elapsed_s: float) -> None:
        """Up to the server's present time, whatever `elapsed_s` is."""
        self._follow_server()
        flight = self._flight
        if self.paused:
            self.time_s = max(self.time_s, self.now_s())
        elif steps := flight.steps_behind():
            self.pilot.step(steps)
            flight.time_s += steps * flight.sim.dt
            flight.report_if_due()
            self.time_s = max(self.time_s, flight.time_s)
        else:
            return
        self.send_snapshot()

    def file(self, url: str) -> bytes | None:
        return super().file(url) or self._peers.model(url)

    def roster(self) -> protocol.Roster:
        return protocol.Roster(pilots=(*super().roster().pilots, *self._peers.listed.values()))

    def pilot_state(self, pilot_id: int) -> protocol.PilotState:
        return self.pilot.state(pilot_id)

    def panel_loads(self, pilot_id: int) -> PanelLoads | None:
        return self.pilot.simulation.panel_loads()

    def join(self, client: Outbox, message: protocol.Join | None = None) -> None:
        for other in list(self.clients):
            self.dismiss(other, FLOWN_ELSEWHERE)
        self.welcome(
            client, protocol.Welcome(mode="fly", pilot_id=OWN_ID, viewer_build=self.viewer_build, is_shared=True)
        )
        client.send(protocol.Notice(text=self._notice))
        client.send(self.lobby.menu(OWN_ID, None, self.paused))

    def leave(self, client: Outbox) -> None:
        if client in self.clients:
            self.pilot.hold_until_input()
            self.lobby.cancel(OWN_ID)
            self._reassert_aircraft()
        super().leave(client)

    def receive(self, client: Outbox, request: protocol.Request) -> None:
        match request:
            case protocol.ControlInput():
                self.pilot.take_input(request)
            case protocol.SetAutopilot():
                self.pilot.set_autopilot(request)
                self.send_snapshot()
            case protocol.Restart():
                self._flight.restart()
                self.pilot.restart()
            case protocol.Pause():
                self.paused &= request.paused
            case protocol.Follow():
                self._owner.follow(self._peers.server_id(request.pilot_id))
            case protocol.ChooseAircraft():
                self.lobby.choose(client, OWN_ID, request, partial(self._on_loaded, client, request.number), self._load)
            case _:
                super().receive(client, request)

    def _follow_server(self) -> None:
        """Take up what the network thread has learned since the last tick."""
        if self._flight.update_world():
            self.change_world(world_visual(self.world))
        if menu := self._owner.server.menu:
            self.lobby.wind = menu.wind
        if self._flight.take_handover(reopens_throttle=True):
            self.pilot.flight_number += 1  # so that the page does not interpolate the jump, and takes up the levers
            self.pilot.hold_until_input()
            self.paused = False
        if (notice := _connection_notice(self._owner)) != self._notice:
            self._notice = notice
            self.broadcast(protocol.Notice(text=notice))
        messages, frame = self._peers.changes()
        if (name := self._peers.own_name) and name != self.pilot.name:
            self.pilot.name = name
            self.broadcast(self.roster())
        for client in self.clients:
            for message in messages:
                client.send(message)
            if frame:
                client.offer(StateReport, frame)

    def _load(self, choice: AircraftChoice, present: LoadedAircraft, progress: Progress) -> LoadedAircraft:
        """Load it here, and then have the server load it too."""
        loaded = self.lobby.load(choice, present, progress)
        self._offers[loaded] = offer = _offer_of(loaded)

        def relay_progress(stage: str) -> None:
            with suppress(Exception):  # it raises once the choice has been overtaken
                progress(stage)

        progress("Asking the server")
        if not self._owner.failure:
            self._owner.choose(offer, relay_progress)
            self._choices.save(offer)
        return loaded

    def _on_loaded(self, client: Outbox, number: int, loaded: LoadedAircraft | None) -> None:
        if loaded and loaded.pilot.simulation is not self._flight.sim:
            self._flight.sim, self._flight.offer = loaded.pilot.simulation, self._offers[loaded]
            self._flight.restart()
            former, self.pilot, self.paused = self.pilot, OwnerPilot(loaded.pilot, self._owner.server), True
            self.pilot.name, self.pilot.flight_number = former.name, former.flight_number + 1
            self.broadcast(self.roster())
            self.send_snapshot()
        if loaded:
            client.send(self.lobby.menu(OWN_ID, number, self.paused))
        self._reassert_aircraft()

    def _reassert_aircraft(self) -> None:
        """The server may have been asked for an aircraft that was then given up."""
        self._owner.choose(self._flight.offer, waits=False)


class PeerRelay:
    """Passes the other pilots on to the page. There the own pilot is always `OWN_ID`, so two ids are swapped."""

    def __init__(self, server: ServerState) -> None:
        self._server, self._peers = server, server.peers
        self.listed: dict[int, protocol.PilotInfo] = {}
        """The pilots whose models have been downloaded, by the page's ids."""
        self._visuals: dict[int, AircraftVisual] = {}
        self._sent: dict[int, StateReport] = {}
        # The versions that were last passed on. `PeerTable` replaces its members, so identity shows a change.
        self._roster: dict[int, protocol.PilotInfo] = {}
        self._models: dict[str, bytes] = {}
        self._statuses: tuple[protocol.PilotStatus, ...] = ()

    @property
    def own_name(self) -> str:
        own = self._peers.roster.get(self._peers.own_id)
        return own.name if own else ""

    def server_id(self, page_id: int | None) -> int | None:
        return self._swap(page_id) if page_id is not None and page_id in self.listed else None

    def model(self, url: str) -> bytes | None:
        return next((each.glb for each in self._visuals.values() if each.info.model.url == url), None)

    def changes(self) -> tuple[list[protocol.Message], bytes]:
        """Since the last call: the messages, and a frame of the new reports if there are any."""
        peers = self._peers = self._server.peers
        messages = self._update_roster()
        if peers.statuses is not self._statuses:
            self._statuses = peers.statuses
            swapped = (structs.replace(each, pilot_id=self._swap(each.pilot_id)) for each in self._statuses)
            messages.append(protocol.PilotStatusList(pilots=tuple(swapped)))
        records = []
        for pilot, report in peers.reporting():
            key = self._swap(pilot.pilot_id)
            if key in self.listed and report is not self._sent.get(key) and self._roster.get(pilot.pilot_id) is pilot:
                self._sent[key] = report
                records.append(pack_report(report._replace(pilot_id=key)))
        return messages, pack_frame(records) if records else b""

    def aircraft_at(self, time_s: float) -> dict[int, RemoteAircraft]:
        return {
            key: RemoteAircraft(self.listed[key].name, self._visuals[key], report.flight_number, report, time_s)
            for key, report in self._sent.items()
        }

    def _update_roster(self) -> list[protocol.Message]:
        roster, models = self._peers.roster, self._peers.models
        if roster is self._roster and models is self._models:
            return []
        self._roster, self._models, former = roster, models, self.listed
        self.listed = {
            self._swap(key): structs.replace(pilot, pilot_id=self._swap(key))
            for key, pilot in roster.items()
            if key != self._peers.own_id and pilot.aircraft.model.url in models
        }
        same = {key for key in self.listed.keys() & former.keys() if self.listed[key].aircraft == former[key].aircraft}
        self._sent = {key: report for key, report in self._sent.items() if key in same}
        self._visuals = {
            key: self._visuals[key] if key in same else AircraftVisual(pilot.aircraft, models[pilot.aircraft.model.url])
            for key, pilot in self.listed.items()
        }
        removed = [protocol.PilotRemoved(pilot_id=key) for key in former.keys() - self.listed.keys()]
        added = [protocol.PilotAdded(pilot=pilot) for key, pilot in self.listed.items() if pilot != former.get(key)]
        return [*removed, *added]

    def _swap(self, pilot_id: int) -> int:
        own_id = self._peers.own_id
        return OWN_ID if pilot_id == own_id else own_id if pilot_id == OWN_ID else pilot_id


def open_joined_session(
    link: ServerLink,
    name: str,
    source: AircraftSource,
    aircraft: Aircraft,
    choice: AircraftChoice,
    opens_menu: bool,
    physics: PhysicsOptions | None = None,
) -> JoinedSession:
    """The session that a command line asks for. It trims before it joins, so that a kept flight resumes at once."""
    loaded = prepare_aircraft(choice, source, aircraft, world := World(), physics)
    offer = _offer_of(loaded)
    choices, owner = ChoiceStore(link, name, offer.choice), OwnerClient(link, name, downloads_models=True)
    try:
        lobby = Lobby(world, source if choice.source == GIVEN else None, physics=physics)
        lobby.assign(OWN_ID, loaded)
        seated = owner.server.menu.choice if owner.server.menu else offer.choice
        if owner.server.handover and seated != offer.choice and (kept := _kept_source(seated, choices, opens_menu)):
            if kept.upload:
                lobby.catalogue.uploads.kept[seated.source] = kept.upload
                lobby.catalogue.uploads.renew(seated.source)
            if choice.physics == VARIANT and seated.physics == offer.choice.physics:
                seated = structs.replace(seated, physics=VARIANT)
            loaded = prepare_aircraft(seated, kept, load_aircraft(kept, seated.corrections), world, physics)
            lobby.assign(OWN_ID, loaded)
            offer = _offer_of(loaded)
        say_once = cache(partial(print, "Waiting for the server to load the aircraft.", file=sys.stderr, flush=True))
        owner.choose(offer, lambda _: say_once())
        return JoinedSession(owner, lobby, offer, opens_menu, choices)
    except BaseException:
        owner.close()
        raise


def _kept_source(seated: AircraftChoice, choices: ChoiceStore, opens_menu: bool) -> AircraftSource | None:
    """The aircraft that the server still has in the seat, unless this is a new command that names its own."""
    upload = choices.find(seated.source)
    if seated.source in builtin_names():
        return AircraftSource(seated.source, seated.source) if upload or opens_menu else None
    return uploaded_source(upload) if upload and upload.files else None


def _offer_of(loaded: LoadedAircraft) -> AircraftOffer:
    choice, sim = loaded.choice, loaded.pilot.simulation
    if choice.physics == VARIANT:
        choice = structs.replace(choice, physics=nearest_model(sim.physics))
    return offer_aircraft(choice, sim.aircraft, loaded.pilot.visual.info)


def _connection_notice(owner: OwnerClient) -> str:
    if owner.failure:
        return f"You are flying alone. {owner.failure}"
    return "The server cannot be reached. You fly on until it is back." if owner.outage else ""
