"""Converts the description's propellers and jets to `Engine` constants."""

import math

from msgspec.structs import replace

from hingeline.aircraft.aircraft import Aircraft, body_point
from hingeline.aircraft.description import Description
from hingeline.aircraft.engines import Jet, Propeller
from hingeline.dynamics.airframe.panels import deflection_of
from hingeline.dynamics.constants import PartDeflection, to_vec3
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY
from hingeline.physics.propulsion import Engine
from hingeline.physics.vectors import Vec3

# Static CT/CP, which is T n D / P.
# Fixed-pitch propellers have 1.1 to 1.4, coarse to fine; a governor's finer pitch unstalls the blades.
_FIXED_PITCH_THRUST, _CONSTANT_SPEED_THRUST = 1.2, 1.8
_FASTEST_TIP_M_S = 270.0
_FIXED_PITCH_STATIC_RPM = 0.88
# Twins, turboprops and big pistons glide with their blades turned nearly edge on to the air.
_COARSENS_FROM_KW, _COARSE_PITCH_DRAG = 300.0, 0.25
_JET_EQUIVALENT_SPEED_M_S = 110.0  # power over thrust, for the propeller that stands in for a jet


def placed_engines(description: Description) -> list[tuple[str, Propeller | Jet, float]]:
    """Each engine's name, description, and the sign of its distance to the right."""
    return [
        (engine.name + suffix, engine, sign)
        for engine in description.engines
        for suffix, sign in ((("_left", -1.0), ("_right", 1.0)) if engine.mirrored else (("", 1.0),))
    ]


def estimate_top_speed(description: Description, drag_area: float) -> float:
    """Where thrust at sea level meets the drag at zero lift; 0 for a glider."""
    engines = [engine for _, engine, _ in placed_engines(description)]
    power = sum(1e3 * (e.power_kw or 1.0) * (e.efficiency or 0.82) for e in engines if isinstance(e, Propeller))
    thrust = sum(e.thrust_n for e in engines if isinstance(e, Jet))
    drag_factor = 0.5 * SEA_LEVEL_DENSITY * max(drag_area, 1e-9)
    return float(min(max(0.93 * (power / drag_factor) ** (1 / 3), math.sqrt(0.7 * thrust / drag_factor)), 300.0))


def build_engines(aircraft: Aircraft, top_speed: float, deflections: list[PartDeflection]) -> list[Engine]:
    """Adds the deflections of vectoring nozzles to the list."""
    placed = placed_engines(aircraft.description)
    rights = [sign * engine.position_m[1] for _, engine, sign in placed]
    on_left, on_right = ([side * right > 1e-6 for right in rights] for side in (-1, 1))
    on_left, on_right = (side if any(side) else [True] * len(placed) for side in (on_left, on_right))
    engines = []
    for number, ((_, engine, _), right) in enumerate(zip(placed, rights, strict=True)):
        propeller = engine if isinstance(engine, Propeller) else _equivalent_propeller(engine)
        propeller = replace(
            propeller,
            power_kw=propeller.power_kw or 1.0,
            max_rpm=propeller.max_rpm or 2700.0,
            idle_rpm=800.0 if propeller.idle_rpm is None else propeller.idle_rpm,
            efficiency=min((propeller.efficiency or 0.82) * aircraft.fit.propeller_efficiency, 1.0),
        )
        power, disc_area = 1e3 * propeller.power_kw, math.pi / 4 * propeller.diameter_m**2
        tip_speed = min(math.pi * propeller.diameter_m * propeller.max_rpm / 60, _FASTEST_TIP_M_S)
        ratio = _CONSTANT_SPEED_THRUST if propeller.constant_speed else _FIXED_PITCH_THRUST
        blade_stall_thrust = ratio * power * math.pi / tip_speed
        ideal_thrust = (2 * SEA_LEVEL_DENSITY * disc_area * (propeller.efficiency * power) ** 2) ** (1 / 3)
        jet = engine if isinstance(engine, Jet) else None
        static_thrust = jet.thrust_n if jet else min(blade_stall_thrust, ideal_thrust)
        tilt, side = math.radians(engine.tilt_deg), "centre" if abs(right) < 1e-6 else "left" if right < 0 else "right"
        coarsens = propeller.constant_speed and (len(placed) > 1 or propeller.power_kw > _COARSENS_FROM_KW)
        engines.append(
            Engine(
                number=number,
                position=to_vec3(body_point(aircraft.description, (engine.position_m[0], right, engine.position_m[2]))),
                axis=Vec3(math.cos(tilt), 0.0, -math.sin(tilt)),
                left_share=on_left[number] / sum(on_left),
                right_share=on_right[number] / sum(on_right),
                static_thrust=static_thrust,
                idle_rpm=min(propeller.idle_rpm, 0.8 * propeller.max_rpm),
                max_rpm=propeller.max_rpm,
                power=power,
                efficiency=propeller.efficiency,
                diameter=propeller.diameter_m,
                disc_area=disc_area,
                has_propeller=not jet,
                blade_stall_thrust=static_thrust if jet else blade_stall_thrust,
                static_rpm_share=1.6 if propeller.constant_speed else _FIXED_PITCH_STATIC_RPM,
                design_speed=top_speed,
                rpm_limit_share=1.0 if propeller.constant_speed else 1.15,
                stopped_drag_share=_COARSE_PITCH_DRAG if coarsens else 1.0,
                rotation=0.0 if jet else 1.0 if propeller.rotation == "clockwise" else -1.0,
                reheat_thrust=jet.reheat_thrust_n or static_thrust if jet else static_thrust,
                bypass_ratio=jet.bypass_ratio if jet else 10.0,
                pitch_nozzle=_nozzle(aircraft, "nozzle_pitch", side, deflections),
                yaw_nozzle=_nozzle(aircraft, "nozzle_yaw", side, deflections),
            )
        )
    return engines


def _equivalent_propeller(jet: Jet) -> Propeller:
    """What stands in for a jet under a propeller's flight model. Its rpm is a turbine's."""
    return Propeller(
        name=jet.name,
        position_m=jet.position_m,
        diameter_m=3 * jet.diameter_m,
        power_kw=jet.thrust_n * _JET_EQUIVALENT_SPEED_M_S / 1e3,
        max_rpm=10_000.0,
        idle_rpm=6_500.0,
        constant_speed=True,
    )


def _nozzle(aircraft: Aircraft, kind: str, side: str, deflections: list[PartDeflection]) -> int:
    for number, part in enumerate(aircraft.parts):
        if part.kind == kind and part.side in (side, "centre"):
            deflections.append(deflection_of(part, number))
            return len(deflections) - 1
    return -1
