"""The parts of the manual that need Stable-Baselines3, CuPy or JSBSim."""

import re
import runpy
import webbrowser
from pathlib import Path

import pytest

from hingeline.export.jsbsim import control_law

DOCS = Path(__file__).parents[2] / "docs"


def test_the_learning_tutorial_runs_with_a_short_training(tmp_path, monkeypatch):
    pytest.importorskip("stable_baselines3", reason="needs Stable-Baselines3: 'make test-all'")
    page = (DOCS / "tutorial-learning.md").read_text(encoding="utf-8")
    script = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    for long, short in (("learn(8_000_000)", "learn(32_768)"), ("range(300)", "range(3)"), ("range(1500)", "range(3)")):
        assert long in script
        script = script.replace(long, short)
    monkeypatch.setattr(webbrowser, "open", lambda link: True)
    monkeypatch.chdir(tmp_path)
    Path("page.py").write_text(script, encoding="utf-8")
    assert runpy.run_path("page.py")["model"].num_timesteps == 32_768
    assert Path("heading_ppo.zip").exists()


def test_the_gpus_page_runs_with_fewer_aircraft(cupy):
    script = "\n".join(re.findall(r"```python\n(.*?)```", (DOCS / "gpu.md").read_text(encoding="utf-8"), re.DOTALL))
    names = {}
    exec(script.replace("1_000_000", "16"), names)
    assert (names["bank"] * names["roll"] > 0).sum() > 12
    assert isinstance(names["rewards"], cupy.ndarray)


def cessna():
    fdm = pytest.importorskip("jsbsim", reason="needs JSBSim: 'make test-all'").FGFDMExec(None)
    fdm.load_model("c172p")
    return fdm


def test_jsbsim_has_the_properties_that_the_manual_names():
    named = set(re.findall(r"`(\w+/[\w/-]+)`", (DOCS / "jsbsim.md").read_text(encoding="utf-8")))
    assert named - {line.split()[0] for line in cessna().get_property_catalog()} == {control_law.SWITCH}


@pytest.mark.parametrize(("control", "rate", "sign"), [("elevator", "q", -1), ("aileron", "p", 1), ("rudder", "r", -1)])
def test_jsbsims_pitch_and_yaw_commands_have_the_opposite_sign(control, rate, sign):
    fdm = cessna()
    fdm["ic/h-sl-ft"], fdm["ic/vt-fps"], fdm["propulsion/set-running"] = 3000, 164, -1
    fdm.run_ic()
    fdm.do_trim(1)
    fdm[f"fcs/{control}-cmd-norm"] += 0.3
    for _ in range(30):
        fdm.run()
    assert sign * fdm[f"velocities/{rate}-rad_sec"] > 0.05
