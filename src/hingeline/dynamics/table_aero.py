"""The aerodynamics stage for an aircraft that flies on tables: a sum of terms for each of the six coefficients."""

from hingeline.dynamics.fcs import natural_damping
from hingeline.dynamics.state import Craft
from hingeline.physics.maths import clip, maximum, minimum, sqrt, where
from hingeline.physics.tables import FlowVariables, TermSum, add_grids, add_terms, flow_angles
from hingeline.physics.vectors import Vec3, cross

_ZERO = Vec3(0.0, 0.0, 0.0)
_ALPHA, _BETA, _MACH, _LIFT = map(FlowVariables._fields.index, ("alpha", "beta", "mach", "CL"))
_FIRST_DEFLECTION = len(FlowVariables._fields)
MAX_SLIPSTREAM = 3.0
MAX_ALPHADOT, _MAX_THRUST_COEFFICIENT = 0.2, 1.0


def add_table_loads(craft: Craft) -> None:
    state, air, tables, variables = craft.state, craft.air, craft.airframe.tables, craft.aero.variables
    _find_variables(craft)
    longitudinal, lateral = _add_sum(craft, tables.terms, _ZERO, _ZERO)
    if tables.reads_unusual:
        cos, sin = _alpha_direction(craft)
        variables[_LIFT] = -longitudinal.y if tables.has_lift_and_drag else longitudinal.x * sin - longitudinal.y * cos
        _find_products(craft)
        longitudinal, lateral = _add_sum(craft, tables.lift_terms, longitudinal, lateral)

    (forward, down, pitch), (right, roll, yaw) = longitudinal, lateral
    if tables.has_lift_and_drag:
        forward, down = _turned(forward, down, *_alpha_direction(craft))
    if tables.has_stability_moments:
        roll, yaw = _turned(roll, yaw, *_alpha_direction(craft))
    scale, lengths = air.dynamic_pressure * tables.area, tables.lengths
    force, moment = (
        Vec3(forward, right, down) * scale,
        Vec3(roll * lengths.x, pitch * lengths.y, yaw * lengths.z) * scale,
    )
    if tables.is_off_centre:
        moment += cross(tables.moment_centre, force)
    state.force_body += force
    state.moment_body += moment

    if not craft.has.panels:
        alpha, highest = variables[_ALPHA], tables.alpha_stall_max + tables.stall_per_flap * variables[tables.flap]
        in_flight = (air.speed > 1.0) & (not state.on_ground)
        state.stalled = in_flight & ((alpha > highest) | (alpha < tables.alpha_stall_min))
        air.rate_damping = natural_damping(craft)


def _add_sum(craft: Craft, terms: TermSum, longitudinal: Vec3, lateral: Vec3) -> tuple[Vec3, Vec3]:
    if craft.has.table_grids:
        longitudinal, lateral = add_grids(terms.grids, craft.aero.variables, longitudinal, lateral)
    return add_terms(terms, craft.aero.variables, longitudinal, lateral)


def _alpha_direction(craft: Craft) -> tuple[float, float]:
    """Its cosine and sine."""
    u, _, w = craft.air.velocity_body
    scale = 1.0 / sqrt(u * u + w * w + 1e-12)
    return u * scale, w * scale


def _turned(x: float, z: float, cos: float, sin: float) -> tuple[float, float]:
    """From stability axes to body axes, by alpha."""
    return x * cos - z * sin, x * sin + z * cos


def _find_variables(craft: Craft) -> None:
    state, air, tables, variables = craft.state, craft.air, craft.airframe.tables, craft.aero.variables
    for place, deflection in enumerate(tables.deflections, _FIRST_DEFLECTION):
        angle = deflection.offset
        for share in deflection.parts:
            angle += share.weight * state.part_values[share.part]
        variables[place] = angle * craft.external.control_scale
    p, q, r = state.rates_body
    if tables.has_stability_moments:
        cos, sin = _alpha_direction(craft)
        p, r = _turned(p, r, cos, -sin)
    slipstream = 0.0
    if tables.per_propeller:
        for engine in craft.airframe.engines:
            slipstream += state.slipstream[engine.number] * tables.per_propeller
    per_true_speed = 1.0 / (air.speed + 1e-12)
    alpha, beta = flow_angles(air.velocity_body, per_true_speed)
    per_speed = minimum(per_true_speed, 1.0 / tables.min_airspeed)
    per_span_rate, per_chord_rate = per_speed * (0.5 * tables.lengths.x), per_speed * (0.5 * tables.lengths.y)
    held_alpha = clip(alpha, tables.min_alpha, tables.max_alpha)
    usual = (
        1.0,
        alpha,
        beta,
        held_alpha,
        clip(beta, -tables.max_beta, tables.max_beta),
        abs(held_alpha),
        p * per_span_rate,
        q * per_chord_rate,
        r * per_span_rate,
        clip(state.alpha_rate * per_chord_rate, -MAX_ALPHADOT, MAX_ALPHADOT),
        per_speed,
        clip(slipstream * per_speed, -1.0, MAX_SLIPSTREAM),
        air.height * (1.0 / tables.lengths.x),
        state.gear_extension,
        state.airbrake_extension,
    )  # in the order of `FlowVariables`
    for place, value in enumerate(usual):
        variables[place] = value
    if tables.reads_mach:
        variables[_MACH] = air.mach
    if tables.reads_unusual:
        beta = variables[_BETA]
        unusual = abs(beta), where(beta < 0.0, -1.0, 1.0), _thrust_coefficient(craft), 0.0
        for place, value in enumerate(unusual, _MACH + 1):
            variables[place] = value
    _find_products(craft)


def _find_products(craft: Craft) -> None:
    tables, variables = craft.airframe.tables, craft.aero.variables
    for place, pair in enumerate(tables.products, _FIRST_DEFLECTION + len(tables.deflections)):
        variables[place] = variables[pair.first] * variables[pair.second]


def _thrust_coefficient(craft: Craft) -> float:
    """From the last step's thrust. A propeller that has stopped has none."""
    state, air, total = craft.state, craft.air, 0.0
    for engine in craft.airframe.engines:
        revolutions = state.rpm[engine.number] * (1.0 / 60.0)
        if engine.has_propeller:
            is_turning = revolutions * engine.diameter > 0.3 * air.speed
            per_thrust = is_turning / (air.density * revolutions**2 * engine.diameter**4 + 1e-9)
        else:
            per_thrust = len(craft.airframe.engines) / maximum(air.dynamic_pressure * craft.airframe.tables.area, 1e-9)
        total += clip(state.thrust[engine.number] * per_thrust, -_MAX_THRUST_COEFFICIENT, _MAX_THRUST_COEFFICIENT)
    return total / max(len(craft.airframe.engines), 1)
