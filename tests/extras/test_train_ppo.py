import re
import runpy
import sys
import webbrowser
from pathlib import Path

from stable_baselines3 import PPO


def test_a_short_run_trains_compares_saves_and_flies(monkeypatch, capsys, tmp_path):
    saved = tmp_path / "policy.zip"
    monkeypatch.setattr(webbrowser, "open", lambda _: None)
    monkeypatch.setattr(sys, "argv", ["", "--seconds=2", "--watch=0.3", "--episodes=8", f"--save={saved}"])
    runpy.run_path(str(Path(__file__).parents[2] / "examples/train_ppo.py"), run_name="__main__")
    printed = capsys.readouterr()
    random, autopilot = map(int, re.search(r"random (\d+), autopilot (\d+), trained \d+", printed.out).groups())
    assert autopilot > 10 * random
    assert "Watch at http://127.0.0.1" in printed.err
    assert saved.stat().st_size < 500_000  # the networks, and not the simulation that trained them
    assert PPO.load(saved).num_timesteps > 0
