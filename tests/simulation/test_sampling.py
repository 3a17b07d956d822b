import numpy as np
import pytest

import hingeline
from hingeline.aircraft.coefficients import body_coefficients
from hingeline.analysis import performance
from hingeline.analysis.report import evaluator_for
from hingeline.dynamics.models.choose import fitted_physics, nearest_model
from hingeline.dynamics.models.options import PhysicsOptions, physics_name
from hingeline.rig.kinds import SURFACES
from hingeline.simulation.compiling import coefficient_model
from hingeline.simulation.wind_tunnel import WindTunnel
from tests.support.coefficients import trim_and_modes
from tests.support.layouts import V_TAIL_GLIDER
from tests.support.toys import builtin


def assert_alike(aircraft, altitude, airspeed):
    is_surface = [part.kind in SURFACES for part in aircraft.parts]
    panels, tables = (trim_and_modes(evaluator_for(aircraft, x), altitude, airspeed) for x in ("panels", "tables"))
    assert tables[0] == pytest.approx(panels[0], abs=0.2)
    assert tables[1][is_surface] == pytest.approx(panels[1][is_surface], abs=0.2)
    assert tables[2] == pytest.approx(panels[2], rel=0.05, abs=0.002)  # a glider's phugoid has almost no damping
    assert tables[3][0] == pytest.approx(panels[3][0], rel=0.05)
    assert tables[3][1] == pytest.approx(panels[3][1], abs=0.01)


@pytest.mark.parametrize("airspeed", [32, 55])
def test_the_trainers_tables_have_the_trim_and_modes_of_its_panels(airspeed):
    assert_alike(builtin("trainer"), 500, airspeed)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["jet", "delta", "glider"])
def test_so_do_those_of_other_aircraft(name):
    aircraft = hingeline.load(V_TAIL_GLIDER) if name == "glider" else builtin(name)
    for altitude, airspeed in [(0, None)] if name == "glider" else [(0, 140), (9000, 250)]:
        assert_alike(aircraft, altitude, airspeed)


@pytest.mark.slow
def test_the_trainer_performs_as_on_its_panels_with_flaps_slipstream_and_ground_effect():
    panels, tables = (performance.performance(evaluator_for(builtin("trainer"), x)) for x in ("panels", "tables"))
    for name in ("stall_speed_m_s", "stall_speed_flaps_m_s", "top_speed_m_s", "best_climb_m_s", "takeoff_roll_m"):
        assert getattr(tables, name) == pytest.approx(getattr(panels, name), rel=0.03), name


@pytest.mark.parametrize("other", [{}, {"flaps": 0.6}, {"height": 0.12}, {"beta": 0.4}, {"p": 0.15}])
def test_the_tables_follow_the_panels_through_the_stall_to_every_angle_of_attack(other):
    aircraft = builtin("trainer")
    model, alphas = coefficient_model(aircraft), np.radians(np.arange(-179.0, 180.0))
    tunnel = WindTunnel(aircraft, fitted_physics(aircraft, None)[1], model.deflections)
    found = tunnel.measure({"alpha": alphas, "airspeed": 37.0, "gear": 1.0} | other)
    errors = (body_coefficients(model, found.variables) - found.coefficients)[np.abs(alphas) < 1.2]
    assert (np.sqrt(np.mean(errors**2, axis=0)) < [0.015, 0.015, 0.04, 0.008, 0.04, 0.004]).all()


def test_tables_go_by_their_name_on_the_command_line_to_a_server_and_in_a_snapshot():
    aircraft = builtin("trainer")
    physics = PhysicsOptions("tables", "tables", {"stick_rate": "2"}).physics_for(aircraft)
    assert physics == hingeline.PropPhysics(aerodynamics="tables", stick_rate=2)
    assert (physics_name(physics), nearest_model(physics)) == ("tables, stick_rate=2", "tables")
    with pytest.raises(hingeline.HingelineError, match="another flight model"):
        hingeline.Simulation(aircraft).restore(hingeline.Simulation(aircraft, physics=physics).snapshot())
