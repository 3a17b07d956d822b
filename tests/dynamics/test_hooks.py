import math
import os
import pickle
import runpy
import subprocess
import sys
from pathlib import Path

import cloudpickle
import numpy as np
import pytest
from msgspec.structs import replace

import hingeline
from hingeline import HingelineError, KinematicPhysics
from hingeline.aircraft.aircraft import Fit, assemble
from hingeline.aircraft.description import Control, Wheel
from hingeline.aircraft.engines import Jet
from hingeline.hooks import Vec3, add_force
from hingeline.simulation.compiling import compile_model
from tests.support.kernels import define
from tests.support.toys import brick, builtin, part_index, simulation, surface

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


@pytest.mark.slow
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


def test_a_value_that_a_hook_would_misread_is_refused():
    class Tabled(KinematicPhysics):
        count: int = 2
        rows: tuple = ()
        scales = np.ones(2)

        def __post_init__(self):
            object.__setattr__(self, "scales", np.full(2, self.count))

        def flap_target_angle(self, craft):
            return self.scales[0]

    for given, words in (
        ({"count": 2.5}, "count is declared as an int"),
        ({"rows": ((1, 2), (3, 4))}, "rows must be a tuple of numbers"),
        ({}, "cannot read scales"),
    ):
        with pytest.raises(HingelineError, match=words):
            simulation(physics=Tabled(**given))


VARIANT = """
import math, numpy as np, hingeline
from hingeline.hooks import Vec3, add_force
SPEEDS, CLEAN, DIRTY = np.array([0.0, 40.0, 80.0]), np.array([1.0, 2.0, 4.0]), np.array([3.0, 5.0, 9.0])
def softened(x, sizes=SPEEDS):
    return math.tanh(x / sizes[1]) if x > 25 else -1.0

class Parent(hingeline.PropPhysics):
    def thrust_health_multiplier(self, craft):
        return 0.5 * super().thrust_health_multiplier(craft)

class Variant(Parent):
    gains = (1.0, 2.0, 3.0)
    STEPS = np.array([10.0, 20.0, 30.0, 40.0])
    states = dict.fromkeys(("share", "table", "step", "area", "power", "soft"), 0.0)
    def thrust_health_multiplier(self, craft):
        return super().thrust_health_multiplier(craft) * self.gains[-1]
    def stepped(self, speed):
        return self.STEPS[int(speed / 20)] + np.where(speed > 30, np.clip(speed, 0, 45), 0.0)
    def on_aero_step(self, craft, dt):
        super().on_aero_step(craft, dt)
        state, speed = craft.state, craft.air.speed
        state.share, state.step, state.soft = self.thrust_health_multiplier(craft), self.stepped(speed), softened(speed)
        state.table = np.interp(speed, SPEEDS, DIRTY if speed > 45 else CLEAN)
        state.area = state.power = 0.0
        for panel in craft.airframe.panels:
            if panel.is_wing and panel.position.y > 0:
                state.area += panel.area
        for engine in craft.airframe.engines:
            if craft.controls.ignition[engine.number] > 0.5:
                state.power += engine.power * self.gains[engine.number]

"""
FLIGHT = """
import hingeline, pickle, sys
sim = hingeline.Simulation(hingeline.load("trainer", fit=False), count=2, physics=Variant(gains=(2.0, 0.5)))
sim.reset(altitude=100, velocity_ned=[(22, 0, 0), (50, 0, 0)], trim=False)
sim.controls.ignition = [[1], [0]]
sim.step()
found = {name: getattr(sim.state, name).tolist() for name in Variant.states}
"""


@pytest.mark.parametrize("place", ["file", "cell", pytest.param("prompt", marks=pytest.mark.slow), "cloudpickle"])
def test_all_that_the_manual_allows_works_wherever_the_class_was_written(place, tmp_path):
    (file := tmp_path / "variant.py").write_text(VARIANT + FLIGHT, encoding="utf-8")
    if place in ("file", "cell"):
        found = (runpy.run_path(str(file)) if place == "file" else define(VARIANT + FLIGHT))["found"]
    else:
        unpickling = f"import pickle; Variant = pickle.loads({cloudpickle.dumps(define(VARIANT)['Variant'])!r})"
        typed = f"{VARIANT if place == 'prompt' else unpickling}{FLIGHT}print(pickle.dumps(found).hex())\n"
        done = subprocess.run([sys.executable, "-i"], input=typed, capture_output=True, text=True)
        assert "Error" not in done.stderr
        found = pickle.loads(bytes.fromhex(done.stdout))
    airframe = compile_model(hingeline.load("trainer", fit=False)).airframe
    assert found == {
        "share": [0.25, 0.25],
        "table": pytest.approx([1.55, 6.0]),
        "step": [20, 75],
        "soft": pytest.approx([-1, math.tanh(1.25)]),
        "area": pytest.approx([airframe.wing_area / 2] * 2, rel=1e-3),
        "power": [2 * airframe.engines[0].power, 0],
    }


def test_no_change_of_a_number_or_of_the_layout_compiles_anything(monkeypatch):
    variant, description = define(VARIANT)["Variant"], builtin("trainer").description
    for physics in ("prop", variant):
        simulation(physics=physics).step()
    monkeypatch.delattr("hingeline.compiler.kernel.building")
    monkeypatch.delattr("hingeline.compiler.kernel.entry_points")
    wing, *others = description.surfaces
    wider = replace(wing, sections=tuple(replace(one, chord_m=1.1 * one.chord_m) for one in wing.sections))
    descriptions = [
        replace(description, mass=replace(description.mass, mass_kg=900.0)),
        replace(description, surfaces=(wider, *others)),
        Fit(max_lift=1.1, drag=1.2, propeller_efficiency=0.9).applied_to(description),
        replace(description, engines=()),
        replace(builtin("delta").description, engines=description.engines),
    ]
    for physics in (hingeline.PropPhysics(stick_rate=0.0), variant(gains=(1.0,), parking_brake=False)):
        for changed in descriptions:
            sim = hingeline.Simulation(assemble(changed), physics=physics, world=hingeline.World(wind_ned=(3, 4, 0)))
            sim.step(12)
            assert sim.state.time == pytest.approx(0.1)


def test_a_hook_that_is_put_on_a_built_in_model_is_flown_and_then_no_longer(monkeypatch):
    def hurt(self, craft, dt):
        craft.state.health = 0.5

    assert simulation(physics="kinematic").state.health == 1
    with monkeypatch.context() as patch:
        patch.setattr(KinematicPhysics, "control_law", hurt)
        assert simulation(physics="kinematic").state.health == 0.5
    assert simulation(physics="kinematic").state.health == 1


def test_a_hook_that_names_an_engine_which_is_not_there_changes_nothing_else():
    class Stops(KinematicPhysics):
        states = {"seen": 0.0}  # noqa: RUF012

        def control_law(self, craft, dt):
            craft.state.spool[1] = 7.0
            craft.state.seen = craft.airframe.engines[1].max_rpm

    for aircraft in (brick(), builtin("trainer")):
        sim = hingeline.Simulation(aircraft, physics=Stops)
        assert np.isnan(sim.state.seen)
        assert not any(7.0 in getattr(sim.state, name) for name in ("spool", "rpm", "tyre_stretch_along"))


def test_the_largest_aircraft_that_the_limits_allow_flies():
    """Sixteen wings of 32 sections, 24 engines and 32 wheels, under a variant that visits every panel and engine."""
    spans = np.linspace(0.0, 8.0, 32).tolist()
    wings = [surface([((3.0 * n, span, 1.5 * (n % 4)), 1.0) for span in spans]) for n in range(16)]
    engine = Jet(name="", position_m=(20, 2, 2), diameter_m=0.5, thrust_n=1000, mirrored=True)
    wheel = Wheel(name="", contact_m=(0, 2, -2), radius_m=0.3, mirrored=True)
    largest = replace(
        brick(8000.0, (2e5, 1.5e6, 1.6e6)).description,
        surfaces=tuple(replace(wing, name=f"wing {n}") for n, wing in enumerate(wings)),
        engines=tuple(replace(engine, name=f"engine {n}") for n in range(12)),
        wheels=tuple(replace(wheel, name=f"wheel {n}", contact_m=(3.0 * n, 2, -2)) for n in range(16)),
    )
    aircraft = assemble(replace(largest, mass=replace(largest.mass, centre_m=(18, 0, 2))))
    sim = hingeline.Simulation(aircraft, count=2, physics=define(VARIANT)["Variant"](gains=(1.0,) * 24))
    sim.reset(altitude=1000, velocity_ned=(50, 0, 0), throttle=1, trim=False)
    sim.step(240)
    assert sim.state.area == pytest.approx([16 * 8.0] * 2)
    assert sim.state.position_ned[:, 0] == pytest.approx([100, 100], abs=5)
    assert (sim.state.velocity_ned[:, 2] < 0.9 * 2 * 9.8).all()  # the wings carry it, in part
    assert not sim.state.guard_trips.any()
