"""An aircraft with no lifting surfaces, for a mesh that is no aeroplane. Only arcade and kinematic physics fly it."""

import math
from dataclasses import replace

import numpy as np

from hingeline.aircraft.aircraft import Aircraft, AircraftMesh, assemble
from hingeline.aircraft.description import Description, Fuselage, Mass, Station, Wheel
from hingeline.aircraft.engines import Jet, Propeller
from hingeline.common.arrays import Floats
from hingeline.common.errors import UserMessage
from hingeline.estimate.description import guessed_mass_note
from hingeline.estimate.options import NO_TYPE, ModelOptions
from hingeline.estimate.rounding import round_figures, round_point
from hingeline.gltf.scene import MAX_COORDINATE, Scene
from hingeline.gltf.write import to_glb
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.rig.rig import Rig
from hingeline.shape.layout import NoAircraftError
from hingeline.shape.slices import RIGHT

_LIKELY_SIZE_M, _USUAL_SIZE_M = (0.3, 100.0), 10.0
_MIN_SIDE_SHARE = 0.1  # of its longest side: a sheet or a rod is given this thickness
_DENSITY_KG_M3 = 8.0  # over its bounding box, which for a light helicopter or aeroplane is nearly all air
_GYRATION_SHARE = 0.25
_ROTATION_DEG = 16.0


def wingless_aircraft(name: str, source: object, rig: Rig, missing: str, options: ModelOptions) -> Aircraft:
    """`missing` says why the mesh is no aeroplane. Raises `NoAircraftError` if there is nothing at all to draw."""
    points = rig.airframe_triangles().reshape(-1, 3)
    if not len(points):
        points, missing = (
            _point_and_line_vertices(rig.scene, rig.helpers),
            "it has only points or lines, and no surface",
        )
    if not len(points) or not np.ptp(points, axis=0).any():
        mend = "All its meshes are hidden or set aside: show them" if rig.helpers else "Export it with its meshes"
        raise NoAircraftError(f"{source} is no aircraft: its scene has no triangles or lines to draw. {mend}.")
    turned = points @ rig.frame.rotation.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    scale, why, remedy = _metres_per_unit(high - low, options.span)
    drawing_from_model = np.eye(4)
    drawing_from_model[:3] = scale * np.column_stack([rig.frame.rotation, -(low + high) / 2])

    length, width, height = size_m = scale * (high - low)
    description = _box_description(name, size_m, options)
    notes = [
        *rig.document.warnings,
        f"It is no aeroplane: {missing}.",
        "It flies only as arcade or kinematic, on unseen wheels.",
        UserMessage(f"It is {width:.3g} m wide, {length:.3g} m long and {height:.3g} m high{why}.", remedy),
    ]
    if options.mass is None:
        notes.append(guessed_mass_note(description))
    like = None if options.like == NO_TYPE else options.like
    unused = ModelOptions(like=like, engines=options.engines or None, power=options.power, thrust=options.thrust)
    if unused.given_terms:
        remedies = f"That leaves {unused.given_terms} unused.", "If it has a wing, give $forward and $up."
        notes.append(UserMessage("With no wing, its flight model sets its performance.", *remedies))
    aircraft = assemble(description, rig.parts, AircraftMesh.of(rig, to_glb(rig.document), drawing_from_model), notes)
    return replace(
        aircraft, sources=tuple(rig.document.sources), why_no_aeroplane=no_aeroplane_message(source, rig, missing)
    )


def no_aeroplane_message(source: object, rig: Rig, missing: str) -> UserMessage:
    """The error for a command or a flight model that needs a wing."""
    is_overruled = (rig.stated_forward or rig.stated_up) and rig.overrides_path in rig.document.sources
    in_file = f", as {rig.overrides_path.name} has it" if is_overruled and rig.overrides_path else ""
    return UserMessage(
        f"{source} is no aeroplane: {missing}. It was taken to face {rig.forward} with {rig.up} up{in_file}.",
        "If that is wrong, correct it with $forward and $up.",
        "To fly it as it is, choose arcade or kinematic with $physics.",
    )


def _point_and_line_vertices(scene: Scene, helpers: tuple[int, ...]) -> Floats:
    """The extreme vertices of the primitives that are points or lines, in the file's world."""
    document, found = scene.document, [np.zeros((0, 3))]
    for node in scene.nodes:
        mesh, world = document.nodes[node].mesh, scene.world[node]
        for primitive in () if mesh is None or node in helpers else document.meshes[mesh].primitives:
            if not primitive.has_faces and "POSITION" in primitive.attributes:
                own = document.accessors.floats(primitive.attributes["POSITION"], "VEC3")
                placed = own[(np.abs(own) < MAX_COORDINATE).all(axis=1)] @ world[:3, :3].T + world[:3, 3]
                found += [placed[placed.argmin(axis=0)], placed[placed.argmax(axis=0)]] if len(placed) else []
    return np.concatenate(found)


def _metres_per_unit(size: Floats, span_m: float | None) -> tuple[float, str, str]:
    """The scale, with a reason and a remedy for its note. The span of a mesh with no width is its longest side."""
    longest = float(size.max())
    if span_m is not None:
        return span_m / (float(size[RIGHT]) if size[RIGHT] >= 0.5 * _MIN_SIDE_SHARE * longest else longest), "", ""
    if _LIKELY_SIZE_M[0] <= longest <= _LIKELY_SIZE_M[1]:
        return 1.0, "", "Resize it with $span."
    return _USUAL_SIZE_M / longest, f", since a size of {longest:.4g} m is unlikely", "Set it with $span."


def _box_description(name: str, size_m: Floats, options: ModelOptions) -> Description:
    """A description for a box of this size, with its datum at the centre."""
    body_m = np.maximum(size_m, _MIN_SIDE_SHARE * size_m.max())
    mass_kg = options.mass or float(f"{_DENSITY_KG_M3 * body_m.prod():.3g}")
    # The inertia is at least what the wheels' spread would give, or it would oscillate on them.
    squares = (_GYRATION_SHARE * np.maximum(body_m, max(body_m[2], 0.5 * body_m.max()))) ** 2
    roll, pitch, yaw = map(round_figures, mass_kg * (squares.sum() - squares))
    return Description(
        name=name,
        mass=Mass(mass_kg=mass_kg, centre_m=(0.0, 0.0, 0.0), inertia_kg_m2=(roll, pitch, yaw)),
        fuselage=_contact_body(body_m),
        engines=_engines(options.stated_engine, mass_kg, body_m),
        wheels=_wheels(body_m),
    )


def _contact_body(body_m: Floats) -> Fuselage:
    """A fuselage for crashes to be detected by, slim enough to clear the ground while it stands on its wheels."""
    length, width, height = body_m
    return Fuselage(
        stations=tuple(
            Station(
                aft_m=round_figures(aft * length),
                up_m=0.0,
                width_m=round_figures(girth * width),
                height_m=round_figures(girth * height),
            )
            for aft, girth in ((-0.5, 0.0), (-0.2, 0.5), (0.2, 0.5), (0.5, 0.0))
        )
    )


def _engines(kind: str | None, mass_kg: float, body_m: Floats) -> tuple[Propeller | Jet, ...]:
    """An engine turns any rotors and allows a take-off. The flight model supplies its own thrust."""
    middle, width = (0.0, 0.0, 0.0), float(body_m[RIGHT])
    if kind == "jet":
        thrust_n = round_figures(0.35 * mass_kg * STANDARD_GRAVITY)
        return (Jet(name="engine", position_m=middle, diameter_m=round_figures(0.2 * width), thrust_n=thrust_n),)
    propeller = Propeller(
        name="engine", position_m=middle, diameter_m=round_figures(width), power_kw=round_figures(0.12 * mass_kg)
    )
    return () if kind == "none" else (propeller,)


def _wheels(body_m: Floats) -> tuple[Wheel, ...]:
    """Tricycle gear level with its underside, or lower if it is too flat to rotate for take-off from there."""
    _, width, height = body_m
    size, sag = body_m.max(), 0.01 * body_m.max()
    depth = max(0.5 * height, 0.5 * size * math.tan(math.radians(_ROTATION_DEG)))
    # Anything tall stands on wheels far enough apart not to tip over.
    reach, track = max(0.45 * size, 1.5 * depth), max(0.45 * width, 1.5 * depth)
    radius_m, sag_m, ground = round_figures(0.03 * size), round_figures(sag), -depth - sag
    return (
        Wheel(
            name="nose_wheel",
            contact_m=round_point((-reach, 0, ground)),
            radius_m=radius_m,
            sag_m=sag_m,
            steer_deg=20.0,
        ),
        Wheel(
            name="main_wheel",
            contact_m=round_point((0.15 * depth, track, ground)),
            radius_m=radius_m,
            sag_m=sag_m,
            mirrored=True,
            brakes=True,
        ),
    )
