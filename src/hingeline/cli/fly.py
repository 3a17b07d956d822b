"""hingeline fly: fly an aircraft in the browser."""

import sys
from contextlib import closing, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Annotated, Unpack

import typer

from hingeline.cli import options
from hingeline.cli.options import Start
from hingeline.cli.physics import PhysicsOption, SetOption, physics_options
from hingeline.cli.serving import NoBrowser, Port, announce
from hingeline.cli.terminal import exit_if_threads_are_working, run_interruptibly, short_stage, signals_as_interrupt
from hingeline.common.errors import HingelineError
from hingeline.common.text import say

if TYPE_CHECKING:
    from hingeline.estimate.options import ModelKeywords
    from hingeline.multiplayer.client.session import JoinedSession
    from hingeline.server.choice import StartPlace
    from hingeline.server.local import LocalSession

_AIRCRAFT_HELP = "A built-in name, a .toml description or a 3D model. With none, choose on the page."
_JOIN_HELP = "Join the multiplayer server at this link from 'hingeline serve'. The aircraft's files go to that server."


@options.with_model_flags
def fly(
    source: Annotated[str | None, typer.Argument(metavar="AIRCRAFT", help=_AIRCRAFT_HELP)] = None,
    physics: PhysicsOption = None,
    settings: SetOption = None,
    start: Annotated[Start | None, typer.Option(help="By default the runway, or the air for a glider.")] = None,
    record: options.Record = None,
    join: Annotated[str | None, typer.Option(metavar="LINK", help=_JOIN_HELP)] = None,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="With --join, what the others call you.")] = None,
    port: Port = None,
    no_browser: NoBrowser = False,
    allow_outside: options.AllowOutside = False,
    force: options.Force = False,
    **model_options: "Unpack[ModelKeywords]",
) -> None:
    """Fly an aircraft in the browser."""
    typed, opens_menu = "trainer" if source is None else source, source is None
    if name is not None and join is None:
        raise HingelineError("--name is for multiplayer. Give --join LINK too, or leave --name out.")

    def prepare() -> "LocalSession | JoinedSession":
        with short_stage("Starting"):
            from hingeline.estimate.options import checked_options
            from hingeline.multiplayer.client.http import check_reachable, checked_link, checked_name
            from hingeline.record.file_claim import check_recording_path
            from hingeline.server.lobby.catalogue import AircraftSource
            from hingeline.server.lobby.preparation import choice_for
            from hingeline.server.local import open_local_session
            from hingeline.simulation.landscape import landscape
            from hingeline.simulation.world import World

            link, pilot_name = None if join is None else checked_link(join), checked_name(name or "")
            if link:
                check_reachable(link)
        chosen = physics_options(physics, settings)
        aircraft = options.load_unfitted(typed, allow_outside, model_options)
        if record:
            check_recording_path(record, (*aircraft.sources, *chosen.sources), force)
        aircraft, model = options.ready_to_fly(aircraft, chosen)
        for note in aircraft.notes:
            say(note)
        may_start_on_runway = start == Start.runway or aircraft.description.can_take_off
        if may_start_on_runway and (warning := options.takeoff_warning(aircraft, model)):
            say(warning if start == Start.air else f"{warning} To start it in the air, give --start air.")
        given, stated = AircraftSource(typed, typed, allow_outside), checked_options(**model_options)
        place: StartPlace | None = start.value if start else None
        with short_stage("Trimming it, and joining" if link else "Trimming it for flight"):
            if link:
                from hingeline.multiplayer.client.session import open_joined_session

                choice = choice_for(typed, stated, chosen, place)
                return open_joined_session(link, pilot_name, given, aircraft, choice, opens_menu, chosen)
            return open_local_session(given, aircraft, World(terrain=landscape()), stated, chosen, place, opens_menu)

    try:
        with short_stage("Starting"):
            import asyncio

            from hingeline.record.file_claim import clear_other_file
            from hingeline.server.serve import record_session, serve_session
            from hingeline.server.session import wall_clock
            from hingeline.server.site import listen

        with listen(port) as listener, closing(session := run_interruptibly(prepare)), signals_as_interrupt():
            invite = partial(announce, invitation="Fly at that link.", no_browser=no_browser)
            if record and force:
                clear_other_file(record)
            with record_session(session, record) if record else nullcontext():
                asyncio.run(serve_session(session, listener, wall_clock(), invite))
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr, flush=True)
        exit_if_threads_are_working()
