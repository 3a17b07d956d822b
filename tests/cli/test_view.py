import http.client
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from hingeline.server.site import listen
from tests.support.commands import run_command

VIEW = ["view", "--no-browser"]


def refusal(*arguments):
    result = run_command(*VIEW, *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    return line


def test_a_missing_file_and_a_busy_port_are_one_line_each(tmp_path):
    assert "absent.glb does not exist" in refusal(tmp_path / "absent.glb", "--port", 0)
    with listen(0) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal("trainer", "--port", port)


@pytest.mark.skipif(sys.platform == "win32", reason="only a console can send Ctrl-C on Windows")
def test_it_answers_without_the_compiler_and_ctrl_c_is_one_line():
    without_llvm = "import sys; sys.modules['llvmlite'] = None; from hingeline.cli.main import main; main()"
    with subprocess.Popen(
        [sys.executable, "-c", without_llvm, *VIEW, "trainer", "--port", "0"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as server:
        try:
            link = server.stdout.readline().strip()
            assert link, server.stderr.read()
            connection = http.client.HTTPConnection(urlsplit(link).netloc)
            connection.request("GET", urlsplit(link).path)
            assert b"hangar.js" in connection.getresponse().read()
            server.send_signal(signal.SIGINT)
            _, errors = server.communicate()
            connection.close()
        finally:
            server.kill()
    assert (server.returncode, errors.splitlines()[1:]) == (0, ["Stopped."])
