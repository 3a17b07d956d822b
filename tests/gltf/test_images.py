import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hingeline.gltf.images import one_pixel_png, pixel_count

WEBP = b"RIFF\0\0\0\0WEBP"
HEADERS_OF_300_BY_200 = [
    one_pixel_png((0, 0, 0))[:16] + struct.pack(">II", 300, 200),
    b"\xff\xd8\xff\xe0\0\4ab\xff\xff\xc2\0\x11\x08" + struct.pack(">HH", 200, 300),
    WEBP + b"VP8 " + bytes(10) + struct.pack("<HH", 300, 200),
    WEBP + b"VP8L" + bytes(5) + struct.pack("<I", 299 | 199 << 14),
    WEBP + b"VP8X" + bytes(8) + (299).to_bytes(3, "little") + (199).to_bytes(3, "little"),
    b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<7I", 0, 1, 300, 200, 0, 0, 1),
]


@pytest.mark.parametrize("header", HEADERS_OF_300_BY_200)
def test_the_size_is_read_from_the_header(header):
    assert (pixel_count(header), pixel_count(header[:-1])) == (60_000, None)


@given(st.sampled_from(HEADERS_OF_300_BY_200), st.integers(0, 30), st.binary(max_size=40))
def test_a_damaged_header_raises_nothing(header, kept, rest):
    assert (pixel_count(header[:kept] + rest) or 0) >= 0
