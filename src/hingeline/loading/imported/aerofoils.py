"""Refresh an imported description whose aerofoils have names: estimate with their numbers, and write their names."""

from collections.abc import Iterator

from hingeline.aircraft.aerofoil import FILE_KEYS
from hingeline.aircraft.nearby_files import NearbyFiles
from hingeline.aircraft.sections.resolve import resolve_aerofoils
from hingeline.loading.imported.overlay import RefreshOverlay
from hingeline.loading.imported.tables import KeyPath, Tables, item_key


def take_named_aerofoils(overlay: RefreshOverlay, files: NearbyFiles) -> dict[KeyPath, Tables]:
    """Put numbers in the overlay in their place, without the old estimates beside them. Returns what was written."""
    written = {}
    for key_path, table in _aerofoil_holders(overlay.tables):
        aerofoil = table.get("aerofoil") or {}
        if aerofoil and ("sections" in key_path[2:] or aerofoil.keys() & FILE_KEYS):
            final = {key: value for key, value in aerofoil.items() if overlay.is_final((*key_path, key), value)}
            table["aerofoil"] = written[key_path] = final
    resolve_aerofoils({"surfaces": overlay.tables.get("surfaces", [])}, files, is_complete=False)
    return written


def restore_named_aerofoils(tables: Tables, written: dict[KeyPath, Tables]) -> set[KeyPath]:
    """Returns the values that were put back."""
    for key_path, table in _aerofoil_holders(tables):
        if key_path in written:
            table["aerofoil"] = written[key_path]
    return {(*key_path, key) for key_path, aerofoil in written.items() for key in aerofoil}


def _aerofoil_holders(tables: Tables) -> Iterator[tuple[KeyPath, Tables]]:
    for index, surface in enumerate(tables.get("surfaces", ())):
        key_path = ("surfaces", item_key(("surfaces",), index, surface))
        yield (*key_path, "aerofoil"), surface
        for number, section in enumerate(surface.get("sections", ())):
            yield (*key_path, "sections", number, "aerofoil"), section
