"""One HTML file that flies an aircraft: the viewer, the exported pilot, the model and the terrain.

web/build.mjs makes the template, and web/pages/standalone.ts reads what is put in it.
"""

import base64
import html
import re
import zlib
from importlib.resources import files
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct

from hingeline.aircraft.aircraft import Aircraft
from hingeline.cockpit.cockpit import STEP_S
from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError
from hingeline.common.files import OutputFormat
from hingeline.dynamics.models.base import Physics
from hingeline.export.credits import Credit, asset_credits, licence_files
from hingeline.export.digest_line import DigestLine
from hingeline.export.pilot_layout import PilotLayout
from hingeline.export.pilot_program import pilot_script
from hingeline.gltf.parse import json_list, parse, split_glb
from hingeline.scene.aircraft_visual import AircraftInfo, aircraft_visual
from hingeline.scene.world_visual import WorldInfo, world_visual
from hingeline.simulation.landscape import landscape
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import World

HEIGHT_STEP_M = 1 / 32
"""A landscape's heights are whole multiples of this."""
MAX_MODEL_BYTES = 250_000_000
"""In base 64 it must fit in one of a browser's strings, which end near 500 million characters."""

_VIEWER = files("hingeline") / "server" / "viewer"
_DECODERS = {
    "KHR_draco_mesh_compression": ("draco_wasm_wrapper.js", "draco_decoder.wasm"),
    "KHR_texture_basisu": ("basis_transcoder.js", "basis_transcoder.wasm"),
}
_DIGEST_LINE = DigestLine("<!-- Exported by Hingeline. SHA-256 of the lines above: {} -->\n")


class PageContents(Struct, frozen=True, kw_only=True):
    aircraft: AircraftInfo
    world: WorldInfo
    start: Literal["runway", "air"]
    layout: PilotLayout
    credits: tuple[Credit, ...]
    licences: tuple[Credit, ...]
    files: dict[str, str]
    """The model and its decoders, by the names that the viewer asks for. Each is in zlib's format, in base 64."""
    heights: str
    """Packed likewise, after `encode_heights`."""
    height_step_m: float = HEIGHT_STEP_M


def page_html(aircraft: Aircraft, physics: Physics | None, start: Literal["runway", "air"] | None = None) -> bytes:
    """By default it starts on the runway, or in the air if it cannot take off."""
    template, terrain = _viewer_file("standalone.template").decode(), landscape()
    licences = (*licence_files(aircraft.sources), Credit("This page's software", _viewer_file("licences.txt").decode()))
    simulation = Simulation(aircraft, physics=physics, dt=STEP_S, world=World(terrain=terrain))
    visual = aircraft_visual(simulation)
    if len(visual.glb) > MAX_MODEL_BYTES:
        raise HingelineError(
            f"The model is over {MAX_MODEL_BYTES // 10**6} MB, the limit for a page. Make its textures smaller."
        )
    gltf, *_ = parse(split_glb(visual.glb, aircraft.name)[0], aircraft.name)
    used = json_list(gltf, "extensionsUsed")
    decoders = {
        name: _viewer_file(name) for extension, names in _DECODERS.items() if extension in used for name in names
    }
    start = start or ("runway" if aircraft.description.can_take_off else "air")
    script = pilot_script(simulation, start)
    contents = PageContents(
        aircraft=visual.info,
        world=world_visual(simulation.world).info,
        start=start,
        layout=script.layout,
        credits=asset_credits(gltf),
        licences=licences,
        files={name: _packed(content) for name, content in ({visual.info.model.url: visual.glb} | decoders).items()},
        heights=_packed(encode_heights(terrain.heights)),
    )
    blanks = {
        "title": html.escape(aircraft.name),
        "contents": msgspec.json.encode(contents).decode().replace("<", "\\u003c"),  # so that no text ends the script
        "program": f"function pilotProgram() {{\n{script.code}\n}}",
    }
    page = re.sub(r"\{\{(title|contents|program)\}\}", lambda blank: blanks[blank[1]], template)
    return _DIGEST_LINE.added_to(page.encode())


def encode_heights(heights: Floats) -> bytes:
    """In a form that deflates well: each height's difference from the plane through its three earlier neighbours.

    The differences are in `HEIGHT_STEP_M`, as 32-bit zigzag integers, with all their lowest bytes first.
    """
    steps = np.rint(heights / HEIGHT_STEP_M).astype(np.int32)
    differences = np.diff(np.diff(steps, axis=0, prepend=0), axis=1, prepend=0)
    zigzag = ((differences << 1) ^ (differences >> 31)).astype("<u4")
    return zigzag.view(np.uint8).reshape(-1, 4).T.tobytes()


def _packed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content)).decode()


def _viewer_file(name: str) -> bytes:
    if not (_VIEWER / name).is_file():
        raise HingelineError(f"The viewer is missing from {_VIEWER}. Run 'make setup', or install Hingeline again.")
    return (_VIEWER / name).read_bytes()


PAGE = OutputFormat("an exported page", _DIGEST_LINE.is_unedited)
