"""Search a model by name for the parts that its extras do not declare."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.rig.airframe import Airframe
from hingeline.rig.candidates import Candidate, Gatherer
from hingeline.rig.kinds import PITCHING, SPINNING, SURFACES
from hingeline.rig.motion import Track, by_node
from hingeline.rig.panels import surface_parts
from hingeline.rig.part import Part, Skipped
from hingeline.rig.spinners import spinning_part, spinning_parts
from hingeline.rig.surfaces import NoPartError
from hingeline.rig.vocabulary import Reading, read_name
from hingeline.shape.moments import box

MOST_CANDIDATES = 1000
_WORKED_BY = {"stick_pitch": "elevator", "stick_roll": "aileron", "pedal": "rudder"}


def named_parts(
    airframe: Airframe,
    labels: Mapping[int, str],
    tracks: Sequence[Track],
    rigged: Sequence[Part],
    left_out: Collection[int],
    lowering: Mapping[int, Floats],
) -> tuple[list[Part], list[Skipped]]:
    """`lowering` takes each node of the gear from its loaded pose to where it is with the gear down."""
    scene = airframe.scene
    readings = {node: read_name(label) for node, label in labels.items()}
    readings |= _named_for_controls(airframe, readings)
    readings |= _slab_tails(airframe, readings, tracks, rigged)
    covered = {node for part in rigged for node in _covered_by(part, airframe, readings)}
    gatherer = Gatherer(airframe, readings, {*readings, *left_out, *(part.nodes[0] for part in rigged)})
    candidates: list[Candidate] = []
    skipped = []
    for node, reading in readings.items():
        name = scene.document.nodes[node].name
        name = name if read_name(name).kind else labels[node]
        if node in covered or node in left_out or not airframe.meshes_below[node]:
            continue
        if why := _ruled_out(reading):
            skipped.append(Skipped(node, name, why))
        elif reading.kind not in SURFACES | SPINNING:
            continue
        elif len(candidates) >= MOST_CANDIDATES:
            skipped.append(Skipped(node, name, f"only the first {MOST_CANDIDATES} meshes named like parts are read"))
        elif found := _candidates(airframe, gatherer, lowering, node, name):
            candidates += found[:MOST_CANDIDATES]
        else:
            skipped.append(Skipped(node, name, "a pivot or a group: its parts are the nodes below it"))
    panels = [each for each in candidates if each.kind in SURFACES]
    surfaces, no_surfaces = surface_parts(airframe, panels, by_node(tracks))
    spinners, no_spinners = spinning_parts(airframe, [each for each in candidates if each.kind in SPINNING], lowering)
    parts, carried = _outermost(airframe, surfaces + spinners)
    return parts, skipped + no_surfaces + no_spinners + carried


def _named_for_controls(airframe: Airframe, readings: Mapping[int, Reading]) -> dict[int, Reading]:
    """X-Plane's traffic models name a surface for the control that works it: an elevator is "yoke_pitch_ratio"."""
    surfaces = {}
    for node, reading in readings.items():
        if reading.kind in _WORKED_BY and reading.says("stick") and airframe.meshes_below[node]:
            low, high = box(airframe.triangles(airframe.scene.subtree(node)))
            if airframe.station(low) > 0.65 or max(-low[1], high[1]) > 0.2 * airframe.span:
                surfaces[node] = Reading(_WORKED_BY[reading.kind], reading.side)
    return surfaces


def _slab_tails(
    airframe: Airframe, readings: Mapping[int, Reading], tracks: Sequence[Track], rigged: Sequence[Part]
) -> dict[int, Reading]:
    """With nothing else for pitch, a tailplane that a clip turns is a stabilator, and so are a fighter's two halves."""
    kinds = {reading.kind for reading in readings.values()} | {part.kind for part in rigged}
    if kinds & PITCHING:
        return {}
    turned = {track.node for track in tracks if any(channel.path == "rotation" for channel in track.channels)}
    is_fighter = airframe.length > 1.3 * airframe.span and bool(kinds & {"aileron", "rudder"})
    slabs = {}
    for node, reading in readings.items():
        if reading.kind == "tailplane" and len(triangles := airframe.triangles(airframe.scene.subtree(node))):
            _, wide, tall = np.ptp(box(triangles), axis=0)
            if tall < 0.5 * wide and (node in turned or (is_fighter and airframe.side_of(triangles) != "centre")):
                slabs[node] = replace(reading, kind="stabilator")
    return slabs


def _covered_by(part: Part, airframe: Airframe, readings: Mapping[int, Reading]) -> list[int]:
    """A rigged surface covers all below it. A rigged leg or swinging wing leaves its wheel or flap to be found."""
    top, *below = airframe.scene.subtree(part.nodes[0])
    alike = (part.kind, read_name(f"{part.name} {part.group}").kind)
    return [top, *(n for n in below if part.kind in SURFACES or readings.get(n, Reading()).kind in alike)]


def _ruled_out(reading: Reading) -> str | None:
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
    airframe: Airframe, gatherer: Gatherer, lowering: Mapping[int, Floats], node: int, name: str
) -> list[Candidate]:
    """One candidate, unless the node is a group of things that must move apart."""
    whole, pieces = gatherer.whole(node, name), gatherer.pieces(node, name)
    if whole is not None and len(pieces) == 1:
        return [whole]
    if whole is None or len(pieces) > MOST_CANDIDATES:
        return pieces
    if whole.kind in SPINNING:
        with suppress(NoPartError):
            spinning_part(airframe, [whole], lowering)
            return [whole]
    sides = [airframe.side_of(piece.triangles) for piece in pieces]
    if {"left", "right"} <= set(sides):
        return [replace(piece, name=f"{name}_{side}") for piece, side in zip(pieces, sides, strict=True)]
    return pieces if whole.kind in SPINNING else [whole]


def _outermost(airframe: Airframe, parts: list[Part]) -> tuple[list[Part], list[Skipped]]:
    """What hangs below a node of its own kind goes with that node, and must not be turned a second time."""
    owners = {node: part for part in parts for node in part.nodes}
    kept, skipped = [], []
    for part in parts:
        carriers = {node: _carrier(airframe, owners, node, part.kind) for node in part.nodes}
        if nodes := tuple(node for node, carrier in carriers.items() if carrier is None):
            kept.append(replace(part, nodes=nodes))
        else:
            skipped.append(Skipped(part.nodes[0], part.name, f"moves with {carriers[part.nodes[0]]}, its parent"))
    return kept, skipped


def _carrier(airframe: Airframe, owners: Mapping[int, Part], node: int, kind: str) -> str | None:
    above = airframe.scene.parent[node]
    while above is not None:
        if above in owners and owners[above].kind == kind:
            return owners[above].name
        above = airframe.scene.parent[above]
    return None
