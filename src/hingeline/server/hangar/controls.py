"""The hangar's sliders, and the inputs that they give a rig."""

from collections.abc import Mapping

import numpy as np

from hingeline.rig.inputs import RANGES, changed
from hingeline.rig.mixing import Inputs
from hingeline.rig.rig import Rig
from hingeline.server.hangar.protocol import ControlInfo

_RANGES = {
    **{name: RANGES[name] for name in ("pitch", "roll", "yaw", "throttle", "flaps", "airbrake", "gear")},
    "alpha_deg": (-10.0, 30.0),
    "wheels": (0.0, 1.0),
}
_AT_REST = dict.fromkeys(_RANGES, 0.0) | {"gear": 1.0}
_SPIN_RAD_S = 8.0  # slow enough to see which way a propeller or a wheel turns


def rig_inputs(rig: Rig, controls: Mapping[str, float]) -> dict[str, float]:
    inputs = {name: min(max(controls.get(name, _AT_REST[name]), low), high) for name, (low, high) in _RANGES.items()}
    wheel_radius = max((part.radius for part in rig.parts), default=0.0)
    inputs["rolling_speed"] = inputs.pop("wheels") * _SPIN_RAD_S * wheel_radius
    return inputs | {"spin": inputs["throttle"] * _SPIN_RAD_S}


def describe_controls(rig: Rig) -> tuple[ControlInfo, ...]:
    def targets(controls: Mapping[str, float]) -> list[float]:
        return [order.target_si for order in rig.drives.orders(changed(Inputs(), rig_inputs(rig, controls)))]

    at_rest = targets({})
    return tuple(
        ControlInfo(
            name=name,
            min=ends[0],
            max=ends[1],
            rest=_AT_REST[name],
            moves_parts=not all(np.allclose(targets({name: end}), at_rest) for end in ends),
        )
        for name, ends in _RANGES.items()
    )
