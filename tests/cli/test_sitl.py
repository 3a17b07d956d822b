import csv
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.ardupilot import StandIn, pulses, reading
from tests.support.commands import run_command


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="A process is ended there with no warning")
def test_a_stand_in_launches_the_wing_into_a_wind_and_the_flight_is_recorded(tmp_path):
    words = [
        "wing",
        "--sitl-port",
        "0",
        "--port",
        "0",
        "--no-browser",
        "--wind",
        "8",
        "--fail",
        "motor@0.5",
        "--record",
        "flight.hlrec",
    ]
    command, pipe = [sys.executable, "-m", "hingeline", "sitl", *words], subprocess.PIPE
    with subprocess.Popen(command, cwd=tmp_path, stdout=pipe, stderr=pipe, encoding="utf-8") as process:
        try:
            *_, parameters, _, port = shlex.split(process.stdout.readline())
            with StandIn(int(port)) as ardupilot:
                reply = [ardupilot.exchange(pulses(ch3=2000)) for _ in range(400)][-1]
        finally:
            process.terminate()
        said = process.communicate()[1]
    assert process.returncode == 0
    assert all(words in said for words in ("Watch at http://127.0.0.1", "connected", "motor stopped"))
    assert "RLL_RATE_FF" in Path(parameters).read_text(encoding="utf-8")
    assert reading(reply, "velocity_wind") == pytest.approx([-4, 0, 0], abs=0.2)
    assert reading(reply, "position")[0] > 8
    assert run_command("replay", "flight.hlrec", "-o", "flight.csv", cwd=tmp_path).returncode == 0
    *_, last = csv.DictReader((tmp_path / "flight.csv").read_text(encoding="utf-8").splitlines())
    assert float(last["altitude_m"]) == pytest.approx(-reading(reply, "position")[2], abs=0.3)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--fail", "motor"], "NAME@SECONDS"),
        (["--fail", "moter@3"], "Did you mean 'motor'"),
        (["--fail", "motor=5@3"], "takes no angle"),
        (["--rate", "50"], "--rate must be"),
        (["-o", "wing.toml"], "ends in .parm"),
        (["--physics", "kinematic", "-o", "new.parm"], "with forces"),
        ([], "--force"),
    ],
)
def test_a_mistake_is_one_line_and_keeps_tuned_parameters(tmp_path, arguments, words):
    (tuned := tmp_path / "wing.parm").write_text("RLL_RATE_P 0.3\n", encoding="utf-8")
    done = run_command("sitl", "wing", "--sitl-port", 0, "--no-browser", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert words in done.stderr
    assert tuned.read_text(encoding="utf-8") == "RLL_RATE_P 0.3\n"
