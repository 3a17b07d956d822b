"""The samples that later keys and formats added open whole. Each first sample is opened beside its reader's tests."""

import json
import shutil
from pathlib import Path

import msgspec
import numpy as np
import pytest

import hingeline
from hingeline.aircraft.description import Description
from hingeline.export.program import FlightProgram
from hingeline.record.inputs import read_inputs
from hingeline.record.recording import Recording
from tests.support import airframes as made
from tests.support.aircraft_files import read_description
from tests.support.bare_models import saved
from tests.support.exported import write_source
from tests.support.imports import tables_of
from tests.support.rigs import RIGHT, Model, slab
from tests.support.toolchains import run_node

SAMPLES = Path(__file__).parent / "samples"
RESOLVED_AT_LOAD = {"source", "blade_file", "coefficients_file", "reynolds", "stall_deg"}


def assert_kept(written, found, place=""):
    """Every value of a file's tables is in the description, unless loading turns it into other numbers."""
    if isinstance(written, dict):
        for key in written.keys() - RESOLVED_AT_LOAD:
            assert_kept(written[key], found[key], f"{place}.{key}")
    elif isinstance(written, list):
        for number, (one, other) in enumerate(zip(written, found, strict=True)):
            assert_kept(one, other, f"{place}[{number}]")
    else:
        assert written == found or str(written).startswith("NACA"), place


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def test_every_key_of_an_aircraft_file_is_in_a_sample():
    """For a new key, add a sample, and leave the others as they are."""
    structs = msgspec.json.schema(Description)["$defs"].values()
    written = keys_in([tables_of(path) for path in SAMPLES.glob("aircraft-*.toml")])
    assert {key for struct in structs for key in struct.get("properties", ())} - written == set()


@pytest.mark.slow
def test_an_electric_aircraft_with_its_aerofoil_and_propeller_files():
    aircraft = hingeline.load(path := SAMPLES / "aircraft-v1-electric.toml")
    description = aircraft.description
    assert_kept(tables_of(path), msgspec.to_builtins(description))
    wing, (nose, front, _) = description.surfaces[0], description.engines
    assert (wing.aerofoil.thickness, wing.aerofoil.camber) == pytest.approx((0.1, 0.03), abs=0.002)
    assert (wing.aerofoil.max_lift, wing.aerofoil.cm0) == pytest.approx((1.25, -0.07))
    assert wing.sections[1].aerofoil.thickness == pytest.approx(0.12, abs=0.002)
    fin = description.surfaces[2].aerofoil
    assert fin.drag_by_reynolds == ((150_000, 1),) and fin.stall_plateau_deg[1] > 5  # from a lift of 0.9 to 14 degrees
    np.testing.assert_array_equal(nose.coefficients, np.loadtxt(SAMPLES / "propeller.txt", skiprows=1))
    np.testing.assert_array_equal(front.blade, np.loadtxt(SAMPLES / "blade.txt", skiprows=1))
    assert aircraft.notes == ()


def test_an_aircraft_with_its_own_tables_fuel_and_turbines():
    path = SAMPLES / "aircraft-v1-tables.toml"
    assert_kept(tables_of(path), msgspec.to_builtins(description := read_description(path)))
    assert description.aerodynamics.stall_deg == (-12, 16)


@pytest.mark.slow
def test_an_imported_description_of_a_real_type(tmp_path):
    saved(tmp_path / "plane.glb", plane=made.monoplane(made.tricycle()))
    path = Path(shutil.copy(SAMPLES / "imported-v1-type.toml", tmp_path / "plane.toml"))
    description, written = hingeline.load(path, fit=False).description, tables_of(path)
    assert_kept({key: written[key] for key in written.keys() - {"model", "record"}}, msgspec.to_builtins(description))
    assert description.handbook.stall_speed_m_s == pytest.approx(27, rel=0.1)  # the type's, which the file leaves out
    assert hingeline.import_model(path, refresh=True).marks["given"] == 3  # the file, the type and the engines' count


@pytest.mark.slow
def test_rig_overrides_of_cut_parts_rates_and_manual_clips(tmp_path):
    model = Model()
    hatch = model.add("Hatch", slab([1.2, -0.3, 0.6], [1.2, 0.3, 0.6], 0.8), at=[2.0, 0.0, 0.6])
    model.clip("Take 001", {hatch: (RIGHT, [0, 50])})
    (tmp_path / "cut.glb").write_bytes(model.builder.glb())
    shutil.copy(SAMPLES / "cut.rig.toml", tmp_path)
    parts = {part.name: part for part in hingeline.load(tmp_path / "cut.glb", span=10, fit=False).parts}
    assert (parts["aileron_left"].min, parts["aileron_left"].max, parts["aileron_left"].rate) == (-12, 18, 40)
    assert (parts["Take 001"].kind, parts["Take 001"].motion) == ("other", "clip")
    assert parts["flap_left"].nodes == () != parts["aileron_right"].nodes


def test_a_rigged_model_with_shape_keys_manual_clips_and_a_rate():
    rig = hingeline.Rig(SAMPLES / "rigged-v1-shape-keys.glb")
    assert rig.document.warnings == []
    assert [(part.name, part.kind, part.source, part.group, part.rate) for part in rig.parts] == [
        ("CTRL_Flap_R", "flap", "extras", "flaps", 12),
        ("Wheel_L", "wheel", "extras", "wheels", None),
        ("Wheel_R", "wheel", "extras", "wheels", None),
        ("Gear_Retract", "gear", "clip", "gear", None),
        ("Bay", "other", "clip", "", None),
        ("Canopy_Open", "other", "clip", "", None),
    ]
    rig.update(gear=0)
    assert rig.node_weights()[1] == pytest.approx([1, 0.2])


def test_a_recording_with_fuel_a_battery_and_side_brakes():
    (flight,) = hingeline.read_recording(path := SAMPLES / "recording-v1-energy.hlrec")
    first = {name.partition(".")[2]: values[0] for name, values in flight.arrays.items()}
    expected = {"brake_left": 0.25, "brake_right": 0.5, "fuel_kg": 50, "charge": 0.75}
    expected |= {"voltage_v": 241.02, "current_a": -6.85, "airspeed_m_s": 45, "altitude_m": 300}
    assert {name: first[name] for name in expected} == pytest.approx(expected, abs=1e-3)
    assert flight.arrays["time_s"][-1] == 0.5
    with Recording(path) as recording:
        aircraft = recording.flights[0][0].aircraft
        assert (recording.note, len(aircraft.engines)) == ("", 2)
        assert recording.file(aircraft.model.url).startswith(b"glTF")


def test_a_log_as_the_inputs_of_another_flight():
    found = dict(read_inputs(SAMPLES / "log-v1.csv").at(0.1, interpolates=False))
    assert (len(found), found["throttle"], found["trim"], found["yaw"]) == (11, 0.707421, -0.137162, -0.001217)


def test_a_sweeps_checkpoint(tmp_path):
    def not_called(cases):
        raise AssertionError

    def resumed():
        return hingeline.sweep(not_called, grid=grid, checkpoint=folder, keep_finished=True, workers=1, progress=False)

    folder, grid = shutil.copytree(SAMPLES / "checkpoint-v1", tmp_path / "kept"), {"airspeed": [35, 40, 45]}
    assert resumed()["double"].tolist() == [70, 80, 90]
    np.savez(folder / "cases-0.npz", version=2)
    with pytest.raises(hingeline.HingelineError, match="Upgrade Hingeline"):
        resumed()


@pytest.mark.slow
def test_an_exports_snapshot_that_a_game_saved_as_json(tmp_path):
    """It is the trainer, one second after a reset at 500 m and 45 m/s, with its rudder jammed, in a wind."""
    write_source(FlightProgram(hingeline.load("trainer")), "js", tmp_path)
    stored = json.loads((SAMPLES / "snapshot-v1.json").read_text("utf-8"))
    text = f"""
        import {{ Simulation }} from "./aircraft.mjs";
        const sim = new Simulation();
        sim.restore({json.dumps(stored)});
        const jammed = sim.part_names.filter((_, n) => !Number.isNaN(sim.controls.part_override[n]));
        const {{ altitude, airspeed }} = sim.instruments, read = [sim.state.time, altitude, airspeed, ...sim.world.wind_ned];
        console.log(JSON.stringify([jammed, read, Array.from(sim.snapshot())]));
    """  # noqa: E501
    jammed, read, again = json.loads(run_node(tmp_path, text))
    assert (jammed, read) == (["rudder"], pytest.approx([1, 500, 45, 0, 4, 0], abs=0.1))
    before, after = (dict(zip(numbers[3::2], numbers[4::2], strict=True)) for numbers in (stored, again))
    assert {key: after.get(key, "lost") for key in before} == before
