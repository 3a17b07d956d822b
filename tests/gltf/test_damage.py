"""Whatever is done to a file, it loads or is refused in one line."""

import copy
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingeline.common.errors import HingelineError
from hingeline.gltf.clips import read_clips
from hingeline.gltf.parse import join_glb
from hingeline.gltf.read import read_bytes
from hingeline.gltf.scene import Scene
from hingeline.gltf.write import to_glb
from tests.support.gltf_files import TETRAHEDRON, as_gltf, draco_model, every_feature, json_of, zipped

pytestmark = pytest.mark.filterwarnings("error")
MODEL = every_feature()
CONTENT = json_of(MODEL.glb())
FILES = [MODEL.glb(), as_gltf(MODEL), zipped({"m.gltf": as_gltf(MODEL, "m.bin"), "m.bin": MODEL.binary})]
ODD_VALUES = [None, True, -1, 0, 1, 2, 3, 4, 5126, 2**31, 10**400, 0.5, 1e300, 1e-320, float("nan")]
ODD_VALUES += ["", "1", "nan", "a\nb\0", "VEC4", "\ud800", [], [0], [[]], [0] * 16, {}, {"index": 0}, {"uri": "x"}]


def places(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


def with_values(changes):
    content = copy.deepcopy(CONTENT)
    for path, value in sorted(changes, key=lambda change: -len(change[0])):
        owner = content
        for key in path[:-1]:
            owner = owner[key]
        owner[path[-1]] = value
    return join_glb(json.dumps(content).encode(), MODEL.binary)


def with_bytes(data, changes):
    damaged = bytearray(data)
    for place, byte in changes:
        damaged[place % len(damaged)] = byte
    return bytes(damaged)


def loads_or_is_refused(data):
    try:
        document = read_bytes(data, "m.glb")
        rewritten, clips, scene = to_glb(document), read_clips(document), Scene(document)
    except HingelineError as error:
        assert str(error).isprintable()
        return False
    assert all(np.isfinite(clip.local(node, 0.3)).all() for clip in clips for node in clip.nodes)
    assert np.isfinite(scene.bounds).all()
    assert sum(map(len, scene.carried_triangles().values())) == scene.triangle_count
    assert Scene(read_bytes(rewritten, "again.glb")).triangle_count == scene.triangle_count
    return True


byte_changes = st.lists(st.tuples(st.integers(0, 9999), st.sampled_from([0, 0x31, 0x7F, 0x80, 0xFF])), max_size=4)


def test_the_whole_files_load():
    assert all(loads_or_is_refused(data) for data in FILES)


@settings(max_examples=400)
@given(st.lists(st.tuples(st.sampled_from(list(places(CONTENT))), st.sampled_from(ODD_VALUES)), min_size=1, max_size=2))
def test_changed_json_values(changes):
    loads_or_is_refused(with_values(changes))


@settings(max_examples=200)
@given(st.sampled_from(FILES), byte_changes)
def test_changed_bytes(data, changes):
    loads_or_is_refused(with_bytes(data, changes))


@settings(max_examples=100)
@given(byte_changes)
def test_changed_binary_data(changes):
    loads_or_is_refused(join_glb(json.dumps(CONTENT).encode(), with_bytes(MODEL.binary, changes)))


@given(st.sampled_from(FILES), st.floats(0, 0.99))
def test_truncated_files_are_refused(data, fraction):
    assert not loads_or_is_refused(data[: int(len(data) * fraction)])


@settings(max_examples=4)
@given(byte_changes)
def test_changed_draco_data(changes):
    loads_or_is_refused(draco_model(*TETRAHEDRON, damage=lambda data: with_bytes(data, changes)).glb())
