"""The centre of mass and the inertia of an AVL model: its .mass file's, or else estimates."""

import numpy as np
from msgspec.structs import replace

from hingeline.aircraft.description import Description, Mass
from hingeline.aircraft.lattice import neutral_point_aft_m
from hingeline.aircraft.nearby_files import NearbyFiles
from hingeline.aircraft.planform import reference
from hingeline.aircraft.validation import check_inertia
from hingeline.common.arrays import Floats
from hingeline.common.toml import SchemaError
from hingeline.estimate.balance import usual_inertia
from hingeline.estimate.categories import Category
from hingeline.estimate.rounding import round_figures, round_point
from hingeline.loading.avl.estimates import extent_aft_m
from hingeline.loading.avl.mass import MassFile

_PLAUSIBLE_MARGINS = (0.0, 0.6)  # in mean chords, for Xref to be the centre of mass


def balanced(
    plane: Description,
    masses: MassFile,
    reference_point: Floats,
    metres_per_unit: float,
    category: Category,
    files: NearbyFiles,
) -> tuple[Description, list[str]]:
    """Also the keys that had to be estimated. The plane has its mass already."""
    if masses.centre is None:
        centre, estimated = _reference_centre(plane, reference_point, metres_per_unit, category, files), ["centre_m"]
    else:
        centre, estimated = masses.centre, []
    mass = replace(plane.mass, centre_m=round_point(centre * metres_per_unit))
    if given := _with_given_inertia(mass, masses, metres_per_unit):
        return replace(plane, mass=given), estimated
    files.note("No .mass file gives a possible inertia, so it is the usual one for its size.")
    nose, tail = extent_aft_m(plane)
    inertia = usual_inertia(mass.mass_kg, reference(plane).span_m, tail - nose, category)
    return replace(plane, mass=replace(mass, inertia_kg_m2=inertia)), [*estimated, "inertia_kg_m2"]


def _reference_centre(
    plane: Description, point: Floats, metres_per_unit: float, category: Category, files: NearbyFiles
) -> Floats:
    """In the file's unit: the header's reference point, unless no aircraft could be balanced there."""
    neutral, chord = neutral_point_aft_m(plane) / metres_per_unit, reference(plane).chord_m / metres_per_unit
    if _PLAUSIBLE_MARGINS[0] < (margin := (neutral - point[0]) / chord) < _PLAUSIBLE_MARGINS[1]:
        files.note(f"Xref is taken for the centre of mass, which gives a static margin of {margin:.0%}.")
        return point
    aft = neutral - category.static_margin * chord
    files.note(f"Xref would give a static margin of {margin:.0%}, so the centre of mass is put at x = {aft:.4g}.")
    return np.array([aft, *point[1:]])


def _with_given_inertia(mass: Mass, masses: MassFile, metres_per_unit: float) -> Mass | None:
    """None if the file has none that a body could have, as when its masses lie on one line."""
    if masses.inertia is None or np.diag(masses.inertia).min() <= 0:
        return None
    tensor = masses.inertia * metres_per_unit**2 * mass.mass_kg / masses.mass_kg
    tensor[np.abs(tensor) < 1e-9 * np.trace(tensor)] = 0.0
    roll, pitch, yaw = map(round_figures, np.diag(tensor))
    # The tensor holds the products' negatives, and turning to body axes changes the sign of those with y.
    xy, xz, yz = (round_figures(value) + 0.0 for value in (tensor[0, 1], -tensor[0, 2], tensor[1, 2]))
    mass = replace(mass, inertia_kg_m2=(roll, pitch, yaw), products_kg_m2=(xy, xz, yz))
    try:
        check_inertia(mass)
    except SchemaError:
        return None
    return mass
