"""The instruments, as a page shows them."""

import numpy as np

KNOT_M_S, FOOT_M = 0.514444, 0.3048


def put(flown, **start):
    """Start the aircraft somewhere else, as a new flight, so that the page takes its levers from there."""
    pilot = flown.server.pilot

    def move():
        pilot.restart()
        pilot.simulation.reset(**start)
        return True

    flown.server.wait_until(move)
    flown.fly(0.1)


def meter(flown, name):
    return flown.page.get_by_role("meter", name=name, exact=True)


def value(flown, name):
    return float(meter(flown, name).get_attribute("aria-valuenow"))


def digits(flown, name):
    return meter(flown, name).locator("b").inner_text().replace("−", "-")


def box(flown, selector):
    return flown.page.eval_on_selector(selector, "part => part.getBoundingClientRect().toJSON()")


def middle(flown, selector):
    found = box(flown, selector)
    return found["x"] + found["width"] / 2, found["y"] + found["height"] / 2


def press(flown, key, outcome):
    """A key whose effect is the server's."""
    flown.page.keyboard.press(key)
    flown.server.wait_until(outcome)


def on_map(flown, colour):
    """Where a colour is: right of the map's middle and above it, in pixels."""
    pixels = flown.page.eval_on_selector("#map", "map => map.getContext('2d').getImageData(0, 0, 168, 168).data.join()")
    image = np.fromstring(pixels, sep=",").reshape(168, 168, 4)[..., :3]
    rows, columns = np.nonzero(np.abs(image - colour).max(axis=2) < 8)
    return np.median(columns) - 83.5, 83.5 - np.median(rows)
