"""Fits a propeller's coefficients, measured or computed, to the short law that the step uses."""

import math

import numpy as np

from hingeline.aircraft.engines import Propeller
from hingeline.aircraft.propeller_sizing import SizedPropeller, fine_stop, is_governed, measured_or_computed
from hingeline.common.arrays import Floats
from hingeline.physics.propeller import RADIANS_A_SECOND, Governor, Knot, Knots, PropellerLaw, Quadratic

INSTALLED_EFFICIENCY = 0.82
"""The share of the shaft's power that reaches the slipstream, with an airframe in it."""

# Advance ratios, over that of zero thrust.
_KNOTS = np.array([0.0, 0.45, 0.65, 0.9, 1.2, 1.45, 2.2])  # the blades stall near 0.55, and again near 1.3
_SAMPLES = np.concatenate([np.linspace(0.0, 1.2, 37), np.geomspace(1.26, 6.0, 16), [12.0, 100.0]])
_WEIGHTS = np.where(_SAMPLES <= 1.1, 1.0, 0.4 / np.maximum(_SAMPLES, 1.0) ** 2) * np.where(_SAMPLES, 1.0, 3.0)

_FEATHERS_FROM_W = 300e3
_LONGEST_SPIN_UP_S = 2.0  # inertia times rated speed, over rated torque
_LOAD_RADIUS = 0.36  # over the diameter


def propeller_law(engine: Propeller, sized: SizedPropeller, thrust_factor: float, is_alone: bool) -> PropellerLaw:
    """`thrust_factor` is the handbook fit's."""
    diameter, governed = sized.diameter, is_governed(engine)
    advance_ratios, ct, cp = _sampled(engine, sized)
    isolated = _best_slipstream_share(advance_ratios, ct, cp)
    usual = isolated if engine.blade or engine.coefficients else min(isolated, INSTALLED_EFFICIENCY)
    thrust_factor *= (engine.efficiency or usual) / isolated
    normal_force, p_factor = _edgewise_factors(advance_ratios, ct, cp, diameter)
    if governed:
        advance_ratios, ct, cp = _sampled(engine, sized._replace(blades=fine_stop(engine, sized)))
    activity = sized.blades.number * sized.blades.activity_factor
    blade_area = activity / 2800 * diameter**2
    # Blown from behind, the stalled blades act as flat plates.
    reversed_ct = 0.6 * blade_area / diameter**2
    reversed_cp = reversed_ct * math.pi * _LOAD_RADIUS * math.sin(2 * math.atan(sized.blades.pitch_ratio / 2.36))
    thrust = _spline(advance_ratios, ct, reversed_ct) * thrust_factor * diameter**2
    torque = _spline(advance_ratios, cp, reversed_cp) * diameter**3 / math.tau
    per_rpm = diameter / 60
    knots = zip(_KNOTS * advance_ratios[-1] / _SAMPLES[-1] * per_rpm, thrust[3:], torque[3:], strict=True)
    usual_inertia = 0.08 * math.sqrt(activity / 180) * diameter**5  # a Cessna 172's has 0.09 D⁵, and an X8's 0.06
    feathers = engine.feathers
    if feathers is None:
        feathers = governed and (not is_alone or engine.motor == "turboprop" or sized.power > _FEATHERS_FROM_W)
    return PropellerLaw(
        thrust=Quadratic(*(thrust[:3] * (per_rpm**2, per_rpm, 1.0)).tolist()),
        torque=Quadratic(*(torque[:3] * (per_rpm**2, per_rpm, 1.0)).tolist()),
        knots=Knots(*(Knot(float(speed), float(t), float(q), float(-2 * speed * q)) for speed, t, q in knots)),
        inertia=engine.inertia_kg_m2
        or min(usual_inertia, _LONGEST_SPIN_UP_S * sized.torque / (sized.rpm * RADIANS_A_SECOND)),
        rpm_limit=sized.rpm * (1.0 if governed else 3.0),
        least_torque_slope=0.02 * sized.torque / sized.rpm,
        hover_inflow=math.sqrt(2 / math.pi * max(ct[0], 0.0)) * per_rpm,
        normal_force=normal_force,
        p_factor=p_factor,
        is_governed=governed,
        governor=_governor(sized, activity, thrust_factor) if governed else Governor(),
        stows=bool(feathers or engine.folds),
        folds=bool(engine.folds),
        stowed_drag_area=0.0 if engine.folds else 0.1 * blade_area,  # Raymer, recalled
    )


def _sampled(engine: Propeller, sized: SizedPropeller) -> tuple[Floats, Floats, Floats]:
    """J, CT and CP, from the static case to a propeller that has all but stopped."""
    rough = np.linspace(0.0, 2 * max(sized.blades.pitch_ratio, 0.0) + 1.0, 40)
    falling_ct = np.minimum.accumulate(measured_or_computed(engine, sized, rough)[0])
    advance_ratios = _SAMPLES * max(float(np.interp(0.0, -falling_ct, rough)), 0.1)
    return advance_ratios, *measured_or_computed(engine, sized, advance_ratios)


def _spline(advance_ratios: Floats, values: Floats, reversed_value: float) -> Floats:
    """By least squares: factors on 1, J and J², and then on the square of J's excess over each knot."""
    excess = np.maximum(advance_ratios[:, None] - _KNOTS * advance_ratios[-1] / _SAMPLES[-1], 0.0)
    terms = np.column_stack([np.ones_like(advance_ratios), advance_ratios, excess**2]) * _WEIGHTS[:, None]
    found = np.linalg.lstsq(terms, (values - reversed_value * advance_ratios**2) * _WEIGHTS)[0]
    return np.insert(found, 2, reversed_value)


def _best_slipstream_share(advance_ratios: Floats, ct: Floats, cp: Floats) -> float:
    """The highest ratio of momentum theory's power to the shaft's."""
    through_disc = advance_ratios / 2 + np.sqrt(advance_ratios**2 / 4 + 2 / math.pi * np.maximum(ct, 0.0))
    return float(np.clip((ct * through_disc / np.maximum(cp, 1e-6))[_SAMPLES < 0.9].max(), 0.1, 1.0))


def _edgewise_factors(advance_ratios: Floats, ct: Floats, cp: Floats, diameter: float) -> tuple[float, float]:
    """The normal force and the P-factor's moment, for unit density, rpm and edgewise airspeed.

    Edgewise flow v adds v sin(azimuth) to each element's speed. Over a turn, that gives a moment of v/2 times the slope
    of thrust with angular speed, and a force of v/2 times that of torque, over the radius squared.
    """
    working = (_SAMPLES > 0.3) & (_SAMPLES < 0.9)
    thrust_slope, power_slope = (
        float((2 * values - advance_ratios * np.gradient(values, advance_ratios))[working].mean())
        for values in (ct, cp)
    )
    per_slope = 0.5 * diameter**4 / (60 * math.tau)
    return per_slope * power_slope / (math.tau * _LOAD_RADIUS**2 * diameter), per_slope * thrust_slope


def _governor(sized: SizedPropeller, activity: float, thrust_factor: float) -> Governor:
    turning, diameter = sized.rpm / 60 * sized.diameter, sized.diameter
    stalled_ct = sized.coefficients(0.3, sized.blades.set_to(np.linspace(0.8, 2.0, 7)))[0].max()
    return Governor(
        rpm=sized.rpm,
        full_authority_torque=0.7 * sized.torque,
        stall_thrust=1.1 * float(stalled_ct) * (turning * diameter) ** 2,
        profile_power=1.3e-5 * activity * turning**3 * diameter**2,
        thrust_scale=thrust_factor,
    )
