"""PyTorch and CasADi follow the step, and the two examples do what they say."""

import runpy
import sys
from pathlib import Path

import casadi as ca
import numpy as np
import pytest
import torch

import hingeline
from tests.support.coefficients import TOURER, undrawn

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def trainer():
    sim = hingeline.Simulation(hingeline.load("trainer"))
    return sim, sim.differentiable(parameters=["mass_scale"], ground=False)


def test_pytorchs_gradcheck_passes_over_ten_steps(trainer):
    sim, model = trainer
    sim.reset(altitude=100, turn_rate=0.1, flaps=0.3, health=0.9)
    step = model.torch()

    def ten_steps(x, u, p):
        for _ in range(10):
            x = step(x, u, p)
        return x

    given = [torch.tensor(each[0], requires_grad=True) for each in (model.x, model.u + 0.05, model.p)]
    assert torch.autograd.gradcheck(ten_steps, given, eps=2e-7)


@pytest.mark.parametrize("start", [{}, {"trim": False, "airspeed": 0}, {"trim": False, "velocity_ned": (20, 1, 15)}])
def test_casadi_has_our_values_and_slopes_in_a_trim_at_rest_and_in_a_stall(trainer, start):
    sim, model = trainer
    sim.reset(**start)
    step, given = model.casadi(), (model.x[0], model.u[0], model.p[0])
    np.testing.assert_allclose(step(*given).full().ravel(), model.step(*given), rtol=1e-10, atol=1e-10)
    symbols = step.sx_in()
    slopes = ca.jacobian(step(*symbols), ca.vertcat(*symbols))
    gradient = ca.gradient(ca.sum1(step(*symbols)), ca.vertcat(*symbols))
    found = ca.Function("slopes", symbols, [slopes, gradient])(*given)
    ours = np.hstack([*model.jacobians(*given), model.parameter_jacobian(*given)])
    np.testing.assert_allclose(found[0].full(), ours, rtol=1e-6, atol=1e-7)
    np.testing.assert_allclose(found[1].full().ravel(), ours.sum(axis=0), rtol=1e-6, atol=1e-6)


def test_the_fit_recovers_the_x8s_derivatives_within_two_percent():
    result = runpy.run_path(str(EXAMPLES / "fit_derivatives.py"))
    np.testing.assert_allclose(result["fitted"], result["true"], rtol=0.02)
    assert result["true"][:3] == pytest.approx([2.573, -0.274, -1.608])


def test_the_predictive_controller_reverses_the_bank_and_holds_the_height():
    result = runpy.run_path(str(EXAMPLES / "predictive_control.py"))
    assert (result["banks"][19], result["banks"][-1]) == pytest.approx((45, -45), abs=4)
    assert result["altitudes"] == pytest.approx([500] * 45, abs=5)


def test_casadi_has_our_values_for_an_aircrafts_own_table():
    term = '[[aerodynamics.terms]]\ncoefficient = "Cm"\nover = ["alpha_deg"]\nvalues = [0.1, 0.0, -0.3]\n'
    sim = hingeline.Simulation(undrawn(f"{TOURER}{term}breakpoints = {{ alpha_deg = [-10, 0, 15] }}"))
    model = sim.differentiable(ground=False)
    x, u = model.x[0], model.u[0]
    np.testing.assert_allclose(model.casadi()(x, u).full().ravel(), model.step(x, u), rtol=1e-10, atol=1e-10)


@pytest.mark.parametrize("library", ["casadi", "torch"])
def test_a_missing_library_names_the_command_that_installs_it(trainer, library, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(hingeline.HingelineError, match=f"pip install {library}$"):
        getattr(trainer[1], library)()
