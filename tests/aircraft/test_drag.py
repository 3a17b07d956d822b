import pytest
from msgspec.structs import replace

import hingeline
from hingeline.aircraft.description import Fuselage, Station
from hingeline.aircraft.drag import with_fuselage_drag
from hingeline.aircraft.file import builtin_description
from hingeline.analysis.performance import top_speed
from hingeline.analysis.report import evaluator_for
from hingeline.dynamics.airframe.build import build_airframe
from tests.support.reference import KNOT, figures
from tests.support.toys import plank


def trainer_with_drag(area_m2):
    trainer = builtin_description("trainer")
    return hingeline.load(replace(trainer, fuselage=replace(trainer.fuselage, drag_area_m2=area_m2)), fit=False)


def test_a_cessna_with_no_typed_drag_is_within_a_tenth_of_its_top_speed():
    wanted = figures("cessna_172r")["handbook"]["top_speed_kt"] * KNOT
    assert top_speed(evaluator_for(trainer_with_drag(None))) == pytest.approx(wanted, rel=0.1)


@pytest.mark.parametrize("typed", [0.0, 0.3])
def test_a_typed_drag_stays(typed):
    assert build_airframe(trainer_with_drag(typed)).fuselage.drag_area == typed


def test_a_streamlined_body_has_hoerners_drag_and_no_body_has_none():
    outline = ((0, 0), (0.5, 0.6), (2, 1), (3.5, 0.8), (6, 0))
    stations = tuple(Station(aft_m=aft, up_m=0, width_m=size, height_m=size) for aft, size in outline)
    description = replace(plank().description, fuselage=Fuselage(stations=stations))
    assert 0.035 < with_fuselage_drag(description).fuselage.drag_area_m2 / 0.785 < 0.06  # on the frontal area
    assert with_fuselage_drag(plank().description).fuselage.drag_area_m2 == 0
