"""Owners before a real sky, on the wall's clock."""

import time
from contextlib import closing, contextmanager

import pytest

from hingeline.estimate.options import ModelOptions
from hingeline.loading.load import load
from hingeline.multiplayer.client.http import checked_link
from hingeline.multiplayer.client.session import open_joined_session
from hingeline.server.lobby.catalogue import AircraftSource
from hingeline.server.lobby.preparation import choice_for
from tests.support.browser_server import PATIENCE_S
from tests.support.lobbies import Listener


@pytest.fixture(autouse=True)
def private_tickets(tmp_path, monkeypatch):
    monkeypatch.setattr("hingeline.multiplayer.client.storage.state_folder", lambda: tmp_path / "state")


def fly_until(condition, *flyers):
    """Each is a joined pilot or a session. Gives what `condition` gave."""
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline
        for flyer in flyers:
            flyer.advance(0.0) if hasattr(flyer, "advance") else flyer.step(0.0)
        time.sleep(0.005)
    return found


class Page(Listener):
    """Keeps the newest of what it is offered, too."""

    def __init__(self):
        super().__init__()
        self.offered = {}

    def offer(self, kind, frame):
        self.offered[kind] = frame


@contextmanager
def cockpit_with_page(link, name="Ada", opens_menu=False, start="air", physics=None):
    choice, source = choice_for("trainer", ModelOptions(), physics, start), AircraftSource("trainer", "trainer")
    with closing(
        open_joined_session(checked_link(link), name, source, load("trainer"), choice, opens_menu, physics)
    ) as session:
        session.join(page := Page())
        yield session, page


def seat_of(server, name):
    return next((seat for seat in list(server.sky.seats.values()) if seat.pilot.name == name), None)
