import math
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import hingeline
from hingeline.aircraft.coefficients import BODY_COEFFICIENTS, body_coefficients, tabulated
from hingeline.analysis.performance import takeoff_failure
from hingeline.analysis.report import evaluator_for, report
from hingeline.dynamics.airframe.table_figures import own_model
from hingeline.dynamics.airframe.tables import with_tables
from hingeline.dynamics.models.choose import fitted_physics
from hingeline.physics.tables import flow_angles
from hingeline.physics.vectors import Vec3
from hingeline.simulation.wind_tunnel import WindTunnel
from tests.support.coefficients import TOURER, described, loaded, undrawn

MANUAL = Path(__file__).parents[2] / "docs/tables.md"


def test_the_flow_angles_are_those_of_their_definitions_in_every_direction():
    u, v, w = np.random.default_rng(0).normal(size=(3, 5000)) * [[1], [0.3], [0.3]]
    speed = np.sqrt(u * u + v * v + w * w)
    alpha, beta = flow_angles(Vec3(u, v, w), 1 / speed)
    assert alpha == pytest.approx(np.arctan2(w, u), abs=1e-8)
    assert beta == pytest.approx(np.arcsin(v / speed), abs=1e-8)


@pytest.mark.parametrize(
    ("axes", "in_grids"), [("body", False), ("stability", False), pytest.param("body", True, marks=pytest.mark.slow)]
)
def test_the_step_gives_what_plain_interpolation_does_for_random_sparse_tables(axes, in_grids):
    random, aircraft = np.random.default_rng(1), undrawn()
    airframe = fitted_physics(aircraft, None)[1]
    names, terms = ["alpha", "beta", "abs_beta", "mach", "elevator", "height", "CL"], []
    for _ in range(40):
        coefficient = str(random.choice(["CL", "CD", *BODY_COEFFICIENTS[3:], "CY"]))
        usable = names[: -1 if coefficient == "CL" else None]
        over = random.choice(usable, random.integers(4), replace=False).tolist()
        points = {name: np.sort(random.uniform(-0.6, 0.6, random.integers(2, 14))) for name in over}
        table = random.normal(size=[len(x) for x in points.values()]) * (random.random() < 0.9)
        if over:
            table[random.integers(3) : random.integers(3, 9)] = 0.0
        times = random.choice([*usable[:5], "q", "alphadot", "sign_beta", "rudder"], random.integers(5)).tolist()
        terms.append(tabulated(coefficient, times, points, table))
    model = replace(own_model(aircraft, airframe), terms=tuple(terms), axes=axes, moment_centre_body=(0.3, 0.1, -0.2))
    tunnel = WindTunnel(aircraft, with_tables(airframe, aircraft, model, True, lambda _: in_grids), model.deflections)
    asked = {name: random.uniform(-0.7, 0.7, 300) for name in ("alpha", "beta", "elevator", "rudder", "q", "height")}
    asked |= {"airspeed": random.uniform(20, 250, 300), "alphadot": random.uniform(-0.1, 0.1, 300)}
    found = tunnel.measure(asked)
    assert found.coefficients == pytest.approx(body_coefficients(model, found.variables), abs=2e-5, rel=2e-5)
    alone = tunnel.measure({name: values[7:8] for name, values in asked.items()})
    assert (alone.coefficients[0] == found.coefficients[7]).all()


def test_the_report_gives_back_the_derivatives_that_were_typed_with_the_sticks_usual_senses():
    found = report(undrawn(), airspeed=50.0)
    typed = described(TOURER).aerodynamics.derivatives
    other_sense = {"CY_dr", "Cn_dr", "Cl_da"}
    wanted = {name: -x if name in other_sense else x for name, x in typed.items() if name in found.derivatives}
    assert len(wanted) == 17
    assert {name: found.derivatives[name] for name in wanted} == pytest.approx(wanted, rel=1e-3)
    assert (found.flight_model, found.unstable_axes) == ("tables", ())


def test_the_manuals_example_trims():
    derivatives, tables, _ = re.findall(r"```toml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    assert not hingeline.Simulation(undrawn(derivatives + tables)).state.trim_failed[0]


def test_coefficients_that_are_unstable_are_flown_with_augmentation():
    sim = hingeline.Simulation(undrawn(TOURER.replace("-0.683", "0.15")))
    sim.controls.pitch = 0.2
    sim.step(60)
    sim.controls.pitch = 0.0
    sim.step(1200)
    assert abs(sim.state.rates_body[0, 1]) < 0.05
    assert abs(sim.instruments.alpha[0]) < math.radians(8)


@pytest.mark.slow
def test_a_file_with_no_geometry_is_drawn_with_controls_takes_off_and_follows_the_autopilot(tmp_path):
    aircraft = loaded(tmp_path)
    assert "no geometry" in aircraft.notes[0]
    assert {"aileron", "elevator", "rudder", "propeller"} <= {part.kind for part in aircraft.parts if part.nodes}
    assert takeoff_failure(evaluator_for(aircraft)) is None
    sim = hingeline.Simulation(aircraft)
    hingeline.Autopilot(sim, altitude=1100, heading=1.5, airspeed=50).fly(90)
    assert [sim.instruments.altitude[0], sim.instruments.heading[0]] == pytest.approx([1100, 1.5], rel=0.01)
    assert (pickle.loads(pickle.dumps(sim)).state.position_ned == sim.state.position_ned).all()


@pytest.mark.slow
def test_a_variant_flies_on_tables_unless_it_needs_panels():
    class Draggy(hingeline.PropPhysics):
        def fuselage_drag_area(self, craft):
            return super().fuselage_drag_area(craft) + 0.5

    class Gusty(hingeline.PropPhysics):
        def surface_air_velocity(self, craft, panel):
            return craft.air.velocity_body

    plain, draggy = (report(undrawn(), airspeed=45.0, physics=model()) for model in (hingeline.PropPhysics, Draggy))
    assert draggy.derivatives["CD"] - plain.derivatives["CD"] == pytest.approx(0.5 / 17.1, rel=0.02)
    with pytest.raises(hingeline.HingelineError, match="tables have no panels"):
        hingeline.Simulation(undrawn(), physics=Gusty)
