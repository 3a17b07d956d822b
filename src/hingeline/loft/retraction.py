"""The gear's clip: the doors open, the legs swing in, and the doors shut."""

from dataclasses import replace

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.loft.covers import Cover, box_edges, cover, skin_heights
from hingeline.loft.mesh import Mesh, Paint, joined, turned, unit
from hingeline.loft.pieces import Piece, Swing
from hingeline.loft.solids import across, rod

_SECONDS = 4.0
"""As long as the simulated gear takes."""


def _eased(start: float, end: float) -> Floats:
    share = np.clip((np.linspace(0.0, 1.0, 41) - start) / (end - start), 0.0, 1.0)
    return np.asarray(share * share * (3 - 2 * share))


_DOORS_OPENING, _LEGS_RISING, _DOORS_SHUTTING = _eased(0.0, 0.2), _eased(0.2, 0.8), _eased(0.8, 1.0)


def retracting(leg: Piece, stowed: Floats, radius: float, airframe: Mesh) -> tuple[Mesh, list[Piece]]:
    """The bays, then the leg and its doors. The leg's child is its wheel, whose axle swings toward `stowed`."""
    down, toward = leg.children[0].pivot - leg.pivot, stowed - leg.pivot
    normal = np.cross(down, toward)
    angle = max(float(np.arctan2(np.linalg.norm(normal), down @ toward)), 0.02)
    leg = replace(leg, axis=unit(normal) if normal.any() else across(unit(down)), swing=_swing(angle * _LEGS_RISING))
    axle = turned(leg.children[0].pivot, leg.pivot, leg.axis, angle)
    (level,), _ = skin_heights(airframe, axle[None, :2], under=True)
    if not level < axle[2]:
        return joined([]), [leg]
    low, high = _passage(leg, angle, level) + np.array([[-0.14], [0.14]]) * radius
    low[1], high[1] = _across_belly(airframe, axle, (low[1], high[1]), level + 1.2 * radius)
    heading = unit((axle - leg.pivot) * [1.0, 1.0, 0.0])[:2]
    slot_m = float((np.abs(axle - leg.pivot)[:2] - np.where(heading > 0, axle[:2] - low, high - axle[:2])).max())
    has_slot = slot_m > 0.5 * radius
    covers = _wheel_covers(airframe, low, high, float(axle[1] - leg.children[0].pivot[1]))
    doors = [
        _door(f"{leg.name}_door_{count}", found, edge, hangs_open=not has_slot)
        for count, (found, edge) in enumerate(covers, start=1)
    ]
    bays = [found.bay for found, _ in covers]
    if has_slot and (slot := _slot(airframe, leg.pivot[:2], heading, slot_m / np.abs(heading).max(), radius)):
        bays.append(slot.bay)
        if abs(heading[0]) > 0.98 and abs(down[1]) < 0.5 * radius:
            doors.append(_door(f"{leg.name}_door_0", slot, -1 if heading[0] > 0 else 0, hangs_open=True))
        else:
            leg = _carrying(leg, slot, angle, radius)
    return joined(bays), [leg, *doors]


def _swing(angles: Floats) -> Swing:
    return Swing("gear_retract", _SECONDS, angles)


def _passage(leg: Piece, angle: float, level: float) -> Floats:
    """The least and greatest [aft, right] at which the wheel passes up through a level."""
    points = leg.children[0].mesh.points[::3]
    paths = np.array([turned(points, leg.pivot, leg.axis, step) for step in np.linspace(0.0, angle, 30)])
    inside = paths[..., 2] > level
    inside[-1] = True
    crossings = paths[inside.argmax(axis=0), np.arange(len(points)), :2]
    return np.array([crossings.min(axis=0), crossings.max(axis=0)])


def _across_belly(airframe: Mesh, axle: Floats, right: tuple[float, float], highest: float) -> tuple[float, float]:
    """The part of a width where the skin lies low, so that no door climbs the fuselage's side."""
    rights = np.linspace(*right, 25)
    heights, _ = skin_heights(airframe, np.column_stack([np.full(len(rights), axle[0]), rights]), under=True)
    low = rights[heights < highest]
    return (low[0], low[-1]) if len(low) > 1 else right


def _wheel_covers(airframe: Mesh, low: Floats, high: Floats, rightward_m: float) -> list[tuple[Cover, int]]:
    """Each with the row of its hinge: one on the far side of a wheel that comes in sideways, else a pair."""
    middle = (low[1] + high[1]) / 2
    leaves = [((low[1], middle), 0), ((middle, high[1]), -1)]
    if abs(rightward_m) > 0.5 * (high[1] - low[1]):
        leaves = [((low[1], high[1]), -1 if rightward_m > 0 else 0)]
    covers = [(cover(airframe, box_edges((low[0], high[0]), right), under=True), edge) for right, edge in leaves]
    return [(found, edge) for found, edge in covers if found]


def _slot(airframe: Mesh, hinge: Floats, heading: Floats, length: float, radius: float) -> Cover | None:
    ends = hinge + np.array([[-0.25 * radius], [length]]) * heading
    aside = 0.45 * radius * np.array([-heading[1], heading[0]])
    return cover(airframe, np.array([ends - aside, ends + aside]), under=True)


def _door(name: str, found: Cover, edge: int, *, hangs_open: bool) -> Piece:
    """A door that the lowered leg stands in hangs open. The others shut again once the wheel has passed."""
    hinge = found.grid[edge]
    pivot, axis = hinge.mean(axis=0), unit(hinge[-1] - hinge[0]) * (1.0 if edge else -1.0)
    _, right, up = found.grid[-1 - edge].mean(axis=0) - pivot
    to_vertical = float(np.arctan2(abs(right), -up))
    if hangs_open:
        mesh, angles = found.door.turned(pivot, axis, to_vertical), -_DOORS_SHUTTING
    else:
        mesh, angles = found.door, _DOORS_OPENING - _DOORS_SHUTTING
    return Piece(name, mesh, pivot, axis, swing=_swing(to_vertical * angles))


def _carrying(leg: Piece, slot: Cover, angle: float, radius: float) -> Piece:
    """The slot's door is fixed to the leg, where it comes to lie on the skin."""
    along = unit(leg.children[0].pivot - leg.pivot)
    studs = turned(slot.grid[len(slot.grid) // 2, [2, -3]], leg.pivot, leg.axis, -angle)
    links = [
        rod(stud + 0.03 * (foot - stud), foot, (0.1 * radius, 0.1 * radius), 1.0, Paint.METAL)
        for stud, foot in zip(studs, leg.pivot + ((studs - leg.pivot) @ along)[:, None] * along, strict=True)
    ]
    return replace(leg, mesh=joined([leg.mesh, slot.door.turned(leg.pivot, leg.axis, -angle), *links]))
