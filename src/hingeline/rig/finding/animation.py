"""What a model's own animations say about its parts.

A gear or nozzle clip becomes a part that a control plays. A clip that rotates a control surface gives its hinge, limits
and neutral position. Any other becomes a part that is played by hand or by a drive.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.geometry import centroid, invert_transform, rotate_points, unit
from hingeline.gltf.clips import Channel, Clip, saved_weights
from hingeline.gltf.scene import Scene
from hingeline.gltf.transforms import rest_pose, unit_quaternion
from hingeline.rig.finding.aligned_mesh import AlignedMesh
from hingeline.rig.finding.plates import HingeLine, PlateFit
from hingeline.rig.kinds import GEAR, ONE_WAY, SURFACES, ParsedName, parse_name
from hingeline.rig.metadata import baked_control
from hingeline.rig.part import Part, Side

MAX_MANUAL_CLIPS = 64
_MIN_RISE, _MIN_UNNAMED_RISE = 0.001, 0.01
"""How far a gear clip raises its meshes, in the aircraft's size: more if only their names say what it is."""
_MIN_ROTATION = math.radians(2.0)
_SAVED_POSE_BIAS = math.radians(4.0)
"""How much better another pose must align with the flow, before the saved pose is taken as deflected."""


@dataclass(frozen=True, eq=False)
class Track:
    """The channels in which one clip moves one node. Constant channels, which baked clips often have, are left out."""

    clip: Clip
    node: int
    channels: list[Channel]

    @property
    def only_morphs(self) -> bool:
        return all(channel.path == "weights" for channel in self.channels)


def moving_tracks(scene: Scene, clips: Sequence[Clip]) -> list[Track]:
    tracks: dict[tuple[int, int], Track] = {}
    for clip in clips:
        if baked_control(scene.document.gltf.animations[clip.index].extras):
            continue  # it repeats the mixing, and says nothing of the model
        for channel in clip.channels:
            if channel.node in scene.parent and _varies(channel):
                tracks.setdefault((clip.index, channel.node), Track(clip, channel.node, [])).channels.append(channel)
    return list(tracks.values())


def tracks_by_node(tracks: Sequence[Track]) -> dict[int, list[Track]]:
    grouped: dict[int, list[Track]] = {}
    for track in tracks:
        grouped.setdefault(track.node, []).append(track)
    return grouped


def _varies(channel: Channel) -> bool:
    if channel.path == "rotation":
        turns = unit_quaternion(channel.values)
        return bool(np.abs(turns @ turns[0]).min() < 1.0 - 1e-6)
    return bool(np.ptp(channel.values, axis=0).max() > 1e-4 * np.abs(channel.values).max())


def clip_parts(
    airframe: AlignedMesh, tracks: Sequence[Track], roles: Mapping[int, ParsedName], labels: Mapping[int, str]
) -> list[Part]:
    """The gear and nozzle clips, as parts. Of two for opposite directions, the one that retracts or opens is used.

    `roles` replace the parsed names of some clips, and those clips have priority. `labels` name the nodes.
    """
    found, doors = [], set()
    for clip, own in _tracks_by_clip(tracks).items():
        named = roles.get(clip) or parse_name(own[0].clip.name)
        by_nodes = None if clip in roles else _gear_by_nodes(airframe, own, named, labels)
        if part := _controlled_clip_part(
            airframe, own, by_nodes or named, _MIN_UNNAMED_RISE if by_nodes else _MIN_RISE
        ):
            found.append(part)
            doors |= {clip} if (by_nodes or parse_name(part.name)).mentions("door") else set()
    legs_saved_up = any(_is_saved_retracted(part) and part.clip not in doors for part in found)
    parts: list[Part] = []
    for part in sorted(found, key=lambda part: (part.clip not in roles, -part.sense, -len(part.nodes))):
        # Doors that are shut over lowered legs open only while the legs pass, and would hang open if driven.
        if part.clip in doors and _is_saved_retracted(part) and not legs_saved_up and part.clip not in roles:
            continue
        if not any(set(part.nodes) & set(other.nodes) for other in parts):
            parts.append(part)
    return parts


def manual_clip_parts(airframe: AlignedMesh, tracks: Sequence[Track], parts: Sequence[Part]) -> list[Part]:
    """A part for each clip that moves something which `parts` do not, such as a canopy."""
    played = {part.clip for part in parts if part.motion == "clip"}
    moved = _moved_already(airframe, parts)
    free = [each for each in tracks if each.clip.index not in played and (each.only_morphs or each.node not in moved)]
    clips = [own for own in _tracks_by_clip(free).values() if own[0].clip.duration > 0.0]
    why = "a clip that no control plays: set it by hand, or with a drive"
    return [_clip_part(airframe, own, "other", None, why) for own in clips[:MAX_MANUAL_CLIPS]]


def _moved_already(airframe: AlignedMesh, parts: Sequence[Part]) -> set[int]:
    """The parts' nodes, and those that carry only what a part turns. A tab that hangs on a part's mesh is neither."""
    scene, tops = airframe.scene, {node for part in parts if part.motion != "clip" for node in part.nodes}
    hinged, fittings = set[int | None](), set[int | None]()
    for node in scene.nodes:
        parent = scene.parent[node]
        if node in tops or parent in hinged:
            hinged.add(node)
        if node not in tops and (parent in fittings or (parent in hinged and parent in airframe.own)):
            fittings.add(node)
    free_below = scene.count_in_subtrees({node for node in airframe.own if node not in hinged or node in fittings})
    return {node for part in parts for node in part.nodes} | {node for node, count in free_below.items() if not count}


def _tracks_by_clip(tracks: Sequence[Track]) -> dict[int, list[Track]]:
    grouped: dict[int, list[Track]] = {}
    for track in tracks:
        grouped.setdefault(track.clip.index, []).append(track)
    return grouped


def _gear_by_nodes(
    airframe: AlignedMesh, tracks: list[Track], named: ParsedName, labels: Mapping[int, str]
) -> ParsedName | None:
    """For a clip whose own name says nothing, such as "Take 001": a gear's name, if it moves the gear and no more."""
    if named.mentions("gear", "nozzle", "suspension", "steering", "lever"):
        return None
    kinds = []
    for track in tracks:
        below = {parse_name(labels[node]).kind for node in airframe.scene.subtree(track.node) if node in labels}
        if below & {*SURFACES, "propeller"}:
            return None
        kinds.append(below & GEAR)
    if 2 * sum(map(bool, kinds)) < len(tracks):
        return None
    return parse_name("gear" if any("gear" in each for each in kinds) else "gear door")


def gear_extension_transforms(
    airframe: AlignedMesh, tracks: Sequence[Track], driven: Sequence[Part]
) -> dict[int, Floats]:
    """For gear that was saved retracted, the 4x4 in [aft, right, up] that extends each of its nodes."""
    gear_extension: dict[int, Floats] = {}
    for part in filter(_is_saved_retracted, driven):
        own = [track for track in tracks if track.clip.index == part.clip]
        gear_extension |= _displacements(airframe, own, (1.0 - part.rest) * part.clip_seconds) if own else {}
    return gear_extension


def mark_clip_driven(parts: Sequence[Part], driven: Sequence[Part], tracks: Sequence[Track]) -> list[Part]:
    """Set `left_to_clip` on the parts that a driven clip animates, so that they keep their authored motion."""
    moves = {(track.clip.index, track.node) for track in tracks}
    owners = {node: clip.clip for clip in driven for node in clip.nodes if (clip.clip, node) in moves}
    return [replace(part, left_to_clip=next((owners[n] for n in part.nodes if n in owners), None)) for part in parts]


def _controlled_clip_part(
    airframe: AlignedMesh, tracks: list[Track], parsed: ParsedName, min_rise: float
) -> Part | None:
    is_other_motion = parsed.mentions("suspension", "steering", "lever", "wheel") and not parsed.mentions("retract")
    if is_other_motion or tracks[0].clip.duration <= 0.0:
        return None
    if parsed.mentions("nozzle") and parsed.mentions("open", "close"):
        part = _clip_part(airframe, tracks, "nozzle_petal", parsed.side, "a clip that opens a nozzle")
        return replace(part, sense=1 if parsed.mentions("open") else -1)
    if not parsed.mentions("gear"):
        return None
    part = _clip_part(airframe, tracks, "gear", parsed.side, "a clip that moves the gear")
    if parsed.mentions("retract") != parsed.mentions("extend"):
        return replace(part, sense=1 if parsed.mentions("retract") else -1)
    if all(track.only_morphs for track in tracks):  # taken to be saved with the gear down
        return replace(part, sense=-1 if part.rest else 1)
    rise = _rise(airframe, tracks)
    return replace(part, sense=int(np.sign(rise))) if abs(rise) > min_rise * airframe.size else None


def _clip_part(airframe: AlignedMesh, tracks: list[Track], kind: str, side: Side | None, why: str) -> Part:
    clip, nodes = tracks[0].clip, tuple(track.node for track in tracks)
    from_start, from_end = (_distance_from_saved_pose(airframe, tracks, time) for time in (0.0, clip.duration))
    triangles = airframe.subtree_triangles(*nodes)
    return Part(
        name=clip.name or f"clip{clip.index}",
        kind=kind,
        side=side or (airframe.side_of(triangles) if len(triangles) else "centre"),
        max=1.0,
        rest=float(from_end < 0.9 * from_start - 1e-3),  # a clip that loops rests at its start
        unit="normalized",
        source="clip",
        nodes=nodes,
        motion="clip",
        clip=clip.index,
        clip_seconds=clip.duration,
        why=why,
    )


def _is_saved_retracted(part: Part) -> bool:
    return part.kind == "gear" and (part.rest > 0.5) == (part.sense > 0)


def _rise(airframe: AlignedMesh, tracks: list[Track]) -> float:
    """How far the meshes that a clip moves rise from its start to its end, on average."""
    start, end = _displacements(airframe, tracks, 0.0), _displacements(airframe, tracks, tracks[0].clip.duration)
    rises = [(end[n] - start[n])[2] @ [*centroid(airframe.own[n]), 1.0] for n in start if n in airframe.own]
    return float(np.mean(rises or [0.0]))


def _displacements(airframe: AlignedMesh, tracks: list[Track], time: float) -> dict[int, Floats]:
    """For each node that a clip moves, the 4x4 in [aft, right, up] from its saved pose to its pose at `time`."""
    scene, clip, moved = airframe.scene, tracks[0].clip, {track.node for track in tracks}
    from_world = np.eye(4)
    from_world[:3, :3], from_world[1, 3] = airframe.frame.rotation, -airframe.frame.centreline
    world: dict[int, Floats] = {}
    for node in scene.nodes:
        parent = scene.parent[node]
        if node in moved or parent in world:
            above = np.eye(4) if parent is None else world.get(parent, scene.world[parent])
            world[node] = above @ (clip.local(node, time) if node in moved else scene.local[node])
    return {
        node: from_world @ posed @ invert_transform(from_world @ scene.world[node]) for node, posed in world.items()
    }


def _distance_from_saved_pose(airframe: AlignedMesh, tracks: list[Track], time: float) -> float:
    """How far the clip's pose at a time is from the saved one."""
    scene = airframe.scene
    offsets = [track.clip.local(track.node, time) - scene.local[track.node] for track in tracks]
    morphs = (channel for track in tracks for channel in track.channels if channel.path == "weights")
    offsets += [channel.sample(time) - saved_weights(scene.document, channel.node) for channel in morphs]
    return sum(float(np.abs(offset).sum()) for offset in offsets)


@dataclass(frozen=True, eq=False)
class AnimatedRotation:
    """A clip's rotation of a part. Angles are in radians from the saved pose, right-handed about the line."""

    clip_name: str
    line: HingeLine
    angles: Floats
    neutral: float

    def at_neutral(self, triangles: Floats) -> Floats:
        return rotate_points(triangles, *self.line, self.neutral) if self.neutral else triangles


def animated_rotation(
    airframe: AlignedMesh, tracks: Mapping[int, Sequence[Track]], top: int, triangles: Floats, kind: str
) -> AnimatedRotation | None:
    """The largest rotation that a clip gives a node, or an ancestor that has no other mesh below it."""
    node: int | None = top
    while node is not None and airframe.meshes_below[node] == airframe.meshes_below[top]:
        turns = [turn for track in tracks.get(node, ()) if (turn := _track_rotation(airframe, track, triangles, kind))]
        if turns:
            return max(turns, key=lambda turn: float(np.ptp(turn.angles)))
        node = airframe.scene.parent[node]
    return None


def _track_rotation(airframe: AlignedMesh, track: Track, triangles: Floats, kind: str) -> AnimatedRotation | None:
    scene, frame, node = airframe.scene, airframe.frame, track.node
    channel = next((channel for channel in track.channels if channel.path == "rotation"), None)
    if channel is None:
        return None
    vectors = _rotation_vectors(unit_quaternion(channel.values), rest_pose(scene.document.nodes[node])[1])
    farthest = int(np.linalg.norm(vectors, axis=1).argmax())
    axis = unit(vectors[farthest])
    angles = vectors @ axis
    if np.ptp(angles) < _MIN_ROTATION or np.abs(vectors - np.outer(angles, axis)).max() > 0.25 * np.ptp(angles):
        return None
    parent = scene.parent_world(node)
    direction = unit(frame.rotation @ parent[:3, :3] @ axis) * np.sign(np.linalg.det(parent[:3, :3]))
    plate = PlateFit(triangles)
    if abs(direction[0]) > 0.9 or abs(direction @ plate.facing) > 0.7:
        return None  # a folding or a sweeping wing

    # A clip may rotate a node about a distant origin and translate it back. The pivot is then the centre of rotation.
    origin = frame.from_world(scene.world[node][:3, 3])
    moved = frame.from_world((parent @ track.clip.local(node, channel.times[farthest]))[:3, 3])
    pole = 0.5 * (origin + moved) + 0.5 * np.cross(direction, moved - origin) / math.tan(0.5 * angles[farthest])
    reach = np.ptp((triangles - plate.centre) @ np.cross(direction, plate.facing))
    for point in (origin, pole):
        nearest = point + direction * (direction @ (plate.centre - point))
        if np.linalg.norm(nearest - plate.centre) < 2.5 * reach and direction.any():
            halfway = float(np.interp(0.5 * (channel.times[0] + channel.times[-1]), channel.times, angles))
            return AnimatedRotation(
                track.clip.name,
                HingeLine(nearest, direction),
                angles,
                _neutral_angle(plate, direction, angles, halfway, kind),
            )
    return None


def _rotation_vectors(keys: Floats, rest: Floats) -> Floats:
    """Each key's rotation from the rest pose, as axis times angle, in the parent's axes."""
    scalar = keys @ rest
    vector = rest[3] * keys[:, :3] - keys[:, 3:] * rest[:3] - np.cross(keys[:, :3], rest[:3])
    sine = np.maximum(np.linalg.norm(vector, axis=1), 1e-12)
    vectors: Floats = vector * (np.copysign(2.0 * np.arctan2(sine, np.abs(scalar)), scalar) / sine)[:, None]
    return vectors


def _neutral_angle(plate: PlateFit, direction: Floats, angles: Floats, halfway: float, kind: str) -> float:
    """Of the angles that a clip is likely to have at neutral, the one that aligns the plate best with the flow."""
    if kind == "le_flap":  # a slat is too curved to align with the flow, but its clip starts stowed
        return float(angles[0]) if abs(angles[0]) > _MIN_ROTATION else 0.0

    def misfit(angle: float) -> float:
        facing = rotate_points(plate.facing, np.zeros(3), direction, angle)
        return math.asin(min(abs(facing[0]), 1.0)) + (_SAVED_POSE_BIAS if angle else 0.0)

    ends = [0.0, float(angles[0]), float(angles[-1])]
    return min(ends if kind in ONE_WAY else [*ends, halfway, 0.5 * float(angles.min() + angles.max())], key=misfit)
