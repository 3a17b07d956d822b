"""An image's size, from its header alone."""

import struct
from contextlib import suppress

from hingeline.gltf.images import media_type

_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def pixels_of(image: bytes | memoryview) -> int | None:
    """Of a PNG, JPEG, WebP or KTX2. None for another kind, or a damaged one."""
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
