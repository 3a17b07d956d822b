import math

import numpy as np
import pytest

import hingeline
from hingeline.cockpit.cockpit import STEP_S
from hingeline.server.pilot import Pilot
from hingeline.simulation.simulation import Simulation
from tests.support.browser import FlownPage, watched_page
from tests.support.browser_pilot import pilot_of
from tests.support.browser_server import stepped_server
from tests.support.browser_world import BLACK, altitudes, drawn_ground, picture

LAND = hingeline.landscape()
PERIOD_M = LAND.grid.spacing * (LAND.grid.rows - 1)
RUNWAY = hingeline.Runway()

TREES = """() => hingeline.view.world.land.trees.children.flatMap(({ position, geometry }) => {
  const feet = geometry.attributes.position;
  return Array.from({ length: feet.count / 4 }, (_, i) =>
    [-position.z - feet.getZ(4 * i), position.x + feet.getX(4 * i), feet.getY(4 * i)]);
})"""


@pytest.fixture(scope="module")
def page(browser):
    pilot = pilot_of()
    pilot.simulation.world.wind_ned = (-12, 16, 0)
    with stepped_server(pilot) as server, watched_page(browser, 320, 180) as page:
        FlownPage(page, server).stop_drawing()
        yield page


def over(field, north, east, height):
    return north, east, altitudes(field, [(north, east)])[0] + height


def misfit_m(page, field, north, east, height=12):
    points = drawn_ground(page, over(field, north, east, height))
    return np.abs(points[:, 2] - altitudes(field, points[:, :2])).max()


@pytest.mark.parametrize(
    "place", [(2000, -2500), (-7000, 4100), (PERIOD_M / 2, -PERIOD_M / 2), (100_000.3, -103_000.7), (7500, -5000)]
)
def test_the_drawn_ground_is_the_one_that_wheels_touch(page, place):
    assert misfit_m(page, LAND, *place) < 0.03


@pytest.mark.parametrize(("height", "near_m"), [(2, 0.05), (400, 0.05), (400, 1), (15_000, 0.05)])
def test_the_ground_reaches_the_horizon_without_a_crack(page, height, near_m):
    # The top of this view is 5° below the horizon.
    view = picture(page, over(LAND, 109_000, 93_000, height), 30, -30, near_m=near_m, ground_shader=BLACK)
    assert not view.any()


def test_the_ground_looks_the_same_100_km_out(page):
    here, there = (picture(page, over(LAND, north, 900, 1), 40, -45) for north in (-700, 2 * PERIOD_M - 700))
    assert here.std(axis=(0, 1)).min() > 1
    assert np.abs(here - there).max() <= 2


def test_trees_stand_on_dry_ground_off_the_airfield(page):
    trees = []
    for eye in ((300, 0, 50), (1500, 1300, 50), (7000, -4000, 600)):
        picture(page, eye, ground_shader=BLACK)
        trees += page.evaluate(TREES)
    north, east, altitude = np.transpose(trees)
    assert len(trees) > 1000
    assert altitude == pytest.approx(altitudes(LAND, zip(north, east, strict=True)), abs=0.01)
    assert altitude.min() > LAND.grid.water
    assert not ((np.abs(east) < 120) & (np.abs(north - RUNWAY.north - 1700) < 2300)).any()


@pytest.mark.parametrize(
    ("heading", "angle", "lamps"),
    [
        (0, 2.3, "RRRR"),
        (0, 2.7, "WRRR"),
        (0, 3, "WWRR"),
        (0, 3.3, "WWWR"),
        (0, 3.7, "WWWW"),
        (180, 3, "WWRR"),
        (180, 2.7, "WRRR"),
    ],
)
def test_the_glide_path_lights_read_from_4_km(page, heading, angle, lamps):
    north = RUNWAY.north + (RUNWAY.length - 300 + 4000 if heading else 300 - 4000)
    eye = (north, 0, 4000 * math.tan(math.radians(angle)))
    view = picture(page, eye, heading, -angle, fov_deg=13)  # as many pixels to a degree as at 1280x720
    left = view[89:91, 115:153].mean(axis=0)
    colours = ["R" if r > 240 and g < 60 else "W" if r > 240 and g > 230 else " " for r, g, _ in left]
    assert "".join(run[0] for run in "".join(colours).split()) == lamps


def test_the_windsock_points_downwind(page):
    east, up, south = page.evaluate("hingeline.view.world.airfield.windsock.sock.matrixWorld.elements")[:3]
    assert (-south, east, up) == pytest.approx((-0.6, 0.8, 0), abs=0.08)


def test_water_is_drawn_where_wheels_would_ditch(page):
    view = picture(page, (3000, 1500, 2500), pitch_deg=-90, fov_deg=60)[::6, ::6]
    north, east = (6 * np.indices(view.shape[:2]) - [[[89.5]], [[159.5]]]) * 2512 * math.tan(math.radians(30)) / 90
    places = zip(3000 + north.ravel(), 1500 + east.ravel(), strict=True)
    is_wet = altitudes(LAND, places) <= LAND.grid.water
    is_blue = (view[..., 2] > view[..., 0] + 35).ravel() & (view[..., 2] >= view[..., 1] - 10).ravel()
    assert 0.1 < is_wet.mean() < 0.9
    assert (is_blue == is_wet).mean() > 0.96


def test_the_shadow_falls_away_from_the_sun_and_stays_put_as_the_eye_moves(page):
    picture(page, (30, 20, 20), pitch_deg=-90)
    views = [picture(page, (0, 0, 16), pitch_deg=-90).max(axis=-1) for _ in range(7)]
    shaded = [np.argwhere(view < 58) for view in views]
    assert all(len(each) > 300 for each in shaded)
    assert np.ptp([each.mean(axis=0) for each in shaded], axis=0).max() < 1
    assert shaded[0][:, 1].mean() > 160 + 5


def test_the_picture_survives_a_change_of_level(page):
    views = []
    for level in (1, 2, 1):
        page.evaluate("level => { hingeline.view.governor.index = level; hingeline.view.animate(0) }", level)
        assert page.evaluate("hingeline.view.world.detail.fineShading") == (level == 2)
        views.append(picture(page, (0, 0, 16), pitch_deg=-90))
    assert 0 < np.abs(views[1] - views[0]).mean() < 8
    assert np.abs(views[2] - views[0]).mean() < 0.1


def test_the_highest_quality_keeps_to_the_budget(board):
    flown = board(pilot_of(), "?quality=high")
    flown.stop_drawing()
    assert flown.page.evaluate("hingeline.view.governor.levels.length") == 1
    # Counting needs no pixels.
    flown.page.evaluate("hingeline.view.renderer.setSize(16, 9, false)")
    for eye, heading, near_m in (((-15, 0, 4), 0, 1), ((-15, 0, 4), -30, 0.05), ((8000, -3000, 900), -40, 0.05)):
        picture(flown.page, eye, heading, near_m=near_m)
        drawn = flown.page.evaluate("hingeline.view.renderer.info.render")
        assert 10 < drawn["calls"] < 150
        assert 50_000 < drawn["triangles"] < 500_000


def test_a_field_of_ones_own_is_drawn_past_its_edges_and_has_no_airfield_on_a_slope(board):
    north, east = np.indices((30, 5000)) * 2.5
    field = hingeline.HeightField(900 + 0.1 * north + 2 * np.sin(north / 9) * np.cos(east / 7), 2.5, (-30, -100))
    world = hingeline.World(terrain=field)
    flown = board(Pilot(Simulation(hingeline.load("trainer"), dt=STEP_S, world=world), "runway"))
    flown.stop_drawing()
    assert not flown.page.evaluate("hingeline.view.world.airfield.visible")
    for place in ((0, 0), (42, 12_396), (-30, -100), (5000, 300)):
        assert misfit_m(flown.page, field, *place, height=5) < 0.03
