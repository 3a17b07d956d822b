"""Loft the landing gear, its retraction clip, and the doors on the skin: gear doors and airbrakes.

In the clip the doors open, the legs swing in, and the doors shut.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.description import Airbrake, Wheel
from hingeline.aircraft.ground import Skid
from hingeline.common.arrays import Floats, Ints
from hingeline.common.errors import HingelineError
from hingeline.common.geometry import area_vectors, rotate_points
from hingeline.loft.anchors import AnchorPoints
from hingeline.loft.export import ClipRotation, MovingPiece, rig_extras, with_mirror_images
from hingeline.loft.mesh import (
    AFT,
    NO_MESH,
    RIGHT,
    UP,
    Paint,
    PaintedMesh,
    grid_mesh,
    join_meshes,
    perpendicular,
    revolve,
    ring_loft,
    rod,
    unit_or_up,
)
from hingeline.loft.skin import SkinGrid, closed_solid

_DOOR_CELLS = 6
_DOOR_THICKNESS = 0.008
"""A door's thickness as a fraction of its diagonal. The visible rim of its bay scales with it."""

# In wheel radii: (along the axle, out from it).
_TYRE = np.array([(-0.26, 0.5), (-0.34, 0.68), (-0.29, 0.88), (-0.13, 1.0)])
_HUB = np.array([(-0.3, 0.0), (-0.28, 0.17), (-0.2, 0.24), (-0.26, 0.5)])

_RETRACTION_SECONDS = 4.0
"""The clip's duration, which is the simulated gear's transit time."""


class Door(NamedTuple):
    """A door that lies on the skin, and the dark bay under it."""

    door: PaintedMesh
    bay: PaintedMesh
    grid: Floats
    """The door's points: the first row is its first edge, and the first column joins the edges' starts."""


def skin_heights(airframe: PaintedMesh, places: Floats, under: bool) -> tuple[Floats, Ints]:
    """The height and paint of the skin seen from below or above, at [aft, right] places. NaN where there is none."""
    plan = airframe.points[:, :2]
    beside = np.concatenate([plan < places.min(axis=0), plan > places.max(axis=0)], axis=1) @ [1, 2, 4, 8]
    near = np.flatnonzero(np.bitwise_and.reduce(beside[airframe.triangles.T]) == 0)
    first, second, third = airframe.points[airframe.triangles[near].T]
    one, other, outward = second - first, third - first, -1.0 if under else 1.0
    area = one[:, 0] * other[:, 1] - one[:, 1] * other[:, 0]
    facing = outward * area > 1e-14
    if not facing.any():
        return np.full(len(places), np.nan), np.full(len(places), Paint.BODY)
    first, one, other, area = first[facing], one[facing], other[facing], area[facing]
    aft, right = places[:, :1] - first[:, 0], places[:, 1:] - first[:, 1]
    u, v = (aft * other[:, 1] - right * other[:, 0]) / area, (right * one[:, 0] - aft * one[:, 1]) / area
    hit = (u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9)
    levels = np.where(hit, outward * (first[:, 2] + u * one[:, 2] + v * other[:, 2]), -np.inf)
    heights = np.where(hit.any(axis=1), outward * levels.max(axis=1), np.nan)
    return heights, airframe.paints[near[facing][levels.argmax(axis=1)]]


def door_on_skin(airframe: PaintedMesh, edges: Floats, *, under: bool) -> Door | None:
    """A door between two edges, each of two [aft, right] points. None if it overhangs the skin.

    Looking along the edges from above, the second is on the left.
    """
    steps = np.linspace(0.0, 1.0, 2 * _DOOR_CELLS + 1)
    sides = edges[:, :1] + (edges[:, 1:] - edges[:, :1]) * steps[:, None]
    plan = sides[0] + (sides[1] - sides[0]) * steps[:, None, None]
    heights, paints = skin_heights(airframe, plan.reshape(-1, 2), under)
    if np.isnan(heights).any():
        return None
    outward, gap = -1.0 if under else 1.0, _DOOR_THICKNESS * float(np.linalg.norm(edges[1, 1] - edges[0, 0]))
    grid = np.dstack([plan[::2, ::2], outward * _raise_above_skin(outward * heights.reshape(plan.shape[:2]))])
    normals = _upward_normals(grid)
    bay = grid_mesh(grid + outward * 0.4 * gap * UP, Paint.BLACK, -normals)
    centre = grid.mean(axis=(0, 1))
    grid = centre + (grid - centre) * (1 - 2.5 * _DOOR_THICKNESS)
    lower, upper = (grid + outward * share * gap * UP for share in ((1.8, 0.8) if under else (0.8, 1.8)))
    paint = Paint(int(np.bincount(np.where(paints < Paint.SEAM, paints, Paint.BODY)).argmax()))
    below, above = (paint, Paint.BODY) if under else (Paint.ACCENT, paint)
    skin = SkinGrid(steps[::2], steps[::2], upper, lower, normals, -normals)
    door = closed_solid(skin, np.full((_DOOR_CELLS, _DOOR_CELLS), below), paint, top=above)
    return Door(door, bay if under else bay.inside_out(), (upper + lower) / 2)


def box_edges(aft: Sequence[float], right: Sequence[float]) -> Floats:
    """The left and the right edge of a rectangle, each from front to back."""
    return np.array([[(along, across) for along in aft] for across in right], np.float64)


def _upward_normals(grid: Floats) -> Floats:
    """Smooth normals, unless the door spans so sharp a crease that some facets would be lit from behind."""
    mesh = grid_mesh(grid, Paint.BODY)
    agreement = area_vectors(mesh.points[mesh.triangles]) * mesh.normals[mesh.triangles].sum(axis=1)
    return -mesh.normals.reshape(grid.shape) if agreement.sum(axis=1).min() > 0.0 else np.broadcast_to(UP, grid.shape)


def _raise_above_skin(fine: Floats) -> Floats:
    """Every second height of a fine grid, raised until the skin does not show through the coarser cells."""
    coarse = fine[::2, ::2]
    lines = np.arange(len(fine)) / 2
    spread = np.maximum(1 - np.abs(lines[:, None] - np.arange(len(coarse))), 0.0)
    bulge = np.pad(np.maximum(fine - spread @ coarse @ spread.T, 0.0), 1)
    return np.asarray(coarse + np.lib.stride_tricks.sliding_window_view(bulge, (3, 3))[::2, ::2].max(axis=(2, 3)))


def lofted_airbrake(
    airbrake: Airbrake, airframe: PaintedMesh, aircraft_name: str
) -> tuple[PaintedMesh, list[MovingPiece]]:
    found = door_on_skin(airframe, box_edges(airbrake.aft_m, airbrake.right_m), under=airbrake.under)
    if found is None:
        raise HingelineError(
            f"{aircraft_name!r}: appearance.airbrakes[{airbrake.name!r}]: It overhangs the airframe. "
            "Move aft_m and right_m on to the skin."
        )
    front = found.grid[:, 0]
    axis = unit_or_up(front[-1] - front[0]) * (1.0 if airbrake.under else -1.0)
    extras = rig_extras("airbrake", "open", (0.0, airbrake.limit_deg))
    door = MovingPiece(airbrake.name, found.door, front.mean(axis=0), axis, extras)
    return found.bay.with_twin(airbrake.mirrored), with_mirror_images([door], airbrake.mirrored)


def lofted_gear(
    wheel: Wheel, anchors: AnchorPoints, airframe: PaintedMesh, fairings: bool
) -> tuple[PaintedMesh, list[MovingPiece]]:
    radius = wheel.radius_m
    axle = np.array(wheel.contact_m) + radius * UP
    anchor = anchors.nearest(axle + radius * UP)
    if abs(anchor[1] - axle[1]) < radius:
        anchor[1] = axle[1]
    if wheel.hinge_m:
        anchor = np.array(wheel.hinge_m, np.float64)
    faired = fairings and not wheel.retracts
    leg = _leg(axle, anchor, radius, sprung=not wheel.retracts, faired=faired)
    if faired:
        leg = join_meshes([leg, _fairing(axle, radius)])
    extras = rig_extras("wheel", "rolls_forward", (0.0, 360.0), radius_m=float(radius))
    pieces = [MovingPiece(wheel.name, wheel_mesh(axle, radius), axle, -RIGHT, extras)]
    if not wheel.retracts:
        return leg.with_twin(wheel.mirrored), with_mirror_images(pieces, wheel.mirrored)
    reach = float(np.linalg.norm(axle - anchor))
    stowed = np.array(wheel.stowed_m, np.float64) if wheel.stowed_m else anchors.stowage(anchor, reach, radius)
    name = wheel.name.replace("wheel", "gear") if "wheel" in wheel.name else f"{wheel.name}_leg"
    bays, pieces = retracting_leg(
        MovingPiece(name, leg, anchor, RIGHT, children=tuple(pieces)), stowed, radius, airframe
    )
    return bays.with_twin(wheel.mirrored), with_mirror_images(pieces, wheel.mirrored)


def lofted_skid(skid: Skid, anchors: AnchorPoints) -> PaintedMesh:
    """A leg from the airframe, with a shoe whose underside is the contact point."""
    contact = np.array(skid.contact_m, np.float64)
    anchor = anchors.nearest(contact)
    width = 0.1 * float(np.linalg.norm(anchor - contact))
    if width < 1e-4:  # a strut already ends there
        return NO_MESH
    foot = contact + width / 2 * UP
    shoe = rod(foot - 1.5 * width * AFT, foot + 1.5 * width * AFT, (width, width), 1.0, Paint.BLACK)
    return join_meshes([shoe, rod(foot, anchor, (width, width), 0.6, Paint.METAL)]).with_twin(skid.mirrored)


def wheel_mesh(axle: Floats, radius: float) -> PaintedMesh:
    far_side = np.array([-1.0, 1.0])
    profiles = [(_HUB, Paint.METAL), (_HUB[::-1] * far_side, Paint.METAL)]
    profiles.append((np.concatenate([_TYRE, _TYRE[::-1] * far_side]), Paint.BLACK))
    return join_meshes(revolve(axle, RIGHT, profile * radius, paint, 16) for profile, paint in profiles)


def _leg(axle: Floats, anchor: Floats, radius: float, *, sprung: bool, faired: bool) -> PaintedMesh:
    """A leaf spring where the airframe is off to one side, else a fork under an oleo strut."""
    reach = anchor - axle
    if abs(reach[1]) > radius:
        foot = axle + np.sign(reach[1]) * 0.42 * radius * RIGHT
        chords, thickness, paint = ((0.45, 0.85), 0.35, Paint.BODY) if sprung else ((0.3, 0.42), 1.0, Paint.METAL)
        stub = rod(axle, foot + 0.2 * (foot - axle), (0.3 * radius, 0.3 * radius), 1.0, Paint.METAL)
        return join_meshes([stub, rod(foot, anchor, (chords[0] * radius, chords[1] * radius), thickness, paint)])
    crown, offset = axle + unit_or_up(reach) * 1.2 * radius, 0.42 * radius * RIGHT
    bar, piston, cylinder = ((share * radius, share * radius) for share in (0.24, 0.26, 0.42))
    rods = [rod(axle + side * offset, crown + side * offset, bar, 0.5, Paint.METAL) for side in (-1, 1)]
    rods += [rod(end - 1.15 * offset, end + 1.15 * offset, bar, 1.0, Paint.METAL) for end in (axle, crown)]
    if faired:  # the fork is inside the fairing
        rods, crown = [], axle + unit_or_up(reach) * radius
    if np.linalg.norm(reach) > 1.3 * radius:
        knee = crown + 0.3 * (anchor - crown)
        rods += [rod(crown, knee, piston, 1.0, Paint.METAL), rod(knee, anchor, cylinder, 1.0, Paint.BODY)]
    return join_meshes(rods)


def _fairing(axle: Floats, radius: float) -> PaintedMesh:
    along = (1 - np.cos(np.linspace(0.0, np.pi, 13)))[:, None] / 2
    fullness = np.sin(np.pi * along**0.68).clip(0.0).round(12)
    centres = axle + radius * ((4.9 * along - 1.75) * AFT + (0.24 + 0.16 * along) * UP)
    return ring_loft(
        centres, 0.82 * radius * fullness**0.6 * UP, 0.52 * radius * fullness**0.8 * RIGHT, Paint.BODY, 14, 2.4
    )


def _smoothstep(start: float, end: float) -> Floats:
    share = np.clip((np.linspace(0.0, 1.0, 41) - start) / (end - start), 0.0, 1.0)
    return np.asarray(share * share * (3 - 2 * share))


_DOORS_OPENING, _LEGS_RISING, _DOORS_SHUTTING = _smoothstep(0.0, 0.2), _smoothstep(0.2, 0.8), _smoothstep(0.8, 1.0)


def retracting_leg(
    leg: MovingPiece, stowed: Floats, radius: float, airframe: PaintedMesh
) -> tuple[PaintedMesh, list[MovingPiece]]:
    """The bays, then the leg and its doors. The leg's child is its wheel, whose axle swings toward `stowed`."""
    down, toward = leg.children[0].pivot - leg.pivot, stowed - leg.pivot
    normal = np.cross(down, toward)
    angle = max(float(np.arctan2(np.linalg.norm(normal), down @ toward)), 0.02)
    leg = replace(
        leg,
        axis=unit_or_up(normal) if normal.any() else perpendicular(unit_or_up(down)),
        animation=_gear_rotation(angle * _LEGS_RISING),
    )
    axle = rotate_points(leg.children[0].pivot, leg.pivot, leg.axis, angle)
    (level,), _ = skin_heights(airframe, axle[None, :2], under=True)
    if not level < axle[2]:
        return join_meshes([]), [leg]
    low, high = _wheel_opening(leg, angle, level) + np.array([[-0.14], [0.14]]) * radius
    low[1], high[1] = _across_belly(airframe, axle, (low[1], high[1]), level + 1.2 * radius)
    heading = unit_or_up((axle - leg.pivot) * [1.0, 1.0, 0.0])[:2]
    slot_m = float((np.abs(axle - leg.pivot)[:2] - np.where(heading > 0, axle[:2] - low, high - axle[:2])).max())
    has_slot = slot_m > 0.5 * radius
    openings = _wheel_doors(airframe, low, high, float(axle[1] - leg.children[0].pivot[1]))
    doors = [
        _hinged_door(f"{leg.name}_door_{count}", found, edge, hangs_open=not has_slot)
        for count, (found, edge) in enumerate(openings, start=1)
    ]
    bays = [found.bay for found, _ in openings]
    if has_slot and (slot := _leg_slot(airframe, leg.pivot[:2], heading, slot_m / np.abs(heading).max(), radius)):
        bays.append(slot.bay)
        if abs(heading[0]) > 0.98 and abs(down[1]) < 0.5 * radius:
            doors.append(_hinged_door(f"{leg.name}_door_0", slot, -1 if heading[0] > 0 else 0, hangs_open=True))
        else:
            leg = _with_leg_door(leg, slot, angle, radius)
    return join_meshes(bays), [leg, *doors]


def _gear_rotation(angles: Floats) -> ClipRotation:
    return ClipRotation("gear_retract", _RETRACTION_SECONDS, angles)


def _wheel_opening(leg: MovingPiece, angle: float, level: float) -> Floats:
    """The bounding box in [aft, right] of the places where the retracting wheel passes up through a level."""
    points = leg.children[0].mesh.points[::3]
    paths = np.array([rotate_points(points, leg.pivot, leg.axis, step) for step in np.linspace(0.0, angle, 30)])
    inside = paths[..., 2] > level
    inside[-1] = True
    crossings = paths[inside.argmax(axis=0), np.arange(len(points)), :2]
    return np.array([crossings.min(axis=0), crossings.max(axis=0)])


def _across_belly(
    airframe: PaintedMesh, axle: Floats, right: tuple[float, float], highest: float
) -> tuple[float, float]:
    """The part of a width where the skin lies low, so that no door climbs the fuselage's side."""
    rights = np.linspace(*right, 25)
    heights, _ = skin_heights(airframe, np.column_stack([np.full(len(rights), axle[0]), rights]), under=True)
    low = rights[heights < highest]
    return (low[0], low[-1]) if len(low) > 1 else right


def _wheel_doors(airframe: PaintedMesh, low: Floats, high: Floats, rightward_m: float) -> list[tuple[Door, int]]:
    """The doors, each with the grid row of its hinge: one if the wheel comes in sideways, else a pair."""
    middle = (low[1] + high[1]) / 2
    leaves = [((low[1], middle), 0), ((middle, high[1]), -1)]
    if abs(rightward_m) > 0.5 * (high[1] - low[1]):
        leaves = [((low[1], high[1]), -1 if rightward_m > 0 else 0)]
    openings = [
        (door_on_skin(airframe, box_edges((low[0], high[0]), right), under=True), edge) for right, edge in leaves
    ]
    return [(found, edge) for found, edge in openings if found]


def _leg_slot(airframe: PaintedMesh, hinge: Floats, heading: Floats, length: float, radius: float) -> Door | None:
    ends = hinge + np.array([[-0.25 * radius], [length]]) * heading
    aside = 0.45 * radius * np.array([-heading[1], heading[0]])
    return door_on_skin(airframe, np.array([ends - aside, ends + aside]), under=True)


def _hinged_door(name: str, found: Door, edge: int, *, hangs_open: bool) -> MovingPiece:
    """A door that the extended leg passes through hangs open. The others shut once the wheel has passed."""
    hinge = found.grid[edge]
    pivot, axis = hinge.mean(axis=0), unit_or_up(hinge[-1] - hinge[0]) * (1.0 if edge else -1.0)
    _, right, up = found.grid[-1 - edge].mean(axis=0) - pivot
    to_vertical = float(np.arctan2(abs(right), -up))
    if hangs_open:
        mesh, angles = found.door.turned(pivot, axis, to_vertical), -_DOORS_SHUTTING
    else:
        mesh, angles = found.door, _DOORS_OPENING - _DOORS_SHUTTING
    return MovingPiece(name, mesh, pivot, axis, animation=_gear_rotation(to_vertical * angles))


def _with_leg_door(leg: MovingPiece, slot: Door, angle: float, radius: float) -> MovingPiece:
    """Fix the slot's door to the leg, placed so that it lies on the skin when the leg is retracted."""
    along = unit_or_up(leg.children[0].pivot - leg.pivot)
    studs = rotate_points(slot.grid[len(slot.grid) // 2, [2, -3]], leg.pivot, leg.axis, -angle)
    links = [
        rod(stud + 0.03 * (foot - stud), foot, (0.1 * radius, 0.1 * radius), 1.0, Paint.METAL)
        for stud, foot in zip(studs, leg.pivot + ((studs - leg.pivot) @ along)[:, None] * along, strict=True)
    ]
    return replace(leg, mesh=join_meshes([leg.mesh, slot.door.turned(leg.pivot, leg.axis, -angle), *links]))
