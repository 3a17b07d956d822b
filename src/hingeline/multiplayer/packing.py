"""The binary format of state reports: about 120 bytes an aircraft, where JSON takes 1,200.

A frame is the format's version in one byte, and then one record for each aircraft. docs/protocol.md has the layout,
and web/src/net/packing.ts the browser's reader.
"""

import math
import struct
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from hingeline.scene.sample import AircraftSample, ControlSample, InstrumentSample

FORMAT = 2
MAX_ENGINES, MAX_PARTS = 255, 1000

_RANGES = {"b": 127, "h": 32767, "i": 2**31 - 1, "e": 65504.0, "f": 1e38}
# Each is a field, its struct code and the counts per SI unit. A float (`e` or `f`) is taken as it is.
_MOTION = (
    ("position_ned_m", "iii", 256),
    ("velocity_ned_m_s", "hhh", 32),
    ("acceleration_ned_m_s2", "hhh", 128),
    ("attitude_wxyz", "hhhh", 32767),
    ("rates_body_rad_s", "hhh", 1024),
    ("wind_ned_m_s", "eee", 1),
)
_CONTROLS = ControlSample.__struct_fields__
_INSTRUMENTS = (
    "indicated_airspeed_m_s", "airspeed_m_s", "mach", "height_m", "heading_rad", "pitch_rad", "bank_rad",
    "alpha_rad", "beta_rad", "load_factor", "side_load_factor", "gear_extension", "touchdown_sink_m_s",
)  # fmt: skip
_FLAGS = ("stall_warning", "stalled", "on_ground", "crashed")  # the crash's cause takes the byte's upper half
_CONTROL_COUNTS = 100
# Only an aircraft that has a store sends it. Each is its fields and their struct codes.
_STORES = ((("fuel_kg",), "f"), (("charge", "voltage_v", "current_a"), "eee"))
_HAS_TILTS = 1 << len(_STORES)  # in the stores' byte
_HEAD = struct.Struct("<HHdBHBB")  # pilot, flight number, time, engines, parts, flags, stores
_BODY = struct.Struct("<" + "".join(codes for _, codes, _ in _MOTION) + "b" * len(_CONTROLS) + "e" * len(_INSTRUMENTS))


class StateReport(NamedTuple):
    """An aircraft's state at a time of the server's clock."""

    pilot_id: int
    flight_number: int
    time_s: float
    sample: AircraftSample


def pack_report(report: StateReport) -> bytes:
    """A value beyond its field's range is clipped."""
    sample, instruments = report.sample, report.sample.instruments
    flags = sum(getattr(instruments, name) << bit for bit, name in enumerate(_FLAGS)) | instruments.crash_cause << len(
        _FLAGS
    )
    motion = [_quantise(x * counts, codes[0]) for name, codes, counts in _MOTION for x in getattr(sample, name)]
    controls = [_quantise(getattr(sample.controls, name) * _CONTROL_COUNTS, "b") for name in _CONTROLS]
    readings = [_quantise(getattr(instruments, name), "e") for name in _INSTRUMENTS]
    by_engine = *instruments.rpm_shares, *instruments.spools, *instruments.tilts_rad
    lists = [_quantise(x, "e") for x in (*by_engine, *sample.part_values_si)]
    sizes = len(instruments.spools), len(sample.part_values_si)
    stores = sum((getattr(instruments, names[0]) is not None) << bit for bit, (names, _) in enumerate(_STORES))
    stores |= _HAS_TILTS if instruments.tilts_rad else 0
    gauges = _store_gauges(stores)
    levels = [_quantise(getattr(instruments, name), code) for name, code in gauges.items()]
    return (
        _HEAD.pack(report.pilot_id, report.flight_number % 2**16, report.time_s, *sizes, flags, stores)
        + _BODY.pack(*motion, *controls, *readings)
        + struct.pack(f"<{len(lists)}e{''.join(gauges.values())}", *lists, *levels)
    )


def pack_frame(records: Iterable[bytes]) -> bytes:
    return bytes([FORMAT]) + b"".join(records)


def unpack_frame(frame: bytes) -> Iterator[StateReport]:
    """Raises ValueError for a frame of another format, one that is cut short, or a number that is not finite."""
    if frame[:1] != bytes([FORMAT]):
        raise ValueError(f"the frame is not of format {FORMAT}")
    start = 1
    while start < len(frame):
        try:
            pilot_id, flight_number, time_s, engines, parts, flags, stores = _HEAD.unpack_from(frame, start)
            body = _BODY.unpack_from(frame, start := start + _HEAD.size)
            tilts = engines if stores & _HAS_TILTS else 0
            lists = struct.unpack_from(f"<{2 * engines + tilts + parts}e", frame, start := start + _BODY.size)
            gauges = _store_gauges(stores)
            levels = struct.unpack_from(codes := "<" + "".join(gauges.values()), frame, start := start + 2 * len(lists))
        except struct.error:
            raise ValueError("the frame is cut short") from None
        start += struct.calcsize(codes)
        if not math.isfinite(time_s + sum(body) + sum(lists) + sum(levels)):
            raise ValueError("a number is not finite")
        sample = _unpack_sample(iter(body), lists, engines, tilts, flags, dict(zip(gauges, levels, strict=True)))
        yield StateReport(pilot_id, flight_number, time_s, sample)


def _store_gauges(stores: int) -> dict[str, str]:
    """The struct code of each field that these bits announce."""
    present = (store for bit, store in enumerate(_STORES) if stores >> bit & 1)
    return {name: code for names, codes in present for name, code in zip(names, codes, strict=True)}


def _quantise(value: float, code: str) -> float:
    largest = _RANGES[code]
    clipped = value if -largest <= value <= largest else math.copysign(largest, value)
    return clipped if code in "ef" else round(clipped)


def _unpack_sample(
    body: Iterator[float], lists: tuple[float, ...], engines: int, tilts: int, flags: int, levels: dict[str, float]
) -> AircraftSample:
    motion: dict[str, Any] = {name: tuple(next(body) / counts for _ in codes) for name, codes, counts in _MOTION}
    controls = ControlSample(**{name: next(body) / _CONTROL_COUNTS for name in _CONTROLS})
    readings: dict[str, Any] = {name: next(body) for name in _INSTRUMENTS} | levels
    readings |= {name: bool(flags >> bit & 1) for bit, name in enumerate(_FLAGS)}
    instruments = InstrumentSample(
        altitude_m=0.0 - motion["position_ned_m"][2],
        climb_m_s=0.0 - motion["velocity_ned_m_s"][2],
        rpm_shares=lists[:engines],
        spools=lists[engines : 2 * engines],
        tilts_rad=lists[2 * engines : 2 * engines + tilts],
        crash_cause=flags >> len(_FLAGS),
        **readings,
    )
    return AircraftSample(
        **motion, part_values_si=lists[2 * engines + tilts :], controls=controls, instruments=instruments
    )
