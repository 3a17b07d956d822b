"""Find the helper meshes, which are not part of the airframe: collision shapes, effects, scenery and the like."""

import re
import tomllib
from collections.abc import Collection, Iterator
from functools import cache
from importlib.resources import files
from itertools import accumulate

import numpy as np

from hingeline.common.geometry import area_vectors, areas, bounding_box, extents, plane_count
from hingeline.gltf.parse import json_list, json_member
from hingeline.gltf.scene import Scene
from hingeline.shape.lexicon import Lexicon

_DESCRIPTIONS = {"collision": "a collision shape", "helper": "a helper", "scenery": "scenery", "effect": "an effect"}
_DETAIL_LEVEL = re.compile(r"(?<![a-z])lod[ _-]?(\d{1,2})(?!\d)", re.IGNORECASE)
_INVISIBLE_ALPHA = 0.05


def find_helpers(scene: Scene, keep: Collection[int] = ()) -> dict[int, str]:
    """The helper nodes, each with what it is. Those in `keep` are never taken as helpers by shape alone."""
    hidden = hidden_meshes(scene)
    drawn = [node for node in scene.nodes if scene.document.nodes[node].mesh is not None and node not in hidden]
    meshes = [node for node in drawn if len(scene.triangles(node))]
    helpers = dict(_declared_helpers(scene, drawn, set(meshes or drawn)))
    if helpers.keys() >= set(meshes or drawn):
        helpers = {}
    for search in (_towed, _surroundings, _outliers):
        left = [node for node in meshes if node not in helpers]
        helpers |= {node: why for node, why in search(scene, left) if node not in keep}
    return dict(sorted((helpers | hidden).items()))


def hidden_meshes(scene: Scene) -> dict[int, str]:
    """The meshes that KHR_node_visibility hides: all at and below a hidden node, points and lines too."""
    raw, hidden = json_list(scene.document.json, "nodes"), set[int | None]()
    for node in scene.nodes:
        if (
            scene.parent[node] in hidden
            or json_member(raw[node], "extensions", "KHR_node_visibility", "visible") is False
        ):
            hidden.add(node)
    return {n: "hidden by its author" for n in scene.nodes if n in hidden and scene.document.nodes[n].mesh is not None}


def _declared_helpers(scene: Scene, drawn: list[int], meshes: set[int]) -> Iterator[tuple[int, str]]:
    """Helpers by name, extras, material or level of detail. `drawn` includes meshes of points or lines."""
    nodes = scene.document.nodes
    below = scene.count_in_subtrees(meshes)
    levels = {node: int(m[1]) for node in scene.nodes if below[node] and (m := _DETAIL_LEVEL.search(nodes[node].name))}
    finest = min(levels.values(), default=0)
    reasons: dict[int | None, str | None] = {None: None}
    for node in scene.nodes:
        coarse = "a coarser level of detail" if levels.get(node, finest) > finest else None
        # A node that contains every mesh is named after the aircraft, so its name is ignored.
        own = (_reason_from_name(scene, node) or coarse) if below[node] < len(meshes) else None
        reasons[node] = reasons[scene.parent[node]] or own
    for node in drawn:
        if why := reasons[node] or _reason_from_materials(scene, node):
            yield node, why


def _reason_from_name(scene: Scene, node: int) -> str | None:
    record = scene.document.nodes[node]
    extras = record.extras if isinstance(record.extras, dict) else {}
    tags = [value for value in extras.values() if isinstance(value, str) and len(value) < 20]
    if any("collision" in _lexicon().meanings(tag) for tag in tags):
        return _DESCRIPTIONS["collision"]
    meanings = _lexicon().meanings(record.name)
    return next((what for meaning, what in _DESCRIPTIONS.items() if meaning in meanings), None)


def _reason_from_materials(scene: Scene, node: int) -> str | None:
    materials = scene.document.materials
    used = [materials[index] for index in np.unique(scene.materials(node)).tolist() if 0 <= index < len(materials)]
    if not used:
        is_stand_in = materials and "stand_in" in _lexicon().meanings(scene.document.nodes[node].name)
        return "a stand-in with no material" if is_stand_in else None
    if all("collision" in _lexicon().meanings(material.name) for material in used):
        return _DESCRIPTIONS["collision"]
    if any(material.alpha_mode == "OPAQUE" for material in used):
        return None
    if all(material.alpha < _INVISIBLE_ALPHA for material in used):
        return "all but invisible"
    if "glow" in _lexicon().meanings(scene.document.nodes[node].name) and all(m.alpha < 1.0 for m in used):
        return _DESCRIPTIONS["effect"]
    return _DESCRIPTIONS["effect"] if all("effect" in _lexicon().meanings(material.name) for material in used) else None


def _towed(scene: Scene, meshes: list[int]) -> Iterator[tuple[int, str]]:
    """A parachute or a banner whose middle is outside the box round the rest. A packed one, or its door, is kept."""
    named = {node for node in meshes if "towed" in _lexicon().meanings(scene.document.nodes[node].name)}
    if named and (rest := [bounding_box(scene.triangles(node)) for node in meshes if node not in named]):
        low, high = bounding_box(np.array(rest))
        for node in named:
            middle = bounding_box(scene.triangles(node)).mean(axis=0)
            if ((middle < low) | (middle > high)).any():
                yield node, "a parachute or a banner"


def _surroundings(scene: Scene, meshes: list[int]) -> Iterator[tuple[int, str]]:
    """A simple floor under all the smaller meshes, or a simple box or sphere round them."""
    boxes = {node: bounding_box(scene.triangles(node)) for node in meshes}
    by_size = sorted(meshes, key=lambda node: -float(np.linalg.norm(boxes[node][1] - boxes[node][0])))
    for place, node in enumerate(by_size[:-1][:8]):
        triangles, others = scene.triangles(node), by_size[place + 1 :]
        extent = boxes[node][1] - boxes[node][0]
        low, high = bounding_box(np.array([boxes[other] for other in others]))
        covers = extent >= 0.9 * (high - low)
        faces = np.roll(extent, 1) * np.roll(extent, 2)
        shown = np.abs(area_vectors(triangles)).sum(axis=0)
        thin, short, long = np.argsort(extent)
        is_slab = extent[thin] < 0.1 * extent[short] and extent[long] < 3.0 * extent[short]
        layers = 1.0 if extent[thin] < 1e-3 * extent[short] else 2.0
        if is_slab and covers[short] and covers[long] and shown[thin] > 0.75 * layers * faces[thin]:
            what = "a floor or a backdrop"
        elif covers.all() and (shown > 1.45 * faces).all():
            what = "a box or a ball round the model"
        else:
            continue
        if not all(
            _is_less_detailed(scene, larger, by_size[at + 1 :]) for at, larger in enumerate(by_size[: place + 1])
        ):
            return
        yield node, what


def _is_less_detailed(scene: Scene, node: int, others: list[int]) -> bool:
    def detail(mesh: int) -> int:
        triangles = scene.triangles(mesh)
        return plane_count(triangles, float(extents(triangles).max()) or 1.0)

    own = detail(node)
    return any(own < so_far for so_far in accumulate(map(detail, others)))


def _outliers(scene: Scene, meshes: list[int]) -> Iterator[tuple[int, str]]:
    """Small meshes far from the cluster that contains the largest one."""
    if not meshes:
        return
    boxes = np.array([bounding_box(scene.triangles(node)) for node in meshes])
    sizes = np.array([areas(scene.triangles(node)).sum() for node in meshes])
    joined = np.arange(len(meshes)) == sizes.argmax()
    for _ in range(64):
        low, high = bounding_box(boxes[joined])
        gap = 0.3 * (high - low).max()
        near = ((boxes[:, 0] <= high + gap) & (boxes[:, 1] >= low - gap)).all(axis=1)
        if (near == joined).all():
            break
        joined = near
    if sizes[~joined].sum() < 0.25 * sizes[joined].sum():
        yield from ((meshes[index], "far from the rest of the model") for index in np.flatnonzero(~joined))


@cache
def _lexicon() -> Lexicon:
    return Lexicon(tomllib.loads(files(__package__).joinpath("helper_words.toml").read_text(encoding="utf-8")))
