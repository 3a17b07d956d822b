"""Complete a model's controls with conventional ones, sized as in Raymer's section 6.6."""

import math
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from hingeline.aircraft.description import Control, ControlKind
from hingeline.loading.airframe import Piece
from hingeline.loading.linking import share_of_length
from hingeline.shape.slices import AFT

Controls = dict[str, list[Control]]
"""By the name of their surface."""

_DELTA_ASPECT = 4.0
_KINDS = {
    "pitch": {"elevator", "elevon", "stabilator", "canard", "ruddervator"},
    "roll": {"aileron", "elevon"},
    "yaw": {"rudder", "ruddervator", "drag_rudder"},
}
_LEAST_AUTHORITY = {"pitch": 0.15, "roll": 0.05, "yaw": 0.1}


def completed(pieces: Sequence[Piece], linked: Controls, is_glider: bool) -> Controls:
    """`linked`, and a control for each axis that it lacks."""
    controls = {name: list(found) for name, found in linked.items()}
    wing, by_role = pieces[0], {piece.role: piece for piece in reversed(pieces)}
    tail, front = by_role.get("tailplane"), by_role.get("canard") or _front_of_tandem(pieces)
    is_delta = not tail and 2 * wing.measured.span < _DELTA_ASPECT * wing.measured.mean_chord

    def add(piece: Piece, kind: ControlKind, inner: float, outer: float, chord_share: float) -> None:
        inner = max(inner, share_of_length(piece.measured, piece.measured.exposed_from))
        if outer - inner > 0.1:
            controls[piece.name].append(Control(name=kind, kind=kind, span=(inner, outer), chord_share=chord_share))

    def on_wing(*kinds: str) -> list[tuple[float, float]]:
        return [control.span for control in controls[wing.name] if control.kind in kinds]

    if tail and "fin" not in by_role and _lacks(controls, "yaw"):
        add(tail, "ruddervator", 0.0, 1.0, 0.35)
    if tail and _lacks(controls, "pitch"):
        add(tail, "elevator", 0.0, 1.0, 0.4)
    if front and _lacks(controls, "pitch"):
        add(front, "canard", 0.0, 1.0, 1.0 if is_delta else 0.35)
    if _lacks(controls, "pitch") or (is_delta and _lacks(controls, "roll")):
        add(wing, "elevon", 0.2, 0.95, 0.25)
    if _lacks(controls, "roll"):
        flaps_end = max((outer for _, outer in on_wing("flap")), default=0.0)
        add(wing, "aileron", min(max(0.58, flaps_end), 0.75), 0.96, 0.25)
    if _lacks(controls, "yaw"):
        for fin in (piece for piece in pieces if piece.role == "fin"):
            add(fin, "rudder", 0.0, 1.0, 0.35)
    if is_glider and not on_wing("spoiler", "airbrake"):
        add(wing, "spoiler", 0.3, 0.5, 0.15)
    if tail and not is_glider and not on_wing("flap") and sum(piece.role == "wing" for piece in pieces) == 1:
        ailerons_start = min((inner for inner, outer in on_wing("aileron", "elevon") if outer > 0.7), default=0.7)
        add(wing, "flap", 0.0, ailerons_start, 0.25)
    return controls


def _lacks(controls: Controls, axis: str) -> bool:
    """A trim tab is too small to count, and one mesh for both sides cannot move them apart."""
    authority = sum(
        (control.span[1] - control.span[0]) * math.sqrt(control.chord_share)
        for found in controls.values()
        for control in found
        if control.kind in _KINDS[axis] and (axis == "pitch" or control.kind == "rudder" or len(control.parts) != 1)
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


def _front_of_tandem(pieces: Sequence[Piece]) -> Piece | None:
    wings = sorted((p for p in pieces if p.role == "wing"), key=lambda piece: piece.measured.quarter_chord[AFT])
    stagger = wings[-1].measured.quarter_chord[AFT] - wings[0].measured.quarter_chord[AFT]
    return wings[0] if stagger > 1.5 * wings[0].measured.mean_chord else None
