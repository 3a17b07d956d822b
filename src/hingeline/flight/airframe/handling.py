"""An aircraft's linear derivatives, straight from its lattice. Control laws and step limits are sized by them."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from hingeline.arrays import Floats
from hingeline.flight.airframe.tables import Deflection, Handling, MovingPart, vector
from hingeline.physics.fuselage import Body
from hingeline.physics.panels import SECTION_LIFT_SLOPE, Panel
from hingeline.rig.mixing import Inputs, channels_from, mixed

_SMALL = 1e-3


def _columns(panels: Sequence[Panel], *names: str) -> list[Floats]:
    return [np.array([getattr(panel, name) for panel in panels]).reshape(-1, 3) for name in names]


def _loads(
    panels: Sequence[Panel], induced: Floats, angles: Floats, section_moments: Floats | float = 0.0
) -> tuple[float, Floats]:
    """Lift and moments over dynamic pressure, for each panel's angle of attack and section moment coefficient."""
    normals, positions, span_axes = _columns(panels, "normal", "position", "span_axis")
    areas, chords = np.array([(panel.area, panel.chord) for panel in panels]).reshape(-1, 2).T
    forces = SECTION_LIFT_SLOPE * areas * (angles - induced @ angles)
    moments = forces @ np.cross(positions, normals) + (areas * chords * section_moments) @ span_axes
    return float(-forces @ normals[:, 2]), moments


def part_moments(panels: Sequence[Panel], induced: Floats, deflections: Sequence[Deflection], count: int) -> Floats:
    """(parts, 3): the rolling, pitching and yawing moments over dynamic pressure, for a unit of each part's value."""
    angles, section_moments, drag_areas = np.zeros((3, count, len(panels)))
    for panel in panels:
        for link in panel.links:
            deflection = deflections[link.deflection]
            place, radians = (deflection.part, panel.number), deflection.radians_per_value
            angles[place] += link.angle * radians
            section_moments[place] += link.moment * radians
            drag_areas[place] += panel.area * link.drag * radians * deflection.splits
    positions, forwards = _columns(panels, "position", "forward")
    moments: Floats = -drag_areas @ np.cross(positions, forwards)
    for part in {deflection.part for deflection in deflections}:
        moments[part] += _loads(panels, induced, angles[part], section_moments[part])[1]
    return moments


def handling_of(
    panels: Sequence[Panel], induced: Floats, parts: Sequence[MovingPart], moments_of_parts: Floats, body: Body
) -> Handling:
    normals, flow_points, span_axes = _columns(panels, "normal", "flow_point", "span_axis")
    chords, loads = np.array([panel.chord for panel in panels]), partial(_loads, panels, induced)
    lift_slope, by_alpha = loads(-normals[:, 2])
    by_beta = loads(-normals[:, 1])[1]
    lift, moments = loads(*np.array([(panel.incidence, panel.moment) for panel in panels]).reshape(-1, 2).T)
    pitch_slope = by_alpha[1] + body.pitch_volume
    throws = [_throws(parts, axis) for axis in ("roll", "pitch", "yaw")]
    power = [throw @ moments_of_parts[:, axis] for axis, throw in enumerate(throws)]
    by_rate = [
        loads(-np.cross(flow_points, normals)[:, axis], -math.pi / 8 * chords * span_axes[:, axis])[1][axis]
        for axis in range(3)
    ]
    pitching = np.where(throws[1] != 0, moments_of_parts[:, 1], 0.0)
    lowest_alpha, highest_alpha = _stall_alphas(panels, induced)
    return Handling(
        lift_slope=lift_slope,
        pitch_stiffness=-pitch_slope,
        yaw_stiffness=by_beta[2] - body.yaw_volume,
        damping=vector(np.maximum(np.negative(by_rate), 0.0)),
        control_power=vector(np.maximum(power, 0.0)),
        zero_lift_pitch=float(
            np.clip((pitch_slope * lift / max(lift_slope, 1e-9) - moments[1]) / max(power[1], 1e-9), -1, 1)
        ),
        lowest_alpha=lowest_alpha,
        highest_alpha=highest_alpha,
        zero_lift_alpha=-lift / max(lift_slope, 1e-9),
        pitch_of_parts=[moment / max(power[1], 1e-9) for moment in pitching],
    )


def _stall_alphas(panels: Sequence[Panel], induced: Floats) -> tuple[float, float]:
    angles = np.array([(panel.incidence, -panel.normal.z) for panel in panels]).reshape(-1, 2)
    limits = [
        ((panel.stall_below - built_in) / per_alpha, (panel.stall_above - built_in) / per_alpha)
        for panel, (built_in, per_alpha) in zip(panels, angles - induced @ angles, strict=True)
        if panel.is_wing and per_alpha > 0.05
    ]
    lowest, highest = max((low for low, _ in limits), default=-0.2), min((high for _, high in limits), default=0.3)
    return float(np.clip(lowest, -0.2, -0.05)), float(np.clip(highest, 0.1, 0.45))


def _throws(parts: Sequence[MovingPart], axis: str) -> Floats:
    """How far each part moves for a unit of one control, averaged over both directions."""
    one_way, other_way = (channels_from(Inputs(**{axis: amount})) for amount in (_SMALL, -_SMALL))
    values = [[mixed(p.mixing, c[p.mixing.first], c[p.mixing.second]) for p in parts] for c in (one_way, other_way)]
    return np.asarray(np.subtract(values[0], values[1]) / (2 * _SMALL))
