"""Each kind of text file opens in a code page, with a note that shows how a name was read."""

from importlib.resources import files

import hingeline
from tests.support.rigs import complete

AVL = """{}
0.0
0 0 0
10 1 10
0.2 0 0
SURFACE
Wing
4 1 8 1
YDUPLICATE
0
SECTION
0 0 0 1 0
SECTION
0 5 0 1 0
"""


def test_an_aircraft_file(tmp_path):
    trainer = (files("hingeline.aircraft") / "builtin/trainer.toml").read_text(encoding="utf-8")
    (path := tmp_path / "plane.toml").write_bytes(trainer.replace('"Trainer"', '"Þórður"').encode("cp1252"))
    aircraft = hingeline.load(path, fit=False)
    assert aircraft.name == "Þórður"
    assert "Windows-1252, such as 'Þórður'" in aircraft.notes[0]


def test_an_overrides_file(tmp_path):
    (path := tmp_path / "plane.glb").write_bytes(complete().builder.glb())
    (tmp_path / "plane.rig.toml").write_bytes('[[parts]]\nname = "Rudder"\ngroup = "Рули"'.encode("cp1251"))
    [warning] = hingeline.Rig(path).document.warnings
    assert "plane.rig.toml: it is not UTF-8" in warning and "'Ðóëè'" in warning


def test_an_avl_file(tmp_path):
    (path := tmp_path / "plane.avl").write_bytes(AVL.format("Крыло").encode("cp1251"))
    assert any("'Êðûëî'" in note for note in hingeline.load(path).notes)
