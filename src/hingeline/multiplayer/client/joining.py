"""Join a shared sky from Python."""

import math
import time
from numbers import Real
from pathlib import Path
from typing import Self

from hingeline.common.arrays import Ints
from hingeline.common.errors import HingelineError
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.models.choose import MODELS
from hingeline.estimate.options import checked_options
from hingeline.loading.load import load
from hingeline.multiplayer.client.entry import offer_aircraft
from hingeline.multiplayer.client.flight import OwnerFlight
from hingeline.multiplayer.client.link import checked_link, checked_name
from hingeline.multiplayer.client.other import OtherPilot, other_pilot_at
from hingeline.multiplayer.client.owner import OwnerClient
from hingeline.multiplayer.client.remote import check_reachable
from hingeline.scene.aircraft_visual import aircraft_visual
from hingeline.server.lobby.opening import choice_for
from hingeline.server.pilot import AIR_START_ALTITUDE_M
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation


def join(
    link: str,
    aircraft: str | Path = "trainer",
    *,
    name: str = "",
    physics: Physics | type[Physics] | str | None = None,
    forward: str | None = None,
    up: str | None = None,
    span: float | None = None,
    mass: float | None = None,
    engine: str | None = None,
    allow_outside: bool = False,
    fit: bool = True,
) -> "JoinedPilot":
    """Fly in the sky that `hingeline serve` printed the link to. Use the result in a `with` block, or `close` it.

    `aircraft` and the options are `load`'s, and `physics` is `Simulation`'s. The aircraft's files go to the server.
    """
    checked, name = checked_link(link), checked_name(name)
    if not isinstance(aircraft, str | Path):
        raise HingelineError("The server loads the aircraft too, so join takes a built-in's name or a path.")
    check_reachable(checked)
    loaded = load(
        aircraft, forward=forward, up=up, span=span, mass=mass, engine=engine, allow_outside=allow_outside, fit=fit
    )
    sim = Simulation(loaded, physics=physics, threads=1)
    options = checked_options(forward, up, span, mass, engine)
    choice = choice_for(str(aircraft), options, None if physics is None else _nearest_model(sim.physics))
    entry = offer_aircraft(choice, loaded, aircraft_visual(sim).info)
    owner = OwnerClient(checked, name)
    try:
        owner.choose(entry)
        return JoinedPilot(owner, OwnerFlight(owner, sim, entry))
    except BaseException:
        owner.close()
        raise


class JoinedPilot:
    """What `join` returns. However `sim` is stepped, it keeps to the server's clock, and the others see it."""

    def __init__(self, owner: OwnerClient, flight: OwnerFlight) -> None:
        self._owner, self._flight, self._pacer = owner, flight, _Pacer(owner, flight)
        flight.furnish()
        north_m, east_m = self.berth
        self.sim.reset(north=north_m, east=east_m, altitude=AIR_START_ALTITUDE_M)
        flight.take_handover()
        core_of(self.sim).watchers.add(self._pacer)

    @property
    def sim(self) -> Simulation:
        """One aircraft, in the server's world. A reset starts a new flight."""
        return self._flight.sim

    @property
    def berth(self) -> tuple[float, float]:
        """North and east: a place to start that is level, and clear of the others' starts."""
        return self._owner.news.berth_ne_m

    @property
    def connected(self) -> bool:
        return self._pacer in core_of(self.sim).watchers.members and not (self._owner.outage or self._owner.failure)

    @property
    def others(self) -> dict[str, OtherPilot]:
        """By name, where each is reckoned to be at the simulation's present."""
        time_s, in_sight = self._flight.present_s(), self._owner.news.company.in_sight()
        return {pilot.name: other_pilot_at(time_s, pilot, report) for pilot, report in in_sight}

    def step(self, seconds: float = 0.05) -> float:
        """Fly for that long by the server's clock, or longer if that is further ahead. Returns the seconds flown."""
        if not (isinstance(seconds, Real) and 0 <= float(seconds) < math.inf):
            raise HingelineError(f"step takes a finite number of seconds, 0 or more, not {seconds!r}.")
        if self._pacer not in core_of(self.sim).watchers.members:
            raise HingelineError("This pilot has left the server. Join again.")
        steps = max(round(seconds / self.sim.dt), self._pacer.steps_behind(), 1)
        self.sim.step(steps)
        return steps * self.sim.dt

    def close(self) -> None:
        """Leave. The server glides the aircraft, and `sim` becomes an ordinary simulation."""
        core_of(self.sim).watchers.remove(self._pacer)
        self._owner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Pacer:
    """A watcher of the simulation."""

    def __init__(self, owner: OwnerClient, flight: OwnerFlight) -> None:
        self._owner, self._flight = owner, flight

    def steps_behind(self) -> int:
        if failure := self._owner.failure:
            raise HingelineError(failure)
        self._flight.furnish()
        self._flight.take_handover()
        return self._flight.steps_behind()

    def before_steps(self, steps: int) -> int:
        self.steps_behind()
        return min(steps, self._flight.steps_to_report())

    def after_steps(self, steps: int) -> None:
        flight = self._flight
        flight.time_s += steps * flight.sim.dt
        time.sleep(max(flight.time_s - self._owner.news.timeline.now_s(), 0.0))
        flight.report_if_due()

    def before_restart(self, which: Ints) -> None:
        self._flight.restart()


def _nearest_model(physics: Physics) -> str:
    """No code goes to the server, so while it has the aircraft, it flies the built-in that a variant is based on."""
    names = {model: name for name, model in MODELS.items()}
    return next((names[kind] for kind in type(physics).__mro__ if kind in names), "arcade")
