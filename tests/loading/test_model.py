import pytest

from hingeline import load
from hingeline.common import cache
from tests.support import airframes as made
from tests.support.bare_models import saved
from tests.support.imports import assert_same, monoplane_toml, set_value


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr("hingeline.loading.model.MIN_SECONDS_TO_CACHE", 0.0)
    return tmp_path / "cache"


@pytest.fixture
def model(tmp_path):
    return saved(tmp_path / "plane.glb", plane=made.monoplane())


def is_recalled(source, **options):
    stages = []
    load(source, progress=stages.append, **options)
    return stages == ["Reading the model"]


def test_a_second_load_is_recalled_whole(model):
    first, second = load(model), load(model)
    assert is_recalled(model)
    assert_same(first, second)
    assert (first.notes, first.sources, first.category) == (second.notes, second.sources, second.category)
    assert (first.model.frame, first.model.skipped) == (second.model.frame, second.model.skipped)


def test_the_model_its_overrides_the_options_and_the_code_all_count(model, monkeypatch):
    load(model)
    assert not is_recalled(model, mass=700)
    saved(model, plane=made.monoplane(length=6))
    assert not is_recalled(model)
    for text in ('up = "+Y"', 'forward = "-Z"'):
        model.with_suffix(".rig.toml").write_text(text, encoding="utf-8")
        assert not is_recalled(model)
    assert load(model).sources[-1].name == "plane.rig.toml"
    monkeypatch.setattr("hingeline.loading.model.source_digest", lambda *places: "another release")
    assert not is_recalled(model)


def test_so_do_a_descriptions_values(tmp_path):
    toml = monoplane_toml(tmp_path)
    assert [is_recalled(toml), is_recalled(toml)] == [False, True]
    set_value(toml, "power_kw", 77)
    assert load(toml).description.engines[0].power_kw == 77


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"wing", b"wong")]
)
def test_a_damaged_entry_is_replaced(model, folder, damage):
    first = load(model)
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert_same(load(model), first)
    assert is_recalled(model)


def test_with_nowhere_to_write_it_is_only_slower(model, folder):
    folder.write_text("a file in the folder's place", encoding="utf-8")
    assert not is_recalled(model)
    assert not is_recalled(model)


def test_the_least_recently_used_go_first(model, folder, monkeypatch):
    load(model, mass=700)
    (entry,) = folder.iterdir()
    monkeypatch.setattr(cache, "MAX_BYTES", int(2.5 * entry.stat().st_size))
    for mass in (710, 700, 720):
        load(model, mass=mass)
    assert len(list(folder.iterdir())) == 2
    assert is_recalled(model, mass=700)
