"""`sim.controls`, `sim.state` and `sim.external`: the arrays that users read and write, and the checks on them."""

from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hingeline.common.arrays import Ints
from hingeline.common.devices import array_module, to_cpu, to_device_of
from hingeline.common.errors import HingelineError

NAN_MEANS_UNSET = ("engine_throttle", "engine_tilt", "part_override")
POSITIVE_SCALES = ("mass_scale", "inertia_scale")
_LARGEST_FLOAT32 = np.finfo(np.float32).max.item()
_Scalar = TypeVar("_Scalar", bound=np.generic)


class _Member(Generic[_Scalar]):
    """Tells a type checker that a member reads as an array, and may be assigned anything that fills one."""

    if TYPE_CHECKING:

        def __get__(self, arrays: object, owner: type | None = None) -> NDArray[_Scalar]: ...

        def __set__(self, arrays: object, value: ArrayLike) -> None: ...


FloatArray = _Member[np.float64]
BoolArray = _Member[np.bool_]
IntArray = _Member[np.int64]


class LiveArrays:
    """Named arrays, aircraft first, that the simulation reads and writes in place. Assigning to one fills it.

    Each may also be indexed by its name, which is the typed way to a variant's own: `sim.controls["release"]`.
    """

    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        vars(self).update(arrays)

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in vars(self):
            raise KeyError(self._unknown(name))
        array: NDArray[Any] = vars(self)[name]
        return array

    def __setitem__(self, name: str, value: ArrayLike) -> None:
        self._fill(name, self[name], value)

    if not TYPE_CHECKING:  # a type checker would take these to allow any member

        def __getattr__(self, name):
            raise AttributeError(self._unknown(name))

        def __setattr__(self, name, value):
            self._fill(name, getattr(self, name), value)

    def _unknown(self, name: str) -> str:
        close = "".join(f"Did you mean '{match}'? " for match in get_close_matches(str(name), vars(self), n=1))
        return f"There is no {name!r}. {close}A reading would be sim.instruments.{name}."

    def _fill(self, name: str, array: NDArray[Any], value: Any) -> None:
        if array.ndim == 2 and name.endswith(("_ned", "_body")) and np.isscalar(value) and value != 0:
            raise HingelineError(f"{name} is a vector. Give its three parts, such as (0, 5, 0).")
        if type(value) not in (float, int, bool) or not abs(value) < _LARGEST_FLOAT32:
            value = checked_numbers(name, value, array.shape, allow_nan=name in NAN_MEANS_UNSET)
            if array.dtype == np.float32 and (np.abs(value) > _LARGEST_FLOAT32).any():
                raise HingelineError(f"{name} is too large for float32, which ends at {_LARGEST_FLOAT32:.1e}.")
            value = to_device_of(array, value)
        if name in POSITIVE_SCALES:
            check_positive_scale(name, value)
        array[...] = value

    def __repr__(self) -> str:
        return f"<live arrays: {', '.join(vars(self))}>"


class ControlArrays(LiveArrays):
    """`sim.controls`: the pilot's inputs."""

    pitch: FloatArray
    """From -1 to 1; 1 is stick back."""
    roll: FloatArray
    """From -1 to 1; 1 is stick right."""
    yaw: FloatArray
    """From -1 to 1; 1 is right pedal. It also steers the wheels."""
    throttle: FloatArray
    """From 0 to `max_throttle`: 1 is full power, and 1.1 full reheat."""
    flaps: FloatArray
    """From 0 to 1."""
    airbrake: FloatArray
    """From 0 to 1."""
    gear: FloatArray
    """From 0 to 1; 1 is down."""
    brake: FloatArray
    """From 0 to 1."""
    brake_left: FloatArray
    """From 0 to 1. A wheel takes the greater of `brake` and its own side's."""
    brake_right: FloatArray
    """From 0 to 1."""
    trim: FloatArray
    """Pitch trim, from -1 to 1. A trim moves the stick's centre and leaves its stops."""
    roll_trim: FloatArray
    """From -1 to 1."""
    yaw_trim: FloatArray
    """From -1 to 1."""
    occupied: BoolArray
    """Whether a pilot is aboard. If not, the stick centres and the throttle closes."""
    ignition: FloatArray
    """(count, engines): 0 or 1."""
    engine_throttle: FloatArray
    """(count, engines): replaces the lever. NaN is no override."""
    engine_tilt: FloatArray
    """(count, engines): where a tilt servo is to point the thrust line, in radians nose up. NaN is `tilt_deg`."""
    part_override: FloatArray
    """(count, parts): replaces the mixing. NaN is no override."""


class StateArrays(LiveArrays):
    """`sim.state`. In a float32 simulation all floats but `position_ned` and `time` are float32."""

    position_ned: FloatArray
    """(count, 3): of the centre of mass, in m."""
    velocity_ned: FloatArray
    """(count, 3): over the ground, in m/s."""
    attitude: FloatArray
    """(count, 4): a quaternion (w, x, y, z) that takes body axes to north-east-down."""
    rates_body: FloatArray
    """(count, 3): p, q and r, in rad/s."""
    time: FloatArray
    """Seconds since its reset."""
    active: BoolArray
    """An aircraft for which it is false is not stepped."""
    health: FloatArray
    """From 1 down to 0."""
    destroyed: BoolArray
    """Set it to stop the engines."""
    crashed: BoolArray
    """A crashed aircraft stays where it hit."""
    crash_cause: IntArray
    """A `CrashCause`."""
    guard_trips: IntArray
    """How often its state was not finite, or passed the flight model's `max_speed` or `max_rate`."""
    trim_failed: BoolArray
    """Its reset found no steady flight."""
    part_values: FloatArray
    """(count, parts): radians, metres, or 0 to 1 along a clip."""
    stick_pitch: FloatArray
    """The control after its rate limit."""
    stick_roll: FloatArray
    """The control after its rate limit."""
    stick_yaw: FloatArray
    """The control after its rate limit."""
    throttle: FloatArray
    """The control after its rate limit."""
    gear_extension: FloatArray
    """From 0 to 1; 1 is down."""
    airbrake_extension: FloatArray
    """From 0 to 1."""
    spool: FloatArray
    """(count, engines): 0 at idle, 1 at full power, and above 1 in reheat."""
    rpm: FloatArray
    """(count, engines)"""
    thrust: FloatArray
    """(count, engines): in N."""
    thrust_tilt: FloatArray
    """(count, engines): where each tilt servo has reached, in radians."""
    fuel: FloatArray
    """The share of `fuel_kg` that is left. At 0 the engines that burn it stop."""
    fuel_flow: FloatArray
    """In kg/s, for all the engines."""
    charge: FloatArray
    """The share of the battery's capacity that is left. At 0 the electric motors stop."""
    voltage: FloatArray
    """The battery's under its load, in V."""
    current: FloatArray
    """From the battery, in A."""
    mass_ratio: FloatArray
    """The mass in the last step over the described mass, for `mass_scale` and the fuel that is gone."""
    force_body: FloatArray
    """(count, 3): the last step's total in N, gravity aside."""
    moment_body: FloatArray
    """(count, 3): the last step's total, in N m."""
    wind_ned: FloatArray
    """(count, 3): the wind that the last step met."""
    ground_altitude: FloatArray
    """Of the ground under it, in m."""
    stalled: BoolArray
    """Over a tenth of the wing's area has stalled."""
    on_ground: BoolArray
    """A wheel or the airframe touches the ground."""
    touchdown_sink: FloatArray
    """The rate of descent at its last touchdown, in m/s: the hardest impact among bounces less than 3 s apart."""
    launch_remaining: FloatArray
    """1 while it waits in a launcher, falling to 0 at its release."""
    # The step's own working state.
    slipstream: FloatArray
    servo_commands: FloatArray
    alpha_rate: FloatArray
    rolling_speed: FloatArray
    bounce_time_left: FloatArray
    tyre_stretch_along: FloatArray
    tyre_stretch_across: FloatArray
    gust_phases: FloatArray
    turbulence_first: FloatArray
    turbulence_second: FloatArray
    noise_counter: FloatArray


class ExternalArrays(LiveArrays):
    """`sim.external`: what a game or an experiment does to each aircraft. It stays until it is changed."""

    force_body: FloatArray
    """(count, 3): in N, at the centre of mass."""
    force_ned: FloatArray
    """(count, 3): in N, at the centre of mass."""
    moment_body: FloatArray
    """(count, 3): in N m."""
    wind_ned: FloatArray
    """(count, 3): added to the world's wind, at every height."""
    ground_point_ned: FloatArray
    """(count, 3): a point of the ground plane, which is used where the world has no terrain."""
    ground_normal_ned: FloatArray
    """(count, 3): that plane's upward normal."""
    mass_scale: FloatArray
    """Multiplies the mass and the inertia."""
    thrust_scale: FloatArray
    """Multiplies each engine's thrust."""
    lift_scale: FloatArray
    """Multiplies the aerodynamic force across the airflow."""
    drag_scale: FloatArray
    """Multiplies the aerodynamic force along the airflow."""
    control_scale: FloatArray
    """Multiplies each surface's deflection, as the air meets it."""
    inertia_scale: FloatArray
    """Multiplies the inertia alone."""
    centre_of_mass_shift_body: FloatArray
    """(count, 3): in m, from the centre of mass as described."""


def check_positive_scale(name: str, value: Any) -> None:
    if np.any(value <= 0):
        what = name.removesuffix("_scale")
        raise HingelineError(f"{name} multiplies the aircraft's {what}, so it must be above 0. 1 changes nothing.")


def checked_numbers(name: str, value: Any, shape: tuple[int, ...], allow_nan: bool = False) -> NDArray[Any]:
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise HingelineError(f"{name} has masked values. Fill them first, with the array's filled().")
    try:
        numbers: NDArray[Any] = array_module(value).asarray(value)
        if numbers.shape != shape:
            numbers = np.broadcast_to(numbers, shape)
    except ValueError:
        raise HingelineError(f"{name} needs one value for all aircraft, or an array of shape {shape}.") from None
    if numbers.dtype.kind not in "biuf":
        raise HingelineError(f"{name} must be a number or an array of numbers, not {value!r}.")
    bad = np.isinf(numbers) if allow_nan else ~np.isfinite(numbers)
    if bad.any():
        raise HingelineError(f"{name} must be finite, but is {numbers[bad][0]} for aircraft {np.argwhere(bad)[0][0]}.")
    return numbers


def per_aircraft(
    name: str, value: Any, each: tuple[int, ...], which: Ints, count: int, allow_nan: bool = False
) -> NDArray[Any]:
    """A value may be one for all, one for each aircraft in the simulation, or one for each of those chosen."""
    value = to_cpu(value)
    if (value if isinstance(value, np.ndarray) else np.asarray(value, object)).shape == (len(which), *each):
        return checked_numbers(name, value, (len(which), *each), allow_nan)
    return checked_numbers(name, value, (count, *each), allow_nan)[which]
