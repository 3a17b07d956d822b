"""How the start page names options in errors and notes, and the command line that starts the same flight."""

import shlex
import subprocess
import sys

from hingeline.common.errors import Wording
from hingeline.common.text import printable
from hingeline.server.choice import AircraftChoice
from hingeline.server.lobby.sources import AircraftSource

_FIELDS = {"forward": "Nose", "up": "Up", "span": "Span", "mass": "Mass", "engine": "Engine", "physics": "Flight model"}

START_PAGE = Wording(
    "The {}",
    {option: f"the {label} field" for option, label in _FIELDS.items()}
    | {"Give": "Drop", "give": "drop", "Put_beside_model": "Drop it together with the model"},
)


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
    return printable(subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words))
