"""No command replaces a file of the user's own, or prints what would steer a terminal."""

import json
from pathlib import Path

import pytest

from hingeline.gltf.parse import join_glb, split_glb
from tests.support.commands import run_command
from tests.support.recordings import busy, recorded, saved

SAMPLES = Path(__file__).parents[1] / "samples"
RUN = ("run", "trainer", "--seconds", 0.25, "--altitude", 500)
WRITERS = {
    "log.csv": RUN,
    "plane.dwg": RUN,
    "plane.glb": ("rig", "trainer"),
    "page.html": ("report", SAMPLES / "aircraft-v1.toml"),
    **dict.fromkeys(["export.csv", "export.acmi", "export.zip.acmi"], ("replay", "flight.hlrec")),
}
FIRST_RELEASES_LOG = (
    b"time_s,north_m,east_m,altitude_m,height_m,airspeed_m_s,indicated_airspeed_m_s,mach,climb_m_s,heading_deg,"
    b"pitch_deg,bank_deg,alpha_deg,beta_deg,roll_rate_deg_s,pitch_rate_deg_s,yaw_rate_deg_s,load_factor,"
    b"gear_extension,stalled,on_ground,crashed,pitch,roll,yaw,throttle,flaps,airbrake,gear,brake,trim,part_rudder_deg\r\n"
    + b"".join(b"%s%s,-1.5\r\n" % (time_s, b",0" * 30) for time_s in (b"0", b"0.1", b"0.2"))
)


@pytest.fixture
def hingeline(tmp_path, monkeypatch):
    """Runs a command in the test's folder, with a state folder of the given name."""
    saved(tmp_path, recorded(5, busy))

    def command(*arguments, state="state"):
        for name in ("XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            monkeypatch.setenv(name, str(tmp_path / state))
        return run_command(*arguments, cwd=tmp_path)

    return command


@pytest.mark.parametrize("name", WRITERS)
def test_the_users_file_is_replaced_only_by_force_and_hingelines_own_by_a_rerun(hingeline, tmp_path, name):
    command, path = (*WRITERS[name], "-o", name), tmp_path / name
    path.write_bytes(mine := b"time_s,pitch\r\n2,0.2\r\n")
    refused = hingeline(*command)
    assert (refused.returncode, refused.stderr.count("\n"), path.read_bytes()) == (2, 1, mine)
    assert name in refused.stderr and "--force" in refused.stderr
    assert hingeline(*command, "--force").returncode == 0 and path.read_bytes() != mine
    assert hingeline(*command, state="another computer").returncode == 0


def test_a_log_that_was_edited_in_place_is_kept(hingeline, tmp_path):
    assert hingeline(*RUN, "-o", "log.csv").returncode == 0
    edited = (tmp_path / "log.csv").read_bytes().replace(b",500,", b",501,", 1)
    (tmp_path / "log.csv").write_bytes(edited)
    assert "has been changed since" in hingeline(*RUN, "-o", "log.csv").stderr
    assert (tmp_path / "log.csv").read_bytes() == edited


@pytest.mark.parametrize(
    ("edit", "code"),
    [
        ((b"", b""), 0),
        ((b"\r\n", b"\n"), 2),
        ((b"time_s", b"\xef\xbb\xbftime_s"), 2),
        ((b"part_rudder_deg", b"remarks"), 2),
        ((b"-1.5", b"-1.50"), 2),
        ((b"-1.5", b""), 2),
        ((b"\n0.2,", b"\n4,"), 2),
    ],
)
def test_a_log_from_the_first_release_is_replaced_unless_it_was_saved_again(hingeline, tmp_path, edit, code):
    (tmp_path / "log.csv").write_bytes(FIRST_RELEASES_LOG.replace(*edit))
    assert hingeline("replay", "flight.hlrec", "-o", "log.csv").returncode == code


def exported_again(glb, edit):
    text, binary = split_glb(glb, "")
    return join_glb(edit(json.loads(bytes(text))).encode(), bytes(binary))


def compact(content):
    return json.dumps(content, separators=(",", ":"))


@pytest.mark.parametrize(
    ("edit", "code"),
    [
        (compact, 0),
        (json.dumps, 2),
        (lambda content: compact({key: value for key, value in content.items() if key != "extras"}), 2),
        (lambda content: compact(content | {"nodes": content["nodes"][::-1]}), 2),
        (lambda content: compact(content | {"nodes": [*content["nodes"], {"name": "Pilot"}]}), 2),
        (lambda content: compact(content).replace(".0,", ","), 2),
    ],
    ids=["as written", "spaced", "no stamp", "renumbered", "a node more", "by JavaScript"],
)
def test_a_rigged_model_from_the_first_release_is_replaced_unless_it_was_exported_again(
    hingeline, tmp_path, edit, code
):
    (tmp_path / "plane.glb").write_bytes(exported_again((SAMPLES / "rigged-v1.glb").read_bytes(), edit))
    assert hingeline("rig", "trainer", "-o", "plane.glb").returncode == code


def test_a_tacview_file_with_a_bookmark_is_kept(hingeline, tmp_path):
    hingeline("replay", "flight.hlrec", "-o", "export.acmi")
    saved(tmp_path, (tmp_path / "export.acmi").read_bytes() + b"0,Event=Bookmark|The stall\n", "debrief.acmi")
    assert hingeline("replay", "flight.hlrec", "-o", "debrief.acmi").returncode == 2


def test_record_replaces_another_file_only_by_force(hingeline, tmp_path):
    command, path = (*RUN, "-o", "log.csv", "--record", "notes.txt"), saved(tmp_path, b"mine", "notes.txt")
    assert "--force" in hingeline(*command).stderr and path.read_bytes() == b"mine"
    assert hingeline(*command, "--force").returncode == hingeline("replay", path, "-o", "export.csv").returncode == 0


@pytest.mark.parametrize(
    "command",
    [
        ("report", "a\x1b[2J.toml", "-o", "b\x1b[2J.html"),
        ("report", "missing\x1b[2J\n.toml"),
        ("rig", "a\x1b[2J.toml", "-o", "b\x1b[2J.glb"),
        ("replay", "flight.hlrec", "-o", "b\x1b[2J.csv"),
        (*RUN, "-o", "b\x1b[2J.csv"),
    ],
)
def test_no_control_character_reaches_the_terminal(hingeline, tmp_path, command):
    saved(tmp_path, (SAMPLES / "aircraft-v1.toml").read_bytes(), "a\x1b[2J.toml")
    done = hingeline(*command)
    assert "[2J" in done.stdout + done.stderr and "\x1b" not in done.stdout + done.stderr
