"""A flight as CSV: one row for each moment, with the unit in each column's name."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hingeline.files import atomic_output
from hingeline.flight.simulation import Simulation


def _readings(sim: Simulation) -> dict[str, float]:
    now, state, controls = sim.instruments, sim.state, sim.controls
    return {
        "time_s": state.time[0],
        "north_m": state.position_ned[0, 0],
        "east_m": state.position_ned[0, 1],
        "altitude_m": now.altitude[0],
        "airspeed_m_s": now.airspeed[0],
        "indicated_airspeed_m_s": now.indicated_airspeed[0],
        "climb_m_s": now.climb[0],
        "heading_deg": round(math.degrees(now.heading[0]), 4) % 360,
        "pitch_deg": math.degrees(now.pitch[0]),
        "bank_deg": math.degrees(now.bank[0]),
        "alpha_deg": math.degrees(now.alpha[0]),
        "beta_deg": math.degrees(now.beta[0]),
        "load_factor": now.load_factor[0],
        "throttle": state.throttle[0],
        "flaps": controls.flaps[0],
        "gear": state.gear_extension[0],
        "stalled": state.stalled[0],
        "on_ground": state.on_ground[0],
        "crashed": state.crashed[0],
    }


@contextmanager
def flight_log(path: Path, inputs: list[Path]) -> Iterator[Callable[[Simulation], None]]:
    """Gives a function that adds a row for the first aircraft. The file appears when the block ends."""
    with atomic_output(path, inputs) as stream:
        has_header = False

        def add_row(sim: Simulation) -> None:
            nonlocal has_header
            readings = _readings(sim)
            if not has_header:
                has_header = bool(stream.write(f"{','.join(readings)}\n".encode()))
            stream.write(
                (",".join(f"{round(float(value), 4) + 0.0:.12g}" for value in readings.values()) + "\n").encode()
            )

        yield add_row
