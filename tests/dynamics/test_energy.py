"""Fuel and the battery."""

import numpy as np
import pytest
from msgspec.structs import replace

import hingeline
from hingeline.aircraft.aircraft import assemble
from hingeline.aircraft.engines import Battery
from hingeline.analysis.endurance import range_and_endurance
from hingeline.analysis.report import evaluator_for, report, report_text
from hingeline.physics.propeller import RADIANS_A_SECOND, absorbed_torque
from hingeline.scene.sampler import sample_aircraft
from hingeline.simulation.core import core_of
from tests.support.engines import JET, ON_WING, PACK, hybrid, on_stand, powered, propeller
from tests.support.toys import G, builtin


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_fuel_burns_at_its_flow_and_the_mass_falls(dtype):
    sim = hingeline.Simulation(powered(propeller(), fuel_kg=150), dtype=dtype)
    sim.reset(airspeed=50, fuel=0.5)
    flow = sim.state.fuel_flow[0]
    sim.step(1200)
    assert 150 * (0.5 - sim.state.fuel[0]) == pytest.approx(10 * flow, rel=1e-3)
    assert 1111.3 * sim.state.mass_ratio[0] == pytest.approx(1111.3 - 75 - 10 * flow, abs=1e-3)
    assert np.linalg.norm(sim.state.force_body[0]) == pytest.approx((1111.3 - 75) * G, rel=1e-3)
    readings = sample_aircraft(sim).instruments
    assert (readings.fuel_kg, readings.charge) == (pytest.approx(75 - 10 * flow), None)


def test_the_trim_and_the_linear_model_are_those_of_a_lighter_aircraft():
    half, scaled = (hingeline.Simulation(powered(propeller(), fuel_kg=150)) for _ in range(2))
    scaled.external.mass_scale = 1 - 75 / 1111.3
    assert half.reset(airspeed=45, fuel=0.5).alpha == pytest.approx(scaled.reset(airspeed=45).alpha)
    np.testing.assert_allclose(half.linearise().A, scaled.linearise().A, atol=1e-6)
    with pytest.raises(hingeline.HingelineError, match="share that is left"):
        half.reset(fuel=75)


@pytest.mark.slow
def test_each_engine_stops_when_its_own_store_is_empty():
    sim = hingeline.Simulation(hybrid(), count=3)
    assert sim.reset(airspeed=50, fuel=0, charge=0).climb.max() < -3
    sim.reset(airspeed=35, throttle=1, fuel=[1, 1e-3, 1], charge=[1, 1, 1e-4])
    sim.step(240)
    is_electric = np.array([name.startswith("motor") for name in sim.engine_names])
    assert ((sim.state.thrust > 0) == [[True] * 5, is_electric, ~is_electric]).all()
    assert (sim.state.fuel[1], sim.state.fuel_flow[1], sim.state.charge[2], sim.state.current[2]) == (0, 0, 0, 0)


def test_a_jet_burns_its_specific_consumption_and_more_in_reheat():
    jet = replace(JET, fuel_kg_n_h=0.08, reheat_thrust_n=4000)
    state = on_stand(powered(jet, fuel_kg=100), 2, throttle=[1, 1.1]).state
    assert state.fuel_flow * 3600 / state.thrust[:, 0] == pytest.approx([0.08, 0.192], rel=1e-3)


def test_the_battery_sags_and_its_power_is_the_shafts_and_the_windings_loss():
    keys = {"kv_rpm_v": 7.0, "resistance_ohm": 0.2, "no_load_current_a": 2.0, "pitch_m": 1.1}
    motors = propeller(motor="electric", power_kw=None, max_rpm=None, **keys, **ON_WING)
    aircraft = powered(motors, battery=replace(PACK, resistance_ohm=0.15))
    sim = on_stand(aircraft, 2, 0.0, engine_throttle=(1.0, 0.6), charge=[1.0, 0.5])
    state, constant = sim.state, 1 / (7.0 * RADIANS_A_SECOND)
    assert state.voltage + 0.15 * state.current == pytest.approx([96 * 4.2, 96 * 3.85], rel=1e-3)
    torque = absorbed_torque(core_of(sim).airframe.engines[0].propeller, state.rpm, 0.0, 1.225)[0]
    current = torque / constant + 2.0
    used = (constant * state.rpm * RADIANS_A_SECOND * current + 0.2 * current**2).sum(axis=1)
    assert state.voltage * state.current == pytest.approx(used, rel=1e-6)
    drawn = state.current.copy()
    sim.step(2)
    assert [1.0, 0.5] - state.charge == pytest.approx(drawn / 60 / 360_000, rel=1e-3)


def test_a_motor_given_only_a_power_delivers_it_and_a_controller_limits_the_current():
    sim = on_stand(powered(propeller(motor="electric", max_rpm=None)), altitude=0.0)
    rpm = sim.state.rpm[0, 0]
    torque = absorbed_torque(core_of(sim).airframe.engines[0].propeller, rpm, 0.0, 1.225)[0]
    assert torque * rpm * RADIANS_A_SECOND == pytest.approx(120e3, rel=0.02)
    assert 0.8 < 120e3 / (sim.state.voltage[0] * sim.state.current[0]) < 0.9
    keys = {"kv_rpm_v": 7.0, "no_load_current_a": 0.0, "max_current_a": 100.0}
    sim = on_stand(powered(propeller(motor="electric", **keys), battery=PACK), altitude=0.0)
    torque = absorbed_torque(core_of(sim).airframe.engines[0].propeller, sim.state.rpm[0, 0], 0.0, 1.225)[0]
    assert torque == pytest.approx(100 / (7.0 * RADIANS_A_SECOND), rel=1e-5)
    assert sim.state.current[0] < 100


@pytest.mark.slow
def test_a_trim_with_every_kind_of_engine_is_steady():
    description = hybrid().description
    endless = replace(
        description, mass=replace(description.mass, fuel_kg=None), battery=Battery(cells=96, resistance_ohm=0.3)
    )
    sim = hingeline.Simulation(assemble(endless), count=3)
    sim.reset(airspeed=[38, 45, 58])
    rpm, voltage = sim.state.rpm.copy(), sim.state.voltage.copy()
    sim.step(600)
    np.testing.assert_allclose(sim.state.rpm, rpm, rtol=1e-7)
    np.testing.assert_allclose(sim.state.voltage, voltage, rtol=1e-7)
    assert sim.instruments.altitude == pytest.approx(1000, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    "aircraft",
    [powered(propeller(), fuel_kg=3), powered(propeller(motor="electric"), battery=Battery(cells=96, capacity_ah=25))],
    ids=["fuel", "battery"],
)
def test_the_autopilot_flies_the_range_that_the_report_gives(aircraft):
    found, sim = range_and_endurance(evaluator_for(aircraft), 500.0), hingeline.Simulation(aircraft)
    sim.reset(altitude=500, airspeed=found.range_speed_m_s)
    autopilot = hingeline.Autopilot(sim, altitude=500, airspeed=found.range_speed_m_s)
    while min(sim.state.fuel[0], sim.state.charge[0]) > 0:
        autopilot.fly(2)
    assert sim.state.position_ned[0, 0] == pytest.approx(found.range_m, rel=0.02)
    assert found.endurance_s > sim.state.time[0]
    assert found.endurance_speed_m_s < found.range_speed_m_s


def test_the_report_says_why_it_has_no_range():
    assert "the file gives no mass.fuel_kg" in report_text(report(builtin("trainer")))
