"""The sounds, rendered offline and measured."""

import base64

import numpy as np
import pytest
from scipy.signal import welch

from tests.support.browser import FlownPage, watched_page
from tests.support.browser_pilot import pilot_of
from tests.support.browser_server import stepped_server

RATE = 24_000
_RENDER = """async ([rate, seconds, aircraft, gauges, later, speed]) => {
  const { session, sound } = hingeline;
  const context = new OfflineAudioContext(1, rate * seconds, rate);
  const soundscape = new sound.soundscape.constructor(context);
  const pilot = { aircraft: { ...session.own.aircraft, ...aircraft } };
  const { sample } = session.latest.pilots[0];
  const play = (timeS, changes) => soundscape.play({
    pilot, timeS, flightNumber: 1,
    sample: { ...sample, velocity_ned_m_s: [speed, 0, 0], instruments: { ...sample.instruments, ...changes } },
  });
  play(0, gauges);
  if (later) context.suspend(0.75).then(() => { play(0.75, { ...gauges, ...later }); context.resume(); });
  const bytes = new Uint8Array((await context.startRendering()).getChannelData(0).buffer);
  return btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(""));
}"""
FLYING = {"on_ground": False, "indicated_airspeed_m_s": 0}
GLIDER = {"engines": [], "top_speed_m_s": 60}
STILL = {"rpm_shares": [], "spools": []}


def engines(count=1, is_jet=False):
    return {"engines": [{"is_jet": is_jet, "blades": 2, "max_rpm": 2700}] * count, "max_throttle": 1.1}


@pytest.fixture(scope="module")
def flown(browser):
    with stepped_server(pilot_of()) as server, watched_page(browser, paints=False) as page:
        warnings = []
        page.on("console", lambda message: warnings.append(message.text) if "Audio" in message.text else None)
        flown = FlownPage(page, server)
        flown.stop_drawing()
        page.keyboard.press("KeyJ")
        page.wait_for_function("hingeline.sound.context?.state === 'running'")
        yield flown
        assert warnings == []


@pytest.fixture
def render(flown):
    def render(aircraft, later=None, speed=0, seconds=1.5, **gauges):
        encoded = flown.page.evaluate(_RENDER, [RATE, seconds, aircraft, FLYING | gauges, later, speed])
        samples = np.frombuffer(base64.b64decode(encoded), np.float32)
        assert np.abs(samples).max() < 0.95
        return samples[RATE // 2 :]

    return render


def level_db(samples):
    return 10 * np.log10(np.mean(samples**2) + 1e-20)


def spectrum(samples):
    return welch(samples, RATE, nperseg=RATE // 2)


def pitch_hz(samples, above_hz=0):
    hertz, power = spectrum(samples)
    return hertz[np.argmax(power * (hertz > above_hz))]


def test_a_propeller_sounds_its_blades_and_grows_with_power(render):
    idle, full = render(engines(), rpm_shares=[0.4], spools=[0]), render(engines(), rpm_shares=[1], spools=[1])
    assert pitch_hz(idle) == pytest.approx(2 * 0.4 * 2700 / 60, abs=2)
    assert pitch_hz(full) == pytest.approx(2 * 2700 / 60, abs=2)
    assert -36 < level_db(idle) < level_db(full) - 4 < -20
    hertz, power = spectrum(full)
    assert power[hertz > 3000].sum() < 0.01 * power.sum()


def test_a_turbine_whines_with_its_rpm_and_reheat_adds_a_rumble(render):
    idle, dry, wet = (
        render(engines(is_jet=True), rpm_shares=[share], spools=[spool])
        for share, spool in [(0.6, 0), (1, 1), (1, 1.1)]
    )
    assert pitch_hz(idle, 900) / pitch_hz(dry, 900) == pytest.approx(0.6, abs=0.01)
    assert level_db(idle) + 6 < level_db(dry) < level_db(wet) - 2


def test_the_wind_rises_with_airspeed_from_silence(render):
    still, slow, fast = (level_db(render(GLIDER, indicated_airspeed_m_s=speed, **STILL)) for speed in (0, 25, 60))
    assert still < -90 and -55 < slow < fast - 10


def test_the_stall_horn_stands_out_from_full_power(render):
    loud = {"rpm_shares": [1], "spools": [1], "indicated_airspeed_m_s": 28}
    assert pitch_hz(render(engines(), stall_warning=True, **loud), 300) == pytest.approx(830, abs=2)
    assert pitch_hz(render(engines(), **loud), 300) < 500


def test_tyres_chirp_and_then_rumble(render):
    samples = render(GLIDER, {"on_ground": True, "touchdown_sink_m_s": 1}, speed=30, seconds=2, **STILL)
    before, touch, roll = samples[: RATE // 5], samples[RATE // 4 : RATE // 2], samples[RATE:]
    hertz, power = welch(touch, RATE, nperseg=512)
    assert 1000 < hertz[np.argmax(power * (hertz > 400))] < 1700
    assert level_db(before) < -90 and level_db(roll) > -36
    assert pitch_hz(roll) < 200


@pytest.mark.parametrize("is_jet", [False, True])
@pytest.mark.parametrize("later", [{"on_ground": True, "touchdown_sink_m_s": 5}, {"crashed": True}])
def test_everything_at_once_does_not_clip(render, is_jet, later):
    loudest = {"rpm_shares": [1.1] * 4, "spools": [1.1] * 4, "indicated_airspeed_m_s": 300, "stall_warning": True}
    assert level_db(render(engines(4, is_jet), later, speed=300, **loudest)) < -12


def test_it_fades_when_the_snapshots_stop(render):
    assert level_db(render(engines(), seconds=3, rpm_shares=[1], spools=[1])[-RATE // 4 :]) < -80


def test_it_is_silent_while_muted_paused_hidden_or_cut_off(flown):
    page = flown.page

    def expect(state):
        page.wait_for_function("state => hingeline.sound.context.state === state", arg=state)

    def hide(hidden):
        page.evaluate(
            """value => {
              Object.defineProperty(document, "hidden", { value, configurable: true });
              document.dispatchEvent(new Event("visibilitychange"));
            }""",
            hidden,
        )

    for key in ("KeyM", "KeyP"):
        for state in ("suspended", "running"):
            page.keyboard.press(key)
            expect(state)
    page.evaluate("hingeline.session.welcome.rights = []")  # or hiding the page would pause it
    for hidden, state in [(True, "suspended"), (False, "running")]:
        hide(hidden)
        expect(state)
    flown.server.stop()
    expect("suspended")
