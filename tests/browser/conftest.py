from contextlib import ExitStack

import pytest

from tests.support.browser import FlownPage, chromium, watched_page
from tests.support.browser_hangar import HangarPage, HangarServer
from tests.support.browser_server import stepped_server


@pytest.fixture(scope="module")
def browser():
    """Not for the whole run: while Playwright is up, its thread cannot start another event loop."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def board(browser):
    """Serves a pilot and opens the page."""
    with ExitStack() as stack:

        def board(pilot, query="", paints=True):
            server = stack.enter_context(stepped_server(pilot))
            return FlownPage(stack.enter_context(watched_page(browser, paints=paints)), server, query)

        yield board


@pytest.fixture
def view(browser, tmp_path):
    """Saves a GLB as plane.glb, serves it in a hangar and opens the page."""
    with ExitStack() as stack:

        def view(glb, width=760, height=400):
            (tmp_path / "plane.glb").write_bytes(glb)
            server = HangarServer(tmp_path / "plane.glb")
            stack.callback(server.stop)
            return HangarPage(stack.enter_context(watched_page(browser, width, height)), server)

        yield view
