import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from hingeline import HingelineError, Simulation, import_model, load
from hingeline.aircraft.engines import Jet
from hingeline.aircraft.lattice import neutral_point_aft_m
from hingeline.dynamics.models.choose import chosen_physics
from hingeline.estimate.placement import level_and_scale, placement_from_matrix
from tests.support import airframes as made
from tests.support.bare_models import WORLD_FROM_DRAWING, saved
from tests.support.imports import (
    assert_same,
    block,
    control_names,
    edit,
    imported,
    mark_of,
    monoplane_toml,
    set_value,
    tables_of,
    text_of,
)

SAMPLE = Path(__file__).parents[2] / "samples" / "imported-v1.toml"


@pytest.fixture
def toml(tmp_path):
    return monoplane_toml(tmp_path)


def askew():
    """Banked, turned, off centre and in centimetres."""
    return 100 * made.monoplane() @ Rotation.from_euler("xz", [7, 11], degrees=True).as_matrix().T + [30, 70, -20]


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (made.glider, {}),
        (made.airliner, {"mass": 50_000.5}),
        (made.flying_wing, {"span": 12.3, "engine": "prop", "forward": "-z", "up": "y"}),
        (askew, {}),
    ],
)
def test_the_description_loads_as_its_model_does(tmp_path, make, options):
    assert_same(load(imported(tmp_path, make(), **options)), load(tmp_path / "plane.glb", **options))


@pytest.mark.parametrize("model", ["addmix_cessna172", "addmix_f14", "underpoly_sailplane"])
def test_so_does_that_of_another_authors_model(shared, tmp_path, model):
    folder = shared / "models" / model
    assert_same(load(import_model(folder, tmp_path / "a.toml").path), load(folder))


def test_it_flies_bit_for_bit_as_its_model_and_needs_no_compile(toml, monkeypatch):
    def flown(aircraft):
        sim = Simulation(aircraft)
        sim.reset(altitude=500)
        sim.controls.roll, sim.controls.pitch = 0.3, 0.1
        sim.step(600)
        return np.concatenate([sim.state.position_ned, sim.state.attitude, sim.state.part_values], axis=1)

    of_model = flown(load(toml.with_suffix(".glb")))
    biplane = load(saved(toml.with_name("biplane.glb"), plane=made.biplane()), span=2)
    assert type(chosen_physics(biplane, None)) is type(chosen_physics(load(toml), None))
    monkeypatch.delattr("hingeline.compiler.kernel.entry_points")
    assert flown(load(toml)).tobytes() == of_model.tobytes()
    assert np.isfinite(flown(biplane)).all()


@given(st.tuples(*[st.floats(-80, 80)] * 3), st.floats(1e-3, 1e3), st.sampled_from(["-Z+Y", "+X+Z", "-Y-X"]))
def test_a_placement_holds_any_turn_scale_and_offset(angles_deg, scale, axes):
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([scale * Rotation.from_euler("zyx", angles_deg, degrees=True).as_matrix(), angles_deg])
    assert placement_from_matrix(matrix, axes[:2], axes[2:]).drawing_from_model == pytest.approx(
        matrix, abs=1e-8 * (1 + scale)
    )


def test_values_are_marked(tmp_path):
    toml = imported(tmp_path, mass=900)
    keys = "mass_kg", "inertia_kg_m2", "forward", "power_kw", "role", "chord_share"
    assert [mark_of(toml, key) for key in keys] == [
        "given",
        "estimated",
        "measured",
        "estimated",
        "measured",
        "estimated",
    ]
    values = [line for line in text_of(toml).splitlines() if " = " in line and not line.startswith(("#", "version"))]
    assert all("  # " in line or line.endswith(("[", '"""')) for line in values)


def test_written_values_outlast_other_estimates_and_another_placing(toml, monkeypatch):
    before, place = load(toml), level_and_scale

    def otherwise(*arguments):
        placed = place(*arguments)
        category = replace(placed.category, static_margin=0.3)
        return replace(placed, category=category, drawing_from_model=placed.drawing_from_model + 0.4 * np.eye(4, k=3))

    monkeypatch.setattr("hingeline.estimate.description.level_and_scale", otherwise)
    assert load(toml.with_suffix(".glb")).description != before.description
    assert_same(load(toml), before)


def test_a_whole_description_flies_on_a_mesh_that_cannot_be_measured(toml):
    before = load(toml).description
    saved(toml.with_suffix(".glb"), plane=made.fuselage())
    assert load(toml).description == before
    edit(toml, "^mass_kg.*")
    with pytest.raises(HingelineError, match=r"plane\.toml: What it leaves out cannot be estimated"):
        load(toml)


def test_any_deleted_key_comes_back_as_it_was(toml):
    whole, lines = load(toml).description, text_of(toml).splitlines()
    deletable = [line for line in lines if "  # " in line and not line.startswith((" ", "file"))]

    @settings(max_examples=4)
    @given(st.lists(st.booleans(), min_size=len(deletable), max_size=len(deletable)))
    def check(deleted):
        gone = {line for line, is_gone in zip(deletable, deleted, strict=True) if is_gone}
        toml.write_text("\n".join(line for line in lines if line not in gone), encoding="utf-8")
        assert load(toml).description == whole

    check()
    toml.write_text('model.file = "plane.glb"', encoding="utf-8")
    assert load(toml).description == whole


def test_deleted_keys_follow_the_other_values(toml):
    before = load(toml).description
    set_value(toml, "mass_kg", 1.1 * before.mass.mass_kg)
    assert load(toml).description.mass.inertia_kg_m2 == before.mass.inertia_kg_m2
    edit(toml, "^(inertia_kg_m2|power_kw) .*", count=0)
    after = load(toml).description
    assert after.mass.inertia_kg_m2 == pytest.approx(1.1 * np.array(before.mass.inertia_kg_m2), rel=0.03)
    assert after.engines[0].power_kw > before.engines[0].power_kw

    edit(toml, block("[[surfaces]]", "tailplane"), lambda table: table[0].replace("chord_m = ", "chord_m = 1"))
    edit(toml, "^centre_m.*")
    big_tail = load(toml).description
    assert before.mass.centre_m[0] != big_tail.mass.centre_m[0] < neutral_point_aft_m(big_tail)


def test_a_list_has_just_the_items_that_are_written(toml):
    before = load(toml).description
    edit(toml, block("[[surfaces.controls]]", "flap"), '[[surfaces.controls]]\nname = "lift dump"\nkind = "spoiler"\n')
    edit(toml, block("[[surfaces.controls]]", "rudder"), "controls = []\n")
    edit(toml, block("[[engines]]"), "engines = []\n")
    edit(toml, block("[[wheels]]"), count=0)
    after = load(toml).description
    assert control_names(after) == control_names(before) - {"flap", "rudder"} | {"lift dump"}
    assert after.engines == ()
    assert [wheel.name for wheel in after.wheels] == [wheel.name for wheel in before.wheels]


def test_none_takes_reheat_away(tmp_path):
    toml = imported(tmp_path, engine="jet")
    set_value(toml, "reheat_thrust_n", 1e6)
    assert load(toml).description.engines[0].reheat_thrust_n == 1e6
    set_value(toml, "reheat_thrust_n", '"None"')
    (engine,) = load(toml).description.engines
    assert isinstance(engine, Jet)
    assert engine.reheat_thrust_n is None


def test_it_is_fitted_to_a_handbook(toml):
    edit(toml, r"^# (\[handbook\]|best_glide_ratio)", r"\1", count=0)
    stages = []
    aircraft = load(toml, progress=stages.append)
    assert aircraft.description.handbook.best_glide_ratio == 9
    assert aircraft.fit != load(toml, fit=False).fit
    assert stages[0] == "Reading the model"


def test_a_change_that_needs_a_refresh_is_pointed_out(toml):
    assert load(toml).notes == ()
    edit(toml, r"^\[model\]", "[model]\nspan_m = 20")
    assert "model.span_m was changed" in load(toml).notes[-1]


def test_a_new_mass_with_the_old_inertia_is_pointed_out(toml):
    edit(toml, r"^mass_kg = \S+", "mass_kg = 700")
    spaced = toml.rename(toml.with_name("my plane.toml"))
    assert "inertia_kg_m2 is as it was" in (note := load(spaced).notes[-1])
    assert note.endswith(f'import_model("{spaced}", refresh=True)')
    edit(spaced, r"^inertia_kg_m2.*", "")
    assert load(spaced).notes == ()


def test_a_handbook_figure_uncommented_without_its_heading_is_told_so(toml):
    edit(toml, r"^# (best_glide_ratio)", r"\1")
    with pytest.raises(HingelineError, match=r"best_glide_ratio: It belongs under \[handbook\]"):
        load(toml)


def test_the_pair_moves_together_and_links_lead_to_it(tmp_path, monkeypatch):
    for folder in ("pair/models", "pair/deep/flying", "elsewhere"):
        (tmp_path / folder).mkdir(parents=True)
    saved(tmp_path / "pair/models/a #1.glb", plane=made.monoplane())
    (tmp_path / "link").symlink_to(tmp_path / "pair/deep/flying")
    monkeypatch.chdir(tmp_path)
    import_model("pair/models/a #1.glb", "link/a.toml")
    assert tables_of(Path("link/a.toml"))["model"]["file"] == "../../models/a #1.glb"
    assert load("link/a.toml").name == "a #1"

    shutil.move("pair", "moved")
    Path("elsewhere/b.toml").symlink_to(tmp_path / "moved/deep/flying/a.toml")
    assert load("elsewhere/b.toml").name == "a #1"
    shutil.rmtree("moved/models")
    with pytest.raises(HingelineError, match=r"b\.toml: model\.file: There is no .*a #1\.glb.*Put the model there"):
        load("elsewhere/b.toml")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such file names")
def test_odd_names_stay_text(tmp_path):
    name = 'a "b" # c\nmass_kg = 1\N{NO-BREAK SPACE}\x1b é'
    model = saved(tmp_path / f"{name}.glb", turn=WORLD_FROM_DRAWING, plane=made.monoplane())
    toml = import_model(model).path
    text = text_of(toml)
    assert load(toml).name == name
    import_model(toml, refresh=True)
    assert text_of(toml) == text


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        ("^version = 1", "version = 2", "Upgrade Hingeline"),
        ("^mass_kg", "mass", "mass: There is no key 'mass'. Did you mean 'mass_kg'"),
        ("^file = .*", "", "model.file: Give the path"),
        ("^file = .*", 'file = "plane.toml"', "model.file: Give the path"),
        (r"^\[model\](?s:.*?)^\[mass\]", "[mass]", "model.file: Give the path"),
        (r"^\[mass\](?s:.*)", '[[surfaces]]\nname = "fin"', "surfaces: None has role"),
        ("^up = .*", 'up = "top"', "model: up is 'top', which is no axis"),
        ("^metres_per_unit = .*", "metres_per_unit = 0", "model.metres_per_unit: Give a number that is above 0"),
        (r"^span = \[.*", "span = [0.9, 0.1]", r"controls\['\w+'\].span: It starts at 0.9"),
        (
            '^name = "engine"(?s:.*?)^power_kw.*',
            'name = "mine"\nkind = "prop"',
            r"engines\['mine'\]: The key .* missing",
        ),
    ],
)
def test_a_mistake_names_the_file_and_the_place(toml, pattern, replacement, message):
    edit(toml, pattern, replacement)
    with pytest.raises(HingelineError, match=rf"plane\.toml: .*{message}"):
        load(toml)


def test_the_first_format_still_loads_and_refreshes(tmp_path):
    saved(tmp_path / "plane.glb", plane=made.monoplane(made.tricycle()))
    toml = Path(shutil.copy(SAMPLE, tmp_path / "plane.toml"))
    description, written = load(toml, fit=False).description, tables_of(SAMPLE)
    assert list(description.mass.centre_m) == written["mass"]["centre_m"]
    assert description.engines[0].power_kw == 150
    assert import_model(toml, refresh=True).marks["given"] == 4  # the file, the mass, the power and the stall
    assert control_names(load(toml, fit=False).description) == {"aileron", "elevator", "rudder"}
