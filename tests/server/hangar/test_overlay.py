import numpy as np
import pytest

import hingeline
from hingeline.analysis.report import evaluator_for, trim_cruise
from hingeline.analysis.stability import derivatives
from hingeline.server.hangar.inspection import inspect_model
from tests.support import airframes as made
from tests.support.bare_models import AXES, WORLD_FROM_DRAWING, saved


def shown(folder, triangles, **options):
    return inspect_model(str(saved(folder / "plane.glb", plane=triangles)), **AXES | options).shown


def test_the_figures_follow_the_options_and_the_neutral_point_lies_the_margin_behind(tmp_path):
    as_modelled = shown(tmp_path, made.monoplane(), engine="prop")
    doubled = shown(tmp_path, made.monoplane(), span=20, mass=3000, engine="none")
    assert (as_modelled.figures.span_m, doubled.figures.span_m) == pytest.approx((10, 20), rel=0.01)
    assert doubled.figures.wing_area_m2 == pytest.approx(4 * as_modelled.figures.wing_area_m2, rel=0.02)
    assert (doubled.figures.mass_kg, doubled.figures.category, doubled.overlay.engines) == (3000, "glider", ())
    assert any("--mass" in guess for guess in as_modelled.guesses)
    assert not any("--mass" in guess for guess in doubled.guesses)
    figures = doubled.figures
    assert 0.03 < figures.static_margin < 0.4
    behind_m = figures.static_margin * figures.wing_area_m2 / figures.span_m
    assert doubled.overlay.neutral_point_body_m == pytest.approx((-behind_m, 0, 0), rel=0.05)


@pytest.mark.parametrize("name", ["trainer", "wing"])
@pytest.mark.slow
def test_the_margin_is_the_reports_at_zero_angle_of_attack(name):
    evaluator = evaluator_for(hingeline.load(name))
    condition, flying = trim_cruise(evaluator, 0, None)
    slopes = derivatives(evaluator, flying, 0, condition.airspeed_m_s, 0)
    margin = inspect_model(name).shown.figures.static_margin
    assert margin == pytest.approx(-slopes["Cm_alpha"] / slopes["CL_alpha"], abs=0.01)


def test_wheels_are_invented_only_where_the_mesh_has_none(tmp_path):
    assert [wheel.is_invented for wheel in shown(tmp_path, made.airliner()).overlay.wheels] == [True] * 3
    overlay = shown(tmp_path, made.monoplane(made.tricycle())).overlay
    nose = overlay.wheels[0]
    assert not nose.is_invented
    in_model = np.linalg.solve(np.reshape(overlay.body_from_model, (4, 4)), [*nose.contact_body_m, 1])[:3]
    assert in_model @ WORLD_FROM_DRAWING == pytest.approx([0.9, 0, -1.3], abs=0.01)


def test_a_description_shows_its_own_values_however_few(tmp_path):
    path = tmp_path / "brick.toml"
    path.write_text('version = 1\nname = "Brick"\n[mass]\nmass_kg = 2\ncentre_m = [0, 0, 0]\ninertia_kg_m2 = [1, 1, 1]')
    brick = inspect_model(str(path)).shown
    assert (brick.figures.mass_kg, brick.figures.span_m, brick.figures.static_margin) == (2, None, None)
    assert (brick.overlay.panels, brick.overlay.neutral_point_body_m) == ((), None)
