import asyncio
import json

from hingeline.server.local import LocalSession
from hingeline.server.protocol import RequestForces
from hingeline.server.websocket import Outbox
from tests.support.browser_pilot import pilot_of


def forces_sent_to(client):
    async def drain():
        frames, kept = client.frames(), []
        while client._messages or client._offers:
            kept.append(json.loads(await anext(frames)))
        return [message for message in kept if message["type"] == "forces"]

    return asyncio.run(drain())


def test_forces_go_only_to_a_page_that_asks_for_a_pilot_who_is_there():
    room, asking, other = LocalSession([pilot_of(start="air"), pilot_of()]), Outbox(), Outbox()
    room.join(asking, pilot_id=0)
    room.join(other, pilot_id=1)
    room.receive(asking, RequestForces(pilot_id=0))
    for _ in range(3):
        room.advance(0.1)
    [forces] = forces_sent_to(asking)
    assert len(forces["loads"]["forces_body_n"]) == len(room.pilots[0].likeness.info.panels)
    assert forces_sent_to(other) == []
    for pilot_id in (None, 7):
        room.receive(asking, RequestForces(pilot_id=pilot_id))
        room.advance(0.1)
        assert forces_sent_to(asking) == []
