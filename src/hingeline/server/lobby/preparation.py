"""From a choice of aircraft to a trimmed `Pilot`. It is slow, and touches no session, so it may run on a thread."""

import shlex
import subprocess
import sys
from dataclasses import dataclass

import msgspec

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.description import Jet
from hingeline.aircraft.file import builtin_names
from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.text import printable
from hingeline.dynamics.models.choose import MODELS, chosen_physics
from hingeline.estimate.options import ModelOptions, Progress, no_progress
from hingeline.loading.load import is_model
from hingeline.scene.aircraft_visual import mesh_of
from hingeline.server.choice import AircraftChoice, LoadSummary, ModelCorrections, StartPlace
from hingeline.server.lobby.catalogue import GIVEN, AircraftSource, load_source
from hingeline.server.lobby.isolated_import import import_isolated
from hingeline.server.pilot import STEP_S, Pilot
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import World


class NoAeroplaneError(HingelineError):
    """The mesh has no wing, and the flight model needs one."""

    offers = ("arcade", "kinematic")


@dataclass(frozen=True, eq=False)
class LoadedAircraft:
    """A choice, made ready to fly."""

    choice: AircraftChoice
    pilot: Pilot
    summary: LoadSummary


def choice_for(
    typed: str, options: ModelOptions, physics: str | None = None, start: StartPlace | None = None
) -> AircraftChoice:
    """The choice that a command line amounts to."""
    stated = {"forward": options.forward, "up": options.up, "span_m": options.span, "mass_kg": options.mass}
    return AircraftChoice(
        source=typed.lower() if typed.lower() in builtin_names() else GIVEN,
        corrections=msgspec.convert(stated | {"engine": options.engine}, ModelCorrections),
        physics=physics and physics.lower(),
        start=start,
    )


def load_aircraft(source: AircraftSource, corrections: ModelCorrections, progress: Progress = no_progress) -> Aircraft:
    if source.upload and source.upload.limits:
        return import_isolated(source.upload, corrections, source.upload.limits, progress)
    return load_source(source, corrections, progress)


def prepare_aircraft(
    choice: AircraftChoice, source: AircraftSource, aircraft: Aircraft, world: World
) -> LoadedAircraft:
    try:
        chosen_physics(aircraft, choice.physics)
    except HingelineError as error:
        raise (NoAeroplaneError(UserMessage.of(error)) if choice.physics in (None, *MODELS) else error) from None
    engines = aircraft.description.engines
    start: StartPlace = choice.start or ("runway" if engines else "air")
    pilot = Pilot(Simulation(aircraft, physics=choice.physics, dt=STEP_S, world=world), start)
    frame = mesh_of(aircraft).frame
    summary = LoadSummary(
        forward=frame.forward,
        up=frame.up,
        span_m=choice.corrections.span_m or pilot.visual.info.span_m,
        mass_kg=float(aircraft.description.mass.mass_kg),
        engine="jet" if any(isinstance(engine, Jet) for engine in engines) else "prop" if engines else "none",
        start=start,
        is_model=is_model(source.location),
        is_aeroplane=not aircraft.why_no_aeroplane,
        notes=aircraft.notes,
        command=command_for(choice, source),
    )
    return LoadedAircraft(choice, pilot, summary)


def command_for(choice: AircraftChoice, source: AircraftSource) -> str:
    """The command line that starts the same flight."""
    corrections = choice.corrections
    flags = {
        "--forward": corrections.forward,
        "--up": corrections.up,
        "--span": corrections.span_m,
        "--mass": corrections.mass_kg,
        "--engine": corrections.engine,
        "--physics": choice.physics,
        "--start": choice.start,
    }
    words = ["hingeline", "fly", f"./{source.typed}" if source.typed.startswith("-") else source.typed]
    for flag, value in flags.items():
        if value is not None:
            words += [flag, value if isinstance(value, str) else f"{value:.10g}"]
    words += ["--allow-outside"] * source.allow_outside
    return printable(subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words))
