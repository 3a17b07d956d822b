import pytest

from hingeline.errors import HingelineError
from hingeline.files import atomic_output


def test_a_read_only_file_is_kept(tmp_path):
    path = tmp_path / "kept.csv"
    path.write_text("old", encoding="utf-8")
    path.chmod(0o444)
    with pytest.raises(HingelineError, match="read-only"), atomic_output(path) as stream:
        stream.write(b"new")
    assert path.read_text(encoding="utf-8") == "old"
