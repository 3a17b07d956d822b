import pytest

from hingeline.aircraft.description import Control
from hingeline.analysis import stability
from hingeline.analysis.report import evaluator_for, trim_cruise
from tests.support.toys import builtin, glider, surface


def derivatives_of(aircraft, airspeed):
    evaluator = evaluator_for(aircraft)
    _, flying = trim_cruise(evaluator, 0.0, airspeed)
    flying.state.part_values[:] = 0.0
    at = evaluator, flying, 0.0, airspeed, 0.0
    return stability.derivatives(*at) | stability.control_derivatives(*at, aircraft.parts)


def test_turning_a_whole_wing_is_turning_the_airflow():
    whole = Control(name="wing", kind="elevator", chord_share=1.0)
    found = derivatives_of(glider(surface([((0, 0, 0), 1.0), ((0, 4, 0), 1.0)], controls=(whole,))), 30.0)
    assert found["CL_de"] == pytest.approx(found["CL_alpha"], rel=0.02)
    assert not {"Cl_da", "Cn_dr", "CL_df"} & found.keys()


@pytest.mark.parametrize(("name", "airspeed"), [("trainer", 50.0), ("delta", 150.0)])
def test_each_control_has_its_documented_sign(name, airspeed):
    found = derivatives_of(builtin(name), airspeed)
    assert min(-found["Cm_de"], found["Cl_da"], found["Cn_dr"], -found["CY_dr"]) > 0.01
