"""The stage that adds the panels' forces, each panel in the wake of all the others.

It is several short passes over the panels, which a processor overlaps better than one long one. Each takes the flow
as attached, and only a tile in which some of it is not goes over the panels again.
"""

from typing import TYPE_CHECKING

from hingeline.flight.airframe.tables import Deflection
from hingeline.flight.craft import Craft, Flows
from hingeline.flight.kernel.assisting import natural_damping
from hingeline.physics import panels
from hingeline.physics.compiled.columns import store_from
from hingeline.physics.law import law
from hingeline.physics.maths import any_of, at_least, where, zero_like
from hingeline.physics.panels import Deflected, Flow, Load, Panel
from hingeline.physics.vectors import Vec3, dot, times

if TYPE_CHECKING:
    from hingeline.flight.models.classic import ClassicPhysics

# How far past the stall counts, in m/s. It is above 0 so that a wreck in still air asks for no second pass, and the
# second is lower so that rounding cannot hide a stall from its tile.
_STALLED, _MAYBE_STALLED = 2e-4, 1e-4


@law
def add_coupled_panel_loads(model: "ClassicPhysics", craft: Craft) -> None:
    flows = craft.flows
    read_deflections(craft, True)
    for n, panel in enumerate(craft.airframe.panels):
        flows.along[n], flows.through[n] = panels.resolved(panel, model.surface_air_velocity(craft, panel))
    some_stalled = _find_flows(craft)
    _induce(craft, _stalled_sources(craft) if some_stalled else flows.attack)
    _feel_ground(craft)
    some_stalled |= _find_loads(craft)
    craft.state.stalled = is_stalled(craft, _stall_loads(craft)) if some_stalled else False
    _add_up_loads(craft)
    craft.air.rate_damping = natural_damping(craft)


@law
def deflection_angle(craft: Craft, deflection: Deflection) -> float:
    return (craft.state.part_values[deflection.part] - deflection.zero) * deflection.radians_per_value


@law
def read_deflections(craft: Craft, flaps_separate: bool) -> None:
    for n, deflection in enumerate(craft.airframe.deflections):
        angle = deflection_angle(craft, deflection)
        if any_of(angle != 0.0):
            separation = deflection.separation * flaps_separate
            craft.flows.deflection[n] = panels.deflected(angle, separation, deflection.splits)
        else:
            craft.flows.deflection[n] = Deflected(0.0, 0.0)


@law
def kept_flow(flows: Flows, n: int) -> Flow:
    along, through, attack, speed = flows.along[n], flows.through[n], flows.attack[n], flows.speed[n]
    return Flow(along, through, attack, speed, flows.moment[n], flows.drag[n], flows.stall_shift[n])


@law
def _past_attached(panel: Panel, flow: Flow, attack: float, delay: float) -> float:
    return at_least(panels.past_stall(panel, flow, attack, delay), panels.past_broadside(flow))


@law
def _find_flows(craft: Craft) -> bool:
    """Returns whether any may have stalled."""
    flows, worst = craft.flows, zero_like(craft.air.speed)
    for n, panel in enumerate(craft.airframe.panels):
        flow = panels.flow_at(panel, flows.along[n], flows.through[n], flows.deflection)
        _, _, flows.attack[n], flows.speed[n], flows.moment[n], flows.drag[n], flows.stall_shift[n] = flow
        worst = at_least(_past_attached(panel, flow, flow.attack, panel.stall_delay), worst)
    return any_of(worst > _MAYBE_STALLED)


@law
def _stalled_sources(craft: Craft) -> list[float]:
    flows = craft.flows
    for n, panel in enumerate(craft.airframe.panels):
        flow = kept_flow(flows, n)
        stalled = _past_attached(panel, flow, flow.attack, panel.stall_delay) > _STALLED
        flows.source[n] = flow.attack
        if any_of(stalled):
            flows.source[n] = where(stalled, panels.stalled_source(panel, flow), flow.attack)
    return flows.source


@law
def _induce(craft: Craft, sources: list[float]) -> None:
    for number, band in enumerate(craft.airframe.induced):
        first = second = third = fourth = zero_like(craft.air.speed)
        for n in range(len(band)):
            first += band[n].first * sources[n]
            second += band[n].second * sources[n]
            third += band[n].third * sources[n]
            fourth += band[n].fourth * sources[n]
        store_from(craft.flows.induced, 4 * number, (first, second, third, fourth))


@law
def _feel_ground(craft: Craft) -> None:
    air, airframe = craft.air, craft.airframe
    height = air.height - dot(air.ned_from_body.z, airframe.wing_position)
    if any_of(height < panels.GROUND_EFFECT_SPANS * airframe.span):
        lost = panels.ground_effect(height, airframe.span)
        for n, panel in enumerate(airframe.panels):
            craft.flows.induced[n] *= 1.0 - lost * panel.drag_share


@law
def _find_loads(craft: Craft) -> bool:
    """Returns whether any may have stalled."""
    flows, worst = craft.flows, zero_like(craft.air.speed)
    for n, panel in enumerate(craft.airframe.panels):
        flow, induced = kept_flow(flows, n), flows.induced[n]
        flows.forward[n], flows.normal[n], _ = panels.attached_load(panel, flow, flow.attack - induced, induced)
        worst = at_least(panels.past_stall(panel, flow, flow.attack - induced, 1.0), worst)
    return any_of(worst > _MAYBE_STALLED)


@law
def _stall_loads(craft: Craft) -> float:
    """Returns the area of wing that has stalled."""
    flows, area = craft.flows, zero_like(craft.air.speed)
    for n, panel in enumerate(craft.airframe.panels):
        flow, induced = kept_flow(flows, n), flows.induced[n]
        stalled = _past_attached(panel, flow, flow.attack - induced, 1.0) > _STALLED
        if any_of(stalled):
            (forward, normal, moment), _ = panels.stalled_load(panel, flow, induced)
            flows.forward[n] = where(stalled, forward, flows.forward[n])
            flows.normal[n] = where(stalled, normal, flows.normal[n])
            flows.moment[n] = where(stalled, moment, flows.moment[n])
            area += where(stalled, panel.area * panel.is_wing, 0.0)
    return area


@law
def _add_up_loads(craft: Craft) -> None:
    flows, zero = craft.flows, zero_like(craft.air.speed)
    force = moment = Vec3(zero, zero, zero)
    for n, panel in enumerate(craft.airframe.panels):
        load, lever = Load(flows.forward[n], flows.normal[n], flows.moment[n]), panel.leverage
        force = _plus_across(force + lever.force_forward * load.forward, lever.force_normal, load.normal)
        moment = moment + lever.moment_forward * load.forward + lever.moment_normal * load.normal
        moment = _plus_across(moment, lever.moment_moment, load.moment)
    moment -= times(craft.airframe.camber_damping, craft.state.rates_body) * craft.air.speed
    craft.state.force_body += force * craft.air.density
    craft.state.moment_body += moment * craft.air.density


@law
def _plus_across(total: Vec3, axis: Vec3, size: float) -> Vec3:
    """Adds along an axis that has no x, as a panel's normal and span have none."""
    return Vec3(total.x, total.y + axis.y * size, total.z + axis.z * size)


@law
def is_stalled(craft: Craft, stalled_area: float) -> bool:
    """Air that merely drifts past a parked aircraft does not count."""
    in_flight = (craft.air.speed > 1.0) & (not craft.state.on_ground)
    return in_flight & (stalled_area > 0.1 * craft.airframe.wing_area)
