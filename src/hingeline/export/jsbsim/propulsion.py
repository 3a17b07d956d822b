"""JSBSim's <propulsion>: the engines' files and places, the tanks, and the throttles."""

import math
from collections.abc import Callable

import numpy as np

from hingeline.aircraft.description import Description
from hingeline.aircraft.engines import Jet
from hingeline.dynamics.airframe.engines import placed_engines
from hingeline.dynamics.constants import Airframe
from hingeline.export.jsbsim.controls import actuator
from hingeline.export.jsbsim.markup import (
    POUND,
    Operand,
    Tag,
    clipped,
    comment,
    difference,
    fcs_function,
    function,
    operation,
    product,
    safe_names,
    table,
    tag,
    total,
)
from hingeline.export.jsbsim.propellers import motor_file, propeller_file
from hingeline.physics.atmosphere import SEA_LEVEL_PRESSURE, SEA_LEVEL_TEMPERATURE, STANDARD_GRAVITY
from hingeline.physics.propulsion import Engine
from hingeline.physics.turbine import REHEAT_TRAVEL, jet_fuel_flow, jet_thrust
from hingeline.physics.vectors import Vec3

LIFT_THROTTLE = "fcs/lift-throttle-cmd-norm[{}]"
_MACH_NUMBERS = np.concatenate([[0.0, 0.02, 0.05], np.arange(1, 27) / 10])
_RANKINES = np.array([390.0, 420.0, 450.0, 475.0, 500.0, 518.67, 550.0, 580.0])
_ENDLESS_TANK_SHARE = 1e-3  # of the mass
_TYPICAL_MACH = 0.5


def tank_masses(airframe: Airframe) -> dict[str, float]:
    """JSBSim stops an engine that has no fuel, so those that burn none here share a small tank that is kept full."""
    fuel_mass = airframe.stores.fuel_mass
    is_endless = any(engine.is_electric or not fuel_mass for engine in airframe.engines)
    masses = {"fuel": fuel_mass, "endless": _ENDLESS_TANK_SHARE * (airframe.mass - fuel_mass) * is_endless}
    return {name: mass for name, mass in masses.items() if mass}


def propulsion(
    description: Description, airframe: Airframe, name: str, location: Callable[[Vec3], Tag]
) -> tuple[Tag, dict[str, Tag]]:
    """With the files of the engine folder, by their stems. A mirrored pair shares its files."""
    tanks, files, elements = tank_masses(airframe), dict[str, Tag](), []
    names = [engine.name for engine in description.engines]
    stems = {given: f"{name}-{safe}" for given, safe in zip(names, safe_names(names, "engine"), strict=True)}
    electric_motors = sum(engine.is_electric for engine in airframe.engines)
    for engine, (_, described, _) in zip(airframe.engines, placed_engines(description), strict=True):
        stem, (x, y, z) = stems[described.name], engine.axis
        angles = {"roll": 0.0, "pitch": math.atan2(-z, math.hypot(x, y)), "yaw": math.atan2(y, x)}
        orient = tag("orient", *(tag(axis, math.degrees(angle)) for axis, angle in angles.items()), unit="DEG")
        if isinstance(described, Jet):
            thruster, sense = f"{stem}-nozzle", []
            files |= {stem: _turbine_file(engine, described.name), thruster: tag("direct", name=described.name)}
        else:
            thruster, sense = f"{stem}-propeller", [tag("sense", engine.rotation)]
            files[stem] = motor_file(engine, described.name, airframe.stores, electric_motors)
            files[thruster] = propeller_file(engine, described.name, described.blades)
        feed = tag("feed", len(tanks) - 1 if engine.is_electric else 0)
        placed = tag("thruster", location(engine.position), orient, *sense, file=thruster)
        elements.append(tag("engine", feed, placed, file=stem))
    for kind, mass in tanks.items():
        if kind == "endless":
            elements.append(comment("JSBSim's engines need a tank. The Engines channel keeps this one full."))
        sizes = (tag(size, mass, unit="KG") for size in ("capacity", "contents"))
        elements.append(tag("tank", location(Vec3(0.0, 0.0, 0.0)), *sizes, type="FUEL"))
    return tag("propulsion", *elements), files


def engine_channel(airframe: Airframe, spool_time: float) -> Tag:
    components = []
    for engine in airframe.engines:
        lever = ("fcs/throttle-cmd-norm[{}]" if engine.throttle_share else LIFT_THROTTLE).format(engine.number)
        position = f"fcs/throttle-pos-norm[{engine.number}]"
        if engine.has_propeller:
            lag = [tag("lag", 1 / (spool_time * engine.lag_share))] if spool_time else []
            components.append(actuator(position, lever, *lag, tag("clipto", tag("min", 0.0), tag("max", 1.0))))
        else:
            reason = "JSBSim's thrust goes with the square of this. Above 1 is reheat, if there is any."
            components += [comment(reason), fcs_function(position, _turbine_throttle(lever, airframe.max_throttle))]
        if engine.is_electric:
            components.append(fcs_function(f"propulsion/engine[{engine.number}]/set-running", 1.0))
    if "endless" in (tanks := tank_masses(airframe)):
        components.append(fcs_function(f"propulsion/tank[{len(tanks) - 1}]/contents-lbs", tanks["endless"] / POUND))
    return tag("channel", *components, name="Engines")


def _turbine_throttle(lever: str, max_throttle: float) -> Operand:
    spool = product(lever, max_throttle)
    reheat = clipped(product(difference(spool, 1.0), 1 / REHEAT_TRAVEL), 0.0, 1.0) if max_throttle > 1.0 else 0.0
    return total(operation("sqrt", clipped(spool, 0.0, 1.0)), reheat)


def _turbine_file(engine: Engine, name: str) -> Tag:
    """JSBSim's dry thrust is idle + MilThrust (milthrust - idle), which depends on pressure in both its factors."""
    thrust = np.vectorize(lambda spool, mach, kelvin: jet_thrust(engine, spool, mach, SEA_LEVEL_PRESSURE, kelvin))

    def lapse(spool: float, rated: float) -> Operand:
        shares = thrust(spool, _MACH_NUMBERS[:, None], _RANKINES / 1.8) / rated
        return product(
            "atmosphere/delta", table(["velocities/mach", "atmosphere/T-R"], [_MACH_NUMBERS, _RANKINES], shares)
        )

    def consumption(spool: float) -> float:
        """In pounds an hour for each pound of thrust."""
        flow = jet_fuel_flow(engine, engine.static_thrust, spool, _TYPICAL_MACH, 0.0, SEA_LEVEL_TEMPERATURE)
        return flow / engine.static_thrust * STANDARD_GRAVITY * 3600

    idle, dry, full_reheat = "propulsion/engine[#]/IdleThrust", "propulsion/engine[#]/dry-thrust", 1.0 + REHEAT_TRAVEL
    settings, functions = [], []
    if engine.reheat_thrust > engine.static_thrust:
        settings = [
            tag("maxthrust", engine.reheat_thrust, unit="N"),
            tag("atsfc", consumption(full_reheat)),
            tag("augmented", 1),
            tag("augmethod", 2),
        ]
        functions = [function("AugThrust", "Full reheat, over maxthrust", lapse(full_reheat, engine.reheat_thrust))]
    return tag(
        "turbine_engine",
        tag("milthrust", engine.static_thrust, unit="N"),
        tag("bypassratio", engine.bypass_ratio),
        tag("tsfc", consumption(1.0)),
        *settings,
        function("IdleThrust", "At idle, over milthrust", lapse(0.0, engine.static_thrust)),
        function(dry, "At full dry power, over milthrust", lapse(1.0, engine.static_thrust)),
        function("MilThrust", "In JSBSim's form", operation("quotient", difference(dry, idle), difference(1.0, idle))),
        *functions,
        name=name,
    )
