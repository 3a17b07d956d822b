"""Invented landing gear as meshes in a game's model, and how it retracts, steers and rolls. None of it affects flight.

Points are in the game model's axes: right, up and aft, in metres from the centre of mass.
"""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from hingeline.aircraft.aircraft import Leg
from hingeline.common.arrays import Floats, Records
from hingeline.common.geometry import areas, transformed, unit
from hingeline.gltf.build import Builder, PrimitiveData
from hingeline.loft.export import DRAWING_FROM_MODEL
from hingeline.loft.gear import wheel_mesh
from hingeline.loft.mesh import AFT, RIGHT, UP, Paint, PaintedMesh, join_meshes, rod
from hingeline.physics.maths import clip, maximum, smoothstep
from hingeline.physics.vectors import Mat3, Quat, Vec3, dcm_from_quat, dot, mat_vec, quat_at, vec3_at
from hingeline.rig.posing import Affine


class LegMotion(IntEnum):
    FOLDS = 0
    STEERS = 1
    ROLLS = 2


LEG_JOINT = np.dtype(
    [("node", np.int64), ("motion", np.int64), ("origin", float, 3), ("axis", float, 3), ("gain", float),
     ("contact_body", float, 3), ("stroke", float)], align=True
)  # fmt: skip
"""A node that turns about `axis` through `origin`, in its parent's axes. `gain` is radians for a unit of input."""
LEG_STATE = (
    "gear_extension",
    "stick_yaw",
    "on_ground",
    "ground_altitude",
    "ground_normal_ned",
    "rolling_speed",
    "time",
)

# In tyre radii: the piston's length, a twin tyre's offset to the side, and a bogie axle's fore and aft.
_CROWN, _TRACK, _BOGIE = 1.25, 0.62, 1.15
_FOLDS, _STEERS = int(LegMotion.FOLDS), int(LegMotion.STEERS)
_TURN = DRAWING_FROM_MODEL[:3, :3]


def add_legs(builder: Builder, legs: Sequence[Leg], game_from_drawing: Floats, names: Sequence[str]) -> Records:
    """Each is a strut, which carries a foot, which carries one or two axles."""
    materials = builder.material("gear", (0.5, 0.52, 0.55), metallic=0.3), builder.material("tyre", (0.012,) * 3)
    joints = []

    def add(name: str, parent: int | None, mesh: PaintedMesh, motion: LegMotion, origin: Floats, *more: Any) -> int:
        primitives = (_primitive(mesh, is_tyre, material) for is_tyre, material in enumerate(materials))
        node = builder.node(name, parent=parent, mesh=builder.mesh(*filter(None, primitives)), translation=origin)
        joints.append((node, motion, origin, *more))
        return node

    right, up, aft = np.eye(3)
    for leg, name in zip(legs, names, strict=True):
        radius, axle = leg.radius_m, np.subtract(leg.contact_m, leg.top_m) + leg.radius_m * UP
        top, (rightward, upward, aftward) = transformed(np.array([leg.top_m, leg.contact_m]), game_from_drawing)
        thickness, spring = max(0.2 * radius, 0.035 * float(np.linalg.norm(axle))), (-aftward, rightward, -upward)
        # Inward where there is room beside the centre line, or else aft.
        fold = -np.sign(top[0]) * aft if abs(top[0]) > 0.6 * np.linalg.norm(axle) else -right
        strut = _strut(leg, axle + _CROWN * radius * UP, thickness)
        parent = add(f"{name}_strut", None, strut, LegMotion.FOLDS, top, fold, leg.retracts * math.pi / 2, spring, 0)
        fork, steering = _fork(leg.tyres, radius, 0.65 * thickness), math.copysign(leg.steer_rad, -aftward)
        foot = add(f"{name}_fork", parent, fork, LegMotion.STEERS, axle @ _TURN, -up, steering, spring, 0.8 * radius)
        for offset in (-_BOGIE, _BOGIE) if leg.tyres > 2 else (0.0,):
            tyres = _tyres(leg.tyres, radius)
            add(f"{name}_axle", foot, tyres, LegMotion.ROLLS, offset * radius * aft, -right, 1 / radius, spring, 0)
    return np.array(joints, LEG_JOINT)


def _primitive(mesh: PaintedMesh, is_tyre: int, material: int) -> PrimitiveData | None:
    triangles = mesh.triangles[((mesh.paints == Paint.BLACK) == is_tyre) & (areas(mesh.points[mesh.triangles]) > 0)]
    return PrimitiveData(mesh.points @ _TURN, triangles, material, mesh.normals @ _TURN) if len(triangles) else None


def _bar(start: Floats, end: Floats, radius: float, paint: Paint = Paint.METAL) -> PaintedMesh:
    return rod(start, end, (2 * radius, 2 * radius), 1.0, paint)


def _strut(leg: Leg, end: Floats, thickness: float) -> PaintedMesh:
    bars = [_bar(end, -0.7 * thickness * unit(end), thickness)]
    if leg.brace_m is not None:
        brace = np.subtract(leg.brace_m, leg.top_m)
        bars.append(_bar(0.7 * end, brace + 0.04 * (brace - 0.7 * end), 0.5 * thickness))
    return join_meshes(bars)


def _fork(tyres: int, radius: float, piston: float) -> PaintedMesh:
    """What joins the axles to the strut: a fork round one tyre, or else a piston between them."""
    aft, right, up = radius * np.array([AFT, RIGHT, UP])
    bars = [_bar((-0.15 if tyres > 1 else 1.1) * up, (_CROWN + 0.1) * up, piston)]
    if tyres == 1:
        bars += [_bar(side * right - 0.1 * up, side * right + 1.15 * up, 0.09 * radius) for side in (-0.45, 0.45)]
        bars.append(_bar(1.15 * up - 0.54 * right, 1.15 * up + 0.54 * right, 0.11 * radius))
    return join_meshes(bars + [_bar(-_BOGIE * aft, _BOGIE * aft, 0.2 * radius)] * (tyres > 2))


def _tyres(tyres: int, radius: float) -> PaintedMesh:
    """One axle's, with a bolt through each hub that shows it turning."""
    right, bolt = radius * RIGHT, 0.3 * radius * UP
    pieces = [_bar(-0.5 * right, 0.5 * right, 0.13 * radius)]
    for centre in (-_TRACK * right, _TRACK * right) if tyres > 1 else (0 * right,):
        pieces.append(wheel_mesh(centre, radius))
        pieces.append(_bar(centre + bolt - 0.33 * right, centre + bolt + 0.33 * right, 0.07 * radius, Paint.BLACK))
    return join_meshes(pieces)


def leg_pose(joint: Any, state: Any, rolled_m: float) -> Affine:
    """Relative to its parent. Written to be traced."""
    origin, size, amount = vec3_at(joint.origin), 1.0, rolled_m
    if joint.motion == _FOLDS and joint.gain != 0.0:
        # The model has no gear bay, so the leg shrinks away as it reaches the skin.
        size = maximum(smoothstep(state.gear_extension / 0.45), 1e-3)
        amount = 1.0 - smoothstep((state.gear_extension - 0.1) / 0.9)
    if joint.motion == _STEERS:
        amount = state.stick_yaw if state.on_ground else 0.0
        lever_ned = mat_vec(dcm_from_quat(quat_at(state.attitude)), vec3_at(joint.contact_body))
        from_ground = lever_ned + Vec3(0.0, 0.0, state.position_ned[2] + state.ground_altitude)
        depth = -dot(from_ground, vec3_at(state.ground_normal_ned)) if state.on_ground else 0.0
        origin += Vec3(0.0, clip(depth, 0.0, joint.stroke), 0.0)
    half = 0.5 * joint.gain * amount
    x, y, z = dcm_from_quat(Quat(math.cos(half), *(vec3_at(joint.axis) * math.sin(half))))
    return Affine(Mat3(x * size, y * size, z * size), origin)
