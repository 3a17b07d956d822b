"""The pilot's inputs as a user gives them."""

import math
from collections.abc import Mapping

from hingeline.errors import HingelineError, suggestion
from hingeline.rig.mixing import FULL_REHEAT, Inputs

_ANY = (-math.inf, math.inf)
RANGES = {
    **dict.fromkeys(["pitch", "roll", "yaw"], (-1.0, 1.0)),
    **dict.fromkeys(["throttle", "throttle_left", "throttle_right"], (0.0, FULL_REHEAT)),
    **dict.fromkeys(["flaps", "airbrake", "gear"], (0.0, 1.0)),
    **dict.fromkeys(["alpha", "alpha_deg", "spin", "spin_left", "spin_right", "rolling_speed"], _ANY),
}


def changed(inputs: Inputs, given: Mapping[str, float]) -> Inputs:
    """Each is held to its range. `throttle` and `spin` set both sides, unless a side is given too."""
    values = {name: _checked(name, value) for name, value in given.items()}
    for shared in ("throttle", "spin"):
        if shared in values:
            values = dict.fromkeys([f"{shared}_left", f"{shared}_right"], values.pop(shared)) | values
    if "alpha_deg" in values:
        values["alpha"] = math.radians(values.pop("alpha_deg"))
    return inputs._replace(**values)


def _checked(name: str, value: float) -> float:
    if name not in RANGES:
        raise HingelineError(f"There is no control named {name!r}. {suggestion(name, RANGES)}")
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise HingelineError(f"The control {name} is {value!r}. Give it a finite number.")
    low, high = RANGES[name]
    return min(max(number, low), high)
