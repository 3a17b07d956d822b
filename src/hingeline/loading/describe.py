"""From a measured shape and its rigged parts to a whole description, with a note of each guess."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from hingeline.aircraft.description import Description, Mass, Propeller
from hingeline.aircraft.planform import reference
from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError
from hingeline.loading.airframe import fuselage_of, pieces_of, surface_of
from hingeline.loading.balance import cruise_lift, mass_of, trimmed
from hingeline.loading.categories import FIGHTER, Category
from hingeline.loading.controls import Controls, completed, uniquely_named
from hingeline.loading.engines import engines_of
from hingeline.loading.linking import linked_controls
from hingeline.loading.options import Options
from hingeline.loading.rounding import short
from hingeline.loading.wheels import usable_gear, wheels_of
from hingeline.rig.part import Part
from hingeline.shape.measure import Shape
from hingeline.shape.moments import areas

_WEIGHTLESS = Mass(mass_kg=1.0, centre_m=(0.0, 0.0, 0.0), inertia_kg_m2=(1.0, 1.0, 1.0))
_AIRBRAKE_DRAG = 0.9
_WING_LOADING_LIMITS_KG_M2 = (0.2, 2500.0)


def describe(
    name: str,
    shape: Shape,
    category: Category,
    rigged: Sequence[tuple[Part, Floats]],
    mass_kg: float | None,
    settle: Callable[[Description], Description] = lambda description: description,
) -> Description:
    """`shape`, and the triangles beside each part in `rigged`, are in metres on the drawing.

    `settle` may overrule each stage's estimate, and the later stages build on what it returns.
    """
    plane = settle(_airframe(name, shape, category, rigged))
    plane = settle(replace(plane, mass=replace(plane.mass, mass_kg=_mass_kg(plane, category, mass_kg))))
    plane = settle(replace(plane, mass=mass_of(plane, shape, category)))
    plane = settle(replace(plane, engines=engines_of(plane, shape, category)))
    plane = settle(replace(plane, wheels=wheels_of(plane, shape, category)))
    return settle(trimmed(plane, cruise_lift(plane, category)))


def _airframe(name: str, shape: Shape, category: Category, rigged: Sequence[tuple[Part, Floats]]) -> Description:
    pieces = pieces_of(shape)
    controls = completed(pieces, linked_controls(pieces, rigged), category)
    controls = uniquely_named(controls, (part.name for part, _ in rigged))
    surfaces = tuple(
        replace(surface_of(piece, shape, category), controls=tuple(controls[piece.name])) for piece in pieces
    )
    fuselage = replace(fuselage_of(shape, category), airbrake_drag_area_m2=_body_airbrakes_m2(rigged, controls))
    return Description(
        name=name, mass=_WEIGHTLESS, surfaces=surfaces, fuselage=fuselage, automatic_slats=category is FIGHTER
    )


def _mass_kg(airframe: Description, category: Category, given_kg: float | None) -> float:
    area_m2 = reference(airframe).area_m2
    lightest, heaviest = (area_m2 * loading for loading in _WING_LOADING_LIMITS_KG_M2)
    if given_kg is not None and not lightest <= given_kg <= heaviest:
        raise HingelineError(
            f"{airframe.name}: --mass {given_kg:g} cannot fly on {area_m2:.3g} m² of wing. "
            f"Give {lightest:.3g} to {heaviest:,.0f} kg, or resize the model with --span."
        )
    return given_kg or category.mass_kg(area_m2)


def guesses(description: Description, shape: Shape, category: Category, options: Options) -> Iterator[str]:
    resize = "" if options.span else " Resize it with --span."
    yield f"Taken for a {category.name}: {shape.span:.3g} m span, {reference(description).area_m2:.3g} m² wing.{resize}"
    if options.mass is None:
        yield f"Guessed a mass of {description.mass.mass_kg:,.7g} kg. Set it with --mass."
    change = "" if options.engine else " Change it with --engine prop, jet or none."
    if description.engines or not options.engine:
        yield f"Guessed {_engines_in_words(description)}.{change}"
    if usable_gear(description, shape) is None:
        yield "Found no wheels to stand on, so it has invented ones."
    controls = (control for surface in description.surfaces for control in surface.controls)
    if added := dict.fromkeys(control.kind for control in controls if not control.parts):
        yield f"Added the controls that it lacks: {', '.join(added)}."


def _body_airbrakes_m2(rigged: Sequence[tuple[Part, Floats]], controls: Controls) -> float:
    """Airbrakes off the wing, as flat plates at 60°. A closed mesh has twice its plate's area."""
    if any(control.kind == "airbrake" for found in controls.values() for control in found):
        return 0.0
    meshes = [mesh for part, mesh in rigged if part.kind == "airbrake"]
    return short(_AIRBRAKE_DRAG * sum(float(areas(mesh).sum()) / 2 for mesh in meshes))


def _engines_in_words(description: Description) -> str:
    if not description.engines:
        return "that it has no engine"
    engine, count = description.engines[0], sum(1 + engine.mirrored for engine in description.engines)
    kind, strength = (
        ("propeller engine", f"{float(f'{engine.power_kw:.3g}'):,g} kW")
        if isinstance(engine, Propeller)
        else ("jet engine", f"{float(f'{engine.thrust_n / 1000:.3g}'):,g} kN")
    )
    return f"a {kind} of {strength}" if count == 1 else f"{count} {kind}s of {strength} each"
