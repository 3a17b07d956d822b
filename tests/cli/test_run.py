import csv
import json
import subprocess
import sys
import time
from importlib.resources import files

import pytest

from hingeline.record.flight_log import IDENTIFICATION_COLUMNS
from tests.support.commands import run_command


def rows_of(path):
    return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(path.open(encoding="utf-8"))]


def test_a_run_from_the_air_holds_what_it_is_told(tmp_path):
    log = tmp_path / "flight.csv"
    done = run_command(
        "run", "trainer", "--seconds", 60, "-o", log, "--altitude", 500, "--airspeed", 45, "--hold-heading", 90
    )
    assert done.returncode == 0, done.stderr
    rows = rows_of(log)
    assert [row["time_s"] for row in rows] == pytest.approx([tenth / 10 for tenth in range(601)])
    last = {key: rows[-1][key] for key in ("altitude_m", "airspeed_m_s", "heading_deg", "bank_deg", "crashed")}
    assert list(last.values()) == pytest.approx([500, 45, 90, 0, 0], abs=0.5)


def test_another_authors_cessna_has_the_real_wing_area_and_takes_off(shared, tmp_path):
    model, log = shared / "models/addmix_cessna172/cessna172.glb", tmp_path / "flight.csv"
    assert json.loads(run_command("report", model, "--json").stdout)["geometry"]["wing_area_m2"] == pytest.approx(
        16.2, rel=0.1
    )
    run_command("run", model, "--seconds", 100, "-o", log, "--hold-altitude", 100, "--hold-heading", 90)
    last = rows_of(log)[-1]
    assert [last["altitude_m"], last["heading_deg"], last["crashed"]] == pytest.approx([100, 90, 0], abs=2)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--seconds", "nan"], "--seconds must be from"),
        (["--seconds", 1, "--start", "runway", "--altitude", 50], "--hold-altitude"),
        (["--seconds", 1, "--physics", "prob"], "Did you mean 'prop'"),
        (["--seconds", 1, "--record", "for Tacview.acmi"], "hingeline replay -o"),
    ],
)
def test_a_mistake_is_one_line_and_keeps_the_old_output(tmp_path, arguments, words):
    log = tmp_path / "flight.csv"
    log.write_bytes(b"old")
    done = run_command("run", "trainer", "-o", log, *arguments)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert words in done.stderr
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("flight.csv", b"old")]


def test_the_input_is_never_the_output(tmp_path, request):
    description = tmp_path / "mine.toml"
    description.write_bytes(original := (request.config.rootpath / "tests/samples/aircraft-v1.toml").read_bytes())
    done = run_command("run", description, "--seconds", 1, "-o", description)
    assert (done.returncode, description.read_bytes()) == (2, original)


def test_timed_controls_are_flown_and_the_log_flies_the_same_flight_again(tmp_path):
    sheet, first, second = tmp_path / "in.csv", tmp_path / "first.csv", tmp_path / "second.csv"
    sheet.write_bytes("Time;Roll;Throttle\r\n1;0,3;100%\r\n2;0;\r\n".encode("utf-8-sig"))
    flight = ("run", "trainer", "--seconds", 6, "--altitude", 500)
    assert run_command(*flight, "--inputs", sheet, "-o", first, "--record", tmp_path / "f.hlrec").returncode == 0
    assert run_command(*flight, "--inputs", first, "-o", second).stderr.count("\n") == 1
    assert run_command("replay", tmp_path / "f.hlrec", "-o", tmp_path / "export.csv").returncode == 0
    rows = rows_of(first)
    assert [rows[tenth]["roll"] for tenth in (9, 10, 19, 20)] == [0, 0.3, 0.3, 0]
    assert (abs(rows[10]["bank_deg"]) < 1, rows[20]["bank_deg"] > 5, rows[60]["throttle"]) == (True, True, 1)
    assert rows_of(second)[-1] == pytest.approx(rows[-1], abs=0.05)
    exported = list(csv.DictReader((tmp_path / "export.csv").read_text(encoding="utf-8").splitlines()))
    shared = {name: value for name, value in rows[-1].items() if name not in IDENTIFICATION_COLUMNS}
    assert {name: float(exported[-1][name]) for name in shared} == pytest.approx(shared, abs=0.002)


def test_a_hold_takes_its_own_controls_and_leaves_the_rest_to_the_inputs(tmp_path):
    sheet, log = tmp_path / "in.csv", tmp_path / "flight.csv"
    sheet.write_bytes(b"t,pitch,flaps\n0,-1,0\n40,-1,0.4\n")
    flight = ("run", "trainer", "--seconds", 30, "--altitude", 500, "--airspeed", 40, "--hold-altitude", 500)
    assert (
        "take over these columns: pitch" in run_command(*flight, "--inputs", sheet, "--interpolate", "-o", log).stderr
    )
    last = rows_of(log)[-1]
    assert (last["flaps"], last["altitude_m"]) == (0.3, pytest.approx(500, abs=3))
    assert "is an input" in run_command(*flight, "--inputs", sheet, "-o", log, "--record", sheet).stderr


@pytest.mark.parametrize(("command", "name"), [(["run", "--seconds", 1], "mine.TOML"), (["report"], "plane.glb")])
def test_a_slip_in_the_output_does_not_replace_a_file_of_another_kind(tmp_path, command, name):
    (precious := tmp_path / name).write_bytes(b"a week of work")
    done = run_command(*command, "trainer", "-o", precious)
    assert (done.returncode, precious.read_bytes()) == (2, b"a week of work")
    assert "Give -o a name that ends in" in done.stderr


def test_controls_and_an_airspeed_that_would_do_nothing_are_pointed_out(tmp_path):
    sheet, log = tmp_path / "in.csv", tmp_path / "flight.txt"
    sheet.write_bytes(b"time,pitch\n1000,0.2\n")
    flight = ("run", "trainer", "--seconds", 0.201, "--inputs", sheet, "-o", log)
    assert "at 1000 s, which is after this run has ended" in run_command(*flight).stderr
    assert [row["time_s"] for row in rows_of(log)] == [0, 0.1, 0.2]
    assert "Add --start air" in run_command(*flight, "--airspeed", 50).stderr


def test_a_run_that_is_killed_leaves_its_recording_and_no_litter(tmp_path):
    log, record = tmp_path / "flight.csv", tmp_path / "flight.hlrec"
    command = [sys.executable, "-m", "hingeline", "run", "trainer", "--seconds", "1e6", "-o", log, "--record", record]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", errors="replace") as process:
        while process.poll() is None and not (record.exists() and record.stat().st_size):
            time.sleep(0.05)
        process.terminate()
        said = process.communicate()[1]
    assert run_command("replay", record, "-o", tmp_path / "export.csv").returncode == 0
    if sys.platform != "win32":  # where a process is ended with no warning
        assert "flight.csv was not written" in said
        assert {file.name for file in tmp_path.iterdir()} == {"flight.hlrec", "export.csv"}


@pytest.mark.slow
@pytest.mark.parametrize(("throttle", "words"), [(0.5, "It was never launched"), (1, "It ended at")])
def test_timed_controls_fire_a_launch_and_set_each_brake(tmp_path, throttle, words):
    description, sheet, log = tmp_path / "mine.toml", tmp_path / "in.csv", tmp_path / "flight.csv"
    trainer = (files("hingeline.aircraft") / "builtin/trainer.toml").read_text(encoding="utf-8")
    description.write_text(f'{trainer}\n[launch]\nkind = "catapult"\n', encoding="utf-8")
    sheet.write_text(f"t,throttle,Brake Left\n0,{throttle},on\n", encoding="utf-8")
    assert words in run_command("run", description, "--seconds", 5, "--inputs", sheet, "-o", log).stderr
    assert [rows_of(log)[-1][name] for name in ("brake_left", "brake_right")] == [1, 0]
