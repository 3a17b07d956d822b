"""From a choice of aircraft to a trimmed `Pilot`. It is slow, and touches no session, so it may run on a thread."""

import shlex
import subprocess
import sys
from dataclasses import dataclass

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.engines import Jet
from hingeline.aircraft.file import builtin_names
from hingeline.cockpit.cockpit import STEP_S
from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.text import printable
from hingeline.dynamics.models.choose import MODEL_NAMES, chosen_physics, usual_model
from hingeline.dynamics.models.options import PhysicsOptions, model_name
from hingeline.estimate.options import NO_TYPE, ModelOptions, Progress, no_progress
from hingeline.loading.avl.description import is_avl
from hingeline.loading.load import is_model
from hingeline.scene.aircraft_visual import mesh_of
from hingeline.server.choice import AircraftChoice, LoadSummary, ModelCorrections, StartPlace
from hingeline.server.lobby.catalogue import GIVEN, AircraftSource, corrections_of, keywords_of, load_source
from hingeline.server.lobby.isolated_import import import_isolated
from hingeline.server.pilot import Pilot
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import World

VARIANT = "variant"
"""In a choice, it stands for the command line's --physics and --set."""


class UnsuitedPhysicsError(HingelineError):
    """The flight model cannot fly this aircraft, as when it needs a wing and the mesh has none."""

    offers: tuple[str, ...] = ()
    """The flight models that can."""


@dataclass(frozen=True, eq=False)
class LoadedAircraft:
    """A choice, made ready to fly."""

    choice: AircraftChoice
    pilot: Pilot
    summary: LoadSummary


def choice_for(
    typed: str, options: ModelOptions, physics: PhysicsOptions | None = None, start: StartPlace | None = None
) -> AircraftChoice:
    """The choice that a command line amounts to."""
    model = model_name(physics.model) if physics and physics.model else None
    return AircraftChoice(
        source=typed.lower() if typed.lower() in builtin_names() else GIVEN,
        corrections=corrections_of(options),
        physics=VARIANT if physics and physics.is_variant else model,
        start=start,
    )


def load_aircraft(source: AircraftSource, corrections: ModelCorrections, progress: Progress = no_progress) -> Aircraft:
    if source.upload and source.upload.limits:
        return import_isolated(source.upload, corrections, source.upload.limits, progress)
    return load_source(source, corrections, progress)


def prepare_aircraft(
    choice: AircraftChoice,
    source: AircraftSource,
    aircraft: Aircraft,
    world: World,
    given: PhysicsOptions | None = None,
    progress: Progress = no_progress,
) -> LoadedAircraft:
    """`given` is the command line's flight model, which is used only if the choice asks for it."""
    variant = given if given and given.is_variant and choice.physics == VARIANT else None
    try:
        physics = variant.physics_for(aircraft) if variant else choice.physics
        chosen_physics(aircraft, physics)
    except HingelineError as error:
        if not variant and choice.physics not in (None, *MODEL_NAMES):
            raise
        unsuited = UnsuitedPhysicsError(UserMessage.of(error))
        unsuited.offers = ("arcade", "kinematic") if aircraft.why_no_aeroplane else (usual_model(aircraft),)
        raise unsuited from None
    engines = aircraft.description.engines
    start: StartPlace = choice.start or ("runway" if aircraft.description.can_take_off else "air")
    progress("Compiling the flight model")
    simulation = Simulation(aircraft, physics=physics, dt=STEP_S, world=world)
    progress("Trimming it for flight")
    pilot = Pilot(simulation, start)
    frame = mesh_of(aircraft).frame
    summary = LoadSummary(
        forward=frame.forward,
        up=frame.up,
        span_m=choice.corrections.span_m or pilot.visual.info.span_m,
        mass_kg=float(aircraft.description.mass.mass_kg),
        engine="jet" if any(isinstance(engine, Jet) for engine in engines) else "prop" if engines else "none",
        like=aircraft.like or NO_TYPE,
        engines=sum(1 + engine.mirrored for engine in engines),
        power_kw=next((engine.power_kw or 0.0 for engine in engines if not isinstance(engine, Jet)), 0.0),
        thrust_n=next((engine.thrust_n for engine in engines if isinstance(engine, Jet)), 0.0),
        nearest_types=aircraft.nearest_types,
        other_span_m=aircraft.other_span_m,
        start=start,
        is_model=is_model(source.location) or is_avl(source.location),
        is_aeroplane=not aircraft.why_no_aeroplane,
        notes=aircraft.notes,
        command=command_for(choice, source, variant),
    )
    return LoadedAircraft(choice, pilot, summary)


def command_for(choice: AircraftChoice, source: AircraftSource, variant: PhysicsOptions | None = None) -> str:
    """The command line that starts the same flight."""
    flags = {f"--{option}": value for option, value in keywords_of(choice.corrections).items()}
    flags |= {"--physics": None if variant else choice.physics, "--start": choice.start}
    words = ["hingeline", "fly", f"./{source.typed}" if source.typed.startswith("-") else source.typed]
    for flag, value in flags.items():
        if value is not None:
            words += [flag, value if isinstance(value, str) else f"{value:.10g}"]
    words += variant.arguments if variant else []
    words += ["--allow-outside"] * source.allow_outside
    return printable(subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words))
