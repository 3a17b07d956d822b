import io
import json
import math
import tracemalloc
import warnings
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingeline.common.errors import HingelineError
from hingeline.record.chunks import FILE_HEADER, encode_chunk, read_chunks
from hingeline.record.recording import Recording, read_recording
from hingeline.record.timeline import Timeline
from hingeline.record.writer import PilotSample
from tests.support.recordings import busy, circling, fake_visual, recorded, saved

WHOLE = recorded(5)
CHUNKS = [
    (json.loads(chunk.label), WHOLE[chunk.body.offset : sum(chunk.body)], sum(chunk.body))
    for chunk in read_chunks(io.BytesIO(WHOLE), len(WHOLE))
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("recordings")


def rebuilt(change):
    """`change` gives the chunks that take the place of one."""
    chunks = (new for label, body, _ in CHUNKS for new in change(json.loads(json.dumps(label)), body))
    return FILE_HEADER + b"".join(encode_chunk(json.dumps(label).encode(), body) for label, body in chunks)


def sample_at(recording, time_s):
    timeline = Timeline(recording)
    return timeline.sample_at(next(timeline.segments_at(time_s)), time_s)


def test_a_recording_is_good_to_a_millimetre_100_km_out(folder):
    (flight,) = read_recording(saved(folder, WHOLE))
    times = np.arange(101) / 20
    assert flight.arrays["time_s"] == pytest.approx(times, abs=1e-6)
    assert flight.arrays["position_ned_m"] == pytest.approx(
        np.array([circling(t).position_ned_m for t in times]), abs=6e-4
    )
    assert flight.arrays["controls.roll"] == pytest.approx(np.sin(0.3 * times), abs=1e-6)
    assert (flight.arrays["instruments.crashed"].dtype, flight.part_names) == (bool, ("rudder", "prop"))


def test_between_samples_it_follows_the_curve_and_angles_go_the_short_way(folder):
    with Recording(saved(folder, recorded(22))) as recording:
        for time_s in [*np.linspace(0.9, 1.4, 23), *np.linspace(20.9, 21.0, 17)]:
            seen, true = sample_at(recording, time_s), circling(time_s)
            assert seen.position_ned_m == pytest.approx(true.position_ned_m, abs=1e-3)  # a chord is 6 mm out
            assert seen.attitude_wxyz == pytest.approx(true.attitude_wxyz, abs=1e-5)
            assert seen.instruments.heading_rad == pytest.approx(true.instruments.heading_rad, abs=1e-4)
            assert math.remainder(seen.part_values_si[1] - true.part_values_si[1], math.tau) == pytest.approx(
                0, abs=1e-4
            )


def test_aircraft_come_go_restart_and_change_type(folder):
    flights = read_recording(saved(folder, recorded(5, busy)))
    spans = [(flight.index, flight.aircraft_name, *flight.arrays["time_s"][[0, -1]]) for flight in flights]
    assert spans == [(0, "Kite", 0, 1.95), (7, "Kite", 1, 2.95), (0, "Kite", 2, 3.95), (0, "=Hawk, 2", 4, 5)]


@settings(max_examples=200)
@given(st.integers(0, len(WHOLE) - 1) | st.sampled_from([end + k for *_, end in CHUNKS[:-1] for k in (-1, 0, 1, 20)]))
def test_cut_off_at_any_byte_it_replays_up_to_the_cut_or_says_why_not(folder, cut):
    path = saved(folder, WHOLE[:cut])
    if not (kept := [label["end_s"] for label, _, end in CHUNKS if label["type"] == "rows" and end <= cut]):
        with pytest.raises(HingelineError, match=r"flight\.hlrec was cut off before its first moment"):
            Recording(path)
        return
    with Recording(path) as recording:
        assert (recording.duration_s, recording.note) == (
            kept[-1],
            f"This recording was cut off after {kept[-1]:.1f} s.",
        )
        assert sample_at(recording, kept[-1]).position_ned_m == pytest.approx(
            circling(kept[-1]).position_ned_m, abs=1e-3
        )


@settings(max_examples=150)
@given(st.floats(0, 1, exclude_max=True), st.integers(0, 40), st.binary(max_size=40))
def test_damage_loses_only_what_it_touches_and_is_never_silent(folder, share, lost, junk):
    start = int(share * len(WHOLE))
    if (damaged := WHOLE[:start] + junk + WHOLE[start + lost :]).startswith(WHOLE):
        return
    is_in_the_rows = start > max(end for label, _, end in CHUNKS if label["type"] in ("layout", "aircraft"))
    try:
        with warnings.catch_warnings(record=True, action="always") as said:
            (flight,) = read_recording(saved(folder, damaged))
    except HingelineError:
        assert not is_in_the_rows
        return
    times = flight.arrays["time_s"]
    assert len(times) >= 101 - 2 * 20
    assert said or start < len(FILE_HEADER)
    assert flight.arrays["position_ned_m"] == pytest.approx(
        np.array([circling(t).position_ned_m for t in times]), abs=1e-3
    )


def test_an_older_file_reads_with_defaults_and_a_newer_one_without_its_novelties(folder):
    def change(label, body):
        if label["type"] == "layout":
            renamed = {"controls.gear": "controls.hook", "instruments.altitude_m": "instruments.fuel.0"}
            label["columns"] = [[renamed.get(path, path), *rest] for path, *rest in label["columns"]]
        if label["type"] == "aircraft":
            label["info"] = {"name": "Kite", "model": label["info"]["model"], "colour": "red"}
        return [(label | {"novelty": 1}, body), ({"type": "chatter"}, b"hello")]

    with Recording(saved(folder, rebuilt(change))) as recording:
        sample = sample_at(recording, 1.0)
        assert (recording.note, recording.flights[0][0].aircraft.engines) == ("", ())
        assert (sample.controls.gear, sample.instruments.altitude_m, sample.instruments.bank_rad) == (1.0, 0.0, 0.5)


def test_a_bomb_or_a_false_length_takes_little_memory(folder):
    deflater = zlib.compressobj(1)
    bomb = b"".join(deflater.compress(bytes(2**20)) for _ in range(200)) + deflater.flush()
    sizes = b"HLck" + (3_000_000).to_bytes(4, "little") + b"\xff" * 8
    content = rebuilt(
        lambda label, body: [(label, bomb if label["type"] == "file" or label.get("part") == 1 else body)]
    )
    path = saved(folder, content + sizes + zlib.crc32(sizes).to_bytes(4, "little"))
    tracemalloc.start()
    try:
        with Recording(path) as recording:
            assert recording.file(fake_visual().info.model.url) is None
            with pytest.raises(HingelineError, match=r"cannot be read at 1\.0 s"):
                sample_at(recording, 1.5)
        assert tracemalloc.get_traced_memory()[1] < 60e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"time_s,roll\n", "is no Hingeline recording"), (WHOLE[:8] + b"\2" + WHOLE[9:], "version 2 recording")],
    ids=["foreign", "newer"],
)
def test_another_kind_of_file_is_refused(folder, content, words):
    with pytest.raises(HingelineError, match=words):
        Recording(saved(folder, content))


def test_a_value_that_is_not_finite_spoils_no_other(folder):
    def pilots(time_s):
        return {0: PilotSample("", fake_visual(), 1, circling(time_s, mach=math.inf if time_s == 0.5 else time_s))}

    mach = read_recording(saved(folder, recorded(1, pilots)))[0].arrays["instruments.mach"]
    assert mach[9:12] == pytest.approx([0.45, math.nan, 0.55], nan_ok=True)


@pytest.mark.parametrize(("bounce_s", "crash_s"), [(9, 5.05), (9, 6), (5.1, 7.5)])
def test_the_impact_that_begins_a_crash_is_not_marked_as_a_landing(folder, bounce_s, crash_s):
    def pilots(time_s):
        on_ground = time_s < 1 or 5 <= time_s < bounce_s
        return {0: PilotSample("", fake_visual(), 1, circling(time_s, on_ground=on_ground, crashed=time_s >= crash_s))}

    with Recording(saved(folder, recorded(8, pilots))) as recording:
        assert Timeline(recording).events() == [(1, "take-off", 0), (crash_s, "crash", 0)]


def test_the_marks_leave_out_bounces(folder):
    def pilots(time_s):
        on_ground = time_s < 1 or 5 <= time_s < 5.2 or time_s >= 6
        return {0: PilotSample("", fake_visual(), 1, circling(time_s, on_ground=on_ground, crashed=time_s >= 7))}

    with Recording(saved(folder, recorded(8, pilots))) as recording:
        assert Timeline(recording).events() == [(1, "take-off", 0), (5, "landing", 0), (7, "crash", 0)]


def test_the_version_1_sample_still_reads(request):
    """Made by Recorder: a start at 300 m and 30 m/s, 100 km north, and after 1 s a restart at 200 m in a wind."""
    path = request.config.rootpath / "tests/samples/recording-v1.hlrec"
    first, second = read_recording(path)
    assert (first.arrays["position_ned_m"][0].tolist(), second.arrays["time_s"][-1]) == ([100_000, 0, -300], 1.5)
    with Recording(path) as recording:
        sample, (_, (_, windy)) = sample_at(recording, 0.525), recording.worlds
        assert sample.position_ned_m == pytest.approx((100_000 + 30 * 0.525, 0, -300), abs=0.1)
        assert (sample_at(recording, 1).instruments.altitude_m, windy.wind_ned_m_s) == (200, (0, 4, 0))
        urls = windy.terrain.url, recording.flights[0][0].aircraft.model.url
        assert [url.split("/")[0] for url in urls] == ["terrain", "models"]
        assert np.frombuffer(recording.file(windy.terrain.url), "<f4").tolist() == [0, 1, 2, 3]
        assert recording.file(recording.flights[0][0].aircraft.model.url).startswith(b"glTF")
        info = recording.flights[0][0].aircraft
        assert (recording.note, info.name, len(info.engines), len(info.legs)) == ("", "plane", 1, 3)
        assert info.panels
    assert (first.index, first.aircraft_name, second.arrays["controls.roll"][-1]) == (0, "plane", 0.25)
    assert first.arrays["part_values_si"].shape == (21, len(first.part_names))
    assert all(np.isfinite(array).all() for flight in (first, second) for array in flight.arrays.values())
