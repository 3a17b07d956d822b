import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy.linalg import expm

import hingeline
from hingeline.aircraft.description import Control
from hingeline.aircraft.lattice import neutral_point_aft_m
from hingeline.analysis import stability
from hingeline.analysis.report import evaluator_for
from hingeline.simulation.batch import Batch
from tests.support.toys import builtin, glider, plank, simulation, surface


def polar(aircraft, alphas, parts=0.0):
    """CD, CY, CL, Cl, Cm and Cn at each angle."""
    probe = evaluator_for(aircraft)
    flying = Batch(probe.compiled, 1)
    flying.state.part_values = parts
    return stability.coefficients(probe, flying, 0.0, 30.0, np.outer(alphas, [1, 0, 0, 0, 0])).T


def test_an_elliptic_wing_has_prandtls_drag_and_helmbolds_lift():
    angles = np.linspace(0, np.pi / 2 - 0.01, 30)
    wing = surface([((-np.cos(a) / 4, 4 * np.sin(a), 0), np.cos(a)) for a in angles], drag=0.0)
    aspect_ratio = 8**2 / (np.pi * 4 / 2)
    drag, _, lift, *_ = polar(glider(wing), [0.05])[:, 0]
    assert lift / 0.05 == pytest.approx(2 * np.pi * aspect_ratio / (2 + np.hypot(aspect_ratio, 2)), rel=0.03)
    assert drag == pytest.approx(lift**2 / (np.pi * aspect_ratio), rel=0.04)


def test_a_flap_on_a_very_long_wing_follows_thin_aerofoil_theory_less_viscosity():
    flap = Control(name="flap", kind="flap", chord_share=0.25)
    wing = surface([((0, 0, 0), 1.0), ((0, 500, 0), 1.0)], controls=(flap,))
    _, _, lift, _, moment, _ = polar(glider(wing), [0.0], parts=0.02)[:, 0] / 0.02
    assert 0.7 * 3.826 < lift < 3.826
    assert moment / lift == pytest.approx(-0.6495 / 3.826, rel=0.02)


@pytest.mark.parametrize("aircraft", [plank(4.0), plank(7.0), plank(20.0, camber=0.04), "trainer"])
def test_the_lift_slope_never_rises_before_the_stall(aircraft):
    aircraft = builtin(aircraft) if isinstance(aircraft, str) else aircraft
    lift = polar(aircraft, np.radians(np.arange(0, 30, 0.25)))[2]
    slopes = np.diff(lift[: lift.argmax() + 1])
    assert 1.0 < lift.max() < 1.8
    assert lift[-1] < 0.9 * lift.max()
    assert slopes.max() <= slopes[0] * (1.05 if aircraft.description.fuselage.stations else 1.005)


def test_the_whole_circle_of_flow_is_continuous_and_like_a_plate():
    alphas = np.radians(np.arange(-180, 180.1, 0.25))
    drag, _, lift, _, moment, _ = polar(plank(), alphas)
    assert max(np.abs(np.diff(values)).max() for values in (drag, lift, moment)) < 0.04
    assert (drag > 0).all()
    broadside, reversed_flow = np.searchsorted(alphas, np.radians([89.9, 160]))
    assert 1.1 < drag[broadside] < 1.4
    assert abs(lift[broadside]) < 0.02
    assert moment[broadside] == pytest.approx(-0.25 * drag[broadside], rel=0.05)
    assert lift[reversed_flow] < -0.4


@given(st.tuples(*[st.integers(-6000, 6000).map(lambda cm_s: cm_s / 100)] * 3))
def test_still_air_never_pushes_an_unpowered_aircraft_along(velocity):
    sim = hingeline.Simulation(builtin("trainer"))
    sim.reset(velocity_ned=velocity, trim=False, ignition=0)
    assert sim.state.force_body[0] @ velocity <= 0


def test_the_ground_takes_away_induced_drag():
    sim = hingeline.Simulation(plank(drag=0.0), count=2)
    sim.reset(altitude=[0.7, 700], pitch=0.1, velocity_ned=(30, 0, 0), trim=False)
    forward, _, down = sim.state.force_body.T
    drag, lift = -forward * np.cos(0.1) - down * np.sin(0.1), forward * np.sin(0.1) - down * np.cos(0.1)
    near, far = drag / lift**2 * sim.instruments.air_density
    assert near / far == pytest.approx(0.52, abs=0.06)  # Wieselsberger, at a tenth of the span


def derivatives(aircraft, alpha=0.0):
    evaluator = evaluator_for(aircraft)
    return stability.derivatives(evaluator, Batch(evaluator.compiled, 1), 0.0, 30.0, alpha)


def test_downwash_lag_is_the_tails_lift_times_the_downwash_and_its_delay():
    wing = surface([((0, 0, 0), 1.0), ((0, 4, 0), 1.0)], drag=0.0)
    tail = surface([((6.125, 0, 0.5), 0.5), ((6.125, 1, 0.5), 0.5)], role="tailplane", drag=0.0)
    both, alone = derivatives(glider(wing, tail)), derivatives(glider(wing))
    tail_slope = derivatives(glider(replace(tail, role="wing")))["CL_alpha"] / 8
    downwash = 1 - (both["CL_alpha"] - alone["CL_alpha"]) / tail_slope
    assert both["Cm_alphadot"] == pytest.approx(-2 * tail_slope * 6**2 * downwash, rel=0.08)  # Etkin and Reid, 5.5
    assert alone["Cm_alphadot"] == 0


def test_the_linear_model_has_the_downwash_lag_that_flies():
    sim = simulation(count=2)
    sim.reset(altitude=1000, airspeed=50)
    model, states = sim.linearise(), np.zeros(12)
    sim.state.rates_body[1, 1] = states[4] = 0.01
    sim.step(24)
    pitch_rate = (expm(0.2 * model.A) @ states)[4]  # with no lag it would be half as much again
    assert sim.state.rates_body[1, 1] - sim.state.rates_body[0, 1] == pytest.approx(pitch_rate, rel=0.08)


@pytest.mark.parametrize(("aspect_ratio", "per_degree"), [(4.0, -0.00255), (6.0, -0.00147)])
def test_a_straight_wings_lift_adds_to_its_dihedral_effect(aspect_ratio, per_degree):
    found = derivatives(plank(aspect_ratio), 0.05)
    assert found["Cl_beta"] / found["CL"] == pytest.approx(np.degrees(per_degree), rel=0.15)  # DATCOM, fig. 5.1.2.1-28b


def test_cn_p_is_that_of_lifting_line_theory():
    found = derivatives(glider(surface([((0, 0, 0), 1.0), ((0.1, 2.8, 0), 0.6)], drag=0.0)), 0.08)
    assert found["Cn_p"] / found["CL"] == pytest.approx(-(7 - 2) / (7 + 4) / 8, rel=0.05)  # strip theory has -1/8


def test_the_static_margin_grows_with_lift_only_where_the_wing_is_above_the_centre_of_mass():
    def margins(up):
        aircraft = glider(surface([((0, 0, up), 1.0), ((0, 3.5, up), 1.0)], drag=0.0), centre=(0.1, 0, 0))
        at_angles = [derivatives(aircraft, alpha) for alpha in (0.0, 0.1)]
        return neutral_point_aft_m(aircraft.description) - 0.1, *(-d["Cm_alpha"] / d["CL_alpha"] for d in at_angles)

    (level, *flown_level), (high, at_zero, lifting) = margins(0.0), margins(0.5)
    assert [*flown_level, high, at_zero] == pytest.approx([level] * 4, abs=0.003)
    slope = derivatives(plank())["CL_alpha"]
    assert lifting - at_zero == pytest.approx(2 * 0.1 * 0.5 * (1 - slope / (np.pi * 7)), rel=0.1)  # Etkin and Reid, 2.2
