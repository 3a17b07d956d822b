"""Read an .avl file as it is written: in its own unit of length, with x aft, y right and z up."""

import re
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from hingeline.aircraft.nearby_files import NearbyFiles
from hingeline.aircraft.sections.outline import CHORD_SHARES, Outline, naca_outline, outline_through, read_outline
from hingeline.aircraft.sections.rows import DataError, cells_of, leading_numbers
from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.toml import SchemaError

MAX_SECTIONS, MAX_BLOCKS, MAX_CONTROLS_PER_SECTION = 500, 100, 20


@dataclass(frozen=True)
class AvlControl:
    name: str
    gain: float
    hinge: float
    """As a share of the chord. Negative for a leading-edge flap."""
    hinge_axis: tuple[float, ...]
    duplicate_sign: float


@dataclass
class AvlSection:
    leading_edge: Floats
    chord: float
    incidence_deg: float
    outline: Outline | None = None
    slope_factor: float = 1.0
    drag_polar: list[float] | None = None
    """CL and CD at the negative stall, the least drag and the positive stall."""
    controls: list[AvlControl] = field(default_factory=list)


@dataclass
class AvlBlock:
    """A SURFACE or a BODY."""

    name: str
    is_body: bool
    component: object
    duplicate_y: float | None = None
    scale: Floats = field(default_factory=lambda: np.ones(3))
    offset: Floats = field(default_factory=lambda: np.zeros(3))
    incidence_deg: float = 0.0
    flags: set[str] = field(default_factory=set)
    drag_polar: list[float] | None = None
    sections: list[AvlSection] = field(default_factory=list)
    outline: Outline | None = None
    """A body's side view."""


@dataclass
class AvlGeometry:
    title: str
    mach: float
    is_half: bool
    """Only one side is given, and the other is its image."""
    area: float
    reference_point: Floats
    profile_drag: float
    """CDp, on `area`."""
    blocks: list[AvlBlock] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


class _Lines:
    """The lines that are neither blank nor comments."""

    def __init__(self, text: str) -> None:
        stripped = enumerate(map(str.strip, text.split("\n")), start=1)
        self.left = deque((number, line) for number, line in stripped if line and line[0] not in "#!")
        self.place = "line 1"

    def text(self, wanted: str) -> str:
        """The next line, without a comment at its end."""
        if not self.left:
            raise SchemaError("", f"It ends before {wanted}. Check that it is a whole AVL geometry file.")
        number, line = self.left.popleft()
        self.place = f"line {number}"
        return re.split(r"\s[#|]|!", line, maxsplit=1)[0].strip()

    def numbers(self, names: str) -> list[float]:
        line, count = self.text(names), len(names.split())
        if len(numbers := leading_numbers(cells_of(line))) < count:
            raise SchemaError(self.place, f"AVL expects {names} here, not {line[:60]!r}. Give them as numbers.")
        return numbers[:count]

    def count_ahead(self) -> int:
        """How many numbers the next line starts with."""
        return len(leading_numbers(cells_of(self.left[0][1]))) if self.left else 0


def read_geometry(text: str, files: NearbyFiles) -> AvlGeometry:
    lines = _Lines(text)
    title, (mach,) = lines.text("its title"), lines.numbers("Mach")
    y_symmetry, z_symmetry, _ = lines.numbers("iYsym iZsym Zsym")
    area, point = lines.numbers("Sref Cref Bref")[0], np.array(lines.numbers("Xref Yref Zref"))
    drag = lines.numbers("CDp")[0] if lines.count_ahead() else 0.0
    geometry = AvlGeometry(title, mach, bool(y_symmetry), area, point, drag, ignored=["iZsym"] * bool(z_symmetry))
    sections = 0
    while lines.left:
        word, *arguments = cells_of(lines.text("a keyword")) or [""]
        keyword = word[:4].upper()  # all that AVL reads of it
        if keyword in ("SURF", "BODY"):
            geometry.blocks.append(AvlBlock(lines.text("a name"), keyword == "BODY", component=object()))
            lines.numbers("Nchord" if keyword == "SURF" else "Nbody")
        elif leading_numbers([word]):
            raise SchemaError(lines.place, "AVL expects a keyword here, such as SECTION. Add it, or delete the line.")
        elif not (
            geometry.blocks and _read_keyword(keyword, leading_numbers(arguments), geometry.blocks[-1], lines, files)
        ):
            geometry.ignored.append(word[:20])
            if keyword == "DESI" or lines.count_ahead():
                lines.text("its data")
        sections += keyword == "SECT"
        if sections > MAX_SECTIONS or len(geometry.blocks) > MAX_BLOCKS:
            raise SchemaError(
                lines.place, f"The limits are {MAX_SECTIONS} sections and {MAX_BLOCKS} surfaces. Give fewer."
            )
    return geometry


def _read_keyword(keyword: str, arguments: list[float], block: AvlBlock, lines: _Lines, files: NearbyFiles) -> bool:
    """Returns whether it is known."""
    match keyword:
        case "COMP" | "INDE":
            block.component = lines.numbers("Lcomp")[0]
        case "YDUP":
            block.duplicate_y = lines.numbers("Ydupl")[0]
        case "SCAL":
            block.scale = np.array(lines.numbers("Xscale Yscale Zscale"))
        case "TRAN":
            block.offset = np.array(lines.numbers("dX dY dZ"))
        case "ANGL" | "AINC":
            block.incidence_deg = lines.numbers("dAinc")[0]
        case "NOWA" | "NOAL" | "NOLO":
            block.flags.add(keyword)
        case "SECT":
            *edge, chord, incidence_deg = lines.numbers("Xle Yle Zle Chord Ainc")
            block.sections.append(AvlSection(np.array(edge), chord, incidence_deg))
        case "BFIL":
            block.outline = _outline_in_file(lines, files, "the body is left out")
        case "CDCL":
            polar = lines.numbers("CL1 CD1 CL2 CD2 CL3 CD3")
            (block.sections[-1] if block.sections else block).drag_polar = polar if polar[3] > 0 else None
        case "NACA" | "AIRF" | "AFIL" | "CLAF" | "CONT":
            if not block.sections:
                raise SchemaError(lines.place, "This belongs to a section. Put it after a SECTION.")
            _read_section_keyword(keyword, arguments, block.sections[-1], lines, files)
        case _:
            return False
    return True


def _read_section_keyword(
    keyword: str, arguments: list[float], section: AvlSection, lines: _Lines, files: NearbyFiles
) -> None:
    if keyword == "CLAF":
        section.slope_factor = lines.numbers("CLaf")[0] or 1.0
        return
    if keyword == "CONT":
        name, *rest = re.split(r"[\s,]+", lines.text("a control's name"), maxsplit=1)
        given = leading_numbers(cells_of("".join(rest)))[:6]
        gain, hinge, *axis, duplicate_sign = [*given, *(1.0, 0.0, 0.0, 0.0, 0.0, 1.0)[len(given) :]]
        if not given or len(section.controls) == MAX_CONTROLS_PER_SECTION:
            remedy = (
                f"Give a name without spaces, gain, Xhinge, XYZhvec and SgnDup, up to {MAX_CONTROLS_PER_SECTION} times."
            )
            raise SchemaError(lines.place, f"AVL expects a control here. {remedy}")
        section.controls.append(AvlControl(name, gain, hinge, tuple(axis), duplicate_sign))
        return
    try:
        if keyword == "NACA":
            outline: Outline | None = naca_outline(lines.text("a NACA name").partition(" ")[0].zfill(4))
        elif keyword == "AIRF":
            points = []
            while lines.count_ahead() >= 2:
                points.append(lines.numbers("x/c y/c"))
            outline = outline_through(np.reshape(points, (-1, 2)))
        else:
            outline = _outline_in_file(lines, files, "that aerofoil is taken as symmetric")
    except DataError as error:
        raise SchemaError(lines.place, str(error)) from None
    if outline and len(arguments) == 2 and 0 <= arguments[0] < arguments[1] <= 1:  # a part of its chord
        start, length = arguments[0], arguments[1] - arguments[0]
        mean_line = np.interp(start + length * CHORD_SHARES, CHORD_SHARES, outline.mean_line) / length
        outline = outline._replace(mean_line=mean_line)
    section.outline = outline


def _outline_in_file(lines: _Lines, files: NearbyFiles, otherwise: str) -> Outline | None:
    """As in AVL, a file that cannot be found only gives a warning."""
    name = lines.text("a file's name")
    if quoted := re.match(r'"([^"]*)"', name):
        name = quoted[1]
    elif files.find(name) is None:  # words may follow a name that has no spaces
        name = re.sub(r"(\.\w+)\s.*", r"\1", name)
    if files.find(name) is None:
        missing = files.why_missing(name)
        files.note(f"{missing.cause.removesuffix('.')}, so {otherwise}.", *missing.remedies)
        return None
    try:
        return read_outline(files.text(name, lines.place))
    except DataError as error:
        raise HingelineError(UserMessage(f"{name[:200]!r}: {error}", place=f"{files.path}: {lines.place}")) from None
