"""What slopes cost, in steps of the pure function, which skips nothing, and in steps of the simulation.

Run: python benchmarks/gradients.py
"""

import numpy as np
from speed import BATCH, PEERS, compared, fleet, hingeline_round, processor


def main() -> None:
    print(processor())
    for name in PEERS:
        sim = fleet(name, BATCH)
        model = sim.differentiable()
        x, u = model.x, model.u
        rounds = {
            "pure step": lambda: len(model.step(x, u)),  # noqa: B023
            "reverse pass": lambda: len(model.vjp(np.ones_like(x), x, u)[0]),  # noqa: B023
            "Jacobians": lambda: len(model.jacobians(x, u)[0]),  # noqa: B023
        }
        for what, run in rounds.items():
            run()
            _, rate, pure_steps = compared(rounds["pure step"], run, 11)
            steps = compared(hingeline_round(sim, 4, 2), run, 11)[2]
            print(f"{name:8}{what:13}{rate:10,.0f} a second = {pure_steps:5.1f} pure steps = {steps:5.1f} steps")


if __name__ == "__main__":
    main()
