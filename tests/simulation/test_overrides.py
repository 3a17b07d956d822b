from dataclasses import replace

import pytest
from msgspec import structs

import hingeline
from hingeline.aircraft.aerodynamics import Aerodynamics
from hingeline.analysis import stability
from hingeline.analysis.report import evaluator_for, report, trim_cruise
from tests.support.toys import builtin

pytestmark = pytest.mark.slow


def trainer_with(**overrides):
    trainer = builtin("trainer")
    return replace(
        trainer, description=structs.replace(trainer.description, aerodynamics=Aerodynamics(overrides=overrides))
    )


@pytest.mark.parametrize(("physics", "within"), [(None, 0.03), ("tables", 0.05)])
def test_overridden_derivatives_are_reported_and_the_others_and_the_trim_stay(physics, within):
    given = {"Cm_alpha": -0.5, "Cm_q": -20.0, "Cn_beta": 0.11, "Cl_p": -0.3, "Cn_r": -0.2, "Cl_da": 0.1, "Cm_de": -0.9}
    before, after = report(builtin("trainer"), physics=physics), report(trainer_with(**given), physics=physics)
    assert after.derivatives == pytest.approx(before.derivatives | given, rel=within, abs=0.007)
    assert after.condition.alpha_deg == pytest.approx(before.condition.alpha_deg, abs=0.05)


def test_an_override_that_makes_it_unstable_brings_in_the_augmentation():
    assert report(trainer_with(Cm_alpha=0.1)).control_laws[0] == "stability augmentation"


def test_cd0_is_the_drag_at_zero_lift():
    def drag(aircraft):
        evaluator = evaluator_for(aircraft)
        condition, flying = trim_cruise(evaluator, 0.0, 45.0)
        return stability.derivatives(evaluator, flying, 0.0, condition.airspeed_m_s, -0.04)["CD"]

    assert drag(trainer_with(CD0=0.06)) == pytest.approx(0.06, abs=0.002)
    with pytest.raises(hingeline.HingelineError, match="cannot be overridden"):
        hingeline.load(trainer_with(CD_CL2=0.06).description)
