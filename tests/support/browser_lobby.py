"""A lobby on the stepped server, and a page that has it open."""

import base64
from contextlib import closing, contextmanager
from functools import partial

from hingeline.estimate.options import ModelOptions
from hingeline.loading.load import load
from hingeline.server.lobby.catalogue import AircraftSource
from hingeline.server.local import open_local_session
from hingeline.server.serve import serve_session
from hingeline.simulation.world import World
from tests.support.browser_server import SteppedServer

_DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) {
        dataTransfer.items.add(new File([Uint8Array.from(atob(text), letter => letter.charCodeAt(0))], name));
    }
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


class LobbyServer(SteppedServer):
    def __init__(self, session, port):
        self.session = session
        super().__init__(partial(serve_session, session), port)

    @property
    def pilot(self):
        return self.session.pilots[0]


@contextmanager
def lobby_server(source=None, port=0, world=None, physics=None):
    """As `hingeline fly` serves it."""
    name = str(source or "trainer")
    lobby = open_local_session(
        AircraftSource(name, name), load(name), world or World(), ModelOptions(), physics, opens_menu=source is None
    )
    with closing(lobby):
        server = LobbyServer(lobby, port)
        try:
            yield server
        finally:
            server.stop()


def drop(page, files):
    """`files` maps names to contents. Returns once the page has its answer."""
    page.evaluate(_DROP, [[name, base64.b64encode(content).decode()] for name, content in files.items()])
    settle(page)


def settle(page):
    page.wait_for_selector("#work", state="hidden")
