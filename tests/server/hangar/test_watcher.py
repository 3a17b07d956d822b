import json
import shutil
from contextlib import suppress
from functools import partial

import pytest

import hingeline
from hingeline.common.errors import HingelineError
from hingeline.gltf.images import one_pixel_png
from hingeline.gltf.parse import split_glb
from hingeline.server.hangar.inspection import inspect_model
from hingeline.server.hangar.watcher import ModelWatcher
from tests.support.rigs import complete


@pytest.fixture
def model(tmp_path):
    """A .gltf with a buffer and a texture of its own."""
    text, binary = split_glb(complete().builder.glb(), "plane")
    gltf = json.loads(bytes(text)) | {"images": [{"uri": "textures/paint.png"}], "textures": [{"source": 0}]}
    gltf["buffers"][0]["uri"] = "mesh.bin"
    folder = tmp_path / "plane"
    (folder / "textures").mkdir(parents=True)
    (folder / "textures/paint.png").write_bytes(one_pixel_png((1, 2, 3)))
    (folder / "mesh.bin").write_bytes(binary)
    (folder / "plane.gltf").write_text(json.dumps(gltf), encoding="utf-8")
    return folder / "plane.gltf"


def watching(path):
    watch = ModelWatcher(path, partial(inspect_model, str(path)))
    with suppress(HingelineError):
        watch.read()
    assert not notices(watch)
    return watch


def notices(watch):
    return any([watch.is_stale(), watch.is_stale()])


def append(path):
    with path.open("ab") as stream:
        stream.write(b" ")


@pytest.mark.parametrize("as_folder", [False, True])
@pytest.mark.parametrize("name", ["plane.gltf", "mesh.bin", "textures/paint.png", "plane.rig.toml"])
def test_each_file_that_it_uses_is_watched(model, name, as_folder):
    watch = watching(model.parent if as_folder else model)
    append(model.parent / name)
    assert notices(watch)
    watch.read()
    assert not notices(watch)


def test_other_files_are_not(model):
    watch = watching(model)
    append(model.with_name("other.glb"))
    assert not notices(watch)


@pytest.mark.parametrize("name", ["plane.gltf", "mesh.bin", "textures/paint.png"])
def test_a_missing_file_is_noticed_when_it_comes(model, name, tmp_path):
    (model.parent / name).rename(tmp_path / "away")
    watch = watching(model)
    (tmp_path / "away").rename(model.parent / name)
    assert notices(watch)
    assert watch.read().shown.warnings == ()


def test_a_folder_that_is_deleted_and_exported_again(model, tmp_path):
    watch = watching(model.parent)
    shutil.move(model.parent, tmp_path / "away")
    assert notices(watch)
    with pytest.raises(HingelineError, match="does not exist"):
        watch.read()
    shutil.move(tmp_path / "away", model.parent)
    assert notices(watch)


def test_a_file_is_left_alone_while_it_grows(model):
    watch = watching(model)
    for _ in range(3):
        append(model)
        assert not watch.is_stale()
    assert watch.is_stale()


def test_a_save_during_the_reading_is_not_missed(model):
    def read():
        exhibit = inspect_model(str(model))
        append(model.with_name("mesh.bin"))
        return exhibit

    watch = ModelWatcher(model, read)
    watch.read()
    assert notices(watch)


@pytest.mark.parametrize("name", ["mesh.bin", "plane.rig.toml", "../imported.toml"])
def test_an_imported_description_is_watched_with_its_model(model, tmp_path, name):
    hingeline.import_model(model, tmp_path / "imported.toml")
    watch = watching(tmp_path / "imported.toml")
    append(model.parent / name)
    assert notices(watch)
    assert watch.read().shown.overlay == inspect_model(str(model)).shown.overlay
