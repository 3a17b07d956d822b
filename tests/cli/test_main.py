import sys

import pytest

from hingeline.cli.main import main


@pytest.fixture
def complaint(tmp_path, monkeypatch, capsys):
    (tmp_path / "My Planes").mkdir()
    for name in ("My Planes/red one.glb", "plane.glb", "flight.hlrec"):
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("warnings.formatwarning", None)  # which main replaces

    def complain(line):
        monkeypatch.setattr(sys, "argv", ["hingeline", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        assert stop.value.code == 2
        return capsys.readouterr().err

    return complain


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("fly My Planes/red one.glb --mass 900", 'spaces: "My Planes/red one.glb"'),
        ("inspect My Planes/red one.glb", 'spaces: "My Planes/red one.glb"'),
        ("plane.glb", 'hingeline fly "plane.glb"'),
        ("flight.hlrec", 'hingeline replay "flight.hlrec"'),
    ],
)
def test_a_slip_on_the_command_line_is_told_its_mend(complaint, line, advice):
    assert complaint(line).rstrip().endswith(advice)


def test_other_faults_get_no_such_advice(complaint):
    said = complaint("fly plane.glb --colour " + "red" * 100)
    assert "quotes" not in said
    assert "command first" not in said
