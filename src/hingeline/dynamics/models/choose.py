"""From the `physics` argument to a flight model."""

from collections.abc import Mapping
from typing import Any

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.engines import Jet
from hingeline.common.errors import HingelineError, suggestion
from hingeline.dynamics.airframe.build import build_airframe
from hingeline.dynamics.airframe.servos import with_servos
from hingeline.dynamics.airframe.table_figures import with_own_tables
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.models.arcade import ArcadePhysics
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.models.classic import ClassicPhysics
from hingeline.dynamics.models.composed import ComposedPhysics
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
AERODYNAMICS = ("tables", "panels")
"""Each names the flight model for an aircraft's engines, with its `aerodynamics` set to that."""
MODEL_NAMES = (*MODELS, *AERODYNAMICS)

PhysicsChoice = Physics | type[Physics] | str | None


def usual_model(aircraft: Aircraft) -> str:
    return "tables" if aircraft.description.has_own_tables else _model_for_engines(aircraft)


def _model_for_engines(aircraft: Aircraft) -> str:
    return "jet" if any(isinstance(engine, Jet) for engine in aircraft.description.engines) else "prop"


def chosen_physics(aircraft: Aircraft, physics: PhysicsChoice) -> Physics | type[Physics]:
    """Refuses a flight model of panels for a mesh that has no wing."""
    if physics is None or (isinstance(physics, str) and physics.lower() in AERODYNAMICS):
        physics = _model_for_engines(aircraft)
    if isinstance(physics, str):
        if physics.lower() not in MODELS:
            raise HingelineError(f"There is no flight model '{physics}'. {suggestion(physics, MODEL_NAMES)}")
        physics = MODELS[physics.lower()]
    kind = physics if isinstance(physics, type) else type(physics)
    if not issubclass(kind, Physics):
        raise HingelineError(f"physics must be one of {', '.join(MODEL_NAMES)}, or a flight model, not {physics!r}.")
    if aircraft.why_no_aeroplane and issubclass(kind, ForcePhysics):
        raise HingelineError(aircraft.why_no_aeroplane)
    return physics


def fitted_physics(aircraft: Aircraft, physics: PhysicsChoice, **parameters: Any) -> tuple[Physics, Airframe]:
    """A name or a class is fitted to the aircraft, and an instance is taken as it is.

    The airframe has the file's own tables, if they are to be flown. It lacks those that must be measured from panels.
    """
    physics = usual_model(aircraft) if physics is None else physics
    chosen = chosen_physics(aircraft, physics)
    if isinstance(physics, str) and physics.lower() in AERODYNAMICS:
        parameters.setdefault("aerodynamics", physics.lower())
    airframe = build_airframe(aircraft, chosen.axes)
    airframe = airframe._replace(parts=with_servos(aircraft, airframe.parts, chosen.sizes_servos))
    if aircraft.description.has_own_tables and parameters.get("aerodynamics", aerodynamics_of(chosen)) in (
        "auto",
        "tables",
    ):
        airframe = with_own_tables(airframe, aircraft)
    if not isinstance(chosen, type):
        return chosen, airframe
    if chosen is ArcadePhysics and aircraft.why_no_aeroplane:
        return ArcadePhysics(powered=airframe.is_powered), airframe
    return chosen.fitted_to(airframe, **parameters), airframe


def aerodynamics_of(physics: Physics | type[Physics]) -> str | None:
    """None for a flight model that has no such choice."""
    is_composed = issubclass(physics if isinstance(physics, type) else type(physics), ComposedPhysics)
    return str(getattr(physics, "aerodynamics", "")) if is_composed else None


def nearest_model(physics: Physics) -> str:
    """The built-in that a variant is based on. No code goes to a multiplayer server, so it flies that one."""
    if (aerodynamics := aerodynamics_of(physics)) in AERODYNAMICS:
        return str(aerodynamics)
    names = {model: name for name, model in MODELS.items()}
    return next((names[kind] for kind in type(physics).__mro__ if kind in names), "arcade")
