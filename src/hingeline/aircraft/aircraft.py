"""A loaded aircraft: its description, its moving parts, its mesh, and its fit to handbook figures."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from msgspec import structs

from hingeline.aircraft.description import Control, Description, Surface
from hingeline.common.arrays import Floats, Triple
from hingeline.common.errors import UserMessage
from hingeline.rig.kinds import DEFAULT_LIMITS_DEG, FALLBACK_LIMITS_DEG
from hingeline.rig.part import Part, Side, Skipped
from hingeline.rig.rig import Rig
from hingeline.shape.frame import Frame

BOUNDS = {
    "max_lift": (0.7, 1.4),
    "drag": (0.5, 2.0),
    "drag_due_to_lift": (0.0, 4.0),
    "propeller_efficiency": (0.75, 1.15),
}

BODY_FROM_DRAWING = np.diag([-1.0, 1.0, -1.0])


@dataclass(frozen=True)
class Fit:
    """The factors that bring an aircraft to its handbook's figures. Each multiplies the description's value."""

    max_lift: float = 1.0
    drag: float = 1.0
    drag_due_to_lift: float = 1.0
    """A factor on how fast the drag of all but the wing grows with lift, which `build_panels` applies."""
    propeller_efficiency: float = 1.0
    """A factor on the propellers' thrust, which `build_engines` applies."""
    figures: tuple[str, ...] = ()
    """The handbook's figures that it was fitted to."""
    not_fitted: tuple[tuple[str, str], ...] = ()
    """Each figure of the handbook that could not be fitted, or was missed, and why."""

    def applied_to(self, description: Description) -> Description:
        def fitted_surface(surface: Surface) -> Surface:
            sections = tuple(
                structs.replace(each, aerofoil=each.aerofoil and each.aerofoil.scaled(self.max_lift, self.drag))
                for each in surface.sections
            )
            return structs.replace(
                surface, aerofoil=surface.aerofoil.scaled(self.max_lift, self.drag), sections=sections
            )

        drag_area_m2 = description.fuselage.drag_area_m2
        return structs.replace(
            description,
            surfaces=tuple(map(fitted_surface, description.surfaces)),
            fuselage=structs.replace(description.fuselage, drag_area_m2=drag_area_m2 and drag_area_m2 * self.drag),
        )


@dataclass(frozen=True)
class Leg:
    """A landing gear leg to draw where the mesh has none. Points are [aft, right, up] in metres."""

    contact_m: Triple
    top_m: Triple
    brace_m: Triple | None
    """Where the leg's brace meets the skin."""
    radius_m: float
    tyres: int
    steer_rad: float
    retracts: bool


@dataclass(frozen=True, eq=False)
class AircraftMesh:
    """The mesh to draw."""

    glb: bytes = field(repr=False)
    drawing_from_model: Floats
    """4x4: from the file's world axes and units to the description's [aft, right, up] metres."""
    hidden_nodes: tuple[int, ...] = ()
    frame: Frame = field(default=Frame(), repr=False)
    skipped: tuple[Skipped, ...] = field(default=(), repr=False)
    warnings: tuple[UserMessage, ...] = field(default=(), repr=False)
    """This, `frame` and `skipped` were found as the file was read and rigged. The hangar shows them."""
    legs: tuple[Leg, ...] = field(default=(), repr=False)

    @classmethod
    def of(cls, rig: Rig, glb: bytes, drawing_from_model: Floats) -> "AircraftMesh":
        return cls(glb, drawing_from_model, rig.helpers, rig.frame, rig.skipped, tuple(rig.document.warnings))


@dataclass(frozen=True, eq=False)
class Aircraft:
    """What `load` returns and `Simulation` flies. `parts` names the columns of `state.part_values`."""

    description: Description = field(repr=False)
    parts: tuple[Part, ...] = field(repr=False)
    model: AircraftMesh | None = field(default=None, repr=False)
    notes: tuple[UserMessage, ...] = ()
    """What was guessed or left out while loading, in words for the user."""
    sources: tuple[Path, ...] = field(default=(), repr=False)
    """The files that it was read from."""
    fit: Fit = field(default=Fit(), repr=False)
    category: str = field(default="", repr=False)
    """The category that was estimated for an imported model, such as "glider"."""
    like: str = field(default="", repr=False)
    """The real type that an imported model was taken for. Empty if there is none."""
    nearest_types: tuple[str, ...] = field(default=(), repr=False)
    other_span_m: float | None = field(default=None, repr=False)
    """Where a model's size is in doubt: the span that was not chosen."""
    why_no_aeroplane: UserMessage = field(default=UserMessage(), repr=False)
    """For a mesh with no lifting surfaces, such as a box: the reason, for error messages."""

    @property
    def name(self) -> str:
        return self.description.name

    @property
    def body_from_model(self) -> Floats:
        """4x4: from the file's world to forward-right-down metres about the centre of mass."""
        body_from_drawing = np.eye(4)
        body_from_drawing[:3, :3] = BODY_FROM_DRAWING
        body_from_drawing[:3, 3] = body_point(self.description, (0.0, 0.0, 0.0))
        return body_from_drawing @ self.model.drawing_from_model if self.model else body_from_drawing


def body_point(description: Description, point_drawing: Triple | Floats) -> Floats:
    """Convert a description's [aft, right, up] point to forward-right-down axes about the centre of mass."""
    point_body: Floats = (np.asarray(point_drawing) - description.mass.centre_m) @ BODY_FROM_DRAWING
    return point_body


def sides_of(surface: Surface) -> tuple[Side, ...]:
    if surface.mirrored:
        return ("left", "right")
    right_m = surface.sections[-1].leading_edge_m[1]
    return ("centre" if abs(right_m) < 1e-6 else "right" if right_m > 0 else "left",)


def part_name(surface: Surface, control: Control, side: Side) -> str:
    """The name of the part that one side of a control follows."""
    if control.parts:
        return control.parts[0 if side == "left" else -1]
    return f"{control.name}_{side}" if surface.mirrored else control.name


def assemble(
    description: Description, rigged: Sequence[Part] = (), model: AircraftMesh | None = None, notes: Sequence[str] = ()
) -> Aircraft:
    """Join a description to a model's parts. A control that the model lacks gets a part with no mesh."""
    parts = {part.name: part for part in rigged}
    for surface in description.surfaces:
        for control in surface.controls:
            for side in sides_of(surface):
                name = part_name(surface, control, side)
                low, high = DEFAULT_LIMITS_DEG.get(control.kind, FALLBACK_LIMITS_DEG)
                part = parts.get(name) or Part(name, control.kind, side, low, high)
                parts[name] = _as_described(part, control)
    return Aircraft(description, tuple(parts.values()), model, tuple(map(UserMessage.of, notes)))


def _as_described(part: Part, control: Control) -> Part:
    if control.limits_deg and part.motion == "rotation":
        low, high = sorted(part.sense * float(np.radians(limit)) / part.si_per_unit for limit in control.limits_deg)
        part = replace(part, min=round(low, 9), max=round(high, 9))
    return replace(part, kind="other" if control.axis else control.kind)
