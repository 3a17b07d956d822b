from pathlib import PurePosixPath

import pytest

from hingeline.common.errors import HingelineError
from hingeline.server.choice import ModelCorrections, ModelLimits
from hingeline.server.lobby.isolated_import import import_isolated
from hingeline.server.lobby.uploads import Upload
from tests.support import airframes
from tests.support.mesh_files import image, mtl, obj


def imported(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    upload = Upload(folder, tuple(map(PurePosixPath, files)), 0, ModelLimits())
    return import_isolated(upload, ModelCorrections(), ModelLimits(), lambda stage: None)


@pytest.mark.slow
def test_it_converts_an_upload_within_its_limits_but_never_runs_blender(tmp_path):
    files = {"plane.obj": obj({"Airframe": airframes.monoplane()}), "paint.mtl": mtl(), "paint.png": image()}
    assert image() in imported(tmp_path, files).model.glb
    with pytest.raises(HingelineError, match="a shared server does not open"):
        imported(tmp_path, {"plane.blend": b"BLENDER-v405"})
