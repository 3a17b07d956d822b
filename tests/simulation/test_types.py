"""What an editor and a type checker see of a simulation."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import hingeline
from hingeline.simulation.core import core_of
from hingeline.simulation.reset import ResetValues, reset_arguments
from tests.support.toys import simulation

# In strict mode an ignore that is not needed is an error, so each marks a line that must be refused.
PROGRAM = """
import numpy as np
import hingeline

sim = hingeline.Simulation(hingeline.load("trainer"))
sim.controls.roll = 0.2
sim.controls.roll[0] = 0.3
sim.external.wind_ned = (0, 5, 0)
sim.controls["release"] = 1
height: float = -sim.state.position_ned[0, 2] + sim.state["towing"][0]
sim.reset(altitude=1000, mach=np.array([0.2]), mask=sim.state.crashed, variant_values={"towing": 0})
sim.controls.rol = 0.2  # type: ignore[attr-defined]
print(sim.state.positon_ned)  # type: ignore[attr-defined]
sim.external.mas_scale = 2  # type: ignore[attr-defined]
sim.altitude = 5  # type: ignore[attr-defined]
sim.reset(altitud=5)  # type: ignore[call-arg]
sim.controls.roll = {}  # type: ignore[assignment]
"""


class Tug(hingeline.KinematicPhysics):
    axes = ("release",)
    states = {"towing": 1.0}  # noqa: RUF012


def test_the_declared_members_are_those_that_the_step_has():
    sim = simulation()
    for arrays in (sim.controls, sim.state, sim.external):
        assert type(arrays).__annotations__.keys() == vars(arrays).keys()
    assert ResetValues.__annotations__.keys() <= set(reset_arguments(core_of(sim).batch))


def test_a_variants_own_members_are_reached_by_name_too():
    sim = simulation(physics=Tug, count=2)
    sim.reset(variant_values={"towing": [0, 2]})
    sim.controls["release"] = 0.5
    assert sim.state["towing"].tolist() == sim.state.towing.tolist() == [0, 2]
    assert sim.controls.release.tolist() == [0.5, 0.5]
    with pytest.raises(KeyError, match="Did you mean 'release'"):
        sim.controls["relese"] = 1


@pytest.mark.slow
def test_a_misspelt_member_is_a_type_error(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM, encoding="utf-8")
    # As for any installed library, errors inside the package are silent: its optional dependencies may be absent.
    options = ["--follow-imports=silent", "--cache-dir=.mypy_cache/user", str(tmp_path / "program.py")]
    command, environment = [sys.executable, "-m", "mypy", *options], os.environ | {"MYPYPATH": "src"}
    checked = subprocess.run(command, cwd=Path(__file__).parents[2], env=environment, capture_output=True, text=True)
    assert "Success" in checked.stdout, checked.stdout
