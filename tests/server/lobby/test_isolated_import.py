"""Whatever one client uploads, the other pilots fly on."""

import asyncio
import base64
import hashlib
import json
import struct
import sys
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import urlsplit

import aiohttp
import numpy as np
import pytest
from msgspec import structs

from hingeline.aircraft.aircraft import AircraftMesh
from hingeline.common.errors import HingelineError
from hingeline.gltf.images import one_pixel_png
from hingeline.loading.load import load
from hingeline.server.choice import SHARED_UPLOADS, ModelLimits
from hingeline.server.lobby import isolated_import
from hingeline.server.lobby.isolated_import import check_model_limits
from hingeline.server.lobby.uploads import UploadStore, upload_key
from tests.support.company import heard, until, while_others_fly
from tests.support.gltf_files import add_instances, json_of, one_mesh, textured, zipped
from tests.support.lobbies import stored
from tests.support.rigs import complete


async def posted(company, files):
    form = aiohttp.FormData()
    for name, content in files.items():
        form.add_field("file", content, filename=name)
    async with company.session.post(company.link + "uploads", data=form) as response:
        return await response.json()


async def choosing(company, source):
    client, pilot_id = await company.joined()
    await heard(client, "menu")
    await client.send_json({"type": "choose", "number": 1, "choice": {"source": source}})
    return client, pilot_id


def answer_to(files, **options):
    async def upload(company):
        client, _ = await choosing(company, (await posted(company, files))["source"])
        return await heard(client, "menu", "refusal")

    return while_others_fly(upload, **options)


def with_model_limits(**limits):
    return structs.replace(SHARED_UPLOADS, model=ModelLimits(**limits))


def test_a_model_is_sent_once_imported_once_and_served_whole(monkeypatch):
    imports, real = [], isolated_import._run_worker
    monkeypatch.setattr(isolated_import, "_run_worker", lambda *order: imports.append(order) or real(*order))
    builder = complete().builder
    builder.add("textures", {"source": builder.add("images", {"uri": "http://example.test/paint.png"})})
    glb = builder.glb()
    key = upload_key({PurePosixPath("plane.glb"): hashlib.sha256(glb).hexdigest()})

    async def share(company):
        async def is_kept():
            return (await (await company.session.get(f"{company.link}uploads?source={key}")).json())["source"] == key

        assert not await is_kept()
        assert await posted(company, {"plane.glb": glb}) == {"source": key}
        assert await is_kept()
        for client, _ in [await choosing(company, key) for _ in range(2)]:
            url = (await heard(client, "arrival", "refusal"))["pilot"]["aircraft"]["model"]["url"]
        response = await company.session.get(company.link + url)
        return url, response.headers["Cache-Control"], await response.read()

    url, caching, served = while_others_fly(share)
    assert (len(imports), url) == (1, f"models/{hashlib.sha256(served).hexdigest()}.glb")
    assert "immutable" in caching
    assert '"uri"' not in json.dumps(json_of(served))


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a.glb": b"glTF and then rubbish"}, "a.glb"),
        ({"a.zip": zipped({"a.glb": bytes(3_000_000)})}, "the limit is 2,000,000"),
        ({"a.toml": b'name = "A"\n[model]\nfile = "../../other.glb"'}, "did not come with it"),
    ],
    ids=["rubbish", "zip bomb", "outside"],
)
def test_a_bad_upload_is_refused(files, reason):
    refusal = answer_to(files, limits=with_model_limits(expanded_bytes=2_000_000))["reason"]
    assert reason in refusal
    assert "hingeline-" not in refusal


@pytest.mark.parametrize("script", ["import os; os._exit(1)", "while True: pass"], ids=["crashes", "never ends"])
def test_an_import_that_fails_badly_is_given_up(script, monkeypatch):
    monkeypatch.setattr(isolated_import, "COMMAND", (sys.executable, "-c", script))
    assert "gave up" in answer_to({"a.glb": b"glTF"}, limits=with_model_limits(import_s=0.5))["reason"]


def test_a_slow_import_does_not_keep_others_from_a_built_in(monkeypatch):
    monkeypatch.setattr(isolated_import, "COMMAND", (sys.executable, "-c", "import sys; sys.stdin.buffer.read()"))
    workers, start = [], isolated_import.subprocess.Popen
    monkeypatch.setattr(
        isolated_import.subprocess, "Popen", lambda *a, **k: workers.append(start(*a, **k)) or workers[-1]
    )

    async def queue(company):
        slow, _ = await choosing(company, (await posted(company, {"a.glb": b"glTF"}))["source"])
        await until(lambda: workers)
        menu = await heard((await choosing(company, "jet"))[0], "menu")
        was_working = workers[0].poll() is None
        workers[0].kill()
        await heard(slow, "refusal")
        return menu["choice"]["source"], was_working

    assert while_others_fly(queue) == ("jet", True)


@pytest.mark.parametrize(("length", "status"), [(60_000_000, b"413"), (1000, b"408")], ids=["oversized", "stalled"])
def test_an_upload_that_is_too_large_or_too_slow(length, status, monkeypatch):
    monkeypatch.setattr("hingeline.server.lobby.uploads.UPLOAD_TIMEOUT_S", 0.2)

    async def begin(company):
        link = urlsplit(company.link)
        reader, writer = await asyncio.open_connection(link.hostname, link.port)
        writer.write(
            f"POST {link.path}uploads HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n"
            "Content-Type: multipart/form-data; boundary=x\r\n\r\n"
            '--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\nglTF'.encode()
        )
        line = await reader.readline()
        writer.close()
        return line.split()[1], company.server.sky.lobby.catalogue.uploads.kept

    assert while_others_fly(begin) == (status, {})


@pytest.mark.parametrize(
    ("limits", "is_flown", "reason"),
    [
        ({"kept": 1}, False, "no room"),
        ({"kept": 1, "spared_s": 0}, True, "no room"),
        ({"per_minute": 1}, False, "too many"),
    ],
)
def test_a_second_upload_cannot_push_out_one_that_is_new_or_flown(limits, is_flown, reason):
    uploads = UploadStore(structs.replace(SHARED_UPLOADS, **limits), lambda: uploads.kept if is_flown else ())
    first = asyncio.run(stored(uploads, {"a.glb": b"1"}))
    with pytest.raises(HingelineError, match=reason):
        asyncio.run(stored(uploads, {"a.glb": b"2"}))
    assert list(uploads.kept) == [first]
    uploads.close()


def painted(image, samplers=1):
    builder = textured("")
    builder.json["images"][0] = {"bufferView": builder.add_view(image)}
    builder.json["textures"] += [{"source": 0, "sampler": builder.add("samplers", {})} for _ in range(samplers - 1)]
    return builder


def png_of(side):
    png = one_pixel_png((0, 0, 0))
    return png[:16] + struct.pack(">II", side, side) + png[24:]


def instanced(copies):
    add_instances(builder := one_mesh(), 0, TRANSLATION=np.zeros((copies, 3)))
    return builder


def with_empty_accessor(count):
    (builder := one_mesh()).add("accessors", {"componentType": 5126, "type": "VEC3", "count": count})
    return builder


@pytest.fixture(scope="module")
def trainer():
    return load("trainer")


@pytest.mark.parametrize(
    ("builder", "reason"),
    [
        (painted(png_of(16384)), "268,435,456 pixels"),
        (painted(png_of(4096), samplers=5), "83,886,080 pixels"),
        (painted(b"GIF89a" + bytes(20)), "no PNG"),
        (textured("data:image/png;base64," + base64.b64encode(png_of(1)).decode()), "outside itself"),
        (instanced(101), "101 triangles"),
        (with_empty_accessor(10**8), "once expanded"),
    ],
)
def test_what_would_swamp_a_browser_is_not_passed_on(trainer, builder, reason):
    with pytest.raises(HingelineError, match=reason):
        check_model_limits(replace(trainer, model=AircraftMesh(builder.glb(), np.eye(4))), ModelLimits(triangles=100))


def test_the_limits_leave_room_for_the_built_ins_and_count_their_parts(trainer):
    check_model_limits(trainer, ModelLimits())
    with pytest.raises(HingelineError, match="moving parts"):
        check_model_limits(trainer, ModelLimits(parts=len(trainer.parts) - 1))
