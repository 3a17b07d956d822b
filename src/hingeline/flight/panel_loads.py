"""The force on each of one aircraft's panels, from the flows that the kernel finds for it."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from hingeline.arrays import Floats
from hingeline.flight.craft import Craft
from hingeline.flight.kernel.batch import Batch, Design
from hingeline.flight.kernel.build import SCRATCH_SCHEMAS
from hingeline.flight.kernel.lifting import kept_flow
from hingeline.flight.models.classic import ClassicPhysics
from hingeline.flight.models.jet import JetPhysics
from hingeline.flight.models.prop import PropPhysics
from hingeline.flight.world import World, surroundings_of
from hingeline.physics.compiled.columns import Field, is_list, layout
from hingeline.physics.jets import vortex_normal_force
from hingeline.physics.panels import Panel, classic_coefficients, coupled_coefficients, flow_at, ground_effect
from hingeline.physics.vectors import Mat3, Vec3, dot
from hingeline.rig.mixing import Channels


@dataclass(frozen=True, eq=False)
class PanelLoads:
    """A row for each panel. Vectors are forward-right-down, about the centre of mass."""

    position_body: Floats
    force_body: Floats
    separated: Floats
    """The share of its flow that has stalled, from 0 to 1."""


def panel_loads(design: Design, column: Floats, world: World) -> PanelLoads | None:
    """For one column of a batch, which is left as it was. None for a flight model that has no panels."""
    physics, panels = design.physics, design.airframe.panels
    if not isinstance(physics, ClassicPhysics):
        return None
    alone = Batch(design, 1)
    alone.data[:, 0], alone.state.active[0] = column, True
    alone.find_forces(world)
    craft, load = _plain_craft(alone, world), _coupled_load if isinstance(physics, PropPhysics) else _classic_load
    loads = [load(physics, craft, panel) for panel in panels]
    return PanelLoads(
        position_body=np.reshape([panel.position for panel in panels], (-1, 3)),
        force_body=np.reshape([force for force, _ in loads], (-1, 3)),
        separated=np.array([separated for _, separated in loads], np.float64),
    )


def _coupled_load(physics: ClassicPhysics, craft: Craft, panel: Panel) -> tuple[Vec3, float]:
    air, airframe, flow = craft.air, craft.airframe, kept_flow(craft.flows, panel.number)
    near_ground = ground_effect(air.height - dot(air.ned_from_body.z, airframe.wing_position), airframe.span)
    induced_speed = craft.flows.induced[panel.number] * (1.0 - near_ground * panel.drag_share)
    (forward, normal, _), attached = coupled_coefficients(panel, flow, induced_speed)
    if isinstance(physics, JetPhysics) and panel.vortex_lift:
        normal += vortex_normal_force(panel, flow)
    return _force(craft, panel, flow.speed, forward, normal), 1.0 - attached


def _classic_load(physics: ClassicPhysics, craft: Craft, panel: Panel) -> tuple[Vec3, float]:
    flows = craft.flows
    flow = flow_at(panel, physics.surface_air_velocity(craft, panel), flows.deflection, flows.deflection_drag)
    (forward, normal, _), stalled = classic_coefficients(panel, flow, flows.deflection)
    return _force(craft, panel, flow.speed, forward, normal), float(stalled)


def _force(craft: Craft, panel: Panel, speed: float, forward: float, normal: float) -> Vec3:
    return (panel.forward * forward + panel.normal * normal) * (0.5 * craft.air.density * speed**2 * panel.area)


def _plain_craft(batch: Batch, world: World) -> Craft:
    """The batch's first aircraft as the last step left it, for laws and hooks that run uncompiled."""
    design, airframe = batch.design, batch.design.airframe
    sizes = {name: len(getattr(airframe, name)) for name in ("engines", "deflections")}
    sizes |= {"panels": 3 * len(airframe.induced), "channels": len(Channels._fields)}
    groups = [_named(batch.data[rows, 0], fields) for rows, fields in design.groups]
    scratch = batch._scratch[0][:, 0]
    for schema in SCRATCH_SCHEMAS:
        fields = list(layout(schema, sizes))
        groups.append(_named(scratch, fields))
        scratch = scratch[sum(field.rows for field in fields) :]
    return Craft(airframe, surroundings_of(world), world.packed()[1].data, *groups)


def _named(column: Floats, fields: list[Field]) -> Any:
    return SimpleNamespace(**{f.name: _value(column[f.first_row : f.first_row + f.rows], f.kind) for f in fields})


def _value(rows: Floats, kind: Any) -> Any:
    if kind in (bool, int):
        return kind(rows.copy().view(np.int64)[0])
    if kind is Mat3:
        return Mat3(*(Vec3(*row) for row in rows.reshape(3, 3).tolist()))
    return rows.tolist() if is_list(kind) else kind(*rows.tolist())
