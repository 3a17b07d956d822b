"""Random states, and central differences of the pure step."""

import numpy as np


def scatter(sim, seed=0):
    """A quarter each: near a trim, at any attitude, stalled, and on the ground."""
    random, state, count = np.random.default_rng(seed), sim.state, sim.count
    kind = np.arange(count) % 4
    sim.reset(altitude=random.uniform(50, 6000, count))
    sim.reset(mask=kind == 3, parked=True, launch_remaining=0.0)
    spread = np.array([0.03, 1.0, 0.3, 0.002])[kind, None]
    state.attitude[:] += spread * random.normal(size=(count, 4))
    state.attitude[:] /= np.linalg.norm(state.attitude, axis=1, keepdims=True)
    state.velocity_ned[:] *= np.where(kind == 2, 0.5, 1.0)[:, None]
    state.velocity_ned[:] += random.normal(size=(count, 3)) * [1.0, 0.3, 0.1]
    state.rates_body[:] += spread * random.normal(size=(count, 3))
    sim.controls.pitch, sim.controls.roll, sim.controls.yaw = random.uniform(-0.3, 0.3, (3, count))
    sim.controls.throttle, sim.controls.flaps = random.uniform(0.05, 0.95, (2, count))
    state.health[:] = random.uniform(0.6, 0.95, count)
    sim.step(12)


def central_differences(function, x, share=2e-7):
    """(count, outputs, inputs). A longer step in the attitude would have it normalised."""
    steps = share * np.maximum(np.abs(x), 1.0)
    changes = np.eye(x.shape[1])[:, None, :] * steps
    ahead, behind = x + changes, x - changes
    return ((function(ahead) - function(behind)) / (ahead - behind).sum(axis=2, keepdims=True)).transpose(1, 2, 0)


def assert_slopes(found, function, x, most_at_kinks=0.03):
    """To 1e-6, with each number measured by its own size where that is over 1.

    Where a quarter of the step gives another difference, there is a kink within it.
    """
    assert np.isfinite(found).all()
    scales = np.maximum(np.abs(x), 1.0)[:, None, :] / np.maximum(np.abs(function(x)), 1.0)[:, :, None]
    wide, narrow = (central_differences(function, x, share) * scales for share in (2e-7, 5e-8))
    tolerance = 1e-6 * np.maximum(np.abs(wide), 1.0)
    is_smooth = (np.abs(wide - narrow) < 0.5 * tolerance) & (np.abs(_curvature(function, x) * scales) < 10 * tolerance)
    assert 1 - is_smooth.all(axis=1).mean() < most_at_kinks
    wrong = is_smooth & (np.abs(found * scales - wide) > tolerance)
    assert not wrong.any(), (wrong.sum(), np.argwhere(wrong)[:8].tolist(), found[wrong][:8], (wide / scales)[wrong][:8])


def _curvature(function, x, share=2e-7):
    """The slope ahead less the slope behind, which shows a kink that is exactly at `x`."""
    steps = share * np.maximum(np.abs(x), 1.0)
    changes = np.eye(x.shape[1])[:, None, :] * steps
    return (function(x + changes) - 2 * function(x) + function(x - changes)).transpose(1, 2, 0) / steps[:, None, :]
