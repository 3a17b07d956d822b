"""The loader speaks of flags and paths. The page has fields, and takes what is dropped on it."""

import re
import shlex
import subprocess
import sys

from hingeline.server.choice import AircraftChoice
from hingeline.server.lobby.sources import AircraftSource

_REWORDINGS = (
    (r" (Set|Resize|Change) it with --\w+( prop, jet or none)?\.", ""),
    (
        r"If it does not face .* --physics arcade or kinematic\.",
        "It can still fly as arcade or kinematic. If it only faces the wrong way, correct its nose and up then.",
    ),
    (r", or pass --allow-outside", ""),
    (r"Put it beside the model", "Drop it together with the model"),
    (r"\bGive (one of them|a \.glb)", r"Drop \1"),
    (r"give one of them", "drop one of them"),
    (r"give the folder", "drop the folder"),
    (r" Give another by its own path\.", ""),
    (r"--mass (\d[\d.e+-]*)", r"a mass of \1 kg"),
    (r"with --span", "by its span"),
    (r"^--(span|mass)", r"The \1"),
    (r"--forward", "the nose"),
    (r"--(up|span|mass|engine)\b", r"the \1"),
    (r"--physics", "the flight model"),
)


def for_the_page(text: str) -> str:
    for pattern, replacement in _REWORDINGS:
        text = re.sub(pattern, replacement, text)
    return _sendable(text)


def command_for(choice: AircraftChoice, source: AircraftSource) -> str:
    """The command line that starts the same flight."""
    corrections = choice.corrections
    flags = {
        "--forward": corrections.forward,
        "--up": corrections.up,
        "--span": corrections.span_m,
        "--mass": corrections.mass_kg,
        "--engine": corrections.engine,
        "--physics": choice.physics,
        "--start": choice.start,
    }
    words = ["hingeline", "fly", f"./{source.typed}" if source.typed.startswith("-") else source.typed]
    for flag, value in flags.items():
        if value is not None:
            words += [flag, value if isinstance(value, str) else f"{value:.10g}"]
    words += ["--allow-outside"] * source.allow_outside
    return _sendable(subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words))


def _sendable(text: str) -> str:
    """A file's name need not be valid Unicode."""
    return text.encode(errors="replace").decode()
