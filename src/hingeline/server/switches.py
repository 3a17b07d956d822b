"""The autopilot panel of a page, in the protocol's terms. Its logic is in `cockpit/switches.py`."""

import logging
import math
import threading
from collections.abc import Sequence
from typing import Any

from hingeline.autopilot.margins import verified_tuning
from hingeline.cockpit.cockpit import Cockpit
from hingeline.cockpit.routines import set_autopilot
from hingeline.cockpit.state import CONTROLS, SWITCH_BIT, SWITCHES
from hingeline.cockpit.switches import SHOWN_PHASES
from hingeline.server.protocol import AutopilotStatus, SetAutopilot
from hingeline.simulation.core import core_of

_preparing = threading.Lock()


class AutopilotSwitches:
    def __init__(self, cockpit: Cockpit) -> None:
        self._cockpit = cockpit
        self._preparation: threading.Thread | None = None

    @property
    def is_on(self) -> bool:
        return self.state().phase != "off"

    @property
    def held(self) -> set[str]:
        """The controls that a page's input does not reach."""
        return set(self.state().held)

    def state(self) -> AutopilotStatus:
        self._cockpit.run("read_panel")
        switches = self._cockpit.switches
        targets: Any = zip(SWITCHES, map(float, switches.targets), strict=False)
        return AutopilotStatus(
            targets_si={name: target for name, target in targets if not math.isnan(target)},
            is_landing=bool(switches.is_landing),
            phase=SHOWN_PHASES[switches.shown_phase],
            held=_named_bits(switches.held, CONTROLS),
            unfitted=_named_bits(switches.unfitted, SWITCHES),
        )

    def engage(self, request: SetAutopilot) -> None:
        """Compiling and tuning take seconds, so they run on a thread, which the first switch to go on starts."""
        cockpit, target = self._cockpit, math.nan if request.target_si is None else request.target_si
        cockpit.arrays.request[0] = SWITCHES.index(request.switch), request.on, target, request.number
        set_autopilot(cockpit.run, cockpit.switches)
        if not self._preparation and self.is_on:
            self._preparation = threading.Thread(target=self._prepare, name="autopilot", daemon=True)
            self._preparation.start()

    def _prepare(self) -> None:
        sim = self._cockpit.simulation
        try:
            with _preparing:
                self._cockpit.fit_autopilot(verified_tuning(core_of(sim).compiled))
        except Exception:
            logging.getLogger(__name__).exception("The autopilot cannot fly %s.", sim.aircraft.name)
            self._cockpit.switches.unfitted = sum(SWITCH_BIT)


def _named_bits(bits: int, names: Sequence[str]) -> tuple[Any, ...]:
    bits = int(bits)
    return tuple(name for number, name in enumerate(names) if bits >> number & 1)
