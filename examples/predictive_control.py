"""A model predictive controller in CasADi reverses the trainer's bank from 45° to -45°, holding its height.

It plans 1.2 s ahead by Gauss-Newton steps, on a coarser step than the simulation's that it flies.
"""

import casadi as ca
import numpy as np

import hingeline

STEPS_A_MOVE, MOVES = 12, 6  # of the plan's steps, which are twice as long as the simulation's

trainer = hingeline.load("trainer")
sim, planned = hingeline.Simulation(trainer), hingeline.Simulation(trainer, dt=1 / 60)
sim.reset(altitude=500, airspeed=50)
planned.reset(altitude=500, airspeed=50)
model = planned.differentiable(controls=["pitch", "roll", "yaw"], ground=False)
step, place = model.casadi(), model.state_names.index

start, target_bank, sticks = (
    ca.MX.sym("start", len(model.state_names)),
    ca.MX.sym("bank"),
    ca.MX.sym("sticks", 3, MOVES),
)
x, errors = start, [0.3 * ca.vec(sticks)]
for move in range(MOVES):
    x = step.fold(STEPS_A_MOVE)(x, sticks[:, move])
    w, i, j, k = ca.vertsplit(x[place("attitude[0]") : place("attitude[3]") + 1])
    right = ca.vertcat(2 * (i * j - w * k), 1 - 2 * (i * i + k * k), 2 * (j * k + w * i))  # the wing, in NED
    velocity_ned, down = x[place("velocity_ned[0]") : place("velocity_ned[2]") + 1], x[place("position_ned[2]")]
    errors += [2 * (right[2] - ca.sin(target_bank)), 0.1 * (velocity_ned[2] + 0.5 * (down + 500))]
    errors += [0.1 * ca.dot(right, velocity_ned)]  # the sideslip
errors = ca.vertcat(*errors)
linearised = ca.Function("linearised", [start, target_bank, sticks], [errors, ca.jacobian(errors, sticks)])

plan, banks, altitudes = np.zeros((3, MOVES)), [], []
for bank in np.radians([45] * 20 + [-45] * 25):
    for name in {name.partition("[")[0] for name in model.state_names}:
        planned.state[name] = sim.state[name]
    found, slopes = (each.full() for each in linearised(model.x[0], bank, plan))
    plan = np.clip(plan - np.linalg.lstsq(slopes, found)[0].reshape(MOVES, 3).T, -0.95, 0.95)
    sim.controls.pitch, sim.controls.roll, sim.controls.yaw = plan[:, 0]
    sim.step(2 * STEPS_A_MOVE)
    plan = np.c_[plan[:, 1:], plan[:, -1]]
    banks.append(np.degrees(sim.instruments.bank[0]))
    altitudes.append(sim.instruments.altitude[0])
print(f"Bank {banks[19]:.0f}°, then {banks[-1]:.0f}°. Altitude {min(altitudes):.0f} to {max(altitudes):.0f} m.")
