import asyncio
import json
import shlex
import tempfile
import threading
from contextlib import closing

import pytest

from hingeline.estimate.options import ModelOptions
from hingeline.gltf.parse import split_glb
from hingeline.loading.import_model import import_model
from hingeline.loading.load import load
from hingeline.server.choice import AircraftChoice, ModelCorrections, WindSetting
from hingeline.server.lobby.catalogue import AircraftSource
from hingeline.server.lobby.lobby import Job, JobQueue
from hingeline.server.local import open_local_session
from hingeline.server.protocol import (
    ChoiceRefused,
    ChooseAircraft,
    LoadProgress,
    Pause,
    SetWind,
    StartMenu,
    Welcome,
    WorldUpdate,
)
from hingeline.simulation.world import World
from tests.support.bare_models import saved
from tests.support.lobbies import Listener, stored
from tests.support.rigs import complete
from tests.support.wingless import box

PLANE = complete().builder.glb()


@pytest.fixture(scope="module")
def trainer():
    return load("trainer")


@pytest.fixture
def session(trainer):
    with closing(
        open_local_session(AircraftSource("trainer", "trainer"), trainer, World(), ModelOptions(), opens_menu=True)
    ) as session:
        yield session


@pytest.fixture
def client(session):
    session.join(client := Listener())
    return client


@pytest.fixture
def choose(session, client):
    """Takes a source, or files to upload. Gives the answer."""

    async def ask(source, choice):
        if isinstance(source, dict):
            source = await stored(session.lobby.catalogue.uploads, source)
        client.heard.clear()
        session.receive(client, ChooseAircraft(number=1, choice=AircraftChoice(source=source, **choice)))
        await until(lambda: client.all_of(StartMenu | ChoiceRefused))
        return client.heard[-1]

    return lambda source, **choice: asyncio.run(ask(source, choice))


async def until(condition):
    async with asyncio.timeout(300):
        while not condition():
            await asyncio.sleep(0.002)


def gltf_files(uri):
    text, binary = split_glb(PLANE, "plane.glb")
    gltf = json.loads(bytes(text))
    gltf["buffers"][0]["uri"] = uri
    return json.dumps(gltf).encode(), bytes(binary)


def test_the_menu_opens_until_the_first_flight(session, client):
    assert session.paused
    assert client.all_of(StartMenu)[0].opens
    assert client.all_of(Welcome)[0].rights == ("pause", "wind")
    session.receive(client, Pause(paused=False))
    session.join(reloaded := Listener())
    assert not reloaded.all_of(StartMenu)[0].opens


def test_a_dropped_model_takes_the_seat_and_its_corrections(session, client, choose):
    before = session.pilots[0].flight_number
    menu = choose({"my plane.glb": PLANE}, corrections=ModelCorrections(span_m=12.0, mass_kg=900.0), start="air")
    pilot = session.pilots[0]
    assert pilot.flight_number == before + 1
    assert (pilot.visual.info.span_m, pilot.visual.info.mass_kg) == pytest.approx((12, 900), rel=0.02)
    assert pilot.sample().instruments.altitude_m == pytest.approx(500)
    assert pilot.simulation.world is session.world
    assert [listing.name for listing in menu.listings] == ["Trainer", "Jet", "Delta", "Wing", "my plane"]
    assert shlex.split(menu.findings.command)[2:] == ["my plane.glb", "--span", "12", "--mass", "900", "--start", "air"]
    assert "Reading the model" in [loading.stage for loading in client.all_of(LoadProgress)]
    assert menu.findings.notes
    assert "--" not in " ".join(menu.findings.notes)


def test_choosing_what_is_seated_keeps_the_flight(session, choose):
    pilot, flight_number = session.pilots[0], session.pilots[0].flight_number
    assert choose("trainer").number == 1
    assert (session.pilots[0], pilot.flight_number) == (pilot, flight_number)


@pytest.mark.parametrize("folder", ["", "Swift/"])
def test_a_gltf_comes_with_its_buffer_and_its_rig_file(session, choose, folder):
    text, binary = gltf_files("data/mesh.bin")
    files = {"Swift.gltf": text, "data/mesh.bin": binary}
    assert choose({folder + name: content for name, content in files.items()}).listings[-1].name == "Swift"
    files["Swift.rig.toml"] = b"forward = 'sideways'"
    refusal = choose({folder + name: content for name, content in files.items()})
    assert refusal.reason.replace("\\", "/").startswith(f"{folder}Swift.rig.toml")


@pytest.mark.parametrize(
    ("files", "corrections", "reason"),
    [
        ({"notes.glb": b"shopping list"}, {}, "notes.glb"),
        ({"a.glb": PLANE, "b.glb": PLANE}, {}, "What you dropped holds several models: 'a.glb', 'b.glb'. Drop one"),
        ({"empty/readme.txt": b""}, {}, "empty holds no model"),
        ({"a.gltf": gltf_files("a.bin")[0]}, {}, "'a.bin' is missing. Drop it together"),
        ({"a.rig.toml": b""}, {}, "together with its model"),
        ({"a.toml": b"name = "}, {}, "a.toml"),
        ({"a.glb": PLANE}, {"mass_kg": 0.01}, "The mass is 0.01 kg, which cannot fly"),
        ({"a.glb": PLANE}, {"span_m": 999.0}, "The span is 999"),
    ],
)
def test_a_refusal_is_in_the_pages_terms_and_the_former_aircraft_stays(session, choose, files, corrections, reason):
    former = session.pilots[0]
    refusal = choose(files, corrections=ModelCorrections(**corrections))
    assert reason in refusal.reason
    assert "--" not in refusal.reason
    assert tempfile.gettempdir() not in refusal.reason
    assert session.pilots[0] is former
    assert len(session.lobby.catalogue.listings) == 4


def test_a_mesh_with_no_wing_is_offered_the_models_that_need_none(choose, tmp_path):
    files = {"crate.glb": saved(tmp_path / "crate.glb", Crate=box()).read_bytes()}
    refusal = choose(files)
    assert refusal.reason.startswith("crate.glb is no aeroplane")
    assert "--" not in refusal.reason
    assert refusal.offers == ("arcade", "kinematic")
    assert not choose(files, physics="arcade").findings.is_aeroplane


def test_nothing_from_a_page_reaches_the_rest_of_the_disk(choose, tmp_path, monkeypatch):
    model, description = tmp_path / "plane.glb", tmp_path / "plane.toml"
    model.write_bytes(PLANE)
    (tmp_path / "mesh.bin").write_bytes(gltf_files("")[1])
    import_model(model, description)
    monkeypatch.chdir(tmp_path)
    for source in ("plane.glb", "given"):
        assert "does not have that aircraft" in choose(source).reason
    assert "outside" in choose({"a.gltf": gltf_files(str(tmp_path / "mesh.bin"))[0]}).reason

    text = description.read_text(encoding="utf-8")
    assert isinstance(choose({"plane.toml": text.encode(), "plane.glb": PLANE}), StartMenu)
    for elsewhere in (model.as_posix(), "../" * 9 + model.as_posix(), ".."):
        files = {"plane.toml": text.replace('"plane.glb"', f'"{elsewhere}"').encode(), "plane.glb": PLANE}
        assert "did not come with it" in choose(files).reason


def test_a_wind_from_the_west_blows_east_and_a_waiting_aircraft_is_trimmed_for_it(session, client, choose):
    choose("trainer", start="air")
    airspeed = session.pilots[0].sample().instruments.indicated_airspeed_m_s
    session.receive(client, SetWind(wind=WindSetting(speed_m_s=10, from_deg=270)))
    assert client.all_of(WorldUpdate)[-1].world.wind_ned_m_s == pytest.approx((0, 10, 0))
    assert session.pilots[0].sample().instruments.indicated_airspeed_m_s == pytest.approx(airspeed, abs=0.1)

    session.advance(0.1)
    flight_number = session.pilots[0].flight_number
    session.receive(client, SetWind(wind=WindSetting(gustiness=0.5, turbulence_m_s=1)))
    assert (session.world.gustiness, session.world.turbulence, session.pilots[0].flight_number) == (
        0.5,
        1,
        flight_number,
    )


def test_a_client_changes_only_what_it_has_the_right_to(session, client):
    session.rights = ()
    session.receive(client, SetWind(wind=WindSetting(speed_m_s=10)))
    session.receive(client, Pause(paused=False))
    assert (session.world.wind_ned, session.paused) == ((0, 0, 0), True)


def test_jobs_run_off_the_loop_one_at_a_time_and_the_newest_for_a_seat_wins():
    queue, release, begun, finished = JobQueue(), threading.Event(), [], []

    def submit(seat, name):
        def work(progress):
            begun.append(name)
            assert release.wait(60)
            return name

        queue.submit(seat, Job(work, lambda stage: None, finished.append))

    async def ask():
        for seat, name in [(0, "first"), (0, "second"), (1, "another's"), (0, "third")]:
            submit(seat, name)
        await until(lambda: begun)
        assert begun == ["first"]
        release.set()
        await until(lambda: len(finished) == 2)

    asyncio.run(ask())
    assert (begun, finished) == (["first", "another's", "third"], ["another's", "third"])
