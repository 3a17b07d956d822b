"""hingeline sitl: be the physics for ArduPilot's software in the loop."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer

from hingeline.cli import options
from hingeline.cli.physics import PhysicsOption, SetOption, physics_options
from hingeline.cli.serving import NoBrowser, Port
from hingeline.cli.terminal import short_stage, signals_as_interrupt
from hingeline.common.errors import HingelineError
from hingeline.common.files import guarded_output
from hingeline.common.text import say

if TYPE_CHECKING:
    from hingeline.estimate.options import ModelKeywords

_OUTPUT_HELP = "ArduPilot's parameters. By default, the aircraft's name with .parm."
_FAIL_HELP = "Jam a surface or stop an engine at that time. NAME=DEG@S jams it at an angle. May be repeated."


@options.with_model_flags
def sitl(
    source: options.AircraftArgument,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="OUT.parm", help=_OUTPUT_HELP)] = None,
    wind: Annotated[float, typer.Option(metavar="M_S", help="The wind aloft. It is half that at the ground.")] = 0.0,
    wind_from: Annotated[float, typer.Option(metavar="DEG", help="The runway points north.")] = 0.0,
    turbulence: Annotated[float, typer.Option(metavar="M_S", help="Its standard deviation.")] = 0.0,
    throw_at: Annotated[float | None, typer.Option(metavar="S", help="Launch then, whatever the throttle.")] = None,
    fail: Annotated[list[str] | None, typer.Option(metavar="NAME@S", help=_FAIL_HELP)] = None,
    rate: Annotated[int, typer.Option(metavar="HZ", help="Steps a second.")] = 400,
    sitl_port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="Where ArduPilot sends.")] = 9002,
    record: options.Record = None,
    physics: PhysicsOption = None,
    settings: SetOption = None,
    port: Port = None,
    no_browser: NoBrowser = False,
    allow_outside: options.AllowOutside = False,
    force: options.Force = False,
    **model_options: "Unpack[ModelKeywords]",
) -> None:
    """Be the physics for ArduPilot's software in the loop, and watch it in the browser."""
    options.require("--wind", wind, 0, 50)
    options.require("--wind-from", wind_from, -360, 360)
    options.require("--turbulence", turbulence, 0, 10)
    options.require("--throw-at", throw_at, 0, 1e6)
    options.require("--rate", rate, 200, 2_000)
    output = output or Path(f"{Path(source).stem}.parm")
    options.check_ending(output, ".parm", "a file of parameters")
    if record and record.resolve() == output.resolve():
        raise HingelineError(f"-o and --record both name {record}. Give each a file of its own.")

    with short_stage("Starting"):
        from hingeline.record.file_claim import check_recording_path
        from hingeline.record.recorder import Recorder
        from hingeline.server.choice import WindSetting
        from hingeline.server.show import show
        from hingeline.simulation.landscape import landscape
        from hingeline.simulation.world import World
        from hingeline.sitl.bridge import SitlBridge, SitlFlight, listen_for_ardupilot, sitl_simulation
        from hingeline.sitl.failures import read_failure
        from hingeline.sitl.parameters import PARAMETER_FILE, parameter_file, start_command

    with ExitStack() as stack:
        link = stack.enter_context(listen_for_ardupilot(sitl_port))
        chosen = physics_options(physics, settings)
        aircraft = options.load_unfitted(source, allow_outside, model_options)
        sources = [*aircraft.sources, *chosen.sources]
        failures = [read_failure(text, aircraft) for text in fail or ()]
        if record:
            check_recording_path(record, sources, force)
        if not aircraft.description.can_take_off:
            raise HingelineError(f"{source} has no engine to take off with. Add a [launch] to its aircraft file.")
        aircraft, model = options.ready_to_fly(aircraft, chosen)
        world = World(terrain=landscape())
        WindSetting(speed_m_s=wind, from_deg=wind_from, turbulence_m_s=turbulence).apply_to(world)
        with short_stage("Finding ArduPilot's gains"), guarded_output(output, PARAMETER_FILE, sources, force) as stream:
            flight = SitlFlight(sitl_simulation(aircraft, rate, model, world), say, failures, throw_at)
            parameters = parameter_file(flight.sim, flight.outputs)
            stream.write(parameters.text.encode())
        for note in (*aircraft.notes, *parameters.notes):
            say(note)
        try:
            stack.enter_context(signals_as_interrupt())
            if record:
                stack.enter_context(Recorder(flight.sim, record, force=force))
            stack.enter_context(show(flight.sim, browser=not no_browser, port=port))
            say(f"Wrote {output}. Ctrl-C stops the physics. In another terminal, start ArduPilot:")
            print(start_command(output, link.getsockname()[1]), flush=True)
            SitlBridge(flight, say).serve(link)
        except KeyboardInterrupt:
            say("Stopped.")
