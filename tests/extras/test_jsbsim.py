"""Real JSBSim flies the exports."""

import math
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import jsbsim
import numpy as np
import pytest

import hingeline
from hingeline.aircraft.coefficients import body_coefficients
from hingeline.analysis import performance, stability
from hingeline.analysis.report import evaluator_for, trim_cruise
from hingeline.dynamics.models.choose import fitted_physics
from hingeline.export.jsbsim.root import write_jsbsim_root
from hingeline.simulation.compiling import coefficient_model
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.linear import STATES, LinearModel, linearise

FOOT, ALTITUDE = 0.3048, 300.0
FULL_TRIM = 1
# Each state's initial condition, rate of change, and the step in it.
MOTIONS = {
    "u": ("ic/u-fps", "accelerations/udot-ft_sec2", 0.2),
    "v": ("ic/v-fps", "accelerations/vdot-ft_sec2", 0.05),
    "w": ("ic/w-fps", "accelerations/wdot-ft_sec2", 0.05),
    "p": ("ic/p-rad_sec", "accelerations/pdot-rad_sec2", 1e-3),
    "q": ("ic/q-rad_sec", "accelerations/qdot-rad_sec2", 1e-3),
    "r": ("ic/r-rad_sec", "accelerations/rdot-rad_sec2", 1e-3),
    "bank": ("ic/phi-rad", "velocities/phidot-rad_sec", 1e-3),
    "pitch": ("ic/theta-rad", "velocities/thetadot-rad_sec", 1e-3),
}


class Export(NamedTuple):
    aircraft: hingeline.Aircraft
    folder: Path
    ours: ForceEvaluator

    @property
    def airframe(self):
        return self.ours.compiled.airframe

    def started(self, start, airspeed=None):
        jsbsim.FGJSBBase().debug_lvl = 0
        fdm = jsbsim.FGFDMExec(str(self.folder))
        [aircraft] = (self.folder / "aircraft").iterdir()
        assert fdm.load_model(aircraft.name)
        assert fdm.load_ic(f"reset-{start}", True)
        fdm["ic/lat-geod-deg"] = 45.0  # where its gravity is standard
        if airspeed:
            fdm["ic/vt-fps"] = airspeed / FOOT
            fdm["gear/gear-cmd-norm"] = not self.airframe.gear_retracts
        assert fdm.run_ic()
        return fdm

    def trimmed(self, airspeed, has_control_law=True):
        fdm = self.started("cruise", airspeed)
        fdm["fcs/control-law-on"] = has_control_law
        fdm.do_trim(FULL_TRIM)
        return fdm


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    @cache
    def export(source):
        aircraft, folder = hingeline.load(source), tmp_path_factory.mktemp("root")
        write_jsbsim_root(aircraft, fitted_physics(aircraft, None)[0], folder, [], False)
        return Export(aircraft, folder, evaluator_for(aircraft))

    return export


@pytest.fixture
def export(request, exported):
    is_shared = "/" in request.param
    return exported(request.getfixturevalue("shared") / "models" / request.param if is_shared else request.param)


AIRLINER = "fam_a319/A319.glb"
each_aircraft = pytest.mark.parametrize("export", ["trainer", "wing", AIRLINER], indirect=True)


def linear_model(fdm):
    """By central differences, with the engines settled, as ours is."""
    now = {"u": "u-fps", "v": "v-fps", "w": "w-fps", "p": "p-rad_sec", "q": "q-rad_sec", "r": "r-rad_sec"}
    trim = {name: fdm[f"velocities/{each}"] for name, each in now.items()}
    trim = {"bank": fdm["attitude/phi-rad"], "pitch": fdm["attitude/theta-rad"]} | trim

    def rates(state):
        for name, value in state.items():
            fdm[MOTIONS[name][0]] = value
        for _ in range(2):
            fdm.run_ic()
            fdm.get_propulsion().get_steady_state()
        fdm.suspend_integration()
        for _ in range(6):  # alphadot is from the frame before
            fdm.run()
        fdm.resume_integration()
        return np.array([fdm[rate] for _, rate, _ in MOTIONS.values()])

    slopes = np.zeros((len(STATES), len(STATES)))
    for column, (name, (*_, step)) in enumerate(MOTIONS.items()):
        ahead, behind = (rates(trim | {name: trim[name] + change}) for change in (step, -step))
        slopes[: len(MOTIONS), column] = (ahead - behind) / (2 * step)
    return LinearModel(slopes, *[np.zeros(0)] * 3)


@each_aircraft
def test_it_trims_at_our_angle_of_attack_and_stays_trimmed(export):
    for share in (0.85, 1.0):
        ours, _ = trim_cruise(export.ours, ALTITUDE, share * export.airframe.cruise_speed)
        fdm = export.trimmed(ours.airspeed_m_s)
        assert fdm["aero/alpha-deg"] == pytest.approx(ours.alpha_deg, abs=0.3)
        assert fdm["fcs/throttle-cmd-norm"] * export.airframe.max_throttle == pytest.approx(ours.throttle, abs=0.03)
    bank = fdm["attitude/phi-deg"]
    for _ in range(600):
        fdm.run()
    assert fdm["position/h-sl-meters"] == pytest.approx(ALTITUDE, abs=0.5)
    assert fdm["attitude/phi-deg"] == pytest.approx(bank, abs=0.5)


@each_aircraft
def test_its_top_speed_is_ours(export):
    top_speed = performance.top_speed(export.ours, ALTITUDE)
    export.trimmed(0.95 * top_speed)
    with pytest.raises(jsbsim.TrimFailureError):
        export.trimmed(1.05 * top_speed)


@each_aircraft
def test_its_modes_are_ours(export):
    """Of the bare airframe, against the aircraft's usual aerodynamics."""
    physics = export.ours.compiled.physics
    laws = {law: False for law in ("augmentation", "stiffening", "dampers", "limiter") if hasattr(physics, law)}
    assert_same_modes(export, replace(physics, **laws), has_control_law=False)


@pytest.mark.parametrize("export", [AIRLINER], indirect=True)
def test_the_control_law_changes_the_modes_as_ours_does(export):
    """Against the tables, which are what is exported."""
    assert_same_modes(export, "tables", has_control_law=True)


def assert_same_modes(export, physics, has_control_law):
    evaluator = evaluator_for(export.aircraft, physics)
    condition, flying = trim_cruise(evaluator, ALTITUDE, None)
    ours = stability.modes(linearise(evaluator, flying, 0))
    theirs = stability.modes(linear_model(export.trimmed(condition.airspeed_m_s, has_control_law)))
    for name in ("short_period", "phugoid", "dutch_roll"):
        own, found = getattr(ours, name), getattr(theirs, name)
        assert found.frequency_rad_s == pytest.approx(own.frequency_rad_s, rel=0.1), name
        assert found.damping == pytest.approx(own.damping, rel=0.1), name
    assert theirs.roll.time_constant_s == pytest.approx(ours.roll.time_constant_s, rel=0.1)
    assert 1 / theirs.spiral.time_constant_s == pytest.approx(1 / ours.spiral.time_constant_s, abs=0.01)


@pytest.mark.parametrize("export", ["trainer", AIRLINER], indirect=True)
def test_it_stands_still_and_then_takes_off_down_the_runway(export):
    fdm, airframe = export.started("ground"), export.airframe
    fdm["fcs/flap-cmd-norm"] = airframe.takeoff_flaps
    fdm["fcs/left-brake-cmd-norm"] = fdm["fcs/right-brake-cmd-norm"] = 1
    for _ in range(360):
        fdm.run()
    assert fdm["gear/wow"]
    assert fdm["velocities/vg-fps"] < 0.05
    fdm["fcs/left-brake-cmd-norm"] = fdm["fcs/right-brake-cmd-norm"] = 0
    for engine in airframe.engines:
        fdm[f"fcs/throttle-cmd-norm[{engine.number}]"] = 1
    while fdm["position/h-agl-ft"] < 100:
        assert fdm.get_sim_time() < 90
        heading = math.remainder(fdm["attitude/psi-rad"], math.tau)
        assert abs(heading) < 0.15
        fdm["fcs/rudder-cmd-norm"] = 5 * heading + 2 * fdm["velocities/r-rad_sec"]
        fdm["fcs/aileron-cmd-norm"] = -2 * fdm["attitude/phi-rad"]
        if fdm["velocities/vt-fps"] * FOOT > 1.15 * airframe.stall_speed:
            fdm["fcs/elevator-cmd-norm"] = 4 * (fdm["attitude/theta-rad"] - 0.17) + 2 * fdm["velocities/q-rad_sec"]
        fdm.run()


@pytest.mark.parametrize("export", ["trainer"], indirect=True)
@pytest.mark.parametrize(
    ("control", "rate", "sign", "position"),
    [("elevator", "q", -1, "elevator"), ("aileron", "p", 1, "left-aileron"), ("rudder", "r", -1, "rudder")],
)
def test_the_commands_have_jsbsims_usual_signs(export, control, rate, sign, position):
    fdm = export.trimmed(50.0)
    before = fdm[f"fcs/{position}-pos-rad"]
    fdm[f"fcs/{control}-cmd-norm"] += 0.3
    for _ in range(30):
        fdm.run()
    assert sign * fdm[f"velocities/{rate}-rad_sec"] > 0.02
    assert fdm[f"fcs/{position}-pos-rad"] > before + 0.03


TWIN = """
name = "Twin"
mass = { mass_kg = 2500, fuel_kg = 300, centre_m = [0, 0, 0], inertia_kg_m2 = [9000, 6000, 14000] }

[[engines]]
name = "engine"
kind = "prop"
motor = "turboprop"
position_m = [0, 2, 0]
mirrored = true
diameter_m = 2.1
power_kw = 300

[aerodynamics]
area_m2 = 20
span_m = 12
chord_m = 1.7
moment_centre_m = [0.1, 0, 0.05]
derivatives = { CL0 = 0.3, CL_alpha = 4.8, CD0 = 0.03, CD_CL2 = 0.05, Cm_alpha = -0.7, Cm_q = -12, Cm_elevator = -1.1, \
CY_beta = -0.6, Cl_beta = -0.08, Cl_p = -0.45, Cl_aileron = 0.14, Cn_beta = 0.08, Cn_r = -0.13, Cn_rudder = -0.08 }

[[aerodynamics.terms]]
coefficient = "Cn"
over = ["mach", "beta_deg", "alpha_deg"]
breakpoints = { mach = [0, 0.5], beta_deg = [-20, 20], alpha_deg = [0, 30] }
values = [[[0, -0.03], [-0.01, -0.07]], [[-0.02, 0.05], [-0.04, 0.1]]]
times = ["p"]
"""


@pytest.fixture(scope="module")
def twin(exported, tmp_path_factory):
    (path := tmp_path_factory.mktemp("twin") / "twin.toml").write_text(TWIN, encoding="utf-8")
    return exported(path)


def test_a_turboprop_trims_at_its_governed_rpm_and_burns_our_fuel(twin):
    ours, flying = trim_cruise(twin.ours, ALTITUDE, 90.0)
    fdm = twin.trimmed(90.0)
    for _ in range(120):
        fdm.run()
    assert fdm["inertia/weight-lbs"] * 0.45359 == pytest.approx(2500, abs=0.5)
    assert fdm["fcs/throttle-cmd-norm[1]"] == pytest.approx(ours.throttle, abs=0.03)
    assert fdm["propulsion/engine[1]/propeller-rpm"] == pytest.approx(flying.state.rpm[0, 1], rel=0.01)
    assert 2 * 0.45359 * fdm["propulsion/engine/fuel-flow-rate-pps"] == pytest.approx(
        flying.state.fuel_flow[0], rel=0.25
    )


@pytest.mark.parametrize("name", ["trainer", "twin"])
def test_its_aerodynamics_are_the_tables_at_any_angle(request, exported, name):
    export = request.getfixturevalue(name) if name == "twin" else exported(name)
    model, fdm, random = coefficient_model(export.aircraft), export.started("cruise"), np.random.default_rng(0)
    fdm["ic/h-sl-ft"] = 5000
    for _ in range(40):
        velocity, rates = random.normal([80, 0, 30], [60, 30, 60]), random.normal(0, 0.5, 3)
        for (condition, *_), value in zip(MOTIONS.values(), [*velocity, *rates], strict=False):
            fdm[condition] = value
        for control in ("elevator", "aileron", "rudder", "flap"):
            fdm[f"fcs/{control}-cmd-norm"] = random.uniform(-1, 1)
        fdm.set_trim_status(True)  # so that the servos move at once
        fdm.run_ic()
        alpha, speed, (_, span, chord) = fdm["aero/alpha-rad"], fdm["velocities/vt-fps"] * FOOT, model.sizes
        lengths, per_speed, (p, q, r) = np.array([span, chord, span]), 1 / max(speed, model.min_airspeed), rates
        if model.axes == "stability":
            p, r = p * math.cos(alpha) + r * math.sin(alpha), r * math.cos(alpha) - p * math.sin(alpha)
        given = dict(zip("pqr", np.array([p, q, r]) * lengths * per_speed / 2, strict=True))
        given |= {
            "alpha": alpha,
            "beta": fdm["aero/beta-rad"],
            "per_airspeed": per_speed,
            "mach": fdm["velocities/mach"],
        }
        given |= {each: fdm[f"aero/variable/{each}"] for each in model.variables & {"alphadot", "slipstream"}}
        given |= {each: fdm[f"fcs/deflection/{each}"] for each in model.variables & set(model.deflections)}
        force = [fdm[f"forces/fb{axis}-aero-lbs"] for axis in "xyz"]
        moment = [fdm[f"moments/{axis}-aero-lbsft"] for axis in "lmn"] / (lengths / FOOT)
        found = np.append(force, moment) / fdm["aero/qbar-area"]
        assert found == pytest.approx(body_coefficients(model, given)[0], abs=1e-4)
