import asyncio
import http.client
import io
import json
import subprocess
import sys
from pathlib import PureWindowsPath
from urllib.parse import quote, urlsplit

import aiohttp
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hingeline.common.errors import HingelineError
from hingeline.server.choice import UploadLimits
from hingeline.server.lobby.uploads import UploadStore, safe_path
from tests.support.browser_lobby import lobby_server
from tests.support.lobbies import stored


@pytest.fixture
def in_use():
    return set()


@pytest.fixture
def uploads(in_use):
    uploads = UploadStore(UploadLimits(size_bytes=10, files=3, kept=3, kept_bytes=20), lambda: in_use)
    yield uploads
    uploads.close()


def store(uploads, files):
    return asyncio.run(stored(uploads, files))


@given(st.lists(st.sampled_from(["..", ".", "/", "\\", "C:", " ", "nul", "a", "\0", "\ud800", "é", ":"])).map("".join))
@example(".. /x")
@example("//host/share/x")
def test_no_name_leaves_its_folder_on_any_system(name):
    try:
        path = safe_path(name)
    except HingelineError:
        return
    on_windows = PureWindowsPath(str(path))
    assert on_windows.parts == path.parts
    assert not on_windows.anchor
    for part in path.parts:
        assert part.encode().rstrip(b". ") == part.encode() != b""
        assert part.partition(".")[0].strip() != "nul"


def test_ordinary_names_are_kept():
    assert str(safe_path("Düsenjäger 2/textures\\wing (1).PNG")) == "Düsenjäger 2/textures/wing (1).PNG"


def test_the_same_files_are_kept_once_and_removed_at_the_end(uploads):
    key = store(uploads, {"a.gltf": b"1", "../b.bin": b"2"})
    assert store(uploads, {"b.bin": b"2", "a.gltf": b"1"}) == key != store(uploads, {"a.gltf": b"1", "b.bin": b"3"})
    folder = uploads.kept[key].folder
    assert (folder / "b.bin").read_bytes() == b"2"
    assert len(list(folder.parents[1].iterdir())) == 2
    uploads.close()
    assert not folder.parents[1].exists()


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a": b"x" * 6, "b": b"x" * 6}, "more than .* MB"),
        (dict.fromkeys("abcd", b""), "more than 3 files"),
        ({"a": b"", "a/b": b""}, "Two of the files"),
        ({"a": b"", "a.": b""}, "Two of the files"),
        ({"a" * 201: b""}, "too long"),
        ({}, "no files"),
    ],
)
def test_a_refused_upload_leaves_nothing(uploads, files, reason):
    root = uploads.kept[store(uploads, {"first": b"1"})].folder.parents[1]
    with pytest.raises(HingelineError, match=reason):
        store(uploads, files)
    assert len(list(root.iterdir())) == len(uploads.kept) == 1


def test_the_oldest_that_is_not_in_use_makes_way(uploads, in_use):
    flown, idle = store(uploads, {"a": b"1" * 8}), store(uploads, {"b": b"2" * 8})
    idle_folder = uploads.kept[idle].folder
    in_use.add(flown)
    newest = store(uploads, {"c": b"3" * 8})
    assert list(uploads.kept) == [flown, newest]
    assert not idle_folder.exists()
    in_use.add(newest)
    with pytest.raises(HingelineError, match="no room"):
        store(uploads, {"d": b"4" * 8})


def test_files_arrive_whole_over_http():
    files = {"Flugzeug ü/scene.gltf": b"{}", "Flugzeug ü/data.bin": bytes(range(256)) * 5000, "Flugzeug ü/empty": b""}

    async def post(link):
        form = aiohttp.FormData(quote_fields=False)
        for name, content in files.items():
            form.add_field("file", io.BytesIO(content), filename=quote(name, safe=""))
        async with aiohttp.request("POST", link + "uploads", data=form) as response:
            return await response.json()

    with lobby_server() as server:
        folder = server.session.lobby.catalogue.uploads.kept[asyncio.run(post(server.link))["source"]].folder
        assert {name: (folder / name).read_bytes() for name in files} == files
    assert not folder.exists()


@pytest.mark.parametrize(
    ("length", "body", "status", "reason"),
    [
        (600_000_000, b"", 413, "500 MB"),
        (7, b"rubbish", 400, "did not arrive"),
        (None, b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\ncut sh', 400, "did not"),
    ],
)
def test_an_oversized_or_broken_form_is_refused_at_once(length, body, status, reason):
    with lobby_server() as server:
        connection = http.client.HTTPConnection(urlsplit(server.link).netloc, timeout=60)
        headers = {"Content-Length": length or len(body), "Content-Type": "multipart/form-data; boundary=x"}
        connection.request("POST", urlsplit(server.link).path + "uploads", body, headers)
        response = connection.getresponse()
        assert response.status == status
        assert reason in json.load(response)["reason"]
        connection.close()
        assert not server.session.lobby.catalogue.uploads.kept


KEEPER = """
import asyncio, sys
from hingeline.server.choice import UploadLimits
from hingeline.server.lobby.uploads import UploadStore
async def each(item):
    yield item
uploads = UploadStore(UploadLimits(), set)
asyncio.run(uploads.receive(each(("plane.glb", each(b"glTF"))), 4))
print(flush=True)
sys.stdin.read()
"""


def test_the_next_server_removes_a_killed_ones_uploads_and_no_living_ones(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with subprocess.Popen([sys.executable, "-c", KEEPER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout.readline()
        UploadStore(UploadLimits(), set)
        assert len(list(tmp_path.rglob("plane.glb"))) == 1
        server.kill()
    UploadStore(UploadLimits(), set)
    assert list(tmp_path.iterdir()) == []
