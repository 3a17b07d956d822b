import unicodedata
from pathlib import PurePosixPath

import pytest

from hingeline import HingelineError, Rig, load
from hingeline.common import cache
from hingeline.server.choice import ModelCorrections
from hingeline.server.hangar.inspection import inspect_model
from hingeline.server.hangar.watcher import ModelWatcher
from hingeline.server.lobby.catalogue import load_source, uploaded_source
from hingeline.server.lobby.uploads import Upload
from tests.support.gltf_files import zipped
from tests.support.rigs import complete, part

GLB = complete().builder.glb()


def limit(degrees):
    return f'[[parts]]\nname = "Rudder"\nmax = {degrees}'.encode()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    if len([file for file in folder.rglob("*") if file.is_file()]) < len(files):
        pytest.skip("needs a file system that tells letter cases apart")
    return folder / next(iter(files))


def dropped(folder, files):
    write(folder, files)
    source = uploaded_source(Upload(folder, tuple(map(PurePosixPath, files)), 0))
    return load_source(source, ModelCorrections(), lambda stage: None)


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("plane.glb", "Plane.rig.toml"),
        ("Plane.GLB", "plane.glb.RIG.TOML"),
        ("plane.glb", "plane.rig.toml.txt"),
        ("möwe.glb", unicodedata.normalize("NFD", "Möwe.rig.toml")),
        ("cub/scene.glb", "cub/Cub.rig.toml"),
    ],
)
def test_the_file_is_found_however_its_name_is_spelt(tmp_path, model, name):
    path = write(tmp_path, {model: GLB, name: limit(12)})
    assert part(Rig(path), "Rudder").max == part(Rig(path.parent), "Rudder").max == 12


@pytest.mark.parametrize(
    "files",
    [
        {"plane.glb": GLB, "plane.rig.toml": limit(12), "old.rig.toml": limit(5)},
        {"Cub/plane.glb": GLB, "Cub/PLANE.rig.toml": limit(12), "__MACOSX/Cub/._PLANE.rig.toml": b"\0"},
        {"source/scene.glb": GLB, "cub.rig.toml": limit(12)},
        {"inner.zip": zipped({"plane.glb": GLB, "plane.rig.toml": limit(12)})},
        {"inner.zip": zipped({"plane.glb": GLB}), "plane.rig.toml": limit(12)},
    ],
)
def test_the_file_in_a_zip_is_followed(tmp_path, files):
    path = write(tmp_path, {"download.zip": zipped(files)})
    assert part(Rig(path), "Rudder").max == part(Rig(path.read_bytes()), "Rudder").max == 12
    assert part(Rig(path, overrides=False), "Rudder").max == 30


def test_a_changed_zip_is_not_taken_from_the_cache_and_the_hangar_names_its_file(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr("hingeline.loading.model.MIN_SECONDS_TO_CACHE", 0.0)
    for degrees in (12, 14):
        (path := tmp_path / "plane.zip").write_bytes(zipped({"plane.glb": GLB, "plane.rig.toml": limit(degrees)}))
        assert part(load(path), "Rudder").max == degrees
    assert inspect_model(str(path)).shown.overrides == "plane.zip/plane.rig.toml"


def test_a_fault_in_a_zipped_file_names_it():
    with pytest.raises(HingelineError, match=r"/plane\.rig\.toml: There is no key 'upp'"):
        Rig(zipped({"plane.glb": GLB, "plane.rig.toml": b"upp = 1"}))


@pytest.mark.parametrize(
    "files",
    [
        {"plane.zip": zipped({"plane.glb": GLB, "plane.rig.toml": limit(12)})},
        {"plane.glb": GLB, "Plane.rig.toml.txt": limit(12)},
        {"cub/plane.glb": GLB, "Cub.rig.toml": limit(12)},
    ],
)
def test_the_file_is_followed_when_it_is_dropped_on_the_page(tmp_path, files):
    assert part(dropped(tmp_path, files), "Rudder").max == 12


def test_a_dropped_file_of_another_name_is_refused(tmp_path):
    with pytest.raises(HingelineError, match=r"cub\.rig\.toml is named for no model.*Rename it plane\.rig\.toml"):
        dropped(tmp_path, {"plane.glb": GLB, "cub.rig.toml": limit(12)})


@pytest.mark.parametrize(
    "files",
    [
        {"plane.glb": GLB, "Plane.rig.toml": limit(12), "PLANE.rig.toml": limit(5)},
        {"plane.zip": zipped({"plane.glb": GLB, "one.rig.toml": limit(12), "other.rig.toml": limit(5)})},
    ],
)
def test_two_with_an_equal_claim_are_refused(tmp_path, files):
    with pytest.raises(HingelineError, match=r"several overrides files: .*rig\.toml, .*rig\.toml\. Keep one"):
        Rig(write(tmp_path, files))


@pytest.mark.parametrize(
    "files",
    [
        {"plane.glb": GLB, "Plane.rig.toml": limit(5)},
        {"plane.zip": zipped({"plane.glb": GLB, "plane.rig.toml": limit(5)})},
    ],
)
def test_the_exact_name_beside_the_model_goes_first_and_the_other_is_named(tmp_path, files):
    rig = Rig(write(tmp_path, files | {"plane.rig.toml": limit(12)}))
    assert part(rig, "Rudder").max == 12
    assert ["rig.toml is not used" in warning for warning in rig.document.warnings] == [True]


def test_another_models_file_is_left_to_it(tmp_path):
    path = write(tmp_path, {"plane.glb": GLB, "Plane.glb": GLB, "Plane.rig.toml": limit(12)})
    assert part(Rig(path), "Rudder").max == 30


def test_the_hangar_notices_a_new_file_in_another_case(tmp_path):
    path = write(tmp_path, {"plane.glb": GLB})
    watch = ModelWatcher(path, lambda: inspect_model(str(path)))
    watch.read()
    (tmp_path / "Plane.rig.toml").write_bytes(limit(12))
    assert [watch.is_stale(), watch.is_stale()] == [False, True]
    assert watch.read().shown.overrides.lower() == "plane.rig.toml"


@pytest.mark.parametrize(("key", "axis"), [("up", "+Z"), ("forward", "+Y")])
def test_the_hangar_shows_a_wrong_axis_as_it_is_stated(tmp_path, key, axis):
    path = write(tmp_path, {"plane.glb": GLB, "plane.rig.toml": f'{key} = "{axis}"'.encode()})
    shown = inspect_model(str(path)).shown
    assert getattr(shown, key) == axis
    assert f"face {shown.forward} with {shown.up} up" in shown.figures
    assert "as plane.rig.toml has it" in shown.figures
