"""From an aircraft and the `physics` argument to a compiled model, with any tables that come from its panels."""

import msgspec

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.coefficients import CoefficientModel
from hingeline.common.cache import cache_key, read_cached, source_digest, write_cached
from hingeline.common.errors import HingelineError
from hingeline.dynamics.airframe.build import longest_step
from hingeline.dynamics.airframe.table_figures import own_model
from hingeline.dynamics.airframe.tables import with_tables
from hingeline.dynamics.compiled import CompiledModel
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.models.choose import PhysicsChoice, aerodynamics_of, fitted_physics
from hingeline.dynamics.models.composed import ComposedPhysics
from hingeline.simulation.overrides import with_overrides
from hingeline.simulation.sampling import sampled_model


def compile_model(aircraft: Aircraft, physics: PhysicsChoice = None) -> CompiledModel:
    """A name or a class is fitted to the aircraft; an instance is taken as it is."""
    model, airframe = fitted_physics(aircraft, physics)
    if isinstance(model, ComposedPhysics) and not aircraft.description.has_own_tables:
        airframe = _overridden(aircraft, airframe)
        if aerodynamics_of(model) == "tables":
            airframe = with_tables(airframe, aircraft, _sampled(aircraft, airframe), replaces_panels=True)
    hook = getattr(type(model), "surface_air_velocity", None)
    if not airframe.composition.panels and hook is not ComposedPhysics.surface_air_velocity:
        raise HingelineError(
            f"{type(model).__name__}'s surface_air_velocity would never run, since tables have no panels. "
            'Set its aerodynamics to "panels".'
        )
    return CompiledModel(model.as_flown(airframe), model, longest_step(airframe))


def coefficient_model(aircraft: Aircraft) -> CoefficientModel:
    """The tables that `physics="tables"` flies: the file's own, or else those sampled from its panels."""
    airframe = fitted_physics(aircraft, None)[1]
    return (
        own_model(aircraft, airframe)
        if aircraft.description.has_own_tables
        else _sampled(aircraft, _overridden(aircraft, airframe))
    )


def _overridden(aircraft: Aircraft, airframe: Airframe) -> Airframe:
    if not (aircraft.description.aerodynamics and aircraft.description.aerodynamics.overrides):
        return airframe
    usual, plain = fitted_physics(aircraft, None)
    return with_overrides(aircraft, airframe, CompiledModel(plain, usual, longest_step(plain)))


def _sampled(aircraft: Aircraft, airframe: Airframe) -> CoefficientModel:
    inputs = ascii((aircraft.description, aircraft.parts, aircraft.fit, aircraft.body_from_model.tolist()))
    key = cache_key(f"tables {source_digest()}".encode(), inputs.encode())
    if cached := read_cached(key):
        return msgspec.msgpack.decode(cached, type=CoefficientModel)
    model = sampled_model(aircraft, airframe)
    write_cached(key, msgspec.msgpack.encode(model))
    return model
