"""The propeller's law, as the step uses it, against wind-tunnel tests and real aircraft."""

import json

import numpy as np
import pytest

from hingeline.aircraft.blade_element import _RADII, Blades
from hingeline.aircraft.engines import Battery
from hingeline.aircraft.propeller_sizing import size_propeller
from hingeline.physics.propeller import RADIANS_A_SECOND, absorbed_torque, governed_thrust
from tests.support.engines import flown_coefficients, law_of, on_stand, powered, propeller
from tests.support.reference import figures

NACA, X8, REAL = (figures("propellers")[name] for name in ("naca_640", "x8", "fixed_pitch"))
INCH = 0.0254


def rows(*columns):
    return tuple(map(tuple, np.transpose(columns).tolist()))


def measured_propellers(shared):
    """Each one's engine, and its J, CT and CP at its highest rpm."""
    for found in json.loads((shared / "reference/propellers.json").read_bytes())["uiuc"]["propellers"].values():
        rpm, static = found["derived_at_top_rpm"]["rpm"], found["static"] | {"J": [0.0]}
        runs = [run for run in found["runs"] if run["rpm"] > 0.96 * rpm]
        table = [np.concatenate([static[key][-1:], *(run[key] for run in runs)]) for key in ("J", "CT", "CP")]
        keys = {"diameter_m": found["diameter_in"] * INCH, "max_rpm": rpm, "power_kw": 0.1}
        yield keys, rows(*(found["blade"][key] for key in ("r_R", "c_R", "beta_deg"))), table


def rms_errors(engine, table):
    ours = flown_coefficients(engine, table[0])
    return [np.sqrt(np.mean((found - theirs) ** 2)) / theirs[0] for found, theirs in zip(ours, table[1:], strict=True)]


def test_from_their_blades_six_measured_propellers_are_within_twelve_percent(shared):
    errors = [rms_errors(propeller(blade=blade, **keys), table) for keys, blade, table in measured_propellers(shared)]
    print(np.round(errors, 3))
    assert len(errors) == 6
    assert np.max(errors) < 0.12


def test_the_law_follows_their_own_tables_within_two_percent(shared):
    errors = [
        rms_errors(propeller(coefficients=rows(*table), **keys), table)
        for keys, _, table in measured_propellers(shared)
    ]
    print(np.round(errors, 3))
    assert np.max(errors) < 0.02


def naca_propeller(degrees, **keys):
    """Twisted for a middling pitch, and turned in its hub."""
    blades = Blades.usual(2, NACA["activity_factor"]).set_to(0.9).set_to(0.75 * np.pi * np.tan(np.radians(degrees)))
    blade = rows(_RADII, blades.chords, np.degrees(blades.angles))
    return propeller(diameter_m=NACA["diameter_m"], max_rpm=NACA["rpm"], blade=blade, **keys)


def test_peak_efficiency_is_within_six_hundredths_of_naca_640():
    advance_ratios, peaks = np.linspace(0.0, 2.6, 261), []
    for degrees in NACA["blade_angle_deg"]:
        ct, cp = flown_coefficients(naca_propeller(degrees), advance_ratios)
        peaks.append((advance_ratios * ct / cp)[ct > 0].max())
    print(np.round(np.subtract(peaks, NACA["peak_efficiency"]), 3))
    assert peaks == pytest.approx(NACA["peak_efficiency"], abs=0.06)


def test_so_is_a_constant_speed_propellers_from_the_climb_to_the_cruise():
    governor, diameter = law_of(naca_propeller(20, constant_speed=True), 60.0).governor, NACA["diameter_m"]
    (advance_ratios, cp, efficiency), turning = np.transpose(NACA["j_cp_efficiency"]), NACA["rpm"] / 60 * diameter
    power, speed = cp * turning**3 * diameter**2, advance_ratios * turning
    thrust = governed_thrust(governor, diameter, power / (NACA["rpm"] * RADIANS_A_SECOND), speed, 1.0, 340.0)
    print(np.round(thrust * speed / power - efficiency, 3))
    assert thrust * speed / power == pytest.approx(efficiency, abs=0.06)


def test_the_estimates_give_real_aircrafts_pitch_static_rpm_and_rated_rpm():
    for (kw, rpm, inches, top_speed), pitch_in, static_rpm in zip(*list(REAL.values())[2:], strict=True):
        keys = {"power_kw": kw, "diameter_m": inches * INCH}
        engine = propeller(max_rpm=rpm, **keys)
        assert size_propeller(engine, 0, top_speed).blades.pitch_ratio * inches == pytest.approx(pitch_in, rel=0.1)
        absorbed = absorbed_torque(law_of(engine, top_speed), rpm, 0.0, 1.225)[0] * rpm * RADIANS_A_SECOND
        assert rpm * np.sqrt(1e3 * kw / absorbed) == pytest.approx(static_rpm, rel=0.04)
        assert size_propeller(propeller(max_rpm=None, **keys), 0, top_speed).rpm == pytest.approx(rpm, rel=0.1)


def test_the_x8s_motor_and_propeller_balance_where_its_own_equations_do():
    advance_ratios = np.linspace(0, 0.9, 19)
    ct, cq = (np.polyval(X8[f"{name}_polynomial"][::-1], advance_ratios) for name in ("ct", "cq"))
    engine = propeller(
        motor="electric",
        power_kw=None,
        max_rpm=None,
        diameter_m=X8["diameter_m"],
        coefficients=rows(advance_ratios, ct, 2 * np.pi * cq),
        kv_rpm_v=1 / (X8["back_emf_v_s"] * RADIANS_A_SECOND),
        resistance_ohm=X8["resistance_ohm"],
        no_load_current_a=0,
    )
    speed, *theirs = np.transpose(X8["speed_omega_thrust_current"])
    duty = X8["voltage_v"] / 16.8
    state = on_stand(powered(engine, battery=Battery(cells=4)), 4, airspeed=speed, throttle=duty).state
    ours = [state.rpm[:, 0] * RADIANS_A_SECOND, state.thrust[:, 0], state.current / duty]
    np.testing.assert_allclose(ours, theirs, rtol=0.015)
