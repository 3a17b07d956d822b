"""Read a model for the hangar: its rig, its sliders, and all that the page shows of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from hingeline.aircraft.aircraft import Aircraft, AircraftMesh
from hingeline.common.arrays import Triple
from hingeline.common.errors import COMMAND_LINE, HingelineError, UserMessage
from hingeline.common.text import printable
from hingeline.convert.read import read_model
from hingeline.gltf.read import read_bytes
from hingeline.gltf.stores import is_sidecar
from hingeline.gltf.write import to_glb
from hingeline.loading.load import is_model, load
from hingeline.rig.drives import RANGES, Drives, updated_inputs
from hingeline.rig.finding.aligned_mesh import triangles_by_node
from hingeline.rig.gear_down import gear_down_triangles
from hingeline.rig.mixing import Inputs
from hingeline.rig.part import Part
from hingeline.rig.rig import Rig
from hingeline.scene.aircraft_visual import describe_model, mesh_of
from hingeline.server.hangar.overlay import describe_figures, describe_overlay
from hingeline.server.hangar.protocol import (
    AircraftOverlay,
    ControlInfo,
    HangarModel,
    KeyFigures,
    PartNotes,
    SkippedInfo,
)
from hingeline.shape.layout import NoAircraftError

_RANGES = {
    **{name: RANGES[name] for name in ("pitch", "roll", "yaw", "throttle", "flaps", "airbrake", "gear")},
    "alpha_deg": (-10.0, 30.0),
    "wheels": (0.0, 1.0),
}
_AT_REST = dict.fromkeys(_RANGES, 0.0) | {"gear": 1.0}
_SPIN_RAD_S = 8.0  # slow enough to see which way a propeller or a wheel turns
_HINGE_OVERSHOOT = 0.08
_BARE_HINGE_SHARE = 0.03  # of the model's size, for a part with no mesh
_AXES_WARNING = UserMessage("The shape is not like an aircraft's.", "If the arrows are wrong, use $forward and $up.")
_NO_MESH_NOTE = "it acts on the air, but moves no mesh"


class AircraftRig(Rig):
    """A rig with the parts of a loaded aircraft, cut ones included, in place of those that it would find itself."""

    def __init__(self, aircraft: Aircraft) -> None:
        model = mesh_of(aircraft)
        document = read_bytes(model.glb, aircraft.name)
        super().__init__(
            document, forward=model.frame.forward, up=model.frame.up, names=False, extras=False, overrides=False
        )
        self.frame, self.helpers, self.skipped = model.frame, model.hidden_nodes, model.skipped
        self.parts = aircraft.parts
        self.drives = Drives(self.parts, pitch_share=aircraft.description.pitch_share)
        self._carried = triangles_by_node(self.scene, self.helpers)
        self._values_si = [part.rest * part.si_per_unit for part in self.parts]


def rig_inputs(rig: Rig, controls: Mapping[str, float]) -> dict[str, float]:
    """The arguments of `Rig.update` for these slider values."""
    inputs = {name: min(max(controls.get(name, _AT_REST[name]), low), high) for name, (low, high) in _RANGES.items()}
    wheel_radius = max((part.radius for part in rig.parts), default=0.0)
    inputs["rolling_speed"] = inputs.pop("wheels") * _SPIN_RAD_S * wheel_radius
    return inputs | {"spin": inputs["throttle"] * _SPIN_RAD_S}


def describe_controls(rig: Rig) -> tuple[ControlInfo, ...]:
    def targets(controls: Mapping[str, float]) -> list[float]:
        return [order.target_si for order in rig.drives.orders(updated_inputs(Inputs(), rig_inputs(rig, controls)))]

    at_rest = targets({})
    return tuple(
        ControlInfo(
            name=name,
            min=ends[0],
            max=ends[1],
            rest=_AT_REST[name],
            moves_parts=not all(np.allclose(targets({name: end}), at_rest) for end in ends),
        )
        for name, ends in _RANGES.items()
    )


@dataclass(frozen=True, eq=False)
class InspectedModel:
    rig: Rig
    glb: bytes
    shown: HangarModel
    files: tuple[Path, ...]
    """The files that it was read from."""


def inspect_model(source: str, **options: Any) -> InspectedModel:
    """Takes whatever `load` does, with its options, and also a scene with no aircraft in it."""
    try:
        aircraft = load(source, fit=False, **options)
    except NoAircraftError as error:
        if not is_model(source):
            raise
        rig = Rig(source, **{key: options[key] for key in options.keys() & {"forward", "up", "allow_outside"}})
        model = AircraftMesh.of(rig, to_glb(rig.document), np.eye(4))
        return _inspection(rig.document.name, rig, model, tuple(rig.document.sources), word_for_hangar(error))
    return _inspect_aircraft(aircraft)


def word_for_hangar(text: str | HingelineError) -> str:
    """Printable, and in the command line's wording, since the hangar has no fields for options."""
    return printable(COMMAND_LINE.render(text))


def _inspect_aircraft(aircraft: Aircraft) -> InspectedModel:
    rig, model = AircraftRig(aircraft), mesh_of(aircraft)
    figures = word_for_hangar(aircraft.why_no_aeroplane) or describe_figures(aircraft)
    lowered = gear_down_triangles(rig)
    overlay = describe_overlay(aircraft, rig.airframe_triangles() if lowered is None else lowered)
    new_notes = [note for note in aircraft.notes if note not in model.warnings]
    guesses = tuple(word_for_hangar(note) for note in new_notes if not note.startswith("It is no aeroplane"))
    return _inspection(aircraft.name, rig, model, aircraft.sources, figures, overlay, guesses)


def _inspection(
    name: str,
    rig: Rig,
    model: AircraftMesh,
    files: tuple[Path, ...],
    figures: KeyFigures | str,
    overlay: AircraftOverlay | None = None,
    guesses: tuple[str, ...] = (),
) -> InspectedModel:
    doubts = [] if rig.frame.is_aircraft or isinstance(figures, str) else [_AXES_WARNING]
    shown = HangarModel(
        name=word_for_hangar(name),
        model=describe_model(model, rig.parts),
        notes=tuple(_part_notes(rig, part) for part in rig.parts),
        skipped=tuple(SkippedInfo(node=int(each.node), name=each.name, why=each.why) for each in rig.skipped),
        controls=describe_controls(rig),
        forward=rig.forward,
        up=rig.up,
        triangles=rig.scene.triangle_count,
        overrides=_overrides_name(files),
        warnings=tuple(map(word_for_hangar, [*doubts, *model.warnings])),
        overlay=overlay,
        figures=figures,
        guesses=guesses,
    )
    return InspectedModel(rig, model.glb, shown, files)


def _overrides_name(files: tuple[Path, ...]) -> str | None:
    beside = (path.name for path in files if is_sidecar(path.name))
    zipped = (name for path in files if path.suffix.lower() == ".zip" for name in read_model(path).sidecars)
    return next(map(word_for_hangar, chain(beside, zipped)), None)


def _part_notes(rig: Rig, part: Part) -> PartNotes:
    why = part.why or ("" if part.nodes else _NO_MESH_NOTE)
    return PartNotes(
        side=part.side,
        unit=part.unit,
        min=float(part.min),
        max=float(part.max),
        si_per_unit=part.si_per_unit,
        why=why + ("" if part.left_to_clip is None else f"; left to {rig.clips[part.left_to_clip].name!r}"),
        is_cut=part.source == "cut",
        hinge_ends_model=_hinge_ends(rig, part) if part.nodes and part.motion != "clip" else None,
    )


def _hinge_ends(rig: Rig, part: Part) -> tuple[Triple, Triple]:
    """The ends of the hinge line to draw: along the whole part and a little beyond, or half a wheel's radius."""
    point, axis = np.array(part.hinge.point), np.array(part.hinge.axis)
    offsets = rig.part_triangles(part).reshape(-1, 3) - point
    if len(offsets):
        along = offsets @ axis
        radius = np.linalg.norm(offsets - np.outer(along, axis), axis=1).max()
        middle, half = 0.5 * (along.min() + along.max()), max(0.5 * np.ptp(along), 0.5 * radius)
    else:
        middle, half = 0.0, _BARE_HINGE_SHARE * np.ptp(rig.scene.bounds, axis=0).max()
    start, end = (point + np.outer(middle + (1 + _HINGE_OVERSHOOT) * np.array([-half, half]), axis)).tolist()
    return tuple(start), tuple(end)
