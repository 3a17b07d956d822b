"""The sky that a command line asks for."""

from collections.abc import Callable

from hingeline.multiplayer.host.sky import Sky
from hingeline.server.choice import AircraftChoice, WindSetting
from hingeline.server.lobby.making import Made, aircraft_for, make_pilot
from hingeline.server.lobby.sources import Source, builtin_listings
from hingeline.simulation.landscape import landscape
from hingeline.simulation.world import World


def open_sky(wind: WindSetting, most_pilots: int, say: Callable[[str], object]) -> Sky:
    """With every built-in ready, and so the flight models that most pilots will ask for."""
    wind.blow_in(world := World(terrain=landscape()))
    builtins = [made_builtin(AircraftChoice(source=listing.source), world) for listing in builtin_listings()]
    sky = Sky(builtins[0], wind, most_pilots, say=say)
    for made in builtins:
        sky.remember(made)
    return sky


def made_builtin(choice: AircraftChoice, world: World) -> Made:
    source = Source(choice.source, choice.source)
    return make_pilot(choice, source, aircraft_for(source, choice.corrections), world)
