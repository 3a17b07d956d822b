"""Engines: inside the fuselage where they fit, else in pods on pylons."""

from collections.abc import Sequence

import numpy as np

from hingeline.aircraft.description import Appearance, Intake, Jet, Propeller
from hingeline.common.arrays import Floats
from hingeline.loft.hull import Hull
from hingeline.loft.livery import striped_hull
from hingeline.loft.mesh import AFT, NOTHING, RIGHT, UP, Mesh, Paint, joined, unit
from hingeline.loft.nozzles import lofted_nozzles
from hingeline.loft.painting import beyond, painted
from hingeline.loft.pieces import Piece
from hingeline.loft.propellers import SPINNER, propeller_pieces
from hingeline.loft.skeleton import Skeleton
from hingeline.loft.solids import dome, lathe, oval, rings

# Profiles are in nozzle diameters: (aft of the exit, out from the axis).
_SHROUD = [(-4.5, 0.0), (-3.6, 0.38), (-2.4, 0.58), (-1.4, 0.62), (-0.75, 0.61), (-0.75, 0.55)]
_COWL = [(-2.85, 0.62), (-2.75, 0.69), (-2.45, 0.76), (-1.9, 0.8), (-1.3, 0.75), (-0.75, 0.61), (-0.75, 0.55)]
_LIP = [(-2.6, 0.54), (-2.8, 0.55), (-2.87, 0.585), (-2.85, 0.62)]
_FAN = [(-2.5, 0.0), (-2.5, 0.54), (-2.6, 0.54)]
_FAN_CONE = [(-2.8, 0.0), (-2.7, 0.1), (-2.5, 0.18)]


def lofted_engines(
    engines: Sequence[Propeller | Jet], appearance: Appearance, hull: Hull | None, skeleton: Skeleton
) -> tuple[Mesh, list[Piece], Skeleton]:
    """The fixed mesh, the propellers and nozzles, and the skeleton with the pods added for wheels to hang from."""
    meshes, pieces, airframe, buried = [], [], skeleton, []
    for engine in engines:
        position, size = np.array(engine.position_m, np.float64), engine.diameter_m
        tilt = np.radians(engine.tilt_deg)
        forward = -AFT * np.cos(tilt) + UP * np.sin(tilt)
        if isinstance(engine, Propeller):
            pushes = (airframe.nearest(position) - position) @ forward > 0.0
            inward = forward if pushes else -forward
            pieces += propeller_pieces(engine, forward, -inward)
            if hull and hull.holds(position + 0.3 * size * inward):
                mesh = lathe(
                    position, inward, [(0.0, 0.8 * SPINNER * size), (0.3 * size, 0.8 * SPINNER * size)], Paint.BLACK
                )
            else:
                length = float(np.clip(2 * (airframe.nearest(position) - position) @ inward, 0.9 * size, 2 * size))
                mesh = _nacelle(position, inward, size, length, airframe)
                skeleton = skeleton.with_line(
                    position + 0.3 * length * inward, position + 0.7 * length * inward, size / 8
                )
        elif hull and hull.holds(position + 3 * size * forward):
            mesh = _turned(position, forward, size, [(_SHROUD, Paint.BODY)])
            mesh = striped_hull(mesh, hull) if appearance.stripes else mesh
            buried.append(engine)
        else:
            parts = [(_COWL, Paint.BODY), (_LIP, Paint.METAL), (_FAN, Paint.BLACK), (_FAN_CONE, Paint.METAL)]
            pylon = _pylon(position + 1.4 * size * forward, 0.6 * size, 1.5 * size, airframe)
            mesh = joined([_turned(position, forward, size, parts), pylon])
        meshes.append(mesh.with_twin(engine.mirrored))
        if isinstance(engine, Jet):
            mesh, nozzles = lofted_nozzles(engine, -forward)
            meshes.append(mesh)
            pieces += nozzles
    intakes = appearance.intakes
    if intakes is None:
        intakes = (_likely_intake(hull, buried),) if hull and buried else ()
    ducts = joined(_duct(intake, hull).with_twin(intake.mirrored) for intake in intakes)
    meshes.append(striped_hull(ducts, hull) if hull and appearance.stripes else ducts)
    return joined(meshes), pieces, skeleton


def with_cooling_inlets(half: Mesh, hull: Hull, engines: Sequence[Propeller | Jet]) -> Mesh:
    """The fuselage's right half, with a dark opening beside the spinner if it has a blunt cowling."""
    up, half_width, half_height, _ = hull.section(hull.nose)
    for engine in engines:
        (aft, right, _), inner = engine.position_m, 1.12 * SPINNER * engine.diameter_m
        on_nose = isinstance(engine, Propeller) and right == 0.0 and abs(aft - hull.nose) < 0.3 * engine.diameter_m
        if on_nose and half_width > 1.6 * inner:
            centre, width = np.array([hull.nose, (inner + 0.92 * half_width) / 2, up]), 0.92 * half_width - inner
            outward = np.column_stack([np.zeros(12), *np.array(oval(12))[:, :-1]])
            rim = centre + outward * [0.0, width / 2, 0.33 * half_height]
            edges = [beyond(point, -direction) for point, direction in zip(rim, outward, strict=True)]
            return painted(half, Paint.BLACK, [beyond(centre + width * AFT, -AFT), *edges])
    return half


def _turned(exit_: Floats, forward: Floats, size: float, casing: list[tuple[list[tuple[float, float]], Paint]]) -> Mesh:
    return joined(lathe(exit_, -forward, np.array(profile) * size, paint) for profile, paint in casing)


def _nacelle(hub: Floats, inward: Floats, diameter: float, length: float, airframe: Skeleton) -> Mesh:
    radius = 0.16 * diameter
    nose = dome(0.25 * diameter, radius, 5) + np.array([0.27 * diameter, 0.0])
    tail = dome(length - 0.35 * diameter, radius, 6)[::-1] * [-1.0, 1.0] + np.array([0.35 * diameter, 0.0])
    pod = lathe(hub, inward, np.concatenate([nose, tail]), Paint.BODY, 16)
    return joined([pod, _pylon(hub + 0.45 * length * inward, 0.7 * radius, 0.4 * length, airframe)])


def _pylon(centre: Floats, radius: float, chord: float, airframe: Skeleton) -> Mesh:
    anchor = airframe.nearest(centre)
    if np.linalg.norm((anchor - centre)[1:]) < radius:
        return NOTHING
    # Its sections lie along the flow, however far it is swept.
    ends, sizes = np.array([centre, centre, anchor, anchor]), np.array([0.0, 0.5, 0.4, 0.0])[:, None] * chord
    sideways = np.cross(AFT, unit((anchor - centre) * [0.0, 1.0, 1.0]))
    return rings(ends, sizes * AFT, 0.14 * sizes * sideways, Paint.BODY, 12)


def _likely_intake(hull: Hull, jets: Sequence[Jet]) -> Intake:
    size = float(np.sqrt(sum(jet.diameter_m**2 * (1 + jet.mirrored) for jet in jets) / 2))
    aft = hull.nose + 0.36 * hull.length
    up, half_width, half_height, _ = (float(value) for value in hull.section(aft))
    mouth = (aft, half_width + 0.2 * size, up - 0.3 * half_height)
    return Intake(mouth_m=mouth, width_m=0.8 * size, height_m=size, length_m=0.42 * hull.length, mirrored=True)


def _duct(intake: Intake, hull: Hull | None) -> Mesh:
    mouth = np.array(intake.mouth_m, np.float64)
    end = mouth + intake.length_m * AFT
    if hull:
        up, half_width, half_height, _ = hull.section(end[0])
        end[1:] = np.clip(
            end[1:], [-0.5 * half_width, up - 0.5 * half_height], [0.5 * half_width, up + 0.5 * half_height]
        )

    def skin(profile: list[tuple[float, float]], paint: Paint) -> Mesh:
        along, size = np.array(profile).T[:, :, None]
        centres = mouth + (end - mouth) * np.concatenate([along, along**3, along**3], axis=1)
        return rings(centres, size * intake.height_m / 2 * UP, size * intake.width_m / 2 * RIGHT, paint, 20, 3.0)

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
    return joined([skin(outside, Paint.BODY), skin([(0.02, 0.0), (0.02, 0.9), (0.0, 0.92)], Paint.BLACK)])
