import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from hingeline.multiplayer.packing import StateReport, pack_frame, pack_report, unpack_frame
from hingeline.scene.sampler import sample_aircraft
from tests.support.toys import simulation


@pytest.fixture(scope="module")
def report():
    sim = simulation("jet")
    sim.reset(north=123_456.789, east=-2e6, altitude=9000, airspeed=280)
    sim.controls.pitch, sim.controls.roll, sim.controls.throttle = 0.4, -0.3, 1.1
    sim.step(400)
    return StateReport(513, 7, 86_400.123456, sample_aircraft(sim))


def test_every_field_comes_back(report):
    first, second = unpack_frame(pack_frame([pack_report(report)] * 2))
    assert first == second
    assert first[:3] == report[:3]
    sent, got = msgspec.to_builtins(report.sample), msgspec.to_builtins(first.sample)
    assert got.pop("position_ned_m") == pytest.approx(sent.pop("position_ned_m"), abs=0.002)
    assert got.pop("controls") == pytest.approx(sent.pop("controls"), abs=0.005)
    for name, value in (sent.pop("instruments") | sent).items():
        expected = None if value is None else pytest.approx(value, rel=1e-3, abs=0.016)
        assert (got["instruments"] | got)[name] == expected, name
    assert first.sample.instruments.spools[0] > 1.05  # reheat is not squeezed into 0 to 1


FUEL, BATTERY = {"fuel_kg": 250_000.5}, {"charge": 0.5, "voltage_v": 14.75, "current_a": 12.0}


@pytest.mark.parametrize("stores", [FUEL, BATTERY, FUEL | BATTERY])
def test_fuel_and_charge_come_back(report, stores):
    sample = structs.replace(report.sample, instruments=structs.replace(report.sample.instruments, **stores))
    first, second = unpack_frame(pack_frame([pack_report(report._replace(sample=sample)), pack_report(report)]))
    for name in FUEL | BATTERY:
        assert getattr(first.sample.instruments, name) == stores.get(name)
        assert getattr(second.sample.instruments, name) is None


def test_a_value_out_of_range_is_cut_to_it(report):
    wild = structs.replace(report.sample, velocity_ned_m_s=(1e9, -np.inf, 0.0), wind_ned_m_s=(1e9, 0.0, 0.0))
    [back] = unpack_frame(pack_frame([pack_report(report._replace(sample=wild))]))
    assert back.sample.velocity_ned_m_s == pytest.approx((1024, -1024, 0), abs=0.1)


@given(st.data())
def test_a_damaged_frame_is_refused_or_finite(report, data):
    frame = bytearray(pack_frame([pack_report(report)]))
    at = data.draw(st.integers(0, len(frame) - 2))
    frame[at : at + 2] = data.draw(st.binary(max_size=3) | st.just(b"\xff\x7f"))
    try:
        reports = list(unpack_frame(bytes(frame)))
    except ValueError as error:
        assert str(error).startswith(("the frame", "a number"))
    else:
        # JSON writes a number that is not finite as null, as it does the gauges that the jet lacks.
        absent = sum(value is None for each in reports for value in structs.astuple(each.sample.instruments))
        assert msgspec.json.encode(reports).count(b"null") == absent
