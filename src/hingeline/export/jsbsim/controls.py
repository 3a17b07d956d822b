"""JSBSim's <flight_control>: from its usual commands, through the mixing and the servos, to the tables' variables."""

import math
from collections.abc import Iterator, Mapping, Sequence

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.coefficients import CoefficientModel, DeflectionMix
from hingeline.dynamics.actuators import AIRBRAKE_TRAVEL_S, GEAR_TRAVEL_S
from hingeline.dynamics.airframe.deflections import control_parts, mean_of
from hingeline.dynamics.constants import Airframe, MovingPart
from hingeline.export.jsbsim.markup import (
    FOOT,
    Operand,
    Tag,
    clipped,
    comment,
    difference,
    fcs_function,
    operation,
    product,
    quotient,
    safe_names,
    tag,
    total,
)
from hingeline.rig.mixing import SLATS_START_ALPHA, Channels

# The sign of JSBSim's command for nose up, roll right and nose right.
_COMMANDS = {"pitch": ("elevator", -1.0), "roll": ("aileron", 1.0), "yaw": ("rudder", -1.0)}
_CHANNELS: Mapping[str, Operand] = {
    "one": 1.0,
    "pitch": "fcs/command/pitch",
    "roll": "fcs/command/roll",
    "yaw": "fcs/command/yaw",
    "flaps": "fcs/flap-cmd-norm",
    "airbrake": "fcs/speedbrake-cmd-norm",
    "gear": "gear/gear-cmd-norm",
    "slat_alpha": product(
        operation("max", difference("aero/alpha-rad", SLATS_START_ALPHA), 0.0), operation("not", "gear/wow")
    ),
    "yaw_left": operation("max", "-fcs/command/yaw", 0.0),
    "yaw_right": operation("max", "fcs/command/yaw", 0.0),
}
_PITCH_KINDS, _ROLL_KINDS = ("elevator", "stabilator", "elevon", "ruddervator"), ("aileron", "elevon")
# JSBSim's usual positions, by the kinds and the side of the parts that they show. Its rudder is positive to the left.
_POSITIONS = {
    "elevator": (_PITCH_KINDS, None, 1.0),
    "left-aileron": (_ROLL_KINDS, "left", 1.0),
    "right-aileron": (_ROLL_KINDS, "right", 1.0),
    "rudder": (("rudder",), None, -1.0),
    "flap": (("flap",), None, 1.0),
}


def deflection_properties(model: CoefficientModel) -> dict[str, str]:
    used = [name for name in model.deflections if name in model.variables]
    return {name: f"fcs/deflection/{safe}" for name, safe in zip(used, safe_names(used, "deflection"), strict=True)}


def actuator(name: str, source: str, *settings: Tag) -> Tag:
    return tag("actuator", tag("input", source), *settings, name=name)


def stick_channel() -> Tag:
    sticks = (
        fcs_function(
            f"fcs/stick/{axis}",
            clipped(product(sign, total(f"fcs/{surface}-cmd-norm", f"fcs/{axis}-trim-cmd-norm")), -1.0, 1.0),
        )
        for axis, (surface, sign) in _COMMANDS.items()
    )
    return tag("channel", comment("With trim. +1 is nose up, roll right and nose right."), *sticks, name="Stick")


def surface_channels(aircraft: Aircraft, airframe: Airframe, model: CoefficientModel) -> list[Tag]:
    safe = safe_names((part.name for part in aircraft.parts), "part")
    properties = {part.name: f"fcs/part/{name}" for part, name in zip(aircraft.parts, safe, strict=True)}
    controls = sorted({number for numbers in control_parts(aircraft).values() for number in numbers})
    servos = [each for n in controls for each in _mixing(airframe.parts[n], properties[aircraft.parts[n].name])]

    def value_of(mix: DeflectionMix) -> Operand:
        return total(mix.offset, *(product(weight, properties[part]) for part, weight in mix.weights.items()))

    sums = [fcs_function(own, value_of(model.deflections[name])) for name, own in deflection_properties(model).items()]
    positions = []
    for name, (kinds, side, sign) in _POSITIONS.items():
        if shown := [n for n in controls if (part := aircraft.parts[n]).kind in kinds and side in (None, part.side)]:
            positions.append(fcs_function(f"fcs/{name}-pos-rad", product(sign, value_of(mean_of(aircraft, shown)))))
    return [
        tag(
            "channel",
            comment("Each part's command, and its servo. A hinged part's are in radians."),
            *servos,
            name="Mixing",
        ),
        tag("channel", comment("What the aerodynamics read, in radians."), *sums, name="Deflections"),
        tag("channel", comment("JSBSim's usual positions. They are only for display."), *positions, name="Positions"),
    ]


def _mixing(part: MovingPart, name: str) -> Iterator[Tag]:
    row, servo = part.mixing, part.servo
    slots = (row.first, row.first_weight), (row.second, row.second_weight)
    share = total(*(product(weight, _CHANNELS.get(Channels._fields[channel], 0.0)) for channel, weight in slots))
    throw: Operand = row.throw_up
    if share != 0.0 and not math.isclose(row.throw_up, row.throw_down):
        throw = operation("ifthen", operation("gt", share, 0.0), row.throw_up, row.throw_down)
    limits = tag("clipto", tag("min", row.low), tag("max", row.high))
    yield fcs_function(f"{name}-cmd", total(row.neutral, product(share, throw)), limits)
    lag = [tag("lag", 1 / servo.lag)] if servo.lag else []
    delay = [tag("delay", servo.delay, type="time")] if servo.delay else []
    yield actuator(name, f"{name}-cmd", *lag, tag("rate_limit", row.rate), *delay)


def gear_channel(airframe: Airframe) -> Tag:
    components: list[Tag] = [
        actuator("fcs/speedbrake-pos-norm", "fcs/speedbrake-cmd-norm", tag("rate_limit", 1 / AIRBRAKE_TRAVEL_S))
    ]
    if airframe.gear_retracts:
        components.append(actuator("gear/gear-pos-norm", "gear/gear-cmd-norm", tag("rate_limit", 1 / GEAR_TRAVEL_S)))
    if braked := [wheel for wheel in airframe.contacts if wheel.brake_friction]:
        components.append(
            comment("The friction at full brake. A contact's static_friction is then only its side grip.")
        )
    for wheel in braked:
        friction = wheel.rolling_friction + wheel.brake_friction
        components.append(fcs_function(f"gear/unit[{wheel.number}]/static_friction_coeff", friction))
    return tag("channel", *components, *_steering(airframe), name="Airbrake and gear")


def _steering(airframe: Airframe) -> Sequence[Tag]:
    steered = [wheel for wheel in airframe.contacts if wheel.steering]
    asked = operation("ifthen", operation("nq", "fcs/steer-cmd-norm", 0.0), "fcs/steer-cmd-norm", "fcs/stick/yaw")
    fade = total(1.0, operation("pow", product("velocities/vg-fps", 2 * FOOT / airframe.stall_speed), 2.0))
    angles = [
        fcs_function(
            f"fcs/steer-pos-deg[{wheel.number}]",
            operation("todegrees", operation("atan", product(wheel.steering, "fcs/steering"))),
        )
        for wheel in steered
    ]
    reason = comment("The pedals steer, unless fcs/steer-cmd-norm is set. Steering fades as the speed rises.")
    return angles and [reason, fcs_function("fcs/steering", quotient(asked, fade)), *angles]
