"""From the `physics` argument to a flight model."""

from collections.abc import Mapping

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.description import Jet
from hingeline.errors import HingelineError, suggestion
from hingeline.flight.airframe.build import airframe_of, longest_step
from hingeline.flight.kernel.design import Design
from hingeline.flight.models.arcade import ArcadePhysics
from hingeline.flight.models.base import Physics
from hingeline.flight.models.classic import ClassicPhysics
from hingeline.flight.models.jet import JetPhysics
from hingeline.flight.models.kinematic import KinematicPhysics
from hingeline.flight.models.prop import PropPhysics

MODELS: Mapping[str, type[Physics]] = {
    "kinematic": KinematicPhysics,
    "arcade": ArcadePhysics,
    "classic": ClassicPhysics,
    "prop": PropPhysics,
    "jet": JetPhysics,
}


def design_for(aircraft: Aircraft, physics: Physics | type[Physics] | str | None = None) -> Design:
    """A name or a class is fitted to the aircraft; an instance is taken as it is."""
    physics = chosen_physics(aircraft, physics)
    airframe = airframe_of(aircraft, physics.axes)
    if physics is ArcadePhysics and aircraft.why_no_aeroplane:
        physics = ArcadePhysics(powered=airframe.is_powered)
    model = physics.fitted_to(airframe) if isinstance(physics, type) else physics
    return Design(model.as_flown(airframe), model, longest_step(airframe))


def chosen_physics(aircraft: Aircraft, physics: Physics | type[Physics] | str | None) -> Physics | type[Physics]:
    """Refuses a flight model of panels for a mesh that has no wing."""
    if physics is None:
        physics = "jet" if any(isinstance(engine, Jet) for engine in aircraft.description.engines) else "prop"
    if isinstance(physics, str):
        if physics.lower() not in MODELS:
            raise HingelineError(f"There is no flight model '{physics}'. {suggestion(physics, MODELS)}")
        physics = MODELS[physics.lower()]
    kind = physics if isinstance(physics, type) else type(physics)
    if not issubclass(kind, Physics):
        raise HingelineError(f"physics must be one of {', '.join(MODELS)}, or a flight model, not {physics!r}.")
    if aircraft.why_no_aeroplane and issubclass(kind, ClassicPhysics):
        raise HingelineError(aircraft.why_no_aeroplane)
    return physics
