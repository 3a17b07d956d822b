import math
import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import hingeline
from hingeline import HingelineError, KinematicPhysics
from hingeline.aircraft.aircraft import assemble
from hingeline.aircraft.description import Control
from hingeline.hooks import Vec3, add_force
from tests.support.toys import brick, builtin, part_index, simulation

EXAMPLE = Path(__file__).parents[2] / "examples/rocket_boost.py"


def doubled(x):
    return 2 * x


class Everything(hingeline.ClassicPhysics):
    """Replaces all eight hooks, each so that its effect can be told from the rest. Some branch, and some do not."""

    area: float = 3.0
    thrust_by_spool: tuple[float, ...] = (0, 400, 1600)
    axes = ("tab", "smoke")
    states = {"distance": 7.0}  # noqa: RUF012

    def surface_deflection(self, craft, part, mixed):
        if part.axis == 0:
            return craft.controls.tab * part.mixing.high
        return mixed

    def surface_air_velocity(self, craft, panel):
        return Vec3(0.0, 0.0, 0.0)

    def flap_target_angle(self, craft):
        return math.radians(12) if craft.air.speed < 30 else 0

    def fuselage_drag_area(self, craft):
        return doubled(self.area) + math.sin(0 * craft.air.speed)

    def update_engine_spool(self, craft, engine, throttle, dt):
        hingeline.ClassicPhysics.update_engine_spool(self, craft, engine, 0.5 * throttle, dt)

    def thrust_magnitude(self, craft, engine):
        thrust = np.interp(craft.state.spool[engine.number], (0.0, 0.4, 1.0), self.thrust_by_spool)
        return thrust * self.thrust_health_multiplier(craft)

    def thrust_health_multiplier(self, craft):
        return craft.state.health**2

    def on_aero_step(self, craft, dt):
        craft.state.distance += craft.air.speed * dt
        add_force(craft, Vec3(0.0, 5.0, 0.0), Vec3(2.0, 0.0, 0.0))


def with_new_axes():
    description = builtin("trainer").description
    wing, *others = description.surfaces
    tab, vane = (
        Control(name=name, kind="other", axis=axis, limits_deg=(-10, 10))
        for name, axis in (("tab", "tab"), ("vane", "smoke"))
    )
    return assemble(replace(description, surfaces=(replace(wing, controls=(*wing.controls, tab, vane)), *others)))


@pytest.fixture
def variant():
    sim = hingeline.Simulation(with_new_axes(), count=2, physics=Everything(area=1.5))
    sim.reset(altitude=100, velocity_ned=[(20, 0, 0), (40, 0, 0)], throttle=1, health=0.5, trim=False)
    return sim


def test_each_force_hook_replaces_its_own_piece(variant):
    drag = variant.instruments.air_density / 2 * np.array([20, 40]) ** 2 * 3.0
    np.testing.assert_allclose(variant.state.force_body, np.array([600 * 0.25 - drag, [5, 5], [0, 0]]).T, atol=1e-6)
    np.testing.assert_allclose(variant.state.moment_body, [[0, 0, 10]] * 2, atol=1e-6)


def test_a_hook_may_branch_aircraft_by_aircraft(variant):
    assert np.degrees(variant.state.part_values[:, part_index(variant, "flap_left")]) == pytest.approx([12, 0])


def test_a_new_axis_drives_its_parts_only_if_a_hook_handles_it(variant):
    variant.controls.tab, variant.controls.smoke = [0.5, -1], 1
    variant.step(120)
    assert np.degrees(variant.state.part_values[:, part_index(variant, "tab_left")]) == pytest.approx([5, -10])
    assert not variant.state.part_values[:, part_index(variant, "vane_left")].any()


def test_a_variants_state_is_stepped_saved_and_reset(variant):
    saved = variant.snapshot()
    variant.step()
    assert variant.state.distance == pytest.approx([7 + 20 / 120, 7 + 40 / 120])
    variant.restore(saved)
    assert variant.state.distance.tolist() == [7, 7]
    variant.reset(distance=[1, 2], trim=False)
    assert variant.state.distance.tolist() == [1, 2]


def test_the_example_is_short_and_its_rocket_adds_its_thrust_until_the_fuel_is_gone():
    assert len(EXAMPLE.read_text(encoding="utf-8").splitlines()) < 40
    sim = simulation(count=2, physics=runpy.run_path(str(EXAMPLE))["RocketBoost"](boost_n=2500))
    sim.controls.rocket = [0, 1]
    sim.step()
    assert np.diff(sim.state.thrust[:, 0]) == pytest.approx(2500)
    sim.step(610)
    assert sim.state.fuel_s.tolist() == [5, 0]
    assert sim.state.thrust[1, 0] < sim.state.thrust[0, 0]


class Misspelt(KinematicPhysics):
    def flap_target_angle(self, craft):
        angle = 0.1
        return angle * craft.air.sped


class Allocates(KinematicPhysics):
    def flap_target_angle(self, craft):
        angle = 0.1
        return angle * len(open("flaps.txt").read())  # noqa: PLW1514, PTH123


class Forgets(KinematicPhysics):
    def flap_target_angle(self, craft):
        craft.state.health = 0.5


@pytest.mark.parametrize(
    ("model", "lines_in", "words"),
    [(Misspelt, 2, "there is no 'sped'"), (Allocates, 2, "'open'"), (Forgets, 0, "must return a float")],
)
def test_a_hook_that_cannot_compile_is_named_with_its_line(model, lines_in, words):
    with pytest.raises(HingelineError) as refusal:
        hingeline.Simulation(brick(), physics=model())
    message, line = str(refusal.value), model.flap_target_angle.__code__.co_firstlineno + lines_in
    assert f"test_hooks.py, line {line}: {model.__name__}.flap_target_angle" in message
    assert words in message
    assert "\n" not in message


def test_editing_a_hook_or_what_it_refers_to_never_runs_a_stale_kernel(tmp_path):
    script = """
import hingeline, os, settings
health = os.getpid()
class Variant(hingeline.KinematicPhysics):
    def control_law(self, craft, dt):
        craft.state.health = {}
print(hingeline.Simulation(hingeline.load("trainer", fit=False), physics=Variant).state.health[0])
"""

    def run(expression, setting):
        (tmp_path / "settings.py").write_text(f"VALUE = {setting}\ndef value(): return VALUE", encoding="utf-8")
        (tmp_path / "variant.py").write_text(script.format(expression), encoding="utf-8")
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
        before = set((tmp_path / "cache").rglob("*"))
        done = subprocess.run(
            [sys.executable, "-B", tmp_path / "variant.py"], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return float(done.stdout), set((tmp_path / "cache").rglob("*")) != before

    assert run("settings.value()", 0.5) == (0.5, True)
    assert run("settings.value()", 0.5) == (0.5, False)
    assert run("settings.value()", 0.25) == (0.25, True)
    assert run("settings.value() / 2", 0.25) == (0.125, True)


def test_a_name_that_is_taken_or_misspelt_is_refused():
    class Clashes(KinematicPhysics):
        axes = ("pitch",)

    class Uncalled(KinematicPhysics):
        def on_aero_step(self, craft, dt):
            pass

    with pytest.raises(HingelineError, match="on_aero_step would never run"):
        simulation(physics=Uncalled)

    class Misnamed(KinematicPhysics):
        def control_laws(self, craft, dt):
            pass

    with pytest.raises(HingelineError, match=r"Misnamed\.control_laws is no hook.*Did you mean 'control_law'"):
        simulation(physics=Misnamed)
    with pytest.raises(HingelineError, match="'pitch' cannot be added to the controls"):
        simulation(physics=Clashes)
