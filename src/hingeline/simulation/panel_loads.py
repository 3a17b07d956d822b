"""The force on each of one aircraft's panels, from the flows that the kernel finds for it."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.compiler.schemas import SCALARS, RowField, is_list, is_vector, item_of, placed_fields, slots_of
from hingeline.dynamics.aero import stored_flow
from hingeline.dynamics.compiled import CompiledModel, KernelArguments
from hingeline.dynamics.models.composed import ComposedPhysics
from hingeline.dynamics.models.forces import ForcePhysics
from hingeline.dynamics.state import Craft
from hingeline.physics.panels import Panel, SectionLoad, classic_load, panel_force, stalled_load
from hingeline.physics.vectors import Vec3
from hingeline.simulation.batch import Batch
from hingeline.simulation.world import World, world_constants


@dataclass(frozen=True, eq=False)
class PanelLoads:
    """A row for each panel. Vectors are forward-right-down, about the unshifted centre of mass."""

    position_body: Floats
    force_body: Floats
    separated: Floats
    """The share of its flow that has stalled, from 0 to 1."""
    centre_of_mass_body: Floats
    """Where the centre of mass is: zero, unless `external.centre_of_mass_shift_body` moves it."""


def panel_loads(compiled: CompiledModel, column: Floats, world: World) -> PanelLoads | None:
    """For one column of a batch, which is left as it was. None for a flight model that has no panels."""
    physics, panels = compiled.physics, compiled.airframe.panels
    if not (isinstance(physics, ForcePhysics) and compiled.airframe.composition.panels):
        return None
    alone = Batch(compiled, 1)
    alone.data[:, 0], alone.state.active[0] = column, True
    alone.find_forces(world)
    craft, load = _plain_craft(alone, world), _coupled_load if isinstance(physics, ComposedPhysics) else _classic_load
    loads = [load(physics, craft, panel) for panel in panels]
    return PanelLoads(
        position_body=np.reshape([panel.position for panel in panels], (-1, 3)),
        force_body=np.reshape([force for force, _ in loads], (-1, 3)),
        separated=np.array([separated for _, separated in loads], np.float64),
        centre_of_mass_body=alone.external.centre_of_mass_shift_body[0].astype(np.float64),
    )


def _coupled_load(physics: ForcePhysics, craft: Craft, panel: Panel) -> tuple[Vec3, float]:
    state = craft.aero.panels[panel.number]
    load = SectionLoad(state.chordwise_load, state.normal_load, state.moment)
    _, attached = stalled_load(panel, stored_flow(state), state.downwash)
    return panel_force(panel, load, craft.air.density), 1.0 - attached


def _classic_load(physics: ForcePhysics, craft: Craft, panel: Panel) -> tuple[Vec3, float]:
    load, stalled = classic_load(panel, physics.surface_air_velocity(craft, panel), craft.aero.deflections)
    return panel_force(panel, load, craft.air.density), float(stalled)


def _plain_craft(batch: Batch, world: World) -> Craft:
    """The batch's first aircraft as the last step left it, for laws and hooks that run uncompiled."""
    compiled, scratch = batch.compiled, KernelArguments(*batch.call.values).scratch[:: batch.width]
    external, controls, state = (_named(batch.data[:, 0], fields) for fields in compiled.fields)
    worked = (_named(scratch, fields) for fields in compiled.scratch_fields)
    airframe, heights = compiled.airframe, world.packed()[1].data
    return Craft(airframe, airframe.composition, world_constants(world), heights, controls, state, external, *worked)


def _named(column: Floats, fields: list[RowField]) -> Any:
    return SimpleNamespace(**{f.name: _value(column[f.first_row : f.first_row + f.rows], f.kind) for f in fields})


def _value(rows: Floats, kind: Any) -> Any:
    if kind in SCALARS:
        return kind(rows[0] if kind is float else rows.copy().view(np.int64)[0])
    if is_list(kind):
        return [_value(item, item_of(kind)) for item in rows.reshape(-1, slots_of(item_of(kind)))]
    members = {name: _value(rows[slot : slot + slots_of(x)], x) for name, (x, slot) in placed_fields(kind).items()}
    return kind(**members) if is_vector(kind) else SimpleNamespace(**members)
