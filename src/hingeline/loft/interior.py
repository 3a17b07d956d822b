"""Loft the interior: a cockpit under a clear canopy, or a cabin behind clear windows.

Constants are [aft, right, up] from the pilot's eye, in metres at full size.
"""

from dataclasses import dataclass, replace

import numpy as np

from hingeline.aircraft.description import Canopy, Description
from hingeline.aircraft.engines import Jet
from hingeline.common.arrays import Floats, Triple
from hingeline.loft.export import MovingPiece, rig_extras
from hingeline.loft.fuselage import LoftedFuselage
from hingeline.loft.mesh import (
    AFT,
    NO_MESH,
    RIGHT,
    UP,
    Paint,
    PaintedMesh,
    block,
    dome,
    flat_quads,
    grid_mesh,
    half_space,
    join_meshes,
    painted,
    revolve,
    ring_loft,
    rod,
    superellipse,
)

# The cockpit.
_HALF_WIDTH, _FLOOR, _HEADROOM = 0.33, -1.0, 0.27
_FOOTWELL, _PANEL, _BULKHEAD = -1.15, -0.72, 0.42
_THROTTLE_DEG, _REHEAT_DETENT = 50.0, 0.85

# The cabin.
_FULL_WIDTH = 1.2
_CABIN_PANEL, _GLARE_SHIELD, _CABIN_FLOOR = -0.8, -0.21, -1.0
_RADIOS, _DIALS = 0.365, ((0.495, 0.7), (0.59, -0.4))  # how far aside, and each needle's angle


@dataclass(frozen=True, eq=False)
class _Seat:
    eye: Floats
    scale: float

    def at(self, place: Triple | Floats) -> Floats:
        return np.asarray(self.eye + self.scale * np.asarray(place))

    def holding(self, mesh: PaintedMesh) -> PaintedMesh:
        return replace(mesh, points=self.at(mesh.points))

    def placed(self, piece: MovingPiece) -> MovingPiece:
        children = tuple(self.placed(child) for child in piece.children)
        return replace(piece, mesh=self.holding(piece.mesh), pivot=self.at(piece.pivot), children=children)


def with_cockpit(
    fuselage: PaintedMesh, body: LoftedFuselage, canopy: Canopy, description: Description
) -> tuple[PaintedMesh, list[MovingPiece]]:
    """The fuselage opened under the canopy, with a seat, a pilot and controls, scaled down if need be."""
    front, back = canopy.aft_m
    aft = front + 0.42 * (back - front)
    up, half_width, half_height, _ = (float(value) for value in body.section(aft))
    depth = canopy.top_m - up + 0.6 * half_height
    scale = min(1.0, min(canopy.width_m, 2 * half_width) / 0.85, (back - front) / 3.0, depth / (_HEADROOM - _FLOOR))
    seat = _Seat(np.array([aft, 0.0, canopy.top_m - _HEADROOM * scale]), max(scale, 1e-3))
    corner, opposite = seat.at((_PANEL, -_HALF_WIDTH, 0.0)), seat.at((_BULKHEAD, _HALF_WIDTH, 0.0))
    opening = [
        half_space(corner, AFT),
        half_space(corner, RIGHT),
        half_space(opposite, -AFT),
        half_space(opposite, -RIGHT),
    ]
    opened = painted(fuselage, Paint.TRIM, [half_space(up * UP, UP), *opening]).without(Paint.TRIM)
    pieces = [
        MovingPiece("pilot", _cockpit_pilot(), np.zeros(3), RIGHT),
        MovingPiece("eye", NO_MESH, np.zeros(3), RIGHT),
    ]
    pieces += _controls(description)
    return join_meshes([opened, _tub(body, seat), seat.holding(_panel_and_seat())]), [
        seat.placed(piece) for piece in pieces
    ]


def _tub(body: LoftedFuselage, seat: _Seat) -> PaintedMesh:
    """The cockpit's floor and walls, facing inward. Its rim follows the fuselage's top, and the footwell has a roof."""
    aft = seat.eye[0] + seat.scale * np.array([_FOOTWELL, *np.linspace(_PANEL, _BULKHEAD, 6)])[:, None]
    right = seat.scale * _HALF_WIDTH * np.linspace(-1.0, 1.0, 7)
    top = np.stack(np.broadcast_arrays(aft, right, body.top(aft, right)), axis=-1)
    top[0, :, 2] -= 0.05 * seat.scale
    floor = top * [1.0, 1.0, 0.0] + seat.at((0.0, 0.0, _FLOOR))[2] * UP
    walls = [floor, top[1::-1], np.stack([top[:, 0], floor[:, 0]], 1), np.stack([floor[:, -1], top[:, -1]], 1)]
    walls += [np.stack([top[0], floor[0]]), np.stack([floor[-1], top[-1]])]
    quads = [np.stack([w[:-1, :-1], w[1:, :-1], w[1:, 1:], w[:-1, 1:]], axis=2).reshape(-1, 4, 3) for w in walls]
    return flat_quads(np.concatenate(quads), Paint.TRIM)


def _panel_and_seat() -> PaintedMesh:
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
    return join_meshes(meshes)


def _cockpit_pilot() -> PaintedMesh:
    head = np.array([0.06, 0.0, 0.01])
    helmet = revolve(
        head, UP, np.concatenate([dome(0.13, 0.125, 4), dome(0.13, 0.125, 4)[-2::-1] * [-1, 1]]), Paint.BODY
    )
    helmet = painted(
        helmet, Paint.GLASS, [half_space(head, -AFT), half_space(0.06 * UP, -UP), half_space(-0.06 * UP, UP)]
    )
    up, depth, width = np.array([(-0.85, 0.12, 0.17), (-0.35, 0.12, 0.21), (-0.2, 0.09, 0.21), (-0.1, 0.0, 0.0)]).T
    torso = ring_loft(0.1 * AFT + up[:, None] * UP, width[:, None] * RIGHT, depth[:, None] * AFT, Paint.SUIT, 12, 2.6)
    limbs = [_bar((0.05, 0.11, -0.78), (-0.48, 0.14, -0.69), 0.14, Paint.SUIT)]
    limbs += [_bar((-0.44, 0.14, -0.68), (-0.84, 0.14, -0.95), 0.1, Paint.SUIT)]
    limbs += [_bar((0.1, 0.19, -0.24), (0.06, 0.26, -0.57), 0.1, Paint.SUIT)]
    limbs += [_bar((0.09, 0.26, -0.55), (-0.2, 0.24, -0.61), 0.08, Paint.SUIT)]
    return join_meshes([helmet, torso, join_meshes(limbs).with_twin()])


def _controls(description: Description) -> list[MovingPiece]:
    foot = np.array([-0.42, 0.0, -0.97])
    grip = _bar((-0.42, 0.0, -0.66), (-0.44, 0.0, -0.54), 0.045, Paint.ACCENT)
    stick = join_meshes([_bar(foot, (-0.42, 0.0, -0.66), 0.025, Paint.SEAM), grip])
    roll = MovingPiece("stick_roll", stick, foot, -AFT, rig_extras("stick_roll", "right", (-12, 12), side="centre"))
    pieces = [MovingPiece("stick_pitch", NO_MESH, foot, RIGHT, rig_extras("stick_pitch", "back", (-15, 15)), (roll,))]
    for side, right in (("left", -0.13), ("right", 0.13)):
        pedal = block((-0.94, right - 0.07, _FLOOR), (-0.92, right + 0.07, -0.8), Paint.BODY)
        extras = rig_extras("pedal", "forward", (-20, 20), side=side)
        pieces.append(MovingPiece(f"pedal_{side}", pedal, np.array([-0.93, right, _FLOOR]), -RIGHT, extras))
    if description.engines:
        has_reheat = any(isinstance(engine, Jet) and engine.reheat_thrust_n for engine in description.engines)
        extras = rig_extras("throttle_lever", "forward", (0, 1), unit="normalized", deg_per_unit=_THROTTLE_DEG)
        extras |= {"ab_detent": _REHEAT_DETENT if has_reheat else 1.0, "side": "centre"}
        pivot = np.array([-0.36, -0.26, -0.8])
        grip = _bar((-0.26, -0.3, -0.59), (-0.26, -0.21, -0.59), 0.05, Paint.ACCENT)
        lever = join_meshes([_bar(pivot, (-0.26, -0.26, -0.59), 0.02, Paint.SEAM), grip])
        pieces.append(MovingPiece("throttle_lever", lever, pivot, -RIGHT, extras))
    if any(wheel.retracts for wheel in description.wheels):
        pivot = np.array([-0.69, -0.25, -0.56])
        knob = _bar((-0.61, -0.26, -0.61), (-0.61, -0.24, -0.61), 0.04, Paint.BODY)
        lever = join_meshes([_bar(pivot, (-0.61, -0.25, -0.61), 0.012, Paint.SEAM), knob])
        extras = rig_extras("gear_lever", "retract", (0, 60), side="centre")
        pieces.append(MovingPiece("gear_lever", lever, pivot, -RIGHT, extras))
    return pieces


def _bar(start: Triple | Floats, end: Triple | Floats, diameter: float, paint: Paint) -> PaintedMesh:
    return rod(np.asarray(start), np.asarray(end), (diameter, diameter), 1.0, paint)


def with_cabin(fuselage: PaintedMesh, body: LoftedFuselage, eye_m: Triple) -> tuple[PaintedMesh, list[MovingPiece]]:
    """The fuselage with clear windows, a panel, seats and a pilot. All is scaled down where two would not fit."""
    eye, is_glass = np.array(eye_m, np.float64), fuselage.paints == Paint.GLASS
    scale = min(1.0, 2 * float(body.section(eye[0])[1]) / _FULL_WIDTH)
    lofted, afts = eye[0] + scale * _CABIN_PANEL, fuselage.points[fuselage.triangles[is_glass], 0]
    front, ceiling = afts.min(initial=lofted) - 0.05 * scale, eye[2] + scale * _GLARE_SHIELD

    def placed(mesh: PaintedMesh) -> PaintedMesh:
        return replace(mesh, points=eye + scale * mesh.points)

    shield = np.array([_cabin_outline(body, aft, ceiling) for aft in np.linspace(front, lofted + 0.04 * scale, 3)])
    walls = [grid_mesh(shield, Paint.DECK), _bulkhead(_cabin_outline(body, lofted, ceiling))]
    walls += [_bulkhead(_cabin_outline(body, afts.max(initial=eye[0]), np.inf))]
    side = -1.0 if eye[1] > 0 else 1.0
    room = (0.9 * float(body.section(lofted)[1]) + abs(eye[1])) / scale
    fittings = [placed(_seat_and_yoke()).with_twin(abs(eye[1]) > 0.2 * scale), placed(_instruments(side, room))]
    pieces = [MovingPiece("pilot", placed(_cabin_pilot()), eye, RIGHT), MovingPiece("eye", NO_MESH, eye, RIGHT)]
    clear = replace(fuselage, paints=np.where(is_glass, Paint.CLEAR, fuselage.paints))
    return join_meshes([clear, *walls, *fittings]), pieces


def _cabin_outline(body: LoftedFuselage, aft: float, ceiling: float) -> Floats:
    """The section just inside the skin, cut off by a ceiling that curves down toward the sides."""
    up, half_width, half_height, exponent = body.section(aft)
    upward, outward = 0.985 * np.array(superellipse(28, exponent))
    heights = np.minimum(up + half_height * upward, ceiling - 0.2 * half_width * outward**4)
    return np.column_stack([np.full(len(heights), aft), half_width * outward, heights])


def _bulkhead(outline: Floats) -> PaintedMesh:
    """A double-sided wall."""
    wall = grid_mesh(np.array([outline, np.broadcast_to(outline.mean(axis=0), outline.shape)]), Paint.TRIM)
    return join_meshes([wall, wall.inside_out()])


def _seat_and_yoke() -> PaintedMesh:
    """One pilot's seat and yoke."""
    seat = block((0.2, -0.2, _CABIN_FLOOR), (0.3, 0.2, -0.28), Paint.TRIM)
    column = block((_CABIN_PANEL, -0.015, -0.565), (-0.56, 0.015, -0.535), Paint.BLACK)
    bar = block((-0.57, -0.14, -0.57), (-0.54, 0.14, -0.53), Paint.BLACK)
    horn = block((-0.57, 0.115, -0.53), (-0.54, 0.14, -0.43), Paint.BLACK)
    return join_meshes([seat, column, bar, horn.with_twin()])


def _instruments(side: float, room: float) -> PaintedMesh:
    """Radios and dials to one `side`, as far as there is `room`. The viewer draws the pilot's own instruments."""
    right = side * _RADIOS
    meshes = [block((_CABIN_PANEL, right - 0.07, -0.43), (_CABIN_PANEL + 0.01, right + 0.07, -0.285), Paint.BLACK)]
    for low, high in ((-0.36, -0.3), (-0.41, -0.385)):
        meshes += [block((_CABIN_PANEL, right - 0.055, low), (_CABIN_PANEL + 0.014, right + 0.055, high), Paint.SCREEN)]
    meshes = meshes if room > _RADIOS + 0.07 else []
    dials = [_dial(np.array([_CABIN_PANEL, side * out, -0.345]), angle) for out, angle in _DIALS if room > out + 0.05]
    return join_meshes([*meshes, *dials])


def _dial(centre: Floats, needle_rad: float) -> PaintedMesh:
    def mark(angle: float, inner: float, outer: float) -> PaintedMesh:
        ends = centre + 0.01 * AFT + np.outer([inner, outer], np.sin(angle) * RIGHT + np.cos(angle) * UP)
        return flat_quads(
            np.array([ends[[0, 0, 1, 1]] + np.outer([-1, 1, 1, -1], _mark_half_width(angle))]), Paint.BODY
        )

    discs = ((0.004, 0.045, Paint.METAL), (0.008, 0.041, Paint.BLACK))
    faces = [revolve(centre, AFT, [(proud, radius), (proud, 0.0)], paint, 20) for proud, radius, paint in discs]
    ticks = [mark(angle, 0.031, 0.038) for angle in np.linspace(-2.4, 2.4, 9)]
    return join_meshes([*faces, *ticks, mark(needle_rad, -0.006, 0.029)])


def _mark_half_width(angle: float) -> Floats:
    """Half the width of a mark that points this far clockwise from the top."""
    return np.asarray(0.0016 * (np.cos(angle) * RIGHT - np.sin(angle) * UP))


def _cabin_pilot() -> PaintedMesh:
    skull = dome(0.12, 0.1, 3)
    head = revolve(0.06 * AFT, UP, np.concatenate([skull, skull[-2::-1] * [-1, 1]]), Paint.SKIN, 8)
    up, depth, width = np.array([(-0.85, 0.12, 0.18), (-0.22, 0.11, 0.22), (-0.1, 0.0, 0.0)]).T
    torso = ring_loft(0.1 * AFT + up[:, None] * UP, width[:, None] * RIGHT, depth[:, None] * AFT, Paint.SUIT, 8, 2.6)
    return join_meshes([head, torso])
