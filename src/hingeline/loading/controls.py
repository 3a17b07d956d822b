"""Complete a model's controls with conventional ones, sized as in Raymer's section 6.6."""

import math
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from hingeline.aircraft.description import Control, ControlKind
from hingeline.aircraft.lattice import STEERING
from hingeline.loading.airframe import Piece, front_of_tandem
from hingeline.loading.categories import JET_TRANSPORT, Category
from hingeline.loading.linking import share_of_length
from hingeline.shape.slices import AFT

Controls = dict[str, list[Control]]
"""By the name of their surface."""

_DELTA_ASPECT = 4.0
_LEAST_TAIL_VOLUME = 0.3
_LEAST_AUTHORITY = {"pitch": 0.15, "roll": 0.05, "yaw": 0.1}


def completed(pieces: Sequence[Piece], linked: Controls, category: Category) -> Controls:
    """`linked`, and a control for each axis that it lacks."""
    controls = {name: list(found) for name, found in linked.items()}
    wing, by_role = pieces[0], {piece.role: piece for piece in reversed(pieces)}
    tail, front = by_role.get("tailplane"), by_role.get("canard") or front_of_tandem(pieces)
    is_glider, fins = category.engine == "none", [piece for piece in pieces if piece.role == "fin"]
    is_delta = not tail and 2 * wing.measured.span < _DELTA_ASPECT * wing.measured.mean_chord

    def add(piece: Piece, kind: ControlKind, inner: float, outer: float, chord_share: float) -> None:
        inner = max(inner, share_of_length(piece.measured, piece.measured.exposed_from))
        if outer - inner > 0.1:
            controls[piece.name].append(
                Control(name=kind, kind=kind, span=(round(inner, 3), round(outer, 3)), chord_share=chord_share)
            )

    def on_wing(*kinds: str) -> list[tuple[float, float]]:
        return [control.span for control in controls[wing.name] if control.kind in kinds]

    if tail and tail.is_v_tail and not fins and _lacks(controls, "yaw"):
        add(tail, "ruddervator", 0.0, 1.0, 0.35)
    if tail and _lacks(controls, "pitch"):
        add(tail, "elevator", 0.0, 1.0, 0.4)
    if front and _lacks(controls, "pitch"):
        add(front, "canard", 0.0, 1.0, 1.0 if is_delta else 0.35)
    if _lacks(controls, "yaw"):
        for fin in fins:
            add(fin, "rudder", 0.0, 1.0, 0.35)
    free_to = 0.96
    if _lacks(controls, "yaw") and not fins:
        taken_to = max((outer for _, outer in on_wing("aileron", "elevon", "elevator", "flap")), default=0.0)
        free_to = max(taken_to, 0.7) if taken_to < 0.8 else 0.7
        add(wing, "drag_rudder", free_to, 0.96, 0.35)
    if _lacks(controls, "pitch") or (is_delta and _lacks(controls, "roll")):
        add(wing, "elevon", 0.2, min(free_to, 0.95), 0.25)
    if _lacks(controls, "roll"):
        flaps_end = max((outer for _, outer in on_wing("flap")), default=0.0)
        add(wing, "aileron", min(max(free_to - 0.38, flaps_end), free_to - 0.21), free_to, 0.25)
    if is_glider and not on_wing("spoiler", "airbrake", "drag_rudder"):
        add(wing, "spoiler", 0.3, 0.5, 0.15)
    if tail and not is_glider and not on_wing("flap") and _can_trim_flaps(pieces, tail):
        outer_controls = on_wing("aileron", "elevon", "drag_rudder")
        add(wing, "flap", 0.0, min((inner for inner, outer in outer_controls if outer > 0.65), default=0.7), 0.25)
    if category is JET_TRANSPORT and on_wing("flap") and not on_wing("le_flap"):
        add(wing, "le_flap", 0.15, 0.95, 0.12)
    return {
        name: [replace(control, slotted=control.kind == "flap" and category.slotted_flaps) for control in found]
        for name, found in controls.items()
    }


def _can_trim_flaps(pieces: Sequence[Piece], tail: Piece) -> bool:
    """A monoplane's tail can, if its volume coefficient is not far below the usual, nor its wing a stubby one."""
    [wing, *others] = [piece.measured for piece in pieces if piece.role == "wing"]
    arm = tail.measured.quarter_chord[AFT] - wing.quarter_chord[AFT]
    is_slender = 2 * wing.span > _DELTA_ASPECT * wing.mean_chord
    return (
        not others and is_slender and bool(tail.measured.area * arm > _LEAST_TAIL_VOLUME * wing.area * wing.mean_chord)
    )


def _lacks(controls: Controls, axis: str) -> bool:
    """A trim tab is too small to count, and one mesh for both sides cannot move them apart."""
    authority = sum(
        (control.span[1] - control.span[0]) * math.sqrt(control.chord_share)
        for found in controls.values()
        for control in found
        if control.kind in STEERING[axis] and (axis == "pitch" or control.kind == "rudder" or len(control.parts) != 1)
    )
    return authority < _LEAST_AUTHORITY[axis]


def uniquely_named(controls: Controls, part_names: Iterable[str]) -> Controls:
    """Number the repeats, and keep a control that moves no mesh from taking the name of a part that does."""
    taken, names = set(part_names), set[str]()
    named: Controls = {}
    for surface, found in controls.items():
        named[surface] = []
        for control in sorted(found, key=lambda control: control.span):
            name, number = control.name, 1
            while name in names or (not control.parts and taken & {name, f"{name}_left", f"{name}_right"}):
                number += 1
                name = f"{control.name}_{number}"
            names.add(name)
            named[surface].append(replace(control, name=name))
    return named
