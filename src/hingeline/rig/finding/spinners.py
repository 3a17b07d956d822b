"""Make parts from the candidates that are named or spun as propellers and wheels, if they are round about an axis."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.geometry import (
    bounding_box,
    centroid,
    covariance,
    extents,
    invert_transform,
    sample_surface,
    transformed,
    unit,
)
from hingeline.gltf.transforms import unit_quaternion
from hingeline.rig.finding.aligned_mesh import AlignedMesh, Candidate
from hingeline.rig.finding.animation import Track
from hingeline.rig.finding.plates import NoPartError
from hingeline.rig.part import Part, Skipped

_MIN_RADIUS = 0.003
"""A fraction of the aircraft's size."""
_SAMPLES = 500
_MIN_SPIN = math.radians(170.0)
"""Half a turn makes a loop of two blades, and no leg, door or control goes as far."""
_MOUNT_REACH = np.array([0.25, 0.1, 0.1])
"""How near to a propeller's hub its engine is, in diameters: along the shaft, and across it."""
_FORWARD, _LEFT, _UP = np.array([-1.0, 0.0, 0.0]), np.array([0.0, -1.0, 0.0]), np.array([0.0, 0.0, 1.0])


def spun_labels(airframe: AlignedMesh, tracks: Sequence[Track]) -> dict[int, str]:
    """A label for each small thing that a clip spins about a lengthwise shaft or a crosswise axle."""
    labels = {}
    for track in tracks:
        axis = _spin_direction(airframe, track)
        if axis is not None and len(triangles := airframe.subtree_triangles(track.node)):
            long, wide, _ = extents(triangles)
            if long < 0.35 * airframe.length and wide < 0.8 * airframe.span and np.abs(axis[:2]).max() > 0.9:
                labels[track.node] = "propeller" if abs(axis[0]) > 0.9 else "wheel"
    return labels


def _spin_direction(airframe: AlignedMesh, track: Track) -> Floats | None:
    """The axis about which a clip turns a node steadily one way, in [aft, right, up]. None if it turns too little."""
    for channel in (channel for channel in track.channels if channel.path == "rotation"):
        keys = unit_quaternion(channel.values)
        before, after = keys[:-1], keys[1:]
        # The rotation from each key to the next, in the parent's axes.
        scalar = np.einsum("ij,ij->i", before, after)
        vector = before[:, 3:] * after[:, :3] - after[:, 3:] * before[:, :3] - np.cross(after[:, :3], before[:, :3])
        angles = 2.0 * np.arctan2(np.linalg.norm(vector, axis=1), np.abs(scalar))
        turn = np.where(scalar < -1e-6, -angles, angles) @ unit(vector)
        if np.linalg.norm(turn) > _MIN_SPIN:
            return unit(airframe.frame.rotation @ airframe.scene.parent_world(track.node)[:3, :3] @ turn)
    return None


def spinning_parts(
    airframe: AlignedMesh, candidates: Sequence[Candidate], gear_extension: Mapping[int, Floats]
) -> tuple[list[Part], list[Skipped]]:
    parts, skipped = [], []
    for group in _group_touching(airframe, candidates):
        try:
            parts.append(spinning_part(airframe, group, gear_extension))
        except NoPartError:
            for candidate in group:
                try:
                    parts.append(spinning_part(airframe, [candidate], gear_extension))
                except NoPartError as error:
                    skipped.append(Skipped(candidate.moving_nodes[0], candidate.name, str(error), candidate.kind))
    return parts, skipped


def spinning_part(airframe: AlignedMesh, group: Sequence[Candidate], gear_extension: Mapping[int, Floats]) -> Part:
    """A propeller turns clockwise seen from behind, and a wheel rolls forward."""
    first, triangles = group[0], np.concatenate([candidate.triangles for candidate in group])
    is_wheel = first.kind == "wheel"
    pose = gear_extension.get(first.moving_nodes[0], np.eye(4))  # a stowed wheel lies on its side
    triangles, back = transformed(triangles, pose), invert_transform(pose)
    hub, axis, radius = spin_fit(airframe, triangles, first.kind)
    return Part(
        name=first.name,
        kind=first.kind,
        side=airframe.side_of(triangles),
        max=360.0,
        source="name",
        nodes=tuple(moving_node for candidate in group for moving_node in candidate.moving_nodes),
        hinge=airframe.world_hinge(transformed(hub, back), back[:3, :3] @ axis),
        radius=radius,
        why="round, on an axle across the aircraft" if is_wheel else "balanced about a shaft",
    )


def spin_fit(airframe: AlignedMesh, triangles: Floats, kind: str) -> tuple[Floats, Floats, float]:
    """The hub, axis and radius. Raises `NoPartError` if the shape cannot be of that kind."""
    hub, axis = _fit_axle(triangles) if kind == "wheel" else _fit_shaft(triangles)
    # Two blades in one bar may have no vertex near their hub.
    arms = np.concatenate([triangles.reshape(-1, 3), sample_surface(triangles, _SAMPLES)[0]]) - hub
    radii = np.linalg.norm(arms - np.outer(arms @ axis, axis), axis=1)
    radius = float(radii.max())
    if radius <= _MIN_RADIUS * airframe.size:
        raise NoPartError(f"too small for a {kind}")
    if kind != "wheel" and np.ptp(arms @ axis) > 2.0 * radius:
        raise NoPartError("longer than it is broad, as a whole engine is")
    if kind != "wheel" and not _is_balanced(triangles, arms[radii > 0.85 * radius], radii, axis):
        raise NoPartError("not one set of blades round one hub")
    return hub, axis, radius


def spin_axis(triangles: Floats, kind: str) -> tuple[Floats, Floats]:
    """The most likely hub and axis, without any check of the shape."""
    return (
        (bounding_box(triangles).mean(axis=0), _nearest_principal(triangles, _LEFT))
        if kind == "wheel"
        else _fit_shaft(triangles)
    )


def _fit_axle(triangles: Floats) -> tuple[Floats, Floats]:
    axis = _nearest_principal(triangles, _LEFT)
    low, high = bounding_box(triangles)
    long, _, tall = high - low
    hub = 0.5 * (low + high)
    arms = triangles - hub
    rim = np.linalg.norm(arms - (arms @ axis)[..., None] * axis, axis=2).max()
    if min(long, tall) < 0.8 * max(long, tall) or rim > 0.6 * max(long, tall):
        raise NoPartError("not round, or not on one axle across the aircraft")
    return centroid(triangles) if np.linalg.norm(centroid(triangles) - hub) < 0.15 * rim else hub, axis


def _fit_shaft(triangles: Floats) -> tuple[Floats, Floats]:
    long, wide, tall = extents(triangles)
    if tall < 0.3 * long and (wide > 0.5 * long or long > 3.0 * max(wide, tall)):
        return centroid(triangles), _UP
    if wide < 0.3 * min(long, tall):
        return centroid(triangles), _LEFT
    return centroid(triangles), _nearest_principal(triangles, _FORWARD)


def _nearest_principal(triangles: Floats, usual: Floats) -> Floats:
    """A disc's principal axis if it is near `usual`, else `usual`. For two blades, an axis normal to them."""
    variances, axes = np.linalg.eigh(covariance(triangles))
    is_disc = variances[0] < 0.5 * variances[1] and variances[1] > 0.8 * variances[2]
    is_bar = variances[1] < 0.1 * variances[2]
    way = axes[:, 0] * (axes[:, 0] @ usual) if is_disc else usual - is_bar * axes[:, 2] * (axes[:, 2] @ usual)
    return unit(way) if unit(way) @ usual > 0.94 else usual


def _is_balanced(triangles: Floats, tips: Floats, radii: Floats, axis: Floats) -> bool:
    """Whether tips lie on opposite sides and something is near the hub, unlike two engines side by side."""
    flat = tips - np.outer(tips @ axis, axis)
    surrounds = (flat @ flat[0]).min() < 0.0
    _, wide, tall = extents(triangles)
    is_round = min(wide, tall) > 0.8 * max(wide, tall)
    return bool(surrounds and (is_round or radii.min() < 0.2 * radii.max()))


def _are_abreast(one: Candidate, other: Candidate) -> bool:
    """Whether they are two whole propellers or wheels, side by side."""
    (variances, axes), (others, _) = (np.linalg.eigh(covariance(each.triangles)) for each in (one, other))
    are_discs = min(variances[1], others[1]) > 0.5 * max(variances[2], others[2])
    apart = np.linalg.norm((centroid(other.triangles) - centroid(one.triangles)) @ axes[:, 1:])
    return bool(are_discs and apart > 0.7 * extents(one.triangles).max())


def _is_lone_blade(airframe: AlignedMesh, candidate: Candidate) -> bool:
    """Whether it is a bar with no engine behind its middle, unlike a whole propeller with two blades."""
    variances = np.linalg.eigvalsh(covariance(candidate.triangles))
    if candidate.kind != "propeller" or variances[1] > 0.1 * variances[2]:
        return False
    middle, reach = centroid(candidate.triangles), _MOUNT_REACH * extents(candidate.triangles).max()
    return not len(airframe.near(np.array([middle - reach, middle + reach]), without=candidate.meshes))


def _group_touching(airframe: AlignedMesh, candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    """Group blades with their spinner, or a tyre with its rim; largest first."""
    sized = sorted(
        ((bounding_box(each.triangles), each) for each in candidates),
        key=lambda pair: -float(f"{np.ptp(pair[0], axis=0).max():.5g}"),
    )
    groups: list[list[Candidate]] = []
    bounds, are_blades = np.zeros((len(sized), 2, 3)), np.zeros((len(sized), 1), np.bool_)
    for (low, high), candidate in sized:
        known, is_blade = bounds[: len(groups)], _is_lone_blade(airframe, candidate)
        gap = np.where(are_blades[: len(groups)] & is_blade, 0.6, 0.15)  # blades may stop at the skin of a spinner
        slack = gap * (known[:, 1] - known[:, 0]).max(axis=1, keepdims=True) * (candidate.kind == "propeller")
        near = np.flatnonzero(((low <= known[:, 1] + slack) & (high >= known[:, 0] - slack)).all(axis=1))
        alike = (int(place) for place in near if groups[place][0].kind == candidate.kind)
        place = next((place for place in alike if not _are_abreast(groups[place][0], candidate)), None)
        if place is None:
            bounds[len(groups)], are_blades[len(groups)] = (low, high), is_blade
            groups.append([candidate])
        else:
            bounds[place] = np.minimum(bounds[place, 0], low), np.maximum(bounds[place, 1], high)
            groups[place].append(candidate)
    return groups
