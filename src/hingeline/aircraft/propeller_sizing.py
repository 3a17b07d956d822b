"""Estimate what a propeller's table leaves out: its rpm, its blades' width and its pitch."""

import math
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.blade_element import Blades, blade_coefficients
from hingeline.aircraft.description import Description
from hingeline.aircraft.engines import Propeller
from hingeline.common.arrays import Floats
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY
from hingeline.physics.motors import FULL_CELL_VOLTAGE
from hingeline.physics.propeller import RADIANS_A_SECOND

BACK_EMF_SHARE = 0.88
"""Of an electric motor's voltage at full power. The rest is lost in its resistance."""

_PITCH_RATIOS = np.geomspace(0.25, 4.0, 32)
_MODEL_TO_FULL_SIZE_M, _USUAL_ACTIVITIES = (0.4, 1.2), (95.0, 80.0)  # one blade's, by the diameter
_MOST_ACTIVITY = 1200.0
_ACTIVITY_PER_CP = 2200.0  # of all the blades: a Cessna 172 has about 2,600 and a PC-12 about 2,000
_DESIGN_SPEED_SHARE = 0.77  # of the top speed: between the climb and the cruise
_FASTEST_TIP_M_S = 260.0
_USUAL_CP = 0.05
_FINE_STOP_RATIOS = 0.33, 0.68  # blade angles of 8° and 16°


class SizedPropeller(NamedTuple):
    power: float
    """At the shaft, in W."""
    rpm: float
    blades: Blades
    """At the pitch that absorbs that power at that rpm. A governor changes it."""
    diameter: float

    def coefficients(self, advance_ratios: Floats | float, blades: Blades | None = None) -> tuple[Floats, Floats]:
        return blade_coefficients(blades or self.blades, advance_ratios, self.diameter, self.rpm)

    @property
    def torque(self) -> float:
        return self.power / (self.rpm * RADIANS_A_SECOND)

    @property
    def rated_cp(self) -> float:
        return self.power / (SEA_LEVEL_DENSITY * (self.rpm / 60) ** 3 * self.diameter**5)

    def absorbing(self, cp: float, advance_ratio: float) -> float:
        """The pitch over diameter at which it absorbs that power."""
        absorbed = self.coefficients(advance_ratio, self.blades.set_to(_PITCH_RATIOS))[1]
        return float(np.interp(cp, np.maximum.accumulate(absorbed), _PITCH_RATIOS))


def is_governed(engine: Propeller) -> bool:
    return engine.constant_speed or (engine.motor == "turboprop" and not engine.coefficients)


def battery_cells(description: Description) -> int:
    """With no battery given, as many as suit the power: 4 for 700 W, and 47 for 100 kW."""
    if description.battery:
        return description.battery.cells
    engines = [e for e in description.engines if isinstance(e, Propeller) and e.motor == "electric"]
    power = sum(1e3 * (engine.power_kw or 0.0) * (1 + engine.mirrored) for engine in engines)
    return max(round(0.15 * math.sqrt(power)), 1) if engines else 0


def loaded_rpm(kv_rpm_v: float, cells: int) -> float:
    """An electric motor's, at full power on a full battery."""
    return BACK_EMF_SHARE * kv_rpm_v * FULL_CELL_VOLTAGE * cells


def _stated_rpm(engine: Propeller, cells: int) -> float:
    """0 if the file does not imply one."""
    return engine.max_rpm or loaded_rpm(engine.kv_rpm_v or 0.0, cells)


def shaft_power(engine: Propeller, cells: int) -> float:
    """In W. For a motor that is given by its Kv alone, it is what a usual propeller takes."""
    if engine.power_kw:
        return 1e3 * engine.power_kw
    return _USUAL_CP * SEA_LEVEL_DENSITY * (_stated_rpm(engine, cells) / 60) ** 3 * engine.diameter_m**5


def size_propeller(engine: Propeller, cells: int, top_speed: float) -> SizedPropeller:
    """A propeller absorbs an engine's power at its design speed, and an electric motor's at rest."""
    power, diameter, stated_rpm = shaft_power(engine, cells), engine.diameter_m, _stated_rpm(engine, cells)
    flight_speed = top_speed * (engine.follows_throttle is not False)
    speed = _DESIGN_SPEED_SHARE * flight_speed * (engine.motor != "electric")
    measured = Blades.measured(engine.blades, engine.blade) if engine.blade else None
    usual_activity = float(np.interp(diameter, _MODEL_TO_FULL_SIZE_M, _USUAL_ACTIVITIES))
    activity = measured.activity_factor if measured else engine.activity_factor or usual_activity
    rpm = stated_rpm or _usual_rpm(power, diameter, engine.blades * activity, flight_speed)
    sized = SizedPropeller(power, rpm, measured or Blades.usual(engine.blades, activity), diameter)
    is_fixed = not is_governed(engine) and (measured or engine.pitch_m or engine.coefficients)
    if not (is_fixed or measured or engine.activity_factor):
        needed = min(_ACTIVITY_PER_CP * sized.rated_cp, _MOST_ACTIVITY) / engine.blades
        sized = sized._replace(blades=Blades.usual(engine.blades, max(activity, needed)))
    if not is_fixed:
        pitch_ratio = sized.absorbing(sized.rated_cp, speed * 60 / (rpm * diameter))
        return sized._replace(blades=sized.blades.set_to(pitch_ratio))
    if not measured:
        pitch_ratio = (
            engine.pitch_m / diameter if engine.pitch_m else _pitch_of_table(sized, np.array(engine.coefficients))
        )
        sized = sized._replace(blades=sized.blades.set_to(pitch_ratio))
    return sized if stated_rpm else sized._replace(rpm=_absorbing_rpm(engine, sized, speed))


def fine_stop(engine: Propeller, sized: SizedPropeller) -> Blades:
    """A constant-speed propeller's finest pitch, at which full power reaches the governed rpm at rest."""
    if engine.pitch_m:
        return sized.blades.set_to(engine.pitch_m / sized.diameter)
    return sized.blades.set_to(np.clip(sized.absorbing(0.8 * sized.rated_cp, 0.0), *_FINE_STOP_RATIOS))


def _usual_rpm(power: float, diameter: float, activity: float, speed: float) -> float:
    """Where CP = 0.02 + 0.045 J for an activity of 180, which is near the best efficiency of NACA Report 640."""
    turning = np.geomspace(0.1, _FASTEST_TIP_M_S / math.pi, 200)  # nD
    cp = activity / 180 * (0.02 + 0.045 * np.maximum(speed / turning, 0.4))
    return 60 / diameter * float(np.interp(power, SEA_LEVEL_DENSITY * diameter**2 * cp * turning**3, turning))


def _absorbing_rpm(engine: Propeller, sized: SizedPropeller, speed: float) -> float:
    turning = sized.rpm / 60 * sized.diameter * np.geomspace(0.25, 4.0, 64)
    cp = measured_or_computed(engine, sized, speed / turning)[1]
    absorbed = np.maximum.accumulate(SEA_LEVEL_DENSITY * sized.diameter**2 * cp * turning**3)
    return 60 / sized.diameter * float(np.interp(sized.power, absorbed, turning))


def _pitch_of_table(sized: SizedPropeller, rows: Floats) -> float:
    """The pitch over diameter that comes nearest to the measured thrust, at the table's highest advance ratio."""
    advance_ratio, ct, _ = rows[rows[:, 0].argmax()]
    computed = sized.coefficients(advance_ratio, sized.blades.set_to(_PITCH_RATIOS))[0]
    return float(np.interp(ct, np.maximum.accumulate(computed), _PITCH_RATIOS))


def measured_or_computed(engine: Propeller, sized: SizedPropeller, advance_ratios: Floats) -> tuple[Floats, Floats]:
    """CT and CP. Beyond the ends of a measured table they go on as the blades' own do."""
    computed = sized.coefficients(advance_ratios)
    if not engine.coefficients:
        return computed
    rows = np.array(sorted(engine.coefficients))
    within = np.clip(advance_ratios, rows[0, 0], rows[-1, 0])
    ct, cp = (
        np.interp(within, rows[:, 0], column) + ours - at_end
        for column, ours, at_end in zip(rows.T[1:], computed, sized.coefficients(within), strict=True)
    )
    return ct, cp
