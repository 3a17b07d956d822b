import meshopt
import numpy as np
import pytest

from hingeline.common.errors import HingelineError
from hingeline.gltf import accessors, limits
from hingeline.gltf.read import read_bytes
from hingeline.gltf.scene import Scene
from hingeline.gltf.write import to_glb
from tests.support.gltf_files import TETRAHEDRON, compress_with_meshopt, draco_model, load, one_mesh, scene_of
from tests.support.gltf_files import signed_volume as volume


def rewritten(model):
    return Scene(read_bytes(to_glb(load(model)), "rewritten.glb"))


@pytest.mark.parametrize("extension", ["EXT_meshopt_compression", "KHR_meshopt_compression"])
@pytest.mark.parametrize("mode", ["TRIANGLES", "INDICES"])
def test_meshopt_is_decoded_and_kept(extension, mode):
    model = one_mesh(*TETRAHEDRON)
    positions = meshopt.encode_filter_exp(3 * TETRAHEDRON[0], 16)
    compress_with_meshopt(model, 0, positions, "ATTRIBUTES", extension, "EXPONENTIAL")
    compress_with_meshopt(model, 1, TETRAHEDRON[1].ravel().astype(np.uint16), mode, extension)
    for scene in (scene_of(model), rewritten(model)):
        assert volume(scene.triangles(0)) == pytest.approx(27 / 6)
        assert extension in scene.document.json["bufferViews"][0]["extensions"]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"byteLength": 9}, "damaged"), ({"byteStride": 7}, "damaged"), ({"count": 10**10}, "the limit is")],
)
def test_bad_meshopt_is_refused(change, message):
    model = one_mesh(*TETRAHEDRON)
    compress_with_meshopt(model, 0, TETRAHEDRON[0].astype("<f4"), "ATTRIBUTES")
    model.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"] |= change
    with pytest.raises(HingelineError, match=message):
        scene_of(model)


def test_draco_is_decoded_and_kept():
    assert volume(rewritten(draco_model(*TETRAHEDRON)).triangles(0)) == pytest.approx(1 / 6, rel=1e-3)


def test_damaged_draco_is_refused():
    with pytest.raises(HingelineError, match=r"Draco data in bufferViews\[2\] is damaged"):
        scene_of(draco_model(*TETRAHEDRON, damage=lambda data: data[:20]))


def test_draco_cannot_hide_triangles_from_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "TRIANGLES", 3)
    model = draco_model(*TETRAHEDRON)
    model.json["accessors"][1]["count"] = 3
    with pytest.raises(HingelineError, match="4 triangles"):
        scene_of(model)


@pytest.mark.parametrize(
    ("script", "message"), [("import os; os._exit(139)", "damaged"), ("import time; time.sleep(30)", "takes over")]
)
def test_a_decoder_that_dies_or_hangs_is_a_refusal(tmp_path, monkeypatch, script, message):
    (tmp_path / "worker.py").write_text(script, encoding="utf-8")
    monkeypatch.setattr(accessors, "WORKER", tmp_path / "worker.py")
    monkeypatch.setattr(limits, "DRACO_SECONDS", 0.1 if "sleep" in script else 60)
    with pytest.raises(HingelineError, match=message):
        scene_of(draco_model(*TETRAHEDRON))
