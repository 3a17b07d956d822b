"""Find a model's images. One that cannot be had is a warning."""

import struct
import zlib

from hingeline.common.errors import HingelineError
from hingeline.gltf.document import Document
from hingeline.gltf.materials import entries, member
from hingeline.gltf.uris import Resolver, UnavailableError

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


def media_type(data: bytes | memoryview) -> str | None:
    """By content, since file names lie. None for what a browser cannot show."""
    head = bytes(data[:16])
    return next((kind for kind, (offset, mark) in SIGNATURES.items() if head.startswith(mark, offset)), None)


def read_images(document: Document, resolver: Resolver) -> None:
    # Only a texture's own source must be one that browsers show. An extension may bring any format.
    plain = [member(texture, "source") for texture in entries(document.json, "textures")]
    must_show = {source for source in plain if isinstance(source, int)}
    for index, image in enumerate(entries(document.json, "images")):
        view, uri = image.get("bufferView"), image.get("uri")
        label = repr(uri[:200]) if isinstance(uri, str) and uri[:5].lower() != "data:" else f"images[{index}]"
        try:
            if type(view) is int and 0 <= view < len(document.gltf.buffer_views):
                data: bytes | memoryview = document.accessors.view(view)
            else:
                data = resolver.fetch(uri) if isinstance(uri, str) else b""
        except UnavailableError as why:
            document.warn(f"the texture {why}.")
        except HingelineError as error:
            document.warn(f"the texture {label} is left out. {error}")
        else:
            if media_type(data) or (len(data) and index not in must_show):
                document.images[index] = data
            else:
                document.warn(f"the texture {label} is no image that a browser shows. Save it as PNG or JPEG.")


def one_pixel_png(colour: tuple[int, int, int]) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0)  # 1 by 1, 8 bits a channel, RGB
    return PNG + chunk(b"IHDR" + header) + chunk(b"IDAT" + zlib.compress(bytes([0, *colour]))) + chunk(b"IEND")
