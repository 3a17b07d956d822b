"""The aerodynamics stage: strip theory, with each panel in the downwash of all the others (a vortex lattice).

It makes several short passes over the panels, which pipeline better than one long one. Each pass assumes attached flow.
The stall passes run only if some aircraft in the tile (see `physics/maths.py`) has separated flow.
"""

from collections.abc import Iterable
from typing import Protocol

from hingeline.dynamics import mach
from hingeline.dynamics.constants import PartDeflection
from hingeline.dynamics.fcs import natural_damping
from hingeline.dynamics.state import Craft, PanelState
from hingeline.physics import panels
from hingeline.physics.fuselage import crossflow_loads, wave_drag_area
from hingeline.physics.maths import any_lane, clip, maximum
from hingeline.physics.panels import EffectiveDeflection, Panel, PanelFlow
from hingeline.physics.vectors import Vec3, cross, dot, mat_vec

# Thresholds on the excess of V sin(alpha) over the stall, in m/s. They are above 0 so that an aircraft at rest does not
# count as stalled. The second decides whether a tile runs the stall passes, and is lower to allow for rounding.
_STALLED, _MAYBE_STALLED = 2e-4, 1e-4


class PanelHooks(Protocol):
    """What this stage calls of a flight model."""

    def surface_air_velocity(self, craft: Craft, panel: Panel) -> Vec3: ...


def add_coupled_panel_loads(model: PanelHooks, craft: Craft) -> None:
    airframe = craft.airframe
    read_deflections(craft, True)
    if airframe.is_compressible:
        mach.reduce_flap_effects(craft)
    some_stalled = _find_flows(model, craft)
    if airframe.is_compressible:
        mach.scale_flows(craft)
        some_stalled = _restart_lattice_inputs(craft)
    if some_stalled:
        _stall_lattice_inputs(craft)
    _find_downwash(craft)
    _apply_ground_effect(craft)
    if airframe.is_compressible:
        mach.shift_centres_of_lift(craft)
    some_stalled |= _find_loads(craft)
    craft.state.stalled = is_stalled(craft, _stall_loads(craft)) if some_stalled else False
    if airframe.has_vortex_lift:
        _add_vortex_lift(craft)
    _sum_loads(craft)
    _add_downwash_lag(craft)
    craft.air.rate_damping = natural_damping(craft)


def local_air_velocity(craft: Craft, panel: Panel) -> Vec3:
    """The panel's velocity through the air, with the aircraft's rotation and any slipstream."""
    velocity = craft.air.velocity_body + cross(craft.state.rates_body, panel.flow_point)
    if panel.engine >= 0:
        velocity += panel.slipstream_share * craft.state.slipstream[panel.engine]
    return velocity


def fuselage_drag_area(craft: Craft) -> float:
    body, state = craft.airframe.fuselage, craft.state
    gear = body.fixed_gear_drag_area + body.retracting_gear_drag_area * state.gear_extension
    area = body.drag_area + gear + body.airbrake_drag_area * state.airbrake_extension
    return area + wave_drag_area(body, craft.air.mach) if craft.airframe.is_compressible else area


def add_crossflow_loads(craft: Craft) -> None:
    state, air = craft.state, craft.air
    force, moment = crossflow_loads(craft.airframe.fuselage, air.velocity_body, state.rates_body, air.density)
    state.force_body += force
    state.moment_body += moment


def deflection_angle(craft: Craft, deflection: PartDeflection) -> float:
    angle = (craft.state.part_values[deflection.part] - deflection.zero) * deflection.radians_per_value
    return angle * craft.external.control_scale


def read_deflections(craft: Craft, flaps_separate: bool) -> None:
    """Fill `craft.aero.deflections`. With `flaps_separate`, a control loses effectiveness at large angles."""
    for n, deflection in enumerate(craft.airframe.deflections):
        angle = deflection_angle(craft, deflection)
        if any_lane(angle != 0.0):
            separation = deflection.separation * flaps_separate
            craft.aero.deflections[n] = panels.effective_deflection(angle, separation, deflection.splits)
        else:
            craft.aero.deflections[n] = EffectiveDeflection(0.0, 0.0)


def stored_flow(state: PanelState) -> PanelFlow:
    return PanelFlow(
        state.v_chordwise, state.v_normal, state.v_sin_alpha, state.speed, state.moment, state.cd0, state.stall_shift
    )


def _each_panel(craft: Craft) -> Iterable[tuple[Panel, PanelState]]:
    return zip(craft.airframe.panels, craft.aero.panels, strict=False)


def _separation_excess(panel: Panel, flow: PanelFlow, v_sin_alpha: float, delay: float) -> float:
    return maximum(panels.stall_excess(panel, flow, v_sin_alpha, delay), panels.reverse_flow_excess(flow))


def _find_flows(model: PanelHooks, craft: Craft) -> bool:
    """Store each panel's flow. Returns whether any panel may have stalled."""
    for panel, state in _each_panel(craft):
        state.v_chordwise, state.v_normal = panels.resolve_velocity(panel, model.surface_air_velocity(craft, panel))
    worst = 0.0
    for panel, state in _each_panel(craft):
        section = panels.deflected_section(panel, craft.aero.deflections)
        flow = panels.panel_flow(section, state.v_chordwise, state.v_normal)
        _, _, state.v_sin_alpha, state.speed, state.moment, state.cd0, state.stall_shift = flow
        worst = maximum(_start_lattice_input(panel, state, flow), worst)
    return any_lane(worst > _MAYBE_STALLED)


def _restart_lattice_inputs(craft: Craft) -> bool:
    """After the flows have been changed. Returns whether any panel may have stalled."""
    worst = 0.0
    for panel, state in _each_panel(craft):
        worst = maximum(_start_lattice_input(panel, state, stored_flow(state)), worst)
    return any_lane(worst > _MAYBE_STALLED)


def _start_lattice_input(panel: Panel, state: PanelState, flow: PanelFlow) -> float:
    """As in attached flow. Returns how far the panel is past separation."""
    state.lattice_input = flow.v_sin_alpha
    return _separation_excess(panel, flow, flow.v_sin_alpha, panel.stall_delay)


def _stall_lattice_inputs(craft: Craft) -> None:
    for panel, state in _each_panel(craft):
        flow = stored_flow(state)
        if _separation_excess(panel, flow, flow.v_sin_alpha, panel.stall_delay) > _STALLED:
            state.lattice_input = panels.stalled_lattice_input(panel, flow)


def _find_downwash(craft: Craft) -> None:
    """The influence matrix times each panel's V sin(alpha), by way of each mirror pair's sum and difference."""
    airframe, states = craft.airframe, craft.aero.panels
    for pair in airframe.mirror_pairs:
        a, b = states[pair.first], states[pair.second]
        a.lattice_input, b.lattice_input = a.lattice_input + b.lattice_input, a.lattice_input - b.lattice_input
    for band in airframe.influence_matrix:
        sums = [0.0, 0.0, 0.0, 0.0]
        for column in band.columns:
            flow = states[column.panel].lattice_input
            sums = [total + factor * flow for total, factor in zip(sums, column.factors, strict=True)]
        for row, total in zip((band.first, band.second, band.third, band.fourth), sums, strict=True):
            states[row].downwash = total
    for pair in airframe.mirror_pairs:
        a, b = states[pair.first], states[pair.second]
        a.downwash, b.downwash = a.downwash + b.downwash, a.downwash - b.downwash


def _apply_ground_effect(craft: Craft) -> None:
    air, airframe = craft.air, craft.airframe
    height = air.height - dot(air.ned_from_body.z, airframe.wing_position)
    if any_lane(height < panels.GROUND_EFFECT_SPANS * airframe.span):
        lost = panels.ground_effect(height, airframe.span)
        for panel, state in _each_panel(craft):
            state.downwash *= 1.0 - lost * panel.induced_drag_share


def _find_loads(craft: Craft) -> bool:
    """Store each panel's load in attached flow. Returns whether any panel may have stalled."""
    worst = 0.0
    for panel, state in _each_panel(craft):
        flow, downwash = stored_flow(state), state.downwash
        state.chordwise_load, state.normal_load, _ = panels.attached_load(
            panel, flow, flow.v_sin_alpha - downwash, downwash
        )
        worst = maximum(panels.stall_excess(panel, flow, flow.v_sin_alpha - downwash, 1.0), worst)
    return any_lane(worst > _MAYBE_STALLED)


def _stall_loads(craft: Craft) -> float:
    """Replace the loads of stalled panels. Returns the area of wing that has stalled."""
    area = 0.0
    for panel, state in _each_panel(craft):
        flow, downwash = stored_flow(state), state.downwash
        if _separation_excess(panel, flow, flow.v_sin_alpha - downwash, 1.0) > _STALLED:
            (state.chordwise_load, state.normal_load, state.moment), _ = panels.stalled_load(panel, flow, downwash)
            area += panel.area * panel.is_wing
    return area


def _add_vortex_lift(craft: Craft) -> None:
    for panel, state in _each_panel(craft):
        if panel.vortex_lift:
            share = state.vortex_share if craft.airframe.is_compressible else 1.0
            state.normal_load += share * panels.vortex_normal_force(panel, stored_flow(state))


def _add_downwash_lag(craft: Craft) -> None:
    """CL_alphadot and Cm_alphadot. They need attached flow, so they fade out from 14° to 30° off the nose."""
    air, derivatives = craft.air, mach.derivatives_now(craft)
    speed = clip(10.0 * air.velocity_body.x - 8.7 * air.speed, 0.0, air.speed)
    scale = 0.5 * air.density * speed * craft.state.alpha_rate
    craft.state.force_body -= Vec3(0.0, 0.0, derivatives.lag_lift * scale)
    craft.state.moment_body += Vec3(0.0, derivatives.lag_moment * scale, 0.0)


def _sum_loads(craft: Craft) -> None:
    force = moment = Vec3(0.0, 0.0, 0.0)
    for panel, state in _each_panel(craft):
        chordwise, normal, transform = state.chordwise_load, state.normal_load, panel.load_transform
        force = _add_yz(force + transform.force_per_chordwise * chordwise, transform.force_per_normal, normal)
        moment = moment + transform.moment_per_chordwise * chordwise + transform.moment_per_normal * normal
        moment = _add_yz(moment, transform.moment_per_section_moment, state.moment)
    moment -= mat_vec(craft.airframe.camber_damping, craft.state.rates_body) * craft.air.speed
    sin_beta = craft.air.velocity_body.y / maximum(craft.air.speed, 1.0)
    moment += Vec3(craft.airframe.sideslip_roll_arm * force.z * sin_beta, 0.0, 0.0)
    craft.state.force_body += force * craft.air.density
    craft.state.moment_body += moment * craft.air.density


def _add_yz(total: Vec3, axis: Vec3, size: float) -> Vec3:
    """Adds along an axis whose x is 0, such as a panel's normal or span axis."""
    return Vec3(total.x, total.y + axis.y * size, total.z + axis.z * size)


def is_stalled(craft: Craft, stalled_area: float) -> bool:
    """Whether over a tenth of the wing's area has stalled, in flight."""
    in_flight = (craft.air.speed > 1.0) & (not craft.state.on_ground)
    return in_flight & (stalled_area > 0.1 * craft.airframe.wing_area)
