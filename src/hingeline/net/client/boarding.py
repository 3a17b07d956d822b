"""The cockpit that `hingeline fly --join` asks for."""

import sys
from functools import cache, partial

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.file import builtin_names
from hingeline.flight.world import World
from hingeline.net.client.cockpit import Cockpit, entry_of
from hingeline.net.client.link import Link
from hingeline.net.client.owner import Owner
from hingeline.net.lobby.catalogue import GIVEN
from hingeline.net.lobby.choice import Choice
from hingeline.net.lobby.making import aircraft_for, make_pilot
from hingeline.net.lobby.sources import Source


def open_cockpit(
    link: Link, name: str, source: Source, aircraft: Aircraft, choice: Choice, opens_menu: bool
) -> Cockpit:
    """The aircraft is made ready first, so that a seat which is taken back is flown at once."""
    made = make_pilot(choice, source, aircraft, world := World())
    entry = entry_of(made)
    owner = Owner(link, name, draws=True)
    try:
        seated = owner.news.menu.choice if owner.news.menu else entry.choice
        if opens_menu and owner.news.handover and seated != entry.choice and seated.source in builtin_names():
            source = Source(seated.source, seated.source)  # it was picked on the start page
            made = make_pilot(seated, source, aircraft_for(source, seated.corrections), world)
            entry = entry_of(made)
        say_once = cache(partial(print, "Waiting for the server to load the aircraft.", file=sys.stderr, flush=True))
        owner.choose(entry, lambda _: say_once())
        return Cockpit(owner, made, entry, source if made.choice.source == GIVEN else None, opens_menu)
    except BaseException:
        owner.close()
        raise
