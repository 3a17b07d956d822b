import asyncio
import http.client
import socket
import sys
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from hingeline.cli.serving import shared_access, warn_of_plain_http
from hingeline.common.errors import HingelineError
from hingeline.server import access as access_module
from hingeline.server.access import AccessPolicy, PublicUrl, checked_token, persistent_token
from hingeline.server.site import listen, serving, viewer_app

TOKEN = "0123456789abcdef"
PROXIED = AccessPolicy(TOKEN, public=PublicUrl.parsed("https://Sky.example:443/prefix"))
OPEN = AccessPolicy(TOKEN, "0.0.0.0")


def answer(path, access=None, **headers):
    """From a server on loopback, whatever `access` says of its host."""

    def ask(port):
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read()

    async def run():
        with listen(0) as listener:
            async with serving(viewer_app("fly.html", access=access or AccessPolicy(TOKEN)), listener):
                return await asyncio.to_thread(ask, listener.getsockname()[1])

    return asyncio.run(run())


@pytest.fixture
def token_file(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_state_path", lambda name: tmp_path / name)
    return tmp_path / "hingeline/token"


@pytest.mark.parametrize("path", ["/", "/fly.js", f"/{TOKEN[:-1]}/", f"/{TOKEN}0/fly.js", "/%ff%c3%a9/", "/x/socket"])
def test_a_wrong_token_gets_a_plain_page(path):
    status, headers, text = answer(path)
    assert (status, headers.get_content_type()) == (403, "text/plain")
    assert b"link that Hingeline printed" in text


def test_a_link_without_its_last_slash_leads_to_the_page():
    status, headers, _ = answer(f"/{TOKEN}?quality=low")
    assert (status, headers["Location"]) == (302, f"{TOKEN}/?quality=low")


def test_the_token_is_kept_from_other_sites_and_from_the_log(caplog):
    assert answer(f"/{TOKEN}/")[1]["Referrer-Policy"] == "same-origin"
    assert answer(f"/{TOKEN}/{'x' * 9000}")[0] == 400
    assert TOKEN not in caplog.text


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        (f"/{TOKEN}/", {"Host": "sky.example", "Origin": "https://sky.example"}, 200),
        (f"/prefix/{TOKEN}/fly.js", {"Host": "sky.example"}, 200),
        (f"/{TOKEN}/", {"Origin": "https://sky.example"}, 200),
        (f"/{TOKEN}/", {"Host": "sky.example", "Origin": "http://sky.example"}, 403),
        (f"/{TOKEN}/", {"Host": "other.example"}, 403),
        (f"/other/{TOKEN}/", {}, 404),
    ],
)
def test_a_proxy_may_keep_or_drop_the_prefix_and_the_host(path, headers, status):
    assert answer(path, PROXIED, **headers)[0] == status


@pytest.mark.parametrize(
    ("access", "host", "is_own"),
    [
        (OPEN, "192.0.2.7:8172", True),
        (OPEN, "[2001:db8::7]:8172", True),
        (OPEN, socket.gethostname().upper(), True),
        (OPEN, "rebound.example:8172", False),
        (OPEN, "", False),
        (AccessPolicy(TOKEN, "sky.example"), "sky.example:8172", True),
        (AccessPolicy(TOKEN), "192.0.2.7:8172", False),
    ],
)
def test_a_name_that_another_site_could_rebind_is_refused(access, host, is_own):
    assert access.is_own_host(host) == is_own


def test_the_link_names_what_a_friend_can_reach(monkeypatch):
    monkeypatch.setitem(access_module._DOCUMENTATION_ADDRESSES, 4, "127.0.0.1")
    assert [each.link(80) for each in (OPEN, AccessPolicy(TOKEN, "::1"), AccessPolicy(TOKEN, "[::1]"), PROXIED)] == [
        f"http://127.0.0.1:80/{TOKEN}/",
        f"http://[::1]:80/{TOKEN}/",
        f"http://[::1]:80/{TOKEN}/",
        f"https://sky.example/prefix/{TOKEN}/",
    ]


@pytest.mark.parametrize(
    ("host", "url", "warns"),
    [
        ("127.0.0.1", None, False),
        ("0.0.0.0", None, True),
        ("::1", "http://a.example", True),
        ("::", "https://a.example", False),
    ],
)
def test_plain_http_beyond_this_machine_is_warned_of(host, url, warns, capsys):
    warn_of_plain_http(shared_access(host, url, None))
    assert ("plain HTTP" in capsys.readouterr().err) == warns


@pytest.mark.parametrize(
    "url", ["sky.example", "ftp://a/", "https://a:99999/", "https://a/b?c", "https://u@a/", "https://a/../b"]
)
def test_a_public_url_is_checked(url):
    with pytest.raises(HingelineError, match="public_url"):
        PublicUrl.parsed(url)


def test_a_name_is_listened_on():
    with listen(0, "localhost") as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_a_shared_server_has_a_new_token_unless_it_is_given_one():
    tokens = [shared_access("::1", None, given).token for given in (None, None, TOKEN)]
    assert (len(set(tokens)), tokens[2]) == (3, TOKEN)
    assert len(urlsplit(shared_access("::1", None, None).link(1)).path.strip("/")) >= 22


@pytest.mark.parametrize("token", ["secret", "a" * 30, TOKEN + "/", TOKEN + "\n"])
def test_a_weak_or_odd_token_is_refused(token):
    with pytest.raises(HingelineError, match="16 to 128"):
        checked_token(token)


def test_the_local_token_is_kept_and_a_damaged_one_replaced(token_file):
    assert persistent_token() == persistent_token() == token_file.read_text()
    token_file.write_bytes(b"\xff")
    assert checked_token(persistent_token()) == token_file.read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows guards the folder instead")
def test_a_token_that_others_could_read_is_replaced(token_file):
    exposed = persistent_token()
    token_file.chmod(0o644)
    assert persistent_token() != exposed
    assert token_file.stat().st_mode & 0o777 == 0o600


def test_with_nowhere_to_keep_it_the_token_is_new_each_time(token_file):
    token_file.parent.write_text("in the way")
    assert persistent_token() != persistent_token()
