"""The cockpit that `hingeline fly --join` asks for."""

import sys
from functools import cache, partial

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.file import builtin_names
from hingeline.multiplayer.client.cockpit import Cockpit, entry_of
from hingeline.multiplayer.client.link import Link
from hingeline.multiplayer.client.owner import Owner
from hingeline.multiplayer.client.picks import Picks
from hingeline.server.choice import AircraftChoice
from hingeline.server.lobby.catalogue import GIVEN
from hingeline.server.lobby.making import aircraft_for, make_pilot
from hingeline.server.lobby.sources import Source, uploaded_source
from hingeline.simulation.world import World


def open_cockpit(
    link: Link, name: str, source: Source, aircraft: Aircraft, choice: AircraftChoice, opens_menu: bool
) -> Cockpit:
    """The aircraft is made ready first, so that a seat which is taken back is flown at once."""
    made = make_pilot(choice, source, aircraft, world := World())
    entry = entry_of(made)
    picks, picked = Picks(link, name, entry.choice), None
    owner = Owner(link, name, draws=True)
    try:
        seated = owner.news.menu.choice if owner.news.menu else entry.choice
        if owner.news.handover and seated != entry.choice and (picked := _picked(seated, picks, opens_menu)):
            made = make_pilot(seated, picked, aircraft_for(picked, seated.corrections), world)
            entry = entry_of(made)
        say_once = cache(partial(print, "Waiting for the server to load the aircraft.", file=sys.stderr, flush=True))
        owner.choose(entry, lambda _: say_once())
        cockpit = Cockpit(owner, made, entry, source if choice.source == GIVEN else None, opens_menu, picks)
        if picked and picked.upload:
            cockpit.catalogue.uploads.kept[seated.source] = picked.upload
            cockpit.catalogue.uploads.renew(seated.source)
        if picked and choice.source == GIVEN:
            cockpit.catalogue.enter(GIVEN, aircraft.name)
        return cockpit
    except BaseException:
        owner.close()
        raise


def _picked(seated: AircraftChoice, picks: Picks, opens_menu: bool) -> Source | None:
    """The aircraft in the seat, unless this command is another one that names an aircraft of its own."""
    kept = picks.kept(seated.source)
    if seated.source in builtin_names():
        return Source(seated.source, seated.source) if kept or opens_menu else None
    return uploaded_source(kept) if kept and kept.files else None
