import asyncio
import pickle
import threading
import urllib.request
from contextlib import contextmanager
from types import SimpleNamespace

import aiohttp
import numpy as np
import pytest

import hingeline
from hingeline.scene.selection import SelectedAircraft, Selection
from hingeline.server import show
from hingeline.server.protocol import VERSION
from hingeline.simulation.core import core_of


@pytest.fixture
def sim():
    return hingeline.Simulation(hingeline.load("trainer"), count=20)


def heard(link, wanted, act=lambda: None, requests=()):
    """The newest message of each type, once they are as wanted. `act` follows the first snapshot."""

    async def listen():
        newest = {}
        async with aiohttp.ClientSession() as session, session.ws_connect(f"{link}socket") as socket:
            for request in ({"type": "join", "version": VERSION}, *requests):
                await socket.send_json(request)
            while not ("snapshot" in newest and wanted(newest)):
                message = await socket.receive_json()
                if message["type"] == "snapshot" and "snapshot" not in newest:
                    act()
                newest[message["type"]] = message
        return newest

    return asyncio.run(asyncio.wait_for(listen(), 60))


def samples(newest):
    return [state["sample"] for state in newest["snapshot"]["pilots"]]


@contextmanager
def racing(sim):
    stop = threading.Event()
    thread = threading.Thread(target=lambda: [sim.step(7) for _ in iter(stop.is_set, True)])
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def test_a_simulation_that_stands_still_shows_its_resets_and_its_world(sim):
    def act():
        sim.reset(mask=[5], altitude=250)
        sim.world.terrain = hingeline.HeightField(np.full((2, 3), 9.0), 100)
        sim.world.wind_ned = (0, 4, 0)

    def wanted(newest):
        return newest["surroundings"]["world"]["wind_ned_m_s"][1] and samples(newest)[1]["position_ned_m"][2] == -250

    with hingeline.show(sim, [0, 5, 19], browser=False, port=0) as viewer:
        newest = heard(viewer.link, wanted, act)
        heights = urllib.request.urlopen(viewer.link + newest["surroundings"]["world"]["terrain"]["url"]).read()
    assert np.frombuffer(heights, "<f4").tolist() == [9] * 6
    assert [(one["pilot_id"], one["flight_number"]) for one in newest["snapshot"]["pilots"]] == [
        (0, 1),
        (5, 2),
        (19, 1),
    ]
    with pytest.raises(OSError, match="refused"):
        urllib.request.urlopen(viewer.link)


def test_a_racing_simulation_is_never_seen_in_mid_step(sim):
    seen = set()

    def wanted(newest):
        first, last = samples(newest)  # twins, in different tiles
        assert first == last
        seen.add(first["position_ned_m"][0])
        return len(seen) > 20 and newest.get("forces", {}).get("loads")

    with hingeline.show(sim, [0, 19], browser=False, port=0) as viewer, racing(sim):
        heard(viewer.link, wanted, requests=[{"type": "probe", "pilot_id": 19}])


def test_unwatched_it_is_not_sampled_and_still_pickles_from_inside_an_event_loop(sim, monkeypatch):
    async def cell():
        with hingeline.show(sim, browser=False, port=0):
            monkeypatch.delattr(SelectedAircraft, "sample")
            sim.step(240)
            return pickle.loads(pickle.dumps(sim))

    copy = asyncio.run(cell())
    copy.step(120)
    assert (sim.state.time[0], copy.state.time[0]) == pytest.approx((2, 3))


def test_realtime_keeps_to_the_clock_and_does_not_rush_after_a_wait(sim, monkeypatch):
    clock = SimpleNamespace(now=0.0, perf_counter=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(show, "time", clock)
    core_of(sim).watchers.add(show.WatchSession(sim, Selection(sim, None), is_paced=True))
    sim.step(240)
    clock.sleep(60)
    for _ in range(120):
        sim.step()
    assert clock.now == pytest.approx(63)


@pytest.mark.parametrize("mask", [[], [20], [1, 1], range(17), "all"])
def test_a_bad_choice_is_refused(sim, mask):
    with pytest.raises(hingeline.HingelineError, match="Choose"):
        hingeline.show(sim, mask=mask, browser=False, port=0)
