"""The .parm file that sets ArduPlane up for one aircraft, and the command that starts it."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hingeline.common.errors import HingelineError
from hingeline.common.files import OutputFormat
from hingeline.dynamics.airframe.deflections import mixed_values
from hingeline.dynamics.constants import Airframe
from hingeline.rig.mixing import Inputs
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation
from hingeline.sitl.bridge import LOOPBACK
from hingeline.sitl.channels import CENTRE_US, HIGH_US, LOW_US, STICK, ServoOutput
from hingeline.sitl.gains import Parameters, wing_borne_parameters
from hingeline.sitl.hover import hover_parameters, quad_motors
from hingeline.sitl.packets import ARDUPILOT_PORT, RANGEFINDER_REACH

# An edit to a value does not show in the layout, so only a file that is known by its digest is replaced.
PARAMETER_FILE = OutputFormat("ArduPilot's parameters", lambda _: False)

_HOME = "-35.363261,149.16523,0,0"  # ArduPilot's usual field, but at our runway's altitude and heading

# Values of SERVOn_FUNCTION.
_FUNCTIONS = {"roll": 4, "pitch": 19, "yaw": 21, "flaps": 3, "airbrake": 110, "gear": 29, "throttle": 70}
_MIXED_FUNCTIONS = {("roll", False): 77, ("roll", True): 78, ("yaw", True): 79, ("yaw", False): 80}
"""Elevons and V-tails, by the axis besides pitch, and whether it moves the surface the way that pitch does."""
_FIRST_MOTOR, _MOTOR_TILT, _LEFT_THROTTLE, _RIGHT_THROTTLE = 33, 41, 73, 74


class ParameterFile(NamedTuple):
    text: str
    notes: list[str]


def parameter_file(sim: Simulation, outputs: Sequence[ServoOutput]) -> ParameterFile:
    model, rate_hz, notes = core_of(sim).compiled, round(1 / sim.dt), []
    groups, stick = wing_borne_parameters(model)
    motors = quad_motors(model.airframe)
    rotors = {engine.number for engine in model.airframe.engines if not engine.throttle_share}
    if idle := rotors - {output.column for output in outputs if output.control == "engine_throttle"}:
        names = ", ".join(sim.engine_names[number] for number in sorted(idle))
        notes.append(f"These lift rotors have no channel, so they will not turn: {names}. Add them to [[channels]].")
    elif motors:
        groups["Hover"] = hover_parameters(model, motors, rate_hz)
    elif rotors:
        notes.append("The lift rotors are no X or H quad. Give their channels a function, and set Q_ENABLE yourself.")
    groups = {"Sensors": _sensors(sim, rate_hz), "Outputs": _outputs(model.airframe, outputs, stick, motors), **groups}
    lines = ["# First parameters for ArduPlane's SITL, from Hingeline. They are not for a real aircraft."]
    for heading, parameters in groups.items():
        lines += ["", f"# {heading}", *(f"{name:<17}{value + 0:.5g}" for name, value in parameters.items())]
    return ParameterFile("\n".join(lines) + "\n", notes)


def start_command(parameters: Path, port: int) -> str:
    words = ["arduplane", "--model", f"JSON:{LOOPBACK}", f"--home={_HOME}", "--defaults", str(parameters.resolve())]
    return shlex.join(words if port == ARDUPILOT_PORT else [*words, "--sim-port-out", str(port)])


def _sensors(sim: Simulation, rate_hz: int) -> Parameters:
    parameters: Parameters = {
        "SIM_RATE_HZ": rate_hz,
        "TERRAIN_ENABLE": 0,
        "ARSPD_TYPE": 100,
        "ARSPD_USE": 1,
        "ARSPD_SKIP_CAL": 1,  # it would take the wind at the start for its zero
        "ARSPD_OFFSET": 0.001,
        "RNGFND1_TYPE": 100,
        "RNGFND1_MIN": 0,
        "RNGFND1_MAX": RANGEFINDER_REACH,
        "RNGFND_LANDING": 1,
        "INS_GYR_CAL": 0,
    }
    for sensor in ("INS_ACC", "INS_ACC2"):  # it will not arm until they look calibrated
        parameters |= {f"{sensor}OFFS_{axis}": 0.001 for axis in "XYZ"}
        parameters |= {f"{sensor}SCAL_{axis}": 1.001 for axis in "XYZ"}
    if battery := sim.aircraft.description.battery:
        parameters |= {"BATT_MONITOR": 4, "BATT_CAPACITY": round(1000 * (battery.capacity_ah or 0.0))}
    return parameters


def _outputs(
    airframe: Airframe, outputs: Sequence[ServoOutput], stick: dict[str, float], motors: list[int]
) -> Parameters:
    parameters: Parameters = {"SERVO_32_ENABLE": 1} if any(each.channel.number > 16 for each in outputs) else {}
    for channel in dict.fromkeys(output.channel for output in outputs):
        sides = [output for output in outputs if output.channel == channel]
        uses = {_function(airframe, output, motors, len(sides) > 1) for output in sides}
        if channel.function is not None:
            uses = {(channel.function, False)}
        elif len(uses) > 1:
            remedy = "Give each side a channel of its own, or give this one a function."
            raise HingelineError(f"Channel {channel.number} drives both of {channel.drives!r}, which differ. {remedy}")
        (function, is_opposed), control = uses.pop(), sides[0].control
        share = -1.0 if control.endswith("throttle") else float(np.clip(stick.get(control, 0.0), -0.5, 0.5))
        values = {
            "FUNCTION": function,
            "MIN": LOW_US,
            "TRIM": round(CENTRE_US + (HIGH_US - CENTRE_US) * (-share if channel.reversed else share)),
            "MAX": HIGH_US,
            "REVERSED": int(channel.function is None and is_opposed != channel.reversed),
        }
        parameters |= {f"SERVO{channel.number}_{name}": value for name, value in values.items()}
    return parameters


def _function(airframe: Airframe, output: ServoOutput, motors: list[int], is_paired: bool) -> tuple[int, bool]:
    """ArduPilot's function for an output, or 0; and whether a positive demand must shorten its pulse."""
    if output.column is None:
        return _FUNCTIONS.get(output.control, 0), False
    if output.control == "engine_tilt":
        return _MOTOR_TILT, True
    if output.control == "engine_throttle":
        engine = airframe.engines[output.column]
        if not engine.throttle_share:
            return _FIRST_MOTOR + motors.index(output.column) if motors else 0, False
        if is_paired or abs(engine.position.y) < 0.5 * engine.diameter:
            return _FUNCTIONS["throttle"], False
        return _RIGHT_THROTTLE if engine.position.y > 0.0 else _LEFT_THROTTLE, False
    rest = mixed_values(airframe.parts, Inputs())[0, output.column]
    moves = {
        control: bool(change < 0.0)
        for control in ("pitch", *STICK, "flaps", "airbrake")
        if (change := mixed_values(airframe.parts, Inputs(**{control: 0.5}))[0, output.column] - rest)
    }
    for other in ("roll", "yaw"):
        if "pitch" in moves and other in moves:
            return _MIXED_FUNCTIONS[other, moves[other] == moves["pitch"]], moves["pitch"]
    return next(((_FUNCTIONS[control], is_opposed) for control, is_opposed in moves.items()), (0, False))
