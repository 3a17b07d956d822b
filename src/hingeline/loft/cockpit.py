"""What is under a clear canopy: a tub sunk into the fuselage, a panel, a seat, a pilot and the controls."""

from dataclasses import dataclass, replace

import numpy as np

from hingeline.aircraft.description import Canopy, Description, Jet
from hingeline.common.arrays import Floats, Triple
from hingeline.loft.hull import Hull
from hingeline.loft.mesh import AFT, NOTHING, RIGHT, UP, Mesh, Paint, flat_quads, joined
from hingeline.loft.painting import beyond, painted
from hingeline.loft.pieces import Piece, rig_extras
from hingeline.loft.solids import block, dome, lathe, rings, rod

# Places are [aft, right, up] from the pilot's eye, in metres for a cockpit of full size.
_HALF_WIDTH, _FLOOR, _HEADROOM = 0.33, -1.0, 0.27
_FOOTWELL, _PANEL, _BULKHEAD = -1.15, -0.72, 0.42
_THROTTLE_DEG, _REHEAT_DETENT = 50.0, 0.85


@dataclass(frozen=True, eq=False)
class _Seat:
    eye: Floats
    scale: float

    def at(self, place: Triple | Floats) -> Floats:
        return np.asarray(self.eye + self.scale * np.asarray(place))

    def holding(self, mesh: Mesh) -> Mesh:
        return replace(mesh, points=self.at(mesh.points))

    def placed(self, piece: Piece) -> Piece:
        children = tuple(self.placed(child) for child in piece.children)
        return replace(piece, mesh=self.holding(piece.mesh), pivot=self.at(piece.pivot), children=children)


def with_cockpit(fuselage: Mesh, hull: Hull, canopy: Canopy, description: Description) -> tuple[Mesh, list[Piece]]:
    """The fuselage, opened under the canopy and furnished. All is scaled down where a person would not fit."""
    front, back = canopy.aft_m
    aft = front + 0.42 * (back - front)
    up, half_width, half_height, _ = (float(value) for value in hull.section(aft))
    depth = canopy.top_m - up + 0.6 * half_height
    scale = min(1.0, min(canopy.width_m, 2 * half_width) / 0.85, (back - front) / 3.0, depth / (_HEADROOM - _FLOOR))
    seat = _Seat(np.array([aft, 0.0, canopy.top_m - _HEADROOM * scale]), max(scale, 1e-3))
    corner, opposite = seat.at((_PANEL, -_HALF_WIDTH, 0.0)), seat.at((_BULKHEAD, _HALF_WIDTH, 0.0))
    opening = [beyond(corner, AFT), beyond(corner, RIGHT), beyond(opposite, -AFT), beyond(opposite, -RIGHT)]
    opened = painted(fuselage, Paint.TRIM, [beyond(up * UP, UP), *opening]).without(Paint.TRIM)
    pieces = [Piece("pilot", _pilot(), np.zeros(3), RIGHT), Piece("eye", NOTHING, np.zeros(3), RIGHT)]
    pieces += _controls(description)
    return joined([opened, _tub(hull, seat), seat.holding(_furniture())]), [seat.placed(piece) for piece in pieces]


def _tub(hull: Hull, seat: _Seat) -> Mesh:
    """Seen from inside. Its rim follows the fuselage's top, and the footwell has a roof."""
    aft = seat.eye[0] + seat.scale * np.array([_FOOTWELL, *np.linspace(_PANEL, _BULKHEAD, 6)])[:, None]
    right = seat.scale * _HALF_WIDTH * np.linspace(-1.0, 1.0, 7)
    top = np.stack(np.broadcast_arrays(aft, right, hull.top(aft, right)), axis=-1)
    top[0, :, 2] -= 0.05 * seat.scale
    floor = top * [1.0, 1.0, 0.0] + seat.at((0.0, 0.0, _FLOOR))[2] * UP
    walls = [floor, top[1::-1], np.stack([top[:, 0], floor[:, 0]], 1), np.stack([floor[:, -1], top[:, -1]], 1)]
    walls += [np.stack([top[0], floor[0]]), np.stack([floor[-1], top[-1]])]
    quads = [np.stack([w[:-1, :-1], w[1:, :-1], w[1:, 1:], w[:-1, 1:]], axis=2).reshape(-1, 4, 3) for w in walls]
    return flat_quads(np.concatenate(quads), Paint.TRIM)


def _furniture() -> Mesh:
    meshes = [
        block((-0.78, -0.31, -0.6), (-0.68, 0.31, -0.3), Paint.TRIM),  # the panel
        block((-0.86, -0.27, -0.3), (-0.62, 0.27, -0.275), Paint.BLACK),  # its glare shield
        block((-0.3, -0.2, _FLOOR), (0.22, 0.2, -0.84), Paint.BLACK),  # the seat's pan, back and headrest
        block((0.2, -0.21, _FLOOR), (0.33, 0.21, -0.2), Paint.BLACK),
        block((0.21, -0.12, -0.2), (0.36, 0.12, 0.09), Paint.BLACK),
    ]
    meshes += [block((-0.68, y - 0.075, -0.5), (-0.675, y + 0.075, -0.34), Paint.SCREEN) for y in (-0.19, 0.0, 0.19)]
    meshes += [block((-0.404, -0.32, -0.68), (-0.394, -0.22, -0.672), Paint.ACCENT)]  # the mark where reheat starts
    meshes += [block((-0.68, y - 0.055, _FLOOR), (0.3, y + 0.055, -0.68), Paint.BLACK) for y in (-0.274, 0.274)]
    return joined(meshes)


def _pilot() -> Mesh:
    head = np.array([0.06, 0.0, 0.01])
    helmet = lathe(head, UP, np.concatenate([dome(0.13, 0.125, 4), dome(0.13, 0.125, 4)[-2::-1] * [-1, 1]]), Paint.BODY)
    helmet = painted(helmet, Paint.GLASS, [beyond(head, -AFT), beyond(0.06 * UP, -UP), beyond(-0.06 * UP, UP)])
    up, depth, width = np.array([(-0.85, 0.12, 0.17), (-0.35, 0.12, 0.21), (-0.2, 0.09, 0.21), (-0.1, 0.0, 0.0)]).T
    torso = rings(0.1 * AFT + up[:, None] * UP, width[:, None] * RIGHT, depth[:, None] * AFT, Paint.SUIT, 12, 2.6)
    limbs = [_bar((0.05, 0.11, -0.78), (-0.48, 0.14, -0.69), 0.14, Paint.SUIT)]
    limbs += [_bar((-0.44, 0.14, -0.68), (-0.84, 0.14, -0.95), 0.1, Paint.SUIT)]
    limbs += [_bar((0.1, 0.19, -0.24), (0.06, 0.26, -0.57), 0.1, Paint.SUIT)]
    limbs += [_bar((0.09, 0.26, -0.55), (-0.2, 0.24, -0.61), 0.08, Paint.SUIT)]
    return joined([helmet, torso, joined(limbs).with_twin()])


def _controls(description: Description) -> list[Piece]:
    foot = np.array([-0.42, 0.0, -0.97])
    grip = _bar((-0.42, 0.0, -0.66), (-0.44, 0.0, -0.54), 0.045, Paint.ACCENT)
    stick = joined([_bar(foot, (-0.42, 0.0, -0.66), 0.025, Paint.SEAM), grip])
    roll = Piece("stick_roll", stick, foot, -AFT, rig_extras("stick_roll", "right", (-12, 12), side="centre"))
    pieces = [Piece("stick_pitch", NOTHING, foot, RIGHT, rig_extras("stick_pitch", "back", (-15, 15)), (roll,))]
    for side, right in (("left", -0.13), ("right", 0.13)):
        pedal = block((-0.94, right - 0.07, _FLOOR), (-0.92, right + 0.07, -0.8), Paint.BODY)
        extras = rig_extras("pedal", "forward", (-20, 20), side=side)
        pieces.append(Piece(f"pedal_{side}", pedal, np.array([-0.93, right, _FLOOR]), -RIGHT, extras))
    if description.engines:
        has_reheat = any(isinstance(engine, Jet) and engine.reheat_thrust_n for engine in description.engines)
        extras = rig_extras("throttle_lever", "forward", (0, 1), unit="normalized", deg_per_unit=_THROTTLE_DEG)
        extras |= {"ab_detent": _REHEAT_DETENT if has_reheat else 1.0, "side": "centre"}
        pivot = np.array([-0.36, -0.26, -0.8])
        grip = _bar((-0.26, -0.3, -0.59), (-0.26, -0.21, -0.59), 0.05, Paint.ACCENT)
        lever = joined([_bar(pivot, (-0.26, -0.26, -0.59), 0.02, Paint.SEAM), grip])
        pieces.append(Piece("throttle_lever", lever, pivot, -RIGHT, extras))
    if any(wheel.retracts for wheel in description.wheels):
        pivot = np.array([-0.69, -0.25, -0.56])
        knob = _bar((-0.61, -0.26, -0.61), (-0.61, -0.24, -0.61), 0.04, Paint.BODY)
        lever = joined([_bar(pivot, (-0.61, -0.25, -0.61), 0.012, Paint.SEAM), knob])
        extras = rig_extras("gear_lever", "retract", (0, 60), side="centre")
        pieces.append(Piece("gear_lever", lever, pivot, -RIGHT, extras))
    return pieces


def _bar(start: Triple | Floats, end: Triple | Floats, diameter: float, paint: Paint) -> Mesh:
    return rod(np.asarray(start), np.asarray(end), (diameter, diameter), 1.0, paint)
