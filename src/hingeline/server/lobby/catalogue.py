"""All that a page may ask for, by keys that say nothing of the server's disk."""

from collections.abc import Callable, Container

from hingeline.common.errors import HingelineError
from hingeline.common.text import printable
from hingeline.server.choice import CatalogueEntry, UploadLimits
from hingeline.server.lobby.sources import AircraftSource, builtin_entries, uploaded_source, without_folder
from hingeline.server.lobby.uploads import UploadStore
from hingeline.server.lobby.wording import START_PAGE

GIVEN = "given"
"""The key of a file that was named on the command line."""


class Catalogue:
    def __init__(
        self, given: AircraftSource | None, limits: UploadLimits, in_use: Callable[[], Container[str]]
    ) -> None:
        self.uploads = UploadStore(limits, in_use)
        self._listings = {listing.source: listing for listing in builtin_entries()}
        self._sources = {name: AircraftSource(name, name) for name in self._listings} | (
            {GIVEN: given} if given else {}
        )

    @property
    def listings(self) -> tuple[CatalogueEntry, ...]:
        return tuple(each for key, each in self._listings.items() if key in self._sources or key in self.uploads.kept)

    def source(self, key: str) -> AircraftSource:
        if key in self._sources:
            return self._sources[key]
        if upload := self.uploads.kept.get(key):
            return uploaded_source(upload)
        raise HingelineError("The server does not have that aircraft. Drop its files on the page again.")

    def enter(self, key: str, name: str) -> None:
        """A file is listed once it has loaded."""
        self._listings = {each.source: each for each in self.listings}
        caption = "From the command line" if key == GIVEN else "Dropped here"
        self._listings.setdefault(key, CatalogueEntry(source=key, name=name, caption=caption))

    def reworded(self, key: str, text: str) -> str:
        upload = self.uploads.kept.get(key)
        text = START_PAGE.render(text)
        return printable(without_folder(text, upload) if upload else text)
