"""A flight as CSV: one row for each sample, with the unit in each column's name."""

import csv
import io
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.propeller_sizing import battery_cells
from hingeline.common.arrays import Floats
from hingeline.common.files import OutputFormat, guarded_output
from hingeline.record.columns import flatten_sample
from hingeline.rig.part import Part
from hingeline.scene.aircraft_visual import PartInfo
from hingeline.scene.sample import AircraftSample, ControlSample

CONTROLS = ControlSample.__struct_fields__
VARIANT_PREFIX = "variant_"
PART_PREFIX = "part_"
_DEGREES = 180 / math.pi
_TIME_ROUNDING_S = 2.5e-6


class ColumnSource(NamedTuple):
    """A CSV column is the sample's value at `path`, times `scale`."""

    path: str
    scale: float = 1.0
    decimals: int = 4


COLUMNS = {
    "time_s": ColumnSource("time_s", decimals=6),
    "north_m": ColumnSource("position_ned_m.0"),
    "east_m": ColumnSource("position_ned_m.1"),
    **{
        name: ColumnSource(f"instruments.{name}")
        for name in ("altitude_m", "height_m", "airspeed_m_s", "indicated_airspeed_m_s", "mach", "climb_m_s")
    },
    **{
        f"{name}_deg": ColumnSource(f"instruments.{name}_rad", _DEGREES)
        for name in ("heading", "pitch", "bank", "alpha", "beta")
    },
    **{
        f"{name}_rate_deg_s": ColumnSource(f"rates_body_rad_s.{axis}", _DEGREES)
        for axis, name in enumerate(("roll", "pitch", "yaw"))
    },
    **{
        name: ColumnSource(f"instruments.{name}")
        for name in ("load_factor", "gear_extension", "stalled", "on_ground", "crashed")
    },
    **{name: ColumnSource(f"controls.{name}", decimals=6) for name in CONTROLS},
}
_FIRST_COLUMNS = list(COLUMNS)[: list(COLUMNS).index("trim") + 1]  # every release's logs start with these
_FUEL_COLUMNS, _BATTERY_COLUMNS = ("fuel_kg",), ("charge", "voltage_v", "current_a")
IDENTIFICATION_COLUMNS = (
    *(f"specific_force_{axis}_m_s2" for axis in "xyz"),
    *(f"{name}_acceleration_deg_s2" for name in ("roll", "pitch", "yaw")),
    "dynamic_pressure_pa",
    "thrust_n",
)
"""What a run's log adds."""
IDENTITY_COLUMNS = ("pilot", "flight", "pilot_name", "aircraft")
"""What an export adds, since a recording may hold several flights."""


def is_log_column(name: str) -> bool:
    known = (*COLUMNS, *_FUEL_COLUMNS, *_BATTERY_COLUMNS, *IDENTIFICATION_COLUMNS)
    return name in known or name.startswith((PART_PREFIX, VARIANT_PREFIX))


def columns_for(parts: Iterable[Part | PartInfo], has_fuel: bool, has_battery: bool) -> dict[str, ColumnSource]:
    stores = _FUEL_COLUMNS * has_fuel + _BATTERY_COLUMNS * has_battery
    columns = COLUMNS | {name: ColumnSource(f"instruments.{name}", decimals=5) for name in stores}
    for number, part in enumerate(parts):
        unit, scale = {"rotation": ("_deg", _DEGREES), "translation": ("_m", 1.0)}.get(part.motion, ("", 1.0))
        name = f"{PART_PREFIX}{part.name}{unit}"
        while name in columns:
            name += f"_{number}"
        columns[name] = ColumnSource(f"part_values_si.{number}", scale)
    return columns


def format_cells(flat: Mapping[str, float], columns: Mapping[str, ColumnSource]) -> dict[str, str]:
    """One row's text by column. A column whose value was not recorded is left out."""
    values = {
        name: round(flat[path] * scale, n) for name, (path, scale, n) in columns.items() if flat.get(path) is not None
    }
    if "heading_deg" in values:
        values["heading_deg"] %= 360
    return {name: f"{value + 0.0:.12g}" for name, value in values.items()}


def escape_formula(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running it as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


@contextmanager
def csv_writer(stream: BinaryIO, names: Sequence[str]) -> Iterator["csv.DictWriter[str]"]:
    text = io.TextIOWrapper(stream, encoding="utf-8", errors="replace", newline="")
    try:
        writer = csv.DictWriter(text, names)
        writer.writeheader()
        yield writer
    finally:
        text.detach()


def _is_as_written(stream: BinaryIO) -> bool:
    """Whether it is an unedited log or export: the same columns, number format and line endings."""
    if stream.read(len(start := ",".join(_FIRST_COLUMNS).encode())) != start:
        return False
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
    try:
        names = next(rows := csv.reader(text))
        is_export = tuple(names[-len(IDENTITY_COLUMNS) :]) == IDENTITY_COLUMNS
        numbers = len(names) - is_export * len(IDENTITY_COLUMNS)
        if not all(map(is_log_column, names[:numbers])):
            return False
        last_s, interval_s = None, math.inf
        for row in rows:
            given = filter(None, row[:numbers]) if is_export else row
            if len(row) != len(names) or any(cell != f"{float(cell):.12g}" for cell in given):
                return False
            if not is_export and last_s is not None:
                if not 0 < (gap_s := float(row[0]) - last_s) < interval_s + _TIME_ROUNDING_S:
                    return False
                interval_s = min(interval_s, gap_s)  # only the last row may come early
            last_s = float(row[0])
        return last_s is not None and text.newlines in ("\r\n", ("\n", "\r\n"))  # a name may hold a line feed
    except csv.Error:
        return False
    finally:
        text.detach()


LOG = OutputFormat("a flight's log", _is_as_written)


@contextmanager
def flight_log(
    path: Path,
    inputs: list[Path],
    aircraft: Aircraft,
    probe: Callable[[], Sequence[float]],
    force: bool = False,
    variant: Mapping[str, Floats] | None = None,
) -> Iterator[Callable[[float, AircraftSample], None]]:
    """Gives a function that adds a row. The file appears when the block ends.

    `probe` gives the `IDENTIFICATION_COLUMNS`. `variant` has the live arrays of a flight model's own axes and states.
    """
    live = {VARIANT_PREFIX + name: array for name, array in (variant or {}).items()}
    description = aircraft.description
    columns = columns_for(aircraft.parts, bool(description.mass.fuel_kg), bool(battery_cells(description)))
    columns |= {name: ColumnSource(name, decimals=6) for name in (*IDENTIFICATION_COLUMNS, *live)}

    def add_row(time_s: float, sample: AircraftSample) -> None:
        own = {name: float(array[0]) for name, array in live.items()}
        own |= zip(IDENTIFICATION_COLUMNS, probe(), strict=True)
        writer.writerow(format_cells(flatten_sample(time_s, sample) | own, columns))

    with guarded_output(path, LOG, inputs, force) as stream, csv_writer(stream, list(columns)) as writer:
        yield add_row
