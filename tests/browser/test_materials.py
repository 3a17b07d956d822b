"""Materials of files built in code, by the pixels that they give."""

import base64
import struct
import zlib

import numpy as np

from hingeline.gltf.build import Builder, PrimitiveData
from tests.support.browser import FlownPage, watched_page
from tests.support.browser_pilot import pilot_drawn_as
from tests.support.browser_scene import pixels_at
from tests.support.browser_server import stepped_server

# Both are 4 by 4 and of one colour. The second is Basis ETC1S.
GREEN_WEBP = base64.b64decode("UklGRhwAAABXRUJQVlA4TA8AAAAvA8AAAAfQ/4j+ByKi/wEA")
BLUE_KTX2 = base64.b64decode(
    "q0tUWCAyMLsNChoKAAAAAAEAAAAEAAAABAAAAAAAAAAAAAAAAQAAAAEAAAABAAAAaAAAACwAAACUAAAAJAAAALgAAAAAAAAAgQAAAAAAAAA5AQAA"
    "AAAAAAEAAAAAAAAAAAAAAAAAAAAsAAAAAAAAAAIAKACjAQIAAwMAAAgAAAAAAAAAAAA/AAAAAAAAAAAA/////x8AAABLVFh3cml0ZXIAQmFzaXMg"
    "VW5pdmVyc2FsIDIuMTAAAAEAAQApAAAABQAAACsAAAAAAAAAAAAAAAAAAAABAAAAAAAAAAAAAAABwAQAAAAAAAAiApgIAAAAAABAEggAJgAAAAAA"
    "ABABwAQAAAAAAACCAayqqqoCAMFEAAAAAAAA8l8tAJgAAAAAAABACAATAAIAAAAAiAHABAAAAAAAAAIIAAA="
)
SQUARE = np.array([[0.0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]])
OLD = "KHR_materials_pbrSpecularGlossiness"


def png(*rgba):
    """One row of these pixels."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header, row = struct.pack(">IIBBBBB", len(rgba), 1, 8, 6, 0, 0, 0), bytes([0, *np.ravel(rgba).tolist()])
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + zlib.compress(row)) + chunk(b"IEND")


class Swatches(Builder):
    """Squares a metre wide, in a row that faces the chase camera. The file's axes are aft, right and up."""

    def texture(self, data, extension=None):
        image = {"source": self.add("images", {"bufferView": self.add_view(data), "mimeType": "image/png"})}
        if extension:
            self.require(extension)
        return {"index": self.add("textures", {"extensions": {extension: image}} if extension else image)}

    def require(self, extension):
        for key in ("extensionsUsed", "extensionsRequired"):
            self.json[key] = [*self.json.get(key, []), extension]

    def squares(self, material, *places):
        """One mesh, with a square at each (aft, right)."""
        corners = [np.column_stack([np.full(6, aft), SQUARE + np.array([right - 0.5, 0])]) for aft, right in places]
        uv = np.tile(SQUARE, (len(places), 1))
        self.node(
            mesh=self.mesh(PrimitiveData(np.concatenate(corners), material=self.add("materials", material), uv=uv))
        )


def painted(texture=None, colour=(1, 1, 1, 1), **more):
    surface = {"baseColorFactor": list(colour), "metallicFactor": 0} | (
        {"baseColorTexture": texture} if texture else {}
    )
    return {"pbrMetallicRoughness": surface, **more}


def strongest(pixels):
    """The channel that stands well above the other two in each, if one does."""
    return "".join("rgb"[pixel.argmax()] if np.diff(np.sort(pixel))[1] > 30 else "-" for pixel in pixels)


def test_webp_ktx2_and_specular_glossiness(board):
    file = Swatches()
    file.require(OLD)
    black, white = {"diffuseFactor": [0, 0, 0, 1]}, (255, 255, 255)
    olds = [
        {"diffuseTexture": file.texture(png((255, 0, 0, 255))), "specularFactor": [0, 0, 0]},
        black | {"specularFactor": [0, 1, 0], "glossinessFactor": 0.3},
        black | {"specularGlossinessTexture": file.texture(png((0, 0, 255, 128)))},
        black | {"glossinessFactor": 1},
        black | {"specularGlossinessTexture": file.texture(png((*white, 255)))},
        black | {"specularGlossinessTexture": file.texture(png((*white, 25)))},
        black | {"glossinessFactor": 0.1},
    ]
    materials = [painted(file.texture(GREEN_WEBP, "EXT_texture_webp"))]
    materials += [painted(file.texture(BLUE_KTX2, "KHR_texture_basisu"))]
    materials += [{"extensions": {OLD: old}} for old in olds]
    for place, material in enumerate(materials):
        file.squares(material, (2, place - 4))
    pixels = pixels_at(board(pilot_drawn_as(file.glb())).page, [(2, right, 0.5) for right in range(-4, 5)])
    assert strongest(pixels[:5]) == "gbrgb"
    mirror, mirror_by_texture, matt_by_texture, matt = pixels[5:]
    difference = np.linalg.norm(mirror - matt)
    assert difference > 30
    assert np.linalg.norm(mirror_by_texture - mirror) < difference / 3
    assert np.linalg.norm(matt_by_texture - matt) < difference / 3


def test_blended_materials_hide_what_is_behind_them_where_they_are_solid(board):
    file = Swatches()
    red, blue = (255, 0, 0, 255), (0, 0, 1, 1)
    # Sorted by their middles, the blue squares would be drawn last.
    file.squares(painted(file.texture(png(red)), alphaMode="BLEND"), (2.1, -1.5), (-2, -3))
    file.squares(painted(file.texture(png(red, red, (0, 0, 0, 0), (0, 0, 0, 0))), alphaMode="BLEND"), (2.1, 0), (-2, 3))
    file.squares(painted(colour=(1, 0, 0, 0.05), alphaMode="BLEND"), (2.1, 1.5))
    file.squares(painted(colour=blue, alphaMode="BLEND"), (2, -1.5), (2, 0), (2, 1.5))
    page = board(pilot_drawn_as(file.glb())).page
    assert strongest(pixels_at(page, [(2.1, right, 0.5) for right in (-1.5, -0.25, 0.25, 1.5)])) == "rrbb"
    assert not page.evaluate("performance.getEntriesByType('resource').some(each => /basis|KTX2/.test(each.name))")


def test_a_texture_that_cannot_be_decoded_leaves_the_plain_colour(browser):
    file = Swatches()
    damaged = [(png((0, 0, 0, 255))[:30], None), (GREEN_WEBP[:20], "EXT_texture_webp")]
    damaged += [(BLUE_KTX2[:90], "KHR_texture_basisu")]
    for place, (data, extension) in enumerate(damaged):
        file.squares(painted(file.texture(data, extension), colour=(1, 0, 0, 1)), (2, place - 1))
    with stepped_server(pilot_drawn_as(file.glb())) as server, watched_page(browser) as page:
        page.add_init_script("window.logged = []; console.error = (...words) => logged.push(words.join())")
        FlownPage(page, server)
        assert strongest(pixels_at(page, [(2, right, 0.5) for right in (-1, 0, 1)])) == "rrr"
        assert ["load texture" in line for line in page.evaluate("logged")] == [True] * 3
