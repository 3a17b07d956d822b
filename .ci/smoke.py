"""One short, real use of each dependency. check_floors.py runs it in an empty folder."""

import asyncio
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import aiohttp
import gymnasium
import numpy as np
from scipy import stats
from stable_baselines3 import PPO
from typer.main import get_command

import hingeline
from hingeline.cli.main import app
from hingeline.convert.read import read_model
from hingeline.learn.sb3 import TaskVecEnv
from hingeline.server.protocol import VERSION
from tests.support import airframes, gltf_files, mesh_files
from tests.support.bare_models import saved
from tests.support.browser_pilot import pilot_of
from tests.support.browser_server import stepped_server


def printed(*arguments: str) -> str:
    command = [sys.executable, "-m", "hingeline", *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def check_help() -> None:
    for command in ([], *([name] for name in get_command(app).commands)):
        assert "Usage" in printed(*command, "--help")


def check_trim_and_autopilot() -> None:
    sim = hingeline.Simulation(hingeline.load("trainer"), 3)
    sim.reset(altitude=1000, airspeed=[45, 50, 45])
    sim.step(120)
    np.testing.assert_allclose(sim.instruments.airspeed, [45, 50, 45], atol=0.01)
    hingeline.Autopilot(sim, altitude=1050).fly(90)
    np.testing.assert_allclose(sim.instruments.altitude, 1050, atol=5)


def check_compressed_meshes() -> None:
    corners, faces = gltf_files.TETRAHEDRON
    meshopt = gltf_files.one_mesh(corners, faces)
    gltf_files.compress_with_meshopt(meshopt, 0, corners.astype("<f4"), "ATTRIBUTES")
    for model in (meshopt, gltf_files.draco_model(corners, faces)):
        np.testing.assert_allclose(gltf_files.signed_volume(gltf_files.scene_of(model).triangles(0)), 1 / 6, rtol=1e-3)


def check_other_formats() -> None:
    Path("plane.fbx").write_bytes(mesh_files.fbx())
    document = read_model("plane.fbx")
    assert (document.nodes[-1].name, len(document.images)) == ("Fin", 1)


def check_commands() -> None:
    saved(Path("plane.glb"), plane=airframes.monoplane())
    assert printed("import", "plane.glb", "-o", "plane.toml").startswith("Wrote")
    assert printed("import", "plane.toml", "--refresh", "--mass", "800").startswith("Refreshed")
    assert "800 kg" in printed("report", "plane.toml")


def check_recording() -> None:
    printed("run", "trainer", "--seconds", "5", "--altitude", "500", "-o", "flight.csv", "--record", "flight.hlrec")
    assert len(Path("flight.csv").read_text(encoding="utf-8").splitlines()) == 52
    printed("replay", "flight.hlrec", "-o", "flight.acmi")
    assert "T=" in Path("flight.acmi").read_text(encoding="utf-8")


def check_text_that_is_not_utf8() -> None:
    trainer = (files("hingeline.aircraft") / "builtin/trainer.toml").read_text(encoding="utf-8")
    Path("french.toml").write_bytes(f"# Modèle d'école, déjà vérifié à côté du hangar\n{trainer}".encode("cp1252"))
    assert hingeline.load("french.toml", fit=False).name == hingeline.load("trainer").name


def check_server() -> None:
    async def join(link: str) -> None:
        async with aiohttp.ClientSession() as session:
            async with session.get(link + "fly.js", raise_for_status=True) as response:
                assert await response.read()
            async with session.ws_connect(link + "socket") as socket:
                await socket.send_json({"type": "join", "version": VERSION})
                assert (await socket.receive_json(timeout=120))["type"] == "welcome"

    with stepped_server(pilot_of()) as server:
        asyncio.run(join(server.link))


def check_sweep() -> None:
    trainer = hingeline.load("trainer")

    def trim(cases):
        sim = cases.simulation(trainer)
        sim.reset(airspeed=cases["airspeed"])
        return {"alpha": sim.instruments.alpha}

    table = hingeline.sweep(trim, random={"airspeed": stats.uniform(40, 10)}, repeats=8, checkpoint="checkpoint")
    assert (np.diff(table["alpha"][np.argsort(table["airspeed"])]) < 0).all()


def check_learning() -> None:
    env = gymnasium.make("hingeline/Heading-v0")
    assert env.reset(seed=0)[0] in env.observation_space
    envs = TaskVecEnv("hingeline/Heading-v0", 4, max_episode_steps=6)
    assert PPO("MlpPolicy", envs, n_steps=8, batch_size=32, n_epochs=1).learn(32).num_timesteps == 32


def check_casadi() -> None:
    model = hingeline.Simulation(hingeline.load("wing")).differentiable(ground=False)
    np.testing.assert_allclose(
        np.ravel(model.casadi()(model.x[0], model.u[0])), model.step(model.x, model.u)[0], atol=1e-9
    )


if __name__ == "__main__":
    for name, check in dict(globals()).items():
        if name.startswith("check_"):
            print(name, flush=True)
            check()
