"""The session of `hingeline fly`: one pilot, whose aircraft the server simulates."""

from functools import partial

from aiohttp import web

from hingeline.aircraft.aircraft import Aircraft
from hingeline.dynamics.models.options import PhysicsOptions
from hingeline.estimate.options import ModelOptions
from hingeline.scene.world_visual import world_visual
from hingeline.server.choice import StartPlace, WindSetting
from hingeline.server.lobby.catalogue import GIVEN, AircraftSource
from hingeline.server.lobby.lobby import Lobby
from hingeline.server.lobby.preparation import LoadedAircraft, choice_for, prepare_aircraft
from hingeline.server.pilot import FixedStepClock, Pilot
from hingeline.server.protocol import (
    ChooseAircraft,
    ControlInput,
    Join,
    PilotState,
    Request,
    Restart,
    SetAutopilot,
    SetWind,
    Welcome,
)
from hingeline.server.session import Session
from hingeline.server.websocket import Outbox
from hingeline.simulation.panel_loads import PanelLoads
from hingeline.simulation.world import World

OWN_ID = 0
"""The id of the pilot at the page."""
FLOWN_ELSEWHERE = "This aircraft is now flown from another page. Reload to take it back."


class LocalSession(Session):
    """One page flies at a time. With a `lobby`, it also chooses the aircraft and the wind."""

    mode = "fly"

    def __init__(self, pilot: Pilot, lobby: Lobby | None = None, opens_menu: bool = False) -> None:
        self.world, self.lobby = pilot.simulation.world, lobby
        super().__init__(world_visual(self.world))
        self.rights = ("pause", "wind") if lobby else ("pause",)
        self.paused = self._opens_menu = opens_menu
        self._pilots, self._steps = {OWN_ID: pilot}, FixedStepClock()
        self._has_flown = False

    @property
    def pilots(self) -> dict[int, Pilot]:
        return self._pilots

    def routes(self) -> list[web.RouteDef]:
        return self.lobby.routes() if self.lobby else []

    def close(self) -> None:
        if self.lobby:
            self.lobby.close()

    def advance(self, elapsed_s: float) -> None:
        self._has_flown = True
        if steps := self._steps.take(elapsed_s):
            self.time_s = self._steps.time_s
            for pilot in self.pilots.values():
                pilot.step(steps)
            self.send_snapshot()

    def set_pilot(self, pilot_id: int, pilot: Pilot) -> None:
        """Add or replace an aircraft. It restarts, so that it is trimmed for the present wind."""
        if former := self.pilots.get(pilot_id):
            pilot.name, pilot.flight_number = former.name, former.flight_number
        pilot.restart()
        self.pilots[pilot_id], self._has_flown = pilot, False
        self.broadcast(self.roster())
        self.send_snapshot()

    def join(self, client: Outbox, message: Join | None = None) -> None:
        """The newest page takes over, so that a reload carries on with the flight."""
        for other in list(self.clients):
            self.dismiss(other, FLOWN_ELSEWHERE)
        self.welcome(client, Welcome(mode="fly", pilot_id=OWN_ID, rights=self.rights, viewer_build=self.viewer_build))
        if self.lobby:
            client.send(self.lobby.menu(OWN_ID, None, self._opens_menu))

    def leave(self, client: Outbox) -> None:
        if client in self.clients:
            self.pilots[OWN_ID].hold_until_input()
            if self.lobby:
                self.lobby.cancel(OWN_ID)
        super().leave(client)

    def receive(self, client: Outbox, request: Request) -> None:
        pilot = self.pilots[OWN_ID]
        match request:
            case ControlInput():
                pilot.take_input(request)
            case SetAutopilot():
                pilot.set_autopilot(request)
                self.send_snapshot()
            case Restart():
                pilot.restart()
                self.send_snapshot()
            case ChooseAircraft() if self.lobby:
                self.lobby.choose(client, OWN_ID, request, partial(self._on_loaded, self.lobby, client, request.number))
            case SetWind() if self.lobby and "wind" in self.rights:
                self._set_wind(self.lobby, request.wind)
            case _:
                super().receive(client, request)
                self._opens_menu &= self.paused

    def pilot_state(self, pilot_id: int) -> PilotState:
        return self.pilots[pilot_id].state(pilot_id)

    def panel_loads(self, pilot_id: int) -> PanelLoads | None:
        return self.pilots[pilot_id].simulation.panel_loads()

    def _set_wind(self, lobby: Lobby, wind: WindSetting) -> None:
        lobby.wind = wind
        wind.apply_to(self.world)
        self.change_world(world_visual(self.world))
        if not self._has_flown:  # it was trimmed for the former wind
            self.pilots[OWN_ID].restart()
        self.send_snapshot()

    def _on_loaded(self, lobby: Lobby, client: Outbox, number: int, loaded: LoadedAircraft | None) -> None:
        if loaded:
            if loaded.pilot is not self.pilots[OWN_ID]:
                self.set_pilot(OWN_ID, loaded.pilot)
            client.send(lobby.menu(OWN_ID, number, self._opens_menu))


def open_local_session(
    source: AircraftSource,
    aircraft: Aircraft,
    world: World,
    options: ModelOptions,
    physics: PhysicsOptions | None = None,
    start: StartPlace | None = None,
    opens_menu: bool = False,
) -> LocalSession:
    """The session that a command line asks for. `aircraft` was loaded from `source` with `options`."""
    choice = choice_for(source.typed, options, physics, start)
    first = prepare_aircraft(choice, source, aircraft, world, physics)
    lobby = Lobby(world, source if choice.source == GIVEN else None, physics=physics)
    lobby.assign(OWN_ID, first)
    return LocalSession(first.pilot, lobby, opens_menu)
