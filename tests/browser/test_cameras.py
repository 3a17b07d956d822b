import numpy as np
import pytest

from hingeline.loading.load import load
from hingeline.server.pilot import Pilot
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import HeightField, World
from tests.support.browser_gamepad import LB, SimulatedPad
from tests.support.browser_pilot import pilot_of
from tests.support.browser_scene import drawn_vertices, in_body_axes, in_camera_axes, next_frame

PILOT_SHOWS = "airframe.model.root.getObjectByName('pilot').layers.test(camera.layers)"


def choose(page, *names):
    for name in names:
        page.keyboard.press("KeyC")
        assert page.text_content("#toast") == f"{name} camera"


def camera_of(page):
    """Its place, and its right, up and back axes, in the scene's east, up and south."""
    matrix = np.reshape(next_frame(page, "camera.matrixWorld.elements"), (4, 4))[:, :3]
    return matrix[3], matrix[:3]


def eye_in_body(page):
    return in_body_axes(page, camera_of(page)[0])


def gaze_in_body(page):
    place, axes = camera_of(page)
    return np.diff(in_body_axes(page, np.array([place, place - axes[2]])), axis=0)[0]


def share_of_picture(page):
    """How far the aircraft reaches from the middle of the picture, where 1 is half its height."""
    focal = next_frame(page, "camera.projectionMatrix.elements[5]")
    points = in_camera_axes(page, drawn_vertices(page))
    assert (points[:, 2] < 0).all()
    return np.abs(focal * points[:, :2] / points[:, 2:]).max()


def drag(page, right, down):
    page.mouse.move(240, 110)
    page.mouse.down()
    page.mouse.move(240 + right, 110 + down)
    page.mouse.up()


def move(flown, **values):
    flown.server.pilot.simulation.reset(**values)
    flown.server.pilot.flight_number += 1
    flown.tick(1 / 120)
    flown.wait_for_picture()


def test_each_camera_in_a_bank_and_free_look_while_paused(board):
    flown = board(pilot_of(start="air"), paints=False)
    page, aircraft = flown.page, flown.server.pilot.simulation.aircraft
    move(flown, altitude=100, bank=0.6, velocity_ned=(50, 0, 0), trim=False)
    page.keyboard.press("KeyP")
    flown.server.wait_until(lambda: flown.server.session.paused)
    assert eye_in_body(page)[0] < -10
    assert 0.3 < share_of_picture(page) < 1.2

    choose(page, "Cockpit")
    eye_from_centre = np.subtract(aircraft.description.appearance.eye_m, aircraft.description.mass.centre_m)
    assert eye_in_body(page) == pytest.approx(eye_from_centre * [-1, 1, -1], abs=1e-3)
    assert not next_frame(page, PILOT_SHOWS)
    ahead = gaze_in_body(page)
    assert ahead == pytest.approx([1, 0, 0.1], abs=0.05)
    for recentre in (lambda: page.keyboard.press("KeyL"), lambda: page.mouse.dblclick(240, 110)):
        drag(page, 100, -30)
        assert (gaze_in_body(page) * [0, 1, -1])[1:].min() > 0.15
        recentre()
        assert gaze_in_body(page) == pytest.approx(ahead)

    pad = SimulatedPad(page)
    pad.move(2, -1)
    assert gaze_in_body(page) == pytest.approx(ahead)
    pad.hold(LB)
    page.wait_for_function("hingeline.view.camera.mode.look.rightRad < -0.1")
    pad.hold(LB, 0)
    released = gaze_in_body(page)
    assert released != pytest.approx(ahead, abs=0.05)
    pad.move(2, 0)
    assert gaze_in_body(page) == pytest.approx(released)

    choose(page, "Orbit")
    assert next_frame(page, PILOT_SHOWS)
    before = eye_in_body(page)
    drag(page, 90, 20)
    after = eye_in_body(page)
    assert np.linalg.norm(after - before) > 5
    assert np.linalg.norm(after) == pytest.approx(np.linalg.norm(before))
    assert camera_of(page)[1][0, 1] == pytest.approx(0, abs=1e-9)
    page.mouse.wheel(0, 500)
    page.wait_for_function("hingeline.view.camera.mode.look.zoom < 1")
    assert np.linalg.norm(eye_in_body(page)) > 1.5 * np.linalg.norm(before)

    page.get_by_role("button", name="Next camera").click()
    assert page.text_content("#toast") == "Tower camera"
    assert 15 < camera_of(page)[0][1] < 40
    assert 0.25 < share_of_picture(page) < 0.7
    choose(page, "Chase")


def test_cameras_stay_above_a_hill_and_the_tower_gives_way_to_a_nearer_view(board):
    heights = np.zeros((41, 41))
    heights[8:12] = 300  # a ridge from 800 to 1,100 m north
    flown = board(
        Pilot(Simulation(load("trainer"), world=World(terrain=HeightField(heights, 100.0))), "air"), paints=False
    )
    page = flown.page

    def clearance():
        east, up, south = camera_of(page)[0]
        return up - page.evaluate("at => hingeline.view.terrain.altitudeAt(...at)", [-south, east])

    move(flown, north=1205, east=100, altitude=8, trim=False, velocity_ned=(30, 0, 0))
    assert 0.5 < clearance() < 3
    choose(page, "Cockpit", "Orbit")
    drag(page, 0, -100)
    assert 0.5 < clearance() < 3
    choose(page, "Tower")
    assert camera_of(page)[0][2] < -1200
    assert clearance() > 1
    move(flown, north=100_000, altitude=3000)
    assert np.linalg.norm(eye_in_body(page)) < 1000
    assert 0.2 < share_of_picture(page) < 0.7
