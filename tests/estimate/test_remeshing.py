"""Only a mesh's surface decides how it flies, not the triangles that it is made of."""

import msgspec
import numpy as np
import pytest

from hingeline import Simulation, load
from tests.support import airframes as made
from tests.support.bare_models import saved
from tests.support.remeshing import remeshed
from tests.support.rigs import AILERON, BODY, FIN, RUDDER, both, lofted, mirror, slab


def across(aft, reach, chord, depth=0.06):
    """One box from tip to tip, with no vertex near the centreline."""
    return slab([aft, -reach, 0], [aft, reach, 0], chord, depth)


def diamond_wing():
    """Too coarse to show a camber, though it has one."""
    section = np.array([[2, 0, 0], [2.5, 0, 0.16], [3.2, 0, 0], [2.5, 0, -0.01]])
    return lofted(section - [0, 5, 0], section + np.array([0, 5, 0]))


BAR = slab([-0.1, -0.9, 0], [-0.1, 0.9, 0], 0.04, 0.14)
AXLE = slab([2.8, -1.2, -1.1], [2.8, 1.2, -1.1], 0.1, 0.1)
SKID = slab([0.9, 0, -0.4], [0.9, 0, -1.15], 0.1)
STREAK = np.array([[[3.3, 4.9, 0.1], [3.3, 4.905, 0.1], [40.0, 4.9, 0.1]]])
MODELS = {
    "boxes": {
        "Airframe": np.concatenate([BODY, across(2, 5, 1.2, 0.14), across(7, 1.7, 0.6), FIN]),
        "Elevator": across(7.6, 1.7, 0.35),
        "Aileron_L": mirror(AILERON),
        "Aileron_R": AILERON,
        "Flap": across(3.2, 2.9, 0.4),
        "Rudder": RUDDER,
        "Propeller": BAR,
    },
    "one-piece controls": {
        "Airframe": np.concatenate([BODY, diamond_wing(), FIN, AXLE, SKID, BAR, STREAK]),
        "Stabilator": across(7, 1.7, 0.9),
        "Ailerons": across(3.2, 4.8, 0.35),
        "Cube": slab([-20, -20, -1.2], [-20, 20, -1.2], 45, 0.001),
    },
    "light aircraft": {"Plane": made.monoplane(made.tricycle(), made.propeller((-0.05, 0, 0), 1.9), camber=0.03)},
    "airliner": {"Plane": made.airliner()},
    "canard": {"Plane": made.canard(), "Airbrakes": both(slab([5.5, 1, -0.2], [5.5, 2, -0.2], 0.3, 0.02))},
}


def leaves(value, place=""):
    if not isinstance(value, dict | list | tuple):
        return {place: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for name, item in items for key, leaf in leaves(item, f"{place}.{name}").items()}


def figures(path, meshes):
    aircraft = load(saved(path, **meshes))
    parts = {part.name: (part.kind, part.side, part.sense) for part in aircraft.parts if part.source == "name"}
    drawn = {"parts": parts, "hidden": aircraft.model.hidden_nodes, "legs": len(aircraft.model.legs)}
    return leaves(msgspec.to_builtins(aircraft.description, enc_hook=float) | drawn)


def differences(original, found):
    def is_same(a, b):
        return a == b or (isinstance(a, float) and isinstance(b, float) and abs(a - b) < max(0.005 * abs(a), 0.003))

    pairs = {key: (original.get(key), found.get(key)) for key in original | found}
    return {key: pair for key, pair in pairs.items() if not is_same(*pair)}


@pytest.mark.parametrize("name", MODELS)
def test_subdividing_and_retriangulating_change_nothing(tmp_path, monkeypatch, name):
    monkeypatch.setattr("hingeline.loading.model.MIN_SECONDS_TO_CACHE", np.inf)
    original = figures(tmp_path / "plane.glb", MODELS[name])
    for seed in range(3):
        rng = np.random.default_rng(seed)
        meshes = {node: remeshed(triangles, rng, rounds=seed + 1) for node, triangles in MODELS[name].items()}
        found = figures(tmp_path / "plane.glb", meshes)
        assert differences(original, found) == {}


def test_an_elevator_pitches_alike_with_and_without_edge_loops(tmp_path):
    def pitch_rate(*stations):
        rings = [np.array([[7.6, y, 0.03], [7.95, y, 0.03], [7.95, y, -0.03], [7.6, y, -0.03]]) for y in stations]
        sim = Simulation(load(saved(tmp_path / "plane.glb", **MODELS["boxes"] | {"Elevator": lofted(*rings)})))
        sim.reset(altitude=500, airspeed=45)
        sim.controls.pitch = 0.5
        sim.step(round(0.5 / sim.dt))
        return sim.state.rates_body[0, 1]

    plain = pitch_rate(-1.7, 1.7)
    assert plain > np.radians(5)
    assert [pitch_rate(-1.7, 0, 1.7), pitch_rate(-1.7, -0.9, 0.9, 1.7)] == pytest.approx([plain] * 2, rel=0.02)
