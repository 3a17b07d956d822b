import pytest

import hingeline
from hingeline.errors import HingelineError
from hingeline.files import atomic_output
from tests.support.toys import simulation


def test_a_read_only_file_is_kept(tmp_path):
    path = tmp_path / "kept.csv"
    path.write_text("old", encoding="utf-8")
    path.chmod(0o444)
    with pytest.raises(HingelineError, match="read-only"), atomic_output(path) as stream:
        stream.write(b"new")
    assert path.read_text(encoding="utf-8") == "old"


@pytest.mark.parametrize("given", [7, [], "", "a\0.glb"])
@pytest.mark.parametrize(
    "call",
    [
        lambda path: hingeline.Recorder(simulation(), path),
        hingeline.read_recording,
        hingeline.import_model,
        lambda path: hingeline.import_model("plane.glb", path),
        lambda path: hingeline.write_rig("trainer", path),
        hingeline.Rig,
    ],
)
def test_what_is_no_path_is_refused(call, given):
    with pytest.raises(HingelineError, match="must be a file's path"):
        call(given)
