import http.client
import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from typer.testing import CliRunner

from hingeline.cli.main import app
from hingeline.server.site import listen
from tests.support.commands import run_command
from tests.support.rigs import complete

FLY = [sys.executable, "-m", "hingeline", "fly", "--no-browser"]
sends_ctrl_c = pytest.mark.skipif(sys.platform == "win32", reason="only a console can send Ctrl-C on Windows")


@contextmanager
def started(command, **environment):
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def refusal(*arguments):
    result = run_command("fly", "--no-browser", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    return line


def test_a_missing_file_is_one_line(tmp_path):
    assert "absent.glb" in refusal(tmp_path / "absent.glb")


def test_a_file_that_is_not_gltf_is_one_line(tmp_path):
    (tmp_path / "notes.glb").write_bytes(b"shopping list")
    assert "notes.glb" in refusal(tmp_path / "notes.glb")


def test_a_busy_port_is_found_before_anything_is_loaded(tmp_path):
    with listen(0) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal(tmp_path / "absent.glb", "--port", port)


@sends_ctrl_c
def test_the_link_answers_once_printed_and_ctrl_c_is_one_line():
    with started([*FLY, "--port", "0"]) as server:
        link = urlsplit(server.stdout.readline().strip())
        connection = http.client.HTTPConnection(link.netloc)
        connection.request("GET", link.path)
        assert b"<canvas>" in connection.getresponse().read()
        server.send_signal(signal.SIGINT)
        _, errors = server.communicate()
        connection.close()
    assert (server.returncode, errors.splitlines()[-1]) == (0, "Stopped.")
    assert "Traceback" not in errors


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
def test_a_plain_kill_leaves_no_upload_behind(tmp_path):
    form = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.glb"\r\n\r\nglTF\r\n--x--\r\n'
    with started([*FLY, "--port", "0"], TMPDIR=str(tmp_path)) as server:
        link = urlsplit(server.stdout.readline().strip())
        connection = http.client.HTTPConnection(link.netloc)
        connection.request("POST", f"{link.path}uploads", form, {"Content-Type": "multipart/form-data; boundary=x"})
        assert "source" in json.load(connection.getresponse())
        connection.close()
        assert list(tmp_path.rglob("a.glb"))
        server.terminate()
        server.communicate()
    assert (server.returncode, list(tmp_path.iterdir())) == (0, [])


@sends_ctrl_c
def test_ctrl_c_ends_work_that_would_swallow_it():
    script = """
import time
from hingeline.cli.terminal import run_interruptibly

def stubborn():
    print("working", flush=True)
    while True:
        try:
            time.sleep(1)
        except KeyboardInterrupt:
            pass

run_interruptibly(stubborn)
"""
    with started([sys.executable, "-c", script]) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=120) == ("", "Stopped.\n")
    assert process.returncode == 130


@pytest.mark.parametrize(
    ("arguments", "start"),
    [(["--engine", "none"], "air"), (["--engine", "none", "--start", "runway"], "runway"), ([], "runway")],
)
def test_a_glider_starts_in_the_air_unless_told_otherwise(arguments, start, tmp_path, monkeypatch):
    starts = []

    async def serve(lobby, *_):
        starts.append(lobby.pilots[0].start)

    monkeypatch.setattr("hingeline.server.serve.serve_session", serve)
    (tmp_path / "plane.glb").write_bytes(complete().builder.glb())
    CliRunner().invoke(app, ["fly", str(tmp_path / "plane.glb"), "--port", "0", *arguments], catch_exceptions=False)
    assert starts == [start]


def test_the_start_page_opens_only_when_no_aircraft_is_named(monkeypatch):
    paused = []

    async def serve(lobby, *_):
        paused.append(lobby.paused)

    monkeypatch.setattr("hingeline.server.serve.serve_session", serve)
    for arguments in ([], ["Trainer"]):
        CliRunner().invoke(app, ["fly", "--port", "0", *arguments], catch_exceptions=False)
    assert paused == [True, False]
