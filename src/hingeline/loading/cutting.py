"""Cut pieces out of a model's mesh for the controls and propellers that it has no parts for."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hingeline.aircraft.aircraft import assemble, part_name, sides_of
from hingeline.aircraft.description import Control, Description, Surface
from hingeline.aircraft.engines import Propeller
from hingeline.common.arrays import Floats
from hingeline.common.geometry import transformed, unit
from hingeline.estimate.controls import CUT_FOR
from hingeline.rig.cutting.cut import cut_out
from hingeline.rig.cutting.propellers import PropellerGuess
from hingeline.rig.cutting.region import SPAN, Construction, CutRegion
from hingeline.rig.part import Part, Side
from hingeline.rig.rig import Rig
from hingeline.rig.senses import with_group_and_positive

_PLATES = ("spoiler", "airbrake")


def with_cut_controls(rig: Rig, description: Description, drawing_from_model: Floats) -> Rig:
    """A rig over a new document, with a part cut for each side of each control that has none, and for each propeller.

    Only the look changes, but for limits and rates in the overrides file: `assemble` finds the new parts by name.
    """
    own, stated = {part.name for part in rig.parts}, rig.cut_overrides
    lacking = [part for part in assemble(description, rig.parts).parts if part.name not in own]
    wanted = {part.name: part for part in lacking if not stated.skips(part.name)}
    edges = [section.leading_edge_m for surface in description.surfaces for section in surface.sections]
    size_m = float(np.ptp(edges, axis=0).max()) if edges else 1.0
    regions = [region for surface in description.surfaces for region in _cut_regions(surface, wanted, size_m)]
    guesses = list(_propeller_guesses(rig, description, drawing_from_model, size_m))
    leaves = [f"{part.name}_lower" for part in lacking if part.kind in ("drag_rudder", "airbrake")]
    stated.check_names([*(part.name for part in lacking), *(guess.part.name for guess in guesses), *leaves])
    propellers = [guess for guess in guesses if not stated.skips(guess.part.name)]
    if not regions and not propellers:
        return rig
    cut = cut_out(rig, regions, np.diag([1 / size_m] * 3 + [1.0]) @ drawing_from_model, propellers)
    if new := [with_group_and_positive(stated.applied_to(part)) for part in cut.parts[len(rig.parts) :]]:
        cut = cut.with_parts([*rig.parts, *new])
    made = {part.name for part in cut.parts}
    if missing := [region.part.name for region in regions if region.part.name not in made]:
        cut.document.warn(f"there is no mesh to cut for {', '.join(missing)}, which will work unseen.")
    return cut


def _propeller_guesses(
    rig: Rig, description: Description, drawing_from_model: Floats, size_m: float
) -> Iterator[PropellerGuess]:
    """Where to look for the blades of each propeller that no part turns yet."""
    rigged = [transformed(np.array(p.hinge.point), drawing_from_model) for p in rig.parts if p.kind == "propeller"]
    names = {part.name for part in assemble(description, rig.parts).parts}
    engines = [engine for engine in description.engines if isinstance(engine, Propeller)]
    for number, engine in enumerate(engines, start=1):
        for sign in (-1, 1) if engine.mirrored else (1,):
            hub, radius = np.multiply(engine.position_m, (1.0, sign, 1.0)), engine.diameter_m / 2
            side: Side = "centre" if abs(hub[1]) < 0.5 * radius else "right" if hub[1] > 0 else "left"
            name = "propeller" + f"_{number}" * (number > 1) + f"_{side}" * (side != "centre")
            if name not in names and all(np.linalg.norm(hub - other) > radius for other in rigged):
                names.add(name)
                extras, why = {CUT_FOR: {"engine": engine.name}}, "cut out of the mesh: blades, even round a shaft"
                part = Part(name, "propeller", side, max=360.0, source="cut", extras=extras, why=why)
                yield PropellerGuess(part, hub / size_m, radius / size_m, engine.rotation == "clockwise")


def _cut_regions(surface: Surface, wanted: dict[str, Part], size_m: float) -> Iterator[CutRegion]:
    """The regions to cut out of one surface. Each one's part is removed from `wanted`."""
    chords = np.array([section.chord_m for section in surface.sections]) / size_m
    for control in (control for control in surface.controls if not control.parts):
        for side in sides_of(surface):
            if (part := wanted.pop(part_name(surface, control, side), None)) is None:
                continue
            edges = np.array([section.leading_edge_m for section in surface.sections]) / size_m
            edges[:, 1] *= -1.0 if surface.mirrored and side == "left" else 1.0
            lengths = np.cumsum([0.0, *np.hypot(*np.diff(edges[:, 1:], axis=0).T)])
            axes = _surface_axes(edges, surface.role == "fin")
            edges = edges @ axes.T
            edges[:, SPAN] = np.maximum.accumulate(edges[:, SPAN])
            inner, outer = np.interp(control.span, lengths / lengths[-1], edges[:, SPAN]).tolist()
            if outer > inner:
                extras = {CUT_FOR: {"span": list(control.span), "chord_share": control.chord_share}}
                part = replace(part, source="cut", extras=extras, why=f"cut out of the {surface.name}")
                construction, shares = _construction(surface, control)
                yield CutRegion(part, construction, axes, edges, chords, (inner, outer), shares)


def _surface_axes(leading_edges: Floats, is_fin: bool) -> Floats:
    """Rows of aft, outward and upper side. Positive deflection is to the right on a fin, so its upper side is left."""
    aft, outward = np.array([1.0, 0.0, 0.0]), unit((leading_edges[-1] - leading_edges[0]) * [0.0, 1.0, 1.0])
    upward = np.cross(aft, outward)
    return np.array([aft, outward, upward if (-upward[1] if is_fin else upward[2]) >= 0.0 else -upward])


def _construction(surface: Surface, control: Control) -> tuple[Construction, tuple[float, float]]:
    """The kind of cut, and its front and back as fractions of the chord."""
    share = control.chord_share
    if control.kind == "drag_rudder" or (control.kind == "airbrake" and surface.role == "fin"):
        return "split", (1 - min(share, 0.75), 1.0)
    if control.kind in _PLATES:
        beside = (other for other in surface.controls if other.kind not in (*_PLATES, "le_flap"))
        inner, outer = control.span
        behind = [other.chord_share for other in beside if other.span[0] < outer and inner < other.span[1]]
        back = max(0.95 - max(behind, default=0.25), min(share + 0.15, 0.95))
        return "plate", (max(back - share, 0.05), back)
    if share == 1.0:
        return "whole", (0.0, 1.0)
    return ("leading", (0.0, share)) if control.kind == "le_flap" else ("trailing", (1 - share, 1.0))
