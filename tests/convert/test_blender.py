import subprocess
import sys

import pytest

from hingeline.common.errors import HingelineError
from hingeline.convert import blender
from hingeline.convert.read import read_model
from tests.support.gltf_files import one_mesh
from tests.support.mesh_files import image

BLEND = b"BLENDER-v405"
# Answers as blender_script.py does, for a file that names two images.
MOCK_BLENDER = """
import json, pathlib, sys
folder = pathlib.Path(sys.argv[-1])
assert {"--disable-autoexec", "--factory-startup"} <= set(sys.argv)
copies = json.loads((folder / "images.json").read_text())
if not copies:
    (folder / "wanted.json").write_text(json.dumps(["//paint.png", "//../far.png"]))
elif (folder / copies["//paint.png"]).is_file() and copies["//../far.png"] is None:
    (folder / "model.glb").write_bytes(GLB)
"""
MAKE_BLEND = """
import bpy, sys
bpy.data.objects["Cube"].name = "Rudder"
nodes = bpy.data.materials["Material"].node_tree
for file, slot in (("paint.png", "Base Color"), ("../far.png", "Alpha")):
    texture = nodes.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.load(sys.argv[-1] + "/" + file)
    nodes.links.new(texture.outputs["Color"], nodes.nodes["Principled BSDF"].inputs[slot])
script = bpy.data.texts.new("start.py")
script.write(f"open({sys.argv[-1] + '/ran'!r}, 'w')")
script.use_module = True
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[-1] + "/plane.blend")
"""


@pytest.fixture
def blend(tmp_path):
    (tmp_path / "in").mkdir()
    for name, data in {"in/plane.blend": BLEND, "in/paint.png": image(), "far.png": image()}.items():
        (tmp_path / name).write_bytes(data)
    return tmp_path / "in/plane.blend"


def test_without_blender_the_message_says_so(blend, monkeypatch):
    monkeypatch.setattr(blender, "find_blender", lambda: None)
    with pytest.raises(HingelineError, match=r"^plane\.blend is a Blender file, and Blender was not found\. Install"):
        read_model(blend)


@pytest.mark.skipif(sys.platform == "win32", reason="the mock is a script")
def test_blender_gets_only_the_images_that_are_allowed(blend, tmp_path, monkeypatch):
    (mock := tmp_path / "blender").write_text(f"#!{sys.executable}\nGLB = {one_mesh().glb()!r}{MOCK_BLENDER}", "utf-8")
    mock.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    document = read_model(blend)
    assert (len(document.meshes), document.sources) == (1, [blend, blend.with_name("paint.png")])
    assert "'../far.png' is outside" in document.warnings[0]
    with pytest.raises(HingelineError, match=r"Blender could not export plane\.blend"):
        read_model(blend, allow_outside=True)


@pytest.mark.slow
@pytest.mark.blender
@pytest.mark.skipif(not blender.find_blender(), reason="Blender is not installed")
def test_real_blender_exports_the_model_and_runs_none_of_its_scripts(blend, tmp_path):
    (script := tmp_path / "make.py").write_text(MAKE_BLEND, "utf-8")
    subprocess.run(
        [blender.find_blender(), "-b", "--factory-startup", "--python", script, "--", blend.parent], check=True
    )
    document = read_model(blend)
    assert ("Rudder" in [node.name for node in document.nodes], len(document.images)) == (True, 1)
    assert "far.png' is outside" in document.warnings[0]
    assert not blend.with_name("ran").exists()
    blend.write_bytes(blend.read_bytes()[: blend.stat().st_size // 2])
    with pytest.raises(HingelineError, match="truncated"):
        read_model(blend)
