"""A lobby with many seats: who comes and goes, in which aircraft, and what the others are told of it."""

import itertools
import secrets
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable
from itertools import count
from weakref import WeakValueDictionary

from msgspec import structs

from hingeline.estimate.options import Progress
from hingeline.multiplayer.host.aircraft import ServerAircraft, radius_m
from hingeline.multiplayer.host.seat import Seat
from hingeline.multiplayer.host.spawn import free_spawn_point
from hingeline.server.choice import SHARED_UPLOADS, AircraftChoice, CatalogueEntry, UploadLimits, WindSetting
from hingeline.server.lobby.lobby import Lobby
from hingeline.server.lobby.preparation import LoadedAircraft
from hingeline.server.pilot import Pilot
from hingeline.server.protocol import (
    ChooseAircraft,
    Goodbye,
    Join,
    PilotAdded,
    PilotInfo,
    PilotRemoved,
    Roster,
    StartMenu,
    Welcome,
    WorldUpdate,
)
from hingeline.server.websocket import Outbox

MAX_NAME_LENGTH = 32
_MOST_MARKS = 3
"""On one letter. A taller stack would spill over its neighbours' lines."""
_BLANKS = "\u115f\u1160\u2800\u3164\uffa0"  # letters and symbols that draw nothing


def clean_name(name: str) -> str:
    """With no control, direction or invisible characters, and single spaces."""
    kept, marks = [], 0
    for character in unicodedata.normalize("NFC", name):
        category = unicodedata.category(character)
        if character.isspace() or character in _BLANKS:
            kept.append(" ")
            marks = _MOST_MARKS
        elif category[0] == "M":
            if kept and (marks := marks + 1) <= _MOST_MARKS:
                kept.append(character)
        elif category not in ("Cc", "Cf", "Cs", "Co"):
            kept.append(character)
            marks = 0
    return " ".join("".join(kept).split())[:MAX_NAME_LENGTH].rstrip()


def unique_name(wanted: str, taken: Iterable[str]) -> str:
    name, folded = clean_name(wanted) or "Pilot", set(map(_folded, taken))
    numbered = (f"{name[: MAX_NAME_LENGTH - 1 - len(str(number))]} {number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if _folded(each) not in folded)


def is_same_name(one: str, other: str) -> bool:
    return _folded(one) == _folded(other)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


DEFAULT_MAX_PILOTS = 64
SEAT_KEPT_S = 60.0
"""How long a seat waits for its pilot to come back."""
_IDS = 2**16
_OWNER_RADIUS_M = 20.0
"""An owner is told its berth before it has chosen an aircraft."""


class Seating(Lobby):
    rights = ()

    def __init__(
        self,
        first: LoadedAircraft,
        wind: WindSetting,
        most_pilots: int,
        limits: UploadLimits | None,
        say: Callable[[str], object],
    ) -> None:
        super().__init__(first, limits=limits or SHARED_UPLOADS)
        self._unseat(0)
        self.wind, self.most_pilots, self._say = wind, most_pilots, say
        self.seats: dict[int, Seat] = {}
        self._first = first
        self._ids = (number % _IDS for number in count())
        self._patterns: WeakValueDictionary[AircraftChoice, LoadedAircraft] = WeakValueDictionary({first.choice: first})
        self._recent_builtins: deque[LoadedAircraft] = deque(maxlen=32)

    def remember(self, made: LoadedAircraft) -> None:
        """The same choice is then met at once: for as long as anyone flies it, or longer for a built-in."""
        self._patterns[made.choice] = made
        if made.choice.source not in self.catalogue.uploads.kept and made not in self._recent_builtins:
            self._recent_builtins.append(made)

    def join(self, client: Outbox, message: Join | None = None, pilot_id: int = 0) -> None:
        message = message or Join(version=0)
        spares = (seat for seat in map(self._holder_of, message.spare_tickets) if seat and not seat.client)
        if seat := self._holder_of(message.ticket) or next((each for each in spares if not each.is_owner), None):
            if seat.client:
                self.dismiss(seat.client, "This aircraft is now flown from somewhere else.")
            self._say(f"{seat.pilot.name} is back.")
        elif (seat := self._new_seat(message)) is None:
            client.send(Goodbye(reason=f"The sky is full: all of its seats ({self.most_pilots}) are taken. Try later."))
            return
        seat.client, seat.is_owner, self.clients[client] = client, message.is_owner, seat.pilot_id
        welcome = Welcome(
            mode=self.mode,
            pilot_id=seat.pilot_id,
            viewer_build=self.viewer_build,
            is_shared=True,
            ticket=seat.ticket,
            berth_ne_m=seat.pilot.berth[:2],
        )
        client.send(welcome)
        client.send(WorldUpdate(world=self.scenery.info))
        client.send(Roster(pilots=tuple(_info(each) for each in self.seats.values() if each.is_listed or each is seat)))
        self._send_menu(client, seat.pilot_id)

    def leave(self, client: Outbox) -> None:
        seat = self._seat_of(client)
        super().leave(client)
        if seat:
            seat.client, seat.left_s, seat.ping_s, seat.followed_id = None, self.time_s, None, None
            self._say(f"{seat.pilot.name} has left. The seat is kept for {SEAT_KEPT_S:g} s.")

    def seat(self, pilot_id: int, pilot: Pilot) -> None:
        """`pilot` serves as a pattern."""
        seat, made = self.seats[pilot_id], self._made[pilot_id]
        self.remember(made)
        former, radius = seat.pilot, max(radius_m(pilot), _OWNER_RADIUS_M * seat.is_owner)
        others = [each.pilot.berth for each in self.seats.values() if each is not seat]
        seat.pilot = self.pilots[pilot_id] = ServerAircraft(pilot, free_spawn_point(radius, others, former.berth))
        seat.pilot.name, seat.pilot.flight_number = former.name, former.flight_number + 1
        seat.sources = {made.choice.source} | (seat.sources & self.catalogue.uploads.kept.keys())
        seat.wait()
        self._unlist(seat)
        if seat.client:
            seat.client.send(PilotAdded(pilot=_info(seat)))

    def _update_rosters(self, seat: Seat) -> None:
        """An arrival is large and goes to all, so one pilot may cause only so many."""
        is_new = not (seat.is_waiting or seat.is_listed)
        if not (is_new or seat.wanted_name is not None) or not seat.news.take():
            return
        if seat.wanted_name is not None:
            former, seat.pilot.name = seat.pilot.name, self._name_for(seat.wanted_name, seat)
            seat.wanted_name = None
            if seat.pilot.name != former:
                self._say(f"{former} is now {seat.pilot.name}.")
        seat.is_listed = not seat.is_waiting
        if seat.is_listed:
            self.send_to_all(PilotAdded(pilot=_info(seat)))
        elif seat.client:
            seat.client.send(PilotAdded(pilot=_info(seat)))

    def _unlist(self, seat: Seat) -> None:
        if seat.is_listed:
            seat.is_listed = False
            for client in self.clients.keys() - {seat.client}:
                client.send(PilotRemoved(pilot_id=seat.pilot_id))

    def _remove(self, seat: Seat) -> None:
        self._unlist(seat)
        self._unseat(seat.pilot_id)
        del self.seats[seat.pilot_id]
        self._say(f"{seat.pilot.name} is gone.")

    def _seat_of(self, client: Outbox) -> Seat | None:
        pilot_id = self.clients.get(client)
        return None if pilot_id is None else self.seats[pilot_id]

    def _holder_of(self, ticket: str) -> Seat | None:
        given = ticket.encode(errors="replace")
        return next((seat for seat in self.seats.values() if secrets.compare_digest(seat.ticket.encode(), given)), None)

    def _new_seat(self, message: Join) -> Seat | None:
        if len(self.seats) >= self.most_pilots:
            if not (vacant := [seat for seat in self.seats.values() if seat.client is None]):
                return None
            self._remove(min(vacant, key=lambda seat: (not seat.is_waiting, seat.left_s)))
        pilot_id = next(number for number in self._ids if number not in self.seats)
        slot = min(set(range(self.most_pilots)) - {seat.slot for seat in self.seats.values()})
        radius = _OWNER_RADIUS_M if message.is_owner else radius_m(self._first.pilot)
        pilot = ServerAircraft(
            self._first.pilot, free_spawn_point(radius, [seat.pilot.berth for seat in self.seats.values()])
        )
        pilot.name = self._name_for(message.name)
        self.pilots[pilot_id], self._made[pilot_id], self._wanted[pilot_id] = pilot, self._first, self._first.choice
        self.seats[pilot_id] = Seat(pilot_id, slot, pilot, self.now_s)
        self._say(f"{pilot.name} has joined, as {'an owner' if message.is_owner else 'a guest'}.")
        return self.seats[pilot_id]

    def _name_for(self, wanted: str, seat: Seat | None = None) -> str:
        """A namesake who has left gives way, since that is most likely the same person."""
        others = [each for each in self.seats.values() if each is not seat]
        name = unique_name(wanted, (each.pilot.name for each in others if each.client))
        for other in others:
            if is_same_name(other.pilot.name, name):
                other.pilot.name = unique_name(name, [name, *(each.pilot.name for each in others)])
                other.wanted_name = other.pilot.name  # so that the rosters are told
        return name

    def _choose(self, client: Outbox, seat: int, request: ChooseAircraft) -> None:
        made = self._patterns.get(request.choice)
        if made is None or made is self._made[seat]:
            super()._choose(client, seat, request)
        else:
            self._workshop.cancel(seat)
            self._wanted[seat] = request.choice
            self._finish(client, seat, request, made)

    def _make(self, choice: AircraftChoice, former: LoadedAircraft, progress: Progress) -> LoadedAircraft:
        """Off the loop. Another seat's job may have made the same while this one waited."""
        made = self._patterns[choice] = self._patterns.get(choice) or super()._make(choice, former, progress)
        return made

    def _menu(self, seat: int, number: int | None) -> StartMenu:
        own, uploads = self.seats[seat], self.catalogue.uploads.kept
        listings: tuple[CatalogueEntry, ...] = tuple(
            each for each in self.catalogue.listings if each.source not in uploads or each.source in own.sources
        )
        return structs.replace(
            super()._menu(seat, number), opens=own.is_waiting, listings=listings, berth_ne_m=own.pilot.berth[:2]
        )


def _info(seat: Seat) -> PilotInfo:
    return PilotInfo(pilot_id=seat.pilot_id, name=seat.pilot.name, aircraft=seat.pilot.likeness.info)
