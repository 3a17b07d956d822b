"""Exports a recording for other programs. A new format needs an entry in `FORMATS` and a branch in `export`."""

import zipfile
import zlib
from pathlib import Path
from typing import IO, BinaryIO

from hingeline.common.errors import HingelineError
from hingeline.common.files import OutputFormat
from hingeline.record.acmi import GeodeticOrigin, acmi_lines, is_own_acmi
from hingeline.record.flight_log import IDENTITY_COLUMNS, LOG, columns_for, csv_writer, escape_formula, format_cells
from hingeline.record.recording import Recording, rows_in_order

_ZIPPED_NAME = "flight.txt.acmi"


def _is_own_zip(stream: BinaryIO) -> bool:
    try:
        with zipfile.ZipFile(stream) as archive, archive.open(_ZIPPED_NAME) as text:
            return archive.namelist() == [_ZIPPED_NAME] and is_own_acmi(text)
    except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, EOFError):
        return False


FORMATS = {
    ".csv": LOG,
    ".zip.acmi": OutputFormat("a zipped Tacview export", _is_own_zip),
    ".acmi": OutputFormat("a Tacview export", is_own_acmi),
}
"""By the ending of the file's name."""


def ending_of(path: Path) -> str:
    for ending in FORMATS:
        if path.name.lower().endswith(ending):
            return ending
    raise HingelineError(f"Cannot tell what to write to {path}. End its name with .csv, .acmi or .zip.acmi.")


def export(recording: Recording, stream: BinaryIO, ending: str, origin: GeodeticOrigin) -> None:
    if ending == ".csv":
        _write_csv(recording, stream)
    elif ending == ".acmi":
        _write_acmi(recording, stream, origin)
    else:
        with (
            zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open(_ZIPPED_NAME, "w") as text,
        ):
            _write_acmi(recording, text, origin)


def _write_acmi(recording: Recording, stream: IO[bytes], origin: GeodeticOrigin) -> None:
    for line in acmi_lines(recording, origin):
        stream.write(f"{line}\n".encode(errors="replace"))


def _write_csv(recording: Recording, stream: BinaryIO) -> None:
    types = {
        segment.label.aircraft: segment.aircraft for segments in recording.flights.values() for segment in segments
    }
    columns = {
        number: columns_for(aircraft.model.parts, bool(aircraft.fuel_kg), bool(aircraft.battery_cells))
        for number, aircraft in types.items()
    }
    names = dict.fromkeys(name for own in columns.values() for name in own)
    with csv_writer(stream, [*names, *IDENTITY_COLUMNS]) as writer:
        for _, segment, values in rows_in_order(recording):
            label = segment.label
            identity = (
                str(label.pilot),
                str(label.flight),
                escape_formula(label.name),
                escape_formula(segment.aircraft.name),
            )
            writer.writerow(
                format_cells(values, columns[label.aircraft]) | dict(zip(IDENTITY_COLUMNS, identity, strict=True))
            )
