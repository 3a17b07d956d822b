"""From the `physics` argument to a flight model."""

from collections.abc import Mapping

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.description import Jet
from hingeline.errors import HingelineError, suggestion
from hingeline.flight.airframe.build import airframe_of, longest_step
from hingeline.flight.kernel.batch import Design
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
    if physics is None:
        physics = "jet" if any(isinstance(engine, Jet) for engine in aircraft.description.engines) else "prop"
    if isinstance(physics, str):
        if physics.lower() not in MODELS:
            raise HingelineError(f"There is no flight model '{physics}'. {suggestion(physics, MODELS)}")
        physics = MODELS[physics.lower()]
    if not issubclass(physics if isinstance(physics, type) else type(physics), Physics):
        raise HingelineError(f"physics must be one of {', '.join(MODELS)}, or a flight model, not {physics!r}.")
    airframe = airframe_of(aircraft, physics.axes)
    model = physics.fitted_to(airframe) if isinstance(physics, type) else physics
    return Design(model.as_flown(airframe), model, longest_step(airframe))
