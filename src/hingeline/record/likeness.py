"""What a page needs to know to draw an aircraft."""

import hashlib
from collections.abc import Sequence

import numpy as np

from hingeline.aircraft.aircraft import Aircraft, Model
from hingeline.errors import HingelineError
from hingeline.net.protocol import AircraftInfo, ModelInfo, PartInfo
from hingeline.rig.part import Part


def model_of(aircraft: Aircraft) -> Model:
    if aircraft.model is None:
        raise HingelineError(f"{aircraft.name} has no mesh to draw. Make the aircraft with hingeline.load.")
    return aircraft.model


def describe_aircraft(aircraft: Aircraft, max_throttle: float) -> AircraftInfo:
    kinds = {part.kind for part in aircraft.parts}
    return AircraftInfo(
        name=aircraft.name,
        model=describe_model(model_of(aircraft), aircraft.parts),
        body_from_model=tuple(aircraft.body_from_model.ravel().tolist()),
        max_throttle=float(max_throttle),
        has_flaps=bool(kinds & {"flap", "le_flap"}),
        has_airbrake=bool(kinds & {"airbrake", "spoiler", "drag_rudder"}),
        gear_retracts="gear" in kinds or any(wheel.retracts for wheel in aircraft.description.wheels),
    )


def describe_model(model: Model, parts: Sequence[Part]) -> ModelInfo:
    return ModelInfo(
        url=f"/models/{hashlib.sha256(model.glb).hexdigest()}.glb",
        hidden_nodes=tuple(map(int, model.hidden_nodes)),
        parts=tuple(map(_describe_part, parts)),
    )


def _describe_part(part: Part) -> PartInfo:
    point, axis = np.array([part.hinge.point, part.hinge.axis], dtype=float).tolist()
    return PartInfo(
        name=part.name,
        kind=part.kind,
        motion=part.motion,
        nodes=tuple(map(int, part.nodes)),
        hinge_point_model=tuple(point),
        hinge_axis_model=tuple(axis),
        rest_si=float(part.rest * part.si_per_unit),
        clip=part.clip,
        spins=part.kind in ("propeller", "wheel"),
    )
