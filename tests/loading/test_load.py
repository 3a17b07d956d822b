import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest

from hingeline import HingelineError, load
from hingeline.aircraft.file import builtin_description
from tests.support import airframes as made
from tests.support.bare_models import AXES, saved


@pytest.fixture
def model(tmp_path):
    return saved(tmp_path / "plane.glb", plane=made.monoplane())


def test_a_name_a_file_and_a_description_give_the_same_aircraft(tmp_path):
    path = tmp_path / "Mine.TOML"
    path.write_bytes((files("hingeline.aircraft") / "builtin/trainer.toml").read_bytes())
    description = builtin_description("trainer")
    for source in ("TRAINER", path, str(path), description):
        aircraft = load(source)
        assert aircraft.description == description
        assert aircraft.model.glb[:4] == b"glTF"
    assert load(aircraft) is aircraft


def test_a_file_named_without_its_ending_is_offered(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "My Plane.glb").touch()
    with pytest.raises(HingelineError, match=r"Did you mean 'My Plane\.glb'\?"):
        load("My Plane")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("traner", "Did you mean 'trainer'"),
        ("", "no built-in"),
        ("absent.glb", "absent.glb does not exist"),
        ("absent.toml", "Cannot read absent.toml"),
        (42, "Cannot load a"),
    ],
)
def test_a_wrong_source_is_named(source, words):
    with pytest.raises(HingelineError, match=words):
        load(source)


@pytest.mark.parametrize("source", ["trainer", "mine.toml", builtin_description("trainer")])
def test_only_a_model_takes_options(source):
    with pytest.raises(HingelineError, match="Only a 3D model takes span= and engine="):
        load(source, span=12, engine="jet")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"span": 0}, "^span is 0"),
        ({"span": float("nan")}, "^span is nan"),
        ({"mass": "heavy"}, "^mass is 'heavy'"),
        ({"mass": 500_000}, "cannot fly on 15 m² of wing"),
        ({"engine": "jets"}, "Did you mean 'jet'"),
        ({"forward": "north"}, "no axis"),
    ],
)
def test_a_bad_option_is_named(model, options, words):
    with pytest.raises(HingelineError, match=words):
        load(model, **options)


def test_what_is_given_is_used_and_no_longer_called_a_guess(model):
    guessed, given = load(model), load(model, span=np.float32(12), mass=2000, engine="Jet")
    assert given.description.mass.mass_kg == 2000
    assert given.description.surfaces[0].sections[-1].leading_edge_m[1] == pytest.approx(6)
    assert given.description.engines[0].thrust_n > 0
    for flag in ("span=", "mass=", "engine="):
        assert flag in " ".join(guessed.notes)
        assert flag not in " ".join(given.notes)


def test_a_mesh_with_no_wing_says_so(tmp_path):
    pod = load(saved(tmp_path / "pod.glb", pod=made.fuselage()), **AXES)
    assert "pod.glb is no aeroplane: no wing was found" in pod.why_no_aeroplane


def test_an_empty_scene_says_so(tmp_path):
    with pytest.raises(HingelineError, match="no triangles"):
        load(saved(tmp_path / "empty.glb"))


def test_loading_leaves_the_compiler_alone(model):
    script = f"import hingeline, sys; hingeline.load({str(model)!r}); sys.exit('llvmlite' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_an_aircraft_knows_the_file_that_it_came_from(model):
    assert [path.resolve() for path in load(model).sources] == [model.resolve()]
