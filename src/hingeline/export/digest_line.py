"""A last line that holds a text file's SHA-256, by which an unedited export is known on any computer."""

import hashlib
from typing import BinaryIO, NamedTuple


class DigestLine(NamedTuple):
    template: str
    """A comment in the file's language, with {} for the digest."""

    def added_to(self, content: bytes) -> bytes:
        return content + self.template.format(hashlib.sha256(content).hexdigest()).encode()

    def is_unedited(self, stream: BinaryIO) -> bool:
        content = stream.read().replace(b"\r\n", b"\n")  # as Git checks it out on Windows
        return content == self.added_to(content[: -len(self.added_to(b""))])
