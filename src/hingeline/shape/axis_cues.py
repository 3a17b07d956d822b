"""The geometric cues that vote on which end of an aircraft is its tail, and which side is its top."""

import numpy as np

from hingeline.common.arrays import Bools, Floats

_CUE_CELLS = 32
_MAX_TAIL_THICKNESS = 0.025
"""A fin's or a tailplane's greatest thickness, as a fraction of the aircraft's size."""
_CLEAR_TAIL_VOTE = 1.0


def aft_cues(points: Floats, normals: Floats) -> tuple[float, ...]:
    """Votes that are positive if the first coordinate runs aft.

    Points are [longitudinal, lateral, vertical], with 0 on the centreline. Each vote changes sign when the model is
    turned round, so none favours one of the file's axes.
    """
    points, normals = _without_frontal_faces(points, normals)
    along, width = _normalized(points[:, 0]), np.abs(points[:, 1])
    first, last = along < 0.25, along > 0.75
    fins, planes = _on_thin_surface(points, normals, axis=1), _on_thin_surface(points, normals, axis=2)
    broad_tail = _contrast(_robust_max(width[along > 0.85]), _robust_max(width[along < 0.15]))
    tall_tail = _contrast(_height(points[along > 0.7]), _height(points[along < 0.3]))
    thin_tail = _contrast(_mean((fins | planes)[last]), _mean((fins | planes)[first]))
    fin_at_back = float(np.tanh(100.0 * _mean(fins * (along - 0.5))))
    sweep = _sweep_cue(points)
    # A wing with no sweep is usually in the front half. This decides where the tail is blocky, or a biplane's is small.
    wing_ahead = (1.0 - abs(sweep)) * float(np.tanh(6.0 * _median(0.5 - along[width > 0.7 * _robust_max(width)])))
    return broad_tail, 0.5 * tall_tail, 0.7 * thin_tail, 1.5 * fin_at_back, sweep, 0.45 * wing_ahead


def up_cues(points: Floats, normals: Floats) -> tuple[float, ...]:
    """Votes that are positive if the third coordinate runs up. The first must run aft."""
    points, normals = _without_frontal_faces(points, normals)
    along, height = _normalized(points[:, 0]), points[:, 2]
    half_span = max(_robust_max(np.abs(points[:, 1])), 1e-9)
    width = np.abs(points[:, 1]) / half_span
    above_body = height - _median(height[(width < 0.15) & (along > 0.1) & (along < 0.75)])
    rear = along > 0.6
    upright = rear & (np.abs(normals[:, 1]) > 0.5)
    has_fin = min(1.0, _mean(upright) / 0.01)
    tall_side = _contrast(_robust_max(above_body[rear]), _robust_max(-above_body[rear]))
    fin_side = float((above_body[upright] ** 3).sum() / max((np.abs(above_body[upright]) ** 3).sum(), 1e-12))
    flat = np.abs(normals[:, 2]) > 0.8
    tips = _median(height[flat & (width > 0.8)])
    dihedral = np.tanh(60.0 * (tips - _median(height[flat & (np.abs(width - 0.55) < 0.1)])) / half_span)
    # A flying wing has no fin to go by, but bulges more above its edges than below.
    middle = height[flat & (width < 0.3)] - _median(height[flat & (np.abs(width - 0.4) < 0.1)])
    hump = _contrast(_robust_max(middle), _robust_max(-middle))
    # Wheels reach as far at the front as at the back, but a fin or a V-tail stands at the back alone.
    rise = _midrange(height[along > 0.85]) - _midrange(height[along < 0.45])
    high_tail = float(np.tanh(5.0 * rise / max(_height(points), 1e-9)))
    stance = float(np.tanh(50.0 * (_gear_protrusion(-height, along, width) - _gear_protrusion(height, along, width))))
    tail_reach = max(_robust_max(width[along > 0.85]), 1e-9)
    tail_tips, tail_root = (height[(along > 0.85) & (np.abs(width / tail_reach - at) < 0.15)] for at in (0.9, 0.5))
    vee = np.clip(2.5 * (_median(tail_tips) - _median(tail_root)) / (tail_reach * half_span), -1.0, 1.0)
    by_tail = has_fin * np.array([0.6 * tall_side, 0.6 * fin_side, 0.8 * high_tail, 0.6 * vee])
    # These measure much the same thing, so a fin that reaches nearly as far each way would count several times over.
    by_tail *= min(1.0, abs(by_tail.sum()) / _CLEAR_TAIL_VOTE)
    return *by_tail.tolist(), 0.3 * float(dihedral), (1.0 - has_fin) * hump, stance


def _gear_protrusion(height: Floats, along: Floats, width: Floats) -> float:
    """How far both a nose leg and a main leg protrude from the skin, if they end at the same height."""
    nose, main = height[(along < 0.3) & (width < 0.1)], height[(along > 0.3) & (width > 0.1) & (width < 0.55)]
    if not len(nose) or not len(main):
        return 0.0
    standing = min(float(each.max() - np.quantile(each, 0.85)) for each in (nose, main))
    return max(standing - 2.0 * abs(float(nose.max() - main.max())) - 0.02, 0.0)


def _midrange(values: Floats) -> float:
    return 0.5 * float(np.quantile(values, [0.002, 0.998]).sum()) if len(values) else 0.0


def _without_frontal_faces(points: Floats, normals: Floats) -> tuple[Floats, Floats]:
    """Drop the points that face forward or aft, since a propeller is as broad and tall as a tail."""
    kept = np.abs(normals[:, 0]) < 0.7
    if not kept.any():
        return points, normals
    return points.T.compress(kept, axis=1).T, normals.T.compress(kept, axis=1).T  # each column stays contiguous


def _on_thin_surface(points: Floats, normals: Floats, axis: int) -> Bools:
    """Which points face along an axis, and lie where the aircraft is thin along it."""
    low, extent = points.min(axis=0), np.maximum(np.ptp(points, axis=0), 1e-9)
    lengthwise, other = ((points - low) / extent * (_CUE_CELLS - 1e-6)).astype(np.int64).T[[0, 3 - axis]]
    cells = lengthwise * _CUE_CELLS + other
    nearest, farthest = np.full(_CUE_CELLS**2, np.inf), np.full(_CUE_CELLS**2, -np.inf)
    np.minimum.at(nearest, cells, points[:, axis])
    np.maximum.at(farthest, cells, points[:, axis])
    is_thin = (farthest - nearest)[cells] < _MAX_TAIL_THICKNESS * extent.max()
    if axis == 1:
        # Twin fins are far apart, but unlike a body's flanks have nothing between them at their own station.
        between = np.full(_CUE_CELLS, -np.inf), np.full(_CUE_CELLS, np.inf)
        middle = np.abs(points[:, 1]) < 0.5 * _MAX_TAIL_THICKNESS * extent.max()
        np.maximum.at(between[0], lengthwise[middle], points[middle, 2])
        np.minimum.at(between[1], lengthwise[middle], points[middle, 2])
        clear = np.maximum(points[:, 2] - between[0][lengthwise], between[1][lengthwise] - points[:, 2])
        is_thin |= clear > _MAX_TAIL_THICKNESS * extent.max()
    chains: Bools = is_thin & (np.abs(normals[:, axis]) > 0.7)
    return chains


def _sweep_cue(points: Floats) -> float:
    """Wings sweep back. A small sweep may be only taper, and gives no vote."""
    width = np.abs(points[:, 1])
    half_span = max(_robust_max(width), 1e-9)
    tips, middles = points[width > 0.9 * half_span, 0], points[np.abs(width / half_span - 0.75) < 0.05, 0]
    if not len(tips) or not len(middles):
        return 0.0
    slope = (np.median(tips) - np.median(middles)) / (0.2 * half_span)
    return float(np.sign(slope) * np.clip((abs(slope) - 0.2) / 0.3, 0.0, 1.0))


def _normalized(values: Floats) -> Floats:
    """The values scaled to run from 0 to 1, ignoring outliers."""
    low, high = np.quantile(values, [0.001, 0.999])
    shares: Floats = (values - low) / max(high - low, 1e-9)
    return shares


def _contrast(one: float, other: float) -> float:
    one, other = max(one, 0.0), max(other, 0.0)
    return float(np.tanh(2.0 * (one - other) / max(one + other, 1e-9)))


def _height(points: Floats) -> float:
    return _robust_max(points[:, 2]) + _robust_max(-points[:, 2])


def _robust_max(values: Floats) -> float:
    """The 99th percentile, which ignores aerials and probes."""
    return float(np.quantile(values, 0.99)) if len(values) else 0.0


def _mean(values: Floats | Bools) -> float:
    return float(values.mean()) if len(values) else 0.0


def _median(values: Floats) -> float:
    return float(np.median(values)) if len(values) else 0.0
