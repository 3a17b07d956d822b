"""The estimate of a whole description from a rigged model, stage by stage, with a note on each guess."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from hingeline.aircraft.description import Description, Mass
from hingeline.aircraft.engines import Propeller
from hingeline.aircraft.planform import reference
from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.geometry import areas, transformed
from hingeline.estimate.balance import cruise_lift, estimate_mass, trim_for_cruise
from hingeline.estimate.categories import FIGHTER, Category
from hingeline.estimate.controls import (
    ControlsBySurface,
    add_missing_controls,
    locate_rigged_controls,
    name_uniquely,
    was_cut,
)
from hingeline.estimate.engines import estimate_engines
from hingeline.estimate.options import ModelOptions, Progress
from hingeline.estimate.placement import PlacedShape, Placement, level_and_scale, placement_from_matrix
from hingeline.estimate.rounding import round_figures
from hingeline.estimate.surfaces import estimate_fuselage, estimate_surface, measured_surfaces
from hingeline.estimate.wheels import estimate_wheels, usable_gear
from hingeline.rig.gear_down import gear_down_triangles
from hingeline.rig.part import Part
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
    notes: tuple[str, ...]


def estimate_model(
    path: Path, rig: Rig, options: ModelOptions, progress: Progress, written: FileValues | None = None
) -> Estimate:
    """Measure a rigged model and estimate its description. Raises `NoAircraftError`, saying what the mesh lacks."""
    written = written or FileValues()
    progress("Measuring the airframe")
    placement, placed = _place_mesh(rig, options, written.placement)
    progress("Estimating what the mesh cannot show")
    shape, category, override = placed.shape, placed.category, written.override
    rigged = [(part, transformed(rig.part_triangles(part), placed.drawing_from_model)) for part in rig.parts]

    # Each stage builds on the stages before it, after the file's own values have replaced their estimates.
    plane = override(_airframe(aircraft_name(path), shape, category, rigged))
    mass = structs.replace(plane.mass, mass_kg=_mass_kg(plane, category, options.mass))
    plane = override(structs.replace(plane, mass=mass))
    plane = override(structs.replace(plane, mass=estimate_mass(plane, shape, category)))
    plane = override(structs.replace(plane, engines=estimate_engines(plane, shape, category)))
    plane = override(structs.replace(plane, wheels=estimate_wheels(plane, shape, category)))
    plane = override(trim_for_cruise(plane, cruise_lift(plane, category)))
    return Estimate(placement, placed, plane, (*placed.notes, *_notes_on_guesses(plane, shape, category, options)))


def aircraft_name(path: Path) -> str:
    """The file's stem, or its folder's name where the file is called "scene", as model sites call it."""
    whole = path.resolve()
    name = whole.parent.name if whole.stem.lower() == "scene" else whole.stem
    return name.encode(errors="replace").decode().strip() or "Aircraft"  # a file's name need not be Unicode


def _place_mesh(rig: Rig, options: ModelOptions, written: Mapping[str, Any]) -> tuple[Placement, PlacedShape]:
    """Level, scale and measure the mesh. Members of the placement that are `written` replace those that are found."""
    triangles = rig.airframe_triangles()
    # A propeller that was cut out is found by its shape again, so that a rigged export flies like the original.
    spinning = [rig.part_triangles(part) for part in rig.parts if part.kind == "propeller" and not was_cut(part)]
    placed = level_and_scale(triangles, spinning, rig.frame, options)
    found = placement_from_matrix(placed.drawing_from_model, rig.forward, rig.up)
    scale_change = written.get("metres_per_unit", found.metres_per_unit) / found.metres_per_unit
    if not math.isclose(scale_change, 1.0):  # the class and the offset follow the size
        placed = level_and_scale(
            triangles, spinning, rig.frame, replace(options, span=scale_change * placed.shape.span)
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
        name=name, mass=_PLACEHOLDER_MASS, surfaces=surfaces, fuselage=fuselage, automatic_slats=category is FIGHTER
    )


def _mass_kg(airframe: Description, category: Category, given_kg: float | None) -> float:
    """The given mass, if the wing could carry it, or else the class's typical mass."""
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
    return given_kg or category.mass_kg(area_m2)


def _notes_on_guesses(
    description: Description, shape: MeasuredShape, category: Category, options: ModelOptions
) -> Iterator[str]:
    resize = "" if options.span else "Resize it with $span."
    area_m2 = reference(description).area_m2
    yield UserMessage(f"Taken for a {category.name}: {shape.span:.3g} m span, {area_m2:.3g} m² wing.", resize)
    if options.mass is None:
        yield guessed_mass_note(description)
    change = "" if options.engine else "Choose prop, jet or none with $engine."
    if description.engines or not options.engine:
        yield UserMessage(f"Guessed {_engines_in_words(description)}.", change)
    if usable_gear(description, shape) is None:
        yield "Found no wheels to stand on, so it has invented ones."
    controls = (control for surface in description.surfaces for control in surface.controls)
    if added := dict.fromkeys(control.kind for control in controls if not control.parts):
        yield f"Added the controls that it lacks: {', '.join(added)}."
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


def _engines_in_words(description: Description) -> str:
    if not description.engines:
        return "that it has no engine"
    engine, count = description.engines[0], sum(1 + engine.mirrored for engine in description.engines)
    kind, strength = (
        ("propeller engine", f"{float(f'{engine.power_kw or 0:.3g}'):,g} kW")
        if isinstance(engine, Propeller)
        else ("jet engine", f"{float(f'{engine.thrust_n / 1000:.3g}'):,g} kN")
    )
    return f"a {kind} of {strength}" if count == 1 else f"{count} {kind}s of {strength} each"
