"""Other authors' models, rigged and read back."""

from pathlib import Path

import pytest

from hingeline.gltf.read import read
from hingeline.loading.write_rig import write_rig
from hingeline.rig.export import rigged_glb
from hingeline.rig.rig import Rig
from tests.support.cuts import area, drawn
from tests.support.exports import assert_clips_agree, assert_same_pose, assert_same_rig, validator_errors

_FOLDER = Path(__file__).resolve().parents[3] / "shared"
_MODELS = sorted(
    path.relative_to(_FOLDER).as_posix()
    for path in _FOLDER.glob("models/*/*.gl*")
    if not path.parent.name.endswith("_gltf1")
)


@pytest.mark.parametrize("name", _MODELS or ["absent"])
def test_a_rigged_model_is_as_valid_has_the_same_parts_and_moves_alike(shared, name, tmp_path):
    output = tmp_path / "rigged.glb"
    source = Rig(shared / name)
    output.write_bytes(rigged_glb(source, clips=True)[0])
    copy = Rig(output)
    assert_clips_agree(source, copy, shares=(0.137, 0.961))
    assert_same_rig(source, copy)
    for before, after in zip(source.clips, copy.clips, strict=False):
        poses = [{node: clip.local(node, 0.4 * clip.duration) for node in clip.nodes} for clip in (before, after)]
        assert_same_pose(source, poses[0], copy, poses[1], tolerance=1e-9)
    assert copy.document.json["asset"] == source.document.json["asset"]
    assert rigged_glb(copy, clips=True)[0] == output.read_bytes()
    errors_before, errors_after = validator_errors(shared / name, output)
    assert not errors_after - errors_before


def test_rigging_adds_no_error_to_the_conformance_files(shared, tmp_path):
    folders = sorted(path for path in (shared / "gltf-conformance").iterdir() if path.is_dir())
    sources = [min(folder.rglob("*.gl*")) for folder in folders]
    outputs = [tmp_path / f"{folder.name}.glb" for folder in folders]
    for source, output in zip(sources, outputs, strict=True):
        write_rig(source, output, clips=True)
        assert len(read(output).nodes) == len(read(source).nodes)
    errors = validator_errors(*sources, *outputs)
    assert len(sources) > 10
    for source, before, after in zip(sources, errors, errors[len(sources) :], strict=False):
        assert not after - before, source.name


@pytest.mark.parametrize("name", ["addmix_b2/b2.glb", "ww1_draco/plane-transformed.glb", "amvlab_a380/A380_nologo.glb"])
def test_cutting_a_real_model_keeps_its_skin_and_adds_no_error(shared, name, tmp_path):
    source, output = shared / "models" / name, tmp_path / "cut.glb"
    written = write_rig(source, output, cut=True, clips=True)
    assert {part.side for part in written.parts if part.source == "cut"} >= {"left", "right"}
    assert area(drawn(Rig(output), linings=False)) == pytest.approx(area(drawn(Rig(source))), rel=1e-5)
    errors_before, errors_after = validator_errors(source, output)
    assert not errors_after - errors_before
