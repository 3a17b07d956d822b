"""A propeller with its spinner, and a nacelle where it is not on the fuselage."""

import numpy as np

from hingeline.aircraft.description import Propeller
from hingeline.common.arrays import Floats
from hingeline.loft.mesh import MIRROR, Mesh, Paint, joined
from hingeline.loft.pieces import Piece, rig_extras
from hingeline.loft.solids import across, lathe, rings

SPINNER = 0.075
"""Its radius, as a share of the propeller's diameter."""

_RADII = np.array([0.1, 0.2, 0.32, 0.5, 0.7, 0.88, 0.96, 0.99, 1.0])
_CHORDS = np.array([0.08, 0.09, 0.135, 0.155, 0.145, 0.12, 0.09, 0.05, 0.0])
_THICKNESSES = np.array([0.9, 0.6, 0.25, 0.14, 0.1, 0.09, 0.09, 0.09, 0.09])
_PITCH = 1.6
"""How far it screws forward in a turn. This, the radii and the chords are in propeller radii."""
_TIP = 5


def propeller_pieces(engine: Propeller, forward: Floats, pointing: Floats) -> list[Piece]:
    """`pointing` is the spinner's way: forward, or aft on a pusher."""
    hub = np.array(engine.position_m, np.float64)
    places = {"_left": hub * MIRROR, "_right": hub} if engine.mirrored else {"": hub}
    axis = forward if engine.rotation == "clockwise" else -forward
    extras = rig_extras("propeller", "spin", (0.0, 360.0))
    return [
        Piece(engine.name + suffix, _propeller(engine, place, forward, axis, pointing), place, axis, extras)
        for suffix, place in places.items()
    ]


def _propeller(engine: Propeller, hub: Floats, forward: Floats, axis: Floats, pointing: Floats) -> Mesh:
    ogive = [(-0.7, 0.0), (-0.7, 1.0), (-0.6, 1.0), (0.0, 0.93), (0.55, 0.75), (1.0, 0.48), (1.3, 0.2), (1.4, 0.0)]
    meshes = [lathe(hub, pointing, np.array(ogive) * SPINNER * engine.diameter_m, Paint.ACCENT, 16)]
    level = across(forward)
    for angle in np.pi / 3 + np.arange(engine.blades) * 2 * np.pi / engine.blades:
        outward = level * np.cos(angle) + np.cross(forward, level) * np.sin(angle)
        meshes += _blade(hub, engine.diameter_m / 2, outward, forward, np.cross(axis, outward))
    return joined(meshes)


def _blade(hub: Floats, radius: float, outward: Floats, forward: Floats, travel: Floats) -> list[Mesh]:
    """Twisted to a constant pitch, with its leading edge ahead."""
    angles = np.arctan(_PITCH / (2 * np.pi * _RADII))[:, None]
    centres = hub + radius * _RADII[:, None] * outward
    chords = radius * _CHORDS[:, None] / 2 * (travel * np.cos(angles) + forward * np.sin(angles))
    depths = np.cross(chords, outward) * _THICKNESSES[:, None]
    spans = ((slice(_TIP + 1), Paint.BLACK), (slice(_TIP, None), Paint.ACCENT))
    return [rings(centres[span], chords[span], depths[span], paint, 8) for span, paint in spans]
