import shutil
import stat
import subprocess
import sys

import pytest

import hingeline
from hingeline.common import files
from hingeline.common.errors import HingelineError
from hingeline.common.files import OutputFormat, atomic_output, guarded_output
from hingeline.sweeps.table import SweepTable
from tests.support.toys import simulation

NOTE = OutputFormat("a note", lambda stream: stream.read().startswith(b"note"))
WRITER = """
import os, pathlib, sys
from hingeline.common.files import atomic_output
def wait(*_):
    print(flush=True)
    sys.stdin.read()
os.fsync = wait
with atomic_output(pathlib.Path(sys.argv[1])) as stream:
    stream.write(bytes(100_000))
    if sys.argv[2] == "working":
        wait()
"""


def write(path, content=b"note", form=NOTE, **options):
    with guarded_output(path, form, **options) as stream:
        stream.write(content)


def writer(path, stage):
    child = subprocess.Popen([sys.executable, "-c", WRITER, path, stage], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert child.stdout.readline()
    return child


def test_a_read_only_file_is_kept(tmp_path):
    path = tmp_path / "kept.csv"
    path.write_text("old", encoding="utf-8")
    path.chmod(0o444)
    with pytest.raises(HingelineError, match="read-only"), atomic_output(path) as stream:
        stream.write(b"new")
    assert path.read_text(encoding="utf-8") == "old"


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o755])
def test_a_replaced_file_keeps_its_mode_from_the_first_byte(tmp_path, monkeypatch, mode):
    path = tmp_path / "private.toml"
    path.write_bytes(b"old")
    path.chmod(mode)
    modes, copy = [], shutil.copyfileobj

    def look_and_copy(*streams):
        modes.extend(stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir())
        copy(*streams)

    monkeypatch.setattr(shutil, "copyfileobj", look_and_copy)
    with atomic_output(path) as stream:
        stream.write(b"new")
    assert modes == [mode, mode]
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


def test_a_kill_during_the_work_leaves_nothing(tmp_path):
    with writer(tmp_path / "out.csv", "working") as child:
        child.kill()
    assert list(tmp_path.iterdir()) == []


def test_a_draft_is_spared_while_its_writer_lives_and_removed_after_a_kill(tmp_path):
    (tmp_path / "film.part").write_bytes(b"a download")
    with writer(tmp_path / "out.csv", "saving") as child:
        write(tmp_path / "other")
        assert len(list(tmp_path.glob(".*.part"))) == 1
        child.kill()
    write(tmp_path / "other")
    assert {file.name for file in tmp_path.iterdir()} == {"film.part", "other"}


@pytest.mark.parametrize("old", [b"", b"note from another computer"])
def test_an_empty_file_and_hingelines_own_are_replaced(tmp_path, old):
    (path := tmp_path / "out").write_bytes(old)
    for content in (b"note 1", b"known by its digest", b"note 3"):
        write(path, content)
    path.write_bytes(old)  # as version control would bring it back
    write(path)
    assert path.read_bytes() == b"note"


def test_an_edit_that_keeps_the_layout_is_refused_until_forced(tmp_path):
    write(path := tmp_path / "out", b"note 1")
    path.write_bytes(b"note 2")
    with pytest.raises(HingelineError, match=r"has been changed since Hingeline wrote it.*force=True"):
        write(path)
    assert path.read_bytes() == b"note 2"
    write(path, force=True)
    assert path.read_bytes() == b"note"


def test_an_output_of_another_kind_is_refused(tmp_path):
    write(path := tmp_path / "out")
    with pytest.raises(HingelineError, match="is not a page"):
        write(path, form=OutputFormat("a page", lambda _: False))


def test_a_file_that_is_saved_during_the_work_is_kept(tmp_path):
    path = tmp_path / "out"
    with pytest.raises(HingelineError, match="is not a note"), guarded_output(path, NOTE):
        path.write_bytes(b"mine")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"mine"]


def test_the_digests_are_bounded_and_not_needed(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_state_path", lambda _: tmp_path / "state")
    monkeypatch.setattr(files, "_MAX_DIGESTS", 10)
    for number in range(20):
        write(tmp_path / f"{number}", b"note %d" % number)
    assert 0 < len(list((tmp_path / "state/written").iterdir())) <= 10
    monkeypatch.setattr("platformdirs.user_state_path", lambda _: tmp_path / "0")  # no folder can be made there
    write(tmp_path / "19", b"note again")
    assert (tmp_path / "19").read_bytes() == b"note again"


@pytest.mark.parametrize(
    "call", [SweepTable(x=[1, 2]).write_csv, lambda path, **options: hingeline.write_rig("trainer", path, **options)]
)
def test_pythons_writers_replace_the_users_file_only_by_force(tmp_path, call):
    (path := tmp_path / "mine.glb").write_bytes(b"a week of work")
    with pytest.raises(HingelineError, match="force=True"):
        call(path)
    assert path.read_bytes() == b"a week of work"
    call(path, force=True)
    call(path)
    assert path.read_bytes() != b"a week of work"
