"""The estimate of a whole description from a rigged model, stage by stage, with a note on each guess."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.description import Description, Handbook, Mass
from hingeline.aircraft.engines import Propeller
from hingeline.aircraft.planform import reference
from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.geometry import areas, transformed
from hingeline.estimate.balance import cruise_lift, estimate_mass, trim_for_cruise
from hingeline.estimate.categories import Category
from hingeline.estimate.controls import (
    ControlsBySurface,
    add_missing_controls,
    locate_rigged_controls,
    name_uniquely,
    was_cut,
)
from hingeline.estimate.engines import engine_places, estimate_engines
from hingeline.estimate.handbook import type_handbook
from hingeline.estimate.options import ModelOptions, Progress
from hingeline.estimate.placement import PlacedShape, Placement, level_and_scale, placement_from_matrix
from hingeline.estimate.real_types.names import ModelNames, model_names
from hingeline.estimate.rounding import round_figures
from hingeline.estimate.surfaces import estimate_fuselage, estimate_surface, measured_surfaces
from hingeline.estimate.tail import assumed_fin, assumed_tailplane
from hingeline.estimate.wheels import estimate_wheels, usable_gear
from hingeline.rig.gear_down import gear_down_triangles
from hingeline.rig.part import Part, has_authored_gear
from hingeline.rig.rig import Rig
from hingeline.shape.measure import MeasuredShape, measure, with_lowered_gear

_PLACEHOLDER_MASS = Mass(mass_kg=1.0, centre_m=(0.0, 0.0, 0.0), inertia_kg_m2=(1.0, 1.0, 1.0))
_AIRBRAKE_CD = 0.9
_WING_LOADING_LIMITS_KG_M2 = (0.2, 2500.0)


@dataclass(frozen=True)
class FileValues:
    """Values from an imported description, which take the place of their estimates."""

    placement: Mapping[str, Any] = field(default_factory=dict)
    """Members of `Placement`, by name."""
    override: Callable[[Description], Description] = lambda description: description
    """Lays the file's values over a partly estimated description."""


@dataclass(frozen=True, eq=False)
class Estimate:
    placement: Placement
    placed: PlacedShape
    description: Description
    assumed_engines: tuple[str, ...]
    """The names of those that the mesh does not show."""
    notes: tuple[str, ...]

    def labelled(self, aircraft: Aircraft) -> Aircraft:
        """The aircraft, with what it was taken for."""
        identity = self.placed.identity
        return replace(
            aircraft,
            category=self.placed.category.name,
            like=identity.like.name if identity.like else "",
            nearest_types=identity.nearest,
            other_span_m=identity.other_span_m,
        )


def estimate_model(
    path: Path, rig: Rig, options: ModelOptions, progress: Progress, written: FileValues | None = None
) -> Estimate:
    """Measure a rigged model and estimate its description. Raises `NoAircraftError`, saying what the mesh lacks."""
    written = written or FileValues()
    progress("Measuring the airframe")
    placement, placed = _place_mesh(rig, options, model_names(path, rig.document), written.placement)
    progress("Estimating what the mesh cannot show")
    shape, identity, category, override = placed.shape, placed.identity, placed.category, written.override
    rigged = [(part, transformed(rig.part_triangles(part), placed.drawing_from_model)) for part in rig.parts]

    # Each stage builds on the stages before it, after the file's own values have replaced their estimates.
    plane = override(_airframe(aircraft_name(path), shape, category, rigged))
    mass = structs.replace(plane.mass, mass_kg=_mass_kg(plane, identity.figures.mass_kg, options.mass))
    plane = override(structs.replace(plane, mass=mass))
    plane = override(structs.replace(plane, mass=estimate_mass(plane, shape, category)))
    places = engine_places(plane, shape, identity, options)
    plane = override(structs.replace(plane, engines=estimate_engines(plane, places, identity, options)))
    as_rigged = replace(category, fixed_gear=False) if has_authored_gear(rig.parts) else category
    plane = override(structs.replace(plane, wheels=estimate_wheels(plane, shape, as_rigged)))
    plane = override(trim_for_cruise(plane, cruise_lift(plane, category)))
    plane = structs.replace(plane, handbook=type_handbook(plane, identity))
    assumed = tuple(name for name, place in places.items() if not place.is_seen)
    notes = (*placed.notes, *_notes_on_figures(plane, placed, assumed, options), *_notes_on_additions(plane, shape))
    return Estimate(placement, placed, plane, assumed, notes)


def aircraft_name(path: Path) -> str:
    """The file's stem, or its folder's name where the file is called "scene", as model sites call it."""
    whole = path.resolve()
    name = whole.parent.name if whole.stem.lower() == "scene" else whole.stem
    return name.encode(errors="replace").decode().strip() or "Aircraft"  # a file's name need not be Unicode


def _place_mesh(
    rig: Rig, options: ModelOptions, names: ModelNames, written: Mapping[str, Any]
) -> tuple[Placement, PlacedShape]:
    """Level, scale and measure the mesh. Members of the placement that are `written` replace those that are found."""
    triangles = rig.airframe_triangles()
    # A propeller that was cut out is found by its shape again, so that a rigged export flies like the original.
    spinning = [rig.part_triangles(part) for part in rig.parts if part.kind == "propeller" and not was_cut(part)]
    placed = level_and_scale(triangles, spinning, rig.frame, options, names)
    found = placement_from_matrix(placed.drawing_from_model, rig.forward, rig.up)
    scale_change = written.get("metres_per_unit", found.metres_per_unit) / found.metres_per_unit
    if not math.isclose(scale_change, 1.0):  # the class and the offset follow the size
        placed = level_and_scale(
            triangles, spinning, rig.frame, replace(options, span=scale_change * placed.shape.span), names
        )
        found = placement_from_matrix(placed.drawing_from_model, rig.forward, rig.up)
    placement = structs.replace(found, **written)
    matrix = placement.drawing_from_model
    if placement != found:
        shape = measure(transformed(triangles, matrix), [transformed(mesh, matrix) for mesh in spinning])
        placed = replace(placed, shape=shape, notes=())
    if (lowered := gear_down_triangles(rig)) is not None:
        placed = replace(placed, shape=with_lowered_gear(placed.shape, transformed(lowered, matrix)))
    return placement, replace(placed, drawing_from_model=matrix)


def _airframe(
    name: str, shape: MeasuredShape, category: Category, rigged: Sequence[tuple[Part, Floats]]
) -> Description:
    """The surfaces with their controls, and the fuselage."""
    measured = measured_surfaces(shape)
    controls = add_missing_controls(measured, locate_rigged_controls(measured, rigged), category)
    controls = name_uniquely(controls, (part.name for part, _ in rigged))
    surfaces = tuple(
        structs.replace(estimate_surface(each, shape, category), controls=tuple(controls[each.name]))
        for each in measured
    )
    fuselage = structs.replace(
        estimate_fuselage(shape, category), airbrake_drag_area_m2=_body_airbrakes_m2(rigged, controls)
    )
    return Description(
        name=name, mass=_PLACEHOLDER_MASS, surfaces=surfaces, fuselage=fuselage, automatic_slats=category.is_supersonic
    )


def _mass_kg(airframe: Description, usual_kg: float, given_kg: float | None) -> float:
    """The given mass, if the wing could carry it, or else the usual one."""
    area_m2 = reference(airframe).area_m2
    lightest, heaviest = (area_m2 * loading for loading in _WING_LOADING_LIMITS_KG_M2)
    if given_kg is not None and not lightest <= given_kg <= heaviest:
        raise HingelineError(
            UserMessage(
                f"is {given_kg:g} kg, which cannot fly on {area_m2:.3g} m² of wing.",
                f"Give {lightest:.3g} to {heaviest:,.0f} kg, or resize the model with $span.",
                place=airframe.name,
                option="mass",
            )
        )
    return given_kg or usual_kg


def _notes_on_figures(
    description: Description, placed: PlacedShape, assumed_engines: Sequence[str], options: ModelOptions
) -> Iterator[str]:
    identity, engines = placed.identity, engines_in_words(description)
    size = f"{placed.shape.span:.3g} m span, {reference(description).area_m2:.3g} m² wing"
    if identity.is_full_size:
        fitted = " It is fitted to published speeds." * (description.handbook != Handbook())
        yield f"It has {size}, {description.mass.mass_kg:,.7g} kg and {engines}.{fitted}"
    else:
        yield UserMessage(
            f"Taken for a {placed.category.name}: {size}.", "" if options.span else "Resize it with $span."
        )
        if not identity.like:
            cause = f"It is estimated from the nearest types, such as the {' and the '.join(identity.nearest[:2])}."
            yield UserMessage(cause, "" if options.like else "If it is a real type, name it with $like.")
        if options.mass is None:
            yield guessed_mass_note(description)
        if not (options.power or options.thrust or options.stated_engine == "none"):
            terms = {"prop": ["engine", "engines", "power"], "jet": ["engine", "engines", "thrust"]}
            unset = [f"${name}" for name in terms.get(placed.category.engine, ["engine"]) if not getattr(options, name)]
            remedy = f"Correct it with {' or '.join(unset)}."
            yield UserMessage(f"Guessed {engines if description.engines else 'that it has no engine'}.", remedy)
    if assumed_engines:
        which = "No engine was" if len(assumed_engines) == len(description.engines) else "Not every engine was"
        yield f"{which} found on the mesh, so the usual places are assumed."


def _notes_on_additions(description: Description, shape: MeasuredShape) -> Iterator[str]:
    if unseen := [name for name, assume in (("tailplane", assumed_tailplane), ("fin", assumed_fin)) if assume(shape)]:
        yield f"Found no {' or '.join(unseen)} thin enough to measure, so the usual size is assumed."
    if (gear := usable_gear(description, shape)) is None:
        yield "Found no wheels to stand on, so it has invented ones."
    elif not gear.has_third:
        yield "Found only its main wheels, so the third is invented."
    controls = (control for surface in description.surfaces for control in surface.controls)
    if added := dict.fromkeys(control.kind for control in controls if not control.parts):
        yield f"Added the controls that it lacks: {', '.join(added)}."
    if shape.has_lift_rotors:
        yield "Its lift rotors are left out, so it cannot hover. Import it, and add them to [[engines]] by hand."
    if shape.is_lopsided:
        yield "It is lopsided, but flies as if its left half matched its right."


def guessed_mass_note(description: Description) -> UserMessage:
    return UserMessage(f"Guessed a mass of {description.mass.mass_kg:,.7g} kg.", "Set it with $mass.")


def _body_airbrakes_m2(rigged: Sequence[tuple[Part, Floats]], controls: ControlsBySurface) -> float:
    """The drag area of airbrakes on the fuselage, as flat plates at 60°. A closed mesh has twice its plate's area."""
    if any(control.kind == "airbrake" for found in controls.values() for control in found):
        return 0.0
    meshes = [mesh for part, mesh in rigged if part.kind == "airbrake"]
    return round_figures(_AIRBRAKE_CD * sum(float(areas(mesh).sum()) / 2 for mesh in meshes))


def engines_in_words(description: Description) -> str:
    if not description.engines:
        return "no engine"
    engine, count = description.engines[0], sum(1 + engine.mirrored for engine in description.engines)
    kind, strength = (
        (
            f"{engine.motor} engine".replace("electric engine", "electric motor"),
            f"{float(f'{engine.power_kw or 0:.3g}'):,g} kW",
        )
        if isinstance(engine, Propeller)
        else ("jet engine", f"{float(f'{engine.thrust_n / 1000:.3g}'):,g} kN")
    )
    return f"one {kind} of {strength}" if count == 1 else f"{count} {kind}s of {strength} each"
