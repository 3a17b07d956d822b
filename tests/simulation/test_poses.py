import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from hingeline import EngineAxes, HingelineError, Simulation, load
from hingeline.aircraft.aircraft import AircraftMesh, assemble
from hingeline.gltf.read import read_bytes
from hingeline.gltf.scene import Scene
from hingeline.gltf.transforms import compose
from hingeline.gltf.write import to_glb
from hingeline.simulation.poses import Transforms
from tests.support.rigged_models import MODELS, with_gear_clip
from tests.support.rigs import AFT, FLAP, RIGHT, WORLD_FROM_DRAWING

# For each engine: the arguments, what its importer makes of a point, and its north, east and up.
ENGINES = {
    "three.js": (("y", "right", 1), lambda x, y, z: (x, y, z), [(0, 0, -1), (1, 0, 0), (0, 1, 0)]),
    "Unity": (("y", "left", 1), lambda x, y, z: (-x, y, z), [(0, 0, 1), (1, 0, 0), (0, 1, 0)]),
    "Panda3D": (("z", "right", 1), lambda x, y, z: (x, -z, y), [(0, 1, 0), (1, 0, 0), (0, 0, 1)]),
    "Unreal": (("z", "left", 100), lambda x, y, z: (100 * x, 100 * z, 100 * y), [(1, 0, 0), (0, 1, 0), (0, 0, 1)]),
}
loaded = cache(load)


class Engine:
    """Imports a model, sets poses on it, and says where it draws each node, in metres north, east and up."""

    def __init__(self, name, sim):
        (self.up, self.handedness, self.units), convert, compass = ENGINES[name]
        self.sim, self.compass = sim, np.array(compass)
        self.scene = Scene(read_bytes(sim.aircraft.model.glb, "model"))
        self.importing = np.eye(4)
        self.importing[:3, :3] = convert(*np.eye(3))

    def poses(self, **options):
        return self.sim.poses(self.up, self.handedness, units_per_metre=self.units, **options)

    def drawn(self, nodes, row=0):
        poses, found = self.poses(), []
        for node in nodes:
            points = np.insert(self.scene.triangles(node).reshape(-1, 3), 3, 1.0, axis=1).T
            points, above = self.importing @ np.linalg.solve(self.scene.world[node], points), node
            while above is not None:
                saved = self.importing @ self.scene.local[above] @ np.linalg.inv(self.importing)
                points = (recomposed(poses.nodes[above])[row] if above in poses.nodes else saved) @ points
                above = self.scene.parent[above]
            found.append((recomposed(poses.root)[row] @ points)[:3].T)
        return np.concatenate(found) @ self.compass.T / self.units

    def part(self, kind, side=None, row=0):
        part = next(part for part in self.sim.aircraft.parts if part.kind == kind and side in (None, part.side))
        return self.drawn([below for node in part.nodes for below in self.scene.subtree(node)], row)


def recomposed(transforms):
    return compose(transforms.position, transforms.quaternion_xyzw, transforms.scale)


def flying(rig, count=1):
    """The trainer's physics, drawn as another model."""
    drawing_from_model = np.eye(4)
    drawing_from_model[:3, :3] = WORLD_FROM_DRAWING.T
    aircraft = assemble(
        loaded("trainer").description, rig.parts, AircraftMesh(to_glb(rig.document), drawing_from_model)
    )
    return Simulation(aircraft, count)


@pytest.mark.parametrize("name", ENGINES)
def test_the_nose_leads_and_the_right_wing_is_on_the_right(name):
    sim = Simulation(loaded("trainer"))
    sim.reset(north=300, east=-200, altitude=700, heading=np.radians(60), airspeed=50)
    engine = Engine(name, sim)
    ahead, right = np.array([0.5, 0.75**0.5, 0]), np.array([-(0.75**0.5), 0.5, 0])
    nose, tail = engine.part("propeller").mean(axis=0), engine.part("elevator").mean(axis=0)
    assert (nose - [300, -200, 700]) @ ahead > 1 and (tail - [300, -200, 700]) @ ahead < -3
    assert (engine.part("aileron", "right").mean(axis=0) - nose) @ right > 3
    assert engine.part("wheel")[:, 2].max() < 700 < engine.part("rudder")[:, 2].max()
    assert np.ptp(engine.drawn(engine.scene.nodes) @ right) == pytest.approx(11.0, abs=0.15)
    assert (engine.poses().root.scale > 0).all()
    sim.advance(1.0)
    assert_allclose(engine.part("propeller").mean(axis=0) - nose, 50 * ahead, atol=0.3)


@pytest.mark.parametrize("name", ENGINES)
def test_right_stick_raises_the_right_trailing_edge_and_lowers_that_wing(name):
    sim = Simulation(loaded("trainer"), count=2)
    engine, level = Engine(name, sim), sim.snapshot()
    sim.controls.roll = [0, 1]
    sim.step(60)
    assert engine.part("aileron", "right", 1)[:, 2].mean() < engine.part("aileron", "left", 1)[:, 2].mean() - 1
    deflected = sim.state.part_values.copy()
    sim.restore(level)
    sim.state.part_values = deflected
    for side, way in (("right", 1), ("left", -1)):
        before, after = engine.part("aileron", side, 0), engine.part("aileron", side, 1)
        assert way * (after - before)[before[:, 0].argmin(), 2] > 0.05


@pytest.mark.parametrize("name", ENGINES)
def test_the_body_carries_the_engines_forward_along_the_nose(name):
    sim = Simulation(loaded("trainer"))
    sim.reset(position_ned=(1, 2, -300), heading=np.pi / 2, pitch=np.pi / 6, bank=np.pi / 2, trim=False)
    engine = Engine(name, sim)
    body = engine.poses().body
    forward, right, _ = Rotation.from_quat(np.roll(body.quaternion[0], -1)).apply(engine.compass) @ engine.compass.T
    assert_allclose([forward, right], [(0, 0.75**0.5, 0.5), (0, 0.5, -(0.75**0.5))], atol=1e-9)
    assert_allclose(engine.compass @ body.position[0] / engine.units, (1, 2, 300))
    assert_allclose(body.scale, 1)


@pytest.mark.parametrize("name", ENGINES)
def test_the_deltas_gear_clip_plays_for_each_aircraft_alone(name):
    sim = Simulation(loaded("delta"), count=3)
    column = next(n for n, part in enumerate(sim.aircraft.parts) if part.motion == "clip" and part.kind == "gear")
    sim.state.part_values[:, column] = [0, 0.5, 1]
    engine = Engine(name, sim)
    down, halfway, up = (engine.part("wheel", row=row)[:, 2].min() for row in range(3))
    assert down + 0.05 < halfway < up - 0.05


@pytest.mark.parametrize("model", MODELS)
def test_nodes_agree_with_the_rig(model):
    rig = MODELS[model]().rig()
    sim = flying(rig, count=2)
    expected = []
    for row, inputs in enumerate([{"roll": 0.7, "flaps": 1, "gear": 0.4, "airbrake": 1}, {"pitch": -1, "yaw": 1}]):
        values = rig.update(**inputs)
        sim.state.part_values[row, : len(values)] = [values[part.name] * part.si_per_unit for part in rig.parts]
        expected.append(rig.node_transforms())
    driven = [part for part in rig.parts if part.motion != "clip" or part.kind == "gear"]
    for name in ENGINES:
        engine = Engine(name, sim)
        nodes = engine.poses().nodes
        assert nodes.keys() == expected[0].keys()
        for node in (node for part in driven for node in part.nodes if node in nodes):
            wanted = engine.importing @ np.array([each[node] for each in expected])
            assert_allclose(nodes[node].matrix @ engine.importing, wanted, atol=1e-8)


def test_a_surface_that_a_clip_moves_follows_the_clip_until_it_is_commanded():
    model = with_gear_clip()
    flap = model.rigged("CTRL_Flap", FLAP, max=40)
    model.clip("Gear_Doors", {flap: (AFT, [0, 30])})
    sim = flying(model.rig(), count=2)
    parts = [replace(part, left_to_clip=2) if part.nodes == (flap,) else part for part in sim.aircraft.parts]
    hinged = next(n for n, part in enumerate(parts) if part.nodes == (flap,) and part.motion == "rotation")
    parts.append(replace(parts[hinged], name="doors", motion="clip", unit="normalized", clip=2, left_to_clip=None))
    sim = Simulation(replace(sim.aircraft, parts=tuple(parts)), count=2)
    sim.state.part_values[:, -1], sim.state.part_values[1, hinged] = 1.0, 0.2
    turns = Rotation.from_quat(sim.poses().nodes[flap].quaternion_xyzw).as_rotvec() @ WORLD_FROM_DRAWING
    assert_allclose(turns, [np.radians(30) * AFT, 0.2 * RIGHT], atol=1e-6)


@pytest.mark.parametrize("physics", ["prop", "kinematic"])
def test_uneven_frames_draw_an_even_turn(physics):
    sim = Simulation(loaded("trainer"), physics=physics, dt=1 / 60)
    if physics == "prop":
        sim.reset(airspeed=50, turn_rate=0.1)
    else:
        sim.controls.yaw = 0.3
    sim.step(120)
    frames, bodies = np.random.default_rng(1).uniform(0.002, 0.03, 40), [sim.poses().body]
    for seconds in frames:
        sim.advance(seconds)
        bodies.append(sim.poses().body)
    speeds = np.linalg.norm(np.diff([body.position[0] for body in bodies], axis=0), axis=1) / frames
    attitudes = Rotation.from_quat([body.quaternion_xyzw[0] for body in bodies])
    assert_allclose(speeds, np.linalg.norm(sim.state.velocity_ned), rtol=0.01)
    assert_allclose(
        (attitudes[1:] * attitudes[:-1].inv()).magnitude() / frames, np.linalg.norm(sim.state.rates_body), rtol=0.02
    )


def test_a_paused_aircraft_is_drawn_still():
    sim = Simulation(loaded("trainer"), count=2)
    sim.state.active = [True, False]
    sim.advance(0.005)
    assert_allclose(sim.poses("z").body.position[:, 1], [0.005 * sim.state.velocity_ned[0, 0], 0])


def test_masks_names_and_copies():
    sim = Simulation(loaded("trainer"), count=3)
    sim.reset(east=[10, 20, 30])
    poses = pickle.loads(pickle.dumps(sim)).poses(mask=[True, False, True])
    assert poses.indices.tolist() == [0, 2]
    assert_allclose(poses.body.position[:, 0], [10, 30])
    assert all(poses.node(poses.node_names[node]) is transforms for node, transforms in poses.nodes.items())
    nobody = Simulation(loaded("delta")).poses(mask=[])
    assert {each.quaternion.shape for each in (nobody.root, *nobody.nodes.values())} == {(0, 4)}
    assert Simulation(replace(loaded("trainer"), model=None)).poses().nodes == {}
    with pytest.raises(HingelineError, match="Did you mean"):
        poses.node(poses.node_names[next(iter(poses.nodes))] + "x")
    with pytest.raises(HingelineError, match="by its index"):
        replace(poses, node_names=("twin",) * len(poses.node_names)).node("twin")


def test_a_bad_number_stays_with_its_aircraft():
    sim = Simulation(loaded("trainer"), count=2)
    before = sim.poses().root.matrix[0]
    sim.state.attitude[1], sim.state.part_values[1], sim.state.velocity_ned[1] = np.nan, np.inf, np.inf
    poses = sim.poses()
    assert_allclose(poses.root.matrix[0], before)
    assert all(np.isfinite(recomposed(each)).all() for each in (poses.root, *poses.nodes.values()))


@pytest.mark.parametrize("name", ENGINES)
def test_an_aircraft_parks_on_a_plane_given_in_the_engines_axes(name):
    sim = Simulation(loaded("trainer"))
    engine = Engine(name, sim)
    axes, point, normal = engine.poses().axes, np.array([5.0, 7.0, 120.0]), np.array([-0.06, 0.03, 1.0])
    sim.external.ground_point_ned = axes.point_to_ned(point @ engine.compass * engine.units)
    sim.external.ground_normal_ned = axes.to_ned(normal @ engine.compass)
    sim.reset(parked=True)
    sim.step(360)
    for side in ("left", "right"):
        assert ((engine.part("wheel", side) - point) @ normal).min() == pytest.approx(0, abs=0.15)


@given(st.sampled_from(list(ENGINES)), st.tuples(*[st.floats(-1e6, 1e6)] * 3))
def test_vectors_convert_both_ways(name, vector_ned):
    arguments, _, compass = ENGINES[name]
    axes, (north, east, down) = EngineAxes(*arguments), vector_ned
    assert_allclose(axes.from_ned(vector_ned), np.array([north, east, -down]) @ compass)
    assert_allclose(axes.point_to_ned(axes.point_from_ned([vector_ned] * 2)), [vector_ned] * 2, atol=1e-9)


@given(st.tuples(*[st.floats(-3, 3)] * 3), st.tuples(*[st.sampled_from([-2.0, -0.01, 0.0, 1.0, 100.0])] * 3))
def test_position_quaternion_and_scale_give_back_the_matrix(turn, scale):
    matrix = compose((1, 2, 3), Rotation.from_rotvec(turn).as_quat(), scale)[None]
    assert_allclose(recomposed(Transforms(matrix)), matrix, atol=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: EngineAxes("x"), "up must be 'y' or 'z'"),
        (lambda: EngineAxes("Y", None), "handedness must be"),
        (lambda: EngineAxes(units_per_metre=0), "above 0"),
        (lambda: EngineAxes().to_ned([1, 2]), "three numbers"),
        (lambda: EngineAxes().from_ned("up"), "three numbers"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(HingelineError, match=message):
        call()
