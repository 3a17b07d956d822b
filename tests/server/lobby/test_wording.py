"""One error or note in the words of Python, the command line and the start page."""

import json
from pathlib import PurePosixPath

import pytest

from hingeline import HingelineError, Simulation, load
from hingeline.common.errors import COMMAND_LINE
from hingeline.gltf.parse import split_glb
from hingeline.server.choice import ModelCorrections, ModelLimits
from hingeline.server.lobby.catalogue import START_PAGE
from hingeline.server.lobby.isolated_import import import_isolated
from hingeline.server.lobby.uploads import Upload
from tests.support import airframes as made
from tests.support.bare_models import saved
from tests.support.wingless import box


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setattr("hingeline.common.cache.cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr("hingeline.loading.model.MIN_SECONDS_TO_CACHE", 0.0)
    (tmp_path / "model").mkdir()
    return saved(tmp_path / "model/plane.glb", plane=made.monoplane())


def wordings(message):
    return str(message), COMMAND_LINE.render(message), START_PAGE.render(message)


def error_of(function, *arguments, **options):
    with pytest.raises(HingelineError) as raised:
        function(*arguments, **options)
    return raised.value


def assert_ends(message, *endings):
    assert [text[-len(ending) :] for text, ending in zip(wordings(message), endings, strict=True)] == list(endings)


def assert_names_the_mass(aircraft):
    [note] = (note for note in aircraft.notes if note.startswith("Guessed a mass"))
    assert_ends(note, "kg. Set it with mass=.", "kg. Set it with --mass.", "kg. Set it with the Mass field.")


def test_a_note_names_its_option_also_from_the_cache(model):
    assert_names_the_mass(load(model))
    stages = []
    assert_names_the_mass(load(model, progress=stages.append))
    assert stages == ["Reading the model"]


def test_a_bad_option_is_the_subject(model):
    rest = " is 999. Give a number of metres from 0.1 to 200."
    assert wordings(error_of(load, model, span=999)) == (f"span{rest}", f"--span{rest}", f"The span{rest}")


@pytest.mark.parametrize(
    ("uri", "endings"),
    [
        ("../outside.bin", ["Or pass allow_outside=True.", "Or pass --allow-outside.", "folder. Move it inside."]),
        ("absent.bin", [*["Put it beside the model."] * 2, "Drop it together with the model."]),
    ],
)
def test_the_page_takes_dropped_files_and_cannot_allow_others(model, uri, endings):
    text, binary = split_glb(model.read_bytes(), "")
    gltf = json.loads(bytes(text))
    gltf["buffers"][0]["uri"] = uri
    (model.parents[1] / "outside.bin").write_bytes(binary)
    model.with_suffix(".gltf").write_text(json.dumps(gltf), encoding="utf-8")
    assert_ends(error_of(load, model.with_suffix(".gltf")), *endings)


def test_a_mesh_with_no_wing_names_the_flight_model(model):
    error = error_of(Simulation, load(saved(model, box=box(2, 1, 1))))
    assert_ends(error, "kinematic with physics=.", "kinematic with --physics.", "with the Flight model field.")


@pytest.mark.slow
def test_notes_and_errors_keep_their_parts_across_the_import_process(model):
    upload = Upload(model.parent, (PurePosixPath(model.name),), 0)
    assert_names_the_mass(import_isolated(upload, ModelCorrections(), ModelLimits(), print))
    for _ in ("from the process", "remembered"):
        error = error_of(import_isolated, upload, ModelCorrections(mass_kg=0.01), ModelLimits(), print)
        assert_ends(error, "model with span=.", "model with --span.", "model with the Span field.")
