"""One step of the equations of motion."""

from hingeline.dynamics.actuators import move_parts, slew_controls
from hingeline.dynamics.air_data import update_air_data
from hingeline.dynamics.energy import update_mass
from hingeline.dynamics.integrator import guard
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.state import Craft


def step(model: Physics, craft: Craft, dt: float, lag_dt: float) -> None:
    """Advance by `dt`. Actuators and engines advance by `lag_dt`: `dt` in flight, and very long in a trim."""
    guard(craft, model.max_speed, model.max_rate)
    update_mass(craft)
    slew_controls(model, craft, lag_dt)
    update_air_data(craft, dt, model.is_variant or model.reads_alpha_or_mach(craft.airframe))
    model.control_law(craft, dt)
    move_parts(model, craft, dt, lag_dt)
    model.advance(craft, dt, lag_dt)
    craft.state.time += dt
