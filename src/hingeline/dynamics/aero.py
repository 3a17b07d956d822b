"""The aerodynamics stage: strip theory, with each panel in the downwash of all the others (a vortex lattice).

It is several short passes over the panels, which a processor overlaps better than one long one. Each pass assumes
attached flow, and only a tile with separated flow somewhere goes over the panels again.
"""

from typing import Protocol

from hingeline.compiler.columns import store_from
from hingeline.dynamics.constants import PartDeflection
from hingeline.dynamics.fcs import natural_damping
from hingeline.dynamics.state import Craft, PanelScratch
from hingeline.physics import panels
from hingeline.physics.law import law
from hingeline.physics.maths import any_lane, maximum, where, zero_like
from hingeline.physics.panels import EffectiveDeflection, Panel, PanelFlow, SectionLoad
from hingeline.physics.vectors import Vec3, dot, mat_vec

# How far past the stall counts, in m/s. It is above 0 so that a wreck in still air asks for no second pass, and the
# second is lower so that rounding cannot hide a stall from its tile.
_STALLED, _MAYBE_STALLED = 2e-4, 1e-4


class PanelHooks(Protocol):
    """What this stage calls of a flight model."""

    def surface_air_velocity(self, craft: Craft, panel: Panel) -> Vec3: ...


@law
def add_coupled_panel_loads(model: PanelHooks, craft: Craft) -> None:
    flows = craft.flows
    read_deflections(craft, True)
    for n, panel in enumerate(craft.airframe.panels):
        flows.v_chordwise[n], flows.v_normal[n] = panels.resolve_velocity(
            panel, model.surface_air_velocity(craft, panel)
        )
    some_stalled = _find_flows(craft)
    _find_downwash(craft, _stalled_lattice_inputs(craft) if some_stalled else flows.v_sin_alpha)
    _apply_ground_effect(craft)
    some_stalled |= _find_loads(craft)
    craft.state.stalled = is_stalled(craft, _stall_loads(craft)) if some_stalled else False
    _sum_loads(craft)
    craft.air.rate_damping = natural_damping(craft)


@law
def deflection_angle(craft: Craft, deflection: PartDeflection) -> float:
    return (craft.state.part_values[deflection.part] - deflection.zero) * deflection.radians_per_value


@law
def read_deflections(craft: Craft, flaps_separate: bool) -> None:
    for n, deflection in enumerate(craft.airframe.deflections):
        angle = deflection_angle(craft, deflection)
        if any_lane(angle != 0.0):
            separation = deflection.separation * flaps_separate
            craft.flows.deflection[n] = panels.effective_deflection(angle, separation, deflection.splits)
        else:
            craft.flows.deflection[n] = EffectiveDeflection(0.0, 0.0)


@law
def stored_flow(flows: PanelScratch, n: int) -> PanelFlow:
    v_chordwise, v_normal, v_sin_alpha, speed = (
        flows.v_chordwise[n],
        flows.v_normal[n],
        flows.v_sin_alpha[n],
        flows.speed[n],
    )
    return PanelFlow(v_chordwise, v_normal, v_sin_alpha, speed, flows.moment[n], flows.cd0[n], flows.stall_shift[n])


@law
def _separation_excess(panel: Panel, flow: PanelFlow, v_sin_alpha: float, delay: float) -> float:
    return maximum(panels.stall_excess(panel, flow, v_sin_alpha, delay), panels.reverse_flow_excess(flow))


@law
def _find_flows(craft: Craft) -> bool:
    """Returns whether any may have stalled."""
    flows, worst = craft.flows, zero_like(craft.air.speed)
    for n, panel in enumerate(craft.airframe.panels):
        flow = panels.panel_flow(panel, flows.v_chordwise[n], flows.v_normal[n], flows.deflection)
        _, _, flows.v_sin_alpha[n], flows.speed[n], flows.moment[n], flows.cd0[n], flows.stall_shift[n] = flow
        worst = maximum(_separation_excess(panel, flow, flow.v_sin_alpha, panel.stall_delay), worst)
    return any_lane(worst > _MAYBE_STALLED)


@law
def _stalled_lattice_inputs(craft: Craft) -> list[float]:
    flows = craft.flows
    for n, panel in enumerate(craft.airframe.panels):
        flow = stored_flow(flows, n)
        stalled = _separation_excess(panel, flow, flow.v_sin_alpha, panel.stall_delay) > _STALLED
        flows.lattice_input[n] = flow.v_sin_alpha
        if any_lane(stalled):
            flows.lattice_input[n] = where(stalled, panels.stalled_lattice_input(panel, flow), flow.v_sin_alpha)
    return flows.lattice_input


@law
def _find_downwash(craft: Craft, inputs: list[float]) -> None:
    """The influence matrix times each panel's V sin(alpha), four rows at a time."""
    for number, band in enumerate(craft.airframe.influence_matrix):
        first = second = third = fourth = zero_like(craft.air.speed)
        for n in range(len(band)):
            first += band[n].first * inputs[n]
            second += band[n].second * inputs[n]
            third += band[n].third * inputs[n]
            fourth += band[n].fourth * inputs[n]
        store_from(craft.flows.downwash, 4 * number, (first, second, third, fourth))


@law
def _apply_ground_effect(craft: Craft) -> None:
    air, airframe = craft.air, craft.airframe
    height = air.height - dot(air.ned_from_body.z, airframe.wing_position)
    if any_lane(height < panels.GROUND_EFFECT_SPANS * airframe.span):
        lost = panels.ground_effect(height, airframe.span)
        for n, panel in enumerate(airframe.panels):
            craft.flows.downwash[n] *= 1.0 - lost * panel.induced_drag_share


@law
def _find_loads(craft: Craft) -> bool:
    """Returns whether any may have stalled."""
    flows, worst = craft.flows, zero_like(craft.air.speed)
    for n, panel in enumerate(craft.airframe.panels):
        flow, downwash = stored_flow(flows, n), flows.downwash[n]
        flows.chordwise_load[n], flows.normal_load[n], _ = panels.attached_load(
            panel, flow, flow.v_sin_alpha - downwash, downwash
        )
        worst = maximum(panels.stall_excess(panel, flow, flow.v_sin_alpha - downwash, 1.0), worst)
    return any_lane(worst > _MAYBE_STALLED)


@law
def _stall_loads(craft: Craft) -> float:
    """Returns the area of wing that has stalled."""
    flows, area = craft.flows, zero_like(craft.air.speed)
    for n, panel in enumerate(craft.airframe.panels):
        flow, downwash = stored_flow(flows, n), flows.downwash[n]
        stalled = _separation_excess(panel, flow, flow.v_sin_alpha - downwash, 1.0) > _STALLED
        if any_lane(stalled):
            (chordwise, normal, moment), _ = panels.stalled_load(panel, flow, downwash)
            flows.chordwise_load[n] = where(stalled, chordwise, flows.chordwise_load[n])
            flows.normal_load[n] = where(stalled, normal, flows.normal_load[n])
            flows.moment[n] = where(stalled, moment, flows.moment[n])
            area += where(stalled, panel.area * panel.is_wing, 0.0)
    return area


@law
def _sum_loads(craft: Craft) -> None:
    flows, zero = craft.flows, zero_like(craft.air.speed)
    force = moment = Vec3(zero, zero, zero)
    for n, panel in enumerate(craft.airframe.panels):
        load, transform = (
            SectionLoad(flows.chordwise_load[n], flows.normal_load[n], flows.moment[n]),
            panel.load_transform,
        )
        force = _add_yz(force + transform.force_per_chordwise * load.chordwise, transform.force_per_normal, load.normal)
        moment = moment + transform.moment_per_chordwise * load.chordwise + transform.moment_per_normal * load.normal
        moment = _add_yz(moment, transform.moment_per_section_moment, load.moment)
    moment -= mat_vec(craft.airframe.camber_damping, craft.state.rates_body) * craft.air.speed
    craft.state.force_body += force * craft.air.density
    craft.state.moment_body += moment * craft.air.density


@law
def _add_yz(total: Vec3, axis: Vec3, size: float) -> Vec3:
    """Adds along an axis that has no x, as a panel's normal and span have none."""
    return Vec3(total.x, total.y + axis.y * size, total.z + axis.z * size)


@law
def is_stalled(craft: Craft, stalled_area: float) -> bool:
    """Whether over a tenth of the wing's area has stalled, in flight."""
    in_flight = (craft.air.speed > 1.0) & (not craft.state.on_ground)
    return in_flight & (stalled_area > 0.1 * craft.airframe.wing_area)
