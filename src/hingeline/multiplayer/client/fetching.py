"""Keeps the files that a server names: its terrain, and the models of its aircraft."""

import asyncio
from collections.abc import Callable
from typing import NoReturn

import aiohttp
import numpy as np

from hingeline.common.errors import HingelineError
from hingeline.multiplayer.client import checks
from hingeline.multiplayer.client.news import ServerState, ServerWorld
from hingeline.multiplayer.client.remote import HttpClient
from hingeline.scene.world_visual import WorldInfo, WorldVisual
from hingeline.simulation.world import HeightField, World

_RETRY_S = 3.0


async def fetch_setting(remote: HttpClient, news: ServerState) -> None:
    if (info := news.wanted_world) is None:
        raise ValueError("it names no world")
    known, heights = news.setting and news.setting.scenery, b""
    if known and known.info == info:
        return
    if info.terrain:
        checks.check_terrain(info.terrain)
        size_bytes = 4 * info.terrain.rows * info.terrain.columns
        is_known = known and known.info.terrain == info.terrain
        heights = (
            known.heights
            if known and is_known
            else await remote.download(info.terrain.url, "terrain", "f32", size_bytes)
        )
    try:
        setting = ServerWorld(WorldVisual(info, heights), _terrain(info, heights))
        setting.furnish(World())
    except HingelineError:
        raise ValueError("its wind or its ground is out of bounds") from None
    news.setting = setting


async def keep_setting(remote: HttpClient, news: ServerState, changed: asyncio.Event) -> NoReturn:
    while True:
        await changed.wait()
        changed.clear()
        await fetch_setting(remote, news)


async def keep_models(
    remote: HttpClient, news: ServerState, changed: asyncio.Event, say: Callable[[str], object]
) -> NoReturn:
    """A model that cannot be had costs the sight of that pilot, and no more."""
    spoiled: set[str] = set()
    while True:
        await changed.wait()
        changed.clear()
        company = news.company
        wanted = {pilot.aircraft.model.url: pilot for key, pilot in company.roster.items() if key != company.own_id}
        spoiled &= wanted.keys()
        for url in [url for url in wanted if url not in company.models and url not in spoiled]:
            kept = _with_room(company.models, wanted.keys() - {url})
            room_bytes = min(checks.MOST_KEPT_MODEL_BYTES - sum(map(len, kept.values())), checks.MOST_MODEL_BYTES)
            try:
                company.models = kept | {url: await remote.download(url, "models", "glb", room_bytes)}
            except ValueError as error:
                spoiled.add(url)
                say(f"{wanted[url].name}'s aircraft cannot be shown: {error}.")
            except (aiohttp.ClientError, OSError):  # its pilot may just have chosen another
                asyncio.get_running_loop().call_later(_RETRY_S, changed.set)
                break


def _with_room(models: dict[str, bytes], in_use: set[str]) -> dict[str, bytes]:
    """The last few that have gone out of use stay, since a pilot who goes often comes back."""
    spare = [url for url in models if url not in in_use and len(models[url]) < checks.MOST_MODEL_BYTES / 10][-4:]
    return {url: glb for url, glb in models.items() if url in in_use or url in spare}


def _terrain(info: WorldInfo, heights: bytes) -> HeightField | None:
    if (grid := info.terrain) is None:
        return None
    rows = np.frombuffer(heights, "<f4").reshape(grid.rows, grid.columns)
    origin = grid.origin_north_m, grid.origin_east_m
    return HeightField(rows, grid.spacing_m, origin, repeats=grid.repeats, water=grid.water_m)
