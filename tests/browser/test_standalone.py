"""An exported page, opened from a file with no server, on the test's clock."""

import json
import math
from contextlib import ExitStack

import numpy as np
import pytest

from hingeline.export.page import page_html
from hingeline.gltf.parse import join_glb, split_glb
from hingeline.loading.load import load
from tests.support.browser import TICK_S, watched_page
from tests.support.browser_lobby import lobby_server
from tests.support.browser_scene import drawn_vertices, in_body_axes

LIFT_OFF_M_S = 28
HALF_RUNWAY_M = 22.5
UPRIGHT, ON_ITS_SIDE = (390, 664), (844, 340)
HOSTILE = '</script><img src=x onerror="window.ran=1"><!--<script>{{program}}'


class OpenedPage:
    def __init__(self, page, path):
        self.page, self.requests = page, []
        page.on("request", lambda request: self.requests.append(request.url))
        page.clock.install()
        page.goto(path.as_uri())
        page.wait_for_function("window.hingeline?.view.drawn || /could not|no WebGL/.test(document.body.innerText)")
        assert page.locator("#message").is_hidden(), page.inner_text("#message")
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)  # the menu is open, so nothing flies meanwhile

    @property
    def state(self):
        return self.page.evaluate("hingeline.session.latest.pilots[0]")

    @property
    def instruments(self):
        return self.state["sample"]["instruments"]

    def fly(self, seconds, *keys):
        for key in keys:
            self.page.keyboard.down(key)
        for _ in range(round(seconds / TICK_S)):
            self.page.clock.fast_forward(round(1000 * TICK_S))  # each of the page's timers fires once
        for key in keys:
            self.page.keyboard.up(key)

    def take_off(self, work_controls):
        """`work_controls` flies for a moment, and is told whether to pull."""
        for _ in range(200):
            sample = self.state["sample"]
            gauges = sample["instruments"]
            assert not gauges["crashed"]
            assert not gauges["on_ground"] or abs(sample["position_ned_m"][1]) < HALF_RUNWAY_M
            if gauges["altitude_m"] > 30:
                return
            pulls = gauges["indicated_airspeed_m_s"] > LIFT_OFF_M_S and gauges["pitch_rad"] < math.radians(9)
            work_controls(pulls)
        pytest.fail(f"did not take off: {sample}")

    def trailing_edges(self, kind):
        """The aft vertices of each drawn part of a kind, from left to right, in body axes."""
        parts = self.page.evaluate("hingeline.session.own.aircraft.model.parts")
        nodes = [part["nodes"] for part in parts if part["kind"] == kind]
        shapes = [in_body_axes(self.page, drawn_vertices(self.page, each)) for each in nodes]
        edges = [shape[shape[:, 0] <= np.quantile(shape[:, 0], 0.2)].mean(axis=0) for shape in shapes]
        return np.array(sorted(edges, key=lambda edge: edge[1]))


class Fingers:
    """Real touch events, several at once."""

    def __init__(self, page):
        self.page, self.devtools, self.points = page, page.context.new_cdp_session(page), {}
        page.evaluate("""() => ["pointerdown", "pointermove"].forEach(name => addEventListener(name, ({ x, y }) => {
          window.finger = [x, y];
        }))""")

    def drag(self, control, right_px=0, down_px=0):
        """From the control's middle. The finger stays down."""
        box = self.page.locator(f"#touch .{control}").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        if control not in self.points:
            self.points[control] = {"x": x, "y": y, "id": len(self.points)}
            self._send("touchStart")
        self.points[control] |= {"x": x + right_px, "y": y + down_px}
        self._send("touchMove")
        # Chromium holds a move back until its next frame, which the test's clock does not wait for.
        arrived = "([x, y]) => window.finger && Math.hypot(finger[0] - x, finger[1] - y) < 1"
        self.page.wait_for_function(arrived, arg=[x + right_px, y + down_px])

    def lift(self):
        self.points = {}
        self._send("touchEnd")

    def _send(self, kind):
        self.devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": list(self.points.values())})


@pytest.fixture(scope="module")
def trainer(browser, tmp_path_factory):
    """As the start page's button saves it. The server has stopped before any test opens it."""
    path = tmp_path_factory.mktemp("page") / "saved.html"
    with lobby_server() as server, watched_page(browser, 900, 700, paints=False) as page:
        page.goto(server.link)
        with page.expect_download() as download:
            page.click("text=Save as a web page")
        assert download.value.suggested_filename == "Trainer.html"
        download.value.save_as(path)
    return path


@pytest.fixture
def open_page(browser):
    with ExitStack() as stack:

        def open_page(path, size=(900, 600), **options):
            page = stack.enter_context(watched_page(browser, *size, paints=False, offline=True, **options))
            opened = OpenedPage(page, path)
            stack.callback(check_requests, opened, path)
            return opened

        yield open_page


def check_requests(opened, path):
    assert [url for url in opened.requests if not url.startswith(("blob:", "data:"))] == [path.as_uri()]


def assert_rolls_right(opened, hold_right_stick):
    before, bank_before = opened.trailing_edges("aileron"), opened.instruments["bank_rad"]
    hold_right_stick()
    left_down, right_down = (opened.trailing_edges("aileron") - before)[:, 2]
    assert left_down > 0.02
    assert right_down < -0.02
    assert opened.instruments["bank_rad"] > bank_before + math.radians(10)
    assert drawn_vertices(opened.page)[:, 1].min() > 20


def test_it_takes_off_by_keys_and_the_surfaces_move(open_page, trainer):
    opened = open_page(trainer)
    opened.page.keyboard.press("Enter")
    assert opened.page.locator("#touch").is_hidden()
    opened.fly(2.5, "Space")
    opened.take_off(lambda pulls: opened.fly(0.3, *["KeyS"] * pulls))
    assert_rolls_right(opened, lambda: opened.fly(1.5, "KeyD"))


def test_it_takes_off_by_touch_and_the_surfaces_move(open_page, trainer):
    opened = open_page(trainer, UPRIGHT, has_touch=True, is_mobile=True)
    opened.page.tap("#fly")
    opened.fly(0.1)
    fingers = Fingers(opened.page)
    rudder = opened.trailing_edges("rudder")
    fingers.drag("rudder", right_px=60)
    fingers.drag("flapsDown")
    fingers.drag("throttle", down_px=-70)
    opened.fly(1)
    assert (opened.trailing_edges("rudder") - rudder)[0, 1] > 0.03
    fingers.lift()
    opened.fly(0.3)
    controls = opened.state["sample"]["controls"]
    assert [controls[name] for name in ("throttle", "flaps", "yaw", "brake")] == pytest.approx([1, 1 / 3, 0, 0])

    def work_stick(pulls):
        fingers.drag("stick", down_px=30 * pulls)
        opened.fly(0.3)

    def hold_right_stick():
        fingers.drag("stick", right_px=50)
        opened.fly(1)

    opened.take_off(work_stick)
    assert_rolls_right(opened, hold_right_stick)
    opened.page.keyboard.press("KeyA")
    assert opened.page.locator("#touch").is_hidden()


def test_on_a_phone_nothing_overlaps_or_leaves_the_screen(open_page, trainer):
    opened = open_page(trainer, UPRIGHT, has_touch=True, is_mobile=True)
    opened.page.tap("#fly")
    opened.fly(0.1)
    shown = "#help, #tools, #map, #levers, #autopilot, #panel, #hint, #touch .pad, #touch .buttons"
    for width, height in (UPRIGHT, (360, 600), ON_ITS_SIDE, (667, 375), (820, 1100), (1100, 760)):
        opened.page.set_viewport_size({"width": width, "height": height})
        boxes = [each.bounding_box() for each in opened.page.locator(shown).all()]
        low = np.array([[box["x"], box["y"]] for box in boxes])
        high = low + [[box["width"], box["height"]] for box in boxes]
        assert (low >= 0).all(), (width, height, boxes)
        assert (high <= [width, height]).all(), (width, height, boxes)
        overlaps = (np.minimum(high, high[:, None]) - np.maximum(low, low[:, None]) > 1).all(axis=2)
        pairs = np.argwhere(np.triu(overlaps, 1)).tolist()
        assert not pairs, (width, height, boxes)


def test_the_pilot_sets_the_start_the_wind_and_the_autopilot_and_pauses(open_page, trainer):
    opened = open_page(trainer)
    page = opened.page
    page.check("[name=start][value=air]")
    page.fill("#weather-speed_m_s", "20")
    page.fill("#weather-from_deg", "270")
    page.click("#fly")
    opened.fly(0.2)
    opened.fly(5, "Digit1")
    assert opened.state["sample"]["wind_ned_m_s"] == pytest.approx([0, 20 * 0.514444, 0], abs=1e-3)
    assert opened.state["autopilot"]["targets_si"] == pytest.approx({"altitude": 500}, abs=5)
    assert opened.instruments["altitude_m"] == pytest.approx(500, abs=5)

    page.keyboard.press("KeyP")
    paused = opened.state
    opened.fly(1)
    assert opened.state == paused
    page.keyboard.press("Escape")
    page.check("[name=start][value=runway]")
    page.click("#fly")
    opened.fly(0.5)
    assert opened.instruments["on_ground"]
    assert opened.state["autopilot"]["targets_si"] == {}


def test_a_draco_model_is_drawn_and_its_credits_stay_text(open_page, shared, tmp_path):
    text, binary = split_glb((shared / "models/ww1_draco/plane-transformed.glb").read_bytes(), "")
    gltf = json.loads(bytes(text))
    gltf["asset"] |= {"copyright": HOSTILE, "extras": {"author": "Zoë"}}
    (tmp_path / "<b>&amp.glb").write_bytes(join_glb(json.dumps(gltf).encode(), bytes(binary)))
    (tmp_path / "LICENSE").write_text(HOSTILE)
    aircraft = load(tmp_path / "<b>&amp.glb", fit=False)
    (tmp_path / "plane.html").write_bytes(page_html(aircraft, None))
    page = open_page(tmp_path / "plane.html").page
    assert len(drawn_vertices(page)) > 1000
    assert page.inner_text("#title") == aircraft.name
    assert page.locator("#credits dd").all_text_contents() == [HOSTILE, "Zoë"]
    licence, software = page.locator("#credits pre").all_text_contents()
    assert licence == HOSTILE
    assert "three.js authors" in software
    assert page.evaluate("window.ran") is None
