from functools import partial

import hingeline
from hingeline.record.recording import Recording
from hingeline.server.replay import ReplaySession
from hingeline.server.serve import serve_session
from tests.support.browser_multiplayer import frame, multiplayer_page, wait_until_seen
from tests.support.browser_server import SteppedServer


def test_a_replay_of_several_has_tags_and_a_list_and_no_pings(browser, tmp_path):
    sim = hingeline.Simulation(hingeline.load("trainer"), 3)
    sim.reset(north=[0, 60, 4000], east=[0, 20, -600], altitude=500)
    with hingeline.Recorder(sim, tmp_path / "three.hlrec"):
        sim.step(60)
    with Recording(tmp_path / "three.hlrec") as recording:
        server = SteppedServer(partial(serve_session, ReplaySession(recording)), 0)
        try:
            with multiplayer_page(browser, server.link, 900, 600) as page:
                names = page.evaluate("[...hingeline.session.pilots.values()].map(pilot => pilot.name)")
                wait_until_seen(page, names[2])
                frame(page)
                assert sorted(page.locator("#tags small").all_inner_texts()) == ["2.2 nm", "210 ft"]
                assert page.locator("#tags .marked small").inner_text() == "2.2 nm"
                assert page.inner_text("#pilots summary") == "3 aircraft"
                assert " ms" not in page.inner_text("#pilots")

                page.locator("#pilots li button").nth(1).click()
                assert frame(page, "view.drawn.pilot.pilot_id") == 1
                assert page.inner_text("#watching") == f"Watching {page.locator('#pilots bdi').nth(1).inner_text()}"
        finally:
            server.stop()
