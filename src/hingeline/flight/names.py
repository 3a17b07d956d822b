"""Finds an aircraft's parts and engines by name."""

from typing import NamedTuple

from hingeline.aircraft.aircraft import Aircraft, part_name, sides_of
from hingeline.errors import HingelineError, suggestion
from hingeline.flight.airframe.engines import placed_engines


class Columns(NamedTuple):
    are_engines: bool
    numbers: list[int]


def columns_named(aircraft: Aircraft, name: str) -> Columns:
    """An engine or a part; or both sides of an engine or a control, by the name that its file gives it."""
    part_numbers = {part.name: number for number, part in enumerate(aircraft.parts)}
    known = {part: Columns(False, [number]) for part, number in part_numbers.items()}
    for surface in aircraft.description.surfaces:
        for control in surface.controls:
            both_sides = set()
            for side in sides_of(surface):
                own = part_name(surface, control, side)
                leaves = (own, f"{own}_lower") if control.kind == "drag_rudder" else (own,)
                known[own] = Columns(False, [part_numbers[leaf] for leaf in leaves if leaf in part_numbers])
                both_sides.update(known[own].numbers)
            known.setdefault(control.name, Columns(False, sorted(both_sides)))
    engines = placed_engines(aircraft.description)
    for number, (own_name, engine, _) in enumerate(engines):
        known[engine.name] = Columns(True, [n for n, (_, other, _) in enumerate(engines) if other is engine])
        known[own_name] = Columns(True, [number])
    if name not in known:
        raise HingelineError(f"{aircraft.name} has no part or engine {name!r}. {suggestion(str(name), known)}")
    return known[name]
