"""A propeller and its motor as JSBSim's files, and the loads of edgewise flow that JSBSim's propeller lacks.

Every motor is a <turboprop_engine>, the only kind whose power is a function that a file can give. JSBSim's trim steps
the rpm by 0.5 s with Euler's explicit method, which diverges for a light propeller or a governor. That function makes
the step implicit, as `physics.propeller.next_rpm` is.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.export.jsbsim.markup import (
    FOOT,
    POUND,
    POUND_FORCE,
    SLUG_PER_FT3,
    Operand,
    Tag,
    clipped,
    comment,
    difference,
    function,
    operand,
    operation,
    product,
    quotient,
    table,
    table_data,
    tag,
    total,
    triplet,
)
from hingeline.physics import propeller
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY, SEA_LEVEL_SOUND_SPEED
from hingeline.physics.motors import FULL_CELL_VOLTAGE, EnergyStores
from hingeline.physics.propeller import RADIANS_A_SECOND
from hingeline.physics.propulsion import Engine

_FOOT_POUND = FOOT * POUND_FORCE
_HORSEPOWER = 550 * _FOOT_POUND
_TRIM_STEP_S = 0.5
_LEAST_OMEGA = 0.01  # rad/s: JSBSim divides power by no less
_OWN = "propulsion/engine[#]"
_RPM, _THROTTLE = f"{_OWN}/propeller-rpm", "fcs/throttle-pos-norm[#]"
_OMEGA, _MOTOR_TORQUE = f"{_OWN}/omega-rad_sec", f"{_OWN}/motor-torque-nm"
_DENSITY = product("atmosphere/rho-slugs_ft3", SLUG_PER_FT3)
# Advance ratios over that of zero thrust; and a governor's power coefficients over the rated one.
_ADVANCE_SHARES = np.concatenate([np.linspace(0.0, 1.25, 51), np.geomspace(1.35, 8.0, 20)])
_POWER_SHARES = np.array([0.0, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0, 1.25, 1.5, 2.0, 3.0])
_MOTIONS = [f"velocities/{name}-aero-fps" for name in "uvw"] + [f"velocities/{name}-aero-rad_sec" for name in "pqr"]


class PropellerTables(NamedTuple):
    breakpoints: list[Floats]
    """J; and for a constant-speed propeller, the CP that its governor asks for."""
    ct: Floats
    cp: Floats


def _tables(engine: Engine) -> PropellerTables:
    law, rpm, diameter, density = engine.propeller, engine.max_rpm, engine.diameter, SEA_LEVEL_DENSITY
    speed_per_j = rpm / 60 * diameter
    thrust_per_ct = density * (speed_per_j * diameter) ** 2
    torque_per_cp = thrust_per_ct * diameter / math.tau
    zero_thrust_j = law.knots.fifth.speed_per_rpm * rpm / speed_per_j / 1.2
    j = (_ADVANCE_SHARES * zero_thrust_j).round(4)
    thrust = np.array([propeller.axial_thrust(law, rpm, each, density) for each in j * speed_per_j])
    cp = np.array([propeller.absorbed_torque(law, rpm, each, density)[0] for each in j * speed_per_j]) / torque_per_cp
    if not law.is_governed:
        return PropellerTables([j], (np.maximum(thrust, 0.0) if law.folds else thrust) / thrust_per_ct, cp)
    rated_cp = engine.power / (rpm * RADIANS_A_SECOND) / torque_per_cp
    asked = np.append(min(cp.min(), -rated_cp), rated_cp * _POWER_SHARES).round(5)
    cp = np.maximum(cp[:, None], asked)
    governed = np.vectorize(
        lambda torque, speed: propeller.constant_speed_thrust(
            law, diameter, rpm, torque, speed, density, SEA_LEVEL_SOUND_SPEED
        )
    )
    return PropellerTables([j, asked], governed(cp * torque_per_cp, j[:, None] * speed_per_j) / thrust_per_ct, cp)


def propeller_file(engine: Engine, name: str, blades: int) -> Tag:
    (breakpoints, ct, cp), pitch = _tables(engine), []
    if engine.propeller.is_governed:
        pitch = [
            comment("Its pitch, and the columns, are the CP that the governor in the engine's file asks for."),
            tag("minpitch", breakpoints[1][0]),
            tag("maxpitch", breakpoints[1][-1]),
        ]
    return tag(
        "propeller",
        tag("ixx", engine.propeller.inertia, unit="KG*M2"),
        tag("diameter", engine.diameter, unit="M"),
        tag("numblades", blades),
        *pitch,
        comment("CT and CP by advance ratio, from rest to windmilling."),
        tag("table", table_data(breakpoints, ct), name="C_THRUST", type="internal"),
        tag("table", table_data(breakpoints, cp), name="C_POWER", type="internal"),
        name=name,
        version="1.1",
    )


def motor_file(engine: Engine, name: str, stores: EnergyStores, electric_motors: int) -> Tag:
    torque = _electric_torque(engine, stores, electric_motors) if engine.is_electric else _combustion_torque(engine)
    kind = "electric motor" if engine.is_electric else "turboprop" if engine.combustion.is_turbine else "piston engine"
    fuel_per_work = engine.combustion.fuel_per_work + engine.combustion.no_load_fuel_flow / engine.power
    return tag(
        "turboprop_engine",
        comment(
            f"This {kind} is written as a turboprop, the only kind of JSBSim engine whose power can be any function. "
            "To change its power, edit motor-torque-nm. N1 and the temperature are not modelled."
        ),
        tag("idlen1", 60.0),
        tag("maxn1", 100.0),
        tag("startern1", 20.0),
        tag("maxpower", 1e6),
        tag("psfc", fuel_per_work * _HORSEPOWER * 3600 / POUND),
        function(_MOTOR_TORQUE, "At the propeller, in N m", torque),
        *_rpm_step(engine),
        tag("table", table_data([(0, 1), (0, 100)], np.ones((2, 2))), name="EnginePowerRPM_N1", type="internal"),
        tag("table", table_data([(0, 100), (0, 1)], np.zeros((2, 2))), name="ITT_N1", type="internal"),
        comment("With the throttle closed it burns nothing, since its power may then be negative."),
        tag("table", table_data([(60, 61)], (1e3, 1)), name="CombustionEfficiency_N1", type="internal"),
        name=name,
    )


def _electric_torque(engine: Engine, stores: EnergyStores, count: int) -> Operand:
    """A full battery's resistance adds to the winding's, as if all the motors drew alike."""
    motor = engine.electric
    voltage = difference(
        product(_THROTTLE, FULL_CELL_VOLTAGE * stores.cells), product(_RPM, RADIANS_A_SECOND * motor.torque_constant)
    )
    resistance = total(1 / motor.conductance, product(_THROTTLE, _THROTTLE, count * stores.resistance))
    current = operation("min", quotient(voltage, resistance), motor.max_current)
    return product(motor.torque_constant, difference(current, motor.no_load_current))


def _combustion_torque(engine: Engine) -> Operand:
    """`physics.motors.combustion_torque`."""
    motor = engine.combustion
    share = operation("min", product(_DENSITY, motor.per_density), motor.most_density_share)
    gross = product(motor.gross_torque, share, total(1.0, product(motor.lapse_curvature, difference(1.0, share))))
    overspeed = product(motor.overspeed_loss, operation("max", difference(_RPM, motor.rated_rpm), 0.0))
    wide_open = difference(gross, total(motor.friction_torque, overspeed))
    idle = quotient(motor.idle_torque, total(_RPM, motor.idle_offset_rpm))
    closed = difference(idle, total(motor.dry_friction, product(motor.pumping_loss, _RPM)))
    return total(product(_THROTTLE, wide_open), product(difference(1.0, _THROTTLE), closed))


def _steepest_torque_slope(engine: Engine) -> float:
    """A bound on how fast the motor's torque less the propeller's falls, in N m for each rad/s."""
    rated_slope = engine.power / (engine.max_rpm * RADIANS_A_SECOND) ** 2
    return 6 * rated_slope + engine.electric.torque_constant**2 * engine.electric.conductance


def _rpm_step(engine: Engine) -> list[Tag]:
    (breakpoints, _, cp), law, slope = _tables(engine), engine.propeller, _steepest_torque_slope(engine)
    j, estimate, error, time = (f"{_OWN}/{name}" for name in ("next-j", "load-nm", "load-error-nm", "last-time-sec"))
    axial_speed = total(product(engine.axis.x, _MOTIONS[0]), product(engine.axis.z, _MOTIONS[2]))
    torque_per_cp = product(_DENSITY, _OMEGA, _OMEGA, engine.diameter**5 / math.tau**3)
    lookups = [j, f"{_OWN}/blade-angle"][: len(breakpoints)]
    step = operation("ifthen", operation("eq", "simulation/sim-time-sec", time), _TRIM_STEP_S, "simulation/dt")
    load = total(estimate, error)
    surplus = quotient(difference(_MOTOR_TORQUE, load), total(1.0, product(step, slope / law.inertia)))
    absorbed = quotient(product(f"{_OWN}/propeller-power-ftlbps", _FOOT_POUND), _OMEGA)
    functions = [
        comment(
            "The rest makes JSBSim's step of the rpm implicit, so that its trim converges. It leaves the steady rpm "
            "alone. Its table is a copy of C_POWER, which need only be close."
        ),
        function(_OMEGA, "Shaft speed", operation("max", product(_RPM, RADIANS_A_SECOND), _LEAST_OMEGA)),
        function(j, "Advance ratio", quotient(product(axial_speed, math.tau * FOOT / engine.diameter), _OMEGA)),
        function(estimate, "The propeller's torque", product(torque_per_cp, table(lookups, breakpoints, cp))),
        function("EnginePowerVC", "In hp", product(_OMEGA, 1 / _HORSEPOWER, total(load, surplus))),
        function(error, "What the copy missed", difference(absorbed, estimate), type="post"),
        function(time, "It stands still in a trim", "simulation/sim-time-sec", type="post"),
    ]
    if law.is_governed:
        gain = (slope + law.inertia / _TRIM_STEP_S) * RADIANS_A_SECOND
        asked = quotient(total(_MOTOR_TORQUE, product(gain, difference(_RPM, law.governor.rpm))), torque_per_cp)
        pitch = clipped(asked, breakpoints[1][0], breakpoints[1][-1])
        functions.append(
            function(f"{_OWN}/governor", "The CP that holds the rpm", pitch, type="post", copyto=lookups[1])
        )
    return functions


def propeller_reactions(engines: Sequence[Engine], centre: Tag) -> Tag:
    """The forces act at `centre`, which is the location of the centre of mass."""
    loads: list[list[Operand]] = [[] for _ in range(6)]
    for engine in (engine for engine in engines if engine.has_propeller):
        own, axis = f"propulsion/engine[{engine.number}]", np.array(engine.axis)
        driving = quotient(product(f"{own}/power-hp", _HORSEPOWER), f"{own}/omega-rad_sec")
        is_driving = product(f"{own}/set-running", operation("gt", f"{own}/propeller-rpm", 0.0))
        missed = product(is_driving, difference(f"{own}/motor-torque-nm", driving))
        reactions = np.append(np.zeros(3), -engine.rotation * axis / _FOOT_POUND).round(9)
        for terms, slopes, reaction in zip(loads, _edgewise_slopes(engine), reactions, strict=True):
            motion = total(*map(product, slopes, _MOTIONS))
            terms += [product("atmosphere/rho-slugs_ft3", f"{own}/propeller-rpm", motion), product(reaction, missed)]
    elements = []
    for place, terms in enumerate(loads):
        if (load := total(*terms)) != 0.0:
            kind, where = ("force", [centre]) if place < 3 else ("moment", [])
            value, direction = tag("function", operand(load)), triplet("direction", np.eye(3)[place % 3])
            elements.append(
                tag(kind, value, *where, direction, name=f"propeller-{kind}-{'xyz'[place % 3]}", frame="BODY")
            )
    summary = (
        "The propellers' normal force and P-factor, and any of the motors' torque that JSBSim leaves out in a trim."
    )
    return tag("external_reactions", comment(summary), *elements)


def _edgewise_slopes(engine: Engine) -> Floats:
    """(6, 6): force and moment by `_MOTIONS`, for unit density and rpm, in JSBSim's units."""
    law, axis, arm = engine.propeller, np.array(engine.axis), np.cross(engine.position, np.eye(3)).T
    edgewise = (np.eye(3) - np.outer(axis, axis)) @ np.hstack([FOOT * np.eye(3), -arm])
    force = -law.normal_force * edgewise
    moment = arm @ force - engine.rotation * law.p_factor * edgewise
    slopes = np.vstack([force / POUND_FORCE, moment / _FOOT_POUND]) * SLUG_PER_FT3
    return np.where(np.abs(slopes) > 1e-9 * np.abs(slopes).max(), slopes, 0.0)
