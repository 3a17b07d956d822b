"""Complete a model's controls with conventional ones, sized as in Raymer's section 6.6."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from hingeline.aircraft.description import Control, ControlKind
from hingeline.loading.airframe import Piece
from hingeline.loading.linking import share_of_length
from hingeline.shape.slices import AFT

Controls = dict[str, list[Control]]
"""By the name of their surface."""

_DELTA_ASPECT = 4.0
_PITCH = {"elevator", "elevon", "stabilator", "canard", "ruddervator"}
_ROLL = {"aileron", "elevon"}
_YAW = {"rudder", "ruddervator", "drag_rudder"}


def completed(pieces: Sequence[Piece], linked: Controls, is_glider: bool) -> Controls:
    """`linked`, and a control for each axis that it lacks."""
    controls = {name: list(found) for name, found in linked.items()}
    wing = pieces[0]
    by_role = {piece.role: piece for piece in reversed(pieces)}

    def add(piece: Piece, kind: ControlKind, inner: float, outer: float, chord_share: float) -> None:
        if outer - inner > 0.1:
            controls[piece.name].append(Control(name=kind, kind=kind, span=(inner, outer), chord_share=chord_share))

    def spans(kinds: set[str], on: Iterable[Piece] = pieces) -> list[tuple[float, float]]:
        # One mesh for both sides cannot move them apart, so it gives neither roll nor a V-tail's yaw.
        return [
            control.span
            for piece in on
            for control in controls[piece.name]
            if control.kind in kinds
            and (kinds is _PITCH or len(control.parts) != 1 or control.kind in ("rudder", "flap"))
        ]

    tail, canard, tandem = by_role.get("tailplane"), by_role.get("canard"), _front_of_tandem(pieces)
    is_delta = not tail and 2 * wing.measured.span < _DELTA_ASPECT * wing.measured.mean_chord
    if tail and tail.is_v_tail and not spans(_YAW) and "fin" not in by_role:
        add(tail, "ruddervator", _exposed(tail), 1.0, 0.35)
    if not spans(_PITCH):
        if tail:
            add(tail, "elevator", _exposed(tail), 1.0, 0.4)
        elif front := canard or tandem:
            add(front, "canard", _exposed(front), 1.0, 1.0 if is_delta else 0.35)
        else:
            add(wing, "elevon", max(_exposed(wing), 0.2), 0.95, 0.25)
    if not spans(_ROLL) and is_delta:
        add(wing, "elevon", max(_exposed(wing), 0.2), 0.95, 0.25)
    if not spans(_ROLL):
        flaps_end = max((outer for _, outer in spans({"flap"}, [wing])), default=0.0)
        add(wing, "aileron", min(max(0.58, flaps_end), 0.75), 0.96, 0.25)
    if not spans(_YAW):
        for fin in (piece for piece in pieces if piece.role == "fin"):
            add(fin, "rudder", _exposed(fin), 1.0, 0.35)
    ailerons_start = min((inner for inner, outer in spans(_ROLL, [wing]) if outer > 0.7), default=0.7)
    if is_glider and not spans({"spoiler", "airbrake"}):
        add(wing, "spoiler", 0.3, 0.5, 0.15)
    elif tail and not is_glider and not spans({"flap"}) and "wing_2" not in controls:
        add(wing, "flap", _exposed(wing), ailerons_start, 0.25)
    return controls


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


def _exposed(piece: Piece) -> float:
    return share_of_length(piece.measured, piece.measured.exposed_from)


def _front_of_tandem(pieces: Sequence[Piece]) -> Piece | None:
    wings = sorted((p for p in pieces if p.role == "wing"), key=lambda piece: piece.measured.quarter_chord[AFT])
    stagger = wings[-1].measured.quarter_chord[AFT] - wings[0].measured.quarter_chord[AFT]
    return wings[0] if stagger > 1.5 * wings[0].measured.mean_chord else None
