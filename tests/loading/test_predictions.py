"""Estimates from a mesh alone. The real aircraft's figures are recalled."""

import json

import pytest

from hingeline import load
from hingeline.aircraft.planform import Planform
from hingeline.estimate import categories
from tests.support import airframes as made
from tests.support.bare_models import AXES, saved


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
