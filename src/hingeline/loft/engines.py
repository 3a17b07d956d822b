"""Loft the engines: propellers, nacelles, pylons, intakes and nozzles.

An engine goes inside the fuselage if it fits, and else in a pod on a pylon.
"""

from collections.abc import Sequence

import numpy as np

from hingeline.aircraft.description import Appearance, Intake
from hingeline.aircraft.engines import Jet, Propeller, rotation_sense, thrust_line
from hingeline.common.arrays import Bools, Floats
from hingeline.loft.anchors import AnchorPoints
from hingeline.loft.export import ClipRotation, MovingPiece, rig_extras
from hingeline.loft.fuselage import LoftedFuselage, fuselage_livery
from hingeline.loft.mesh import (
    AFT,
    MIRROR,
    NO_MESH,
    RIGHT,
    UP,
    Paint,
    PaintedMesh,
    dome,
    grid_mesh,
    half_space,
    join_meshes,
    painted,
    perpendicular,
    revolve,
    ring_loft,
    superellipse,
    unit_or_up,
)

# Profiles are in nozzle diameters: (aft of the exit, out from the axis).
_SHROUD = [(-4.5, 0.0), (-3.6, 0.38), (-2.4, 0.58), (-1.4, 0.62), (-0.75, 0.61), (-0.75, 0.55)]
_COWL = [(-2.85, 0.62), (-2.75, 0.69), (-2.45, 0.76), (-1.9, 0.8), (-1.3, 0.75), (-0.75, 0.61), (-0.75, 0.55)]
_LIP = [(-2.6, 0.54), (-2.8, 0.55), (-2.87, 0.585), (-2.85, 0.62)]
_FAN = [(-2.5, 0.0), (-2.5, 0.54), (-2.6, 0.54)]
_FAN_CONE = [(-2.8, 0.0), (-2.7, 0.1), (-2.5, 0.18)]

_SPINNER_RADIUS = 0.075
"""As a fraction of the propeller's diameter."""

_BLADE_RADII = np.array([0.1, 0.2, 0.32, 0.5, 0.7, 0.88, 0.96, 0.99, 1.0])
_BLADE_CHORDS = np.array([0.08, 0.09, 0.135, 0.155, 0.145, 0.12, 0.09, 0.05, 0.0])
_BLADE_THICKNESSES = np.array([0.9, 0.6, 0.25, 0.14, 0.1, 0.09, 0.09, 0.09, 0.09])
_BLADE_PITCH = 1.6
"""The geometric pitch: the advance in one turn. This, the radii and the chords are in propeller radii."""
_PAINTED_TIP_SECTION = 5

# Profiles are in nozzle diameters: (aft of the exit, out from the axis).
_BALL_CENTRE = -0.8
_BALL = [(-1.08, 0.52), (-0.93, 0.575), (-0.8, 0.59), (-0.62, 0.58)]
_CONE = [(-0.62, 0.58), (-0.35, 0.565), (0.0, 0.5)]
_JET_PIPE = [(0.0, 0.5), (0.0, 0.47), (-0.01, 0.47), (-0.12, 0.46), (-0.13, 0.0)]
_REHEAT_PIPE = [(-0.62, 0.58), (-0.5, 0.5), (-0.56, 0.45), (-0.57, 0.0)]
_FLAME_HOLDERS = ([(-0.57, 0.35), (-0.5, 0.33), (-0.57, 0.31)], [(-0.57, 0.17), (-0.46, 0.11), (-0.4, 0.0)])
_PETAL = np.array([(-0.64, 0.585), (-0.34, 0.535), (0.0, 0.42)])
"""A closed petal's profile. Half open, the exit has the engine's diameter."""
_PETALS, _PETAL_OVERLAP = 16, 1.45
_PETAL_ANGLE, _PETAL_SECONDS = np.radians(14.0), 1.0


def lofted_engines(
    engines: Sequence[Propeller | Jet], appearance: Appearance, body: LoftedFuselage | None, anchors: AnchorPoints
) -> tuple[PaintedMesh, list[MovingPiece], AnchorPoints]:
    """The fixed mesh, the moving propellers and nozzles, and the anchor points with the nacelles' added."""
    meshes, pieces, airframe, buried = [], [], anchors, []
    for engine in engines:
        position, size = np.array(engine.position_m, np.float64), engine.diameter_m
        forward = np.array(thrust_line(engine))
        if isinstance(engine, Propeller):
            is_rotor = engine.motor == "electric" and forward @ UP > 0.7  # its small motor stands under it
            pushes = not is_rotor and (airframe.nearest(position) - position) @ forward > 0.0
            inward = forward if pushes else -forward
            pieces += propeller_pieces(engine, forward, -inward)
            if is_rotor or (body and body.holds(position + 0.3 * size * inward)):
                length, radius = (0.15 if is_rotor else 0.3) * size, 0.8 * _SPINNER_RADIUS * size
                mesh = revolve(position, inward, [(0.0, radius), (length, radius)], Paint.BLACK)
            else:
                length = float(np.clip(2 * (airframe.nearest(position) - position) @ inward, 0.9 * size, 2 * size))
                mesh = _nacelle(position, inward, size, length, airframe)
                anchors = anchors.with_line(
                    position + 0.3 * length * inward, position + 0.7 * length * inward, size / 8
                )
        elif body and body.holds(position + 3 * size * forward):
            mesh = _revolved_casing(position, forward, size, [(_SHROUD, Paint.BODY)])
            mesh = fuselage_livery(mesh, body) if appearance.stripes else mesh
            buried.append(engine)
        else:
            parts = [(_COWL, Paint.BODY), (_LIP, Paint.METAL), (_FAN, Paint.BLACK), (_FAN_CONE, Paint.METAL)]
            pylon = _pylon(position + 1.4 * size * forward, 0.6 * size, 1.5 * size, airframe)
            mesh = join_meshes([_revolved_casing(position, forward, size, parts), pylon])
        meshes.append(mesh.with_twin(engine.mirrored))
        if isinstance(engine, Jet):
            mesh, nozzles = lofted_nozzles(engine, -forward)
            meshes.append(mesh)
            pieces += nozzles
    intakes = appearance.intakes
    if intakes is None:
        intakes = (_default_intake(body, buried),) if body and buried else ()
    ducts = join_meshes(_duct(intake, body).with_twin(intake.mirrored) for intake in intakes)
    meshes.append(fuselage_livery(ducts, body) if body and appearance.stripes else ducts)
    return join_meshes(meshes), pieces, anchors


def with_cooling_inlets(half: PaintedMesh, body: LoftedFuselage, engines: Sequence[Propeller | Jet]) -> PaintedMesh:
    """The fuselage's right half, with a dark opening beside the spinner if it has a blunt cowling."""
    up, half_width, half_height, _ = body.section(body.nose)
    for engine in engines:
        (aft, right, _), inner = engine.position_m, 1.12 * _SPINNER_RADIUS * engine.diameter_m
        on_nose = isinstance(engine, Propeller) and right == 0.0 and abs(aft - body.nose) < 0.3 * engine.diameter_m
        if on_nose and half_width > 1.6 * inner:
            centre, width = np.array([body.nose, (inner + 0.92 * half_width) / 2, up]), 0.92 * half_width - inner
            outward = np.column_stack([np.zeros(12), *np.array(superellipse(12))[:, :-1]])
            rim = centre + outward * [0.0, width / 2, 0.33 * half_height]
            edges = [half_space(point, -direction) for point, direction in zip(rim, outward, strict=True)]
            return painted(half, Paint.BLACK, [half_space(centre + width * AFT, -AFT), *edges])
    return half


def _revolved_casing(
    exit_: Floats, forward: Floats, size: float, casing: list[tuple[list[tuple[float, float]], Paint]]
) -> PaintedMesh:
    return join_meshes(revolve(exit_, -forward, np.array(profile) * size, paint) for profile, paint in casing)


def _nacelle(hub: Floats, inward: Floats, diameter: float, length: float, airframe: AnchorPoints) -> PaintedMesh:
    radius = 0.16 * diameter
    nose = dome(0.25 * diameter, radius, 5) + np.array([0.27 * diameter, 0.0])
    tail = dome(length - 0.35 * diameter, radius, 6)[::-1] * [-1.0, 1.0] + np.array([0.35 * diameter, 0.0])
    pod = revolve(hub, inward, np.concatenate([nose, tail]), Paint.BODY, 16)
    return join_meshes([pod, _pylon(hub + 0.45 * length * inward, 0.7 * radius, 0.4 * length, airframe)])


def _pylon(centre: Floats, radius: float, chord: float, airframe: AnchorPoints) -> PaintedMesh:
    anchor = airframe.nearest(centre)
    if np.linalg.norm((anchor - centre)[1:]) < radius:
        return NO_MESH
    # Its sections lie along the flow, however far it is swept.
    ends, sizes = np.array([centre, centre, anchor, anchor]), np.array([0.0, 0.5, 0.4, 0.0])[:, None] * chord
    sideways = np.cross(AFT, unit_or_up((anchor - centre) * [0.0, 1.0, 1.0]))
    return ring_loft(ends, sizes * AFT, 0.14 * sizes * sideways, Paint.BODY, 12)


def _default_intake(body: LoftedFuselage, jets: Sequence[Jet]) -> Intake:
    size = float(np.sqrt(sum(jet.diameter_m**2 * (1 + jet.mirrored) for jet in jets) / 2))
    aft = body.nose + 0.36 * body.length
    up, half_width, half_height, _ = (float(value) for value in body.section(aft))
    mouth = (aft, half_width + 0.2 * size, up - 0.3 * half_height)
    return Intake(mouth_m=mouth, width_m=0.8 * size, height_m=size, length_m=0.42 * body.length, mirrored=True)


def _duct(intake: Intake, body: LoftedFuselage | None) -> PaintedMesh:
    mouth = np.array(intake.mouth_m, np.float64)
    end = mouth + intake.length_m * AFT
    if body:
        up, half_width, half_height, _ = body.section(end[0])
        end[1:] = np.clip(
            end[1:], [-0.5 * half_width, up - 0.5 * half_height], [0.5 * half_width, up + 0.5 * half_height]
        )

    def skin(profile: list[tuple[float, float]], paint: Paint) -> PaintedMesh:
        along, size = np.array(profile).T[:, :, None]
        centres = mouth + (end - mouth) * np.concatenate([along, along**3, along**3], axis=1)
        return ring_loft(centres, size * intake.height_m / 2 * UP, size * intake.width_m / 2 * RIGHT, paint, 20, 3.0)

    outside = [
        (0.0, 0.92),
        (-0.003, 0.96),
        (0.01, 1.02),
        (0.08, 1.1),
        (0.3, 1.14),
        (0.55, 1.08),
        (0.8, 0.85),
        (1.0, 0.0),
    ]
    return join_meshes([skin(outside, Paint.BODY), skin([(0.02, 0.0), (0.02, 0.9), (0.0, 0.92)], Paint.BLACK)])


def propeller_pieces(engine: Propeller, forward: Floats, pointing: Floats) -> list[MovingPiece]:
    """`pointing` is the direction of the spinner's tip: forward, or aft on a pusher."""
    hub = np.array(engine.position_m, np.float64)
    sides = {"_left": MIRROR, "_right": np.ones(3)} if engine.mirrored else {"": np.ones(3)}
    extras = rig_extras("propeller", "spin", (0.0, 360.0))
    pieces = []
    for suffix, side in sides.items():
        axis = forward * side * rotation_sense(engine, side[1])
        mesh = _propeller(engine, hub * side, forward * side, axis, pointing * side)
        pieces.append(MovingPiece(engine.name + suffix, mesh, hub * side, axis, extras))
    return pieces


def _propeller(engine: Propeller, hub: Floats, forward: Floats, axis: Floats, pointing: Floats) -> PaintedMesh:
    ogive = [(-0.7, 0.0), (-0.7, 1.0), (-0.6, 1.0), (0.0, 0.93), (0.55, 0.75), (1.0, 0.48), (1.3, 0.2), (1.4, 0.0)]
    meshes = [revolve(hub, pointing, np.array(ogive) * _SPINNER_RADIUS * engine.diameter_m, Paint.ACCENT, 16)]
    level = perpendicular(forward)
    for angle in np.pi / 3 + np.arange(engine.blades) * 2 * np.pi / engine.blades:
        outward = level * np.cos(angle) + np.cross(forward, level) * np.sin(angle)
        meshes += _blade(hub, engine.diameter_m / 2, outward, forward, np.cross(axis, outward))
    return join_meshes(meshes)


def _blade(hub: Floats, radius: float, outward: Floats, forward: Floats, travel: Floats) -> list[PaintedMesh]:
    """Twisted to a constant pitch, with its leading edge ahead."""
    angles = np.arctan(_BLADE_PITCH / (2 * np.pi * _BLADE_RADII))[:, None]
    centres = hub + radius * _BLADE_RADII[:, None] * outward
    chords = radius * _BLADE_CHORDS[:, None] / 2 * (travel * np.cos(angles) + forward * np.sin(angles))
    depths = np.cross(chords, outward) * _BLADE_THICKNESSES[:, None]
    spans = ((slice(_PAINTED_TIP_SECTION + 1), Paint.BLACK), (slice(_PAINTED_TIP_SECTION, None), Paint.ACCENT))
    return [ring_loft(centres[span], chords[span], depths[span], paint, 8) for span, paint in spans]


def lofted_nozzles(jet: Jet, aft: Floats) -> tuple[PaintedMesh, list[MovingPiece]]:
    """The nozzles of an engine and its twin: fixed or gimballed, with petals for reheat. Exhaust leaves along `aft`."""
    exit_ = np.array(jet.position_m, np.float64)
    side = "centre" if abs(exit_[1]) < 1e-6 else "right" if exit_[1] > 0 else "left"
    exits = {"left": exit_ * MIRROR, "right": exit_} if jet.mirrored else {side: exit_}
    nozzles = [_nozzle(jet, place, aft, side) for side, place in exits.items()]
    return join_meshes(mesh for mesh, _ in nozzles), [piece for _, pieces in nozzles for piece in pieces]


def in_a_nozzle(points: Floats, engines: Sequence[Propeller | Jet]) -> Bools:
    """Whether each point would show inside a nozzle, or just behind it."""
    inside = np.zeros(points.shape[:-1], np.bool_)
    for jet in (engine for engine in engines if isinstance(engine, Jet)):
        for exit_ in (jet.position_m, MIRROR * jet.position_m)[: 1 + jet.mirrored]:
            offsets = (points - exit_) / jet.diameter_m
            inside |= (np.abs(offsets[..., 0]) < 0.6) & (np.hypot(offsets[..., 1], offsets[..., 2]) < 0.56)
    return inside


def _nozzle(jet: Jet, exit_: Floats, aft: Floats, side: str) -> tuple[PaintedMesh, list[MovingPiece]]:
    suffix, size = "" if side == "centre" else f"_{side}", jet.diameter_m
    profiles = [(_BALL, Paint.METAL), (_CONE, Paint.METAL), (_JET_PIPE, Paint.BLACK)]
    petals: tuple[MovingPiece, ...] = ()
    if jet.reheat_thrust_n:
        profiles = [(_BALL, Paint.METAL), (_REHEAT_PIPE, Paint.BLACK), *((p, Paint.BURNT) for p in _FLAME_HOLDERS)]
        animation = ClipRotation(f"nozzle_open{suffix}", _PETAL_SECONDS, np.array([0.0, _PETAL_ANGLE]))
        petals = tuple(
            _petal(f"petal_{count + 1}{suffix}", exit_, aft, size, count, animation) for count in range(_PETALS)
        )
    mesh = join_meshes(revolve(exit_, aft, np.array(profile) * size, paint) for profile, paint in profiles)
    pivot, limits = exit_ + _BALL_CENTRE * size * aft, (-jet.vectoring_deg, jet.vectoring_deg)
    if not jet.vectoring_deg:
        return mesh, [MovingPiece(f"nozzle{suffix}", NO_MESH, pivot, RIGHT, bones=petals)] if petals else []
    yaw = rig_extras("nozzle_yaw", "exit_right", limits, limit_shape="ellipse", side=side)
    pitch = rig_extras("nozzle_pitch", "exit_down", limits, limit_shape="ellipse", side=side)
    inner = MovingPiece(f"nozzle_yaw{suffix}", mesh, pivot, np.cross(aft, RIGHT), yaw, bones=petals)
    return NO_MESH, [MovingPiece(f"nozzle_pitch{suffix}", NO_MESH, pivot, RIGHT, pitch, (inner,))]


def _petal(name: str, exit_: Floats, aft: Floats, size: float, count: int, animation: ClipRotation) -> MovingPiece:
    """One nozzle petal. Every second one is a seal, which lies under its neighbours and fills the gap as they open."""
    is_seal = count % 2
    angles = (count + _PETAL_OVERLAP * np.linspace(-0.5, 0.5, 5)) * 2 * np.pi / _PETALS
    outward = np.cos(angles)[:, None] * np.cross(aft, RIGHT) + np.sin(angles)[:, None] * RIGHT
    along, radii = size * (_PETAL - [0.0, 0.014 * is_seal]).T[:, :, None, None]
    grid = exit_ + along * aft + radii * outward
    outside = grid_mesh(grid, Paint.BURNT if is_seal else Paint.METAL)
    inside = grid_mesh(grid - 0.004 * size * outward, Paint.BURNT).inside_out()
    return MovingPiece(name, join_meshes([outside, inside]), grid[0, 2], np.cross(aft, outward[2]), animation=animation)
