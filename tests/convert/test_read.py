import io
import json

import numpy as np
import pytest
from PIL import Image

import hingeline
from hingeline.common.errors import HingelineError
from hingeline.common.geometry import areas
from hingeline.convert import assimp
from hingeline.convert.read import read_model
from hingeline.gltf import limits
from hingeline.gltf.scene import Scene
from tests.support import airframes, mesh_files
from tests.support.gltf_files import one_mesh, signed_volume, zipped
from tests.support.mesh_files import CORNERS, FACES, image, mtl, obj

FILES = {
    "plane.obj": obj(),
    "binary.stl": mesh_files.binary_stl(),
    "ascii.STL": mesh_files.ascii_stl(),
    "ascii.ply": mesh_files.ply(),
    "little.ply": mesh_files.ply("binary_little_endian"),
    "big.ply": mesh_files.ply("binary_big_endian"),
    "plane.dae": mesh_files.collada(),
    "plane.ac": mesh_files.ac3d(),
    "plane.fbx": mesh_files.fbx(),
}


def saved(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder / next(iter(files))


def triangles(document):
    scene = Scene(document)
    return np.concatenate([scene.triangles(node) for node in range(len(document.nodes))])


def texture_colours(document):
    return [Image.open(io.BytesIO(data), formats=["PNG"]).getpixel((0, 0)) for data in document.images.values()]


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_shape_in_metres_with_y_up_and_its_names(tmp_path, name):
    document = read_model(saved(tmp_path, {name: FILES[name]}))
    has_hierarchy = name.endswith((".dae", ".ac", ".fbx"))
    expected = CORNERS + np.array([0, 2, 0]) * has_hierarchy
    if name.endswith(".fbx"):  # turned about its pivot, which becomes the node's origin
        expected = (expected - [1, 0, 0])[:, ::-1] * [1, 1, -1] + [1, 0, 0]
    found = triangles(document)
    np.testing.assert_allclose(np.unique(found.reshape(-1, 3).round(5), axis=0), np.unique(expected, axis=0))
    assert signed_volume(found) == pytest.approx(1 / 6, rel=1e-4)
    [fin] = [index for index, node in enumerate(document.nodes) if node.mesh is not None]
    assert document.nodes[fin].name == ("Fin" if "plane" in name else "Left Fin" if name == "ascii.STL" else "")
    assert document.nodes[document.tree.parent[fin] or 0].name == ("Body" if has_hierarchy else "")
    if name.endswith(".fbx"):
        np.testing.assert_allclose(Scene(document).world[fin][:3, 3], [1, 2, 0], atol=1e-6)
        assert texture_colours(document) == [(255, 0, 0)]
    if name.endswith(".ply"):  # sRGB 128 is 0.216 of full intensity
        colours = document.json["accessors"][document.meshes[0].primitives[0].attributes["COLOR_0"]]
        np.testing.assert_allclose(colours["max"], [1, 0.216, 0], atol=1e-3)


@pytest.mark.parametrize("name", FILES)
def test_a_truncated_file_is_refused(tmp_path, name):
    for length in (len(FILES[name]) // 2, len(FILES[name].rstrip()) - (20 if name == "ascii.STL" else 2)):
        with pytest.raises(HingelineError, match=f"^{name} is truncated"):
            read_model(saved(tmp_path, {name: FILES[name][:length]}))


@pytest.mark.parametrize("header", [b"\0" * 80, b" " * 80, b"AC3D export".ljust(80)])
def test_a_binary_stl_may_start_like_another_format(tmp_path, header):
    count = ord("{")
    content = header + count.to_bytes(4, "little") + FILES["binary.stl"][84:134] * count
    assert len(triangles(read_model(saved(tmp_path, {"plane.stl": content})))) == count


def test_an_obj_may_have_comments_after_its_numbers(tmp_path):
    document = read_model(saved(tmp_path, {"plane.obj": b"o Fin#2\nv 0 0 0 # 4\nv 1 0 0\nv 0 1 0\nf 1 2 3 # 1 face"}))
    assert (document.nodes[1].name, triangles(document).shape, document.warnings) == ("Fin#2", (1, 3, 3), [])


def test_an_obj_that_is_cut_between_lines_is_refused_or_doubted(tmp_path):
    lines = obj({"Wing": CORNERS[FACES], "Fin": CORNERS[FACES]}).splitlines(keepends=True)
    with pytest.raises(HingelineError, match="last 9 vertices have no faces"):
        read_model(saved(tmp_path, {"plane.obj": b"".join(lines[:-8])}))
    assert "may be truncated" in read_model(saved(tmp_path, {"plane.obj": b"".join(lines[:-1])})).warnings[0]


def test_an_obj_with_a_loose_vertex_and_no_last_line_break_is_told_how_to_load(tmp_path):
    content = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3"
    with pytest.raises(HingelineError, match="If it is whole, add a line break"):
        read_model(saved(tmp_path, {"plane.obj": content}))
    assert Scene(read_model(saved(tmp_path, {"plane.obj": content + b"\n"}))).triangle_count == 1


@pytest.mark.parametrize(("data", "corner"), [("vn 0 0 1\nvn 0 1 0", "{}//{}"), ("vt 0 0\nvt 1 0", "{}/{}")])
def test_an_obj_that_lost_only_faces_between_used_vertices_is_doubted(tmp_path, data, corner):
    faces = [((1, 2, 3), 1), ((1, 2, 4), 1), ((2, 3, 4), 2)]
    lines = ["v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1", data]
    lines += ["f " + " ".join(corner.format(vertex, index) for vertex in face) for face, index in faces]
    whole, cut = ("\n".join([*kept, ""]).encode() for kept in (lines, lines[:-1]))
    assert not read_model(saved(tmp_path, {"plane.obj": whole})).warnings
    assert "may be truncated" in read_model(saved(tmp_path, {"plane.obj": cut})).warnings[0]


def test_a_dropped_skin_gives_a_warning(tmp_path):
    skin = b'<library_controllers><controller id="c"><skin source="#shape"/></controller></library_controllers>'
    bone = b'Deformer: 99, "SubDeformer::Bone", "Cluster" {\nTransformLink: *1 {\na: 1\n}\n}\n'
    for name, end, added in (("plane.dae", b"</COLLADA>", skin), ("plane.fbx", b"Geometry:", bone)):
        skinned = FILES[name].replace(end, added + end, 1)
        for content, is_warned in ((FILES[name], False), (skinned, True)):
            warnings = read_model(saved(tmp_path, {name: content})).warnings
            assert any("skinning is not read" in warning for warning in warnings) == is_warned


def test_an_ac3d_world_that_overstates_its_objects_is_doubted_and_such_a_group_is_refused(tmp_path):
    document = read_model(saved(tmp_path, {"plane.ac": FILES["plane.ac"].replace(b"kids 1", b"kids 3")}))
    assert "may be truncated: it states 3 objects, and has 1" in document.warnings[0]
    assert "Fin" in [node.name for node in document.nodes]
    with pytest.raises(HingelineError, match="truncated: a group has fewer objects"):
        read_model(saved(tmp_path, {"plane.ac": FILES["plane.ac"].replace(b"kids 2", b"kids 3")}))


def test_an_obj_as_people_save_it(tmp_path):
    text = obj({"Элерон": CORNERS[FACES]}, "Old Name.mtl").decode().replace("usemtl", "l 1 2\np 3\n  usemtl")
    files = {
        "plane.obj": text.replace("\n", "\r\n").strip().encode("utf-16"),
        "plane.mtl": mtl(r"C:\Users\artist\Paint.TGA"),
        "art/maps/paint.tga": image("TGA"),
    }
    document = read_model(saved(tmp_path, files))
    assert (document.nodes[1].name, len(triangles(document)), document.warnings) == ("Элерон", 4, [])
    assert (texture_colours(document), document.materials[0].name) == ([(255, 0, 0)], "Paint")
    assert document.sources == [tmp_path / name for name in files]


@pytest.mark.parametrize(("library", "textures"), [(b"", 0), (mtl().replace(b"\n", b" \t\n"), 1)])
def test_a_material_library_may_be_empty_or_have_spaces_at_its_lines_ends(tmp_path, library, textures):
    document = read_model(saved(tmp_path, {"plane.obj": obj(), "paint.mtl": library, "paint.png": image()}))
    assert (len(triangles(document)), len(document.images), document.warnings) == (4, textures, [])


def test_names_in_a_code_page_give_a_warning_unless_the_file_declares_it(tmp_path):
    for name in ("plane.obj", "plane.ac", "plane.dae", "plane.fbx", "ascii.STL"):
        text = FILES[name].decode().replace("Fin", "Руль")
        assert "Ðóëü" in read_model(saved(tmp_path, {name: text.encode("cp1251")})).warnings[0]
    text = '{"asset": {"version": "2.0"}, "nodes": [{"name": "Руль"}]}'
    assert "Ðóëü" in read_model(saved(tmp_path, {"plane.gltf": text.encode("cp1251")})).warnings[0]
    declared = FILES["plane.dae"].decode().replace("Fin", "Киль").replace("utf-8", "windows-1251").encode("cp1251")
    assert read_model(saved(tmp_path, {"plane.dae": declared})).nodes[-1].name == "Киль"


def test_outside_files_need_permission_and_a_missing_texture_is_a_warning(tmp_path):
    files = {"in/plane.obj": obj(library="../far.mtl"), "far.mtl": mtl("../far.png"), "far.png": image()}
    path = saved(tmp_path, files)
    refused = read_model(path)
    assert "'../far.mtl' is outside" in refused.warnings[0]
    assert (refused.materials[0].alpha, refused.sources) == (1, [path])
    assert texture_colours(read_model(path, allow_outside=True)) == [(255, 0, 0)]
    saved(tmp_path, {"in/plane.mtl": mtl(str(tmp_path / "far.png"))})
    untextured = read_model(path)
    assert "far.png' is outside" in untextured.warnings[0]
    assert untextured.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] == [0, 0.5, 0, 0.5]


def test_a_zip_gives_its_best_format_with_its_textures_and_overrides(tmp_path):
    files = {
        "a.stl": b"",
        "m/a.ac": FILES["plane.ac"],
        "m/paint.rgb": image("SGI", (0, 0, 255, 9)),
        "m/a.rig.toml": b"",
    }
    document = read_model(saved(tmp_path, {"a.zip": zipped(files)}))
    assert (document.name, texture_colours(document)) == ("a.ac", [(0, 0, 255, 9)])
    assert (document.materials[0].alpha_mode, list(document.sidecars)) == ("BLEND", ["a.zip/m/a.rig.toml"])
    assert read_model(saved(tmp_path, {"a.zip": zipped(files | {"m/n/a.glb": one_mesh().glb()})})).name == "a.glb"


@pytest.mark.parametrize(
    ("script", "message"), [("import os; os._exit(139)", "damaged"), ("import time; time.sleep(60)", "takes over")]
)
def test_a_reader_that_crashes_or_hangs_gives_a_message(tmp_path, monkeypatch, script, message):
    monkeypatch.setattr(assimp, "WORKER", saved(tmp_path, {"worker.py": script.encode()}))
    monkeypatch.setattr(limits, "CONVERSION_SECONDS", 0.1 if "sleep" in script else 60)
    with pytest.raises(HingelineError, match=message):
        read_model(saved(tmp_path, {"plane.fbx": FILES["plane.fbx"]}))


def test_the_limit_on_triangles_holds(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TRIANGLES", 3)
    for name in ("binary.stl", "plane.obj"):
        with pytest.raises(HingelineError, match="4 triangles; the limit is 3"):
            read_model(saved(tmp_path, {name: FILES[name]}))


@pytest.mark.slow
def test_an_obj_loads_as_an_aircraft(tmp_path):
    plane = airframes.monoplane()
    aircraft = hingeline.load(saved(tmp_path, {"plane.obj": obj({"Airframe": plane})}), fit=False)
    assert {"aileron", "elevator", "rudder"} <= {part.kind for part in aircraft.parts}
    assert aircraft.sources == (tmp_path / "plane.obj",)


def test_other_authors_files_keep_their_triangles_and_names(shared):
    folder = shared / "formats"
    for model in json.loads((folder / "census.json").read_text(encoding="utf-8"))["models"]:
        if not model["file"].endswith(".blend"):
            document = read_model(folder / model["file"])
            assert len(triangles(document)) == pytest.approx(model["triangles"], rel=0.02), model["name"]
            assert set(model["named_surfaces"]) <= {node.name for node in document.nodes}


@pytest.mark.parametrize("unit_cm", [1, 2.54])
def test_an_fbx_keeps_a_small_polygon_of_many_sides(tmp_path, unit_cm):
    turn = np.radians(np.arange(0, 360, 60))
    hexagon = ",".join(map(str, (0.1 * np.c_[np.cos(turn), np.sin(turn), 0 * turn]).ravel()))
    text = FILES["plane.fbx"].decode().replace('"Number", "",1\n', f'"Number", "",{unit_cm}\n')
    geometry = f"Vertices: *18 {{\na: {hexagon}\n}}\nPolygonVertexIndex: *6 {{\na: 0,1,2,3,4,-6\n}}\n}}\n"
    text = text[: text.index("Vertices:")] + geometry + text[text.index("Model: 2,") :]
    found = triangles(read_model(saved(tmp_path, {"plane.fbx": text.encode()})))
    assert areas(found).sum() == pytest.approx(1.5 * np.sqrt(3) * (0.001 * unit_cm) ** 2, rel=1e-3)
