"""A flight model from the command line, on the start page."""

import asyncio
import threading
from contextlib import closing

import pytest

from hingeline import PropPhysics, load
from hingeline.compiler import kernel
from hingeline.dynamics.models.options import PhysicsOptions
from hingeline.estimate.options import ModelOptions
from hingeline.scene.sample import ControlSample
from hingeline.server.choice import AircraftChoice
from hingeline.server.lobby.catalogue import AircraftSource
from hingeline.server.local import OWN_ID, open_local_session
from hingeline.server.protocol import (
    ChoiceRefused,
    ChooseAircraft,
    ControlInput,
    RequestForces,
    Restart,
    SetAutopilot,
    StartMenu,
)
from hingeline.simulation.world import World
from tests.support.lobbies import Listener


class Winch(PropPhysics):
    speed: float = 1.0
    axes = ("reel",)
    states = {"cable": 0.0}  # noqa: RUF012

    def on_aero_step(self, craft, dt):
        craft.state.cable += self.speed * craft.controls.reel * dt


WINCH = PhysicsOptions("winch.py:Winch", Winch, {"speed": "3"})


def opened(physics, source="trainer"):
    given = AircraftSource(source, source)
    return closing(open_local_session(given, load(source), World(), ModelOptions(), physics, "air"))


def choose(session, **choice):
    async def ask():
        session.join(client := Listener())
        client.heard.clear()
        session.receive(client, ChooseAircraft(number=1, choice=AircraftChoice(**choice)))
        async with asyncio.timeout(300):
            while not client.all_of(StartMenu | ChoiceRefused):
                await asyncio.sleep(0.002)
        return client.heard[-1]

    return asyncio.run(ask())


def move(session, client, *axes):
    number = session.pilots[OWN_ID].flight_number
    session.receive(
        client, ControlInput(flight_number=number, seen_time_s=0, controls=ControlSample(), variant_axes=axes)
    )


@pytest.mark.slow
def test_the_variant_outlasts_a_restart_another_aircraft_and_another_model():
    with opened(WINCH) as session:
        session.join(client := Listener())
        [menu] = client.all_of(StartMenu)
        assert (menu.variant, menu.choice.physics) == ("Winch, speed=3", "variant")
        assert menu.findings.command.endswith("--physics winch.py:Winch --set speed=3")
        session.receive(client, Restart())
        move(session, client, 0.5, 1.0)
        session.advance(0.25)
        assert session.pilots[OWN_ID].simulation.state.cable[0] == pytest.approx(3 * 0.5 * 0.25)
        assert choose(session, source="jet", physics="arcade").variant == menu.variant
        assert session.pilots[OWN_ID].visual.info.variant == ""
        choose(session, source="jet", physics="variant")
        info = session.pilots[OWN_ID].visual.info
        assert (info.engines[0].is_jet, info.variant, info.variant_axes) == (True, "Winch, speed=3", ("reel",))


def test_a_setting_that_another_aircrafts_model_lacks_is_refused_with_an_offer():
    with opened(PhysicsOptions(settings={"limiter": "off"}), "jet") as session:
        refusal = choose(session, source="trainer", physics="variant")
        assert "no parameter 'limiter'" in refusal.reason and refusal.offers == ("prop",)


def test_a_page_cannot_name_a_file_of_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.py").write_text("open('ran', 'w').close()")
    with opened(None) as session:
        for name in ("a.py:A", "a.py", "variant"):
            assert "There is no flight model" in choose(session, source="trainer", physics=name).reason
    assert not (tmp_path / "ran").exists()


def test_the_event_loop_neither_compiles_nor_waits_for_the_compiler(monkeypatch):
    class WatchedLock:
        def __enter__(self):
            threads.add(threading.current_thread())
            return lock.__enter__()

        def __exit__(self, *error):
            return lock.__exit__(*error)

    threads, lock = set(), kernel.compiling
    kernel._array_kernel.cache_clear()
    with opened(WINCH) as session:
        monkeypatch.setattr(kernel, "compiling", WatchedLock())
        session.join(client := Listener())
        session.receive(client, Restart())
        session.receive(client, RequestForces(pilot_id=OWN_ID))
        move(session, client)
        session.receive(client, SetAutopilot(switch="land"))
        while session.pilot_state(OWN_ID).autopilot.phase == "starting":
            threading.Event().wait(0.02)
            session.advance(0.01)
        session.advance(0.25)
    assert threads and threading.current_thread() not in threads
