import asyncio
from pathlib import Path

import aiohttp
import numpy as np
import pytest

from hingeline.gltf.build import Builder, PrimitiveData
from hingeline.gltf.read import read_bytes
from hingeline.server.hangar.inspection import inspect_model
from tests.support.browser_hangar import HangarServer
from tests.support.rigs import AILERON, UP, Model, both, drum


@pytest.fixture
def server():
    server = HangarServer(Path("trainer"))
    yield server
    server.stop()


def talk(server, conversation):
    async def run():
        async with aiohttp.ClientSession(server.link) as session:
            return await conversation(session)

    return asyncio.run(run())


async def next_of(socket, kind):
    while (message := await socket.receive_json())["type"] != kind:
        pass
    return message


def exhibit_of(glb, folder):
    (folder / "model.glb").write_bytes(glb)
    return inspect_model(str(folder / "model.glb"))


def test_pages_share_the_sliders_which_are_held_to_their_ranges(server):
    settings = {"type": "settings", "controls": {"flaps": 99, "warp": 1}, "held": [["rudder", 1e300], ["gone", 1]]}

    async def conversation(session):
        async with session.ws_connect("hangar") as first, session.ws_connect("hangar") as second:
            await next_of(second, "pose")
            await first.send_json(settings)
            assert await next_of(second, "settings") == settings
            server.step(60)
            return await next_of(second, "pose")

    values = talk(server, conversation)["values_si"]
    for part, value in zip(server.hangar.inspection.rig.parts, values, strict=True):
        assert np.degrees(value) == pytest.approx(part.max if part.kind in ("flap", "rudder") else 0)


@pytest.mark.parametrize("frame", ["", "[]", '{"type": "pose"}', '{"controls": {"roll": 1e999}}', '{"held": [[1]]}'])
def test_nonsense_is_answered_with_goodbye(server, frame):
    async def conversation(session):
        async with session.ws_connect("hangar") as socket:
            await socket.send_str(frame)
            return await next_of(socket, "goodbye")

    assert "did not understand" in talk(server, conversation)["reason"]


@pytest.mark.parametrize("headers", [{"Host": "elsewhere.test"}, {"Origin": "http://elsewhere.test"}])
def test_only_its_own_page_is_answered(server, headers):
    model = server.hangar.inspection.shown.model.url

    async def conversation(session):
        refused = [await session.get(url, headers=headers) for url in ("", "hangar", model)]
        return [each.status for each in (*refused, await session.get(model), await session.get("models/other.glb"))]

    assert talk(server, conversation) == [403, 403, 403, 200, 404]


def test_a_split_mesh_is_served_split_and_idle_controls_are_marked(tmp_path):
    model = Model()
    model.add("Ailerons", both(AILERON))
    exhibit = exhibit_of(model.builder.glb(), tmp_path)
    nodes = read_bytes(exhibit.glb, "served").nodes
    assert all(nodes[part.nodes[0]].mesh is not None for part in exhibit.shown.model.parts)
    for part, notes in zip(exhibit.shown.model.parts, exhibit.shown.notes, strict=True):
        assert notes.is_cut == (part.kind != "aileron")
    assert [part.kind for part in exhibit.shown.model.parts].count("aileron") == 2
    moving = {control.name for control in exhibit.shown.controls if control.moves_parts}
    assert moving >= {"pitch", "roll", "yaw"} and not moving & {"gear", "wheels", "throttle"}


def test_what_is_no_aircraft_is_shown_with_the_reason(tmp_path):
    file = Builder()
    assert "no triangles" in exhibit_of(file.glb(), tmp_path).shown.figures
    file.node("Barrel", mesh=file.mesh(PrimitiveData(drum(np.zeros(3), UP, 1.0, 2.0))))
    assert "--forward" in exhibit_of(file.glb(), tmp_path).shown.figures
