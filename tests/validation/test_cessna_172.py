"""The built-in trainer against the Cessna 172R. Each tolerance is half the last digit that the manual prints."""

from dataclasses import replace as with_fields

import pytest
from msgspec.structs import replace

from hingeline import Rig, load
from hingeline.aircraft.file import builtin_description
from hingeline.analysis.performance import stall_speed
from hingeline.analysis.report import evaluator_for, report
from hingeline.gltf.read import read_bytes
from hingeline.loft.model import loft
from tests.support.bare_models import WORLD_FROM_DRAWING, saved
from tests.support.reference import FOOT, KNOT, POUND, figures
from tests.support.toys import builtin

CESSNA = figures("cessna_172r")
HANDBOOK = CESSNA["handbook"]


@pytest.fixture(scope="module")
def found():
    return report(builtin("trainer"))


def test_the_fitted_figures_are_within_two_percent_of_the_handbook(found):
    ours = found.performance
    speeds_kt = [speed / KNOT for speed in (ours.stall_speed_m_s, ours.stall_speed_flaps_m_s, ours.top_speed_m_s)]
    climb_ft_min = ours.best_climb_m_s / FOOT * 60
    wanted = [HANDBOOK[key] for key in ("stall_kt", "stall_flaps_kt", "top_speed_kt", "best_climb_ft_min")]
    assert [*speeds_kt, climb_ft_min] == pytest.approx(wanted, rel=0.02)
    assert speeds_kt == pytest.approx([50.6, 46.9, 122.8], abs=0.05)
    assert climb_ft_min == pytest.approx(723, abs=0.5)
    assert ours.best_glide_ratio == pytest.approx(9.1, abs=0.05)
    assert ours.best_glide_ratio == pytest.approx(CESSNA["recalled"]["best_glide_ratio"], abs=0.5)


def test_the_figures_that_are_not_fitted_are_within_six_percent(found):
    ours = found.performance
    assert not {"takeoff_roll_m", "ceiling_m", "best_climb_speed_m_s"} & set(found.fitted)
    ratios = [
        ours.takeoff_roll_m / (HANDBOOK["takeoff_roll_ft"] * FOOT),
        ours.ceiling_m / (HANDBOOK["ceiling_ft"] * FOOT),
        ours.best_climb_speed_m_s / (CESSNA["recalled"]["best_climb_speed_kt"] * KNOT),
    ]
    assert ratios == pytest.approx([0.95, 1.01, 1.0], abs=0.005)


def test_the_modes_are_within_ten_percent_of_the_textbooks():
    trainer, book = builtin("trainer"), CESSNA["modes"]
    description = replace(
        trainer.description, mass=replace(trainer.description.mass, mass_kg=book["weight_lb"] * POUND)
    )
    condition = book["altitude_ft"] * FOOT, book["airspeed_ft_s"] * FOOT
    modes = report(with_fields(trainer, description=description), *condition).modes
    ratios = [
        getattr(modes, name).frequency_rad_s / book[f"{name}_rad_s"]
        for name in ("short_period", "phugoid", "dutch_roll")
    ]
    assert ratios == pytest.approx([1.045, 0.952, 0.91], abs=0.005)


def test_its_bare_mesh_given_the_mass_and_engine_stalls_within_twelve_percent_of_the_handbook(tmp_path):
    triangles = Rig(read_bytes(loft(builtin_description("trainer")), "trainer")).airframe_triangles()
    path = saved(tmp_path / "a.glb", mesh=triangles @ WORLD_FROM_DRAWING)
    evaluator = evaluator_for(load(path, mass=HANDBOOK["weight_lb"] * POUND, engine="prop"))
    assert stall_speed(evaluator) == pytest.approx(HANDBOOK["stall_kt"] * KNOT, rel=0.12)
    assert stall_speed(evaluator, flaps=1.0) == pytest.approx(HANDBOOK["stall_flaps_kt"] * KNOT, rel=0.12)
