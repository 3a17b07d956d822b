"""What the server's `Pilot` does for a page, as JavaScript: the cockpit and the autopilot about a `FlightProgram`."""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hingeline.autopilot.autopilot import environment_of, gust_speed
from hingeline.autopilot.margins import verified_tuning
from hingeline.autopilot.modes import update_arguments, update_if_due
from hingeline.cockpit import routines
from hingeline.cockpit.aircraft_data import AIR_START_ALTITUDE_M, cockpit_data
from hingeline.cockpit.cockpit import NO_ROUTE, STEP_S, cockpit_arrays
from hingeline.cockpit.state import CONTROLS, SWITCHES
from hingeline.cockpit.switches import SHOWN_PHASES
from hingeline.compiler.kernel import traced
from hingeline.compiler.source_code import JAVASCRIPT, float_literal
from hingeline.compiler.specialise import invoke
from hingeline.export.languages import LANGUAGES, generated_code
from hingeline.export.pilot_layout import (
    ChoiceField,
    FlagField,
    FlagsField,
    ListField,
    MessageField,
    NumberField,
    PilotLayout,
    RecordField,
)
from hingeline.export.program import START_DEFAULTS, FlightProgram
from hingeline.physics.vectors import assign
from hingeline.physics.wind import wind_from_bearing
from hingeline.scene.sampler import sample_arrays, write_sample
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation

_PAGES_ROUTINES = ("restart", "take_input", "set_autopilot", "set_wind", "fly", "read_state")
_UNUSED_ROUTINES = ("one_mix", "mix", "advance", "read_instruments", "find_poses", "hold_until_input", "start_glide")
_WIND = ("speed_m_s", "from_deg", "gustiness", "turbulence_m_s")


class PilotScript(NamedTuple):
    code: str
    """The body of a function that returns `variables` and `routines`. Fill in the heights, and then `restart`."""
    layout: PilotLayout


def pilot_script(simulation: Simulation, start: Literal["runway", "air"] = "runway") -> PilotScript:
    """For that aircraft, flight model and world. The simulation is not changed."""
    program = PilotProgram(simulation, start == "air")
    functions, count = generated_code(program, LANGUAGES["js"])
    initial = program.variables.numbers()
    pairs = "".join(f"[{slot},{float_literal(initial[slot], JAVASCRIPT)}]," for slot in np.flatnonzero(initial))
    calls = ", ".join(f"{name}: () => {name}(variables)" for name in _PAGES_ROUTINES)
    lines = (
        functions,
        f"const variables = new Float64Array({count});",
        f"for (const [slot, value] of [{pairs}]) variables[slot] = value;",
        f"return {{ variables, routines: {{ {calls} }} }};",
    )
    return PilotScript("\n".join(lines), program.layout())


class PilotProgram(FlightProgram):
    def __init__(self, simulation: Simulation, starts_in_air: bool) -> None:
        super().__init__(simulation.aircraft, simulation.physics, simulation.world)
        sim, start = self.simulation, self.views.start
        self.views.clock["dt"][0] = STEP_S
        for name, value in (START_DEFAULTS | {"altitude": AIR_START_ALTITUDE_M}).items():
            start[name][0] = value
        self._sampled = sample_arrays(sim, self.packed_world, self.variables.add)
        self._arrays = cockpit_arrays(sim, cockpit_data(sim), self._sampled, self.variables.add)
        self._arrays.memory["starts_in_air"] = starts_in_air
        self._wind, self._pilot_id = self.group(dict.fromkeys(_WIND, 0)), self._zeros(1)
        self._add_autopilot()
        self._add_cockpit()
        for name in _UNUSED_ROUTINES:
            del self.routines[name]

    def _add_autopilot(self) -> None:
        views, switches = self.views, self._arrays.switches
        tuning, sensors = verified_tuning(core_of(self.simulation).compiled), views.external | views.state
        arguments, environment = update_arguments(
            *tuning, sensors, views.controls, self._arrays.autopilot, self.variables.add
        )
        environment[0], switches["is_ready"] = environment_of(self.world, float(self.world.packed()[1].max())), True
        dt = switches["update_s"].reshape(())
        self.trace("update_autopilot", update_if_due, dt, self.heights, NO_ROUTE, *arguments)
        self.trace("set_wind", _set_wind, self._wind, views.world, environment)

    def _add_cockpit(self) -> None:
        arrays = self._arrays
        self.trace("sample", write_sample, 0, self._sampled)
        kernel, (_, *values) = traced(routines.run_routine, 0, arrays)
        for number, routine in enumerate(routines.ROUTINES):
            self.add(routine.__name__, kernel.program, [number, *values])
        self.trace("step_tick", _step_tick, arrays.memory, self.views.clock)
        self.trace("restart", _restart, arrays.memory, self.views.start)
        self.trace("read_state", _read_state)
        self.trace("take_input", _take_input, arrays.memory, arrays.switches, arrays.input)
        self.trace("set_autopilot", _set_autopilot, arrays.switches)
        self.trace("fly", _fly, arrays.memory, arrays.switches)

    def layout(self) -> PilotLayout:
        arrays, field = self._arrays, self._field
        return PilotLayout(
            step_s=STEP_S,
            heights=self.variables.slot_of(self.heights) or 0,
            start=ChoiceField(self._slot(arrays.memory["starts_in_air"]), ("runway", "air")),
            input=self._record(arrays.input, variant_axes=field(arrays.input_axes[None])),
            engage=self._record(arrays.request, switch=ChoiceField(self._slot(arrays.request["switch"]), SWITCHES)),
            wind=RecordField({name: field(x) for name, x in self._wind.items()}, False),
            steps=field(arrays.memory["steps"]),
            state=self._pilot_state(),
        )

    def _pilot_state(self) -> RecordField:
        switches, sample, field, slot = self._arrays.switches, self._sampled.sample, self._field, self._slot
        targets = {name: field(x) for name, x in zip(SWITCHES, switches["targets"].T, strict=False)}
        autopilot = {
            "targets_si": RecordField(targets, True),
            "is_landing": field(switches["is_landing"]),
            "phase": ChoiceField(slot(switches["shown_phase"]), SHOWN_PHASES),
            "held": FlagsField(slot(switches["held"]), CONTROLS),
            "unfitted": FlagsField(slot(switches["unfitted"]), SWITCHES),
        }
        rpm_shares, spools = field(self._sampled.rpm_shares[None]), field(self.views.state["spool"])
        tilts_rad = field(self._sampled.tilts_rad[None])
        instruments = self._record(sample["instruments"], rpm_shares=rpm_shares, spools=spools, tilts_rad=tilts_rad)
        part_values = field(self.views.state["part_values"])
        state = {
            "pilot_id": field(self._pilot_id),
            "flight_number": field(self._arrays.memory["flight_number"]),
            "sample": self._record(sample, instruments=instruments, part_values_si=part_values),
            "autopilot": RecordField(autopilot, False),
            "engage_number": field(switches["engage_number"]),
        }
        return RecordField(state, False)

    def _field(self, array: NDArray[Any]) -> MessageField:
        """For an array of one record, list or number."""
        if array.dtype.names:
            return self._record(array)
        if array.ndim > 1:
            return ListField(tuple(map(self._field, array.T)))
        return (FlagField if array.dtype == bool else NumberField)(self._slot(array))

    def _record(self, array: NDArray[Any], **others: MessageField) -> RecordField:
        return RecordField({name: self._field(array[name]) for name in array.dtype.names or ()} | others, False)

    def _slot(self, array: NDArray[Any]) -> int:
        slot = self.variables.slot_of(array)
        assert slot is not None
        return slot


def _restart(index: int, memory: Any, start: Any) -> None:
    start[index].parked = not memory[index].starts_in_air
    invoke("reset")
    invoke("start_flight")


def _read_state(_index: int) -> None:
    invoke("sample")
    invoke("read_panel")


def _step_tick(index: int, memory: Any, clock: Any) -> None:
    clock[index].steps = memory[index].tick_steps
    invoke("step")


def _take_input(index: int, memory: Any, switches: Any, given: Any) -> None:
    if given[index].flight_number == memory[index].flight_number:
        routines.take_input(invoke, switches[index])


def _set_autopilot(index: int, switches: Any) -> None:
    routines.set_autopilot(invoke, switches[index])


def _fly(index: int, memory: Any, switches: Any) -> None:
    routines.fly(invoke, memory[index], switches[index], stride=1, waits_for_input=True)


def _set_wind(index: int, settings: Any, worlds: Any, environments: Any) -> None:
    setting, world = settings[index], worlds[index]
    assign(world.wind_ned, wind_from_bearing(setting.speed_m_s, math.radians(setting.from_deg)))
    world.gustiness, world.turbulence = setting.gustiness, setting.turbulence_m_s
    environments[index].gust_speed = gust_speed(world)
