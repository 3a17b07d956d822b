"""The table of seats: ids, tickets, spawn points and names, and keeping every client's roster up to date."""

import itertools
import secrets
import unicodedata
from collections.abc import Callable, Iterable

from hingeline.multiplayer.host.aircraft import ServerAircraft, free_spawn_point, radius_m
from hingeline.multiplayer.host.seat import Seat
from hingeline.server.pilot import Pilot
from hingeline.server.protocol import MAX_NAME_LENGTH, Join, PilotAdded, PilotRemoved, Roster
from hingeline.server.session import pilot_info

DEFAULT_MAX_PILOTS = 64
SEAT_KEPT_S = 60.0
"""How long a seat waits for its pilot to come back."""
_PILOT_IDS = 2**16
_OWNER_RADIUS_M = 20.0
"""An owner is told its spawn point before it has chosen an aircraft."""
_MAX_COMBINING_MARKS = 3
"""On one letter. A taller stack would spill over the neighbouring lines."""
_BLANKS = "\u115f\u1160\u2800\u3164\uffa0"  # letters and symbols that draw nothing


class SeatTable:
    def __init__(self, max_pilots: int, now_s: Callable[[], float], log: Callable[[str], object]) -> None:
        self.max_pilots, self._now_s, self._log = max_pilots, now_s, log
        self.seats: dict[int, Seat] = {}
        """By pilot id."""
        self._ids = (number % _PILOT_IDS for number in itertools.count())

    @property
    def is_full(self) -> bool:
        return len(self.seats) >= self.max_pilots

    def claimed_by(self, message: Join) -> Seat | None:
        """The seat of the ticket, or else a guest's seat with no client that a spare ticket is for."""
        spares = (seat for seat in map(self._holder_of, message.spare_tickets) if seat)
        return self._holder_of(message.ticket) or next((s for s in spares if not (s.client or s.is_owner)), None)

    def first_to_evict(self) -> Seat | None:
        """Of the seats with no client, one with no flight, or else the one that was left longest ago."""
        empty = (seat for seat in self.seats.values() if seat.client is None)
        return min(empty, key=lambda seat: (not seat.is_waiting, seat.left_s), default=None)

    def add(self, message: Join, template: Pilot) -> Seat:
        pilot_id = next(number for number in self._ids if number not in self.seats)
        slot = min(set(range(self.max_pilots)) - {seat.slot for seat in self.seats.values()})
        radius = _OWNER_RADIUS_M if message.is_owner else radius_m(template)
        pilot = ServerAircraft(template, free_spawn_point(radius, [seat.pilot.spawn for seat in self.seats.values()]))
        pilot.name = self._claim_name(message.name)
        self.seats[pilot_id] = seat = Seat(pilot_id, slot, pilot, self._now_s)
        self._log(f"{pilot.name} has joined, as {'an owner' if message.is_owner else 'a guest'}.")
        return seat

    def remove(self, seat: Seat) -> None:
        self._unlist(seat)
        del self.seats[seat.pilot_id]
        self._log(f"{seat.pilot.name} is gone.")

    def change_aircraft(self, seat: Seat, template: Pilot) -> None:
        radius = max(radius_m(template), _OWNER_RADIUS_M * seat.is_owner)
        others = [each.pilot.spawn for each in self.seats.values() if each is not seat]
        seat.change_aircraft(ServerAircraft(template, free_spawn_point(radius, others, seat.pilot.spawn)))
        self._unlist(seat)
        self._announce(seat)

    def roster_for(self, seat: Seat) -> Roster:
        shown = (each for each in self.seats.values() if each.is_listed or each is seat)
        return Roster(pilots=tuple(pilot_info(each.pilot_id, each.pilot) for each in shown))

    def update_rosters(self, seat: Seat) -> None:
        """Announce a new flight or name. It is rate limited, since the message is large and goes to everyone."""
        has_started = not (seat.is_waiting or seat.is_listed)
        if not (has_started or seat.pending_name is not None) or not seat.roster_updates.take():
            return
        if seat.pending_name is not None:
            former, seat.pilot.name = seat.pilot.name, self._claim_name(seat.pending_name, seat)
            seat.pending_name = None
            if seat.pilot.name != former:
                self._log(f"{former} is now {seat.pilot.name}.")
        seat.is_listed = not seat.is_waiting
        self._announce(seat)

    def _announce(self, seat: Seat) -> None:
        message = PilotAdded(pilot=pilot_info(seat.pilot_id, seat.pilot))
        for each in self.seats.values() if seat.is_listed else (seat,):
            if each.client:
                each.client.send(message)

    def _unlist(self, seat: Seat) -> None:
        if seat.is_listed:
            seat.is_listed = False
            for other in self.seats.values():
                if other.client and other is not seat:
                    other.client.send(PilotRemoved(pilot_id=seat.pilot_id))

    def _holder_of(self, ticket: str) -> Seat | None:
        given = ticket.encode(errors="replace")
        return next((seat for seat in self.seats.values() if secrets.compare_digest(seat.ticket.encode(), given)), None)

    def _claim_name(self, wanted: str, seat: Seat | None = None) -> str:
        """A seat with no client gives up its name, since whoever asks for it is most likely the same person."""
        others = [each for each in self.seats.values() if each is not seat]
        name = unique_name(wanted, (each.pilot.name for each in others if each.client))
        for other in others:
            if _folded(other.pilot.name) == _folded(name):
                other.pilot.name = unique_name(name, [name, *(each.pilot.name for each in others)])
                other.pending_name = other.pilot.name  # so that the rosters are told
        return name


def clean_name(name: str) -> str:
    """Without control, direction or invisible characters, and with single spaces."""
    kept, marks = [], 0
    for character in unicodedata.normalize("NFC", name):
        category = unicodedata.category(character)
        if character.isspace() or character in _BLANKS:
            kept.append(" ")
            marks = _MAX_COMBINING_MARKS
        elif category[0] == "M":
            if kept and (marks := marks + 1) <= _MAX_COMBINING_MARKS:
                kept.append(character)
        elif category not in ("Cc", "Cf", "Cs", "Co"):
            kept.append(character)
            marks = 0
    return " ".join("".join(kept).split())[:MAX_NAME_LENGTH].rstrip()


def unique_name(wanted: str, taken: Iterable[str]) -> str:
    name, folded = clean_name(wanted) or "Pilot", set(map(_folded, taken))
    numbered = (f"{name[: MAX_NAME_LENGTH - 1 - len(str(number))]} {number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if _folded(each) not in folded)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
