"""What AVL's files leave out, from the real types that are nearest in shape: the unit, mass, engines and wheels."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from hingeline.aircraft.description import Description
from hingeline.aircraft.engines import Jet, Propeller
from hingeline.aircraft.lattice import STEERING
from hingeline.aircraft.planform import Planform, reference
from hingeline.common.arrays import Floats
from hingeline.estimate.engines import EnginePlace, estimate_engines
from hingeline.estimate.identity import Identity
from hingeline.estimate.options import ModelOptions
from hingeline.estimate.real_types.nearest import NearestTypes
from hingeline.estimate.real_types.proportions import UNKNOWN, Proportions
from hingeline.estimate.real_types.table import AircraftType
from hingeline.loading.avl.bodies import RingNacelle
from hingeline.loading.avl.mass import METRES

_JET_FROM_MACH = 0.45
_GLIDER_MIN_ASPECT = 12.0
_LARGEST_IN_METRES = 30.0  # the span up to which a file for a slow aircraft is taken to be in metres
_RARITY = {"m": 0.0, "in": 0.0, "mm": 2.0, "ft": 4.0, "cm": 5.0}  # in units of `NearestTypes.doubt`


def engine_kind(airframe: Description, mach: float, has_nacelles: bool, options: ModelOptions) -> str:
    area, span, _ = reference(airframe)
    if options.stated_engine or has_nacelles or mach >= _JET_FROM_MACH:
        return options.stated_engine or "jet"
    kinds = {control.kind for surface in airframe.surfaces for control in surface.controls}
    could_hold_torque = not kinds.isdisjoint(STEERING["roll"])
    return "prop" if options.engines or (could_hold_torque and span**2 / area < _GLIDER_MIN_ASPECT) else "none"


def extent_aft_m(airframe: Description) -> tuple[float, float]:
    """Of its nose and its tail."""
    sections = [section for surface in airframe.surfaces for section in surface.sections]
    aft = [section.leading_edge_m[0] + share * section.chord_m for section in sections for share in (0, 1)]
    aft += [station.aft_m for station in airframe.fuselage.stations]
    return min(aft), max(aft)


def nearest_types(airframe: Description, engine: str) -> NearestTypes:
    (area, span, _), (nose, tail) = reference(airframe), extent_aft_m(airframe)
    wing, roles = _main_wing(airframe), {surface.role for surface in airframe.surfaces}
    forward, right, _ = wing.point(1.0, 0.25) - wing.point(0.0, 0.25)
    length = (tail - nose) * (1.0 if airframe.fuselage.stations or "tailplane" not in roles else 1.3)
    own = Proportions(*[UNKNOWN] * len(Proportions._fields))._replace(
        log_length=math.log(length / span),
        log_aspect=math.log(span**2 / area),
        sweep_deg=math.degrees(math.atan2(-forward, abs(right))),
        has_canard="canard" in roles,
        has_tailplane="tailplane" in roles,
    )
    return NearestTypes(own, engine)


def _main_wing(airframe: Description) -> Planform:
    return max((Planform(surface) for surface in airframe.surfaces if surface.role == "wing"), key=Planform.area)


def likeliest_unit(span: float, nearest: NearestTypes, engine: str) -> str:
    """The key of `METRES` in which this span suits the aircraft's shape."""
    if span <= _LARGEST_IN_METRES and engine != "jet":
        return "m"
    return min(METRES, key=lambda unit: nearest.doubt(span * METRES[unit]) + _RARITY[unit])


def usual_engines(
    airframe: Description, nacelles: Sequence[RingNacelle], figures: AircraftType, options: ModelOptions
) -> tuple[Propeller | Jet, ...]:
    """In its nacelles, or else along the wing, with an odd one on the centreline at the centre of mass's height."""
    if figures.engine == "none":
        return ()
    (nose, tail), wing = extent_aft_m(airframe), _main_wing(airframe)
    count, positions = options.engines or figures.engines, [np.array(nacelle.exit_m) for nacelle in nacelles]
    if figures.engine != "jet" or not nacelles or options.engines:
        shares = 0.3 + 0.5 * np.arange(count // 2) / max(count // 2, 1)
        positions = [_drawing_point(wing.point(share, -0.3)) for share in shares]
        is_behind = figures.engine == "jet" or figures.mount == "pusher"
        positions += [np.array([tail if is_behind else nose, 0.0, airframe.mass.centre_m[2]])] * (count % 2)
    places = {f"engine_{index + 1}": EnginePlace(position) for index, position in enumerate(positions)}
    engines = estimate_engines(airframe, places, Identity(figures, None, False, (), None, ()), options)
    if len(nacelles) == len(engines) and figures.engine == "jet":
        return tuple(replace(each, diameter_m=ring.diameter_m) for each, ring in zip(engines, nacelles, strict=True))
    return engines


def _drawing_point(point_body: Floats) -> Floats:
    """On the right."""
    return np.array([-point_body[0], abs(point_body[1]), -point_body[2]])
