"""Search a model by name for the parts that its extras do not declare."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.geometry import bounding_box
from hingeline.gltf.scene import Scene
from hingeline.rig.finding.aligned_mesh import AlignedMesh, Candidate, CandidateBuilder
from hingeline.rig.finding.animation import Track, tracks_by_node
from hingeline.rig.finding.plates import NoPartError
from hingeline.rig.finding.spinners import spinning_part, spinning_parts
from hingeline.rig.finding.surfaces import surface_parts
from hingeline.rig.kinds import PITCHING, SPINNING, SURFACES, ParsedName, parse_name
from hingeline.rig.part import Part, Skipped
from hingeline.shape.axes import Landmarks
from hingeline.shape.lexicon import tokens

MAX_CANDIDATES = 1000
_SURFACE_OF_CONTROL = {"stick_pitch": "elevator", "stick_roll": "aileron", "pedal": "rudder"}

_SEPARATOR = re.compile(r"[_ .:|/-]")
_MIN_SHARING = 4


def named_parts(
    airframe: AlignedMesh,
    labels: Mapping[int, str],
    tracks: Sequence[Track],
    rigged: Sequence[Part],
    left_out: Collection[int],
    lowering: Mapping[int, Floats],
) -> tuple[list[Part], list[Skipped]]:
    """`lowering` takes each node of the gear from its loaded pose to where it is with the gear down."""
    scene = airframe.scene
    readings = {node: parse_name(label) for node, label in labels.items()}
    readings |= _named_for_controls(airframe, readings)
    readings |= _all_moving_tails(airframe, readings, tracks, rigged)
    covered = {node for part in rigged for node in _covered_by(part, airframe, readings)}
    gatherer = CandidateBuilder(airframe, readings, {*readings, *left_out, *(part.nodes[0] for part in rigged)})
    candidates: list[Candidate] = []
    skipped = []
    for node, reading in readings.items():
        name = scene.document.nodes[node].name
        name = name if parse_name(name).kind else labels[node]
        if node in covered or node in left_out or not airframe.meshes_below[node]:
            continue
        if why := _ruled_out(reading):
            skipped.append(Skipped(node, name, why))
        elif reading.kind not in SURFACES | SPINNING:
            continue
        elif len(candidates) >= MAX_CANDIDATES:
            skipped.append(Skipped(node, name, f"only the first {MAX_CANDIDATES} meshes named like parts are read"))
        elif found := _candidates(airframe, gatherer, lowering, node, name):
            candidates += found[:MAX_CANDIDATES]
        else:
            skipped.append(Skipped(node, name, "a pivot or a group: its parts are the nodes below it"))
    panels = [each for each in candidates if each.kind in SURFACES]
    surfaces, no_surfaces = surface_parts(airframe, panels, tracks_by_node(tracks))
    spinners, no_spinners = spinning_parts(airframe, [each for each in candidates if each.kind in SPINNING], lowering)
    parts, carried = _without_nested(airframe, surfaces + spinners)
    return parts, skipped + no_surfaces + no_spinners + carried


def _named_for_controls(airframe: AlignedMesh, readings: Mapping[int, ParsedName]) -> dict[int, ParsedName]:
    """X-Plane's traffic models name a surface for the control that works it: an elevator is "yoke_pitch_ratio"."""
    surfaces = {}
    for node, reading in readings.items():
        if reading.kind in _SURFACE_OF_CONTROL and reading.says("stick") and airframe.meshes_below[node]:
            low, high = bounding_box(airframe.triangles(airframe.scene.subtree(node)))
            if airframe.station(low) > 0.65 or max(-low[1], high[1]) > 0.2 * airframe.span:
                surfaces[node] = ParsedName(_SURFACE_OF_CONTROL[reading.kind], reading.side)
    return surfaces


def _all_moving_tails(
    airframe: AlignedMesh, readings: Mapping[int, ParsedName], tracks: Sequence[Track], rigged: Sequence[Part]
) -> dict[int, ParsedName]:
    """With nothing else for pitch, a tailplane that a clip turns is a stabilator, and so are a fighter's two halves."""
    kinds = {reading.kind for reading in readings.values()} | {part.kind for part in rigged}
    if kinds & PITCHING:
        return {}
    turned = {track.node for track in tracks if any(channel.path == "rotation" for channel in track.channels)}
    is_fighter = airframe.length > 1.3 * airframe.span and bool(kinds & {"aileron", "rudder"})
    slabs = {}
    for node, reading in readings.items():
        if reading.kind == "tailplane" and len(triangles := airframe.triangles(airframe.scene.subtree(node))):
            _, wide, tall = np.ptp(bounding_box(triangles), axis=0)
            if tall < 0.5 * wide and (node in turned or (is_fighter and airframe.side_of(triangles) != "centre")):
                slabs[node] = replace(reading, kind="stabilator")
    return slabs


def _covered_by(part: Part, airframe: AlignedMesh, readings: Mapping[int, ParsedName]) -> list[int]:
    """A rigged surface covers all below it. A rigged leg or swinging wing leaves its wheel or flap to be found."""
    top, *below = airframe.scene.subtree(part.nodes[0])
    alike = (part.kind, parse_name(f"{part.name} {part.group}").kind)
    return [top, *(n for n in below if part.kind in SURFACES or readings.get(n, ParsedName()).kind in alike)]


def _ruled_out(reading: ParsedName) -> str | None:
    if reading.kind == "other" and reading.says("flap", "airbrake", "spoiler", "wheel"):
        return "a cowl flap or a hatch" if reading.says("cowl", "orifice") else "a lever or a steering gear"
    if reading.kind not in SURFACES | SPINNING:
        return None
    if reading.says("fixed", "cowl"):
        return "fixed: named for what lies round a part"
    if reading.kind == "flap" and reading.says("gear", "wheel", "door"):
        return "a door"
    if reading.says("cockpit", "lever", "stick") or (reading.kind in SPINNING and reading.says("tab")):
        return "a cockpit control or an instrument"
    return None


def _candidates(
    airframe: AlignedMesh, gatherer: CandidateBuilder, lowering: Mapping[int, Floats], node: int, name: str
) -> list[Candidate]:
    """One candidate, unless the node is a group of things that must move apart."""
    whole, pieces = gatherer.whole(node, name), gatherer.pieces(node, name)
    if whole is not None and len(pieces) == 1:
        return [whole]
    if whole is None or len(pieces) > MAX_CANDIDATES:
        return pieces
    if whole.kind in SPINNING:
        with suppress(NoPartError):
            spinning_part(airframe, [whole], lowering)
            return [whole]
    sides = [airframe.side_of(piece.triangles) for piece in pieces]
    if {"left", "right"} <= set(sides):
        return [replace(piece, name=f"{name}_{side}") for piece, side in zip(pieces, sides, strict=True)]
    return pieces if whole.kind in SPINNING else [whole]


def _without_nested(airframe: AlignedMesh, parts: list[Part]) -> tuple[list[Part], list[Skipped]]:
    """What hangs below a node of its own kind goes with that node, and must not be turned a second time."""
    owners = {node: part for part in parts for node in part.nodes}
    kept, skipped = [], []
    for part in parts:
        carriers = {node: _ancestor_part(airframe, owners, node, part.kind) for node in part.nodes}
        if nodes := tuple(node for node, carrier in carriers.items() if carrier is None):
            kept.append(replace(part, nodes=nodes))
        else:
            skipped.append(Skipped(part.nodes[0], part.name, f"moves with {carriers[part.nodes[0]]}, its parent"))
    return kept, skipped


def _ancestor_part(airframe: AlignedMesh, owners: Mapping[int, Part], node: int, kind: str) -> str | None:
    above = airframe.scene.parent[node]
    while above is not None:
        if above in owners and owners[above].kind == kind:
            return owners[above].name
        above = airframe.scene.parent[above]
    return None


def node_labels(scene: Scene, tracks: Sequence[Track]) -> dict[int, str]:
    """For each node that is named like a part: its own name, or failing that its mesh's, its extras' or its clip's."""
    document = scene.document
    materials = {material.name for material in document.materials}
    names = {node: _without_material(document.nodes[node].name, materials) for node in scene.nodes}
    prefix = _model_prefix([name for node, name in names.items() if name and len(scene.triangles(node))])
    mesh_users = Counter(document.nodes[node].mesh for node in scene.nodes)
    clip_sizes = Counter(track.clip.index for track in tracks)
    clip_names = {track.node: track.clip.name for track in tracks if clip_sizes[track.clip.index] <= 4}
    labels: dict[int, str] = {}
    for node, name in names.items():
        record, parent = document.nodes[node], scene.parent[node]
        if name and parent is not None and name == names[parent]:
            continue  # one material's share of its parent's mesh
        others = []
        if record.mesh is not None and mesh_users[record.mesh] == 1:
            others.append(_without_material(document.meshes[record.mesh].name, materials))
        if isinstance(record.extras, dict):
            others += [
                value for key in ("name", "data", "type", "part") if isinstance(value := record.extras.get(key), str)
            ]
        others.append(clip_names.get(node, ""))
        name = name.removeprefix(prefix)
        # A mesh copied from an aileron keeps that name when its node becomes a door.
        is_anonymous = all(len(token) < 3 or parse_name(token).says("unnamed") for token in tokens(name))
        for label in [name, *(other.removeprefix(prefix) for other in others if is_anonymous)]:
            if parse_name(label).kind:
                labels[node] = label
                break
    return labels


def _without_material(name: str, materials: set[str]) -> str:
    """Sketchfab names each share of a mesh "Object_Material_0"."""
    stem, _, number = name.rpartition("_")
    if number.isdigit() and len(stem) < 200:
        for gap in re.finditer("_", stem):
            if stem[gap.end() :] in materials or gap.end() == len(stem):
                return stem[: gap.start()]
    return name


def _model_prefix(names: list[str]) -> str:
    """What nearly every mesh's name starts with, which is the aircraft's own name: "Canard_Racer_"."""
    starts = Counter(name[: gap.end()] for name in names for gap in _SEPARATOR.finditer(name[:80]))
    shared = [start for start, count in starts.items() if count >= max(_MIN_SHARING, 0.9 * len(names))]
    return max(shared, key=len, default="")


def find_landmarks(scene: Scene, labels: Mapping[int, str], carried: Mapping[int, Floats]) -> Landmarks:
    marks = Landmarks()
    for node, triangles in carried.items():
        parent = scene.parent[node]
        reading = parse_name(
            labels.get(node) or labels.get(-1 if parent is None else parent) or scene.document.nodes[node].name
        )
        if reading.says("cockpit", "lever", "pedal", "stick"):
            continue
        is_fin = reading.kind == "rudder" or reading.says("fin")
        places = [
            (
                marks.aft,
                is_fin or reading.kind in ("stabilator", "ruddervator", "elevon") or reading.says("tail", "tailplane"),
            ),
            (marks.ahead, reading.says("nose")),
            (marks.high, is_fin or reading.says("canopy")),
            (marks.low, reading.kind in ("wheel", "gear", "gear_door")),
        ]
        for points, applies in places:
            if applies:
                points.append(bounding_box(triangles).mean(axis=0))
    return marks
