"""From runs of AVL's segments to a description's surfaces, with their roles and aerofoils."""

import math
from collections.abc import Sequence
from typing import Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from hingeline.aircraft.aerofoil import Aerofoil
from hingeline.aircraft.description import Control, Section, Station, Surface
from hingeline.aircraft.planform import FLAP_VISCOUS_SHARE, aspect_ratio, flap_effect
from hingeline.aircraft.sections.outline import naca_outline
from hingeline.aircraft.sections.resolve import checked_figures, outline_figures
from hingeline.common.text import printable
from hingeline.common.toml import SchemaError
from hingeline.estimate.rounding import round_figures, round_point
from hingeline.loading.avl.controls import ControlMap, length_shares
from hingeline.loading.avl.geometry import AvlSection
from hingeline.loading.avl.segments import Segment, touches
from hingeline.rig.kinds import ONE_WAY

Role = Literal["wing", "tailplane", "canard", "fin"]

_MAX_SECTIONS = 32
_SECOND_WING_SHARE = 0.55  # of the main wing's area
_PLATE = naca_outline("0009")  # for the maximum lift and the drag of what AVL takes as flat
_THINNEST = 0.02


def roles_of(chains: Sequence[list[Segment]]) -> list[Role]:
    """The largest level surface is a wing, and so is one nearly as large, beside it or joined to it."""
    level = [chain for chain in chains if not chain[0].is_steep]
    if not level:
        raise SchemaError("", "It has no wing. Give a level SURFACE with at least two SECTIONs.")
    wing = max(level, key=_area)
    wing_chord = _area(wing) / sum(segment.length * (1 + segment.mirrored) for segment in wing)

    def role(chain: list[Segment]) -> Role:
        if chain[0].is_steep:
            return "fin"
        behind = _middle_aft(chain) - _middle_aft(wing)
        is_joined = touches(wing[-1].end, chain[0].start) or touches(chain[-1].end, wing[0].start)
        if is_joined or _area(chain) > _SECOND_WING_SHARE * _area(wing) or abs(behind) < 0.75 * wing_chord:
            return "wing"
        return "tailplane" if behind > 0 else "canard"

    return list(map(role, chains))


def _area(chain: list[Segment]) -> float:
    return sum(segment.length * segment.chord * (1 + segment.mirrored) for segment in chain)


def _middle_aft(chain: list[Segment]) -> float:
    middles = [(each.start.leading_edge[0] + each.end.leading_edge[0] + each.chord) / 2 for each in chain]
    return float(np.average(middles, weights=[each.length * each.chord for each in chain]))


def build_surfaces(
    chains: Sequence[list[Segment]], stations: Sequence[Station]
) -> tuple[tuple[Surface, ...], ControlMap]:
    roles = roles_of(chains)
    control_map, surfaces = ControlMap(list(zip(roles, chains, strict=True))), list[Surface]()
    tails = {
        each.block.component for role, chain in zip(roles, chains, strict=True) if role == "tailplane" for each in chain
    }
    for role, chain in zip(roles, chains, strict=True):
        sections, buried_m = _sections(chain), _buried_m(role, chain, stations)
        if buried_m:
            aft, _, up = sections[0].leading_edge_m
            sections.insert(0, replace(sections[0], leading_edge_m=(aft, 0.0, up)))
        if len(sections) > _MAX_SECTIONS:
            sections = [sections[round(index)] for index in np.linspace(0, len(sections) - 1, _MAX_SECTIONS)]
        aerofoil = sections[0].aerofoil or Aerofoil()
        if all(section.aerofoil == aerofoil for section in sections):
            sections = [replace(section, aerofoil=None) for section in sections]
        name = printable(chain[0].block.name)[:60] or role
        surfaces.append(
            Surface(
                name=f"{name} ({len(surfaces) + 1})" if any(other.name == name for other in surfaces) else name,
                role=role,
                mirrored=chain[0].mirrored,
                aerofoil=aerofoil,
                sections=tuple(sections),
                controls=control_map.controls(role, chain, length_shares(chain, buried_m)),
                # AVL lets the flow pass between surfaces that are not of one component.
                end_plates=role != "fin" or chain[0].block.component in tails,
            )
        )
    return tuple(map(_with_inviscid_controls, surfaces)), control_map


def _with_inviscid_controls(surface: Surface) -> Surface:
    """As strong as AVL has them: by thin-aerofoil theory, and more on a short span, where they act as if all-moving.

    The share of the difference is a fit to AVL's own results for rectangular wings of aspect ratios 0.8 to 12.
    """
    all_moving_share = 1 / (1 + 1.3 * aspect_ratio(surface) ** 1.6)

    def inviscid(control: Control) -> Control:
        if control.chord_share == 1 or control.kind in ONE_WAY - {"flap"}:
            return control
        section = flap_effect(control.chord_share)[0] / FLAP_VISCOUS_SHARE
        return replace(control, lift_effectiveness=round(section + all_moving_share * (1 - section), 3))

    return replace(surface, controls=tuple(map(inviscid, surface.controls)))


def _buried_m(role: Role, chain: list[Segment], stations: Sequence[Station]) -> float:
    """How far a surface that starts at the fuselage's side is from the centreline, to which it is carried."""
    root = chain[0].start
    if role == "fin" or not chain[0].mirrored or not stations:
        return 0.0
    width = np.interp(root.leading_edge[0] + root.chord / 2, *np.transpose([(s.aft_m, s.width_m) for s in stations]))
    return float(root.leading_edge[1]) if 0.01 * root.chord < root.leading_edge[1] < 0.6 * width else 0.0


def _sections(chain: list[Segment]) -> list[Section]:
    """A step in the planform or the incidence becomes two sections close together."""
    least_chord = 0.01 * max(segment.chord for segment in chain)

    def converted(section: AvlSection, edge: Sequence[float], segment: Segment) -> Section:
        aft, right, up = edge
        return Section(
            leading_edge_m=round_point((aft, max(right, 0.0) if segment.mirrored else right, up)),
            chord_m=round_figures(max(section.chord, least_chord)),
            twist_deg=round_figures(section.incidence_deg) + 0.0,
            aerofoil=_aerofoil(section, segment.block.name),
        )

    sections: list[Section] = []
    for segment in chain:
        start, end = segment.start.leading_edge, segment.end.leading_edge
        first = converted(segment.start, start.tolist(), segment)
        if not sections:
            sections.append(first)
        elif math.dist(_shape(first), _shape(sections[-1])) > 0.01 * first.chord_m:
            edge = np.r_[start[0], sections[-1].leading_edge_m[1:]] + 0.01 * (end - start)
            sections.append(replace(first, leading_edge_m=round_point(edge)))
        sections.append(converted(segment.end, end.tolist(), segment))
    return sections


def _shape(section: Section) -> tuple[float, ...]:
    angle_deg = section.twist_deg - ((section.aerofoil and section.aerofoil.zero_lift_deg) or 0.0)
    return section.leading_edge_m[0], section.chord_m, 5 * section.chord_m * math.radians(angle_deg)


def _aerofoil(section: AvlSection, surface: str) -> Aerofoil:
    outline = section.outline or _PLATE
    if outline.thickness.max() < _THINNEST:  # AVL needs only the mean line
        outline = outline._replace(thickness=_PLATE.thickness)
    figures = outline_figures(outline)
    if section.slope_factor != 1:
        figures["lift_slope"] = round_figures(2 * math.pi * section.slope_factor)
    if section.drag_polar:
        (low, _), (middle, drag), (high, high_drag) = sorted(np.reshape(section.drag_polar, (3, 2)).tolist())
        if low < middle < high and drag > 0:
            rise = max(high_drag / drag - 1, 0.0) / (high - middle) ** 2
            figures |= {"drag": drag, "min_drag_lift": middle, "drag_rise": min(round_figures(rise), 20.0)}
            figures["drag_by_reynolds"] = None
    return msgspec.convert(checked_figures(figures, f"An aerofoil of {surface[:60]!r}"), Aerofoil)
