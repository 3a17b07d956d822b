"""`device="cuda"` against the CPU. With no GPU, the same source and host code run through a stand-in for CuPy."""

import copy
import pickle
import re
import sys

import numpy as np
import pytest
import torch

import hingeline
from benchmarks.gpu import resources
from hingeline import HingelineError, Simulation, World
from hingeline.common.devices import to_cpu
from hingeline.compiler import cuda_source, unroll
from hingeline.dynamics.compiled import CompiledModel
from hingeline.hooks import interp
from hingeline.simulation.compiling import compile_model
from hingeline.simulation.cuda_batch import step_source
from hingeline.simulation.instruments import Instruments
from tests.support.kernels import Compiled, define, in_python, random_rows
from tests.support.random_programs import random_program

COUNT = 200  # two blocks of threads, and the second is not full


class Boosted(hingeline.PropPhysics):
    gain: float = 2.0
    axes = ("boost",)
    states = {"heat": 0.0}  # noqa: RUF012

    def thrust_magnitude(self, craft, engine):
        table = np.array([1.0, 1.5, 0.5])[int(craft.state.time * 7) % 3]
        craft.state.heat = interp(craft.air.speed, (10.0, 60.0), (1.0, 0.0))
        return super().thrust_magnitude(craft, engine) * (1 + self.gain * craft.controls.boost * table)


def hills(seed=0):
    return hingeline.HeightField(np.random.default_rng(seed).uniform(0, 20, (9, 9)), 150.0, repeats=True)


def pair(aircraft="trainer", count=COUNT, **options):
    return [Simulation(hingeline.load(aircraft), count, device=device, **options) for device in ("cpu", "cuda")]


def assert_alike(cpu, gpu, tolerance=1e-9):
    for group in ("external", "controls", "state"):
        for name, expected in vars(getattr(cpu, group)).items():
            found = to_cpu(getattr(gpu, group)[name])
            assert found.dtype == expected.dtype, name
            scale = max(np.abs(np.nan_to_num(expected.astype(float))).max(initial=0), 1)
            np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * scale, err_msg=name)


def scatter(sim):
    """A quarter each are parked, cruising, tumbling near the ground, and tumbling at up to 15 km."""
    rng, quarter = np.random.default_rng(1), np.arange(sim.count) % 4

    def uniform(low, high, *shape):
        return rng.uniform(low, high, (sim.count, *shape))

    place = {"north": uniform(-900, 900), "east": uniform(-900, 900), "heading": uniform(0, 6)}
    sim.reset(**place)
    sim.reset(mask=quarter == 0, parked=True, **place)
    tumbling = {"pitch": uniform(-1.5, 1.5), "bank": uniform(-3, 3), "rates_body": uniform(-1, 1, 3)}
    altitude, airspeed = (
        np.where(quarter == 2, uniform(21, 30), uniform(100, 15_000)),
        uniform(0.3, 4) * sim.stall_speed,
    )
    sim.reset(mask=quarter > 1, trim=False, altitude=altitude, airspeed=airspeed, **tumbling, **place)
    for name in ("pitch", "roll", "yaw", *sim.physics.axes):
        sim.controls[name] = uniform(-1, 1)
    for name in ("throttle", "flaps", "airbrake", "brake"):
        sim.controls[name] = uniform(0, 1)
    sim.external.mass_scale, sim.external.wind_ned = uniform(0.9, 1.1), uniform(-3, 3, 3)
    sim.step(240)
    sim.state.active[::11] = False


@pytest.mark.parametrize(
    ("aircraft", "physics"),
    [
        *((name, None) for name in ("trainer", "jet", "delta", "wing")),
        *(("trainer", physics) for physics in ("tables", "classic", "kinematic", Boosted)),
    ],
)
def test_a_step_is_the_cpus_parked_stalled_in_turbulence_and_over_terrain(cupy, aircraft, physics):
    world = World(wind_ned=(3, -4, 0), gustiness=0.5, turbulence=1.5, temperature_offset=10, terrain=hills())
    cpu, gpu = pair(aircraft, physics=physics, world=world)
    scatter(cpu)
    assert physics or (cpu.state.stalled.any() and cpu.state.on_ground.any())
    gpu.restore(cpu.snapshot())
    cpu.step(), gpu.step()
    assert_alike(cpu, gpu)


def test_an_aircraft_too_large_to_unroll_or_to_pass_by_value_flies_alike(cupy, monkeypatch):
    monkeypatch.setattr(unroll, "_MOST_UNROLLED", 40)
    monkeypatch.setattr(cuda_source, "_MOST_ARGUMENT_BYTES", 1000)
    cpu, gpu = pair()
    scatter(cpu)
    gpu.restore(cpu.snapshot())
    cpu.step(), gpu.step()
    assert_alike(cpu, gpu)


@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-9), ("float32", 2e-3)])
def test_resets_commands_and_a_changing_world_do_as_on_the_cpu(cupy, dtype, tolerance):
    world = World(terrain=hills())
    cpu, gpu = pair(count=6, dtype=dtype, world=world, seed=3)
    for sim, xp in ((cpu, np), (gpu, cupy)):
        sim.reset(mask=xp.arange(6) % 2 == 1, airspeed=xp.linspace(40, 55, 6), seed=xp.arange(6))
        sim.reset(mask=[4], parked=True)
        sim.controls.roll, sim.controls.pitch, sim.controls.flaps = xp.linspace(-0.3, 0.3, 6), [0.1] * 6, 1
        sim.command("rudder", 0.1, mask=[0, 1]), sim.jam("elevator", mask=xp.asarray([2]))
    for change in (lambda: None, lambda: setattr(world, "turbulence", 1.0), lambda: world.terrain.heights.fill(-5)):
        change()
        cpu.step(30), gpu.step(30)
        assert_alike(cpu, gpu, tolerance)
    assert (gpu.state.ground_altitude.get() == -5).all()
    for name in (name for name, member in vars(Instruments).items() if isinstance(member, property)):
        found, expected = getattr(gpu.instruments, name), getattr(cpu.instruments, name)
        assert isinstance(found, cupy.ndarray)
        np.testing.assert_allclose(found.get(), expected, rtol=tolerance, atol=10 * tolerance, err_msg=name)


def test_snapshots_and_copies_replay_bit_for_bit_however_the_steps_are_cut(cupy):
    cpu, gpu = pair(count=3, world=World(turbulence=1.0))
    snapshot, twins = gpu.snapshot(), [copy.deepcopy(gpu), pickle.loads(pickle.dumps(gpu))]
    assert isinstance(snapshot.data, cupy.ndarray)
    gpu.step(1100)
    for twin in twins:
        twin.step(7), twin.step(1093)
        assert twin.device == "cuda" and (twin.state.position_ned == gpu.state.position_ned).all()
    gpu.restore(snapshot)
    assert_alike(cpu, gpu, 0)
    gpu.step(5), cpu.restore(gpu.snapshot())
    assert_alike(cpu, gpu, 0)
    assert (gpu.linearise(1).A == cpu.linearise(1).A).all()
    assert (gpu.panel_loads(2).force_body == cpu.panel_loads(2).force_body).all()


def test_pytorch_shares_every_array_and_none_has_gaps(cupy):
    gpu = Simulation(hingeline.load("trainer"), 64, device="cuda", dtype="float32")
    for array in (*vars(gpu.state).values(), *vars(gpu.controls).values(), *vars(gpu.external).values()):
        assert array.T.flags.c_contiguous and array.data.ptr % 16 == 0
        assert not array.size or torch.from_dlpack(array).data_ptr() == array.data.ptr
    bank = gpu.instruments.bank
    torch.from_dlpack(gpu.controls.roll)[::2] = 0.5
    gpu.step(120)
    assert ((gpu.instruments.bank - bank).get() > 0.1).tolist() == [True, False] * 32


def test_a_changed_parameter_or_mass_is_the_same_source():
    model = compile_model(hingeline.load("trainer"), Boosted(gain=2.0))
    other = CompiledModel(model.airframe._replace(mass=900.0), Boosted(gain=3.0), model.longest_step)
    assert step_source(model, 32).text == step_source(other, 32).text


@pytest.mark.parametrize("seed", range(8))
def test_random_programs_give_exactly_what_python_does(cupy, seed):
    is_users = seed < 4
    text = random_program(seed, True, is_users, False)
    program = define(text, __name__="cell" if is_users else "hingeline.cell")["program"]
    rows, compiled = random_rows(21, seed), Compiled(program)
    for is_unrolled in (False, True):
        assert compiled.in_cuda(rows, is_unrolled) == in_python(program, rows), text


def test_nvidias_compiler_keeps_nearly_all_of_the_trainers_step_in_registers():
    found = resources(step_source(compile_model(hingeline.load("trainer")), 32))
    assert found.spill_store_bytes < 1000


def test_bad_values_are_refused_on_the_gpu_too(cupy):
    gpu = Simulation(hingeline.load("trainer"), 3, device="cuda")
    with pytest.raises(HingelineError, match="pitch must be finite, but is nan for aircraft 1"):
        gpu.controls.pitch = cupy.asarray([0, np.nan, 0])
    with pytest.raises(HingelineError, match=r"shape \(3,\)"):
        gpu.controls.pitch = cupy.zeros(4)
    assert not gpu.controls.pitch.any()


def test_what_needs_the_cpu_says_so(cupy, tmp_path):
    gpu = Simulation(hingeline.load("trainer"), 2, device="cuda")
    file = tmp_path / "flight.hlr"
    for use in (hingeline.Autopilot, hingeline.show, Simulation.poses, Simulation.differentiable):
        with pytest.raises(HingelineError, match="needs a simulation on the CPU"):
            use(gpu)
    with pytest.raises(HingelineError, match="needs a simulation on the CPU"):
        hingeline.Recorder(gpu, file)
    assert not file.exists()


def test_with_no_extra_no_gpu_or_another_device_there_is_one_plain_message(monkeypatch):
    import cupy

    def find_no_gpu():
        raise cupy.cuda.runtime.CUDARuntimeError(100)

    aircraft = hingeline.load("trainer")
    with pytest.raises(HingelineError, match="device is 'cpu' or 'cuda', not 'gpu'"):
        Simulation(aircraft, device="gpu")
    monkeypatch.setattr(cupy.cuda.runtime, "getDeviceCount", find_no_gpu)
    with pytest.raises(HingelineError, match=r"no NVIDIA GPU .*cudaErrorNoDevice"):
        Simulation(aircraft, device="cuda")
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(HingelineError, match=re.escape("hingeline[cuda]")):
        Simulation(aircraft, device=torch.device("cuda"))
