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
from hingeline.aircraft.engines import Jet
from hingeline.aircraft.file import check_description
from hingeline.aircraft.lattice import STEERING
from hingeline.aircraft.nearby_files import NearbyFiles
from hingeline.aircraft.planform import reference
from hingeline.aircraft.profile import profile_drag_area, rough_stall_speed
from hingeline.aircraft.validation import check_rules
from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.text import decode, printable
from hingeline.common.toml import SchemaError, decode_text, error_context, read_limited
from hingeline.estimate.categories import category_of
from hingeline.estimate.description import engines_in_words, guessed_mass_note
from hingeline.estimate.identity import span_for_mass
from hingeline.estimate.options import SPAN_LIMITS_M, ModelOptions
from hingeline.estimate.real_types.nearest import NearestTypes
from hingeline.estimate.rounding import round_figures
from hingeline.estimate.wheels import assumed_wheels
from hingeline.loading.avl import estimates
from hingeline.loading.avl.balance import balanced
from hingeline.loading.avl.bodies import RingNacelle, fuselage_stations, is_flat_body, ring_nacelle
from hingeline.loading.avl.geometry import AvlBlock, AvlGeometry, read_geometry
from hingeline.loading.avl.mass import METRES, MassFile, read_mass
from hingeline.loading.avl.segments import chains, paired, placed_sections, segments_of
from hingeline.loading.avl.surfaces import build_surfaces

_UNIT_MASS = Mass(mass_kg=1.0, centre_m=(0.0, 0.0, 0.0), inertia_kg_m2=(1.0, 1.0, 1.0))
_ALWAYS_ESTIMATED = (
    "engines", "wheels", "limits_deg", "max_lift", "stall_plateau_deg", "max_lift_by_reynolds",
    "drag", "min_drag_lift", "drag_rise", "drag_by_reynolds",
)  # fmt: skip
_PROFILE_DRAG_SPEED = 1.5
"""In stall speeds: where CDp is taken to hold."""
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
    files, content = NearbyFiles(path, allow_outside), read_limited(path, "an .avl file")
    with error_context(str(path)):
        geometry = read_geometry(decode_text(content), files)
        for warning in decode(content).name_warnings([geometry.title, *(block.name for block in geometry.blocks)]):
            files.note(f"{path.name}: {warning.cause}", *warning.remedies)
        masses = _read_mass_file(files)
        unscaled, nacelles, _ = _airframe(geometry, 1.0)
        engine = estimates.engine_kind(unscaled, geometry.mach, bool(nacelles), options)
        nearest, span = estimates.nearest_types(unscaled, engine), reference(unscaled).span_m
        if not (options.span or masses.metres_per_unit):
            masses = replace_fields(masses, metres_per_unit=_guessed_unit(span, nearest, engine, files))
        metres_per_unit = options.span / span if options.span else masses.metres_per_unit or 1.0
        if not SPAN_LIMITS_M[0] <= (span_m := float(f"{span * metres_per_unit:.9g}")) <= SPAN_LIMITS_M[1]:
            raise SchemaError("", f"Its span is {span_m:.3g} m, which cannot be right. Check the .mass file's Lunit.")
        plane, nacelles, ignored = _airframe(geometry, metres_per_unit)

        resized = metres_per_unit / (masses.metres_per_unit or metres_per_unit)
        given_kg = options.mass or masses.mass_kg * resized**3
        figures = nearest.estimate(span_for_mass(given_kg, span_m, nearest) if given_kg else span_m)
        category = category_of(figures, None)
        plane = replace(plane, mass=replace(_UNIT_MASS, mass_kg=round_figures(given_kg or figures.mass_kg)))
        if not given_kg:
            files.notes.append(guessed_mass_note(plane))
        plane, estimated = balanced(plane, masses, geometry.reference_point, metres_per_unit, category, files)

        plane = replace(plane, engines=estimates.usual_engines(plane, nacelles, figures, options))
        if plane.engines and not figures.is_model:
            wheels = assumed_wheels(plane, *estimates.extent_aft_m(plane), retracts=not category.fixed_gear)
            plane = replace(plane, wheels=wheels)
        plane = _with_profile_drag(plane, geometry, metres_per_unit)
    _add_notes(plane, files, options, [*geometry.ignored, *ignored])
    check_description(plane)
    return AvlAircraft(plane, files, frozenset([*_ALWAYS_ESTIMATED, *estimated, *["mass_kg"] * (not given_kg)]))


def _guessed_unit(span: float, nearest: NearestTypes, engine: str, files: NearbyFiles) -> float:
    unit = estimates.likeliest_unit(span, nearest, engine)
    cause = f"No .mass file gives the unit of length. In {_UNIT_NAMES[unit]}, the span is {span * METRES[unit]:.3g} m."
    files.note(cause, "If that is wrong, give $span.")
    return METRES[unit]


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


def _with_profile_drag(plane: Description, geometry: AvlGeometry, metres_per_unit: float) -> Description:
    """CDp is the whole aircraft's least drag. With CDCL polars, it is only what they leave out."""
    if (drag_m2 := geometry.profile_drag * geometry.area * metres_per_unit**2) <= 0:
        return plane
    if not any(section.drag_polar for block in geometry.blocks for section in placed_sections(block, 1.0)):
        surfaces_m2 = profile_drag_area(plane, rough_stall_speed(plane), _PROFILE_DRAG_SPEED)
        if drag_m2 < surfaces_m2:
            plane = replace(plane, surfaces=Fit(drag=drag_m2 / surfaces_m2).applied_to(plane).surfaces)
        drag_m2 = max(drag_m2 - surfaces_m2, 0.0)
    return replace(plane, fuselage=replace(plane.fuselage, drag_area_m2=round_figures(drag_m2)))


def _add_notes(plane: Description, files: NearbyFiles, options: ModelOptions, ignored: Iterable[str]) -> None:
    if plane.engines and not (options.power or options.thrust):
        strength = "$thrust" if isinstance(plane.engines[0], Jet) else "$power"
        guess = f"{engines_in_words(plane)}{', and wheels' * bool(plane.wheels)}"
        files.note(f"AVL has no engines. Guessed {guess}.", f"Correct it with $engine or {strength}.")
    elif not options.stated_engine:
        files.note("AVL has no engines. Guessed that it is a glider.", "Give it one with $engine.")
    drag = " The fuselage's drag is too." * (plane.fuselage.drag_area_m2 is None and bool(plane.fuselage.stations))
    files.note(f"The stall, the aerofoils' drag and the controls' throws are estimated.{drag}")
    kinds = {control.kind for surface in plane.surfaces for control in surface.controls}
    if kinds.isdisjoint(STEERING["pitch"]):
        files.note("It has no pitch control, so it cannot be trimmed.", "Add a CONTROL named elevator.")
    if "rudder" in kinds and kinds.isdisjoint(STEERING["roll"]):
        files.note("It has no ailerons, so steer it with the rudder.")
    listed = ", ".join(dict.fromkeys(["the spacing of the vortices", "Mach", "Cref", "Bref", *ignored]))
    files.note(f"Ignored: {printable(listed)[:400]}.")
