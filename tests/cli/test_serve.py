import asyncio
import subprocess
import sys

import aiohttp
import pytest

from hingeline.record.recording import read_recording
from hingeline.server.protocol import VERSION, Join, Pause, encode
from tests.support.commands import run_command

SERVE = [sys.executable, "-m", "hingeline", "serve", "--port", "0"]


async def visit(link):
    """Gives the world that the first pilot is told of, and all that a second hears."""
    async with aiohttp.ClientSession() as session, session.ws_connect(link + "socket") as first:
        await first.send_str(encode(Join(version=VERSION, name="[red]Ada\x1b[2J")))
        await first.send_str(encode(Pause(paused=False)))
        heard = [await first.receive_json() for _ in range(12)]
        async with session.ws_connect(link + "socket") as second:
            await second.send_str(encode(Join(version=VERSION)))
            return heard[1]["world"], await second.receive_json()


@pytest.mark.skipif(sys.platform == "win32", reason="there, terminate leaves no time to close the recording")
@pytest.mark.slow
def test_it_serves_its_weather_to_so_many_pilots_and_logs_and_records_them(tmp_path):
    command = [*SERVE, "--pilots", "1", "--wind", "4", "--wind-from", "90", "--record", tmp_path / "sky.hlrec"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            link = server.stdout.readline().strip()
            assert link.startswith("http://127.0.0.1:")
            world, answer = asyncio.run(visit(link))
        finally:
            server.terminate()
        _, log = server.communicate()
    assert world["wind_ned_m_s"] == pytest.approx([0, -4, 0]) and world["terrain"]
    assert answer["type"] == "goodbye" and "full" in answer["reason"]
    assert "[red]Ada[2J has joined" in log and "\x1b[2J" not in log and "Traceback" not in log
    assert (server.returncode, len(read_recording(tmp_path / "sky.hlrec"))) == (0, 1)


def test_a_wind_that_is_no_number_is_refused():
    result = run_command("serve", "--port", 0, "--wind", "nan")
    assert (result.returncode, result.stdout, "--wind" in result.stderr) == (2, "", True)
