"""The sky that a command line asks for."""

from collections.abc import Callable

from hingeline.multiplayer.host.sky import MultiplayerSession
from hingeline.server.choice import AircraftChoice, WindSetting
from hingeline.server.lobby.making import LoadedAircraft, load_aircraft, make_pilot
from hingeline.server.lobby.sources import AircraftSource, builtin_entries
from hingeline.simulation.landscape import landscape
from hingeline.simulation.world import World


def open_multiplayer_session(wind: WindSetting, most_pilots: int, say: Callable[[str], object]) -> MultiplayerSession:
    """With every built-in ready, and so the flight models that most pilots will ask for."""
    wind.blow_in(world := World(terrain=landscape()))
    builtins = [load_builtin(AircraftChoice(source=listing.source), world) for listing in builtin_entries()]
    sky = MultiplayerSession(builtins[0], wind, most_pilots, say=say)
    for made in builtins:
        sky.remember(made)
    return sky


def load_builtin(choice: AircraftChoice, world: World) -> LoadedAircraft:
    source = AircraftSource(choice.source, choice.source)
    return make_pilot(choice, source, load_aircraft(source, choice.corrections), world)
