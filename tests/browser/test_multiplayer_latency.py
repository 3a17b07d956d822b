"""How far from the truth a page draws a hard turn, over two long and uneven lines. It runs in real time."""

import json
import math
import time

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from tests.support.browser import watched_page
from tests.support.browser_multiplayer import NO_FRAMES, running, served
from tests.support.relay import relayed

G, LOAD_FACTOR, SPEED_M_S = 9.80665, 3, 100
TURN_RAD_S = G * math.sqrt(LOAD_FACTOR**2 - 1) / SPEED_M_S
BEFORE_S, STALL_S, AFTER_S = 4, 1, 4
MOST_ERROR_M, MOST_RECOVERY_S = 2.0, 1.0
MOST_JERK_M = 0.25
"""How far one frame's step, at 60 a second, may differ from the true one, which is 1.67 m."""

OWNER = f"""
import json, sys, threading, time
import hingeline

told = threading.Thread(target=sys.stdin.readline)
told.start()
with hingeline.join(sys.argv[1], "jet", name="Lead") as pilot:
    pilot.sim.reset(altitude=800, airspeed={SPEED_M_S}, turn_rate={TURN_RAD_S})
    state, log = pilot.sim.state, []
    while told.is_alive():
        pilot.step(0.02)
        log.append([time.time(), float(state.time[0]), *state.position_ned[0].tolist()])
print(json.dumps(log))
"""
LEAD = "[...hingeline.session.pilots.values()].find(pilot => pilot.name === 'Lead')"
SAMPLE = f"""() => {{
  const lead = {LEAD};
  window.samples = [];
  const sample = () => {{
    const wallMs = Date.now(), nowMs = performance.now();
    samples.push([wallMs / 1000, nowMs / 1000, ...hingeline.session.poseOf(lead, nowMs).positionNed]);
    setTimeout(sample, 1000 / 60);
  }};
  sample();
}}"""


def test_a_hard_turn_is_drawn_where_it_is_now(browser, tmp_path):
    with (
        served(tmp_path, "serve", "--port", 0) as link,
        relayed(link, 0.1, 0.02, seed=1) as owners_leg,
        relayed(link, 0.1, 0.02, seed=2) as watchers_leg,
        running(tmp_path, "-c", OWNER, owners_leg.link) as owner,
        watched_page(browser) as page,
    ):
        page.add_init_script(NO_FRAMES)
        page.goto(watchers_leg.link)
        page.wait_for_function(
            f"window.hingeline?.view.terrain && hingeline.view.fleet.airframes.has({LEAD})"
            f" && hingeline.session.poseOf({LEAD}, performance.now())",
            polling=100,
        )
        page.wait_for_function("hingeline.session.pinger.pongs > 15", polling=100)  # its clock has not jumped for 3 s
        page.evaluate(SAMPLE)
        time.sleep(BEFORE_S)
        stall_s = time.time()
        for leg in owners_leg, watchers_leg:
            leg.stall(STALL_S)
        time.sleep(STALL_S + AFTER_S)
        drawn = np.array(page.evaluate("samples"))
        ping_s = page.evaluate("hingeline.session.pinger.clock.pingS")
        flown = np.array(json.loads(owner.communicate("stop\n")[0]))

    # Both are put on the wall's clock by their promptest reading, so a process that is kept waiting does not count.
    times_s = drawn[:, 1] + np.max(drawn[:, 0] - drawn[:, 1])
    flown = flown[flown[:, 0] > times_s[0] - 1]
    truth = CubicSpline(flown[:, 1] + np.min(flown[:, 0] - flown[:, 1]), flown[:, 2:])
    errors = drawn[:, 2:] - truth(times_s)
    error_m = np.linalg.norm(errors, axis=1)
    since_stall_s = times_s - (stall_s + STALL_S)
    is_outside = (since_stall_s < -STALL_S) | (since_stall_s > 0)
    figures = {
        "error_95_m": np.percentile(error_m[is_outside], 95),
        "worst_error_m": error_m.max(),
        "recovery_s": since_stall_s[error_m > MOST_ERROR_M].max(initial=0),
        "jerk_m": np.max(np.linalg.norm(np.diff(errors, axis=0), axis=1) / np.maximum(60 * np.diff(times_s), 1)),
    }
    print({name: round(float(value), 3) for name, value in figures.items()})

    assert ping_s > 0.16
    assert is_outside.sum() > 100
    assert np.linalg.norm(truth(times_s, 1), axis=1).mean() == pytest.approx(SPEED_M_S, rel=0.03)
    assert np.linalg.norm(truth(times_s, 2) - [0, 0, G], axis=1).mean() / G == pytest.approx(LOAD_FACTOR, rel=0.05)
    assert figures["error_95_m"] < MOST_ERROR_M
    assert figures["recovery_s"] < MOST_RECOVERY_S
    assert figures["jerk_m"] < MOST_JERK_M
