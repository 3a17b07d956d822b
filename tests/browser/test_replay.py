import csv
from functools import partial

import numpy as np
import pytest

import hingeline
from hingeline.record.acmi import GeodeticOrigin
from hingeline.record.recording import Recording
from hingeline.server.replay import ReplaySession, export_route
from hingeline.server.serve import serve_session
from tests.support.browser import watched_page
from tests.support.browser_scene import next_frame
from tests.support.browser_server import SteppedServer


@pytest.fixture
def dive(tmp_path):
    """Cut off by one byte. Gives the path, and where the aircraft was each second."""
    sim, path, positions = hingeline.Simulation(hingeline.load("trainer")), tmp_path / "dive & crash.hlrec", []
    sim.reset(altitude=150, airspeed=45, climb=-4)
    with hingeline.Recorder(sim, path):
        for second in range(20):
            positions.append(sim.state.position_ned[0].copy())
            sim.controls.pitch = -0.3 * (second > 11)
            sim.step(120)
    assert sim.state.crashed[0]
    path.write_bytes(path.read_bytes()[:-1])
    return path, positions


def test_a_replay_plays_scrubs_and_exports(browser, dive):
    path, positions = dive
    with Recording(path) as recording, watched_page(browser) as page:
        session = ReplaySession(recording)
        server = SteppedServer(partial(serve_session, session, routes=[export_route(recording, GeodeticOrigin())]), 0)

        def press(key, condition):
            page.keyboard.press(key)
            server.wait_until(condition)

        def wait_to_see(second):
            page.wait_for_function(
                "at => hingeline.view.drawn?.pose.positionNed.distanceTo({x: at[0], y: at[1], z: at[2]}) < 0.002",
                arg=positions[second].tolist(),
            )
            page.locator("#replay .clock", has_text=f"0:{second:02} / 0:20").wait_for()

        try:
            page.goto(server.link)
            wait_to_see(0)
            assert page.inner_text("#replay .note") == "This recording was cut off after 20.0 s."
            page.get_by_role("button", name="Faster").click()
            server.wait_until(lambda: session.speed == 2)
            server.step(1)
            wait_to_see(2)
            press("Space", lambda: session.paused)
            server.step(1)
            press("ArrowRight", lambda: session.position_s == 7)
            wait_to_see(7)
            assert float(page.inner_text("#altitude b").replace(",", "")) == pytest.approx(
                -positions[7][2] / 0.3048, abs=10
            )
            distances = []
            for camera in ("Cockpit", "Orbit", "Tower", "Chase"):
                page.keyboard.press("KeyC")
                assert page.text_content("#toast") == f"{camera} camera"
                distances.append(next_frame(page, "camera.position.distanceTo(hingeline.view.drawn.airframe.position)"))
            cockpit, orbit, tower, chase = distances
            assert cockpit < 2 < min(orbit, chase) < 100 < tower
            page.get_by_role("slider", name="Time").fill("4")
            wait_to_see(4)
            page.get_by_role("button", name="Crash at").click()
            server.wait_until(lambda: session.position_s > 10)
            press("Space", lambda: not session.paused)
            server.step(60)
            page.get_by_role("button", name="Play", exact=True).wait_for()
            page.locator("#crash").wait_for()
            with page.expect_download() as saving:
                page.get_by_role("link", name="CSV").click()
            rows = list(csv.DictReader(saving.value.path().read_text(encoding="utf-8").splitlines()))
        finally:
            server.stop()
    assert saving.value.suggested_filename == "dive & crash.csv"
    assert [float(row["north_m"]) for row in rows[:-1:20]] == pytest.approx(np.array(positions)[:, 0], abs=1e-3)
