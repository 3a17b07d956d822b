"""web/src/replication/, run by Node, against the Python on the same bytes and numbers, and against closed forms."""

import json
import math
import shutil
import subprocess
from pathlib import Path

import msgspec
import numpy as np
import pytest
from msgspec import structs
from scipy.spatial.transform import Rotation

from hingeline.multiplayer.client.clock import ServerClock
from hingeline.multiplayer.dead_reckoning import MAX_EXTRAPOLATION_S, dead_reckon
from hingeline.multiplayer.packing import StateReport, pack_frame, pack_report, unpack_frame
from hingeline.scene.sample import AircraftSample, ControlSample, InstrumentSample

WEB = Path(__file__).parents[2] / "web"
MODULES = ("packing", "reckoning", "server-clock", "proxy")
FRAME_S, REPORT_S, LATE_S = 1 / 60, 0.05, 0.2
WATCH = """({ reports, times, slope }) => {
  const aircraft = { span_m: 10, model: { parts: [{ spins: false }, { spins: true }] } };
  const track = new ProxyTrack(aircraft, north => slope * north);
  return times.map(now => {
    while (reports[0]?.heardS <= now) track.hear(reports.shift());
    return track.at(now)?.moment;
  });
}"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Calls a JavaScript function, which may name all that the modules export."""
    if not shutil.which("node") or not (WEB / "node_modules").exists():
        pytest.skip("needs Node and the viewer's packages: 'make setup'")
    bundle = tmp_path_factory.mktemp("replication") / "bundle.cjs"
    entry = "".join(f"export * from './src/replication/{name}';" for name in MODULES)
    options = {"stdin": {"contents": entry, "resolveDir": "."}, "bundle": True, "format": "cjs", "outfile": str(bundle)}
    subprocess.run(["node", "-e", f"require('esbuild').buildSync({json.dumps(options)})"], cwd=WEB, check=True)

    def run(function, argument):
        script = f"""Object.assign(globalThis, require({json.dumps(str(bundle))}));
          console.log(JSON.stringify(({function})(JSON.parse(require('fs').readFileSync(0)))))"""
        sent = msgspec.json.encode(argument, enc_hook=lambda array: array.tolist())
        return json.loads(subprocess.run(["node", "-e", script], input=sent, stdout=subprocess.PIPE, check=True).stdout)

    return run


def random_moment(random):
    def numbers(count, size):
        return tuple(random.uniform(-size, size, count).tolist())

    engines, attitude = random.integers(3), random.normal(size=4)
    by_type = {
        float: lambda: random.uniform(-9, 9),
        bool: lambda: random.random() < 0.4,
        int: lambda: random.integers(6),
    }
    gauges = {
        field.name: field.type(by_type[field.type]())
        for field in structs.fields(InstrumentSample)
        if field.type in by_type
    }
    return AircraftSample(
        position_ned_m=numbers(3, 1e6),
        velocity_ned_m_s=numbers(3, 300),
        acceleration_ned_m_s2=numbers(3, 60),
        attitude_wxyz=tuple((attitude / np.linalg.norm(attitude)).tolist()),
        rates_body_rad_s=numbers(3, 1),
        wind_ned_m_s=numbers(3, 20),
        part_values_si=numbers(random.integers(12), 3),
        controls=ControlSample(**{name: random.random() for name in ControlSample.__struct_fields__}),
        instruments=InstrumentSample(rpm_shares=numbers(engines, 1), spools=numbers(engines, 1), **gauges),
    )


def level(position, velocity, *, bank=0.0, parts=(0.0, 0.0), **gauges):
    blank = {field.name: field.type() for field in structs.fields(InstrumentSample)}
    return AircraftSample(
        position_ned_m=position,
        velocity_ned_m_s=velocity,
        acceleration_ned_m_s2=(0, 0, 0),
        attitude_wxyz=(math.cos(bank / 2), math.sin(bank / 2), 0, 0),
        rates_body_rad_s=(0, 0, 0),
        wind_ned_m_s=(0, 0, 0),
        part_values_si=parts,
        controls=ControlSample(),
        instruments=InstrumentSample(**blank | {"height_m": -position[2]} | gauges),
    )


def watched(run, moment_at, *, until_s=3.0, silent_s=math.inf, flight_at=lambda _: 0, slope=0.0):
    """The times of a page's frames, and what it shows in each, as the reports come late."""
    reports = [
        {"timeS": time_s, "heardS": time_s + LATE_S, "flightNumber": flight_at(time_s), "moment": moment_at(time_s)}
        for time_s in np.arange(0, min(until_s, silent_s), REPORT_S).round(6).tolist()
    ]
    times = np.arange(LATE_S + 0.001, until_s, FRAME_S)
    moments = run(WATCH, {"reports": reports, "times": times, "slope": slope})
    rows = [moment | moment["instruments"] for moment in moments]
    return times, {name: np.array([row[name] for row in rows]) for name in rows[0]}


def test_the_same_bytes_give_the_same_reports(run):
    random = np.random.default_rng(1)
    frame = pack_frame(
        pack_report(StateReport(1000 * k, 60_000 - k, 1e5 * random.random(), random_moment(random))) for k in range(40)
    )
    not_finite = frame[:-2] + b"\xff\x7f"
    frames = [frame, frame[:1], frame[:-1], b"\x02" + frame[1:], b"", not_finite]
    whole, *others = run(
        "frames => frames.map(each => reportsIn(new Uint8Array(each).buffer))", list(map(list, frames))
    )
    assert [list(report.values()) for report in whole] == json.loads(
        msgspec.json.encode(list(map(tuple, unpack_frame(frame))))
    )
    assert others == [[]] * 5


def test_the_same_moments_are_reckoned_alike(run):
    random = np.random.default_rng(2)
    cases = [(random_moment(random), random.uniform(-1, 3)) for _ in range(200)]
    motions = run("cases => cases.map(each => Object.values(reckoned(...each)).map(part => part.toArray()))", cases)
    for case, (position, velocity, (x, y, z, w)) in zip(cases, motions, strict=True):
        wanted = dead_reckon(*case)
        assert position == pytest.approx(wanted.position_ned, abs=1e-3)  # the Python turns by a series
        assert velocity == pytest.approx(wanted.velocity_ned, abs=1e-3)
        assert (w, x, y, z) == pytest.approx(wanted.attitude, abs=1e-5)


def test_the_same_pings_give_the_same_clock(run):
    legs, clock, pings, wanted = np.random.default_rng(3).uniform(0.08, 0.12, (90, 2)), ServerClock(), [], []
    legs[20, 1] += 1.0
    for sent_s, (up_s, down_s) in enumerate(legs.tolist()):
        slip_s = 0.1 * (sent_s > 30) - 3 * (sent_s > 60)
        pings.append((sent_s, sent_s + up_s + 5000 + slip_s, sent_s + up_s + down_s))
        clock.heard(*pings[-1])
        wanted.append((clock.time_s(pings[-1][2] + 0.05), clock.ping_s))
    read = """(pings, clock = new ServerClock()) =>
      pings.map(ping => (clock.heard(...ping), [clock.timeS(ping[2] + 0.05), clock.pingS]))"""
    np.testing.assert_allclose(run(read, pings), wanted, rtol=0, atol=1e-9)


def test_a_surprise_is_blended_in_within_a_second(run):
    def moment_at(time_s):
        after = time_s >= 1
        parts = (0.4 * after, -3.1 if after else 3.1)
        return level((50 * time_s, 10 * after, -500), (50, 0, 0), bank=after, parts=parts, load_factor=1 + 2 * after)

    times, shown = watched(run, moment_at)
    north, east, _ = shown["position_ned_m"].T
    assert north == pytest.approx(50 * times)  # the present, though every report is late
    settled = times > 2 + LATE_S
    assert east[settled] == pytest.approx(10, abs=0.04)
    assert shown["bank_rad"][settled] == pytest.approx(1, abs=0.004)
    # A critically damped spring of 8 rad/s never overshoots, and is fastest at 8/e of its stretch a second.
    for values, stretch in (east, 10), (shown["bank_rad"], 1):
        rates = np.diff(values) / FRAME_S
        assert rates.min() > -1e-9
        assert rates.max() == pytest.approx(stretch * 8 / math.e, rel=0.02)
        assert np.abs(np.diff(rates)).max() / FRAME_S < stretch * 8**2
    surface, wheel = shown["part_values_si"].T
    for values, change in (surface, 0.4), (shown["load_factor"], 2):
        assert np.diff(values).max() < change / 3
        assert values[-1] - values[0] == pytest.approx(change)
    assert np.cos(wheel).max() < -0.99  # the short way round
    assert Rotation.from_quat(shown["attitude_wxyz"], scalar_first=True).magnitude() == pytest.approx(shown["bank_rad"])


def test_a_new_flight_snaps(run):
    _, shown = watched(run, lambda t: level((0, 900 * (t >= 1), -500), (0, 0, 0)), flight_at=lambda t: int(t >= 1))
    assert set(shown["position_ned_m"][:, 1]) == {0, 900}


def test_a_long_silence_stops_it(run):
    _, shown = watched(run, lambda t: level((50 * t, 0, -500), (50, 0, 0)), until_s=6, silent_s=1.01)
    assert shown["position_ned_m"][-100:, 0] == pytest.approx(50 * (1 + MAX_EXTRAPOLATION_S))


def test_a_record_with_other_parts_is_ignored(run):
    _, shown = watched(run, lambda t: level((0, 900 * (t >= 1), -500), (0, 0, 0), parts=(0,) * (2 + (t >= 1))))
    assert not shown["position_ned_m"][:, 1].any()


@pytest.mark.parametrize("slope", [0.0, 0.1, -0.1])
def test_on_its_wheels_it_neither_sinks_nor_hops(run, slope):
    def moment_at(time_s):
        bounce_m, bounce_m_s = 0.02 * math.sin(25 * time_s), 0.5 * math.cos(25 * time_s)
        position = (30 * time_s, 0, -30 * time_s * slope - 1 - bounce_m)
        return level(position, (30, 0, -30 * slope - bounce_m_s), on_ground=True, height_m=1 + bounce_m)

    _, shown = watched(run, moment_at, slope=slope)
    north, _, down = shown["position_ned_m"].T
    assert -down - slope * north == pytest.approx(1, abs=0.021)


def test_a_descent_ends_at_the_ground_before_the_news_of_it(run):
    def moment_at(time_s):  # it takes off, and at 2 s comes down at 3 m/s
        height_m = 1 + max(0, 3 - 3 * abs(time_s - 1))
        climb_m_s = 3 * np.sign(1 - time_s).item() * (height_m > 1)
        return level((30 * time_s, 0, -height_m), (30, 0, -climb_m_s), on_ground=height_m == 1)

    times, shown = watched(run, moment_at, until_s=4)
    assert -shown["position_ned_m"][times > 2.05, 2] == pytest.approx(1, abs=0.02)
