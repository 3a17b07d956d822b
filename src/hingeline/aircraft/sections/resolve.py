"""Replace what a file's aerofoils name with plain numbers, so that nothing later needs the files."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from hingeline.aircraft.aerofoil import FILE_KEYS, LIFT_ANGLE_PER_CAMBER, Aerofoil, section_coefficients
from hingeline.aircraft.nearby_files import NearbyFiles
from hingeline.aircraft.sections.estimate import estimate_figures
from hingeline.aircraft.sections.outline import Outline, is_naca_name, naca_outline, read_outline
from hingeline.aircraft.sections.polar import Figures, Polar, fit_polar, read_polar
from hingeline.aircraft.sections.rows import DataError
from hingeline.common.toml import SchemaError, item_path, validate_tables

Tables = dict[str, Any]

_DEFAULTS_REYNOLDS = 3e6
_SCALED = {"max_lift": "max_lift_by_reynolds", "drag": "drag_by_reynolds"}
_PLATEAUS = ("negative_plateau_deg", "positive_plateau_deg")


def resolve_aerofoils(tables: Tables, files: NearbyFiles | None, is_complete: bool = True) -> None:
    """Change validated tables in place. Unless they are complete, what they leave out is left to an estimate."""
    named: dict[tuple[tuple[str, ...], float | None], Tables] = {}

    def resolve(table: Tables, inherited: Tables, place: str) -> None:
        if written := table.get("aerofoil"):
            sources, reynolds = key = tuple(written.get("source") or ()), written.get("reynolds")
            if sources and key not in named:
                named[key] = _named_figures(sources, files, place, reynolds)
            table["aerofoil"] = _with_written(named.get(key, inherited), written, place)

    for place, surface in surface_tables(tables):
        resolve(surface, {}, f"{place}.aerofoil")
        for index, section in enumerate(surface.get("sections", ())):
            resolve(section, surface.get("aerofoil", {}), f"{item_path(f'{place}.sections', index)}.aerofoil")
        if is_complete:
            _complete(surface)


def surface_tables(tables: Tables) -> Iterator[tuple[str, Tables]]:
    """Each surface, drawn or flown, with its place for messages."""
    for prefix, holder in (("surfaces", tables), ("appearance.surfaces", tables.get("appearance", {}))):
        for index, surface in enumerate(holder.get("surfaces", ())):
            yield item_path(prefix, index, surface.get("name")), surface


def _complete(surface: Tables) -> None:
    """A surface with no aerofoil takes its sections'. The default lift and drag are those of a full-size wing."""
    given = [section["aerofoil"] for section in surface["sections"] if section.get("aerofoil")]
    if not surface.get("aerofoil"):
        surface["aerofoil"] = given[0] if given else {}
        if given:
            surface["sections"][-1]["aerofoil"] = given[-1]
    for aerofoil in (surface["aerofoil"], *given):
        for key, factors in _SCALED.items():
            if key not in aerofoil:
                aerofoil.setdefault(factors, [[_DEFAULTS_REYNOLDS, 1.0]])


def _with_written(found: Tables, written: Tables, place: str) -> Tables:
    """Written numbers win. They hold at `reynolds`, or without that key, at any Reynolds number."""
    numbers = {key: value for key, value in written.items() if key not in FILE_KEYS}
    if "camber" in numbers and "zero_lift_deg" in found and "zero_lift_deg" not in numbers:
        raise SchemaError(
            f"{place}.camber",
            "It cannot change the lift, which a source or the surface's zero_lift_deg has set. "
            "Leave it out, or give zero_lift_deg and cm0 beside it.",
        )
    if stall_deg := written.get("stall_deg"):
        numbers = _stall_figures(found | numbers, numbers, stall_deg, f"{place}.stall_deg") | numbers
    replaced = [factors for key, factors in _SCALED.items() if key in numbers]
    kept = {key: value for key, value in found.items() if key not in replaced}
    if reynolds := written.get("reynolds"):
        kept |= {factors: [[reynolds, 1.0]] for factors in replaced}
    return kept | numbers


def _stall_figures(aerofoil: Tables, written: Tables, stall_deg: Sequence[float], place: str) -> Tables:
    """The lift rises up to each stall angle, or up to its written limit, where it stays until that angle."""
    section = section_coefficients(msgspec.convert(aerofoil, Aerofoil), _DEFAULTS_REYNOLDS)
    zero_lift_deg = math.degrees(section.zero_lift_angle)
    if not zero_lift_deg - 35 <= stall_deg[0] < zero_lift_deg < stall_deg[1] <= zero_lift_deg + 35:
        raise SchemaError(
            place, f"Give an angle below that of zero lift, {zero_lift_deg + 0:.3g}°, then one above, each within 35°."
        )
    figures: Tables = {"stall_plateau_deg": []}
    for key, angle_deg in zip(("min_lift", "max_lift"), stall_deg, strict=True):
        linear = section.lift_slope * math.sin(math.radians(angle_deg - zero_lift_deg))
        figures[key] = written.get(key) or linear
        if (spare := abs(linear) - abs(figures[key])) < -0.05:
            raise SchemaError(place, f"At {angle_deg:g}° the lift is only {linear:.2f}, short of {key}. Leave one out.")
        figures["stall_plateau_deg"].append(min(math.degrees(max(spare, 0.0) / section.lift_slope), 15.0))
    return figures


def _named_figures(sources: Sequence[str], files: NearbyFiles | None, place: str, reynolds: float | None) -> Tables:
    """From at most one shape and any polars, which replace its estimates. `reynolds` is for a polar with none."""
    outlines: list[Outline] = []
    fits: dict[float | None, Figures] = {}
    peak_lift = 0.0
    for name in sources:
        try:
            if isinstance(data := _read_source(name, files, place), Outline):
                outlines.append(data)
                continue
            if (at := data.reynolds or reynolds) in fits or (fits and (at is None or None in fits)):
                raise DataError("Each polar needs a Reynolds number of its own. Head it with a line like Re = 200000.")
            fits[at], peak_lift = fit_polar(data), max(peak_lift, float(data.cl.max()))
        except DataError as error:
            raise SchemaError(place, f"{name[:200]!r}: {error}") from None
    if len(outlines) > 1:
        raise SchemaError(place, "It names two shapes. Give one here, and the other on a section of the surface.")
    figures = outline_figures(outlines[0]) if outlines else {}
    if fits:
        fitted = _merged(fits)
        camber = max(min(-math.radians(fitted["zero_lift_deg"]) / LIFT_ANGLE_PER_CAMBER, 0.15), -0.15)
        figures = {"camber": camber} | figures | fitted
        if "max_lift" not in fitted and files:
            figures["max_lift"] = max(figures.get("max_lift", Aerofoil().max_lift), peak_lift)
            files.note(f"{place}: No polar reaches the stall, so max_lift is estimated. Give it, or a longer polar.")
        if "cm0" not in figures and files:
            files.note(f"{place}: No polar has a column Cm, so cm0 is estimated. Give it, or the coordinates.")
    return checked_figures(figures, place)


def checked_figures(figures: Tables, place: str) -> Tables:
    try:
        return dict(validate_tables(figures, Aerofoil))
    except SchemaError as error:
        raise SchemaError(place, f"This is like no aerofoil. Check its columns and units. Its {error}") from None


def outline_figures(outline: Outline) -> Tables:
    return _merged(estimate_figures(outline))


def _read_source(name: str, files: NearbyFiles | None, place: str) -> Outline | Polar:
    if is_naca_name(name):
        return naca_outline(name)
    if files is None:
        raise DataError("A built-in aircraft has no other files. Give a NACA name.")
    if "." not in name and not files.find(name):
        raise DataError(f"This is no NACA name and no file. Give a file of its coordinates, such as {name[:40]}.dat.")
    text = files.text(name, place)
    return read_polar(text) or read_outline(text)


def _merged(by_reynolds: Mapping[Any, Figures]) -> Tables:
    """The figures at the middle Reynolds number, with factors on the lift and the drag for the others."""
    ordered = sorted(by_reynolds.items())
    middle = len(ordered) // 2
    merged: Tables = {}
    for index in sorted(range(len(ordered)), key=lambda index: -abs(index - middle)):
        merged |= ordered[index][1]
    for key, factors in _SCALED.items():
        if key in merged:
            rows = [[at, round(figures[key] / merged[key], 4)] for at, figures in ordered if at and key in figures]
            merged[factors] = rows or None
    merged = {key: round(value, 5) + 0.0 if isinstance(value, float) else value for key, value in merged.items()}
    plateaus = [merged.pop(key, 0.0) for key in _PLATEAUS]
    return merged | {"stall_plateau_deg": plateaus}
