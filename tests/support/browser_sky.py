"""Pages in a shared sky, which runs on the wall's clock."""

from contextlib import contextmanager

from hingeline.net.lobby.choice import Choice
from hingeline.net.outbox import Outbox
from hingeline.net.protocol import VERSION, Choose, Join, Pause
from tests.support.browser import watched_page

# Drawing freely in software would take the CPU that the server needs to keep time.
FEW_FRAMES = """
  requestAnimationFrame = frame => setTimeout(() => frame(performance.now()), 250);
  cancelAnimationFrame = clearTimeout.bind(window);
"""


@contextmanager
def sky_page(browser, link, width=480, height=270):
    """It has drawn its own aircraft."""
    with watched_page(browser, width, height) as page:
        page.add_init_script(FEW_FRAMES)
        page.goto(link)
        wait_for_picture(page)
        yield page


def wait_for_picture(page):
    page.wait_for_function("window.hingeline?.view.drawn", polling=50)


def fly_as(page, name):
    """From the start page."""
    page.locator("#pilot-name").fill(name)
    page.keyboard.press("Enter")
    page.wait_for_function("hingeline.stage.newest?.paused === false", polling=50)


class _Deaf(Outbox):
    def send(self, *_):
        pass

    offer = send


def add_guest(server, name, choice: Choice | None = None):
    """A guest with no page, who touches nothing. Gives its seat."""
    client, sky = _Deaf(), server.sky
    server.wait_until(lambda: sky.join(client, Join(version=VERSION, name=name)) or True)
    seat = sky.seats[sky.clients[client]]
    if choice:
        before = seat.pilot
        server.wait_until(lambda: sky.receive(client, Choose(number=1, choice=choice)) or True)
        server.wait_until(lambda: seat.pilot is not before)
    server.wait_until(lambda: sky.receive(client, Pause(paused=False)) or True)
    return seat
