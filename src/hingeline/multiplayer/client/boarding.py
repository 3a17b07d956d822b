"""The cockpit that `hingeline fly --join` asks for."""

import sys
from functools import cache, partial

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.file import builtin_names
from hingeline.multiplayer.client.cockpit import JoinedSession, offer_of
from hingeline.multiplayer.client.link import ServerLink
from hingeline.multiplayer.client.owner import OwnerClient
from hingeline.multiplayer.client.picks import ChoiceStore
from hingeline.server.choice import AircraftChoice
from hingeline.server.lobby.catalogue import GIVEN
from hingeline.server.lobby.making import load_aircraft, make_pilot
from hingeline.server.lobby.sources import AircraftSource, uploaded_source
from hingeline.simulation.world import World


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
