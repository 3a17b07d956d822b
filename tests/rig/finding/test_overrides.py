import codecs
import shutil
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import hingeline
from hingeline import HingelineError, Rig
from hingeline.common.files import atomic_output
from hingeline.gltf.read import read_bytes
from tests.support.rigs import AFT, AILERON, FLAP, RIGHT, RUDDER, UP, WHEEL, Model, both, complete, drum, part, travel

SAMPLE = Path(__file__).parents[2] / "samples/plane.rig.toml"


def sample_model():
    model = complete()
    model.add("Stand", drum(np.array([3.0, 0.0, -0.9]), UP, 0.1, 0.7))
    model.add("Smoke_Pod", drum(np.array([2.5, 2.0, -0.2]), AFT, 0.1, 0.7))
    model.add("Cube.001", AILERON + 0.35 * AFT)
    model.add("Cube.002", AILERON + 0.35 * AFT + 0.01 * UP)
    model.clip("Take 001", {model.add("Leg", WHEEL - 2 * AFT): (AFT, [0, 90])})
    return model


@pytest.fixture
def overruled(tmp_path):
    def rig(text, model=None, **options):
        (tmp_path / "own.toml").write_text(text, encoding="utf-8")
        return (model or sample_model()).rig(overrides=tmp_path / "own.toml", **options)

    return rig


@pytest.fixture
def path(tmp_path):
    (tmp_path / "plane.glb").write_bytes(sample_model().builder.glb())
    return tmp_path / "plane.glb"


def test_every_key_of_the_sample_is_honoured():
    rig = sample_model().rig(overrides=SAMPLE)
    names = [node.name for node in rig.document.nodes]
    tab, rudder = part(rig, "Tab"), part(rig, "Rudder")
    assert [names[node] for node in rig.helpers] == ["Stand"]
    assert [each.name for each in rig.skipped if "skipped by" in each.why] == ["Spoiler_L", "Spoiler_R"]
    assert "spoiler" not in {each.kind for each in rig.parts}
    assert [names[node] for node in tab.nodes] == ["Cube.001", "Cube.002"]
    assert (tab.kind, tab.side, tab.group, tab.rest, tab.hinge.point) == (
        "aileron",
        "right",
        "ailerons",
        5,
        (4, 0, 3.55),
    )
    assert travel(rig, tab.nodes[0], roll=1)[2] == approx(0.175 * np.sin(np.radians(30)))
    assert travel(rig, rudder.nodes[0], yaw=1)[1] < 0
    assert (rig.values["Rudder"], rig.update(yaw=-1)["Rudder"]) == approx((-20, 22.5))
    assert rig.update(gear=0)["Take 001"] == 1


@pytest.mark.parametrize("name", ["plane.rig.toml", "plane.glb.rig.toml"])
def test_the_file_beside_the_model_is_found_and_never_overwritten(path, name):
    assert Rig(path).overrides_path == path.with_name("plane.rig.toml")
    beside = Path(shutil.copy(SAMPLE, path.with_name(name)))
    assert Rig(path).overrides_path == Rig(path.parent).overrides_path == beside
    assert "Tab" not in Rig(path, overrides=False).values
    aircraft = hingeline.load(path)
    assert "Tab" in [each.name for each in aircraft.parts]
    with pytest.raises(HingelineError, match="is an input"), atomic_output(beside, aircraft.sources):
        pass


def test_a_file_saved_by_notepad_reads_the_same(path):
    text = SAMPLE.read_text(encoding="utf-8").replace("\n", "\r\n").replace("skip", "Skip").replace("Cube", "cube")
    path.with_suffix(".rig.toml").write_bytes(codecs.BOM_UTF16_LE + text.encode("utf-16-le"))
    assert Rig(path).parts == Rig(path, overrides=SAMPLE).parts


def test_what_the_caller_states_beats_the_files_axes(overruled):
    assert overruled('forward = "+z"').forward == "+Z"
    assert overruled('forward = "+z"', forward="-Z").forward == "-Z"
    assert overruled('up = "+z"', forward="-Z").up == "+Y"


def test_a_new_kind_is_hinged_as_that_kind(overruled):
    rig = overruled('[[parts]]\nname = "Flap_*"\nkind = "spoiler"')
    flap = part(rig, "Flap_L")
    assert (flap.kind, flap.max) == ("spoiler", 60)
    assert travel(rig, flap.nodes[0], airbrake=1)[2] > 0.1


def test_a_reversed_flap_is_still_stowed_at_rest(overruled):
    rig = overruled('[[parts]]\nname = "Flap_R"\nreverse = true')
    (node,) = part(rig, "Flap_R").nodes
    assert travel(rig, node) == approx(0)
    assert travel(rig, node, flaps=1)[2] > 0.1


@pytest.mark.parametrize("entry", ['name = "Flap_Track"', 'name = "Flap"\nnodes = [2]'])
def test_a_skipped_node_can_be_taken(overruled, entry):
    model = Model()
    node = model.add("Flap_Track", FLAP)
    rig = overruled(f"[[parts]]\n{entry}", model)
    assert not rig.skipped
    assert travel(rig, node, flaps=1)[2] == approx(-0.2 * np.sin(np.radians(40)), abs=1e-3)


def test_a_part_can_slide(overruled):
    rig = overruled('[[parts]]\nname = "Flap_R"\nmotion = "translation"\nhinge_axis = [0, 0, 2]\nmax = 0.3')
    assert travel(rig, part(rig, "Flap_R").nodes[0], flaps=1) == approx(0.3 * AFT)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Cube", '[[parts]]\nname = "Cube"\nkind = "aileron"', {"Cube_right": 25, "Cube_left": 25}),
        ("Ailerons", '[[parts]]\nname = "Ailerons"\nmax = 9', {"Ailerons_right": 9, "Ailerons_left": 9}),
        ("Ailerons", '[[parts]]\nname = "Ailerons_left"\nmax = 9', {"Ailerons_right": 25, "Ailerons_left": 9}),
        ("Ailerons", 'skip = "Ailerons_left"', {"Ailerons_right": 25}),
        ("Ailerons", '[[parts]]\nname = "Ailerons"\nside = "centre"', {"Ailerons": 25}),
    ],
)
def test_a_mesh_that_holds_both_sides_can_be_overruled(overruled, name, text, expected):
    model = Model()
    model.add(name, both(AILERON))
    assert {each.name: each.max for each in overruled(text, model).parts} == expected


def test_a_clip_with_no_role_hands_back_its_parts(overruled):
    model = Model()
    model.clip("Gear_Up", {model.add("Rudder", RUDDER): (RIGHT, [0, 90])})
    assert model.rig().update(yaw=1)["Rudder"] == 0
    assert overruled('[[clips]]\nname = 0\nrole = "none"', model).update(yaw=1) == approx({"Rudder": 30})


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("version = 2\nnew = 1", "Upgrade Hingeline"),
        ('skipp = ["Rudder"]', "no key 'skipp'. Did you mean 'skip'"),
        ('skip = ["Ruder"]', "skip: The model has no part or node 'Ruder'. Did you mean 'Rudder'"),
        ("helpers = [999]", "helpers: The model has no node 999"),
        ("not_helpers = [true]", "no node True"),
        ('forward = "north"', "no axis"),
        ('[[parts]]\nname = "Aileron_X"', r"parts\['Aileron_X'\]: .* Did you mean 'Aileron_"),
        ('[[parts]]\nname = "New"\nnodes = "Cube.01"', "Did you mean 'Cube.001'"),
        ('[[parts]]\nname = "Stand"', "Add its kind"),
        ('[[parts]]\nname = "Rudder"\nkind = "ruder"', "Did you mean 'rudder'"),
        ('[[parts]]\nname = "Rudder"\nmin = 40', "above its max"),
        ('[[parts]]\nname = "Rudder"\nhinge_axis = [0, 0, 0]', "points nowhere"),
        ('[[parts]]\nname = "Rudder"\nmotion = "translation"', "needs hinge_axis and max"),
        ('[[clips]]\nname = "Take 1"\nrole = "none"', "Did you mean 'Take 001'"),
    ],
)
def test_a_mistake_names_the_file_the_place_and_the_mend(overruled, text, complaint):
    with pytest.raises(HingelineError, match=f"own.toml: .*{complaint}"):
        overruled(text)


def test_a_named_file_must_exist(path):
    with pytest.raises(HingelineError, match=r"Cannot read .*absent\.toml"):
        Rig(path, overrides=path.with_name("absent.toml"))


def test_the_flown_model_holds_the_split_nodes(tmp_path):
    model = Model()
    model.add("Ailerons", both(AILERON))
    (tmp_path / "split.glb").write_bytes(model.builder.glb())
    aircraft = hingeline.load(tmp_path / "split.glb")
    nodes = read_bytes(aircraft.model.glb, "drawn.glb").nodes
    ailerons = [each for each in aircraft.parts if each.kind == "aileron"]  # the rest are cut from the mesh
    assert {nodes[n].name for each in ailerons for n in each.nodes} == {"Ailerons_left", "Ailerons_right"}
