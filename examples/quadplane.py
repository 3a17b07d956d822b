"""Lift a quadplane off the ground, hover it, and then fly it away on its wing, with a few lines of control."""

from pathlib import Path

import numpy as np

import hingeline

HOVER_ALTITUDE = 20.0
# What each rotor adds for a roll, pitch and yaw command: front left, front right, rear left and rear right.
MIXING = np.array([[1, 1, 1], [-1, 1, -1], [1, -1, -1], [-1, -1, 1]])


def fly(sim: hingeline.Simulation, seconds: float, throttle: float) -> None:
    """Hold the wings level, the nose north and the altitude, by PD loops. The rotors fade as the wing takes over."""
    sim.controls.throttle = throttle
    for _ in range(round(seconds / sim.dt)):
        now = sim.instruments
        climb = np.clip(HOVER_ALTITUDE - now.altitude[0], -2, 2) - now.climb[0]
        on_wing = np.clip((now.airspeed[0] - 12) / 4, 0, 1)
        errors = np.array([-now.bank[0], 0.05 * on_wing * climb - now.pitch[0], -np.sin(now.heading[0])])
        command = 0.6 * errors - 0.2 * sim.state.rates_body[0]
        sim.controls.engine_throttle[0, 1:] = (1 - on_wing) * np.clip(0.58 + 0.15 * climb + MIXING @ command, 0, 1)
        sim.controls.roll, sim.controls.pitch = 3 * command[:2]
        sim.step()


def main() -> None:
    sim = hingeline.Simulation(hingeline.load(Path(__file__).with_suffix(".toml")))
    sim.reset(parked=True)
    for stage, throttle in (("Hover", 0.0), ("Cruise", 0.7)):
        fly(sim, 25, throttle)
        now, state = sim.instruments, sim.state
        print(
            f"{stage}: {now.altitude[0]:.1f} m, {now.airspeed[0]:.1f} m/s, "
            f"{state.voltage[0]:.1f} V, {state.current[0]:.1f} A, {state.charge[0]:.0%} charged"
        )


if __name__ == "__main__":
    main()
