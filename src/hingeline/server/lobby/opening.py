"""The lobby that a command line asks for."""

import msgspec

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.file import builtin_names
from hingeline.estimate.options import ModelOptions
from hingeline.server.choice import AircraftChoice, ModelCorrections, StartPlace
from hingeline.server.lobby.catalogue import GIVEN
from hingeline.server.lobby.lobby import Lobby
from hingeline.server.lobby.making import make_pilot
from hingeline.server.lobby.sources import AircraftSource
from hingeline.simulation.world import World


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
