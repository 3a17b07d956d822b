import runpy
import sys
from pathlib import Path


def test_the_circuit_ends_in_a_landing(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["circuit.py"])
    runpy.run_path(str(Path(__file__).parents[2] / "examples/circuit.py"), run_name="__main__")
    *phases, touchdown = capsys.readouterr().out.splitlines()
    assert [line.split()[2] for line in phases[-4:]] == ["FINAL", "FLARE", "ROLLOUT", "STOPPED"]
    assert touchdown.startswith("Touched at 0.")
