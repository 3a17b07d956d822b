"""From a name, a description or a model to an aircraft."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec
import platformdirs

from hingeline.aircraft.aircraft import BOUNDS, Aircraft, Fit
from hingeline.aircraft.description import Description, Handbook
from hingeline.aircraft.file import (
    WHAT,
    builtin_description,
    builtin_names,
    check_description,
    description_from_tables,
    refers_to_model,
)
from hingeline.aircraft.lattice import instability_notes
from hingeline.aircraft.validation import unit_warnings
from hingeline.common.errors import HingelineError, suggestion
from hingeline.common.files import atomic_output
from hingeline.common.toml import error_context, parse_toml, read_limited
from hingeline.estimate.options import ModelOptions, Progress, checked_options, no_progress
from hingeline.loading.imported.aircraft import imported_aircraft
from hingeline.loading.imported.tables import options_of, validate_imported
from hingeline.loading.model import model_aircraft
from hingeline.loft.model import lofted_aircraft


def load(
    source: str | Path | Description | Aircraft,
    *,
    forward: str | None = None,
    up: str | None = None,
    span: float | None = None,
    mass: float | None = None,
    engine: str | None = None,
    allow_outside: bool = False,
    fit: bool = True,
    progress: Progress | None = None,
) -> Aircraft:
    """Load a built-in aircraft by name, a .toml description, or a glTF model: a .glb, .gltf, .zip or folder.

    The options are for a model, and each replaces a guess: `forward` and `up` are axes such as "-Z", `span` is in
    metres, `mass` is in kilograms, and `engine` is "prop", "jet" or "none". The result's `notes` list the guesses.
    `allow_outside` lets a model use files outside its own folder. `fit=False` ignores a description's handbook.
    `progress` is called with a few words as each slow stage starts.
    """
    progress = progress or no_progress
    aircraft = _unfitted(source, checked_options(forward, up, span, mass, engine), allow_outside, progress)
    if aircraft is source:
        return aircraft
    if not (isinstance(source, str) and source.lower() in builtin_names()):
        is_written = not (isinstance(source, str | Path) and is_model(source))
        slips = unit_warnings(aircraft.description) if is_written else ()
        aircraft = replace(aircraft, notes=(*aircraft.notes, *slips, *instability_notes(aircraft.description)))
    return fit_aircraft(aircraft, progress) if fit else aircraft


def _unfitted(
    source: str | Path | Description | Aircraft, options: ModelOptions, allow_outside: bool, progress: Progress
) -> Aircraft:
    if isinstance(source, Aircraft):
        _refuse(options, f"{source.name} is already loaded", "Load the model's file again")
        return source
    if isinstance(source, Description):
        _refuse(options, f"{source.name} is a description", "Change the description")
        check_description(source)
        return lofted_aircraft(source)
    if not isinstance(source, str | Path):
        raise HingelineError(f"Cannot load a {type(source).__name__}. Give a built-in name, a path or a description.")
    if isinstance(source, str) and source.lower() in builtin_names():
        _refuse(options, f"{source} is a built-in aircraft", "Describe your own in a .toml file")
        return lofted_aircraft(builtin_description(source))
    path = Path(source)
    if path.suffix.lower() == ".toml":
        _refuse(options, f"{path} is a description", "Change the value in the file")
        return _from_file(path, allow_outside, progress)
    if isinstance(source, str) and _is_only_a_name(source):
        raise HingelineError(f"{source!r} is no file and no built-in aircraft. {_meant_by(source)}")
    return model_aircraft(path, options, allow_outside, progress)


def _from_file(path: Path, allow_outside: bool, progress: Progress) -> Aircraft:
    with error_context(str(path)):
        tables = parse_toml(read_limited(path, WHAT), WHAT)
        if refers_to_model(tables):
            return imported_aircraft(validate_imported(path, tables), allow_outside, progress)
        return replace(lofted_aircraft(description_from_tables(tables)), sources=(path,))


def is_model(source: str | Path) -> bool:
    """Whether `load` would read it as glTF."""
    is_name = isinstance(source, str) and (source.lower() in builtin_names() or _is_only_a_name(source))
    return not is_name and Path(source).suffix.lower() != ".toml"


def referenced_model(path: Path) -> tuple[Path, ModelOptions] | None:
    """The model that a description refers to, if it does, and what it states of it."""
    with error_context(str(path)):
        tables = parse_toml(read_limited(path, WHAT), WHAT)
        file = validate_imported(path, tables) if refers_to_model(tables) else None
    return (file.model_path, options_of(file.tables)) if file else None


def _refuse(options: ModelOptions, because: str, mend: str) -> None:
    if flags := options.flags:
        raise HingelineError(f"{because}, and only a glTF model takes {' or '.join(flags)}. {mend} instead.")


def _meant_by(name: str) -> str:
    """File browsers hide endings, so a file's name is often typed without one."""
    with suppress(OSError):
        if files := [name + ending for ending in (".glb", ".gltf", ".zip", ".toml") if Path(name + ending).is_file()]:
            return f"Did you mean {' or '.join(map(repr, files))}?"
    return suggestion(name, builtin_names())


def _is_only_a_name(source: str) -> bool:
    """Whether it has no folder and no ending, and so was meant as a built-in, unless such a file exists."""
    try:
        return not source.strip() or not (set(source) & set("./\\") or Path(source).exists())
    except OSError:
        return False


_CODE_THAT_DECIDES = (
    "physics/**/*.py",
    "flight/**/*.py",
    "analysis/*.py",
    "aircraft/*.py",
    "rig/mixing.py",
    "rig/table.py",
)


def fit_aircraft(aircraft: Aircraft, progress: Progress = no_progress) -> Aircraft:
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
