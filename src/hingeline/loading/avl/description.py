"""An aircraft's description from an .avl file and those beside it, with notes on what is guessed or ignored."""

from collections.abc import Iterable
from dataclasses import dataclass
from dataclasses import replace as replace_fields
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from hingeline.aircraft.aircraft import Fit
from hingeline.aircraft.description import Description, Fuselage, Mass
from hingeline.aircraft.file import check_description
from hingeline.aircraft.lattice import neutral_point_aft_m
from hingeline.aircraft.nearby_files import NearbyFiles
from hingeline.aircraft.planform import reference
from hingeline.aircraft.profile import profile_drag_area, rough_stall_speed
from hingeline.aircraft.validation import check_inertia, check_rules
from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.text import printable
from hingeline.common.toml import SchemaError, decode_text, error_context, read_limited
from hingeline.estimate.balance import usual_inertia
from hingeline.estimate.categories import Category, category_of
from hingeline.estimate.description import engines_in_words, guessed_mass_note
from hingeline.estimate.options import SPAN_LIMITS_M, ModelOptions
from hingeline.estimate.rounding import round_figures, round_point
from hingeline.estimate.wheels import assumed_wheels
from hingeline.loading.avl import estimates
from hingeline.loading.avl.bodies import RingNacelle, fuselage_stations, is_flat_body, ring_nacelle
from hingeline.loading.avl.geometry import AvlBlock, AvlGeometry, read_geometry
from hingeline.loading.avl.mass import METRES, MassFile, read_mass
from hingeline.loading.avl.segments import chains, paired, placed_sections, segments_of
from hingeline.loading.avl.surfaces import build_surfaces

_UNIT_MASS = Mass(mass_kg=1.0, centre_m=(0.0, 0.0, 0.0), inertia_kg_m2=(1.0, 1.0, 1.0))
_PLAUSIBLE_MARGINS = (0.0, 0.6)  # in mean chords, for Xref to be the centre of mass
_UNIT_NAMES = {"m": "metres", "cm": "centimetres", "mm": "millimetres", "ft": "feet", "in": "inches"}


@dataclass(frozen=True)
class AvlAircraft:
    description: Description
    files: NearbyFiles
    """With the notes."""
    estimated: frozenset[str]
    """The keys of the description whose values are not the files' own."""


class _Airframe(NamedTuple):
    description: Description
    nacelles: list[RingNacelle]
    ignored: list[str]


def is_avl(source: str | Path) -> bool:
    return Path(source).suffix.lower() == ".avl"


def read_avl(path: Path, options: ModelOptions, allow_outside: bool) -> AvlAircraft:
    if given := ModelOptions(forward=options.forward, up=options.up, like=options.like).given_terms:
        raise HingelineError(UserMessage(f"{path} is an AVL model.", f"Only a 3D model takes {given}."))
    files = NearbyFiles(path, allow_outside)
    with error_context(str(path)):
        geometry = read_geometry(decode_text(read_limited(path, "an .avl file")), files)
        masses = _read_mass_file(files)
        as_written = _airframe(geometry, masses.metres_per_unit or 1.0)
        engine = estimates.engine_kind(as_written.description, geometry.mach, bool(as_written.nacelles), options)
        nearest, span = (
            estimates.nearest_types(as_written.description, engine),
            reference(as_written.description).span_m,
        )
        scale = options.span / span if options.span else 1.0
        if not (options.span or masses.metres_per_unit):
            scale = METRES[unit := estimates.likeliest_unit(span, nearest, engine)]
            cause = f"No .mass file gives the unit of length. In {_UNIT_NAMES[unit]}, the span is {span * scale:.3g} m."
            files.note(cause, "If that is wrong, give $span.")
        if not SPAN_LIMITS_M[0] <= span * scale <= SPAN_LIMITS_M[1]:
            raise SchemaError(
                "", f"Its span is {span * scale:.3g} m, which cannot be right. Check the .mass file's Lunit."
            )
        metres_per_unit = scale * (masses.metres_per_unit or 1.0)
        plane, nacelles, ignored = _airframe(geometry, metres_per_unit)
        figures = nearest.estimate(span * scale)
        category = category_of(figures, None)

        # A resized model keeps its density.
        mass_kg = options.mass or masses.mass_kg * (scale**3 if masses.metres_per_unit else 1.0) or figures.mass_kg
        plane = replace(plane, mass=replace(_UNIT_MASS, mass_kg=round_figures(mass_kg)))
        estimated = {"engines", "wheels", "limits_deg", "max_lift", "drag"}
        if not (options.mass or masses.mass_kg):
            estimated.add("mass_kg")
            files.notes.append(guessed_mass_note(plane))
        if masses.centre is None:
            masses = replace_fields(masses, centre=_reference_centre(plane, geometry, metres_per_unit, category, files))
            estimated.add("centre_m")
        plane, is_inertia_given = _with_masses(plane, masses, metres_per_unit, category)
        if not is_inertia_given:
            estimated |= {"inertia_kg_m2"}
            files.note("No .mass file gives a possible inertia, so it is the usual one for its size.")
        plane = replace(plane, engines=estimates.usual_engines(plane, nacelles, figures, options))
        if plane.engines and not figures.is_model:
            plane = replace(
                plane, wheels=assumed_wheels(plane, *estimates.extent_aft_m(plane), not category.fixed_gear)
            )
        plane = _with_profile_drag(plane, geometry, metres_per_unit)
    _add_notes(plane, files, options, [*geometry.ignored, *ignored])
    check_description(plane)
    return AvlAircraft(plane, files, frozenset(estimated))


def _read_mass_file(files: NearbyFiles) -> MassFile:
    name = f"{files.path.resolve().stem}.mass"
    if (path := files.find(name)) is None:
        return MassFile()
    with error_context(str(path)):
        return read_mass(files.text(name, "its masses"))


def _airframe(geometry: AvlGeometry, metres_per_unit: float) -> _Airframe:
    """The surfaces and the fuselage."""
    surfaces, bodies, nacelles, ignored = list[AvlBlock](), list[AvlBlock](), list[RingNacelle](), list[str]()
    flown = [block for block in geometry.blocks if not block.flags & {"NOAL", "NOLO"}]
    sections = [section for block in flown for section in placed_sections(block, 1.0)]
    length = np.ptp([each.leading_edge[0] + share * each.chord for each in sections for share in (0, 1)] or [0.0])
    for block in geometry.blocks:
        if not any(block is each for each in flown) or (block.is_body and block.offset[1]):
            ignored.append(block.name[:40])
        elif block.is_body:
            bodies += [block] * bool(block.outline)
        elif len(block.sections) < 2:
            raise SchemaError(
                "", f"The surface {block.name[:60]!r} has fewer than two SECTIONs. Give its root and tip."
            )
        elif nacelle := ring_nacelle(block, metres_per_unit):
            nacelles += [nacelle] * (nacelle not in nacelles)
        elif is_flat_body(block, float(length)):
            bodies.append(block)
        elif "NOWA" in block.flags:
            ignored.append(block.name[:40])
        else:
            surfaces.append(block)
    stations = fuselage_stations(bodies, metres_per_unit)
    segments = [each for block in surfaces for each in segments_of(block, metres_per_unit, geometry.is_half)]
    built, control_map = build_surfaces(list(chains(paired(segments))), stations)
    description = Description(
        name=printable(geometry.title)[:100] or "Aircraft",
        mass=_UNIT_MASS,
        surfaces=built,
        fuselage=Fuselage(stations=stations),
        automatic_slats=False,
    )
    description = replace(description, pitch_share=control_map.pitch_share or description.pitch_share)
    check_rules(description)
    return _Airframe(description, nacelles, ignored + control_map.ignored)


def _reference_centre(
    plane: Description, geometry: AvlGeometry, metres_per_unit: float, category: Category, files: NearbyFiles
) -> np.ndarray:
    """In the file's unit: the header's reference point, unless no aircraft could be balanced there."""
    point, chord = geometry.reference_point.copy(), reference(plane).chord_m / metres_per_unit
    neutral = neutral_point_aft_m(plane) / metres_per_unit
    if _PLAUSIBLE_MARGINS[0] < (margin := (neutral - point[0]) / chord) < _PLAUSIBLE_MARGINS[1]:
        files.note(f"Xref is taken for the centre of mass, which gives a static margin of {margin:.0%}.")
        return point
    point[0] = neutral - category.static_margin * chord
    files.note(f"Xref would give a static margin of {margin:.0%}, so the centre of mass is put at x = {point[0]:.4g}.")
    return point


def _with_masses(
    plane: Description, masses: MassFile, metres_per_unit: float, category: Category
) -> tuple[Description, bool]:
    """With its centre and inertia, and whether the inertia is the file's."""
    mass = replace(plane.mass, centre_m=round_point(np.asarray(masses.centre) * metres_per_unit))
    if masses.inertia is not None and np.diag(masses.inertia).min() > 0:
        tensor = masses.inertia * metres_per_unit**2 * mass.mass_kg / masses.mass_kg
        roll, pitch, yaw = map(round_figures, np.diag(tensor))
        # The tensor holds the products' negatives, and turning to body axes changes the sign of those with y.
        xy, xz, yz = (
            round_figures(round(value / yaw, 9) * yaw) + 0.0 for value in tensor[[0, 0, 1], [1, 2, 2]] * [1, -1, 1]
        )
        given = replace(mass, inertia_kg_m2=(roll, pitch, yaw), products_kg_m2=(xy, xz, yz))
        try:
            check_inertia(given)
        except SchemaError:
            pass
        else:
            return replace(plane, mass=given), True
    nose, tail = estimates.extent_aft_m(plane)
    inertia = usual_inertia(mass.mass_kg, reference(plane).span_m, tail - nose, category)
    return replace(plane, mass=replace(mass, inertia_kg_m2=inertia)), False


def _with_profile_drag(plane: Description, geometry: AvlGeometry, metres_per_unit: float) -> Description:
    """CDp is the whole aircraft's least drag. With CDCL polars, it is only what they leave out."""
    if (drag_m2 := geometry.profile_drag * geometry.area * metres_per_unit**2) <= 0:
        return plane
    if not any(each.drag_polar for block in geometry.blocks for each in (block, *block.sections)):
        surfaces_m2 = profile_drag_area(plane, rough_stall_speed(plane))
        if drag_m2 < surfaces_m2:
            plane = replace(plane, surfaces=Fit(drag=drag_m2 / surfaces_m2).applied_to(plane).surfaces)
        drag_m2 = max(drag_m2 - surfaces_m2, 0.0)
    return replace(plane, fuselage=replace(plane.fuselage, drag_area_m2=round_figures(drag_m2)))


def _add_notes(plane: Description, files: NearbyFiles, options: ModelOptions, ignored: Iterable[str]) -> None:
    if not (options.power or options.thrust or options.stated_engine == "none"):
        guess = (
            f"{engines_in_words(plane)}{', and wheels' * bool(plane.wheels)}"
            if plane.engines
            else "that it is a glider"
        )
        files.note(f"AVL has no engines. Guessed {guess}.", "Correct it with $engine, $power or $thrust.")
    drag = " The fuselage's drag is too." * (plane.fuselage.drag_area_m2 is None and bool(plane.fuselage.stations))
    files.note(f"The stall, the aerofoils' drag and the controls' throws are estimated.{drag}")
    kinds = {control.kind for surface in plane.surfaces for control in surface.controls}
    if "rudder" in kinds and not kinds & {"aileron", "elevon"}:
        files.note("It has no ailerons, so steer it with the rudder.")
    listed = ", ".join(dict.fromkeys(["the spacing of the vortices", "Mach", "Cref", "Bref", *ignored]))
    files.note(f"Ignored: {printable(listed)[:400]}.")
