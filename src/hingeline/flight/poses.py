"""Where a game draws each aircraft and its parts."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from hingeline.aircraft.aircraft import Aircraft
from hingeline.arrays import Floats, Ints
from hingeline.errors import HingelineError
from hingeline.flight.engine_axes import EngineAxes, engine_from_ned_of, imported_from_file_of
from hingeline.flight.kernel.batch import Batch
from hingeline.flight.kernel.live import LiveArrays
from hingeline.flight.transforms import Transforms
from hingeline.gltf.clips import read_clips
from hingeline.gltf.read import read_bytes
from hingeline.gltf.scene import Scene
from hingeline.gltf.transforms import compose
from hingeline.physics.rigid_body import turned
from hingeline.physics.vectors import Quat, Vec3
from hingeline.rig.drive import name_suggestion
from hingeline.rig.posing import Poser

_POSERS: WeakKeyDictionary[Aircraft, tuple[Poser, tuple[str, ...]]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Poses:
    """A copy of one moment, in an engine's axes, for `aircraft.model.glb` as that engine imports it."""

    axes: EngineAxes
    indices: Ints
    """The aircraft that each row is for."""
    root: Transforms = field(repr=False)
    """In the world, for the object that holds the whole imported scene."""
    body: Transforms = field(repr=False)
    """In the world, for cameras and colliders: at the centre of mass, with the engine's forward along the nose."""
    nodes: dict[int, Transforms] = field(repr=False)
    """Relative to its parent, for each node that a part moves, by its index in the file."""
    node_names: tuple[str, ...] = field(repr=False)
    """Of every node in the file, by index."""

    def node(self, name: str) -> Transforms:
        """The one of `nodes` that has this name."""
        found = [node for node in self.nodes if self.node_names[node] == name]
        if not found:
            mend = name_suggestion(str(name), [self.node_names[node] for node in self.nodes])
            raise HingelineError(f"No part moves a node named {name!r}. {mend}")
        if len(found) > 1:
            raise HingelineError(f"Nodes {found} are all named {name!r}. Take one by its index, from poses.nodes.")
        return self.nodes[found[0]]


def poses_of(aircraft: Aircraft, batch: Batch, which: Ints, seconds_ahead: float, axes: EngineAxes) -> Poses:
    state, body_from_airframe = batch.state, np.tile(np.eye(4), (len(which), 1, 1))
    body_from_airframe[:, :3, 3] = -batch.external.centre_of_mass_shift_body[which]
    engine_from_ned, imported_from_file = engine_from_ned_of(axes), imported_from_file_of(axes)
    file_from_imported = np.linalg.inv(imported_from_file)
    engine_from_body = engine_from_ned @ _ned_from_body(state, which, seconds_ahead)
    locals_in_file, names = _posed_nodes(aircraft, state.part_values[which].astype(float))
    return Poses(
        axes,
        which,
        root=Transforms(engine_from_body @ body_from_airframe @ (aircraft.body_from_model @ file_from_imported)),
        body=Transforms(engine_from_body @ np.linalg.inv(engine_from_ned)),
        nodes={
            node: Transforms(imported_from_file @ local @ file_from_imported) for node, local in locals_in_file.items()
        },
        node_names=names,
    )


def _ned_from_body(state: LiveArrays, which: Ints, seconds_ahead: float) -> Floats:
    """(n, 4, 4): carried on at the present velocity and rates, if the next step will move it."""
    seconds = seconds_ahead * (state.active[which] & ~state.crashed[which])[:, None]
    with np.errstate(all="ignore"):  # a bad number stays with its own aircraft
        position_ned = state.position_ned[which] + state.velocity_ned[which] * seconds
        w, x, y, z = turned(Quat(*state.attitude[which].T), Vec3(*(state.rates_body[which] * seconds).T))
    return compose(np.where(np.isfinite(position_ned), position_ned, 0.0), np.column_stack([x, y, z, w]), np.ones(3))


def _posed_nodes(aircraft: Aircraft, values_si: Floats) -> tuple[dict[int, Floats], tuple[str, ...]]:
    if aircraft.model is None:
        return {}, ()
    if aircraft not in _POSERS:
        document = read_bytes(aircraft.model.glb, aircraft.name)
        poser = Poser(Scene(document), read_clips(document), aircraft.parts)
        _POSERS[aircraft] = poser, tuple(node.name for node in document.nodes)
    poser, names = _POSERS[aircraft]
    rests_si = np.array([part.rest * part.si_per_unit for part in aircraft.parts])
    values_si = np.where(np.isfinite(values_si), values_si, rests_si)
    # To a thousandth, a clip has few enough poses for a whole fleet to share them.
    values_si = np.where([part.motion == "clip" for part in aircraft.parts], values_si.round(3), values_si)
    # The mixing keeps a part at rest when a clip moves its nodes, so one that is not at rest has been commanded.
    is_free = np.array([part.left_to_clip is None for part in aircraft.parts], dtype=bool)
    return poser.node_transforms(values_si, is_free | (np.abs(values_si - rests_si) > 1e-9)), names
