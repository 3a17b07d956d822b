import asyncio
import csv
import io
import re
import subprocess
import sys
import urllib.request
import zipfile

import aiohttp
import pytest

from hingeline.server.protocol import VERSION
from tests.support.commands import run_command
from tests.support.recordings import fake_visual, recorded, saved

WITHOUT_LLVM = "import sys; sys.modules['llvmlite'] = None; from hingeline.cli.main import main; main()"


def replay(*arguments):
    command = [sys.executable, "-c", WITHOUT_LLVM, "replay", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")


def test_it_serves_the_model_and_exports_without_the_compiler_and_says_that_it_was_cut_off(tmp_path):
    with replay(saved(tmp_path, recorded(3)[:-5]), "--no-browser", "--port", 0, "--latitude", 47) as server:
        try:
            link = server.stdout.readline().strip()
            assert link, server.stderr.read()
            assert "cut off after 3.0 s" in server.stderr.readline()
            assert urllib.request.urlopen(link + fake_visual().info.model.url).read() == fake_visual().glb
            archive = zipfile.ZipFile(io.BytesIO(urllib.request.urlopen(f"{link}export/flight.zip.acmi").read()))
            assert b"ReferenceLatitude=47.0" in archive.read("flight.txt.acmi")
        finally:
            server.kill()


@pytest.mark.parametrize(("output", "words"), [("out.kml", "End its name with .csv"), ("flight.csv", "is an input")])
def test_a_mistake_is_one_line_and_writes_nothing(tmp_path, output, words):
    path = saved(tmp_path, content := recorded(1), "flight.csv")
    done = run_command("replay", path, "-o", tmp_path / output)
    assert (done.returncode, done.stderr.count("\n"), words in done.stderr) == (2, 1, True)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [content]


@pytest.mark.slow
def test_a_flight_that_is_killed_replays(tmp_path):
    path = tmp_path / "flight.hlrec"

    async def watch_until_two_seconds_are_on_the_disk(link):
        async with aiohttp.ClientSession() as session, session.ws_connect(f"{link}socket") as socket:
            await socket.send_json({"type": "join", "version": VERSION})
            while not re.search(rb'"end_s":([2-9]|\d\d)', path.read_bytes()):
                await asyncio.sleep(0.1)

    command = [sys.executable, "-m", "hingeline", "fly", "trainer", "--no-browser", "--port", "0", "--record", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as flight:
        try:
            link = flight.stdout.readline().strip()
            asyncio.run(asyncio.wait_for(watch_until_two_seconds_are_on_the_disk(link), 120))
        finally:
            flight.kill()
    with replay(path, "-o", tmp_path / "out.csv") as export:
        assert "was cut off after" in export.communicate()[1]
    *_, last = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines())
    assert (float(last["time_s"]) >= 2, last["aircraft"], last["on_ground"]) == (True, "Trainer", "1")
