"""Many pilots against a real `hingeline serve`: its share of one core, its clock, its memory and what it sends.

Run from the repository's root, on Linux: python -m benchmarks.pilots [--pilots 64] [--seconds 120] [--owners 0]
The server is pinned to one core and the clients to the rest. Guests cost it most, since it simulates them.
"""

import argparse
import asyncio
import copy
import math
import os
import subprocess
import sys
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import aiohttp
import msgspec
import numpy as np

import hingeline
from hingeline.multiplayer.client.clock import ServerClock
from hingeline.multiplayer.host.session import TICK_S
from hingeline.multiplayer.packing import StateReport, pack_frame, pack_report
from hingeline.scene.sample import ControlSample
from hingeline.scene.sampler import sample_aircraft
from hingeline.server.choice import AircraftChoice
from hingeline.server.protocol import VERSION, ChooseAircraft, ControlInput, Join, Pause, Ping, SetAutopilot, encode

MOST_BYTES_A_SECOND = 150_000
MOST_GROWTH_MB = 5.0
MOST_LAG_S = 0.1
SETTLING_S = 3.0
AIRCRAFT = ("trainer", "jet", "delta")
_HEADER_BYTES = 4  # of a WebSocket frame


class Heard(msgspec.Struct):
    """The little of any message that a client here needs."""

    type: str
    time_s: float = 0.0
    sent_s: float = 0.0
    number: int | None = None
    pilot_id: int | None = None
    berth_ne_m: tuple[float, float] = (0.0, 0.0)
    reason: str = ""


@dataclass
class Client:
    number: int
    is_owner: bool
    clock: ServerClock = field(default_factory=ServerClock)
    bytes_by_second: dict[int, int] = field(default_factory=dict)
    frames: list[float] = field(default_factory=list)
    """When each binary frame came."""
    pongs: list[tuple[float, float, float]] = field(default_factory=list)
    handovers: int = 0
    is_flying: bool = False
    """Its aircraft has been made, and its autopilot tuned."""

    async def fly(self, session: aiohttp.ClientSession, link: str) -> None:
        async with session.ws_connect(link + "socket", max_msg_size=0) as socket, asyncio.TaskGroup() as tasks:
            name = AIRCRAFT[self.number % len(AIRCRAFT)]
            await socket.send_str(encode(Join(version=VERSION, name=f"Pilot {self.number}", is_owner=self.is_owner)))
            await socket.send_str(encode(ChooseAircraft(number=1, choice=AircraftChoice(source=name, start="air"))))
            tasks.create_task(self._ping(socket))
            pilot_id, decode = 0, msgspec.json.Decoder(Heard).decode
            async for frame in socket:
                now_s = time.perf_counter()
                second = int(now_s)
                self.bytes_by_second[second] = self.bytes_by_second.get(second, 0) + len(frame.data) + _HEADER_BYTES
                if isinstance(frame.data, bytes):
                    self.frames.append(now_s)
                    continue
                heard = decode(frame.data)
                if heard.type == "snapshot":
                    self.is_flying = self.is_flying or '"phase":"hold"' in frame.data
                    await socket.send_str(encode(self._input(heard.time_s)))
                elif heard.type == "pong":
                    self.clock.add_ping(heard.sent_s, heard.time_s, now_s)
                    self.pongs.append((heard.sent_s, heard.time_s, now_s))
                elif heard.type == "welcome":
                    pilot_id = heard.pilot_id or 0
                elif heard.type == "menu" and heard.number and self.is_owner:
                    self.is_flying = True
                    tasks.create_task(self._report(socket, pilot_id, name, heard.berth_ne_m))
                elif heard.type == "menu" and heard.number:
                    await socket.send_str(encode(Pause(paused=False)))
                    await socket.send_str(encode(SetAutopilot(switch="altitude", target_si=2500.0)))
                    await socket.send_str(encode(SetAutopilot(switch="airspeed")))
                elif heard.type in ("goodbye", "refusal"):
                    raise RuntimeError(heard.reason)
                self.handovers += heard.type == "handover"
            raise RuntimeError("The server closed a connection.")

    def _input(self, time_s: float) -> ControlInput:
        """The autopilot climbs, which is dearer than a bare stick, while the stick weaves."""
        controls = ControlSample(roll=0.02 * math.sin(time_s + self.number), throttle=0.8, gear=0.0)
        return ControlInput(flight_number=2, seen_time_s=time_s, controls=controls)

    async def _ping(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        while True:
            await socket.send_str(encode(Ping(sent_s=time.perf_counter(), ping_s=self.clock.ping_s)))
            await asyncio.sleep(1.0)

    async def _report(
        self, socket: aiohttp.ClientWebSocketResponse, pilot_id: int, name: str, berth_ne_m: tuple[float, float]
    ) -> None:
        sim, last_s = _turning(name, berth_ne_m), None
        while True:
            await asyncio.sleep(TICK_S)
            now_s = self.clock.time_s(time.perf_counter())
            sim.advance(max(now_s - (last_s or now_s), 0.0))
            last_s = now_s
            await socket.send_bytes(pack_frame([pack_report(StateReport(pilot_id, 1, now_s, sample_aircraft(sim)))]))


def _turning(name: str, berth_ne_m: tuple[float, float]) -> hingeline.Simulation:
    sim = copy.copy(_pattern(name))
    sim.state.position_ned[0, :2] = berth_ne_m
    return sim


@cache
def _pattern(name: str) -> hingeline.Simulation:
    sim = hingeline.Simulation(hingeline.load(name), threads=1)
    sim.reset(altitude=3000.0, airspeed=1.8 * sim.stall_speed, turn_rate=0.03)
    sample_aircraft(sim)
    return sim


def usage(pid: int) -> tuple[float, float, float]:
    """The wall's time, the process's processor time, and its resident megabytes."""
    fields = Path(f"/proc/{pid}/stat").read_text(encoding="utf-8").rpartition(")")[2].split()
    cpu_s = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return time.perf_counter(), cpu_s, int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6


async def measure(link: str, pid: int, clients: list[Client], seconds: int) -> list[tuple[float, float, float]]:
    async with (
        aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session,
        asyncio.TaskGroup() as tasks,
    ):
        flights = []
        for client in clients:
            flights.append(tasks.create_task(client.fly(session, link)))
            await asyncio.sleep(0.05)
        while not all(client.is_flying for client in clients):
            await asyncio.sleep(0.1)
        await asyncio.sleep(SETTLING_S)
        for client in clients:
            client.handovers = 0
        samples = [usage(pid)]
        for _ in range(seconds):
            await asyncio.sleep(1.0)
            samples.append(usage(pid))
        for flight in flights:
            flight.cancel()
    return samples


def verdicts(clients: list[Client], samples: list[tuple[float, float, float]]) -> list[tuple[str, bool]]:
    wall_s, cpu_s, memory_mb = np.array(samples).T
    start_s, end_s = wall_s[0], wall_s[-1]
    share = (cpu_s[-1] - cpu_s[0]) / (end_s - start_s)
    pongs = np.array(sorted(pong for client in clients for pong in client.pongs if start_s < pong[0] < end_s))
    ahead_s = pongs[:, 1] - pongs[:, 2]  # at its greatest, for the quickest answer, it is the clocks' offset
    first_s, *_, last_s = (part.max() for part in np.array_split(ahead_s, 10))
    frames = [np.array([each for each in client.frames if start_s < each < end_s]) for client in clients]
    late_ms = 1e3 * np.percentile(np.concatenate([np.diff(each) for each in frames]) - TICK_S, [99, 100])
    rate = min(map(len, frames)) / (end_s - start_s)
    seconds = range(math.ceil(start_s), int(end_s))
    sent = np.array([[client.bytes_by_second.get(second, 0) for second in seconds] for client in clients])
    most_sent, growth_mb = sent.mean(axis=1).max(), memory_mb[-1] - memory_mb[len(memory_mb) // 4]
    trip_ms = 1e3 * np.percentile(pongs[:, 2] - pongs[:, 0], [50, 99])
    memory = " ".join(f"{each:.1f}" for each in memory_mb[np.linspace(0, len(memory_mb) - 1, 7, dtype=int)])
    handovers = sum(client.handovers for client in clients)
    return [
        (f"server's processor  {share:.0%} of one core, {1e3 * share / max(rate, 1e-3):.0f} ms a tick", share < 1),
        (f"clock's lag         {1e3 * (first_s - last_s):.1f} ms", abs(first_s - last_s) < MOST_LAG_S),
        (f"frames a second     {rate:.1f} to the worst served", rate > 0.95 / TICK_S),
        (
            f"ticks late by       {late_ms[0]:.0f} ms at the 99th percentile, {late_ms[1]:.0f} at worst",
            True,
        ),
        (f"ping                {trip_ms[0]:.0f} ms as a rule, {trip_ms[1]:.0f} at the 99th percentile", True),
        (f"memory over time    {memory} MB", growth_mb < MOST_GROWTH_MB),
        (
            f"sent to a client    {most_sent / 1e3:.0f} kB/s at most, {sent.max() / 1e3:.0f} kB in the fullest second",
            most_sent < MOST_BYTES_A_SECOND,
        ),
        (f"owners taken over   {handovers}", not handovers),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pilots", type=int, default=64)
    parser.add_argument("--owners", type=int, default=0, help="how many of the pilots simulate their own aircraft")
    parser.add_argument("--seconds", type=int, default=120)
    asked = parser.parse_args()
    for name in AIRCRAFT[: asked.owners]:
        _pattern(name)
    command = [sys.executable, "-m", "hingeline", "serve", "--port", "0", "--pilots", str(asked.pilots)]
    command += ["--wind", "5", "--gustiness", "0.3", "--turbulence", "0.5"]
    core, *others = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, [core])  # the server inherits it
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            os.sched_setaffinity(0, others or [core])
            if not (server.stdout and (link := server.stdout.readline().strip())):
                sys.exit("The server did not start. Run 'hingeline serve' to see why.")
            clients = [Client(number, number < asked.owners) for number in range(asked.pilots)]
            samples = asyncio.run(measure(link, server.pid, clients, asked.seconds))
        finally:
            server.terminate()
    print(f"{asked.pilots - asked.owners} guests and {asked.owners} owners, for {asked.seconds} s")
    results = verdicts(clients, samples)
    for line, passes in results:
        print(line + ("" if passes else "  FAILS"))
    sys.exit(not all(passes for _, passes in results))


if __name__ == "__main__":
    main()
