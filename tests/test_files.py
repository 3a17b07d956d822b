import stat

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


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o755])
def test_a_replaced_file_keeps_its_mode_from_the_first_byte(tmp_path, mode):
    path = tmp_path / "private.toml"
    path.write_bytes(b"old")
    path.chmod(mode)
    with atomic_output(path) as stream:
        assert [stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()] == [mode, mode]
        stream.write(b"new")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", mode)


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
