"""Fits the flying wing's derivatives to a logged flight, by gradient descent from guesses that are 30% out.

It needs PyTorch. The log has the state and the controls at each step, and the fit predicts each from the one before.
"""

import numpy as np
import torch

import hingeline

NAMES = ["CL_alpha", "Cm_alpha", "Cm_q", "Cm_elevator", "CY_beta", "Cl_beta", "Cl_p", "Cl_aileron", "Cn_beta", "Cn_r"]

sim = hingeline.Simulation(hingeline.load("wing"))
model = sim.differentiable(parameters=NAMES, ground=False)

sim.reset(altitude=300, airspeed=18)
random, states, controls = np.random.default_rng(0), [model.x[0]], []
for number in range(1200):
    if number % 40 == 0:
        sim.controls.pitch, sim.controls.roll = random.uniform(-0.2, 0.2, 2)
    controls.append(model.u[0])
    sim.step()
    states.append(model.x[0])
x, u = torch.tensor(np.array(states)), torch.tensor(np.array(controls))

motion = [n for n, name in enumerate(model.state_names) if name.startswith(("velocity_ned", "rates_body"))]
spread = x.diff(dim=0).std(dim=0)[motion]
true = model.p[0]
guess = torch.tensor(true * random.choice([0.7, 1.3], len(true)))
factors, step = torch.ones_like(guess, requires_grad=True), model.torch()
optimiser = torch.optim.LBFGS([factors], max_iter=200, line_search_fn="strong_wolfe")


def prediction_error():
    optimiser.zero_grad()
    error = (((step(x[:-1], u, guess * factors) - x[1:])[:, motion] / spread) ** 2).mean()
    error.backward()
    return error


optimiser.step(prediction_error)
fitted = (guess * factors).detach().numpy()
for name, first, found, right in zip(NAMES, guess, fitted, true, strict=True):
    print(f"{name:12} guessed {first:7.3f}, fitted {found:7.3f}, true {right:7.3f}")
