import copy
import json
import zlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hingeline.gltf.clips import Channel, read_clips
from hingeline.gltf.read import read_bytes
from hingeline.gltf.scene import Scene
from hingeline.gltf.write import to_draft, to_glb
from tests.support.gltf_files import RED_PNG, TRIANGLE, as_gltf, every_feature, load, one_mesh, textured, zipped


def again(document):
    return read_bytes(to_glb(document), "again.glb")


def test_everything_but_the_storage_is_kept():
    model = every_feature()
    model.json["asset"] |= {"copyright": "CC-BY-4.0", "extras": {"note": None}}
    model.json["nodes"][1]["extensions"] = {"ACME_future": {"name": 1, "value": None}}
    before = load(model)
    after = again(before)
    for key in before.json.keys() - {"buffers", "bufferViews", "images"}:
        assert after.json[key] == before.json[key], key
    assert bytes(after.images[0]) == RED_PNG
    assert b'"uri"' not in to_glb(before)
    for node in Scene(before).nodes:
        assert_array_equal(Scene(after).triangles(node), Scene(before).triangles(node))
    assert to_glb(after) == to_glb(before)


def test_several_files_become_one():
    model = textured("Paint.jpg")
    content = json.loads(as_gltf(model, "mesh.bin"))
    content["buffers"].insert(0, {"uri": "odd.bin", "byteLength": 3})
    for view in content["bufferViews"]:
        view["buffer"] = 1
    files = {"m.gltf": json.dumps(content).encode(), "odd.bin": b"abc", "mesh.bin": model.binary, "paint.jpg": RED_PNG}
    document = again(read_bytes(zipped(files), "m.zip"))
    assert_array_equal(Scene(document).triangles(0), [TRIANGLE])
    assert len(document.buffers) == 1
    assert all(view.byte_offset % 4 == 0 for view in document.gltf.buffer_views)
    assert (bytes(document.images[0]), document.json["images"][0]["mimeType"]) == (RED_PNG, "image/png")


@pytest.mark.parametrize(
    ("slot", "pixel"),
    [("occlusionTexture", [255, 255, 255]), ("normalTexture", [128, 128, 255]), ("emissiveTexture", [0, 0, 0])],
)
@pytest.mark.parametrize("uri", ["gone.png", "https://models.invalid/gone.png", "data:image/png;base64,AAAA"])
def test_a_neutral_pixel_stands_in_for_a_missing_texture(slot, pixel, uri):
    model = textured(uri)
    model.json["materials"][0] = {slot: {"index": 0}}
    document = again(load(model))
    png = bytes(document.images[0])
    assert list(zlib.decompressobj().decompress(png.partition(b"IDAT")[2]))[1:] == pixel
    assert document.json["materials"] == model.json["materials"]
    assert "uri" not in document.json["images"][0]
    assert not document.warnings


def test_a_missing_webp_falls_back_on_the_plain_source():
    model = textured("gone.webp")
    model.json["textures"][0] = {"extensions": {"EXT_texture_webp": {"source": 0}}}
    assert again(load(model)).json["textures"] == [{"source": 0, "extensions": {}}]


def test_a_node_in_two_places_is_written_once():
    model = one_mesh()
    for shift in (1, 2):
        model.json["nodes"][model.node(translation=(shift, 0, 0))]["children"] = [0]
    document = load(model)
    assert "more than one place" in document.warnings[0]
    rewritten = again(document)
    assert not rewritten.warnings
    assert Scene(rewritten).parent == Scene(document).parent == {1: None, 2: None, 0: 2}


def test_a_draft_takes_edits_and_leaves_its_document_alone():
    document = load(every_feature())
    saved = copy.deepcopy(document.json)
    draft = to_draft(document)
    draft.json["nodes"][1]["extras"]["max"] = np.float64(20)
    draft.add_clip("roll", [Channel(0, "translation", [0, 1], [[0, 0, 0], [0, 8, 0]])])
    edited = read_bytes(draft.glb(), "edited.glb")
    assert edited.nodes[1].extras == {"kind": "aileron", "max": 20}
    assert [clip.name for clip in read_clips(edited)] == ["gear", "roll"]
    assert read_clips(edited)[1].local(0, 0.5)[1, 3] == 4
    assert document.json == saved
