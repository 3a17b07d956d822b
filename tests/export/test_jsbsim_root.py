"""The JSBSim export as files. tests/extras has JSBSim fly them."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given, strategies
from msgspec import structs

import hingeline
from hingeline.dynamics.models.choose import fitted_physics
from hingeline.export.jsbsim.markup import comment, document, safe_names, tag
from hingeline.export.jsbsim.root import write_jsbsim_root
from tests.support.commands import run_command


@pytest.fixture(scope="module")
def wing():
    return hingeline.load("wing")


def export(aircraft, folder, physics=None, force=False):
    return write_jsbsim_root(aircraft, fitted_physics(aircraft, physics)[0], folder, [], force)


@given(strategies.lists(strategies.text() | strategies.sampled_from(["a", "A", "a_2", "NUL", "../x", "747"])))
def test_safe_names_are_distinct_and_suit_any_file_system(names):
    safe = safe_names(names, "part")
    assert len({name.lower() for name in safe}) == len(names)
    assert all(re.fullmatch(r"[A-Za-z]\w{0,60}", name, re.ASCII) and name != "NUL" for name in safe)


@given(strategies.text() | strategies.sampled_from(["--> <output/> <!--", "a---", "]]>&"]))
def test_any_text_stays_text(text):
    root = ElementTree.fromstring(document(tag("a", comment(text), tag("b", text), name=text)))
    assert [element.tag for element in root.iter()] == ["a", "b"]


def test_a_name_chooses_no_path_and_adds_no_output(wing, tmp_path):
    name = '../É"><output type="SOCKET"/>'
    engines = tuple(structs.replace(engine, name=name) for engine in wing.description.engines)
    export(replace(wing, description=structs.replace(wing.description, name=name, engines=engines)), tmp_path / "root")
    safe = "E_output_type_SOCKET"
    assert ElementTree.parse(tmp_path / f"root/aircraft/{safe}/{safe}.xml").getroot().get("name") == name
    for path in tmp_path.rglob("*.xml"):
        root = ElementTree.parse(path).getroot()
        assert path.parent.relative_to(tmp_path).as_posix() in ("root/engine", f"root/aircraft/{safe}")
        assert (root.find(".//output"), root.find("input")) == (None, None)


def test_an_edited_file_is_kept_and_so_are_the_others(wing, tmp_path):
    export(wing, tmp_path)
    export(wing, tmp_path)
    edited = tmp_path / "engine/Wing-motor-propeller.xml"
    edited.write_text(edited.read_text("utf-8").replace("0.3556", "0.4"), "utf-8")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    heavier = structs.replace(wing.description, mass=structs.replace(wing.description.mass, mass_kg=4.0))
    with pytest.raises(hingeline.HingelineError, match="has been changed"):
        export(replace(wing, description=heavier), tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before
    export(wing, tmp_path, force=True)
    assert "0.3556" in edited.read_text("utf-8")
    with pytest.raises(hingeline.HingelineError, match="Give the name of a folder"):
        export(wing, edited)


@pytest.mark.slow
def test_the_command_says_what_it_leaves_out(tmp_path):
    done = run_command("export", "wing", "--to", "jsbsim", "-o", tmp_path, "--physics", "arcade")
    assert done.returncode == 0
    assert all(words in done.stderr for words in ("ArcadePhysics", "the launch", "load the model Wing"))
    assert "the launch" in (tmp_path / "aircraft/Wing/Wing.xml").read_text("utf-8")
