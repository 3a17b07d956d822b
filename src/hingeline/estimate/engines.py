"""Engines: placed where the mesh shows them, with the power or thrust that is usual for the class."""

import math
from collections.abc import Sequence

import numpy as np

from hingeline.aircraft.description import Description, Mass
from hingeline.aircraft.engines import Jet, Propeller
from hingeline.aircraft.planform import reference
from hingeline.common.arrays import Floats
from hingeline.estimate.categories import FIGHTER, PROP_TRANSPORT, Category, plausible_propellers
from hingeline.estimate.rounding import round_figures, round_point
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.shape.measure import MeasuredShape
from hingeline.shape.slices import AFT, RIGHT

_TIP_SPEED_M_S = 240.0
_FULL_TIP_SPEED_LOADING_KG_M2 = 60.0
_USUAL_ASPECT = 5.5
_CONSTANT_SPEED_FROM_KW = 150.0
_REHEAT_GAIN = 1.55


def estimate_engines(airframe: Description, shape: MeasuredShape, category: Category) -> tuple[Propeller | Jet, ...]:
    mass, (area_m2, span_m, _) = airframe.mass, reference(airframe)
    if category.engine == "none":
        return ()
    if category.engine == "jet":
        return _jets(shape, category, mass)
    discs = plausible_propellers(shape, shape.span)
    hubs = [disc.hub for disc in discs] or _assumed_hubs(shape, category, mass)
    relative_loading = mass.mass_kg / area_m2 / category.wing_loading_kg_m2
    # The power to climb goes with the root of the wing loading, as speed does, and a short span needs more of it.
    power_factor = math.sqrt(max(1.0, relative_loading) * max(1.0, _USUAL_ASPECT * area_m2 / span_m**2))
    power_kw = category.specific_power_or_thrust * power_factor * mass.mass_kg / 1000 / _engine_count(hubs)
    # A slow aircraft gets more thrust from a slow propeller.
    tip_speed_m_s = _TIP_SPEED_M_S * min(1.0, mass.mass_kg / area_m2 / _FULL_TIP_SPEED_LOADING_KG_M2) ** 0.3
    usual_diameter = min(0.56 * power_kw**0.25, 0.3 * span_m)  # Raymer, equation 10.23
    diameters = [np.clip(disc.diameter, 0.8 * usual_diameter, 1.5 * usual_diameter) for disc in discs]
    return tuple(
        Propeller(
            name=_engine_name(index),
            position_m=round_point(hub),
            diameter_m=round_figures(diameter),
            mirrored=bool(hub[RIGHT] > 0),
            power_kw=round_figures(power_kw),
            max_rpm=(rpm := round(60 * tip_speed_m_s / (math.pi * float(diameter)), -1)),
            idle_rpm=round(0.28 * rpm, -1),
            constant_speed=power_kw > _CONSTANT_SPEED_FROM_KW,
        )
        for index, (hub, diameter) in enumerate(zip(hubs, diameters or [usual_diameter] * len(hubs), strict=True))
    )


def _assumed_hubs(shape: MeasuredShape, category: Category, mass: Mass) -> list[Floats]:
    """Where propellers go if the mesh has none: on its nacelles, on a transport's wing, or on the nose."""
    if shape.nacelles:
        return [nacelle.intake for nacelle in shape.nacelles]
    wing = shape.layout.wing
    if category is PROP_TRANSPORT:
        edges, chords = wing.at(np.array([0.3 * wing.span]))
        return [edges[0] - [0.4 * chords[0], 0.0, 0.0]]
    return [np.array([shape.nose, 0.0, shape.body.up[0] if shape.body else mass.centre_m[2]])]


def _jets(shape: MeasuredShape, category: Category, mass: Mass) -> tuple[Jet, ...]:
    nozzles = [nacelle.intake + np.eye(3)[AFT] * nacelle.length for nacelle in shape.nacelles]
    nozzles = nozzles or [_fuselage_nozzle(shape, mass)]
    thrust_n = category.specific_power_or_thrust * mass.mass_kg * STANDARD_GRAVITY / _engine_count(nozzles)
    is_fighter = category is FIGHTER
    return tuple(
        Jet(
            name=_engine_name(index),
            position_m=round_point(nozzle),
            diameter_m=round_figures(math.sqrt(thrust_n) / (280 if is_fighter else 190)),  # as an F100's, or a CFM56's
            mirrored=bool(nozzle[RIGHT] > 0),
            thrust_n=round_figures(thrust_n),
            reheat_thrust_n=round_figures(_REHEAT_GAIN * thrust_n) if is_fighter else None,
            bypass_ratio=0.7 if is_fighter else 5.0 if shape.nacelles else 1.0,
        )
        for index, nozzle in enumerate(nozzles)
    )


def _fuselage_nozzle(shape: MeasuredShape, mass: Mass) -> Floats:
    """The nozzle of a jet with no nacelles. A fuselage that ends broad and flat holds two, side by side."""
    if (body := shape.body) is None:
        return np.array([shape.tail, 0.0, mass.centre_m[2]])
    near_end = body.aft[-1] - 0.05 * shape.length
    width, height = (np.interp(near_end, body.aft, sizes) for sizes in (body.widths, body.heights))
    is_twin = width > max(2 * height, 0.1 * shape.length)
    return np.array([body.aft[-1], 0.28 * width * is_twin, mass.centre_m[2]])


def _engine_count(positions: Sequence[Floats]) -> int:
    """A position right of the centreline stands for a mirrored pair."""
    return sum(2 if position[RIGHT] > 0 else 1 for position in positions)


def _engine_name(index: int) -> str:
    return f"engine_{index + 1}" if index else "engine"
