"""The deflections that a `CoefficientModel`'s terms read, as sums of an aircraft's parts."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from msgspec import structs

from hingeline.aircraft.aircraft import Aircraft, part_name, sides_of
from hingeline.aircraft.coefficients import CoefficientModel, DeflectionMix, body_coefficients
from hingeline.aircraft.written_terms import DEFLECTION_KINDS
from hingeline.common.arrays import Floats
from hingeline.dynamics.airframe.panels import deflection_of
from hingeline.dynamics.constants import MovingPart
from hingeline.rig.mixing import Inputs, channels_from, mixed

# The stick's axis, the moment about it among the body coefficients, and the stick's sign for a positive deflection,
# as in the report.
_STICKS = {"aileron": ("roll", 3, 1.0), "elevator": ("pitch", 4, -1.0), "rudder": ("yaw", 5, 1.0)}


def mixed_values(parts: Sequence[MovingPart], inputs: Inputs) -> Floats:
    """(count, parts): where the mixing sends each part, for inputs that may be arrays."""
    channels, count = channels_from(inputs), np.broadcast(*inputs).size
    rows = (part.mixing for part in parts)
    values = [np.broadcast_to(mixed(row, channels[row.first], channels[row.second]), count) for row in rows]
    return np.reshape(values, (-1, count)).T.copy()


def mix_of(aircraft: Aircraft, shares: Mapping[int, float]) -> DeflectionMix:
    """A sum of parts' angles, from each one's share by its number."""
    angles = {number: deflection_of(aircraft.parts[number], number) for number in shares}
    weights = {number: float(shares[number] * angle.radians_per_value) for number, angle in angles.items()}
    offset = -sum(weights[number] * angle.zero for number, angle in angles.items())
    return DeflectionMix({aircraft.parts[number].name: weight for number, weight in weights.items()}, float(offset))


def mean_of(aircraft: Aircraft, numbers: Iterable[int]) -> DeflectionMix:
    distinct = list(dict.fromkeys(numbers))
    return mix_of(aircraft, {number: 1.0 / len(distinct) for number in distinct})


def weights_of(aircraft: Aircraft, mix: DeflectionMix) -> Floats:
    return np.array([mix.weights.get(part.name, 0.0) for part in aircraft.parts])


def deflections_at(aircraft: Aircraft, mixes: Mapping[str, DeflectionMix], part_values: Floats) -> dict[str, Floats]:
    return {name: part_values @ weights_of(aircraft, mix) + mix.offset for name, mix in mixes.items()}


def control_parts(aircraft: Aircraft) -> dict[str, list[int]]:
    """The numbers of each control's parts, left before right."""
    numbers = {part.name: number for number, part in enumerate(aircraft.parts)}
    return {
        control.name: list(dict.fromkeys(numbers[part_name(surface, control, side)] for side in sides_of(surface)))
        for surface in aircraft.description.surfaces
        for control in surface.controls
    }


def with_named_deflections(
    model: CoefficientModel, aircraft: Aircraft, parts: Sequence[MovingPart]
) -> CoefficientModel:
    """Defines those that a file may name: each part, each control, and the keys of `DEFLECTION_KINDS`.

    Books differ over the signs of the first three of those. Each takes the one that gives the stick its usual effect.
    """
    controls = control_parts(aircraft)
    moving = list(dict.fromkeys(number for numbers in controls.values() for number in numbers))
    mixes = {aircraft.parts[number].name: mean_of(aircraft, [number]) for number in moving}
    mixes |= {name: mean_of(aircraft, numbers) for name, numbers in controls.items()}
    for name, groups in DEFLECTION_KINDS.items():
        of_kinds = ([number for number in moving if aircraft.parts[number].kind in kinds] for kinds in groups)
        numbers = next(filter(None, of_kinds), [])
        mixes[name] = mean_of(aircraft, numbers)
        if name in _STICKS:
            axis, moment, sign = _STICKS[name]
            before, after = body_coefficients(model, {"alpha": 0.05, name: [-0.05, 0.05]})[:, moment]
            throws = np.diff(mixed_values(parts, Inputs(**{axis: np.array([-0.1, 0.1])})), axis=0)[0]  # type: ignore[arg-type]
            senses = np.sign(throws * weights_of(aircraft, mixes[name])) * (np.sign(after - before) or sign)
            mixes[name] = mix_of(aircraft, {number: senses[number] / len(numbers) for number in numbers})
    return structs.replace(model, deflections={name: mix for name, mix in mixes.items() if name in model.variables})
