"""An engine's constants. Its laws are in propeller.py, motors.py and turbine.py.

`spool` is the throttle setting that an engine has reached: 0 at idle, 1 at full dry power, and 1.1 at full reheat.
"""

from typing import NamedTuple

from hingeline.physics.motors import CombustionMotor, ElectricMotor
from hingeline.physics.propeller import PropellerLaw
from hingeline.physics.vectors import Vec3


class TiltServo(NamedTuple):
    """It swings the thrust line nose up about the body's y axis. With no `rate` there is none."""

    rate: float = 0.0
    low: float = 0.0
    high: float = 0.0
    rest: float = 0.0
    """Where it stands with no command."""


class Engine(NamedTuple):
    """One engine's constants. Those that its kind lacks are unused."""

    number: int
    position: Vec3
    """Of the hub or the nozzle, in body axes from the centre of mass."""
    axis: Vec3
    """The unit vector of the thrust, in body axes."""
    left_share: float
    right_share: float
    """Its weight in the mean throttle and rpm that drive each side's levers, nozzles and propellers."""
    static_thrust: float
    """At sea level and full dry power, in N. A propeller's is a rough figure, for the simple flight models."""
    idle_rpm: float
    max_rpm: float
    power: float
    """Shaft power, in W."""
    diameter: float
    disc_area: float
    has_propeller: bool
    propeller: PropellerLaw
    rotation: float
    """1 for clockwise as seen from behind, -1 for anticlockwise, and 0 for a jet."""
    tilt: TiltServo
    throttle_share: float
    """1 if the pilot's throttle drives it, and 0 for a lift rotor."""
    lag_share: float
    """Its motor's time constant over the flight model's `spool_time`."""
    is_electric: bool
    electric: ElectricMotor
    combustion: CombustionMotor
    reheat_thrust: float
    """Static, at sea level, in N. With no reheat it equals `static_thrust`."""
    bypass_ratio: float
    fuel_per_impulse: float
    """A jet's static, dry fuel consumption, in kg/(N s)."""
    pitch_nozzle: int
    yaw_nozzle: int
    """Indices in `Airframe.deflections` of the nozzle's angles, down and to the right; -1 for none."""
