"""A jet's nozzle: fixed, or on a gimbal, and with petals where there is reheat."""

from collections.abc import Sequence

import numpy as np

from hingeline.aircraft.description import Jet, Propeller
from hingeline.common.arrays import Bools, Floats
from hingeline.loft.mesh import MIRROR, NOTHING, RIGHT, Mesh, Paint, joined, sheet
from hingeline.loft.pieces import Piece, Swing, rig_extras
from hingeline.loft.solids import lathe

# Profiles are in nozzle diameters: (aft of the exit, out from the axis).
_BALL_CENTRE = -0.8
_BALL = [(-1.08, 0.52), (-0.93, 0.575), (-0.8, 0.59), (-0.62, 0.58)]
_CONE = [(-0.62, 0.58), (-0.35, 0.565), (0.0, 0.5)]
_JET_PIPE = [(0.0, 0.5), (0.0, 0.47), (-0.01, 0.47), (-0.12, 0.46), (-0.13, 0.0)]
_REHEAT_PIPE = [(-0.62, 0.58), (-0.5, 0.5), (-0.56, 0.45), (-0.57, 0.0)]
_FLAME_HOLDERS = ([(-0.57, 0.35), (-0.5, 0.33), (-0.57, 0.31)], [(-0.57, 0.17), (-0.46, 0.11), (-0.4, 0.0)])
_PETAL = np.array([(-0.64, 0.585), (-0.34, 0.535), (0.0, 0.42)])
"""Shut. Half open, the exit has the engine's diameter."""
_PETALS, _PETAL_OVERLAP = 16, 1.45
_PETAL_ANGLE, _PETAL_SECONDS = np.radians(14.0), 1.0


def lofted_nozzles(jet: Jet, aft: Floats) -> tuple[Mesh, list[Piece]]:
    """For the engine and its twin. `aft` is the way that the exhaust leaves."""
    exit_ = np.array(jet.position_m, np.float64)
    side = "centre" if abs(exit_[1]) < 1e-6 else "right" if exit_[1] > 0 else "left"
    exits = {"left": exit_ * MIRROR, "right": exit_} if jet.mirrored else {side: exit_}
    nozzles = [_nozzle(jet, place, aft, side) for side, place in exits.items()]
    return joined(mesh for mesh, _ in nozzles), [piece for _, pieces in nozzles for piece in pieces]


def in_a_nozzle(points: Floats, engines: Sequence[Propeller | Jet]) -> Bools:
    """Whether each point would show inside a nozzle, or just behind it."""
    inside = np.zeros(points.shape[:-1], np.bool_)
    for jet in (engine for engine in engines if isinstance(engine, Jet)):
        for exit_ in (jet.position_m, MIRROR * jet.position_m)[: 1 + jet.mirrored]:
            offsets = (points - exit_) / jet.diameter_m
            inside |= (np.abs(offsets[..., 0]) < 0.6) & (np.hypot(offsets[..., 1], offsets[..., 2]) < 0.56)
    return inside


def _nozzle(jet: Jet, exit_: Floats, aft: Floats, side: str) -> tuple[Mesh, list[Piece]]:
    suffix, size = "" if side == "centre" else f"_{side}", jet.diameter_m
    profiles = [(_BALL, Paint.METAL), (_CONE, Paint.METAL), (_JET_PIPE, Paint.BLACK)]
    petals: tuple[Piece, ...] = ()
    if jet.reheat_thrust_n:
        profiles = [(_BALL, Paint.METAL), (_REHEAT_PIPE, Paint.BLACK), *((p, Paint.BURNT) for p in _FLAME_HOLDERS)]
        swing = Swing(f"nozzle_open{suffix}", _PETAL_SECONDS, np.array([0.0, _PETAL_ANGLE]))
        petals = tuple(_petal(f"petal_{count + 1}{suffix}", exit_, aft, size, count, swing) for count in range(_PETALS))
    mesh = joined(lathe(exit_, aft, np.array(profile) * size, paint) for profile, paint in profiles)
    pivot, limits = exit_ + _BALL_CENTRE * size * aft, (-jet.vectoring_deg, jet.vectoring_deg)
    if not jet.vectoring_deg:
        return mesh, [Piece(f"nozzle{suffix}", NOTHING, pivot, RIGHT, bones=petals)] if petals else []
    yaw = rig_extras("nozzle_yaw", "exit_right", limits, limit_shape="ellipse", side=side)
    pitch = rig_extras("nozzle_pitch", "exit_down", limits, limit_shape="ellipse", side=side)
    inner = Piece(f"nozzle_yaw{suffix}", mesh, pivot, np.cross(aft, RIGHT), yaw, bones=petals)
    return NOTHING, [Piece(f"nozzle_pitch{suffix}", NOTHING, pivot, RIGHT, pitch, (inner,))]


def _petal(name: str, exit_: Floats, aft: Floats, size: float, count: int, swing: Swing) -> Piece:
    """Every other one is a seal, which lies under its neighbours and fills the gap as they part."""
    is_seal = count % 2
    angles = (count + _PETAL_OVERLAP * np.linspace(-0.5, 0.5, 5)) * 2 * np.pi / _PETALS
    outward = np.cos(angles)[:, None] * np.cross(aft, RIGHT) + np.sin(angles)[:, None] * RIGHT
    along, radii = size * (_PETAL - [0.0, 0.014 * is_seal]).T[:, :, None, None]
    grid = exit_ + along * aft + radii * outward
    outside = sheet(grid, Paint.BURNT if is_seal else Paint.METAL)
    inside = sheet(grid - 0.004 * size * outward, Paint.BURNT).inside_out()
    return Piece(name, joined([outside, inside]), grid[0, 2], np.cross(aft, outward[2]), swing=swing)
