"""The built-in control laws as tables of gains, measured from the laws themselves. Their limiters are left out."""

from dataclasses import replace
from types import SimpleNamespace
from typing import cast

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.fcs import FULLY_GEARED_PULL
from hingeline.dynamics.mach import schedule_derivatives
from hingeline.dynamics.models.composed import ComposedPhysics
from hingeline.dynamics.models.jet import JetPhysics
from hingeline.dynamics.state import Craft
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
    table,
    tag,
    total,
)
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY, STANDARD_GRAVITY, atmosphere
from hingeline.physics.vectors import Mat3, Vec3

SWITCH = "fcs/control-law-on"
_AXES = "roll", "pitch", "yaw"
_ALTITUDES_FT = np.array([0.0, 10e3, 20e3, 30e3, 40e3, 55e3])
_MACH_NUMBERS = np.arange(41) / 20
_SPEEDS, _SMALL = 24, 1e-3
_SCHEDULE, _NEUTRAL = ("velocities/ve-fps", "position/h-sl-ft"), "fcs/zero-lift-pitch"
_LEVEL = Mat3(Vec3(1.0, 0.0, 0.0), Vec3(0.0, 1.0, 0.0), Vec3(0.0, 0.0, 1.0))


def control_law_channel(physics: ComposedPhysics, airframe: Airframe) -> Tag:
    """From `fcs/stick/` to `fcs/command/`."""
    if not (isinstance(physics, JetPhysics) or (physics.augmentation and airframe.is_unstable)):
        direct = (fcs_function(f"fcs/command/{axis}", f"fcs/stick/{axis}") for axis in _AXES)
        return tag("channel", comment("There is none: the stick moves the surfaces."), *direct, name="Control law")
    physics = replace(physics, limiter=False) if isinstance(physics, JetPhysics) else physics
    airframe = airframe._replace(is_departure_prone=False)
    speeds = np.geomspace(0.5 * airframe.stall_speed, 1.4 * airframe.top_speed, _SPEEDS)
    breakpoints = [speeds / FOOT, _ALTITUDES_FT]

    def commands(inputs: dict[str, float]) -> Floats:
        return np.array([[_commands(physics, airframe, v, h * FOOT, inputs) for h in _ALTITUDES_FT] for v in speeds])

    def scheduled(values: Floats) -> Operand:
        is_constant = np.ptp(values) < 1e-9
        return round(float(values[0, 0]), 9) if is_constant else table(_SCHEDULE, breakpoints, values.round(9))

    neutral, terms = commands({}), {axis: list[Operand]() for axis in _AXES}
    terms["pitch"] += [_NEUTRAL, scheduled(neutral[..., 1])]
    for axis, name, size, signal in _signals(airframe):
        gains = (commands({name: size}) - neutral)[..., _AXES.index(axis)] / size
        gain = scheduled(gains)
        if name == "pitch" and isinstance(gain, Tag):
            # It falls as 1/V², and the phugoid depends closely on that slope, so the table is of the gain times V².
            squared = product(_SCHEDULE[0], _SCHEDULE[0])
            gain = operation("min", quotient(scheduled(gains * breakpoints[0][:, None] ** 2), squared), 1.0)
            if isinstance(physics, JetPhysics) and physics.stiffening and not airframe.is_agile:
                geared = operation("min", product(size / FULLY_GEARED_PULL, signal), 1.0)  # as in `schedule_gearing`
                gain = quotient(1.0, total(1.0, product(geared, difference(quotient(1.0, gain), 1.0))))
        terms[axis].append(product(signal, gain))
    laws = (
        fcs_function(
            f"fcs/command/{axis}", operation("ifthen", SWITCH, clipped(total(*own), -1.0, 1.0), f"fcs/stick/{axis}")
        )
        for axis, own in terms.items()
    )
    neutrals = [_craft_at(airframe, mach).air.derivatives.zero_lift_pitch for mach in _MACH_NUMBERS]
    return tag(
        "channel",
        comment("The pitch command for no lift. The stick is geared about it."),
        fcs_function(_NEUTRAL, table(["velocities/mach"], [_MACH_NUMBERS], neutrals)),
        comment(f"Gearing, dampers and added stability: each term is a signal times its gain. {SWITCH} = 0 has none."),
        *laws,
        name="Control law",
    )


def _signals(airframe: Airframe) -> list[tuple[str, str, float, Operand]]:
    """The axis that each acts on, its name in `_commands`, the size at which its gain is measured, and its value."""
    p, q, r = (f"velocities/{axis}-rad_sec" for axis in "pqr")
    gravity = product(
        STANDARD_GRAVITY / FOOT, operation("sin", "attitude/phi-rad"), operation("cos", "attitude/theta-rad")
    )
    forward = operation("max", "velocities/u-aero-fps", 0.5 * airframe.stall_speed / FOOT)
    coordinated_r = quotient(total(gravity, product(p, "velocities/w-aero-fps")), forward)
    pull = difference("fcs/stick/pitch", _NEUTRAL)
    flying = operation("gt", "velocities/u-aero-fps", 0.5 * airframe.stall_speed / FOOT)
    return [
        ("roll", "roll", 1.0, "fcs/stick/roll"),
        ("roll", "p", _SMALL, p),
        ("pitch", "pitch", 1.0, operation("max", pull, 0.0)),
        ("pitch", "pitch", -1.0, operation("min", pull, 0.0)),
        ("pitch", "alpha", _SMALL, product("aero/alpha-rad", flying)),
        ("pitch", "q", _SMALL, q),
        ("yaw", "yaw", _SMALL, "fcs/stick/yaw"),
        ("yaw", "beta", _SMALL, product("aero/beta-rad", flying)),
        ("yaw", "r", _SMALL, difference(r, coordinated_r)),
    ]


def _craft_at(airframe: Airframe, mach: float) -> Craft:
    """A stand-in for the step's view of an aircraft, with only what the laws read."""
    air, state = SimpleNamespace(mach=mach, ned_from_body=_LEVEL), SimpleNamespace(on_ground=False)
    world = SimpleNamespace(gravity=STANDARD_GRAVITY)
    craft = cast(
        Craft, SimpleNamespace(airframe=airframe, air=air, command=SimpleNamespace(), state=state, world=world)
    )
    schedule_derivatives(craft)
    return craft


def _commands(
    physics: ComposedPhysics, airframe: Airframe, equivalent_speed: float, altitude: float, inputs: dict[str, float]
) -> Vec3:
    """The roll, pitch and yaw commands with the wings level. Pitch is measured from that for no lift, in and out."""
    roll, pitch, yaw, alpha, beta, p, q, r = (inputs.get(name, 0.0) for name in (*_AXES, "alpha", "beta", *"pqr"))
    ambient = atmosphere(altitude, 0.0)
    speed = equivalent_speed * (SEA_LEVEL_DENSITY / ambient.density) ** 0.5
    craft = _craft_at(airframe, speed / ambient.sound_speed)
    air, command, neutral = craft.air, craft.command, craft.air.derivatives.zero_lift_pitch
    air.speed, air.density, air.dynamic_pressure = speed, ambient.density, 0.5 * ambient.density * speed**2
    air.velocity_body, air.vane_alpha = Vec3(1.0, beta, alpha) * speed, alpha
    craft.state.rates_body = Vec3(p, q, r)
    command.roll, command.pitch, command.yaw = roll, neutral + pitch, yaw
    physics.control_law(craft, 0.0)
    return Vec3(command.roll, command.pitch - neutral, command.yaw)
