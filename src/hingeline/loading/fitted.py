"""Fits an aircraft to its handbook once, and remembers the result by the content of its description."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec
import platformdirs

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.description import Handbook
from hingeline.aircraft.fit import BOUNDS, Fit
from hingeline.common.errors import HingelineError
from hingeline.common.files import atomic_output
from hingeline.loading.options import Progress, quiet

_CODE_THAT_DECIDES = (
    "physics/**/*.py",
    "flight/**/*.py",
    "analysis/*.py",
    "aircraft/*.py",
    "rig/mixing.py",
    "rig/table.py",
)


def fitted(aircraft: Aircraft, progress: Progress = quiet) -> Aircraft:
    if aircraft.description.handbook == Handbook():
        return aircraft
    path = platformdirs.user_cache_path("hingeline") / f"fit-{_key(aircraft)}.json"
    try:
        fit = msgspec.json.decode(path.read_bytes(), type=Fit)
    except (OSError, msgspec.DecodeError):
        from hingeline.analysis.fitting import fit_to_handbook

        progress("Fitting it to its handbook")
        fit = fit_to_handbook(aircraft)
        with suppress(OSError, HingelineError):  # with no cache it is only slower
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_output(path) as stream:
                stream.write(msgspec.json.encode(fit))
    notes = [
        f"The {name.replace('_', ' ')} stopped at its bound, {getattr(fit, name):g} times the file's, so the handbook"
        " is not met. Check its figures and their units, and the mass."
        for name, bounds in BOUNDS.items()
        if min(abs(getattr(fit, name) - bound) for bound in bounds) < 0.01
    ]
    notes += [f"The handbook's {name} is not met: {reason}." for name, reason in fit.not_fitted]
    return replace(aircraft, fit=fit, notes=(*aircraft.notes, *notes))


def _key(aircraft: Aircraft) -> str:
    package = Path(__file__).parents[1]
    code = sorted(file for pattern in _CODE_THAT_DECIDES for file in package.glob(pattern))
    content = [msgspec.json.encode(aircraft.description), repr(aircraft.parts).encode(), *map(Path.read_bytes, code)]
    return hashlib.sha256(b"".join(content)).hexdigest()[:24]
