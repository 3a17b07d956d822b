import errno
import io
import multiprocessing
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hingeline
from hingeline.record.file_claim import open_new_recording
from hingeline.record.recording import Recording
from hingeline.record.writer import RecordingWriter
from hingeline.scene.selection import SelectedAircraft
from tests.support.recordings import circling, fake_visual, flat_world, recorded, saved

KILLED = """
import sys, time
from pathlib import Path
from types import SimpleNamespace
from hingeline.record.writer import RecordingWriter
from tests.support.recordings import circling, fake_visual, flat_world
writer = RecordingWriter(Path(sys.argv[1]), is_live=True)
for tick in range(27):
    pilot = SimpleNamespace(name="", visual=fake_visual(), flight_number=1, sample=lambda: circling(tick / 20))
    writer.add(tick / 20, flat_world(), {0: pilot})
print(flush=True)
time.sleep(600)
"""


@pytest.fixture
def sim():
    return hingeline.Simulation(hingeline.load("trainer"), count=6)


def test_it_records_the_chosen_aircraft_through_resets_and_changes_nothing(sim, tmp_path):
    twin = pickle.loads(pickle.dumps(sim))
    with hingeline.Recorder(sim, tmp_path / "flight.hlrec", mask=[5, 1]):
        for each in (sim, twin):
            each.controls.roll = np.linspace(0, 0.5, 6)
            each.step(125)
            each.reset(mask=[1], altitude=300)
            each.world.wind_ned = (0, 5, 0)
            each.step(115)
    assert np.array_equal(sim.snapshot().data, twin.snapshot().data, equal_nan=True)
    whole, before, after = (flight.arrays for flight in hingeline.read_recording(tmp_path / "flight.hlrec"))
    assert (whole["time_s"][-1], whole["controls.roll"][0]) == (2, 0.5)
    assert whole["position_ned_m"][-1] == pytest.approx(sim.state.position_ned[5], abs=1e-3)
    assert before["time_s"][-1] == after["time_s"][0] == pytest.approx(125 / 120)
    assert after["instruments.altitude_m"][0] == 300
    with Recording(tmp_path / "flight.hlrec") as recording:
        assert [world.wind_ned_m_s[1] for _, world in recording.worlds] == [0, 5]
        assert recording.file(recording.flights[0][0].aircraft.model.url) == sim.aircraft.model.glb


def test_a_change_to_the_winds_profile_is_recorded(sim, tmp_path):
    with hingeline.Recorder(sim, tmp_path / "flight.hlrec", [0]):
        sim.step(12)
        sim.world.wind_ground_share = 0.8
        sim.step(12)
    with Recording(tmp_path / "flight.hlrec") as recording:
        assert [world.wind_ground_share for _, world in recording.worlds] == [0.5, 0.8]


def test_with_a_shifted_centre_of_mass_it_records_where_the_airframe_is(sim, tmp_path):
    """Heading east with the centre of mass 0.4 m forward and 0.1 m down, the airframe lies west of it and above."""
    sim.external.centre_of_mass_shift_body = (0.4, 0, 0.1)
    sim.reset(position_ned=(10, 20, -300), heading=np.pi / 2, pitch=0, bank=0, trim=False)
    hingeline.Recorder(sim, tmp_path / "flight.hlrec", [0]).close()
    (flight,) = hingeline.read_recording(tmp_path / "flight.hlrec")
    assert flight.arrays["position_ned_m"][0] == pytest.approx([10, 19.6, -300.1], abs=1e-3)


def test_an_older_recording_is_kept_and_another_file_is_refused(sim, tmp_path, capsys):
    path = saved(tmp_path, older := recorded(1))
    for _ in range(2):
        hingeline.Recorder(sim, path).close()
    assert (tmp_path / "flight.1.hlrec").read_bytes() == older
    assert "kept as flight.2.hlrec" in capsys.readouterr().err
    with pytest.raises(hingeline.HingelineError, match="is no recording"):
        hingeline.Recorder(sim, saved(tmp_path, b"glTF", "plane.glb"))
    assert (tmp_path / "plane.glb").read_bytes() == b"glTF"


def test_a_killed_process_leaves_even_its_unfinished_second(tmp_path, request):
    path = tmp_path / "flight.hlrec"
    with subprocess.Popen(
        [sys.executable, "-c", KILLED, path], stdout=subprocess.PIPE, cwd=request.config.rootpath
    ) as child:
        try:
            assert child.stdout.readline()
            for _ in range(600):
                if b'"end_s":1.3' in path.read_bytes():
                    break
                time.sleep(0.05)
        finally:
            child.kill()
    with pytest.warns(UserWarning, match=r"cut off after 1\.3 s"):
        (flight,) = hingeline.read_recording(path)
    assert flight.arrays["position_ned_m"][-1] == pytest.approx(circling(1.3).position_ned_m, abs=1e-3)


def test_a_full_disk_stops_the_recording_and_not_the_flight(sim, tmp_path, monkeypatch, capsys):
    class FullDisk(io.BytesIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("hingeline.record.writer.open_new_recording", lambda *_: FullDisk())
    with hingeline.Recorder(sim, tmp_path / "flight.hlrec", [0]) as recorder:
        sim.step(1200)
    assert sim.state.time[0] == pytest.approx(10)
    assert "No space left" in recorder.failure
    assert capsys.readouterr().err == f"{recorder.failure}\n"


def test_a_live_flight_does_not_wait_for_a_stuck_disk(tmp_path, monkeypatch):
    freed, said = threading.Event(), []

    class StuckDisk(io.BytesIO):
        def write(self, content):
            freed.wait()
            return len(content)

    monkeypatch.setattr("hingeline.record.writer.open_new_recording", lambda *_: StuckDisk())
    monkeypatch.setattr(SelectedAircraft, "sample", lambda _: circling(0))
    live = RecordingWriter(tmp_path / "flight.hlrec", is_live=True, say=said.append)
    for tick in range(1300):
        live.add(tick / 20, flat_world(), {0: SelectedAircraft(None, 0, "", fake_visual())})
    live.close()
    freed.set()
    assert len(said) == 1
    assert "a minute behind" in said[0]


def test_two_recorders_started_together_under_one_name_each_keep_their_flight(sim, tmp_path, capsys):
    path = tmp_path / "flight.hlrec"
    with hingeline.Recorder(sim, path, [2]), hingeline.Recorder(sim, path, [4]):
        sim.step(120)
    flights = {file.name: hingeline.read_recording(file) for file in tmp_path.iterdir()}
    assert {name: (flight.index, len(flight.arrays["time_s"])) for name, (flight,) in flights.items()} == {
        "flight.1.hlrec": (2, 21),
        "flight.hlrec": (4, 21),
    }
    assert "This one is kept as flight.1.hlrec" in capsys.readouterr().err


@pytest.mark.parametrize("older", [None, b"", recorded(1)], ids=["none", "empty", "older"])
def test_a_race_for_one_name_gives_each_a_file(tmp_path, older):
    path, start = tmp_path / "flight.hlrec", threading.Barrier(16)
    if older is not None:
        path.write_bytes(older)

    def record(number):
        start.wait()
        with open_new_recording(path, len) as stream:
            stream.write(content := recorded(0) + bytes([number]))
        return content

    with ThreadPoolExecutor(16) as pool:
        contents = [*pool.map(record, range(16)), *filter(None, [older])]
    assert sorted(file.read_bytes() for file in tmp_path.iterdir()) == sorted(contents)


def test_force_replaces_another_file_and_a_private_name_stays_private(sim, tmp_path):
    (path := saved(tmp_path, b"my notes")).chmod(0o600)
    for _ in range(2):
        hingeline.Recorder(sim, path, [0], force=True).close()
    assert [(len(hingeline.read_recording(file)), file.stat().st_mode & 0o777) for file in tmp_path.iterdir()] == [
        (1, 0o600)
    ] * 2


def in_a_fork(work):
    (child := multiprocessing.get_context("fork").Process(target=work)).start()
    child.join(120)
    child.kill()
    return child.exitcode


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_flies_on_and_leaves_its_parents_recording_alone(sim, tmp_path):
    def fly():
        sim.step(1200)
        assert "make a Recorder in it" in recorder.failure
        recorder.close()

    with hingeline.Recorder(sim, tmp_path / "flight.hlrec", [0]) as recorder:
        sim.step(60)
        assert in_a_fork(fly) == 0
        sim.step(60)
    with Recording(tmp_path / "flight.hlrec") as recording:
        assert (recording.note, recording.duration_s, recorder.failure) == ("", 1, None)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_recorder_that_a_worker_leaves_open_is_finished(sim, tmp_path):
    assert in_a_fork(lambda: (hingeline.Recorder(sim, tmp_path / "flight.hlrec", [0]), sim.step(120))) == 0
    with Recording(tmp_path / "flight.hlrec") as recording:
        assert (recording.note, recording.duration_s) == ("", 1)
