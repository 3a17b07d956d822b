"""The layout of an export's snapshot, which games keep in their saved files.

It is the version, the aircraft's key and its own length, and then a key and a value for each variable that lasts. A key
is a hash of a name, so a later export finds the variables that it shares, wherever they have moved.
"""

import hashlib

from hingeline.export.program import FlightProgram

SNAPSHOT_VERSION = 1
_HEADER_SIZE = 3
_PER_PART = ("part_values", "part_override")


def snapshot_header(program: FlightProgram) -> list[int]:
    return [SNAPSHOT_VERSION, _key(program.aircraft.name), _HEADER_SIZE + 2 * program.lasting_size]


def variable_keys(program: FlightProgram) -> list[int]:
    """In the order of the variables. The terrain's grid, which no game sets, has the key 0 and is not restored."""
    keys, parts = [0] * program.lasting_size, [part.name for part in program.aircraft.parts]
    for group in ("controls", "state", "external", "world", "clock"):
        for name, array in getattr(program.views, group).items():
            labels = parts if name in _PER_PART else range(array.size)
            for slot, label in enumerate(labels, program.variables.slot_of(array) or 0):
                keys[slot] = _key(f"{group}.{name}[{label}]")
    return keys


def _key(name: str) -> int:
    """40 bits, so that it stays exact as a float64 and as text of 15 digits."""
    return int.from_bytes(hashlib.sha256(name.encode(errors="replace")).digest()[:5], "big")
