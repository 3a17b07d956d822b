"""hingeline run: fly without a window, and write the flight as CSV."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer

from hingeline.cli import options
from hingeline.cli.options import Start, check_ending
from hingeline.cli.physics import PhysicsOption, SetOption, physics_options
from hingeline.cli.terminal import progress_range, short_stage, signals_as_interrupt
from hingeline.common.errors import HingelineError
from hingeline.common.files import check_output
from hingeline.common.text import say

if TYPE_CHECKING:
    from hingeline.autopilot.autopilot import Autopilot
    from hingeline.estimate.options import ModelKeywords
    from hingeline.record.inputs import TimedInputs
    from hingeline.simulation.simulation import Simulation


_LEAST_STEPS_A_SECOND, _MAX_SUMMARY_STRIDE = 120, 12


@options.with_model_flags
def run(
    source: options.AircraftArgument,
    seconds: Annotated[float, typer.Option(metavar="S", help="How long to fly.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.csv", help="The flight's log.")],
    rate: Annotated[float, typer.Option(metavar="HZ", help="The log's rows a second.")] = 10.0,
    start: Annotated[Start | None, typer.Option(help="By default the runway, unless there is an altitude.")] = None,
    altitude: Annotated[float | None, typer.Option(metavar="M", help="Where a start in the air is.")] = None,
    airspeed: Annotated[float | None, typer.Option(metavar="M_S", help="The true airspeed to fly at.")] = None,
    hold_altitude: Annotated[float | None, typer.Option(metavar="M", help="From the runway, 300.")] = None,
    hold_heading: Annotated[float | None, typer.Option(metavar="DEG", help="By default, north.")] = None,
    inputs: Annotated[Path | None, typer.Option(metavar="IN.csv", help="Fly these timed controls instead.")] = None,
    interpolate: Annotated[bool, typer.Option("--interpolate", help="Ramp from each input to the next.")] = False,
    record: options.Record = None,
    physics: PhysicsOption = None,
    settings: SetOption = None,
    allow_outside: options.AllowOutside = False,
    force: options.Force = False,
    **model_options: "Unpack[ModelKeywords]",
) -> None:
    """Fly under the autopilot or by timed controls, with no window, and write the flight as CSV."""
    options.require("--seconds", seconds, 0.01, 1e6)
    options.require("--rate", rate, 0.01, 1_000)
    options.require("--altitude", altitude, 1, 80_000)
    options.require("--airspeed", airspeed, 0.1, 1_000)
    options.require("--hold-altitude", hold_altitude, 1, 80_000)
    options.require("--hold-heading", hold_heading, -360, 360)
    if start == Start.runway and altitude is not None:
        raise HingelineError("--altitude is for --start air. To climb from the runway, use --hold-altitude.")
    if interpolate and inputs is None:
        raise HingelineError("--interpolate is for timed controls. Give them with --inputs IN.csv.")

    from hingeline.record.inputs import read_inputs

    chosen = physics_options(physics, settings)
    timed = read_inputs(inputs, chosen.model.axes if isinstance(chosen.model, type) else ()) if inputs else None
    aircraft = options.load_unfitted(source, allow_outside, model_options)
    sources = [*aircraft.sources, *chosen.sources, *filter(None, [inputs])]
    _check_outputs(output, record, sources, force)
    aircraft, model = options.ready_to_fly(aircraft, chosen)
    for note in aircraft.notes:
        say(note)
    if start == Start.runway and not aircraft.description.can_take_off:
        raise HingelineError(f"{source} has no engine to take off with. Use --start air.")
    in_air = start == Start.air or altitude is not None or not aircraft.description.can_take_off

    from hingeline.record.flight_log import flight_log
    from hingeline.record.identification import AccelerationProbe
    from hingeline.record.recorder import Recorder
    from hingeline.record.scripted_run import HoldTargets, RunSummary
    from hingeline.scene.sampler import sample_aircraft
    from hingeline.simulation.simulation import Simulation

    if timed and timed.first_s >= seconds:
        say(f"The first control is at {timed.first_s:g} s, which is after this run has ended.")
    if timed and airspeed is not None and not in_air and (hold_altitude is None or "throttle" in timed.controls):
        raise HingelineError("With these timed controls, --airspeed is only for a start in the air. Add --start air.")
    steps_a_row = math.ceil(_LEAST_STEPS_A_SECOND / rate - 1e-9)  # so that every row falls on a step
    with _stoppable(output), ExitStack() as files:
        with short_stage("Compiling the flight model"):
            sim = Simulation(aircraft, physics=model, dt=1 / (rate * steps_a_row))
        variant = {name: sim.controls[name] for name in model.axes} | {name: sim.state[name] for name in model.states}
        add_row = files.enter_context(
            flight_log(output, sources, aircraft, AccelerationProbe(sim).read, force, variant)
        )
        if not in_air and (warning := options.takeoff_warning(aircraft, model)):
            say(f"{warning} To start it in the air, add --start air.")
        sim.reset(altitude=altitude, airspeed=airspeed) if in_air else sim.reset(parked=True)
        heading = None if hold_heading is None else math.radians(hold_heading)
        fly, autopilot = _pilot(sim, timed, interpolate, hold_altitude, heading, airspeed)
        with Recorder(sim, record, force=force) if record else nullcontext():
            add_row(0.0, sample := sample_aircraft(sim))
            outcome = RunSummary(sample, in_air, bool(sim.state.launch_remaining[0]))
            steps = round(seconds / sim.dt)
            # However slow the log, the summary sees the flight often enough to tell what happened.
            stride = next(n for n in range(min(_MAX_SUMMARY_STRIDE, steps_a_row), 0, -1) if not steps_a_row % n)
            for first in (stride * n for n in progress_range(math.ceil(steps / stride), "Flying")):
                end = min(first + stride, steps)
                fly((end - first) * sim.dt)
                outcome.add(end * sim.dt, sample := sample_aircraft(sim))
                if end == steps or not end % steps_a_row:
                    add_row(end * sim.dt, sample)
    targets = HoldTargets()
    if autopilot:
        can_hold_altitude = aircraft.description.engines or hold_altitude is not None
        targets = HoldTargets(
            float(autopilot.targets.altitude[0]) if can_hold_altitude else math.nan,
            float(autopilot.targets.heading[0]),
            airspeed if airspeed is not None and math.isfinite(autopilot.targets.airspeed[0]) else math.nan,
        )
    say(f"Wrote {output}. {outcome.in_words(targets)}")


@contextmanager
def _stoppable(output: Path) -> Iterator[None]:
    try:
        with signals_as_interrupt():
            yield
    except KeyboardInterrupt:
        say(f"Stopped, so {output} was not written.")
        raise


def _check_outputs(output: Path, record: Path | None, sources: list[Path], force: bool) -> None:
    from hingeline.record.file_claim import check_recording_path

    if record and record.resolve() == output.resolve():
        raise HingelineError(f"-o and --record both name {record}. Give each a file of its own.")
    check_output(output, sources)
    check_ending(output, ".csv", "a flight's log")
    if record:
        check_recording_path(record, sources, force)


def _pilot(
    sim: "Simulation",
    timed: "TimedInputs | None",
    interpolate: bool,
    altitude: float | None,
    heading: float | None,
    airspeed: float | None,
) -> tuple[Callable[[float], None], "Autopilot | None"]:
    """A function that flies for a number of seconds, and the autopilot that it uses, if any."""
    from hingeline.autopilot.autopilot import Autopilot
    from hingeline.record.scripted_run import InputPlayback

    def hold_airspeed(autopilot: Autopilot) -> None:
        if airspeed is not None:
            autopilot.targets.airspeed = airspeed

    if timed is None:
        with short_stage("Tuning the autopilot"):
            hold_airspeed(autopilot := Autopilot(sim, altitude, heading))
        return autopilot.fly, autopilot
    with short_stage("Tuning the autopilot"):
        script = InputPlayback(sim, timed, interpolate, altitude, heading)
    if script.autopilot and script.holds_airspeed:
        hold_airspeed(script.autopilot)
    if timed.unused:
        say(f"These columns are not controls, and are not used: {str(timed.unused)[1:-1]}.")
    if script.overruled:
        say(f"The holds take over these columns: {', '.join(script.overruled)}.")
    return script.fly, script.autopilot
