"""`load`: from a built-in name, a description or a model to an aircraft, fitted to its handbook."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import msgspec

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
from hingeline.aircraft.nearby_files import NearbyFiles
from hingeline.aircraft.validation import unit_warnings
from hingeline.common.cache import cache_key, read_cached, source_digest, write_cached
from hingeline.common.errors import HingelineError, UserMessage, suggestion
from hingeline.common.toml import encoding_warnings, error_context, parse_toml, read_limited
from hingeline.estimate.options import ModelKeywords, ModelOptions, Progress, checked_options, no_progress
from hingeline.gltf.stores import MODEL_ENDINGS
from hingeline.loading.avl.description import is_avl, read_avl
from hingeline.loading.imported.aircraft import imported_aircraft
from hingeline.loading.imported.tables import options_of, validate_imported
from hingeline.loading.model import FULL_SEARCH, PartSearch, described_aircraft, model_aircraft

DESCRIPTION_ENDINGS = (".toml", ".avl")

_builtins: dict[tuple[str, bool], Aircraft] = {}


def load(
    source: str | Path | Description | Aircraft,
    *,
    names: bool = True,
    extras: bool = True,
    filter: Callable[[str], bool] | None = None,
    allow_outside: bool = False,
    fit: bool = True,
    progress: Progress | None = None,
    **options: Unpack[ModelKeywords],
) -> Aircraft:
    """Load a built-in aircraft by name, a .toml description, an .avl file, or a 3D model's file, .zip or folder.

    The options are for a model, and each replaces a guess: `forward` and `up` are axes such as "-Z", `span` is in
    metres, `mass` is in kilograms, and `engine` is "prop", "jet" or "none". `like` is a real type such as "A320",
    or "none". `engines` is their number, and each has `power` in kilowatts or `thrust` in newtons. The result's `notes`
    list the guesses.
    `names`, `extras` and `filter` say how its parts are found, as for `Rig`.
    `allow_outside` lets a model use files outside its own folder. `fit=False` ignores a description's handbook.
    `progress` is called with a few words as each slow stage starts.
    """
    progress = progress or no_progress
    search = PartSearch(names, extras, filter)
    if search != FULL_SEARCH and not (isinstance(source, str | Path) and is_model(source)):
        raise HingelineError("Only a 3D model takes names=, extras= and filter=. Load the model's own file.")
    if isinstance(source, str) and source.lower() in builtin_names():
        _refuse_options(
            checked_options(**options), f"{source} is a built-in aircraft", "Describe your own in a .toml file"
        )
        return _load_builtin(source.lower(), fit, progress)
    aircraft = _load_source(source, checked_options(**options), search, allow_outside, progress)
    if aircraft is source:
        return aircraft
    is_written = not (isinstance(source, str | Path) and is_model(source))
    unit_notes = unit_warnings(aircraft.description) if is_written else ()
    notes = map(UserMessage, (*unit_notes, *instability_notes(aircraft.description)))
    aircraft = replace(aircraft, notes=(*aircraft.notes, *notes))
    return fit_aircraft(aircraft, progress) if fit else aircraft


def _load_builtin(name: str, fit: bool, progress: Progress) -> Aircraft:
    """The same one each time, so that its airframe is built only once."""
    if (name, fit) not in _builtins:
        aircraft = described_aircraft(builtin_description(name))
        _builtins[name, fit] = fit_aircraft(aircraft, progress) if fit else aircraft
    return _builtins[name, fit]


def _load_source(
    source: str | Path | Description | Aircraft,
    options: ModelOptions,
    search: PartSearch,
    allow_outside: bool,
    progress: Progress,
) -> Aircraft:
    if isinstance(source, Aircraft):
        _refuse_options(options, f"{source.name} is already loaded", "Load the model's file again")
        return source
    if isinstance(source, Description):
        _refuse_options(options, f"{source.name} is a description", "Change the description")
        check_description(source)
        return described_aircraft(source)
    if not isinstance(source, str | Path):
        raise HingelineError(f"Cannot load a {type(source).__name__}. Give a built-in name, a path or a description.")
    path = Path(source)
    if path.suffix.lower() == ".toml":
        _refuse_options(options, f"{path} is a description", "Change the value in the file")
        return _load_description_file(path, allow_outside, progress)
    if is_avl(path):
        found = read_avl(path, options, allow_outside)
        return _described_by_files(found.description, found.files)
    if isinstance(source, str) and _is_bare_name(source):
        raise HingelineError(f"{source!r} is no file and no built-in aircraft. {_suggest_source(source)}")
    return model_aircraft(path, options, search, allow_outside, progress)


def _load_description_file(path: Path, allow_outside: bool, progress: Progress) -> Aircraft:
    content = read_limited(path, WHAT)
    with error_context(str(path)):
        tables = parse_toml(content, WHAT)
        if refers_to_model(tables):
            aircraft = imported_aircraft(validate_imported(path, tables), allow_outside, progress)
        else:
            files = NearbyFiles(path, allow_outside)
            aircraft = _described_by_files(description_from_tables(tables, files), files)
    return replace(aircraft, notes=(*encoding_warnings(content, str(path)), *aircraft.notes))


def _described_by_files(description: Description, files: NearbyFiles) -> Aircraft:
    aircraft = described_aircraft(description)
    return replace(aircraft, sources=files.sources, notes=(*aircraft.notes, *files.notes))


def is_model(source: str | Path) -> bool:
    """Whether `load` would read it as a model."""
    is_name = isinstance(source, str) and (source.lower() in builtin_names() or _is_bare_name(source))
    return not is_name and Path(source).suffix.lower() not in DESCRIPTION_ENDINGS


def referenced_model(path: Path) -> tuple[Path, ModelOptions] | None:
    """The model that an imported description refers to, and the options that it states. None for any other."""
    with error_context(str(path)):
        tables = parse_toml(read_limited(path, WHAT), WHAT)
        file = validate_imported(path, tables) if refers_to_model(tables) else None
    return (file.model_path, options_of(file.tables)) if file else None


def _refuse_options(options: ModelOptions, reason: str, remedy: str) -> None:
    """Raise an error if options that apply only to a model were given."""
    if given := options.given_terms:
        raise HingelineError(UserMessage(f"{reason}.", f"Only a 3D model takes {given}.", f"{remedy} instead."))


def _suggest_source(name: str) -> str:
    """A file of that name with an ending, since file browsers hide endings, or else the nearest built-in name."""
    with suppress(OSError):
        if files := [
            name + ending for ending in (*MODEL_ENDINGS, *DESCRIPTION_ENDINGS) if Path(name + ending).is_file()
        ]:
            return f"Did you mean {' or '.join(map(repr, files))}?"
    return suggestion(name, builtin_names())


def _is_bare_name(source: str) -> bool:
    """Whether it has no folder and no ending and is no file, and so was meant as a built-in name."""
    try:
        return not source.strip() or not (set(source) & set("./\\") or Path(source).exists())
    except OSError:
        return False


def fit_aircraft(aircraft: Aircraft, progress: Progress = no_progress) -> Aircraft:
    """Fit it to its `[handbook]`, if it has one, with a note for each figure that is not met. The fit is cached."""
    if (
        aircraft.description.handbook == Handbook() or aircraft.description.has_own_tables
    ):  # measured coefficients stand
        return aircraft
    inputs = msgspec.json.encode(aircraft.description), ascii(aircraft.parts).encode()
    key = cache_key(source_digest().encode(), *inputs)
    if cached := read_cached(key):
        fit = msgspec.json.decode(cached, type=Fit)
    else:
        from hingeline.analysis.fitting import fit_to_handbook

        progress("Fitting it to its handbook")
        fit = fit_to_handbook(aircraft)
        write_cached(key, msgspec.json.encode(fit))
    notes = [
        f"The {name.replace('_', ' ')} stopped at its bound, {getattr(fit, name):g} times the file's. Check the"
        " handbook's figures and their units, and the mass."
        for name, bounds in BOUNDS.items()
        if fit.not_fitted and min(abs(getattr(fit, name) - bound) for bound in bounds) < 0.01
    ]
    notes += [f"The handbook's {name} is not met: {reason}." for name, reason in fit.not_fitted]
    return replace(aircraft, fit=fit, notes=(*aircraft.notes, *map(UserMessage, notes)))
