"""Recordings of motions that are known in closed form, made with no simulation."""

import io
import math
from functools import cache

from msgspec import structs

from hingeline.record.columns import convert_with_defaults
from hingeline.record.writer import ChunkEncoder, PilotSample
from hingeline.scene.aircraft_visual import AircraftInfo, AircraftVisual
from hingeline.scene.sample import AircraftSample
from hingeline.scene.world_visual import WorldInfo, WorldVisual

RADIUS_M, SPEED_M_S, CENTRE_NORTH_M = 200.0, 60.0, 100_000.0
SPIN_RAD_S = 20.0


@cache
def fake_visual(name="Kite", part="rudder"):
    parts = [{"name": part, "motion": "rotation"}, {"name": "prop", "motion": "rotation", "spins": True}]
    info = convert_with_defaults(
        {"name": name, "model": {"url": f"models/{len(name)}.glb", "parts": parts}}, AircraftInfo
    )
    return AircraftVisual(info, f"the mesh of {name}".encode())


def flat_world(wind_east=0.0):
    return WorldVisual(convert_with_defaults({"wind_ned_m_s": [0, wind_east, 0]}, WorldInfo), b"")


def circling(time_s, **gauges):
    """A level turn to the right, 100 km out."""
    heading = SPEED_M_S / RADIUS_M * time_s
    sine, cosine, blank = math.sin(heading), math.cos(heading), convert_with_defaults({}, AircraftSample)
    readings = {"heading_rad": heading % math.tau, "altitude_m": 500.0, "bank_rad": 0.5, "pitch_rad": 0.1} | gauges
    return structs.replace(
        blank,
        position_ned_m=(CENTRE_NORTH_M + RADIUS_M * sine, -RADIUS_M * cosine, -500.0),
        velocity_ned_m_s=(SPEED_M_S * cosine, SPEED_M_S * sine, 0.0),
        attitude_wxyz=(math.cos(heading / 2), 0.0, 0.0, math.sin(heading / 2)),
        part_values_si=(0.1, (SPIN_RAD_S * time_s) % math.tau),
        controls=structs.replace(blank.controls, roll=sine),
        instruments=structs.replace(blank.instruments, **readings),
    )


def alone(time_s):
    return {0: PilotSample("", fake_visual(), 1, circling(time_s))}


def busy(time_s):
    """Pilot 0 restarts at 2 s and changes type at 4 s. Pilot 7 is there from 1 s to 3 s."""
    flight = 1 + int(time_s // 2)
    samples = {
        0: PilotSample("", fake_visual("Kite" if time_s < 4 else "=Hawk, 2", "tab,\n1"), flight, circling(time_s))
    }
    return samples | ({7: PilotSample("@Ann, é\n#1\\", fake_visual(), 1, circling(-time_s))} if 1 <= time_s < 3 else {})


def recorded(seconds, pilots=alone, world=lambda time_s: flat_world()):
    stream = io.BytesIO()
    encoder = ChunkEncoder(stream.write)
    for tick in range(round(20 * seconds) + 1):
        encoder.add(tick / 20, world(tick / 20), pilots(tick / 20))
    encoder.end()
    return stream.getvalue()


def saved(folder, content, name="flight.hlrec"):
    (folder / name).write_bytes(content)
    return folder / name
