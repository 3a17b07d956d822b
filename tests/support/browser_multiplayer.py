"""Pages in a multiplayer session, which runs in real time."""

import os
import subprocess
import sys
from contextlib import contextmanager

from hingeline.server.choice import AircraftChoice
from hingeline.server.protocol import VERSION, ChooseAircraft, Join, Pause
from hingeline.server.websocket import Outbox
from tests.support.browser import watched_page

NO_FRAMES = "requestAnimationFrame = () => 0"
"""Drawing freely in software would take the CPU that the server needs to keep time, so a test asks for each frame."""
_DRAW = "hingeline.view.draw(performance.now())"


@contextmanager
def running(folder, *arguments):
    """Python in a process of its own, which keeps its state in `folder`."""
    environment = os.environ | {"XDG_STATE_HOME": str(folder)}
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def served(folder, *arguments):
    """Runs a `hingeline` command, and gives the link that it prints."""
    with running(folder, "-m", "hingeline", *arguments) as process:
        link = process.stdout.readline().strip()
        assert link.startswith("http://127.0.0.1:")
        yield link


@contextmanager
def multiplayer_page(browser, link, width=480, height=270, paints=False):
    """It has drawn its own aircraft."""
    with watched_page(browser, width, height, paints) as page:
        page.add_init_script(NO_FRAMES)
        page.goto(link)
        wait_for_picture(page)
        yield page


def wait_for_picture(page):
    page.wait_for_function(f"window.hingeline && ({_DRAW}, hingeline.view.drawn)", polling=50)


def frame(page, expression="null"):
    """Draws a frame, and gives the expression's value just after. It may name `view`, `camera` and `airframe`."""
    names = "{ view } = hingeline, { camera, drawn: { airframe } } = view"
    return page.evaluate(f"() => {{ {_DRAW}; const {names}; return {expression} }}")


def wait_until_seen(page, name, condition="true"):
    """Until that pilot can be drawn. `condition` is of its `sample`."""
    page.wait_for_function(
        f"""name => {{
          const pilot = [...hingeline.view.fleet.airframes.keys()].find(each => each.name === name);
          const sample = pilot && hingeline.session.poseOf(pilot, performance.now())?.sample;
          return sample && {condition};
        }}""",
        arg=name,
        polling=50,
    )


def fly_as(page, name):
    """From the start page."""
    page.locator("#pilot-name").fill(name)
    page.keyboard.press("Enter")
    page.wait_for_function("hingeline.session.latest?.paused === false", polling=50)


class _Deaf(Outbox):
    def send(self, *_):
        pass

    offer = send


def add_guest(server, name, choice: AircraftChoice | None = None):
    """A guest with no page, who touches nothing. Gives its seat."""
    client, sky = _Deaf(), server.sky
    server.wait_until(lambda: sky.join(client, Join(version=VERSION, name=name)) or True)
    seat = next(seat for seat in sky.seats.values() if seat.client is client)
    if choice:
        before = seat.pilot
        server.wait_until(lambda: sky.receive(client, ChooseAircraft(number=1, choice=choice)) or True)
        server.wait_until(lambda: seat.pilot is not before)
    server.wait_until(lambda: sky.receive(client, Pause(paused=False)) or True)
    return seat
