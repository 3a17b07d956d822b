"""Chromium, and a page that is flown on the test's clock."""

import shutil
from contextlib import contextmanager

import pytest

from tests.support.browser_server import PATIENCE_S

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--enable-unsafe-swiftshader",
    "--no-first-run",
    "--use-angle=swiftshader",
]
TICK_S = 0.1
_NO_PAINT = """Object.defineProperty(window, "hingeline", { configurable: true, set(value) {
  Object.defineProperty(window, "hingeline", { value });
  const { world } = value.view;
  if (world) world.render = () => world.scene.updateMatrixWorld();
} })"""


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not path:
        pytest.skip("needs Chromium on PATH: 'apt-get install chromium', or see https://www.chromium.org")
    playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright: 'make test-all'")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=FLAGS)


@contextmanager
def watched_page(browser, width=480, height=270, paints=True, **options):
    """A page that must log no error and ask nothing of another host.

    Unless it `paints`, its frames place everything and then skip WebGL, whose shaders take seconds in software.
    """
    page = browser.new_page(viewport={"width": width, "height": height}, **options)
    page.set_default_timeout(1000 * PATIENCE_S)
    if not paints:
        page.add_init_script(_NO_PAINT)
    faults = []

    def check_host(request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:", "data:", "file:")):
            faults.append(f"asked for {request.url}")

    def check_log(message):
        retrying = message.text.startswith("WebSocket connection to")  # Chromium logs each try at a stopped server
        if message.type == "error" and not retrying:
            faults.append(f"{message.text} ({message.location.get('url')})")

    page.on("request", check_host)
    page.on("console", check_log)
    page.on("pageerror", lambda error: faults.append(str(error)))
    try:
        yield page
    finally:
        page.close()
    assert not faults, faults


class FlownPage:
    def __init__(self, page, server, query=""):
        self.page = page
        self.server = server
        page.goto(server.link + query)
        page.wait_for_function("window.hingeline?.view.drawn || /could not|no WebGL/.test(document.body.innerText)")
        assert page.locator("#message").is_hidden(), page.inner_text("#message")
        self._wait_for_answer()

    @property
    def state(self):
        return self.server.pilot.sample()

    def fly(self, seconds, *keys):
        """Hold `keys` for this long. The page answers each tick before the next."""
        for key in keys:
            self.page.keyboard.down(key)
        for _ in range(round(seconds / TICK_S)):
            self.tick(TICK_S)
        for key in keys:
            self.page.keyboard.up(key)

    def tick(self, seconds):
        self.server.step(seconds)
        self._wait_for_answer()

    def stop_drawing(self):
        self.page.evaluate("hingeline.view.renderer.setAnimationLoop(null)")

    def wait_for_picture(self):
        self.page.wait_for_function(
            "now => now.join() === [hingeline.view.drawn.pose.timeS, hingeline.view.drawn.pose.flightNumber].join()",
            arg=[self.server.session.time_s, self.server.pilot.flight_number],
        )

    def _wait_for_answer(self):
        pilot, session = self.server.pilot, self.server.session
        self.server.wait_until(lambda: pilot.last_input and pilot.last_input.seen_time_s == session.time_s)
