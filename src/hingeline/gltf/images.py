"""Read a model's images, and their formats and sizes. A missing image is only a warning."""

import struct
import zlib
from contextlib import suppress

from hingeline.common.errors import HingelineError
from hingeline.gltf.document import Document
from hingeline.gltf.parse import json_list, json_member
from hingeline.gltf.stores import Resolver, UnavailableError

PNG = b"\x89PNG\r\n\x1a\n"
SIGNATURES = {
    "image/png": (0, PNG),
    "image/jpeg": (0, b"\xff\xd8\xff"),
    "image/webp": (8, b"WEBP"),
    "image/avif": (4, b"ftypavi"),
    "image/ktx2": (1, b"KTX 20"),
    "image/gif": (0, b"GIF8"),
    "image/bmp": (0, b"BM"),
}

_EXTENSION_SIGNATURES = (b"DDS ", b"\xabKTX 11", b"sB\x13\0", b"#?RADIANCE", b"v/1\x01")
"""DDS, KTX 1, Basis, Radiance and OpenEXR."""
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def media_type(data: bytes | memoryview) -> str | None:
    """The MIME type, from the content, since file names are often wrong. None if no browser can show it."""
    head = bytes(data[:16])
    return next((kind for kind, (offset, mark) in SIGNATURES.items() if head.startswith(mark, offset)), None)


def read_images(document: Document, resolver: Resolver) -> None:
    # Only a texture's own source must be one that browsers show. A file must be an image, since exports hold it.
    plain = [json_member(texture, "source") for texture in json_list(document.json, "textures")]
    must_show = {source for source in plain if isinstance(source, int)}
    for index, image in enumerate(json_list(document.json, "images")):
        view, uri = image.get("bufferView"), image.get("uri")
        file = uri if isinstance(uri, str) and uri[:5].lower() != "data:" else None
        label = f"images[{index}]" if file is None else repr(file[:200])
        try:
            if type(view) is int and 0 <= view < len(document.gltf.buffer_views):
                data: bytes | memoryview = document.accessors.view(view)
            else:
                data = resolver.fetch(uri) if isinstance(uri, str) else b""
        except UnavailableError as why:
            document.warn(f"the texture {why.cause}", *why.remedies)
        except HingelineError as error:
            document.warn(f"the texture {label} is left out. {error}")
        else:
            suits_extension = len(data) if file is None else bytes(data[:16]).startswith(_EXTENSION_SIGNATURES)
            if media_type(data) or (suits_extension and index not in must_show):
                document.images[index] = data
            else:
                document.warn(f"the texture {label} is no image that a browser shows. Save it as PNG or JPEG.")


def one_pixel_png(colour: tuple[int, int, int]) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0)  # 1 by 1, 8 bits a channel, RGB
    return PNG + chunk(b"IHDR" + header) + chunk(b"IDAT" + zlib.compress(bytes([0, *colour]))) + chunk(b"IEND")


def pixel_count(image: bytes | memoryview) -> int | None:
    """From the header of a PNG, JPEG, WebP or KTX2. None for another format, or a damaged image."""
    with suppress(struct.error):
        match media_type(image):
            case "image/png" if image[12:16] == b"IHDR":
                width, height = struct.unpack_from(">II", image, 16)
                return int(width * height)
            case "image/jpeg":
                return _jpeg_pixels(image)
            case "image/webp":
                return _webp_pixels(image)
            case "image/ktx2":
                width, height, depth, layers, faces = (max(n, 1) for n in struct.unpack_from("<5I", image, 20))
                return int(width * height * depth * layers * faces)
    return None


def _jpeg_pixels(image: bytes | memoryview) -> int | None:
    offset = 2
    while True:
        lead, marker, length = struct.unpack_from(">BBH", image, offset)
        if lead != 0xFF or marker < 0xC0 or 0xD0 <= marker <= 0xDA:  # none of these may come before the frame
            return None
        if marker in _JPEG_FRAMES:
            height, width = struct.unpack_from(">HH", image, offset + 5)
            return int(width * height) or None
        offset += 1 if marker == 0xFF else 2 + length


def _webp_pixels(image: bytes | memoryview) -> int | None:
    match bytes(image[12:16]):
        case b"VP8 ":
            width, height = (side & 0x3FFF for side in struct.unpack_from("<HH", image, 26))
        case b"VP8L":
            [bits] = struct.unpack_from("<I", image, 21)
            width, height = (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
        case b"VP8X":
            width, height = (int.from_bytes(side, "little") + 1 for side in struct.unpack_from("3s3s", image, 24))
        case _:
            return None
    return int(width * height)
