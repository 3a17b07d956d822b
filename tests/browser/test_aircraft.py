"""Propellers, flames, wrecks, the debug drawing, and many aircraft in one session."""

import math
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from hingeline.loading.load import load
from hingeline.scene.selection import Selection
from hingeline.server.pilot import Pilot
from hingeline.server.serve import serve_session
from hingeline.server.show import WatchSession
from hingeline.simulation.simulation import Simulation
from tests.support.browser import watched_page
from tests.support.browser_panel import put
from tests.support.browser_pilot import pilot_of
from tests.support.browser_scene import drawn_vertices, next_frame
from tests.support.browser_server import SteppedServer

SPIN = """rpm_shares => {
  const { airframe, pose } = hingeline.view.drawn, [propeller] = airframe.propellers;
  const sample = { ...pose.sample, instruments: { ...pose.sample.instruments, rpm_shares } };
  const turns = [0, 0.05].map(laterS => {
    airframe.show({ ...pose, timeS: pose.timeS + laterS, sample });
    return pose.attitude.clone().setFromRotationMatrix(propeller.meshes[0].parent.matrix);
  });
  const corners = propeller.meshes.reduce((sum, mesh) => sum + mesh.geometry.index.count, 0);
  return [turns[0].angleTo(turns[1]), propeller.disc.visible, corners];
}"""
TILTED = """(({ disc, meshes: [blades] }) => {
  const inBody = (object, ...point) => airframe.worldToLocal(object.localToWorld(disc.position.clone().set(...point)));
  const corners = blades.geometry.getAttribute("position");
  const points = Array.from({ length: corners.count }, (_, k) => [corners.getX(k), corners.getY(k), corners.getZ(k)]);
  const normal = inBody(disc, 0, 0, 1).sub(inBody(disc, 0, 0, 0)).normalize();
  return [normal.toArray(), points.map(point => inBody(blades, ...point).toArray())];
})(airframe.propellers.find(propeller => propeller.engineIndex === 1))"""
FLAMES = """airframe.flames.map(flame => flame.visible && [0, 1].map(
  along => airframe.worldToLocal(flame.localToWorld(camera.position.clone().set(0, along, 0))).toArray()))"""
ARROWS = """(arrows => Array.from({ length: arrows.count }, (_, k) => {
  const head = camera.matrix.clone();
  arrows.children[0].getMatrixAt(k, head);
  return camera.position.clone().set(0, 1, 0).applyMatrix4(head).toArray();
}))"""


def test_a_propeller_turns_at_its_rpm_and_blurs_when_fast(board):
    flown = board(pilot_of())
    idling = sum(next_frame(flown.page, "airframe.propellers[0].meshes.map(mesh => mesh.geometry.index.count)"))
    flown.stop_drawing()
    max_rpm = flown.server.pilot.visual.info.engines[0].max_rpm
    turn, is_blurred, whole = flown.page.evaluate(SPIN, [60 / max_rpm])
    assert (turn, is_blurred) == (pytest.approx(0.05 * math.tau), False)
    _, is_blurred, spinner = flown.page.evaluate(SPIN, [1])
    assert is_blurred
    assert 0 < spinner < whole
    assert idling == spinner


@pytest.mark.slow
def test_a_rotors_blades_and_disc_tilt_about_its_hub_with_its_servo(board):
    flown = board(pilot_of(Path(__file__).parents[1] / "samples" / "aircraft-v1-electric.toml"))
    pilot, axis = flown.server.pilot, np.array([math.cos(0.5), 0, -math.sin(0.5)])
    pilot.simulation.controls.engine_tilt[0, 1] = 0.5
    flown.tick(2)
    flown.wait_for_picture()
    normal, points = next_frame(flown.page, TILTED)
    from_hub = np.array(points) - pilot.visual.info.engines[1].position_body_m
    assert abs(axis @ normal) == pytest.approx(1)
    assert np.abs(from_hub @ axis).max() < 0.04
    assert np.linalg.norm(from_hub, axis=1).max() == pytest.approx(0.125, rel=0.05)


def test_reheat_burns_at_each_nozzle_and_turns_with_it_until_a_crash(board):
    flown = board(pilot_of("delta", "air"))
    page, pilot = flown.page, flown.server.pilot
    assert next_frame(page, FLAMES) == [False, False]

    def flames_after(seconds):
        pilot.simulation.step(round(120 * seconds))
        flown.tick(1 / 120)
        flown.wait_for_picture()
        return next_frame(page, FLAMES)

    for side in ("left", "right"):
        pilot.simulation.command(f"nozzle_pitch_{side}", 0.25)
        pilot.simulation.command(f"nozzle_yaw_{side}", 0)
    for engine in pilot.simulation.engine_names:
        pilot.simulation.command(engine, 1.1)
    pilot.simulation.state.spool[:] = 1.1
    for (start, end), engine in zip(np.array(flames_after(1)), pilot.visual.info.engines, strict=True):
        assert start == pytest.approx(engine.position_body_m, abs=0.3 * engine.diameter_m)
        assert (end - start) / np.linalg.norm(end - start) == pytest.approx([-0.969, 0, 0.247], abs=0.01)

    pilot.simulation.reset(altitude=10, pitch=-0.5, velocity_ned=(80, 0, 40), trim=False)
    assert flames_after(1) == [False, False]
    assert next_frame(page, "view.fleet.crashEffects.size") == 1
    page.keyboard.press("Backspace")
    page.wait_for_function("hingeline.view.fleet.crashEffects.size === 0")


def test_the_debug_drawing_shows_the_kernels_forces_and_stalls(board):
    flown = board(pilot_of(start="air"))
    page, sim = flown.page, flown.server.pilot.simulation
    sim.world.wind_ned = (0, 5, 0)
    sim.reset(pitch=0.27, velocity_ned=(30, 0, 0), rates_body=(1.5, 0, 0), trim=False)
    flown.tick(1 / 120)
    flown.wait_for_picture()
    page.keyboard.press("F6")
    page.wait_for_function("hingeline.debug.diagram?.forces.count")
    loads, drawing = sim.panel_loads(), "hingeline.debug.diagram"
    tips = np.array(next_frame(page, f"{ARROWS}({drawing}.forces)"))
    forces = (tips - loads.position_body) * page.evaluate(f"{drawing}.newtonsPerMetre")
    assert forces == pytest.approx(loads.force_body, abs=0.2)
    is_red = page.evaluate(f"{drawing}.panels.fixed.children.map(({{ material }}) => material.color.g < 0.05)")
    assert any(is_red)
    assert is_red == (loads.separated > 0.9).tolist()
    for name, expected in (("velocity", (math.cos(0.27), 0, math.sin(0.27))), ("wind", (0, 1, 0))):
        [tip] = next_frame(page, f"{ARROWS}({drawing}.{name})")
        assert tip / np.linalg.norm(tip) == pytest.approx(expected, abs=0.03)

    page.keyboard.press("F6")
    assert next_frame(page, f"!{drawing}")
    assert page.locator("#debug").is_hidden()


def test_a_shifted_centre_of_mass_moves_its_mark_and_leaves_the_wheels_on_the_runway(board):
    flown = board(pilot_of())
    page, shift_m = flown.page, (0.1, 0.05, -0.5)
    flown.tick(2)
    flown.wait_for_picture()
    lowest_m = drawn_vertices(page)[:, 1].min()
    flown.server.pilot.simulation.external.centre_of_mass_shift_body = shift_m
    put(flown, parked=True, brake=1)
    flown.tick(2)
    flown.wait_for_picture()
    assert drawn_vertices(page)[:, 1].min() == pytest.approx(lowest_m, abs=0.03)

    page.keyboard.press("F6")
    page.wait_for_function("hingeline.debug.diagram?.forces.count")
    assert next_frame(page, "hingeline.debug.diagram.centreOfMass.position.toArray()") == pytest.approx(shift_m)


def test_the_legend_says_why_there_are_no_forces(board):
    page = board(Pilot(Simulation(load("trainer"), physics="arcade"), "air")).page
    page.keyboard.press("F6")
    page.get_by_text("This flight model has no panel forces.").wait_for()
    assert next_frame(page, "hingeline.debug.diagram.panels.fixed.children.length") > 10


def test_sixteen_share_one_model_and_each_can_be_followed_and_probed(browser):
    sim = Simulation(load("trainer"), count=16)
    sim.reset(north=300.0 * np.arange(16))
    session = WatchSession(sim, Selection(sim, np.arange(16)), is_paced=False)
    server = SteppedServer(partial(serve_session, session), 0)
    try:
        with watched_page(browser) as page:
            page.goto(server.link)
            page.wait_for_function("window.hingeline?.view.drawn && hingeline.view.fleet.airframes.size === 16")
            assert (
                page.evaluate("performance.getEntriesByType('resource').filter(r => /glb$/.test(r.name)).length") == 1
            )
            assert next_frame(page, "view.renderer.info.render.calls") < 150
            page.keyboard.press("F6")
            page.keyboard.press("KeyN")
            assert next_frame(page, "[view.drawn.pilot.pilot_id, -airframe.position.z]") == pytest.approx([1, 300])
            assert next_frame(page, "camera.position.distanceTo(airframe.position)") < 30
            page.wait_for_function("hingeline.debug.diagram.forces.count")
    finally:
        server.stop()


def test_a_removed_aircraft_leaves_nothing_on_the_gpu(board):
    flown = board(pilot_of("delta"))

    def held_after_seating(pilot):
        flown.server.wait_until(lambda: not flown.server.session.set_pilot(0, pilot))
        flown.page.wait_for_function(
            "name => hingeline.view.drawn.pilot.aircraft.name === name", arg=pilot.visual.info.name
        )
        return next_frame(flown.page, "({ ...view.renderer.info.memory })")

    first = held_after_seating(pilot_of())
    assert held_after_seating(pilot_of("delta")) != first
    assert held_after_seating(pilot_of()) == first


def test_the_lowest_quality_draws_an_aircraft_with_far_fewer_triangles(board):
    page = board(pilot_of(), "?quality=low").page
    count = "view.drawn.airframe.model.meshes.reduce((sum, mesh) => sum + mesh.geometry.index.count, 0)"
    page.keyboard.press("KeyC")  # from the cockpit it is whole
    whole = next_frame(page, count)
    page.keyboard.press("KeyC")
    page.wait_for_function(f"hingeline.view.invalidate() ?? hingeline.{count} < {0.6 * whole}")
    assert next_frame(page, count) > 0.1 * whole
