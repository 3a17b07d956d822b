"""What the viewer needs to draw an aircraft: its model, moving parts, engines and landing gear."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from hingeline.aircraft.aircraft import Aircraft, AircraftMesh, Leg, body_point
from hingeline.aircraft.description import Description
from hingeline.aircraft.engines import Jet
from hingeline.common.arrays import Triple
from hingeline.common.errors import HingelineError
from hingeline.dynamics.airframe.engines import placed_engines
from hingeline.rig.part import Part, has_authored_gear
from hingeline.scene.panels import PanelInfo, describe_panels, rounded_point
from hingeline.simulation.core import core_of

if TYPE_CHECKING:  # a replay needs no compiler
    from hingeline.dynamics.constants import Airframe
    from hingeline.simulation.simulation import Simulation


class PartInfo(Struct, frozen=True, kw_only=True):
    """How to draw a part. Its values are radians for a rotation, metres for a translation and 0 to 1 for a clip."""

    name: str
    kind: str
    motion: str
    nodes: tuple[int, ...]
    hinge_point_model: Triple
    hinge_axis_model: Triple
    rest_si: float
    """Its value in the pose that the model was made in."""
    clip: int | None
    """The index of the glTF animation that moves it."""
    spins: bool
    """A propeller or a wheel, whose angle wraps round."""


class ModelInfo(Struct, frozen=True, kw_only=True):
    url: str
    """Of the GLB. It holds the file's hash, so a browser may cache it for good."""
    hidden_nodes: tuple[int, ...]
    parts: tuple[PartInfo, ...]


class EngineInfo(Struct, frozen=True, kw_only=True):
    is_jet: bool
    position_body_m: Triple
    """The propeller's hub or the nozzle's exit."""
    axis_body: Triple
    diameter_m: float
    blades: int
    max_rpm: float


class LegInfo(Struct, frozen=True, kw_only=True):
    """A landing-gear leg that the model lacks, for the viewer to draw."""

    contact_body_m: Triple
    top_body_m: Triple
    brace_body_m: Triple | None
    radius_m: float
    tyres: int
    steer_rad: float
    retracts: bool


class LauncherInfo(Struct, frozen=True, kw_only=True):
    """A person or a catapult, for the viewer to draw."""

    is_hand: bool
    height_m: float
    """Of the waiting aircraft's centre of mass."""
    belly_m: float
    """Its lowest point, below that."""
    pitch_rad: float
    stroke_m: float


class AircraftInfo(Struct, frozen=True, kw_only=True):
    name: str
    model: ModelInfo
    body_from_model: tuple[float, ...]
    """4x4, row by row, into forward-right-down metres about the centre of mass."""
    engines: tuple[EngineInfo, ...]
    mass_kg: float
    span_m: float
    stall_speed_m_s: float
    top_speed_m_s: float
    """Both are rough and indicated: scales for gauges and sounds."""
    stall_speeds_m_s: tuple[float, ...] = ()
    """As flown at 1 g, with flaps up, half and full."""
    max_throttle: float
    has_flaps: bool
    has_airbrake: bool
    gear_retracts: bool
    panels: tuple[PanelInfo, ...] = ()
    legs: tuple[LegInfo, ...] = ()
    launcher: LauncherInfo | None = None
    castors: bool = False
    fuel_kg: float = 0.0
    """When full; 0 if none is burnt."""
    battery_cells: int = 0
    variant: str = ""
    """The flight model's class and settings, unless it is a built-in one as it comes."""
    variant_axes: tuple[str, ...] = ()
    """The controls that the flight model adds."""


@dataclass(frozen=True, eq=False)
class AircraftVisual:
    """`info` is sent as JSON. `glb` is served at `info.model.url`."""

    info: AircraftInfo
    glb: bytes = field(repr=False)


def aircraft_visual(sim: "Simulation") -> AircraftVisual:
    from hingeline.dynamics.models.options import variant_name
    from hingeline.scene.stall_warning import stall_table

    aircraft, airframe = sim.aircraft, core_of(sim).airframe
    model, kinds = mesh_of(aircraft), {part.kind for part in aircraft.parts}
    engines = (
        EngineInfo(
            is_jet=isinstance(described, Jet),
            position_body_m=(engine.position.x, engine.position.y, engine.position.z),
            axis_body=(engine.axis.x, engine.axis.y, engine.axis.z),
            diameter_m=float(described.diameter_m),
            blades=0 if isinstance(described, Jet) else described.blades,
            max_rpm=float(engine.max_rpm),
        )
        for (_, described, _), engine in zip(placed_engines(aircraft.description), airframe.engines, strict=True)
    )
    info = AircraftInfo(
        name=aircraft.name,
        model=describe_model(model, aircraft.parts),
        body_from_model=tuple(aircraft.body_from_model.ravel().tolist()),
        engines=tuple(engines),
        mass_kg=float(airframe.mass),
        span_m=float(airframe.span),
        stall_speed_m_s=float(airframe.stall_speed),
        top_speed_m_s=float(airframe.top_speed),
        stall_speeds_m_s=stall_table(core_of(sim).compiled).speeds_m_s,
        max_throttle=float(sim.max_throttle),
        has_flaps=bool(kinds & {"flap", "le_flap"}),
        has_airbrake=bool(kinds & {"airbrake", "spoiler", "drag_rudder"}),
        gear_retracts=has_authored_gear(aircraft.parts) or any(wheel.retracts for wheel in aircraft.description.wheels),
        panels=describe_panels(aircraft),
        legs=tuple(_describe_leg(leg, aircraft.description) for leg in model.legs),
        launcher=_describe_launcher(airframe) if airframe.launcher.speed and sim.physics.trims else None,
        castors=any(wheel.castors for wheel in aircraft.description.wheels),
        fuel_kg=float(airframe.stores.fuel_mass),
        battery_cells=int(airframe.stores.cells),
        variant=variant_name(sim.physics),
        variant_axes=tuple(sim.physics.axes),
    )
    return AircraftVisual(info, model.glb)


def _describe_launcher(airframe: "Airframe") -> LauncherInfo:
    launcher = airframe.launcher
    return LauncherInfo(
        is_hand=launcher.is_hand,
        height_m=float(launcher.height),
        belly_m=float(max((contact.position.z for contact in airframe.contacts), default=0.0)),
        pitch_rad=launcher.pitch,
        stroke_m=float(launcher.speed * launcher.duration / 2),
    )


def mesh_of(aircraft: Aircraft) -> AircraftMesh:
    if aircraft.model is None:
        raise HingelineError(f"{aircraft.name} has no mesh to draw. Make the aircraft with hingeline.load.")
    return aircraft.model


def describe_model(model: AircraftMesh, parts: Sequence[Part]) -> ModelInfo:
    return ModelInfo(
        url=f"models/{hashlib.sha256(model.glb).hexdigest()}.glb",
        hidden_nodes=tuple(map(int, model.hidden_nodes)),
        parts=tuple(map(_describe_part, parts)),
    )


def _describe_leg(leg: Leg, description: Description) -> LegInfo:
    return LegInfo(
        contact_body_m=rounded_point(body_point(description, leg.contact_m)),
        top_body_m=rounded_point(body_point(description, leg.top_m)),
        brace_body_m=None if leg.brace_m is None else rounded_point(body_point(description, leg.brace_m)),
        radius_m=leg.radius_m,
        tyres=leg.tyres,
        steer_rad=leg.steer_rad,
        retracts=leg.retracts,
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
