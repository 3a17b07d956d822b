"""Remove from a draft all that nothing uses, and store the rest tightly. What is drawn does not change."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import msgspec
import numpy as np

from hingeline.common.errors import HingelineError
from hingeline.gltf import limits
from hingeline.gltf.accessors import Accessors, Stored
from hingeline.gltf.build import COMPONENT_TYPES, INDICES, VERTICES, Draft
from hingeline.gltf.parse import Json, json_list, json_member
from hingeline.gltf.schema import DRACO, INSTANCING, MESHOPT, Gltf
from hingeline.gltf.write import is_index, texture_slots

Slot = tuple[Any, Any]
"""Where an index stands: a JSON object and its key, or a list and a place in it."""

_KNOWN_EXTENSION = re.compile(
    rf"KHR_(materials|texture|lights|xmp)\w*|EXT_texture_\w+|{DRACO}|{INSTANCING}|{'|'.join(MESHOPT)}"
)


def can_renumber(value: Any) -> bool:
    """False if an extension may hold an index that this module cannot follow."""
    if isinstance(value, list):
        return all(map(can_renumber, value))
    if not isinstance(value, dict):
        return True
    unknown = [each for name, each in _items(value.get("extensions")) if not _KNOWN_EXTENSION.fullmatch(name)]
    return not _may_hold_index(unknown) and all(can_renumber(each) for key, each in value.items() if key != "extras")


def _may_hold_index(value: Any) -> bool:
    if isinstance(value, dict):
        return "pointer" in value or _may_hold_index(list(value.values()))
    return any(map(_may_hold_index, value)) if isinstance(value, list) else type(value) is int


def _items(value: Any) -> Iterable[tuple[str, Any]]:
    return value.items() if isinstance(value, dict) else ()


def _filled(content: Json, collection: str, slots: Iterable[Slot]) -> list[Slot]:
    """Those that name an entry."""
    count = len(json_list(content, collection))
    return [(at, key) for at, key in slots if is_index(at[key] if type(at) is list else json_member(at, key), count)]


def _keep_used(content: Json, collection: str, slots: Iterable[Slot]) -> dict[int, int]:
    """Returns the new index of each entry that stays."""
    slots = _filled(content, collection, slots)
    numbers = {old: new for new, old in enumerate(sorted({at[key] for at, key in slots}))}
    content[collection] = [content[collection][old] for old in numbers]
    for at, key in slots:
        at[key] = numbers[at[key]]
    return numbers


def _primitives(content: Json) -> list[Json]:
    return [primitive for mesh in json_list(content, "meshes") for primitive in json_list(mesh, "primitives")]


def keep_nodes(content: Json, kept: Collection[int]) -> dict[int, int]:
    """Removes the other nodes and their animation channels, and returns the new indices. Joints must be kept."""
    nodes = [content["nodes"][node] for node in kept]
    _keep_used(content, "skins", ((node, "skin") for node in nodes))
    lists = [(node, "children") for node in nodes] + [(scene, "nodes") for scene in content["scenes"]]
    for owner, key in lists:
        if listed := [node for node in owner.pop(key, None) or () if node in kept]:
            owner[key] = listed
    slots: list[Slot] = [(skin, "skeleton") for skin in content["skins"]]
    for clip in json_list(content, "animations"):
        clip["channels"] = [each for each in json_list(clip, "channels") if each["target"].get("node") in kept]
        slots += [(channel["target"], "node") for channel in clip["channels"]]
    for listed in (*(json_list(*each) for each in lists), *(skin["joints"] for skin in content["skins"]), list(kept)):
        slots += [(listed, place) for place in range(len(listed))]
    return _keep_used(content, "nodes", slots)


def keep_playable_clips(content: Json) -> dict[int, int]:
    """Removes the channels that morph no mesh, and the clips with no channel left. Returns the new indices."""
    meshless = {index for index, node in enumerate(json_list(content, "nodes")) if "mesh" not in node}
    clips = json_list(content, "animations")
    for clip in clips:
        targets = ((each, each["target"]) for each in json_list(clip, "channels"))
        clip["channels"] = [
            each for each, to in targets if to.get("path") != "weights" or to.get("node") not in meshless
        ]
        _keep_used(clip, "samplers", ((channel, "sampler") for channel in clip["channels"]))
    return _keep_used(content, "animations", (([index], 0) for index, clip in enumerate(clips) if clip["channels"]))


def prune_materials(content: Json) -> None:
    """Also meshes, textures and images."""
    _keep_used(content, "meshes", ((node, "mesh") for node in json_list(content, "nodes")))
    primitives = _primitives(content)
    variants = (json_list(json_member(each, "extensions", "KHR_materials_variants"), "mappings") for each in primitives)
    users = [*primitives, *(mapping for mappings in variants for mapping in mappings)]
    _keep_used(content, "materials", ((each, "material") for each in users))
    _keep_used(content, "textures", ((owner[slot], "index") for owner, slot in texture_slots(content["materials"])))
    others = [each for texture in content["textures"] for _, each in _items(texture.get("extensions"))]
    _keep_used(content, "images", ((each, "source") for each in (*content["textures"], *others)))
    _keep_used(content, "samplers", ((texture, "sampler") for texture in content["textures"]))


def prune_data(draft: Draft, name: str, *, decompress: bool = False) -> None:
    """Removes unused meshes, vertices, accessors and bytes, and merges equal vertices and equal accessors.

    No JSON object may stand in two places. Meshopt's data stays as it is, unless it is to be decompressed.
    """
    content = draft.json
    _keep_used(content, "meshes", ((node, "mesh") for node in json_list(content, "nodes")))
    old, fallbacks = bytes(draft.binary), json_list(content, "buffers")[1:]
    packer = _Packer(draft, Accessors(msgspec.convert(content, Gltf, strict=False), [old], name), decompress)
    packer.weld(_primitives(content))
    packer.repack(list(_accessor_slots(content)))
    slots = [(each, "bufferView") for each in (*content["accessors"], *json_list(content, "images"))]
    for key in ("indices", "values"):
        slots += [(json_member(each, "sparse", key), "bufferView") for each in content["accessors"]]
    slots += [(json_member(each, "extensions", DRACO), "bufferView") for each in _primitives(content)]
    numbers = _keep_used(content, "bufferViews", slots)
    draft.binary = bytearray()
    for index, view in zip(numbers, content["bufferViews"], strict=True):
        span = next((each for key, each in _items(view.get("extensions")) if key in MESHOPT), view)
        start = span.get("byteOffset", 0)
        data = bytes(packer.views[index]) if index in packer.views else old[start : start + span["byteLength"]]
        span |= {"byteOffset": draft.add_bytes(data), "byteLength": len(data)}
    is_fallback_used = any(view["buffer"] for view in content["bufferViews"])
    content["buffers"] = [*json_list(content, "buffers")[:1], *fallbacks * is_fallback_used] * bool(draft.binary)


def _vertex_slots(primitive: Json) -> list[Slot]:
    return [(each, key) for each in (primitive.get("attributes", {}), *json_list(primitive, "targets")) for key in each]


def _accessor_slots(content: Json) -> Iterator[tuple[Slot, int | None]]:
    """Each with the target of its buffer view."""
    primitives = _primitives(content)
    others: list[Slot] = [(skin, "inverseBindMatrices") for skin in json_list(content, "skins")]
    for node in json_list(content, "nodes"):
        instances = json_member(node, "extensions", INSTANCING, "attributes")
        others += [(instances, key) for key, _ in _items(instances)]
    for clip in json_list(content, "animations"):
        others += [(sampler, key) for sampler in json_list(clip, "samplers") for key in ("input", "output")]
    vertices = [slot for primitive in primitives for slot in _vertex_slots(primitive)]
    for slots, target in ((vertices, VERTICES), ([(each, "indices") for each in primitives], INDICES), (others, None)):
        yield from ((slot, target) for slot in _filled(content, "accessors", slots))


class _Packer:
    """Rewrites accessors into a few shared buffer views, since each view costs JSON."""

    def __init__(self, draft: Draft, accessors: Accessors, decompress: bool) -> None:
        self._draft, self._accessors, self._decompress = draft, accessors, decompress
        self._welded: dict[tuple[int, str], Stored] = {}
        self._view_numbers: dict[object, int] = {}
        self._budget = limits.Budget(limits.DECODED_BYTES + len(draft.binary), "bytes of expanded data", accessors.name)
        self.views: dict[int, bytearray] = {}
        """The content of each new buffer view."""

    def _values(self, index: int) -> Stored | None:
        """None for an accessor to keep as it is: compressed, sparse, padded or broken."""
        gltf = self._accessors.gltf
        record = gltf.accessors[index]
        view = None if record.buffer_view is None else gltf.buffer_views[record.buffer_view]
        is_plain = view and not (record.sparse or view.meshopt)
        is_expanded = self._decompress and any(name in gltf.extensions_used for name in MESHOPT)
        if not (is_plain or is_expanded) or record.type in ("MAT2", "MAT3") or not record.count:
            return None
        try:
            return self._accessors.stored(index, record.type)
        except HingelineError:
            return None

    def weld(self, primitives: list[Json]) -> None:
        """Primitives that share their vertices go on sharing them."""
        groups: dict[tuple[int, ...], list[Json]] = {}
        for primitive in primitives:
            groups.setdefault(tuple(at[key] for at, key in _vertex_slots(primitive)), []).append(primitive)
        for numbers, group in groups.items():
            if any(each.get("indices") is None or json_member(each, "extensions", DRACO) for each in group):
                continue
            columns = [found for number in numbers if (found := self._values(number)) is not None]
            lists = [found for each in group if (found := self._values(each["indices"])) is not None]
            if (len(columns), len(lists)) != (len(numbers), len(group)) or len(set(map(len, columns))) != 1:
                continue
            if any(each.dtype.kind != "u" or each.max() >= len(columns[0]) for each in lists):
                continue
            used = np.unique(np.concatenate([each.ravel() for each in lists]))
            rows = np.hstack([np.ascontiguousarray(column[used]).view(np.uint8) for column in columns])
            self._budget.spend(rows.nbytes)
            _, firsts, kinds = np.unique(rows.view(f"V{rows.shape[1]}")[:, 0], return_index=True, return_inverse=True)
            kept = np.sort(firsts)
            places = np.searchsorted(kept, firsts[kinds]).astype("<u2" if len(kept) < 0xFFFF else "<u4")
            columns = [column[used[kept]] for column in columns]
            for primitive, indices in zip(group, lists, strict=True):
                self._welded[id(primitive), "indices"] = places[np.searchsorted(used, indices)]
                for (at, key), column in zip(_vertex_slots(primitive), columns, strict=True):
                    self._welded[id(at), key] = column

    def repack(self, slots: list[tuple[Slot, int | None]]) -> None:
        records, numbers = json_list(self._draft.json, "accessors"), dict[object, int]()
        self._draft.json["accessors"] = []
        for (at, key), target in slots:
            record, is_bounded = records[at[key]], key in ("POSITION", "input")
            values = self._welded.get((id(at), key), self._values(at[key]))
            kind = record["type"], record.get("normalized"), target, is_bounded
            identity = at[key] if values is None else (*kind, values.dtype, values.tobytes())
            if identity not in numbers:
                written = record if values is None else self._written(record, values, target, is_bounded)
                numbers[identity] = self._draft.add("accessors", written)
            at[key] = numbers[identity]

    def _written(self, record: Json, values: Stored, target: int | None, is_bounded: bool) -> Json:
        rows = np.ascontiguousarray(values).view(np.uint8)
        self._budget.spend(rows.nbytes // 2)
        if target == VERTICES:
            rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4)))
        stride = rows.shape[1] if target == VERTICES else 0
        use = target, stride, record["type"] == "MAT4"  # bind matrices may not share a view with keyframes
        if use not in self._view_numbers:
            view = {key: value for key, value in (("byteStride", stride), ("target", target)) if value}
            self._view_numbers[use] = self._draft.add("bufferViews", {"buffer": 0} | view)
        data = self.views.setdefault(number := self._view_numbers[use], bytearray())
        written = {"bufferView": number, "byteOffset": len(data), "componentType": COMPONENT_TYPES[values.dtype]}
        written |= {"count": len(values)} | {k: record[k] for k in ("type", "normalized", "extras") if record.get(k)}
        data += rows.tobytes() + bytes(-rows.nbytes % 4)
        if is_bounded and np.isfinite(values).all():
            return written | {"min": _shortest(values.min(axis=0)), "max": _shortest(values.max(axis=0))}
        return written | {key: record[key] for key in ("min", "max") if is_bounded and key in record}


def _shortest(values: Stored) -> Any:
    """With only the digits that a float32 needs."""
    return [float(str(each)) for each in values] if values.dtype.kind == "f" else values.tolist()
