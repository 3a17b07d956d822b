import csv
import math

import pytest
from geographiclib.geodesic import Geodesic
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs
from pyacmi import Acmi

import hingeline
from hingeline.record.acmi import GeodeticOrigin, geodetic_offset
from hingeline.record.export import ending_of, export
from hingeline.record.recording import Recording
from hingeline.record.writer import PilotSample
from hingeline.scene.aircraft_visual import AircraftVisual
from tests.support.recordings import alone, busy, circling, fake_visual, recorded, saved
from tests.support.toys import simulation

ORIGIN = GeodeticOrigin(61.2, -149.9)


def exported(folder, name):
    with Recording(saved(folder, recorded(5, busy))) as recording, (folder / name).open("wb") as stream:
        export(recording, stream, ending_of(folder / name), ORIGIN)
    return folder / name


def geodesic(north, east, origin):
    return Geodesic.WGS84.Direct(*origin, math.degrees(math.atan2(east, north)), math.hypot(north, east))


EQUATOR_M, FLATTENING, QUARTER_MERIDIAN_M = 6_378_137.0, 1 / 298.257223563, 10_001_965.729  # WGS 84


def test_distances_along_the_equator_and_a_meridian_are_wgs_84s():
    assert geodetic_offset(0, 2e5, GeodeticOrigin(0, 179.5)) == pytest.approx((0, math.degrees(2e5 / EQUATOR_M), 0))
    assert geodetic_offset(QUARTER_MERIDIAN_M - 0.01, 0, GeodeticOrigin()) == pytest.approx((90, 0, 0), abs=2e-7)
    assert geodetic_offset(0, 0, ORIGIN) == pytest.approx((0, 0, 0), abs=1e-12)


@given(st.floats(-87, 87), st.floats(-180, 180), st.floats(-2e5, 2e5), st.floats(-2e5, 2e5))
def test_true_headings_follow_clairauts_relation(latitude, longitude, north, east):
    """Along a geodesic, the sine of the azimuth times the cosine of the reduced latitude is constant."""

    def constant(latitude_deg, azimuth):
        return math.sin(azimuth) * math.cos(math.atan((1 - FLATTENING) * math.tan(math.radians(latitude_deg))))

    offset, bearing = geodetic_offset(north, east, GeodeticOrigin(latitude, longitude)), math.atan2(east, north)
    there = constant(latitude + offset.latitude_deg, bearing + math.radians(offset.convergence_deg))
    assert there == pytest.approx(constant(latitude, bearing), abs=1e-9)


@pytest.mark.parametrize("name", ["out.acmi", "OUT.ZIP.ACMI"])
def test_an_independent_parser_reads_the_acmi(tmp_path, name, capsys):
    acmi = Acmi()
    acmi.load_acmi(str(exported(tmp_path, name)))
    assert (acmi.file_version, len(acmi.timeframes), capsys.readouterr().out) == (2.2, 101, "")
    assert [(key, one.removed_at) for key, one in acmi.objects.items()] == [("1", 2), ("2", 3), ("3", 4), ("4", None)]
    assert acmi.objects["2"].get_value("Pilot").replace("\\,", ",") == "@Ann, é #1/"
    for key, time_s in (("1", 0.5), ("3", 3.0), ("4", 5.0)):
        north, east, _ = circling(time_s).position_ned_m
        true, heading = geodesic(north, east, ORIGIN), math.degrees(0.3 * time_s)
        seen = {name: acmi.objects[key].get_value(name, time_s) for name in acmi.objects[key].data}
        assert Geodesic.WGS84.Inverse(seen["Latitude"], seen["Longitude"], true["lat2"], true["lon2"])["s12"] < 0.05
        assert [seen[name] for name in ("Altitude", "Roll", "Pitch", "Yaw", "Heading", "U", "V")] == pytest.approx(
            [500, 28.65, 5.73, heading + true["azi2"] - true["azi1"], heading, east, north], abs=0.01
        )


def test_the_csv_holds_every_flight_and_names_stay_text(tmp_path):
    with exported(tmp_path, "out.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    times = [float(row["time_s"]) for row in rows]
    assert (len(rows), times) == (141, sorted(times))
    assert {row["pilot_name"] for row in rows} == {"", "'@Ann, é\n#1\\"}
    last = rows[-1]
    assert (last["aircraft"], last["part_tab,\n1_deg"], last["part_rudder_deg"]) == ("'=Hawk, 2", "5.7296", "")
    assert [float(last[name]) for name in ("north_m", "heading_deg", "roll")] == pytest.approx(
        [100_000 + 200 * math.sin(1.5), math.degrees(1.5), math.sin(1.5)], abs=1e-3
    )


def in_tacview(path):
    with Recording(path) as recording, path.with_suffix(".acmi").open("wb") as stream:
        export(recording, stream, ".acmi", ORIGIN)
    (acmi := Acmi()).load_acmi(str(path.with_suffix(".acmi")))
    return acmi.objects["1"]


@pytest.mark.parametrize(("name", "full_flap_deg"), [("trainer", 30), ("jet", 20)])
@pytest.mark.parametrize("seconds", [1, 12])
def test_tacview_gets_the_flaps_position_even_if_they_never_arrive(tmp_path, name, full_flap_deg, seconds):
    sim = simulation(name)
    sim.reset(parked=True)
    sim.controls.flaps = 0
    sim.step(2400)
    with hingeline.Recorder(sim, tmp_path / "flight.hlrec"):
        sim.controls.flaps = sim.controls.airbrake = 0.8
        sim.step(round(seconds / sim.dt))
    (flight,), seen = hingeline.read_recording(tmp_path / "flight.hlrec"), in_tacview(tmp_path / "flight.hlrec")
    angles = flight.arrays["part_values_si"][:, flight.part_names.index("flap_left")]
    flaps = [float(seen.get_value("Flaps", time_s)) for time_s in flight.arrays["time_s"]]
    assert flaps == pytest.approx(abs(angles) / math.radians(full_flap_deg), abs=0.0051)
    assert flaps[0] == 0 < flaps[10] < 0.5
    if name == "trainer":
        assert "AirBrakes" not in seen.data
    else:
        assert float(seen.get_value("AirBrakes", 0)) == 0 < float(seen.get_value("AirBrakes", 0.2)) < 0.5
        assert seconds == 1 or float(seen.get_value("AirBrakes", 12)) == 0.8


def test_a_travel_that_the_model_does_not_give_is_measured(tmp_path):
    """The flap goes at 0.1 rad/s to 0.2 rad, which is half its travel."""
    info = fake_visual().info
    parts = (structs.replace(info.model.parts[0], kind="flap"), info.model.parts[1])
    flapped = AircraftVisual(structs.replace(info, model=structs.replace(info.model, parts=parts)), b"")

    def lowering(time_s):
        sample = circling(time_s)
        controls, values = structs.replace(sample.controls, flaps=0.5), (min(0.1 * time_s, 0.2), 0.0)
        return {0: PilotSample("", flapped, 1, structs.replace(sample, controls=controls, part_values_si=values))}

    seen = in_tacview(saved(tmp_path, recorded(3, lowering)))
    assert [float(seen.get_value("Flaps", time_s)) for time_s in (0, 1, 3)] == [0, 0.25, 0.5]


def test_a_name_in_the_acmi_has_no_control_characters(tmp_path):
    content = recorded(1, lambda time_s: {0: alone(time_s)[0]._replace(name="Ann\x1b[2J\0")})
    assert in_tacview(saved(tmp_path, content)).get_value("Pilot") == "Ann?[2J?"
