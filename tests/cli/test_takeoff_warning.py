"""An aircraft that cannot take off, and whose handbook cannot be met."""

import json
import re
import subprocess
import sys
from importlib.resources import files

import pytest

from tests.support.commands import run_command

COMMAND = [sys.executable, "-m", "hingeline"]
WARNING = "Trainer cannot take off: it cannot hold its height at full throttle"


def hingeline(*arguments):
    done = run_command(*arguments)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def underpowered(tmp_path_factory):
    text = (files("hingeline.aircraft") / "builtin/trainer.toml").read_text(encoding="utf-8")
    text = re.sub(r"power_kw = [\d.]+", "power_kw = 5", text)
    text = re.sub(r"(?m)^(stall_speed_flaps_m_s|best_climb_m_s|best_glide_ratio) = .*$", "", text)
    text = re.sub(r"(?m)^stall_speed_m_s = .*$", "stall_speed_m_s = 5", text)
    (path := tmp_path_factory.mktemp("weak") / "weak.toml").write_text(text, encoding="utf-8")
    return path


def test_run_says_so_before_it_flies_and_afterwards(underpowered, tmp_path):
    *_, before, after = hingeline("run", underpowered, "--seconds", 5, "-o", tmp_path / "log.csv").stderr.splitlines()
    assert before.startswith(WARNING) and "It never left the ground." in after


def test_run_says_nothing_of_an_aircraft_that_can(tmp_path):
    assert "cannot take off" not in hingeline("run", "trainer", "--seconds", 1, "-o", tmp_path / "log.csv").stderr


def test_fly_says_so_before_it_serves(underpowered):
    command = [*COMMAND, "fly", underpowered, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as flight:
        link = flight.stdout.readline()
        flight.kill()
        assert link.startswith("http") and WARNING in flight.stderr.read()


def test_the_report_says_so_first_and_why_each_figure_is_missing_or_not_met(underpowered, tmp_path):
    found = json.loads(hingeline("report", underpowered, "--json").stdout)
    done = hingeline("report", underpowered, "-o", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert done.stderr.startswith(WARNING) and found["notes"][0].startswith(WARNING) and WARNING in page
    missing, not_met = found["missing"]["top_speed_m_s"], found["not_fitted"]["stall_speed_m_s"]
    assert re.search(rf"Top speed +none +{re.escape(missing)}; the handbook has", done.stdout)
    assert re.search(rf"Stall, clean .* the handbook has 5.0 m/s; not met: {re.escape(not_met)}", done.stdout)
    assert f">{missing}; the handbook has" in page and f"not met: {not_met}<" in page
