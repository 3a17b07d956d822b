from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace

import hingeline
from hingeline import JetPhysics
from hingeline.aircraft.aircraft import assemble
from hingeline.analysis import stability
from hingeline.simulation.batch import Batch
from hingeline.simulation.compiling import compile_model
from hingeline.simulation.core import core_of
from hingeline.simulation.forces import ForceEvaluator
from tests.support.reference import FOOT
from tests.support.toys import builtin, glider, simulation, surface

pytestmark = pytest.mark.filterwarnings("ignore::hingeline.TrimWarning")


def extremes(sim, seconds):
    """The least and greatest load factor, and the greatest angle of attack, at any step."""
    loads, alphas = [], []
    for _ in range(120 * seconds):
        sim.step()
        loads.append(sim.instruments.load_factor)
        alphas.append(sim.instruments.alpha)
    return np.min(loads, axis=0), np.max(loads, axis=0), np.max(alphas, axis=0)


def test_the_engine_idles_spools_slowly_and_lights_its_reheat_last():
    sim = simulation("jet", physics=JetPhysics(throttle_rate=0))
    sim.reset(parked=True, brake=1)
    thrust = [sim.state.thrust[0, 0]]
    sim.controls.throttle = 1.1
    for _ in range(7):
        sim.step(120)
        thrust.append(sim.state.thrust[0, 0])
    assert 0.04 < thrust[0] / 56_400 < 0.1
    assert thrust[1] < 0.5 * 56_400 < thrust[2] < thrust[3] < 56_400 < 0.97 * 88_960 < thrust[7]


def test_drag_rises_through_mach_one_and_with_the_airbrake():
    sim = simulation("jet", count=3)
    sim.reset(altitude=20, airspeed=[240, 380, 240], trim=False, airbrake=[0, 0, 1])
    drag_area = (sim.state.thrust[:, 0] - sim.state.force_body[:, 0]) / (0.5 * 1.2227 * sim.instruments.airspeed**2)
    assert 1.8 < drag_area[1] / drag_area[0] < 3
    assert drag_area[2] - drag_area[0] == pytest.approx(1.3, rel=0.01)


@pytest.mark.parametrize("physics", ["prop", "jet"])
def test_a_slender_delta_gets_polhamuss_vortex_lift_under_either_control_law(physics):
    delta = glider(surface([((0, 0, 0), 4.0), ((3.99, 1.0, 0), 0.01)], drag=0.0))
    probe, alpha = ForceEvaluator(compile_model(delta, physics), hingeline.World()), np.radians(20)
    lift = stability.coefficients(probe, Batch(probe.compiled, 1), 0.0, 30.0, np.array([[alpha, 0, 0, 0, 0]]))[0, 2]
    wanted = 1.3 * np.sin(alpha) * np.cos(alpha) ** 2 + np.pi * np.sin(alpha) ** 2 * np.cos(alpha)  # aspect ratio 1
    assert lift == pytest.approx(wanted, rel=0.12)


@pytest.mark.parametrize("name", ["jet", "delta"])
@pytest.mark.parametrize(("push_first", "roll"), [(False, 0), (True, 0), (False, 1)])
def test_full_back_stick_reaches_the_limits_and_barely_overshoots(name, push_first, roll):
    speed, altitude = (grid.ravel() for grid in np.meshgrid([110, 150, 200, 250, 300, 350, 400], [1500, 5000, 9000]))
    sim = simulation(name, count=len(speed))
    sim.reset(altitude=altitude, airspeed=speed)
    sim.controls.throttle, sim.controls.pitch = 1.1, -1 if push_first else 0
    least, _, _ = extremes(sim, 2)
    sim.controls.pitch, sim.controls.roll = 1, roll
    _, most, alpha = extremes(sim, 6)
    assert least.min() > -3.1
    assert 8.75 < most.max() < 9.3
    assert np.radians(24) < alpha.max() < np.radians(25.6)


def test_each_assistance_switches_off():
    def pulled(**switches):
        sim = simulation("jet", physics=JetPhysics(**switches))
        sim.reset(altitude=50, airspeed=502 * FOOT)
        roots = np.linalg.eigvals(sim.linearise().A[:8, :8])
        sim.reset(altitude=3000, airspeed=300)
        sim.controls.pitch = 1
        return extremes(sim, 2)[1][0], roots

    most, roots = pulled()
    assert roots.real.max() < 0.02
    assert most < 9.3 < pulled(limiter=False)[0] < pulled(limiter=False, stiffening=False)[0]
    assert pulled(dampers=False)[1].real.sum() > roots.real.sum() + 3
    # An F-16 at this balance has next to no stiffness in pitch, and so no short-period oscillation of its own.
    assert (pulled(dampers=False)[1].imag > 1).sum() == 2
    assert (pulled(dampers=False, augmentation=False)[1].imag > 1).sum() == 1


def test_it_buffets_near_the_stall_and_not_in_the_cruise():
    sim = simulation("jet", count=2)
    sim.reset(altitude=500, airspeed=[65, 200])
    least, most, _ = extremes(sim, 1)
    assert 2 * 0.15 > (most - least)[0] > 0.05 > 1e-3 > (most - least)[1]


def test_the_deltas_nozzles_turn_it_with_no_air_at_all():
    sim = simulation("delta", count=3)
    sim.reset(airspeed=0, trim=False, throttle=1)
    sim.controls.pitch, sim.controls.yaw = [0, 1, 0], [0, 0, 1]
    sim.step(60)
    plain, pulled, kicked = sim.state.rates_body
    assert (pulled - plain)[1] > 0.05
    assert (kicked - plain)[2] > 0.05


@pytest.mark.parametrize("name", ["jet", "delta"])
def test_it_takes_off_raises_its_gear_and_holds_a_course(name):
    sim = simulation(name)
    sim.reset(parked=True)
    hingeline.Autopilot(sim, altitude=1000, heading=1.0).fly(120)
    now = sim.instruments
    assert (now.altitude[0], now.heading[0]) == pytest.approx((1000, 1), rel=0.01)
    assert (sim.state.health[0], sim.state.gear_extension[0]) == (1, 0)


@pytest.mark.parametrize("name", ["jet", "delta"])
def test_no_mix_of_full_controls_overshoots_further_or_departs(name):
    starts = product([-1, 0, 1], [0, 1], [-1, 0, 1], [110, 200, 300, 420], [5000, 9000])
    *controls, speed, altitude = np.array(list(starts)).T
    sim, random = simulation(name, count=len(speed)), np.random.default_rng(0)
    sim.reset(altitude=altitude, airspeed=speed)
    sim.controls.throttle = 1.1
    for seconds in (4, 1, 1, 1, 1):
        sim.controls.pitch, sim.controls.roll, sim.controls.yaw = controls
        least, most, alpha = extremes(sim, seconds)
        assert -3.6 < least.min() < most.max() < 9.3
        assert alpha.max() < np.radians(25.6)
        assert np.abs(sim.state.rates_body[:, 0]).max() < 4.5
        controls = random.integers(-1, 2, (3, sim.count))


def test_a_jammed_gear_or_airbrake_is_jammed_for_the_physics_too():
    sim = simulation("jet", count=2)
    sim.reset(airspeed=150)
    for part in sim.aircraft.parts:
        if part.kind in ("gear", "airbrake"):
            sim.jam(part.name, mask=[1])
    sim.controls.gear = sim.controls.airbrake = 1
    sim.step(600)
    assert sim.state.gear_extension.tolist() == sim.state.airbrake_extension.tolist() == [1, 0]
    assert sim.instruments.airspeed[0] < 145 < 149.9 < sim.instruments.airspeed[1]


def test_the_gear_stays_down_under_the_aircrafts_weight():
    sim = simulation("jet")
    sim.reset(parked=True)
    sim.controls.gear = 0
    sim.step(600)
    assert (sim.state.gear_extension[0], sim.state.health[0]) == (1, 1)


def test_a_failed_trim_names_the_limiter():
    found = simulation("jet", count=2).reset(altitude=9000, airspeed=[380, 80], turn_rate=[0.3, 0])
    assert found.reasons == (
        "lift: the turn needs 11.7 g, and the limiter allows 9",
        "lift: the angle of attack is at the limiter's",
    )


class NoPanelLoads(hingeline.JetPhysics):
    def add_panel_loads(self, craft):
        pass


def test_the_nozzles_still_vector_when_the_panels_loads_are_replaced():
    sim = simulation("delta", count=2, physics=NoPanelLoads)
    sim.reset(airspeed=0, trim=False, throttle=1)
    sim.controls.pitch = [0, 1]
    sim.step(60)
    assert sim.state.rates_body[1, 1] - sim.state.rates_body[0, 1] > 0.05


@pytest.mark.parametrize("wind", [3, 15])
def test_parked_in_a_gusty_wind_its_slats_and_tail_stay_still(wind):
    sim = simulation("jet", count=8, world=hingeline.World(wind_ned=(wind, 0, 0), gustiness=0.3, turbulence=0.5))
    sim.reset(parked=True, heading=np.arange(8) * np.pi / 4)
    kinds, values = np.array([part.kind for part in sim.aircraft.parts]), []
    for _ in range(100):
        sim.step(12)
        values.append(sim.state.part_values.copy())
    sweep = np.degrees(np.ptp(values, axis=0))
    assert sweep[:, kinds == "le_flap"].max() == 0
    assert sweep[:, kinds == "stabilator"].max() < 1


def trainer_with_a_jet(thrust_n=4000, forward_m=0.0):
    trainer = builtin("trainer").description
    aft, right, up = trainer.mass.centre_m
    mass = replace(trainer.mass, centre_m=(aft - forward_m, right, up))
    engine = replace(builtin("jet").description.engines[0], position_m=(2.5, 0, up), reheat_thrust_n=None)
    return assemble(replace(trainer, mass=mass, engines=(replace(engine, thrust_n=thrust_n),)))


def test_the_gearing_leaves_a_transport_over_half_its_speed_stability_and_a_fighter_less():
    def phugoid_stiffness(thrust_n, stiffening):
        physics = JetPhysics(stiffening=stiffening, limiter=False, max_load=2.5, min_load=-1)
        sim = hingeline.Simulation(trainer_with_a_jet(thrust_n, 0.15), physics=physics)
        sim.reset(altitude=500, airspeed=70)
        slow, slower = stability.roots(sim.linearise(), "u", "w", "q", "pitch")[:2]
        return (slow * slower).real

    transport, fighter = (phugoid_stiffness(n, True) / phugoid_stiffness(n, False) for n in (4000, 8000))
    assert fighter < 0.5 < transport < 1


def test_a_jet_built_like_a_transport_is_limited_to_a_transports_loads():
    sim = hingeline.Simulation(trainer_with_a_jet(), 2)
    sim.reset(altitude=2000, airspeed=75)
    sim.controls.pitch = [1, -1]
    least, most, _ = extremes(sim, 3)
    assert (sim.physics.min_load, sim.physics.max_load) == (-1, 2.5)
    assert most[0] == pytest.approx(2.5, abs=0.1)
    assert -1 < least[1] < 0


def test_augmentation_aims_at_a_static_margin_of_eight_percent_and_gives_seven():
    def static_margin(augmentation):
        physics = JetPhysics(augmentation=augmentation, dampers=False, limiter=False, stiffening=False)
        sim = simulation("jet", physics=physics)
        sim.reset(altitude=1000, airspeed=200)
        model, airframe = sim.linearise(), core_of(sim).airframe
        w, q = 2, 4
        lag = 0.5 * sim.instruments.air_density[0] * airframe.derivatives.lag_moment  # A[q, w] has M_wdot Z_w in it
        return (airframe.inertia.y.y * model.A[q, w] / model.A[w, w] - lag) / (airframe.mass * airframe.chord)

    assert static_margin(augmentation=False) < 0.01
    assert static_margin(augmentation=True) == pytest.approx(0.07, abs=0.005)
