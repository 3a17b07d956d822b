"""Aircraft that have coefficients of their own."""

import tomllib

import numpy as np

import hingeline
from hingeline.aircraft.aircraft import assemble
from hingeline.aircraft.file import description_from_tables
from hingeline.aircraft.placeholder import with_geometry
from hingeline.analysis import stability
from hingeline.analysis.report import trim_cruise
from hingeline.simulation.linear import linearise

# A light single, with the derivatives that textbooks give for the Navion (recalled). Its ailerons have NACA's sign.
TOURER = """
name = "Tourer"
mass = { mass_kg = 1247, centre_m = [0, 0, 0], inertia_kg_m2 = [1421, 4068, 4786] }
engines = [{ name = "engine", kind = "prop", position_m = [0, 0, 0], diameter_m = 2.1, power_kw = 150 }]

[aerodynamics]
area_m2 = 17.1
span_m = 10.18
chord_m = 1.74

[aerodynamics.derivatives]
CL0 = 0.41
CL_alpha = 4.44
CL_q = 3.8
CL_de = 0.355
CD0 = 0.037
CD_CL2 = 0.075
Cm_alpha = -0.683
Cm_alphadot = -4.36
Cm_q = -9.96
Cm_de = -0.923
CY_beta = -0.564
CY_dr = 0.157
Cl_beta = -0.074
Cl_p = -0.41
Cl_r = 0.107
Cl_da = -0.134
Cn_beta = 0.071
Cn_p = -0.0575
Cn_r = -0.125
Cn_dr = -0.072
"""


def described(text):
    return description_from_tables(tomllib.loads(text))


def undrawn(text=TOURER):
    """With no mesh, which is slow to make."""
    return assemble(with_geometry(described(text)))


def loaded(folder, text=TOURER):
    (folder / "own.toml").write_text(text, encoding="utf-8")
    return hingeline.load(folder / "own.toml")


def trim_and_modes(evaluator, altitude=0.0, airspeed=None):
    """Alpha and the parts' values in degrees; the three oscillations' frequencies and dampings; the two real roots."""
    condition, flying = trim_cruise(evaluator, altitude, airspeed)
    assert condition.trim_failure is None
    modes = stability.modes(linearise(evaluator, flying, 0))
    oscillations = [(x.frequency_rad_s, x.damping) for x in (modes.short_period, modes.phugoid, modes.dutch_roll)]
    roots = [-1 / x.time_constant_s for x in (modes.roll, modes.spiral)]
    return condition.alpha_deg, np.degrees(flying.state.part_values[0]), np.array(oscillations), roots
