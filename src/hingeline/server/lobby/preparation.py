"""From a choice to a pilot who is ready to be seated. It is slow, and touches no room."""

from dataclasses import dataclass

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.description import Jet
from hingeline.common.errors import HingelineError, UserMessage
from hingeline.dynamics.models.choose import MODELS, chosen_physics
from hingeline.estimate.options import Progress, no_progress
from hingeline.loading.load import is_model
from hingeline.scene.aircraft_visual import mesh_of
from hingeline.server.choice import AircraftChoice, LoadSummary, ModelCorrections, StartPlace
from hingeline.server.lobby.isolated_import import import_isolated
from hingeline.server.lobby.sources import AircraftSource, load_source
from hingeline.server.lobby.wording import command_for
from hingeline.server.local import STEP_S
from hingeline.server.pilot import Pilot
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import World


class NoAeroplaneError(HingelineError):
    """The mesh has no wing, and the flight model needs one."""

    offers = ("arcade", "kinematic")


@dataclass(frozen=True, eq=False)
class LoadedAircraft:
    choice: AircraftChoice
    pilot: Pilot
    findings: LoadSummary


def load_aircraft(source: AircraftSource, corrections: ModelCorrections, progress: Progress = no_progress) -> Aircraft:
    if source.upload and source.upload.limits:
        return import_isolated(source.upload, corrections, source.upload.limits, progress)
    return load_source(source, corrections, progress)


def make_pilot(choice: AircraftChoice, source: AircraftSource, aircraft: Aircraft, world: World) -> LoadedAircraft:
    try:
        chosen_physics(aircraft, choice.physics)
    except HingelineError as error:
        raise (NoAeroplaneError(UserMessage.of(error)) if choice.physics in (None, *MODELS) else error) from None
    engines = aircraft.description.engines
    start: StartPlace = choice.start or ("runway" if engines else "air")
    pilot = Pilot(Simulation(aircraft, physics=choice.physics, dt=STEP_S, world=world), start)
    frame = mesh_of(aircraft).frame
    findings = LoadSummary(
        forward=frame.forward,
        up=frame.up,
        span_m=choice.corrections.span_m or pilot.likeness.info.span_m,
        mass_kg=float(aircraft.description.mass.mass_kg),
        engine="jet" if any(isinstance(engine, Jet) for engine in engines) else "prop" if engines else "none",
        start=start,
        is_model=is_model(source.location),
        is_aeroplane=not aircraft.why_no_aeroplane,
        notes=aircraft.notes,
        command=command_for(choice, source),
    )
    return LoadedAircraft(choice, pilot, findings)
