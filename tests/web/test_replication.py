"""The viewer's unpacking, dead reckoning and clock, run by Node, against the Python on the same input."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import numpy as np
import pytest
from msgspec import structs

from hingeline.multiplayer.client.clock import ServerClock
from hingeline.multiplayer.dead_reckoning import dead_reckon
from hingeline.multiplayer.packing import StateReport, pack_frame, pack_report, unpack_frame
from hingeline.scene.sample import AircraftSample, ControlSample, InstrumentSample

WEB = Path(__file__).parents[2] / "web"
MODULES = ("packing", "dead-reckoning", "server-clock")
NODE = shutil.which("node") or shutil.which("node", path=Path(sys.executable).parent)
"""Where the machine has none, `make setup` installs one into the virtual environment."""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Calls a JavaScript function, which may name all that the modules export."""
    if not NODE or not (WEB / "node_modules").exists():
        pytest.skip("needs Node and the viewer's packages: 'make setup'")
    bundle = tmp_path_factory.mktemp("replication") / "bundle.cjs"
    entry = "".join(f"export * from './src/net/{name}';" for name in MODULES)
    options = {"stdin": {"contents": entry, "resolveDir": "."}, "bundle": True, "format": "cjs", "outfile": str(bundle)}
    subprocess.run([NODE, "-e", f"require('esbuild').buildSync({json.dumps(options)})"], cwd=WEB, check=True)

    def run(function, argument):
        script = f"""Object.assign(globalThis, require({json.dumps(str(bundle))}));
          console.log(JSON.stringify(({function})(JSON.parse(require('fs').readFileSync(0)))))"""
        sent = msgspec.json.encode(argument, enc_hook=lambda array: array.tolist())
        return json.loads(subprocess.run([NODE, "-e", script], input=sent, stdout=subprocess.PIPE, check=True).stdout)

    return run


def random_sample(random):
    def numbers(count, size):
        return tuple(random.uniform(-size, size, count).tolist())

    engines, attitude = random.integers(3), random.normal(size=4)
    by_type = {
        float: lambda: random.uniform(-9, 9),
        bool: lambda: random.random() < 0.4,
        int: lambda: random.integers(6),
    }
    instruments = {
        field.name: field.type(by_type[field.type]())
        for field in structs.fields(InstrumentSample)
        if field.type in by_type
    }
    for store in (["fuel_kg"], ["charge", "voltage_v", "current_a"]):
        instruments |= {name: random.random() for name in store} if random.random() < 0.5 else {}
    instruments["tilts_rad"] = numbers(engines * random.integers(2), 2)
    return AircraftSample(
        position_ned_m=numbers(3, 1e6),
        velocity_ned_m_s=numbers(3, 300),
        acceleration_ned_m_s2=numbers(3, 60),
        attitude_wxyz=tuple((attitude / np.linalg.norm(attitude)).tolist()),
        rates_body_rad_s=numbers(3, 1),
        wind_ned_m_s=numbers(3, 20),
        part_values_si=numbers(random.integers(12), 3),
        controls=ControlSample(**{name: random.random() for name in ControlSample.__struct_fields__}),
        instruments=InstrumentSample(rpm_shares=numbers(engines, 1), spools=numbers(engines, 1), **instruments),
    )


def test_the_same_bytes_give_the_same_reports(run):
    random = np.random.default_rng(1)
    frame = pack_frame(
        pack_report(StateReport(1000 * k, 60_000 - k, 1e5 * random.random(), random_sample(random))) for k in range(40)
    )
    not_finite = frame[:-2] + b"\xff\x7f"
    frames = [frame, frame[:1], frame[:-1], b"\x01" + frame[1:], b"", not_finite]
    whole, *others = run(
        "frames => frames.map(each => unpackFrame(new Uint8Array(each).buffer))", list(map(list, frames))
    )
    assert [list(report.values()) for report in whole] == json.loads(
        msgspec.json.encode(list(map(tuple, unpack_frame(frame))))
    )
    assert others == [[]] * 5


def test_the_same_samples_are_dead_reckoned_alike(run):
    random = np.random.default_rng(2)
    cases = [(random_sample(random), random.uniform(-1, 3)) for _ in range(200)]
    motions = run("cases => cases.map(each => Object.values(deadReckon(...each)).map(part => part.toArray()))", cases)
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
        clock.add_ping(*pings[-1])
        wanted.append((clock.time_s(pings[-1][2] + 0.05), clock.ping_s))
    read = """(pings, clock = new ServerClock()) =>
      pings.map(ping => (clock.update(...ping), [clock.timeS(ping[2] + 0.05), clock.pingS]))"""
    np.testing.assert_allclose(run(read, pings), wanted, rtol=0, atol=1e-9)
