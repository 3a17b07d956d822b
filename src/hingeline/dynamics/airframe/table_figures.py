"""The speeds and linear derivatives of an aircraft that has coefficients of its own, which size its control laws."""

import math

import numpy as np

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.coefficients import CoefficientModel, body_coefficients, lift_and_drag
from hingeline.aircraft.lattice import StaticDerivatives, unstable_axes_of
from hingeline.aircraft.own_coefficients import clean_polar, own_coefficients
from hingeline.common.arrays import Floats
from hingeline.dynamics.airframe.build import rough_top_speed, stability_of
from hingeline.dynamics.airframe.deflections import deflections_at, mixed_values, with_named_deflections
from hingeline.dynamics.airframe.launcher import build_launcher
from hingeline.dynamics.airframe.tables import with_tables
from hingeline.dynamics.constants import Airframe, LinearDerivatives, MachSchedule, to_vec3
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY, SEA_LEVEL_SOUND_SPEED, STANDARD_GRAVITY
from hingeline.rig.mixing import Inputs

_CRUISE_LIFT = 0.4
_STEP = 0.04  # wide enough to span a table's corners


def own_model(aircraft: Aircraft, airframe: Airframe) -> CoefficientModel:
    return with_named_deflections(own_coefficients(aircraft.description), aircraft, airframe.parts)


def with_own_tables(airframe: Airframe, aircraft: Aircraft) -> Airframe:
    """All that `build_airframe` took from the panels is taken from the file's coefficients instead."""
    model = own_model(aircraft, airframe)
    (alphas, lift, drag), area = clean_polar(model), airframe.wing_area
    max_lift = max(_trimmed_lift(aircraft, airframe, model, alphas[lift.argmax()]), 0.5 * lift.max(), 0.1)
    stall_speed = math.sqrt(2 * airframe.mass * STANDARD_GRAVITY / (SEA_LEVEL_DENSITY * area * max_lift))
    airframe = airframe._replace(
        stall_speed=stall_speed,
        top_speed=rough_top_speed(aircraft.description, max(float(drag.min()), 1e-3) * area, stall_speed),
        mach_schedule=MachSchedule(),
        # A whole aircraft's derivatives already hold what its propellers add in an oblique flow.
        engines=[e._replace(propeller=e.propeller._replace(normal_force=0.0, p_factor=0.0)) for e in airframe.engines],
        launcher=build_launcher(aircraft.description, airframe.contacts, stall_speed),
    )
    zero_lift_alpha, cruise_alpha = np.interp([0.0, _CRUISE_LIFT], np.maximum.accumulate(lift), alphas).tolist()
    slopes = table_slopes(aircraft, airframe, model, cruise_alpha)
    cruise_moment = body_coefficients(model, {"alpha": cruise_alpha, "mach": _mach(airframe)})[0, 4]
    zero_lift_moment = cruise_moment * area * airframe.chord + slopes.pitch_stiffness * (cruise_alpha - zero_lift_alpha)
    derivatives = slopes._replace(
        zero_lift_pitch=float(np.clip(-zero_lift_moment / max(slopes.control_power.y, 1e-9), -1, 1)),
        alpha_stall_min=min(model.stall_alphas[0], -0.05),
        alpha_stall_max=max(model.stall_alphas[1], 0.1),
        zero_lift_alpha=zero_lift_alpha,
    )
    return with_tables(_with_derivatives(airframe, aircraft, derivatives), aircraft, model, replaces_panels=True)


def with_increments(airframe: Airframe, aircraft: Aircraft, model: CoefficientModel, alpha: float) -> Airframe:
    """With terms that are added to the panels' loads, and that change nothing in the cruise at that angle of attack."""
    old, added = airframe.derivatives, table_slopes(aircraft, airframe, model, alpha)
    power = old.control_power + added.control_power
    pitching = np.multiply(old.pitch_of_parts, old.control_power.y)
    pitching += np.multiply(added.pitch_of_parts, max(abs(added.control_power.y), 1e-9))
    derivatives = old._replace(
        lift_slope=old.lift_slope + added.lift_slope,
        pitch_stiffness=old.pitch_stiffness + added.pitch_stiffness,
        yaw_stiffness=old.yaw_stiffness + added.yaw_stiffness,
        damping=old.damping + added.damping,
        control_power=power,
        pitch_of_parts=list(pitching / max(power.y, 1e-9)),
    )
    return with_tables(_with_derivatives(airframe, aircraft, derivatives), aircraft, model, replaces_panels=False)


def _with_derivatives(airframe: Airframe, aircraft: Aircraft, derivatives: LinearDerivatives) -> Airframe:
    derivatives = derivatives._replace(
        lift_slope=max(derivatives.lift_slope, 0.0),
        damping=to_vec3(np.maximum(derivatives.damping, 0.0)),
        control_power=to_vec3(np.maximum(derivatives.control_power, 0.0)),
    )
    static = StaticDerivatives(derivatives.lift_slope, derivatives.pitch_stiffness, derivatives.yaw_stiffness)
    unstable = unstable_axes_of(static, (airframe.wing_area, airframe.span, airframe.chord))
    return airframe._replace(derivatives=derivatives, **stability_of(aircraft.description, derivatives, unstable))


def _trimmed_lift(aircraft: Aircraft, airframe: Airframe, model: CoefficientModel, alpha: float) -> float:
    """CL with the stick where it best balances the pitching moment. A flying wing loses much of its lift to that."""
    part_values = mixed_values(airframe.parts, Inputs(pitch=np.linspace(-1.0, 1.0, 101)))  # type: ignore[arg-type]
    body = body_coefficients(model, {"alpha": alpha} | deflections_at(aircraft, model.deflections, part_values))
    return float(lift_and_drag(body, alpha)[0][np.abs(body[:, 4]).argmin()])


def _mach(airframe: Airframe) -> float:
    return airframe.cruise_speed / SEA_LEVEL_SOUND_SPEED


def table_slopes(aircraft: Aircraft, airframe: Airframe, model: CoefficientModel, alpha: float) -> LinearDerivatives:
    """The slopes alone, by central differences. The other members are 0."""
    (area, span, chord), steps = model.sizes, np.array([-_STEP, _STEP])
    lengths, central = np.array([span, chord, span]), mixed_values(airframe.parts, Inputs())

    def moment_slopes(**varied: Floats) -> Floats:
        before, after = body_coefficients(model, {"alpha": alpha + 0 * steps, "mach": _mach(airframe)} | varied)[:, 3:]
        return np.asarray((after - before) / (2 * _STEP) * area * lengths)

    def by_parts(part_values: Floats) -> Floats:
        return moment_slopes(**deflections_at(aircraft, model.deflections, part_values))

    sticks = [mixed_values(airframe.parts, Inputs(**{axis: steps})) for axis in ("roll", "pitch", "yaw")]  # type: ignore[arg-type]
    power = [by_parts(values)[axis] for axis, values in enumerate(sticks)]
    pitching = [
        by_parts(central + np.outer(steps, unit))[1] if is_moved else 0.0
        for unit, is_moved in zip(np.eye(len(airframe.parts)), sticks[1][0] != sticks[1][1], strict=True)
    ]
    lift = lift_and_drag(body_coefficients(model, {"alpha": alpha + steps, "mach": _mach(airframe)}), alpha + steps)[0]
    return LinearDerivatives(
        lift_slope=float(lift[1] - lift[0]) / (2 * _STEP) * area,
        pitch_stiffness=-float(moment_slopes(alpha=alpha + steps)[1]),
        yaw_stiffness=float(moment_slopes(beta=steps)[2]),
        damping=to_vec3(-0.5 * lengths[axis] * moment_slopes(**{rate: steps})[axis] for axis, rate in enumerate("pqr")),
        control_power=to_vec3(power),
        zero_lift_pitch=0.0,
        alpha_stall_min=0.0,
        alpha_stall_max=0.0,
        zero_lift_alpha=0.0,
        pitch_of_parts=list(np.divide(pitching, max(abs(power[1]), 1e-9))),
    )
