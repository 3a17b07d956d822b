"""The pilot's inputs as a user gives them, and as a simulation holds them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from hingeline.common.errors import HingelineError, suggestion
from hingeline.rig.mixing import FULL_REHEAT, Inputs

_ANY = (-math.inf, math.inf)
RANGES = {
    **dict.fromkeys(["pitch", "roll", "yaw"], (-1.0, 1.0)),
    **dict.fromkeys(["throttle", "throttle_left", "throttle_right"], (0.0, FULL_REHEAT)),
    **dict.fromkeys(["flaps", "airbrake", "gear"], (0.0, 1.0)),
    **dict.fromkeys(["alpha", "alpha_deg", "spin", "spin_left", "spin_right", "rolling_speed"], _ANY),
}


def changed(inputs: Inputs, given: Mapping[str, float]) -> Inputs:
    return inputs._replace(**checked_inputs(given))


def checked_inputs(given: Mapping[str, float]) -> dict[str, float]:
    """Each is held to its range. `throttle` and `spin` set both sides, unless a side is given too."""
    values = {name: _checked(name, value) for name, value in given.items()}
    for shared in ("throttle", "spin"):
        if shared in values:
            values = dict.fromkeys([f"{shared}_left", f"{shared}_right"], values.pop(shared)) | values
    if "alpha_deg" in values:
        values["alpha"] = math.radians(values.pop("alpha_deg"))
    return values


def simulated_inputs(simulation: Any) -> Inputs:
    """Floats for one aircraft, so that a drive may branch on them, and arrays for more."""
    controls, state = simulation.controls, simulation.state
    values = {name: getattr(controls, name) for name in ("pitch", "roll", "yaw", "flaps", "airbrake", "gear")}
    values |= {"alpha": simulation.instruments.alpha, "rolling_speed": state.rolling_speed}
    engines = simulation.aircraft.description.engines
    rights = np.array([way * each.position_m[1] for each in engines for way in ((-1, 1) if each.mirrored else (1,))])
    throttles = np.where(np.isnan(controls.engine_throttle), controls.throttle[:, None], controls.engine_throttle)
    for side, on_side in (("left", rights < -1e-6), ("right", rights > 1e-6)):
        own = np.flatnonzero(on_side if on_side.any() else ~on_side)
        values[f"throttle_{side}"] = throttles[:, own].mean(axis=1) if len(own) else controls.throttle
        values[f"spin_{side}"] = state.rpm[:, own].sum(axis=1) * (math.tau / 60.0 / max(len(own), 1))
    held: dict[str, Any] = {name: np.clip(np.nan_to_num(value), *RANGES[name]) for name, value in values.items()}
    return Inputs(**{name: value.item() if simulation.count == 1 else value for name, value in held.items()})


def finite(what: str, value: float) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise HingelineError(f"{what} is {value!r}. Give it a finite number.")
    return number


def _checked(name: str, value: float) -> float:
    if name not in RANGES:
        raise HingelineError(f"There is no control named {name!r}. {suggestion(name, RANGES)}")
    low, high = RANGES[name]
    return min(max(finite(f"The control {name}", value), low), high)
