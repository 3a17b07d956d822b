import json
import sys
import time

import pytest
from typer.testing import CliRunner

from hingeline import Rig
from hingeline.cli import terminal
from hingeline.cli.main import app
from tests.support import airframes as made
from tests.support.bare_models import saved
from tests.support.commands import run_command
from tests.support.imports import mark_of, monoplane_toml, set_value


@pytest.mark.slow
def test_it_says_if_the_aircraft_cannot_take_off(tmp_path):
    saved(tmp_path / "plane.glb", plane=made.monoplane(made.tricycle()))
    assert "cannot take off" not in run_command("import", tmp_path / "plane.glb").stderr
    toml = tmp_path / "plane.toml"
    set_value(toml, "power_kw", 5)
    assert "cannot take off: it cannot hold its height" in run_command("import", toml, "--refresh").stderr


@pytest.mark.slow
def test_it_imports_and_then_only_refreshes(tmp_path):
    saved(tmp_path / "plane.glb", plane=made.monoplane())

    def hingeline(*arguments):
        return run_command("import", *arguments, cwd=tmp_path)

    first = hingeline("plane.glb", "-o", "a.toml")
    assert first.stdout.startswith("Wrote a.toml: "), first.stderr
    assert "Guessed a mass" in first.stderr
    again = hingeline("plane.glb", "-o", "a.toml")
    assert again.returncode == 2
    assert again.stderr.startswith("a.toml exists already. Add --refresh")
    assert hingeline("a.toml", "--refresh", "--mass", "800").stdout.startswith("Refreshed a.toml: ")
    assert mark_of(tmp_path / "a.toml", "mass_kg") == "given"
    assert hingeline("plane.glb", "-o", "a.toml", "--force").returncode == 0
    assert mark_of(tmp_path / "a.toml", "mass_kg") == "estimated"


def test_other_commands_take_the_description_for_its_model(tmp_path):
    toml = monoplane_toml(tmp_path)

    def printed(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout

    assert json.loads(printed("inspect", toml, "--json")) == json.loads(
        printed("inspect", toml.with_suffix(".glb"), "--json")
    )
    for source in (toml, toml.with_suffix(".glb")):
        printed("rig", source, "--cut", "-o", tmp_path / f"from{source.suffix}.glb")
    assert (tmp_path / "from.toml.glb").read_bytes() == (tmp_path / "from.glb.glb").read_bytes()
    assert "aileron" in {part.kind for part in Rig(tmp_path / "from.toml.glb").parts}


def test_a_log_gets_the_stages_only_once_the_work_is_long(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "LONG_S", 60)
    with terminal.stage_display() as show:
        show("Reading")
    assert capsys.readouterr() == ("", "")

    monkeypatch.setattr(terminal, "LONG_S", 0)
    with terminal.stage_display() as show:
        show("Reading")
        while not (first := capsys.readouterr().err):
            time.sleep(0.01)
        show("Measuring")
    out, err = capsys.readouterr()
    assert (out, first + err) == ("", "Reading...\nMeasuring...\n")


def test_a_terminal_shows_each_stage_on_standard_error(capsys, monkeypatch):
    stage = "Measuring [bold]it"
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with terminal.stage_display() as show:
        show("Reading")
        show(stage)
    out, err = capsys.readouterr()
    assert not out
    assert "Reading" in err
    assert stage in err
