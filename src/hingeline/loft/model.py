"""Loft a whole aircraft from its description."""

import numpy as np

from hingeline.aircraft.aircraft import Aircraft, AircraftMesh, assemble
from hingeline.aircraft.description import Description, Mass, Station
from hingeline.aircraft.engines import Jet
from hingeline.gltf.read import read_bytes
from hingeline.loft.anchors import anchor_points
from hingeline.loft.engines import lofted_engines, with_cooling_inlets
from hingeline.loft.export import DRAWING_FROM_MODEL, MovingPiece, write_glb
from hingeline.loft.fuselage import LoftedFuselage, bubble_canopy, fuselage_livery, glazed
from hingeline.loft.gear import lofted_airbrake, lofted_gear, lofted_skid
from hingeline.loft.interior import with_cabin, with_cockpit
from hingeline.loft.mesh import NO_MESH, Paint, PaintedMesh, join_meshes, rod
from hingeline.loft.skin import LoftedSurface
from hingeline.loft.surfaces import lofted_surface
from hingeline.rig.rig import Rig


def lofted_aircraft(description: Description) -> Aircraft:
    """The aircraft, with the lofted mesh and the moving parts that are read back from it."""
    glb = loft(description)
    rig = Rig(read_bytes(glb, description.name), forward="-Z", up="+Y", names=False)
    return assemble(description, rig.parts, AircraftMesh(glb, DRAWING_FROM_MODEL.copy()))


def loft(description: Description) -> bytes:
    """A rigged GLB in metres from the description's datum, with the nose along -Z and up along +Y."""
    appearance, body = description.appearance, _fuselage_loft(description)
    lofted_surfaces = [LoftedSurface(surface) for surface in description.surfaces]
    engines, engine_pieces, anchors = lofted_engines(
        description.engines, appearance, body, anchor_points(body, lofted_surfaces)
    )
    sets = [lofted_surface(lofted, appearance.stripes, description.engines) for lofted in lofted_surfaces]
    sets += [lofted_surface(LoftedSurface(surface), False, description.engines) for surface in appearance.surfaces]
    sets += [(engines, engine_pieces), _fuselage_mesh(description, body, lofted_surfaces)]
    airframe = join_meshes(mesh for mesh, _ in sets)
    sets += [lofted_airbrake(airbrake, airframe, description.name) for airbrake in appearance.airbrakes]
    sets += [lofted_gear(wheel, anchors, airframe, appearance.wheel_fairings) for wheel in description.wheels]
    fixed = [mesh for mesh, _ in sets]
    for strut in appearance.struts:
        ends = np.array([strut.from_m, strut.to_m], np.float64)
        fixed.append(rod(ends[0], ends[1], (strut.chord_m, strut.chord_m), 0.35, Paint.BODY).with_twin(strut.mirrored))
        anchors = anchors.with_line(ends[0], ends[1], 0.0)
    fixed += [lofted_skid(skid, anchors) for skid in description.skids]
    return write_glb(join_meshes(fixed), [piece for _, pieces in sets for piece in pieces], appearance)


def _fuselage_mesh(
    description: Description, body: LoftedFuselage | None, lofted_surfaces: list[LoftedSurface]
) -> tuple[PaintedMesh, list[MovingPiece]]:
    """The fuselage with its glazing and cockpit, or a flying wing's canopy."""
    appearance, canopy = description.appearance, description.appearance.canopy
    if body:
        half = fuselage_livery(body.right_half(), body) if appearance.stripes else body.right_half()
        half = with_cooling_inlets(half, body, description.engines)
        fighter = any(isinstance(engine, Jet) and engine.reheat_thrust_n for engine in description.engines)
        fuselage, glass = glazed(half, body, appearance, has_cabin=not fighter)
        pieces: list[MovingPiece] = []
        if canopy and canopy.cockpit:
            fuselage, pieces = with_cockpit(fuselage, body, canopy, description)
        elif appearance.windows and appearance.eye_m and body.holds(np.array(appearance.eye_m)):
            fuselage, pieces = with_cabin(fuselage, body, appearance.eye_m)
        return join_meshes([fuselage, glass]), pieces
    if not canopy:
        return NO_MESH, []
    skin = max(lofted_surfaces, key=lambda lofted: lofted.chords.max()).skin((), ())
    spine = skin.upper[np.abs(skin.upper[:, 0, 1]).argmin()]
    return bubble_canopy(canopy, lambda aft, _: np.interp(aft, spine[:, 0], spine[:, 2])), []


def _fuselage_loft(description: Description) -> LoftedFuselage | None:
    stations = description.fuselage.stations
    if not any(station.width_m > 0.0 and station.height_m > 0.0 for station in stations):
        if description.surfaces:
            return None
        stations = _ellipsoid(description.mass)
    return LoftedFuselage(stations, description.appearance.boxiness)


def _ellipsoid(mass: Mass) -> tuple[Station, ...]:
    """With nothing else to draw: the solid ellipsoid that has this mass and inertia, never quite flat."""
    inertia = np.array(mass.inertia_kg_m2)
    squares = 2.5 * (inertia.sum() - 2 * inertia) / mass.mass_kg
    length, width, height = np.sqrt(np.maximum(squares, 0.01 * squares.max()))
    aft, _, up = mass.centre_m
    return tuple(
        Station(
            aft_m=aft - length * np.cos(angle),
            up_m=up,
            width_m=2 * width * np.sin(angle),
            height_m=2 * height * np.sin(angle),
        )
        for angle in np.linspace(0.0, np.pi, 13)
    )
