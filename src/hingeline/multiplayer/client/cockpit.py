"""The room of `hingeline fly --join`: one aircraft that is flown here, among others that a server tells of."""

from collections.abc import Mapping
from contextlib import suppress
from weakref import WeakKeyDictionary

from msgspec import structs

from hingeline.estimate.options import Progress
from hingeline.multiplayer.client.entry import AircraftOffer, offer_aircraft
from hingeline.multiplayer.client.flight import OwnerFlight
from hingeline.multiplayer.client.news import ServerState
from hingeline.multiplayer.client.owner import OwnerClient
from hingeline.multiplayer.client.passing import OWN_ID, PeerRelay
from hingeline.multiplayer.client.picks import ChoiceStore
from hingeline.multiplayer.replication.packing import StateReport
from hingeline.scene.world_visual import world_visual
from hingeline.server import protocol
from hingeline.server.choice import AircraftChoice
from hingeline.server.lobby.lobby import Lobby
from hingeline.server.lobby.making import LoadedAircraft
from hingeline.server.lobby.sources import AircraftSource
from hingeline.server.outbox import Outbox
from hingeline.server.pilot import Pilot
from hingeline.server.stage import SessionAircraft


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
