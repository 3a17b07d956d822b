"""Estimates from a mesh alone. The real aircraft's figures are recalled."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hingeline import Autopilot, HingelineError, Rig, Simulation, load
from hingeline.aircraft.file import builtin_description, check_description
from hingeline.aircraft.lattice import neutral_point_aft_m
from hingeline.aircraft.planform import Planform, reference
from hingeline.gltf.read import read_bytes
from hingeline.loft.model import loft
from tests.support import airframes as made
from tests.support.bare_models import AXES, WORLD_FROM_DRAWING, saved
from tests.support.layouts import LAYOUTS


def described(tmp_path, soup, **options):
    return load(saved(tmp_path / "plane.glb", plane=soup), **AXES, **options).description


def controls_of(description):
    return {control.name: control for surface in description.surfaces for control in surface.controls}


def assert_sound(description):
    check_description(description)
    aft, _, up = description.mass.centre_m
    assert 0.05 < (neutral_point_aft_m(description) - aft) / reference(description).chord_m < 0.25
    third, main = (np.array(wheel.contact_m)[[0, 2]] for wheel in description.wheels)
    share_on_mains = ([aft, up] - third) @ (main - third) / ((main - third) @ (main - third))
    assert 0.74 < share_on_mains < 0.93
    assert main[1] < up


@pytest.mark.parametrize(
    ("make", "engine", "kinds"),
    [
        (made.monoplane, "Propeller", "aileron elevator flap rudder"),
        (made.biplane, "Propeller", "aileron aileron elevator rudder"),
        (made.v_tail, "Propeller", "aileron flap ruddervator"),
        (made.canard, "Propeller", "aileron canard rudder"),
        (made.airliner, "Jet", "aileron elevator flap le_flap rudder"),
        (made.flying_wing, "Jet", "drag_rudder elevon"),
        (made.glider, None, "aileron elevator rudder spoiler"),
    ],
)
def test_each_layout_is_stable_stands_and_has_its_usual_controls(tmp_path, make, engine, kinds):
    description = described(tmp_path, make())
    assert_sound(description)
    assert sorted(control.kind for control in controls_of(description).values()) == kinds.split()
    assert [type(engine).__name__ for engine in description.engines] == ([engine] if engine else [])


def test_rigged_parts_give_their_true_span_and_chord(tmp_path):
    inner, fixed = made.wing(length=3), made.wing(root=(2, 3, -0.3), length=2, over=(0, 0.7))
    aileron = made.panel((2, 3, -0.3), 2, 1.5, over=(0.7, 1))
    rest = np.concatenate([made.fuselage(), inner, fixed, made.tailplane(), made.fin()])
    aircraft = load(
        saved(tmp_path / "a.glb", body=rest, aileron_R=aileron, aileron_L=made.paired(aileron)[len(aileron) :])
    )
    controls = controls_of(aircraft.description)
    assert controls["aileron"].parts == ("aileron_L", "aileron_R")
    assert controls["aileron"].span == pytest.approx((0.6, 1.0), abs=0.01)
    assert controls["aileron"].chord_share == pytest.approx(0.3, abs=0.01)
    assert controls["flap"].span[1] <= controls["aileron"].span[0]
    assert "that it lacks: flap, elevator, rudder" in aircraft.notes[-1]


def test_a_jets_fans_are_no_propellers(tmp_path):
    fan = made.propeller((12.6, 6, -1.7), 1.7)
    path = saved(tmp_path / "a.glb", body=made.airliner(), propeller_R=fan, propeller_L=fan * [1, -1, 1])
    [engine] = load(path).description.engines
    assert engine.mirrored
    assert engine.thrust_n > 0


def test_the_meshs_own_wheels_set_the_ground(tmp_path):
    nose, main = described(tmp_path, made.monoplane(made.tricycle())).wheels
    assert nose.contact_m == pytest.approx((0.9, 0, -1.3), abs=1e-3)
    assert main.contact_m[1:] == pytest.approx((1.2, -1.3), abs=1e-3)
    assert not main.retracts


def test_invented_wheels_leave_room_to_rotate(tmp_path):
    description = described(tmp_path, made.airliner())
    aft, _, ground = description.wheels[1].contact_m
    points = made.airliner().reshape(-1, 3)
    assert (points[:, 2] - ground > np.maximum(points[:, 0] - aft, 0) * math.tan(math.radians(10))).all()


def test_a_model_parked_nose_up_is_levelled(tmp_path):
    cos, sin = math.cos(0.2), math.sin(0.2)
    parked = WORLD_FROM_DRAWING @ [[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]
    aircraft = load(saved(tmp_path / "a.glb", parked, plane=made.monoplane(incidence=2)), **AXES)
    assert aircraft.model.drawing_from_model[:3, :3] @ parked == pytest.approx(np.eye(3), abs=0.01)
    assert "nose up" in aircraft.notes[0]


@pytest.mark.parametrize(("unit", "span_m"), [(100, 10), (1000, 10), (0.01, 10)])
def test_an_unlikely_size_is_rescaled_and_noted(tmp_path, unit, span_m):
    aircraft = load(saved(tmp_path / "a.glb", plane=unit * made.monoplane(made.propeller((0, 0, 0), 1.9))))
    assert reference(aircraft.description).span_m == pytest.approx(span_m, rel=0.01)
    assert "span=" in aircraft.notes[0]


def test_the_trainers_merged_mesh_gives_back_the_trainer(tmp_path):
    trainer = builtin_description("trainer")
    soup = Rig(read_bytes(loft(trainer), "trainer")).airframe_triangles() @ WORLD_FROM_DRAWING
    found = described(tmp_path, soup)
    assert reference(found) == pytest.approx(reference(trainer), rel=0.03)
    assert found.mass.mass_kg == pytest.approx(trainer.mass.mass_kg, rel=0.1)
    assert found.mass.centre_m == pytest.approx(trainer.mass.centre_m, abs=0.2)
    assert 119 <= found.engines[0].power_kw <= 145  # this airframe has had both, as the 172R and the Hawk XP
    for wheel, true in zip(found.wheels, trainer.wheels, strict=True):
        assert wheel.contact_m == pytest.approx(true.contact_m, abs=0.2)


@given(seed=st.integers(0, 10_000), kept=st.sampled_from([0.02, 0.3, 0.9]), noise=st.sampled_from([0, 0.02, 0.3]))
@pytest.mark.slow
def test_a_damaged_mesh_gives_a_valid_description_or_a_message(tmp_path_factory, seed, kept, noise):
    random = np.random.default_rng(seed)
    soup = (made.monoplane, made.canard, made.flying_wing, made.v_tail, made.biplane)[seed % 5]()
    soup = (soup + random.normal(0, noise, soup.shape))[
        random.permutation(len(soup))[: math.ceil(kept * len(soup))]
    ] * random.uniform(0.3, 3, 3)
    try:
        description = described(tmp_path_factory.mktemp("damaged"), soup)
    except HingelineError as error:
        assert "no aeroplane" in str(error)
    else:
        check_description(description)


def test_other_authors_models_are_sound_and_have_their_true_wing_area(shared):
    for model in json.loads((shared / "models/manifest.json").read_text(encoding="utf-8"))["models"]:
        if model["gltf_version"] == "2.0" and not model["name"].startswith("derived"):
            description = load(shared / "models" / model["file"], span=model["true_wingspan_m"]).description
            assert_sound(description)
            assert bool(description.engines) != model["glider"], model["name"]
            if area := model.get("true_wing_area_m2"):
                assert reference(description).area_m2 == pytest.approx(area, rel=model["wing_area_tolerance"])


def test_a_banked_model_is_levelled(tmp_path):
    cos, sin = math.cos(0.1), math.sin(0.1)
    banked = WORLD_FROM_DRAWING @ [[1, 0, 0], [0, cos, sin], [0, -sin, cos]]
    aircraft = load(saved(tmp_path / "a.glb", banked, plane=made.monoplane(dihedral=3)), **AXES)
    assert aircraft.model.drawing_from_model[:3, :3] @ banked == pytest.approx(np.eye(3), abs=0.01)
    assert reference(aircraft.description).area_m2 == pytest.approx(15, rel=0.03)


@pytest.mark.parametrize("true", [layout for layout in LAYOUTS if layout.surfaces], ids=lambda layout: layout.name)
def test_a_lofted_layout_merged_into_one_mesh_gives_back_its_wing_and_engines(tmp_path, true):
    found = described(tmp_path, Rig(read_bytes(loft(true), true.name)).airframe_triangles() @ WORLD_FROM_DRAWING)
    assert_sound(found)
    assert reference(found).area_m2 == pytest.approx(reference(true).area_m2, rel=0.02)
    assert {type(engine) for engine in found.engines} == {type(engine) for engine in true.engines}


def test_a_rigged_surface_too_small_to_steer_by_gets_help(tmp_path):
    tab = made.paired(made.panel((6.9, 0.3, 0.1), 0.3, 0.95, over=(0.85, 1)))
    controls = controls_of(load(saved(tmp_path / "a.glb", body=made.monoplane(), elevator=tab)).description)
    assert [bool(control.parts) for control in controls.values() if control.kind == "elevator"].count(False) == 1


def test_a_broad_tail_holds_two_buried_engines_and_a_round_one_holds_one(shared, tmp_path):
    for name in ("addmix_f14", "retro_f22"):
        assert [engine.mirrored for engine in load(shared / "models" / name).description.engines] == [True]
    jet = Rig(read_bytes(load("jet", fit=False).model.glb, "jet"))
    saved(tmp_path / "jet.glb", np.eye(3), Mesh=jet.airframe_triangles())
    assert [engine.mirrored for engine in load(tmp_path / "jet.glb").description.engines] == [False]


def test_a_model_has_less_lift_and_more_drag_than_the_full_size(tmp_path):
    path = saved(tmp_path / "a.glb", plane=made.monoplane())
    model, full_size = (load(path, **AXES, span=span).description.surfaces[0].aerofoil for span in (1.2, 10))
    assert 1.0 < model.max_lift < 1.35 < full_size.max_lift < 1.8
    assert 0.007 < full_size.drag < 0.011 < model.drag < 0.022


def test_rigged_controls_have_the_chord_that_the_models_labels_give(shared):
    """A labelled part's centroid is half its chord from its edge, and lies within its control's span."""
    ratios = []
    for model in json.loads((shared / "models/manifest.json").read_text(encoding="utf-8"))["models"]:
        if model["name"] not in ("fam_c208", "fam_c550", "addmix_cessna172", "sketchbook_airplane"):
            continue
        aircraft = load(shared / "models" / model["file"])
        wing = aircraft.description.surfaces[0]
        [control] = [control for control in wing.controls if control.kind == "aileron"]
        label = next(part for part in model["parts"] if part["kind"] == "aileron")
        right_m = abs((aircraft.model.drawing_from_model @ [*label["centroid"], 1])[1])
        share = right_m / wing.sections[-1].leading_edge_m[1]
        assert share == pytest.approx(sum(control.span) / 2, abs=0.04), model["name"]
        ratios.append(control.chord_share * Planform(wing).chord(share) / (2 * label["edge"]["to_centroid"]))
    assert ratios == pytest.approx([1.0] * 4, rel=0.25)


@pytest.mark.parametrize(("make", "span"), [(made.monoplane, None), (made.biplane, 1.2), (made.flying_wing, None)])
def test_a_bare_mesh_trims_near_neutral_and_takes_off(tmp_path, make, span):
    sim = Simulation(load(saved(tmp_path / "a.glb", plane=make()), **AXES, span=span))
    sim.reset(altitude=300)
    assert abs(sim.controls.trim[0]) < 0.2
    sim.reset(parked=True)
    Autopilot(sim, altitude=300).fly(60)
    assert not sim.state.crashed[0]
    assert sim.instruments.height[0] > 50
