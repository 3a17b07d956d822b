"""From the `physics` argument to a flight model."""

from collections.abc import Mapping
from typing import Any

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.engines import Jet
from hingeline.common.errors import HingelineError, suggestion
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.models.arcade import ArcadePhysics
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.models.classic import ClassicPhysics
from hingeline.dynamics.models.forces import ForcePhysics
from hingeline.dynamics.models.jet import JetPhysics
from hingeline.dynamics.models.kinematic import KinematicPhysics
from hingeline.dynamics.models.prop import PropPhysics

MODELS: Mapping[str, type[Physics]] = {
    "kinematic": KinematicPhysics,
    "arcade": ArcadePhysics,
    "classic": ClassicPhysics,
    "prop": PropPhysics,
    "jet": JetPhysics,
}


def usual_model(aircraft: Aircraft) -> str:
    return "jet" if any(isinstance(engine, Jet) for engine in aircraft.description.engines) else "prop"


def chosen_physics(aircraft: Aircraft, physics: Physics | type[Physics] | str | None) -> Physics | type[Physics]:
    """Refuses a flight model of panels for a mesh that has no wing."""
    if physics is None:
        physics = usual_model(aircraft)
    if isinstance(physics, str):
        if physics.lower() not in MODELS:
            raise HingelineError(f"There is no flight model '{physics}'. {suggestion(physics, MODELS)}")
        physics = MODELS[physics.lower()]
    kind = physics if isinstance(physics, type) else type(physics)
    if not issubclass(kind, Physics):
        raise HingelineError(f"physics must be one of {', '.join(MODELS)}, or a flight model, not {physics!r}.")
    if aircraft.why_no_aeroplane and issubclass(kind, ForcePhysics):
        raise HingelineError(aircraft.why_no_aeroplane)
    return physics


def fitted_physics(model: type[Physics], aircraft: Aircraft, airframe: Airframe, **parameters: Any) -> Physics:
    if model is ArcadePhysics and aircraft.why_no_aeroplane:
        return ArcadePhysics(powered=airframe.is_powered)
    return model.fitted_to(airframe, **parameters)


def nearest_model(physics: Physics) -> str:
    """The built-in that a variant is based on. No code goes to a multiplayer server, so it flies that one."""
    names = {model: name for name, model in MODELS.items()}
    return next((names[kind] for kind in type(physics).__mro__ if kind in names), "arcade")
