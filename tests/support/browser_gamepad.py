"""Devices that a page finds through the Gamepad API."""

_PLUG = """([index, id, mapping, axes]) => {
  window.pads ??= [null, null, null, null];
  navigator.getGamepads = () => window.pads;
  const buttons = Array.from({ length: 17 }, () => ({ value: 0, pressed: false }));
  pads[index] = { index, id, mapping, axes, buttons, connected: true };
}"""
_NEXT_READING = "new Promise(resolve => hingeline.input.gamepads.on('read', resolve))"

XBOX = "Xbox Wireless Controller (STANDARD GAMEPAD Vendor: 045e Product: 0b13)"
A, B, X, Y, LB, RB, LT, RT, BACK, START, L3, R3, UP, DOWN, LEFT, RIGHT = range(16)
HAT_CENTRED, HAT_UP, HAT_DOWN = 9 / 7, -1, 1 / 7


class SimulatedPad:
    """Each change returns once the page has read it, by its own timer."""

    def __init__(self, page, name=XBOX, axes=(0, 0, 0, 0), index=0):
        self.page, self.index = page, index
        page.evaluate(_PLUG, [index, name, "standard" if name == XBOX else "", list(axes)])
        page.evaluate(_NEXT_READING)

    def move(self, axis, value):
        self._change(f".axes[{axis}] = {value}")

    def hold(self, button, value=1):
        self._change(f".buttons[{button}] = {{ value: {value}, pressed: {value} > 0.1 }}")

    def press(self, button):
        self.hold(button)
        self.hold(button, 0)

    def unplug(self):
        self._change(" = null")

    def _change(self, assignment):
        self.page.evaluate(f"pads[{self.index}]{assignment}; {_NEXT_READING}")


def joystick(page, index=0, slider=1):
    """With its axes numbered by HID usage. The slider is shut at 1."""
    axes = [0, 0, 0, 0, 0, 0, slider, 0, 0, HAT_CENTRED]
    return SimulatedPad(page, "Extreme 3D (Vendor: 046d Product: c215)", axes, index)
