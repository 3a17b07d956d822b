"""The stage that adds the panels' forces, each panel in the wake of all the others."""

import math
from typing import TYPE_CHECKING

from hingeline.flight.craft import Craft, Flows
from hingeline.flight.kernel.assisting import natural_damping
from hingeline.physics.law import law
from hingeline.physics.maths import sqrt, zero_like
from hingeline.physics.panels import Flow, coupled_coefficients, flow_at, ground_effect, wake_source
from hingeline.physics.vectors import cross, dot

if TYPE_CHECKING:
    from hingeline.flight.models.classic import ClassicPhysics


@law
def read_deflections(craft: Craft, flaps_separate: bool) -> None:
    for number, deflection in enumerate(craft.airframe.deflections):
        angle = (craft.state.part_values[deflection.part] - deflection.zero) * deflection.radians_per_value
        # The second is close to sin² up to 60°, and the first to the DATCOM's loss of flap effect.
        separation = deflection.separation * flaps_separate
        craft.flows.deflection[number] = angle / sqrt(1.0 + (angle * separation) ** 2)
        sine_squared = angle * angle / (1.0 + 0.4 * angle * angle)
        craft.flows.deflection_drag[number] = sqrt(sine_squared) if deflection.splits else sine_squared


@law
def _keep(flows: Flows, n: int, flow: Flow) -> None:
    flows.speed[n], flows.cosine[n], flows.sine[n], flows.angle[n] = flow.speed, flow.cosine, flow.sine, flow.angle
    flows.per_speed[n] = flow.per_speed
    flows.moment[n], flows.drag[n], flows.stall_shift[n] = flow.moment, flow.drag, flow.stall_shift


@law
def kept_flow(flows: Flows, n: int) -> Flow:
    return Flow(
        flows.speed[n],
        flows.per_speed[n],
        flows.cosine[n],
        flows.sine[n],
        flows.angle[n],
        flows.moment[n],
        flows.drag[n],
        flows.stall_shift[n],
    )


@law
def _induce(craft: Craft) -> None:
    flows = craft.flows
    for block, three_rows in enumerate(craft.airframe.induced):
        induced = three_rows[0] * flows.source[0]
        for source in range(1, len(three_rows)):
            induced += three_rows[source] * flows.source[source]
        flows.induced[3 * block], flows.induced[3 * block + 1], flows.induced[3 * block + 2] = induced


@law
def add_coupled_panel_loads(model: "ClassicPhysics", craft: Craft) -> None:
    state, airframe, air, flows = craft.state, craft.airframe, craft.air, craft.flows
    read_deflections(craft, True)
    for panel in airframe.panels:
        flow = flow_at(panel, model.surface_air_velocity(craft, panel), flows.deflection, flows.deflection_drag)
        _keep(flows, panel.number, flow)
        flows.source[panel.number] = wake_source(panel, flow)
    _induce(craft)

    near_ground = ground_effect(air.height - dot(air.ned_from_body.z, airframe.wing_position), airframe.span)
    force, moment, stalled_area = state.force_body, state.moment_body, zero_like(air.speed)
    for panel in airframe.panels:
        flow = kept_flow(flows, panel.number)
        induced_speed = flows.induced[panel.number] * (1.0 - near_ground * panel.drag_share)
        coefficients, attached = coupled_coefficients(panel, flow, induced_speed)
        mass_flow = 0.5 * panel.area * air.density * flow.speed
        scale = mass_flow * flow.speed
        panel_force = panel.forward * (scale * coefficients.forward) + panel.normal * (scale * coefficients.normal)
        # A pitching aerofoil is a cambered one: Cm = -(pi / 8) q c / V, by thin-aerofoil theory.
        damping = mass_flow * (math.pi / 8.0 * panel.chord) * dot(state.rates_body, panel.span_axis)
        force += panel_force
        moment += cross(panel.position, panel_force)
        moment += panel.span_axis * (panel.chord * (scale * coefficients.moment - damping))
        if panel.is_wing:
            stalled_area += panel.area * (attached < 1.0)
    state.force_body, state.moment_body = force, moment
    state.stalled = is_stalled(craft, stalled_area)
    air.rate_damping = natural_damping(craft)


@law
def is_stalled(craft: Craft, stalled_area: float) -> bool:
    """Air that merely drifts past a parked aircraft does not count."""
    in_flight = (craft.air.speed > 1.0) & (not craft.state.on_ground)
    return in_flight & (stalled_area > 0.1 * craft.airframe.wing_area)
