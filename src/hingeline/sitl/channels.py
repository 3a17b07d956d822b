"""The channel map: which control, part or engine each of ArduPilot's outputs moves, and over what range."""

from collections.abc import Iterator
from typing import NamedTuple

from hingeline.aircraft.output_channel import MOST_CHANNELS, OutputChannel
from hingeline.common.errors import HingelineError
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation, columns_named

STICK = ("roll", "pitch", "yaw")
_LEVERS = ("throttle", "flaps", "airbrake", "gear", "brake")
_USUAL = {1: "roll", 2: "pitch", 3: "throttle", 4: "yaw"}

LOW_US, CENTRE_US, HIGH_US = 1000, 1500, 2000
_SHORTEST_US, _LONGEST_US = 500, 2500  # an output that is switched off sends 0


class ServoOutput(NamedTuple):
    """One output, joined to a member of `controls`. A channel that drives a pair has one for each side."""

    channel: OutputChannel
    control: str
    column: int | None
    """Of a control that has one for each part or engine."""
    low: float
    centre: float
    high: float
    rest: float
    """Its value with no signal."""

    def value(self, pulse_us: int) -> float:
        if not _SHORTEST_US <= pulse_us <= _LONGEST_US:
            return self.rest
        share = (pulse_us - CENTRE_US) / (HIGH_US - CENTRE_US)
        if self.channel.reversed:
            share = -share
        end = self.high if share > 0.0 else self.low
        return self.centre + min(abs(share), 1.0) * (end - self.centre)


def servo_outputs(sim: Simulation) -> list[ServoOutput]:
    """The file's channels; then the stick and throttle on any of 1 to 4 that are free, and flaps on the next."""
    listed = sim.aircraft.description.channels or ()
    outputs: dict[tuple[str, int | None], ServoOutput] = {}
    taken: set[int] = set()
    for channel in listed:
        place = f"{sim.aircraft.name}, channel {channel.number}"
        if channel.number in taken:
            raise HingelineError(f"{place}: It is listed twice. Give each of [[channels]] its own number.")
        taken.add(channel.number)
        try:
            joined = list(_joined(sim, channel))
        except HingelineError as error:
            raise HingelineError(f"{place}: {error}") from None
        for output in joined:
            if (other := outputs.setdefault((output.control, output.column), output)) is not output:
                raise HingelineError(f"{place}: Channel {other.channel.number} drives that too. Remove one of them.")
    usual = dict(_USUAL)
    if any(part.is_flap for part in core_of(sim).airframe.parts):
        usual[min(set(range(5, MOST_CHANNELS + 1)) - taken, default=MOST_CHANNELS)] = "flaps"
    for number, control in usual.items():
        if number not in taken:
            outputs.setdefault((control, None), *_joined(sim, OutputChannel(number=number, drives=control)))
    return sorted(outputs.values(), key=lambda output: output.channel.number)


def _joined(sim: Simulation, channel: OutputChannel) -> Iterator[ServoOutput]:
    name, airframe = channel.drives, core_of(sim).airframe
    no_servo = HingelineError(f"{name!r} has no tilt servo. Give an engine tilt_limits_deg, or leave out tilts.")
    if (control := name.lower()) in (*STICK, *_LEVERS):
        if channel.tilts:
            raise no_servo
        low, high = -1.0 if control in STICK else 0.0, sim.max_throttle if control == "throttle" else 1.0
        yield ServoOutput(channel, control, None, low, (low + high) / 2, high, float(control == "gear"))
        return
    are_engines, columns = columns_named(sim.aircraft, name, (*STICK, *_LEVERS))
    for column in columns:
        if channel.tilts:
            if not (are_engines and (tilt := airframe.engines[column].tilt).rate):
                raise no_servo
            yield ServoOutput(
                channel, "engine_tilt", column, tilt.low, (tilt.low + tilt.high) / 2, tilt.high, tilt.rest
            )
        elif are_engines:
            yield ServoOutput(channel, "engine_throttle", column, 0.0, sim.max_throttle / 2, sim.max_throttle, 0.0)
        else:
            row = airframe.parts[column].mixing
            if row.spins:
                raise HingelineError(f"{name!r} only spins. Name its engine: {', '.join(sim.engine_names)}.")
            centre = row.neutral if row.low < row.neutral < row.high else (row.low + row.high) / 2
            yield ServoOutput(channel, "part_override", column, *map(float, (row.low, centre, row.high, row.neutral)))
