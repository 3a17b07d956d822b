"""Find parts by their names: choose each node's label, and turn the labelled nodes into parts."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from hingeline.common.arrays import Floats
from hingeline.common.geometry import bounding_box, extents
from hingeline.gltf.scene import Scene
from hingeline.rig.finding.aligned_mesh import AlignedMesh, Candidate, CandidateBuilder
from hingeline.rig.finding.animation import Track, gear_extension_transforms, tracks_by_node
from hingeline.rig.finding.gear import gear_parts
from hingeline.rig.finding.plates import NoPartError
from hingeline.rig.finding.spinners import spinning_part, spinning_parts, spun_labels
from hingeline.rig.finding.surfaces import surface_parts
from hingeline.rig.kinds import GEAR, PITCHING, SPINNING, SURFACES, ParsedName, parse_name
from hingeline.rig.part import Part, Skipped
from hingeline.shape.axes import Landmarks
from hingeline.shape.lexicon import tokens

MAX_CANDIDATES = 1000
_SURFACE_OF_CONTROL = {"stick_pitch": "elevator", "stick_roll": "aileron", "pedal": "rudder"}

_SEPARATOR = re.compile(r"[_ .:|/-]")
_MIN_SHARING = 4
_MAX_NODES_NAMED_BY_CLIP = 12
_NO_PARTS = ("door", "canopy", "fixed", "cockpit", "lever", "stick", "cowl", "orifice")
"""A node whose own name has one of these meanings is not named after its clip, which may have come with a copy."""


def named_parts(
    airframe: AlignedMesh,
    labels: Mapping[int, str],
    tracks: Sequence[Track],
    rigged: Sequence[Part],
    driven: Sequence[Part],
    left_out: Collection[int],
) -> tuple[list[Part], list[Skipped]]:
    """The parts, and the rejected nodes. `rigged` are the parts that extras declare, and `driven` the clips."""
    scene, gear_extension = airframe.scene, gear_extension_transforms(airframe, tracks, driven)
    labels = {**spun_labels(airframe, tracks), **labels}
    parsed_names = {node: parse_name(label) for node, label in labels.items()}
    parsed_names |= _named_for_controls(airframe, parsed_names)
    parsed_names |= _all_moving_tails(airframe, parsed_names, tracks, rigged)
    covered = {node for part in rigged for node in _covered_by(part, airframe, parsed_names)}
    builder = CandidateBuilder(
        airframe, parsed_names, {*parsed_names, *left_out, *(n for part in rigged for n in part.nodes)}
    )
    candidates: list[Candidate] = []
    skipped = []
    for node, parsed in parsed_names.items():
        name = scene.document.nodes[node].name
        name = name if parse_name(name).kind else labels[node]
        if node in covered or node in left_out or not airframe.meshes_below[node]:
            continue
        if why := _ruled_out(parsed):
            skipped.append(Skipped(node, name, why))
        elif parsed.kind not in SURFACES | SPINNING:
            continue
        elif len(candidates) >= MAX_CANDIDATES:
            skipped.append(Skipped(node, name, f"only the first {MAX_CANDIDATES} meshes named like parts are read"))
        elif found := _candidates(airframe, builder, gear_extension, node, name):
            candidates += found[:MAX_CANDIDATES]
        else:
            skipped.append(Skipped(node, name, "a pivot or a group: its parts are the nodes below it"))
    plates = [each for each in candidates if each.kind in SURFACES]
    surfaces, no_surfaces = surface_parts(airframe, plates, tracks_by_node(tracks))
    spinners, no_spinners = spinning_parts(
        airframe, [each for each in candidates if each.kind in SPINNING], gear_extension
    )
    parts, carried = _without_nested(airframe, surfaces + spinners)
    # What the author animated or rigged is not hinged again, but a leg carries a wheel that only spins.
    authored = [node for part in (*rigged, *driven) if part.kind not in SPINNING for node in part.nodes]
    authored += [track.node for track in tracks if parsed_names.get(track.node, ParsedName()).kind in GEAR]
    taken = {*left_out, *airframe.with_descendants([*authored, *(node for part in surfaces for node in part.nodes)])}
    taken |= {
        node for node, parsed in parsed_names.items() if parsed.kind == "propeller" or parsed.mentions("gear_well")
    }
    pieces = _gear_candidates(airframe, builder, labels, parsed_names, taken)
    gear, no_gear = gear_parts(airframe, pieces, [*rigged, *driven], taken)
    return gear + parts, skipped + no_surfaces + no_spinners + carried + no_gear


def _gear_candidates(
    airframe: AlignedMesh,
    builder: CandidateBuilder,
    labels: Mapping[int, str],
    parsed_names: Mapping[int, ParsedName],
    taken: Collection[int],
) -> list[Candidate]:
    """The topmost meshes of each node named as a leg or a door. Several of one node are named by their sides."""
    found = []
    for node, parsed in parsed_names.items():
        if parsed.kind in GEAR and node not in taken and not parsed.mentions("cockpit", "lever", "stick"):
            name = airframe.scene.document.nodes[node].name
            pieces = builder.pieces(node, name if parse_name(name).kind else labels[node])
            sides = [airframe.side_of(piece.triangles) for piece in pieces]
            found += [
                replace(piece, name=f"{piece.name}_{side}") if len(set(sides)) > 1 else piece
                for piece, side in zip(pieces, sides, strict=True)
                if piece.moving_nodes[0] not in taken
            ]
    return found


def _named_for_controls(airframe: AlignedMesh, parsed_names: Mapping[int, ParsedName]) -> dict[int, ParsedName]:
    """X-Plane's traffic models name a surface after its cockpit control: an elevator is "yoke_pitch_ratio"."""
    surfaces = {}
    for node, parsed in parsed_names.items():
        if parsed.kind in _SURFACE_OF_CONTROL and parsed.mentions("stick") and airframe.meshes_below[node]:
            low, high = bounding_box(airframe.subtree_triangles(node))
            if airframe.station(low) > 0.65 or max(-low[1], high[1]) > 0.2 * airframe.span:
                surfaces[node] = ParsedName(_SURFACE_OF_CONTROL[parsed.kind], parsed.side)
    return surfaces


def _all_moving_tails(
    airframe: AlignedMesh, parsed_names: Mapping[int, ParsedName], tracks: Sequence[Track], rigged: Sequence[Part]
) -> dict[int, ParsedName]:
    """With no other pitch control, an animated tailplane is a stabilator, and so is each half of a fighter's."""
    kinds = {parsed.kind for parsed in parsed_names.values()} | {part.kind for part in rigged}
    if kinds & PITCHING:
        return {}
    turned = {track.node for track in tracks if any(channel.path == "rotation" for channel in track.channels)}
    is_fighter = airframe.length > 1.3 * airframe.span and bool(kinds & {"aileron", "rudder"})
    slabs = {}
    for node, parsed in parsed_names.items():
        if parsed.kind == "tailplane" and len(triangles := airframe.subtree_triangles(node)):
            _, wide, tall = extents(triangles)
            if tall < 0.5 * wide and (node in turned or (is_fighter and airframe.side_of(triangles) != "centre")):
                slabs[node] = replace(parsed, kind="stabilator")
    return slabs


def _covered_by(part: Part, airframe: AlignedMesh, parsed_names: Mapping[int, ParsedName]) -> list[int]:
    """The nodes that a declared part rules out: all below a surface, but not a leg's wheel or a swing wing's flap."""
    below = airframe.with_descendants(part.nodes)
    alike = (part.kind, parse_name(f"{part.name} {part.group}").kind)
    return [
        *part.nodes,
        *(n for n in below if part.kind in SURFACES or parsed_names.get(n, ParsedName()).kind in alike),
    ]


def _ruled_out(parsed: ParsedName) -> str | None:
    if parsed.kind == "other" and parsed.mentions("flap", "airbrake", "spoiler", "wheel"):
        return "a cowl flap or a hatch" if parsed.mentions("cowl", "orifice") else "a lever or a steering gear"
    if parsed.kind not in SURFACES | SPINNING:
        return None
    if parsed.mentions("fixed", "cowl"):
        return "fixed: named for what lies round a part"
    if parsed.kind == "flap" and parsed.mentions("gear", "wheel", "door"):
        return "a door"
    if parsed.mentions("cockpit", "lever", "stick") or (parsed.kind in SPINNING and parsed.mentions("tab")):
        return "a cockpit control or an instrument"
    return None


def _candidates(
    airframe: AlignedMesh, builder: CandidateBuilder, gear_extension: Mapping[int, Floats], node: int, name: str
) -> list[Candidate]:
    """One candidate, unless the node is a group of things that must move apart."""
    whole, pieces = builder.whole(node, name), builder.pieces(node, name)
    if whole is not None and len(pieces) == 1:
        return [whole]
    if whole is None or len(pieces) > MAX_CANDIDATES:
        return pieces
    if whole.kind in SPINNING:
        with suppress(NoPartError):
            spinning_part(airframe, [whole], gear_extension)
            return [whole]
    sides = [airframe.side_of(piece.triangles) for piece in pieces]
    if {"left", "right"} <= set(sides):
        return [replace(piece, name=f"{name}_{side}") for piece, side in zip(pieces, sides, strict=True)]
    return pieces if whole.kind in SPINNING else [whole]


def _without_nested(airframe: AlignedMesh, parts: list[Part]) -> tuple[list[Part], list[Skipped]]:
    """Drop each node below another part of its own kind, which would otherwise be rotated twice."""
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
    """The label of each node that is named as a part: its own name, or else its mesh's, its extras' or its clip's."""
    document = scene.document
    materials = {material.name for material in document.materials}
    names = {node: _without_material(document.nodes[node].name, materials) for node in scene.nodes}
    prefix = _model_prefix([name for node, name in names.items() if name and len(scene.triangles(node))])
    mesh_users = Counter(document.nodes[node].mesh for node in scene.nodes)
    clip_sizes = Counter(track.clip.index for track in tracks)
    clip_names = {
        track.node: track.clip.name
        for track in reversed(tracks)
        if clip_sizes[track.clip.index] <= _MAX_NODES_NAMED_BY_CLIP and parse_name(track.clip.name).kind
    }
    labels: dict[int, str] = {}
    for node, name in names.items():
        record, parent = document.nodes[node], scene.parent[node]
        if name and parent is not None and name == names[parent]:
            continue  # the part of its parent's mesh that has one material
        others = []
        if record.mesh is not None and mesh_users[record.mesh] == 1:
            others.append(_without_material(document.meshes[record.mesh].name, materials))
        if isinstance(record.extras, dict):
            others += [
                value for key in ("name", "data", "type", "part") if isinstance(value := record.extras.get(key), str)
            ]
        name = name.removeprefix(prefix)
        # A mesh copied from an aileron keeps that name when its node becomes a door.
        is_anonymous = all(len(token) < 3 or parse_name(token).mentions("unnamed") for token in tokens(name))
        choices = [name, *(other.removeprefix(prefix) for other in others if is_anonymous)]
        if not parse_name(name).mentions(*_NO_PARTS):
            # A piece of the tailplane that a clip calls an elevator is one.
            place = 0 if parse_name(name).kind == "tailplane" else len(choices)
            choices.insert(place, clip_names.get(node, "").removeprefix(prefix))
        for label in choices:
            if parse_name(label).kind:
                labels[node] = label
                break
    return labels


def _without_material(name: str, materials: set[str]) -> str:
    """Strip the suffix that Sketchfab adds to each material's mesh: "Object_Material_0"."""
    stem, _, number = name.rpartition("_")
    if number.isdigit() and len(stem) < 200:
        for gap in re.finditer("_", stem):
            if stem[gap.end() :] in materials or gap.end() == len(stem):
                return stem[: gap.start()]
    return name


def _model_prefix(names: list[str]) -> str:
    """The prefix that nearly every mesh's name has, which is the aircraft's own name: "Canard_Racer_"."""
    starts = Counter(name[: gap.end()] for name in names for gap in _SEPARATOR.finditer(name[:80]))
    shared = [start for start, count in starts.items() if count >= max(_MIN_SHARING, 0.9 * len(names))]
    return max(shared, key=len, default="")


def find_landmarks(scene: Scene, labels: Mapping[int, str], carried: Mapping[int, Floats]) -> Landmarks:
    """The positions of the nodes whose names hint at which way the model faces."""
    marks = Landmarks()
    for node, triangles in carried.items():
        parent = scene.parent[node]
        parsed = parse_name(
            labels.get(node) or labels.get(-1 if parent is None else parent) or scene.document.nodes[node].name
        )
        if parsed.mentions("cockpit", "lever", "pedal", "stick"):
            continue
        is_fin = parsed.kind == "rudder" or parsed.mentions("fin")
        places = [
            (
                marks.aft,
                is_fin
                or parsed.kind in ("stabilator", "ruddervator", "elevon")
                or parsed.mentions("tail", "tailplane"),
            ),
            (marks.ahead, parsed.mentions("nose")),
            (marks.high, is_fin or parsed.mentions("canopy")),
            (marks.low, parsed.kind in ("wheel", "gear", "gear_door")),
        ]
        for points, applies in places:
            if applies:
                points.append(bounding_box(triangles).mean(axis=0))
    return marks
