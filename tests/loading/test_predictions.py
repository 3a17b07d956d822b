"""Predictions from a mesh alone, against real aircraft. Only the Cessna 172R's figures are not recalled."""

import json

import pytest

from hingeline import Rig, load
from hingeline.aircraft.file import builtin_description
from hingeline.aircraft.planform import Planform
from hingeline.analysis.performance import best_glide, stall_speed
from hingeline.analysis.report import evaluator_for
from hingeline.gltf.read import read_bytes
from hingeline.loading import categories
from hingeline.loft.model import loft
from tests.support import airframes as made
from tests.support.bare_models import AXES, WORLD_FROM_DRAWING, saved

KNOT, POUND = 1852 / 3600, 0.45359237


@pytest.mark.parametrize("mesh", ["another author's", "the merged trainer"])
def test_a_cessna_172_given_its_mass_and_engine_stalls_as_its_handbook_says(shared, tmp_path, mesh):
    book = json.loads((shared / "reference/cessna172r.json").read_text(encoding="utf-8"))["perf_172R"]
    path = shared / "models/addmix_cessna172/cessna172.glb"
    if mesh == "the merged trainer":
        soup = Rig(read_bytes(loft(builtin_description("trainer")), "trainer")).airframe_triangles()
        path = saved(tmp_path / "a.glb", mesh=soup @ WORLD_FROM_DRAWING)
    probe = evaluator_for(load(path, mass=book["weight_lb"] * POUND, engine="prop"))
    assert stall_speed(probe) == pytest.approx(book["stall_clean_kcas"] * KNOT, rel=0.12)
    assert stall_speed(probe, flaps=1.0) == pytest.approx(book["stall_flap_kcas"] * KNOT, rel=0.12)


@pytest.mark.parametrize(
    ("file", "mass_kg", "clean_kt", "flaps_kt", "glide"),
    [
        ("fam_p40/P40.glb", 3760, 78, 69, 11.5),
        ("fam_c550/C550.glb", 6030, 94, 82, 14),
        ("fam_a319/A319.glb", 62_500, 143, 106, 17),
        ("underpoly_sailplane/scene.gltf", 350, 38, 38, 40),
    ],
)
def test_other_classes_stall_and_glide_like_their_types(shared, file, mass_kg, clean_kt, flaps_kt, glide):
    probe = evaluator_for(load(shared / "models" / file, mass=mass_kg))
    assert stall_speed(probe) == pytest.approx(clean_kt * KNOT, rel=0.12)
    assert stall_speed(probe, flaps=1.0) == pytest.approx(flaps_kt * KNOT, rel=0.12)
    assert best_glide(probe)[0] == pytest.approx(glide, rel=0.2)


@pytest.mark.parametrize(
    ("category", "area_m2", "mass_kg"),
    [
        pytest.param(categories.HIGH_WING, 0.45, 2.3, id="a 1.5 m model trainer"),
        pytest.param(categories.GLIDER, 0.65, 2.2, id="a 3 m model glider"),
        pytest.param(categories.BIPLANE, 22.2, 828, id="Tiger Moth"),
        pytest.param(categories.LIGHT, 15.8, 1157, id="Piper Archer"),
        pytest.param(categories.GLIDER, 17.95, 600, id="ASK 21"),
        pytest.param(categories.SWEPT_BUSINESS_JET, 29, 9750, id="Learjet 45"),
    ],
)
def test_the_guessed_mass_suits_the_class_and_size(category, area_m2, mass_kg):
    assert category.mass_kg(area_m2) == pytest.approx(mass_kg, rel=0.2)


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
