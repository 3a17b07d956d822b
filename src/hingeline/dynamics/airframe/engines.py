"""Converts the description's propellers and jets to `Engine` constants."""

import math

from hingeline.aircraft.aircraft import BODY_FROM_DRAWING, Aircraft, body_point
from hingeline.aircraft.description import Description
from hingeline.aircraft.engines import Jet, Propeller, rotation_sense, thrust_line
from hingeline.aircraft.propeller_sizing import battery_cells, shaft_power, size_propeller
from hingeline.dynamics.airframe.motors import combustion_motor, electric_motor
from hingeline.dynamics.airframe.panels import deflection_of
from hingeline.dynamics.airframe.propellers import INSTALLED_EFFICIENCY, propeller_law
from hingeline.dynamics.constants import PartDeflection, to_vec3
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY
from hingeline.physics.motors import CombustionMotor, ElectricMotor
from hingeline.physics.propeller import PropellerLaw
from hingeline.physics.propulsion import Engine, TiltServo
from hingeline.physics.vectors import Vec3

# Static CT/CP, which is T n D / P.
# Fixed-pitch propellers have 1.1 to 1.4, coarse to fine; a governor's finer pitch unstalls the blades.
_FIXED_PITCH_THRUST, _CONSTANT_SPEED_THRUST = 1.2, 1.8
_FASTEST_TIP_M_S, _USUAL_RPM = 270.0, 2700.0
_JET_EQUIVALENT_SPEED_M_S = 110.0  # power over thrust
_JET_IDLE_RPM, _JET_MAX_RPM = 6_500.0, 10_000.0
_IDLE_SHARES = {"piston": 800 / 2700, "turboprop": 0.45}
_LAG_SHARES = {"piston": 1.0, "turboprop": 2.5, "electric": 0.05}
_TILT_RATE_DEG_S = 90.0


def placed_engines(description: Description) -> list[tuple[str, Propeller | Jet, float]]:
    """Each engine's name, description, and the sign of its distance to the right."""
    return [
        (engine.name + suffix, engine, sign)
        for engine in description.engines
        for suffix, sign in ((("_left", -1.0), ("_right", 1.0)) if engine.mirrored else (("", 1.0),))
    ]


def _follows_throttle(engine: Propeller | Jet) -> bool:
    return isinstance(engine, Jet) or engine.follows_throttle is not False


def estimate_top_speed(description: Description, drag_area: float) -> float:
    """Where thrust at sea level meets the drag at zero lift; 0 for a glider."""
    engines, cells = [e for _, e, _ in placed_engines(description) if _follows_throttle(e)], battery_cells(description)
    power = sum(
        shaft_power(e, cells) * (e.efficiency or INSTALLED_EFFICIENCY) for e in engines if isinstance(e, Propeller)
    )
    thrust = sum(e.thrust_n for e in engines if isinstance(e, Jet))
    drag_factor = 0.5 * SEA_LEVEL_DENSITY * max(drag_area, 1e-9)
    return float(min(max(0.93 * (power / drag_factor) ** (1 / 3), math.sqrt(0.7 * thrust / drag_factor)), 300.0))


def build_engines(aircraft: Aircraft, top_speed: float, deflections: list[PartDeflection]) -> list[Engine]:
    """Adds the deflections of vectoring nozzles to the list."""
    description = aircraft.description
    placed = placed_engines(description)
    unplaced = {
        engine.name: _jet(engine) if isinstance(engine, Jet) else _propeller(aircraft, engine, top_speed, len(placed))
        for engine in description.engines
    }
    rights = [sign * engine.position_m[1] for _, engine, sign in placed]
    driven = [_follows_throttle(engine) for _, engine, _ in placed]
    driven = driven if any(driven) else [True] * len(placed)
    on_left, on_right = ([side * right > 1e-6 and driven[n] for n, right in enumerate(rights)] for side in (-1, 1))
    on_left, on_right = (side if any(side) else driven for side in (on_left, on_right))
    engines = []
    for number, ((_, engine, sign), right) in enumerate(zip(placed, rights, strict=True)):
        side = "centre" if abs(right) < 1e-6 else "left" if right < 0 else "right"
        engines.append(
            unplaced[engine.name]._replace(
                number=number,
                position=to_vec3(body_point(description, (engine.position_m[0], right, engine.position_m[2]))),
                axis=to_vec3(BODY_FROM_DRAWING @ thrust_line(engine, sign)),
                left_share=on_left[number] / sum(on_left),
                right_share=on_right[number] / sum(on_right),
                rotation=0.0 if isinstance(engine, Jet) else rotation_sense(engine, sign),
                pitch_nozzle=_nozzle(aircraft, "nozzle_pitch", side, deflections),
                yaw_nozzle=_nozzle(aircraft, "nozzle_yaw", side, deflections),
            )
        )
    return engines


def _unplaced(diameter: float, static_thrust: float, power: float) -> Engine:
    """A jet with no reheat, at the centre of mass."""
    return Engine(
        number=0,
        position=Vec3(0.0, 0.0, 0.0),
        axis=Vec3(1.0, 0.0, 0.0),
        left_share=1.0,
        right_share=1.0,
        static_thrust=static_thrust,
        idle_rpm=_JET_IDLE_RPM,
        max_rpm=_JET_MAX_RPM,
        power=power,
        diameter=diameter,
        disc_area=math.pi / 4 * diameter**2,
        has_propeller=False,
        propeller=PropellerLaw(),
        rotation=0.0,
        tilt=TiltServo(),
        throttle_share=1.0,
        lag_share=1.0,
        is_electric=False,
        electric=ElectricMotor(),
        combustion=CombustionMotor(),
        reheat_thrust=static_thrust,
        bypass_ratio=0.0,
        fuel_per_impulse=0.0,
        pitch_nozzle=-1,
        yaw_nozzle=-1,
    )


def _jet(jet: Jet) -> Engine:
    usual_kg_n_h = 0.03 + 0.056 * math.exp(-0.35 * jet.bypass_ratio)  # an F100 burns 0.075, and a CF6 0.038
    return _unplaced(jet.diameter_m, jet.thrust_n, jet.thrust_n * _JET_EQUIVALENT_SPEED_M_S)._replace(
        reheat_thrust=jet.reheat_thrust_n or jet.thrust_n,
        bypass_ratio=jet.bypass_ratio,
        fuel_per_impulse=(jet.fuel_kg_n_h or usual_kg_n_h) / 3600.0,
    )


def _propeller(aircraft: Aircraft, engine: Propeller, top_speed: float, engine_count: int) -> Engine:
    cells, factor = battery_cells(aircraft.description), aircraft.fit.propeller_efficiency
    sized, is_electric = size_propeller(engine, cells, top_speed), engine.motor == "electric"
    law = propeller_law(engine, sized, factor, engine_count == 1)
    idle_rpm = 0.0
    if not is_electric:
        usual_idle_rpm = _IDLE_SHARES[engine.motor] * sized.rpm
        idle_rpm = min(usual_idle_rpm if engine.idle_rpm is None else engine.idle_rpm, 0.8 * sized.rpm)
    static_thrust = _rough_static_thrust(engine, sized.power, sized.rpm if is_electric else engine.max_rpm, factor)
    return _unplaced(engine.diameter_m, static_thrust, sized.power)._replace(
        idle_rpm=idle_rpm,
        max_rpm=sized.rpm,
        has_propeller=True,
        propeller=law,
        tilt=_tilt_servo(engine),
        throttle_share=float(_follows_throttle(engine)),
        lag_share=_LAG_SHARES[engine.motor],
        is_electric=is_electric,
        electric=electric_motor(engine, sized, cells) if is_electric else ElectricMotor(),
        combustion=CombustionMotor() if is_electric else combustion_motor(engine, sized, law, idle_rpm),
    )


def _rough_static_thrust(engine: Propeller, power: float, rpm: float | None, thrust_factor: float) -> float:
    """Momentum theory's, or the blades' limit if that is less."""
    tip_speed = min(math.pi * engine.diameter_m * (rpm or _USUAL_RPM) / 60, _FASTEST_TIP_M_S)
    ratio = _CONSTANT_SPEED_THRUST if engine.constant_speed or engine.motor != "piston" else _FIXED_PITCH_THRUST
    useful_power = min((engine.efficiency or INSTALLED_EFFICIENCY) * thrust_factor, 1.0) * power
    ideal = (SEA_LEVEL_DENSITY * math.pi / 2 * (engine.diameter_m * useful_power) ** 2) ** (1 / 3)
    return float(min(ratio * power * math.pi / tip_speed, ideal))


def _tilt_servo(engine: Propeller) -> TiltServo:
    rest = engine.tilt_deg
    if not engine.tilt_limits_deg:
        return TiltServo(0.0, *[math.radians(rest)] * 3)
    return TiltServo(*map(math.radians, (engine.tilt_rate_deg_s or _TILT_RATE_DEG_S, *engine.tilt_limits_deg, rest)))


def _nozzle(aircraft: Aircraft, kind: str, side: str, deflections: list[PartDeflection]) -> int:
    for number, part in enumerate(aircraft.parts):
        if part.kind == kind and part.side in (side, "centre"):
            deflections.append(deflection_of(part, number))
            return len(deflections) - 1
    return -1
