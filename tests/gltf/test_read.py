import json
import struct
import unicodedata
import zipfile

import numpy as np
import pytest

from hingeline.common.errors import HingelineError
from hingeline.gltf import limits
from hingeline.gltf.read import read, read_bytes
from hingeline.gltf.scene import Scene
from hingeline.gltf.write import to_glb
from tests.support.gltf_files import RED_PNG, TRIANGLE, as_gltf, load, one_mesh, primitive_of, textured, zipped


def is_the_triangle(document):
    return np.array_equal(Scene(document).triangles(0), [TRIANGLE])


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def site_download():
    model = textured("textures/paint.png")
    return {"scene.gltf": as_gltf(model, "scene.bin"), "scene.bin": model.binary, "textures/paint.png": RED_PNG}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_json_is_read_however_it_was_saved(encoding):
    text = "\r\n " + as_gltf(one_mesh()).decode().replace('"mesh",', '"Höhenruder",')
    document = read_bytes(text.encode(encoding), "named wrongly.glb")
    assert document.nodes[0].name == "Höhenruder"
    assert is_the_triangle(document)


def test_a_neighbouring_file_that_a_model_only_names_stays_out_of_its_copy(tmp_path):
    model = one_mesh()
    content = json.loads(as_gltf(model, "mesh.data")) | {"images": [{"uri": "notes.txt"}]}
    content["buffers"].append({"uri": "notes.txt", "byteLength": 1})
    write(tmp_path, {"a.gltf": json.dumps(content).encode(), "mesh.data": model.binary, "notes.txt": b"my secret"})
    assert is_the_triangle(document := read(tmp_path / "a.gltf"))
    assert b"my secret" not in to_glb(document)
    content["bufferViews"].append({"buffer": 1, "byteLength": 1})
    write(tmp_path, {"a.gltf": json.dumps(content).encode()})
    with pytest.raises(HingelineError, match=r"'notes\.txt' is not a \.bin file"):
        read(tmp_path / "a.gltf")


def test_sloppy_json_is_forgiven():
    text = as_gltf(one_mesh()).replace(b'"count": 3', b'"count": 3.0, "sparse": null').replace(b"[0.0,", b"[NaN,")
    text = text.replace(b"5126", b"5126.0")
    document = read_bytes(text.replace(b'"name": "mesh"', b'"name": 7, "extras": "\\ud800"') + b"\0\0", "m.gltf")
    assert (document.nodes[0].name, document.nodes[0].extras) == ("7", "\ufffd")
    assert is_the_triangle(document)


def test_a_folder_is_read_and_every_file_is_a_source(tmp_path):
    write(tmp_path, site_download() | {"license.txt": b"CC-BY"})
    document = read(tmp_path)
    assert is_the_triangle(document)
    assert (document.images, document.warnings, document.path) == ({0: RED_PNG}, [], tmp_path)
    assert set(document.sources) == {tmp_path.resolve() / name for name in site_download()}


@pytest.mark.parametrize("prefix", ["", "Plane/", "Plane\\source\\"])
@pytest.mark.parametrize("nested", [False, True])
def test_a_zip_is_read(tmp_path, prefix, nested):
    data = zipped({prefix + name: data for name, data in site_download().items()} | {"__MACOSX/._scene.gltf": b"x"})
    write(tmp_path, {"plane.zip": zipped({"source/inner.zip": data}) if nested else data})
    document = read(tmp_path / "plane.zip")
    assert is_the_triangle(document)
    assert (document.images, document.warnings) == ({0: RED_PNG}, [])
    assert document.sources == [tmp_path.resolve() / "plane.zip"]


def test_of_two_forms_of_one_model_the_glb_is_read():
    document = read_bytes(zipped({"a.gltf": b"{", "A.GLB": one_mesh().glb()}), "both.zip")
    assert document.name == "A.GLB"


@pytest.mark.parametrize(
    ("uri", "file"),
    [
        ("my%20data.bin", "my data.bin"),
        ("my data.bin", "my data.bin"),
        ("100%25.bin", "100%25.bin"),
        (".\\Data\\Mesh.BIN", "data/mesh.bin"),
        ("aile ❤ é.bin", unicodedata.normalize("NFD", "aile ❤ é.bin")),
        ("C:\\Users\\artist\\mesh.bin", "mesh.bin"),
        ("file:///C:/work/mesh.bin", "mesh.bin"),
        ("https://models.invalid/mesh.bin?v=2", "mesh.bin"),
    ],
)
def test_uris_are_found_as_people_write_them(tmp_path, uri, file):
    model = one_mesh()
    write(tmp_path, {"m.gltf": as_gltf(model, uri), file: model.binary})
    assert is_the_triangle(read(tmp_path / "m.gltf"))


@pytest.mark.parametrize("uri", ["../mesh.bin", "..\\mesh.bin", "%2e%2e/mesh.bin", "{}/mesh.bin"])
def test_a_file_outside_the_folder_needs_leave(tmp_path, uri):
    model = one_mesh()
    write(tmp_path, {"model/m.gltf": as_gltf(model, uri.format(tmp_path)), "mesh.bin": model.binary})
    with pytest.raises(HingelineError, match="outside the model's folder"):
        read(tmp_path / "model/m.gltf")
    assert is_the_triangle(read(tmp_path / "model/m.gltf", allow_outside=True))


def test_a_link_does_not_lead_outside(tmp_path):
    write(tmp_path, {"model/m.gltf": as_gltf(textured("paint.png")), "private.png": RED_PNG})
    (tmp_path / "model/paint.png").symlink_to(tmp_path / "private.png")
    document = read(tmp_path / "model")
    assert not document.images
    assert "outside the model's folder" in document.warnings[0]


@pytest.mark.parametrize("uri", ["https://models.invalid/m.bin", "//models.invalid/m.bin", "\\\\models.invalid\\m.bin"])
def test_the_network_is_never_asked(uri):
    with pytest.raises(HingelineError, match="never fetched"):
        read_bytes(as_gltf(one_mesh(), uri), "m.gltf")


def test_bytes_never_reach_the_disk(tmp_path, monkeypatch):
    model = one_mesh()
    write(tmp_path, {"mesh.bin": model.binary})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(HingelineError, match=r"'mesh\.bin' is missing\. Put it in one zip"):
        read_bytes(as_gltf(model, "mesh.bin"), "m.gltf")


def test_a_missing_texture_is_a_warning():
    document = load(textured("paint.png"))
    assert is_the_triangle(document)
    assert "'paint.png' is missing" in document.warnings[0]


@pytest.mark.parametrize("extension", ["KHR_materials_pbrSpecularGlossiness", "KHR_texture_basisu", "ACME_lights_neon"])
def test_an_extension_of_appearance_never_stops_a_load(extension):
    model = one_mesh()
    model.json["extensionsRequired"] = [extension]
    assert is_the_triangle(load(model))


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("old.glb", struct.pack("<4sIIII", b"glTF", 1, 20, 0, 0), r"glTF 1\.0.*Convert"),
        ("old.gltf", b'{"asset": {"version": "1.0"}}', r"glTF 1\.0"),
        ("older.gltf", b'{"meshes": {"wing": {}}}', r"glTF 1\.0"),
        ("plane.glb", b"PXR-USDC", "USD file.*Blender"),
        ("plane.OBJ", b"v 0 0 0\n", r"no format that is read\. Give a \.glb or \.gltf"),
        ("plane.zip", zipped({"source/plane.3ds": b""}), "3DS file.*Blender"),
        ("plane.zip", zipped({"notes.txt": b""}), "holds no"),
        ("plane.zip", zipped({"a.glb": b"", "b.glb": b""}), "several models: 'a.glb', 'b.glb'"),
        ("plane.zip", zipped({"a.glb": b"glTF"}, zipfile.ZIP_LZMA), "Unpack"),
        ("plane.zip", zipped({"a.glb": one_mesh().glb()})[:-30], "truncated"),
        ("plane.glb", b"", "empty"),
        ("plane.glb", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("plane.glb", b"\n<!DOCTYPE html>", "web page"),
        ("plane.glb", one_mesh().glb()[:-5], "truncated"),
        ("plane.gltf", as_gltf(one_mesh())[:-5], "truncated.*line 1"),
        ("package.json", b'{"name": "x"}', "not glTF"),
        ("deep.gltf", b'{"extras":' + b"[" * 5000 + b"]" * 5000 + b"}", "nests"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_gltf_2_is_refused_by_name(name, data, message):
    with pytest.raises(HingelineError, match=message) as refusal:
        read_bytes(data, name)
    assert str(refusal.value).startswith(name)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda m: m.json.update(extensionsRequired=["ACME_subdivision"]), "ACME_subdivision"),
        (lambda m: m.json["nodes"][0].update(children=[0]), r"nodes\[0\] is its own ancestor"),
        (lambda m: m.json["nodes"].extend([{}, {"children": [3, 1]}, {"children": [2]}]), r"nodes\[[23]\].*cycle"),
        (lambda m: m.json["nodes"][0].update(mesh=4), r"nodes\[0\] names mesh 4"),
        (lambda m: m.json["nodes"][0].update(scale=[1, 1]), r"nodes\[0\]\.scale"),
        (lambda m: m.json["accessors"][0].update(count=10**12), r"accessors\[0\].*run past"),
        (lambda m: m.json["bufferViews"][0].update(byteOffset=4), r"bufferViews\[0\] ends at byte 40"),
        (lambda m: primitive_of(m).update(indices=-1), r"primitives\[0\]\.indices"),
    ],
)
def test_a_fault_is_refused_by_place(fault, message):
    model = one_mesh()
    fault(model)
    with pytest.raises(HingelineError, match=message):
        load(model)


def test_a_missing_path_is_refused(tmp_path):
    with pytest.raises(HingelineError, match="does not exist"):
        read(tmp_path / "none.glb")


def test_depth_is_limited():
    model = one_mesh()
    for parent in range(limits.NODE_DEPTH - 1):
        deepest = model.node(parent=parent)
    assert len(Scene(load(model)).nodes) == limits.NODE_DEPTH
    model.node(parent=deepest)
    with pytest.raises(HingelineError, match="257 levels of nodes; the limit is 256"):
        load(model)


def test_a_zip_is_refused_by_its_unpacked_size(monkeypatch):
    monkeypatch.setattr(limits, "MODEL_BYTES", 100_000)
    with pytest.raises(HingelineError, match="the limit is 100,000"):
        read_bytes(zipped({"a.glb": bytes(1_000_000)}), "small.zip")


def test_shared_files_match_their_manifests(shared):
    conformance = json.loads((shared / "gltf-conformance/manifest.json").read_bytes())["files"].values()
    models = json.loads((shared / "models/manifest.json").read_bytes())["models"]
    cases = [(shared / "gltf-conformance" / truth["file"], truth) for truth in conformance]
    cases += [(shared / "models" / truth["file"], truth) for truth in models if "triangles" in truth]
    assert conformance and models
    for path, truth in cases:
        scene = Scene(read(path))
        assert scene.triangle_count == truth["triangles"], path
        if low := truth.get("bbox_min"):
            bounds = np.array([low, truth.get("bbox_max") or np.add(low, truth["bbox_size"])])
            slack = 0.01 * np.linalg.norm(bounds[1] - bounds[0])
            assert np.linalg.norm(scene.bounds - bounds, axis=1).max() <= slack, path
        if "area" in truth:
            a, b, c = np.concatenate([scene.triangles(node) for node in scene.nodes]).transpose(1, 0, 2)
            area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
            assert area == pytest.approx(truth["area"], rel=1e-3), path


@pytest.mark.parametrize("asset", [{"version": "2.1"}, {"version": "2.1", "minVersion": "2.0"}, {"minVersion": 2}])
def test_a_later_minor_version_is_read_as_2_0(asset):
    content = json.loads(as_gltf(one_mesh())) | {"asset": asset}
    assert is_the_triangle(read_bytes(json.dumps(content).encode(), "m.gltf"))


@pytest.mark.parametrize(
    ("asset", "said"),
    [
        ({"version": "2.1", "minVersion": "2.1"}, "needs glTF '2.1'"),
        ({"version": "2.10", "minVersion": "2.10"}, "needs glTF '2.10'"),
        ({"version": "2.0", "minVersion": 3}, "needs glTF '3'"),
        ({"version": "20.0"}, "has the glTF version '20.0'"),
    ],
)
def test_a_model_that_needs_a_later_version_is_refused(asset, said):
    content = json.loads(as_gltf(one_mesh())) | {"asset": asset}
    with pytest.raises(HingelineError, match=f"{said}.*Export it as glTF 2.0"):
        read_bytes(json.dumps(content).encode(), "m.gltf")
