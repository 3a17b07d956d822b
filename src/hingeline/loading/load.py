"""From a name, a description or a model to an aircraft."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.description import Description
from hingeline.aircraft.file import WHAT, builtin_description, builtin_names, check, described, refers_to_model
from hingeline.aircraft.lattice import instability_notes
from hingeline.aircraft.validation import unit_warnings
from hingeline.common.errors import HingelineError, suggestion
from hingeline.common.toml import blaming, parsed, read_small
from hingeline.loading.fitted import fitted
from hingeline.loading.imported.aircraft import imported_aircraft
from hingeline.loading.imported.tables import imported, options_of
from hingeline.loading.model import model_aircraft
from hingeline.loading.options import Options, Progress, checked_options, quiet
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
    progress = progress or quiet
    aircraft = _unfitted(source, checked_options(forward, up, span, mass, engine), allow_outside, progress)
    if aircraft is source:
        return aircraft
    if not (isinstance(source, str) and source.lower() in builtin_names()):
        is_written = not (isinstance(source, str | Path) and is_model(source))
        slips = unit_warnings(aircraft.description) if is_written else ()
        aircraft = replace(aircraft, notes=(*aircraft.notes, *slips, *instability_notes(aircraft.description)))
    return fitted(aircraft, progress) if fit else aircraft


def _unfitted(
    source: str | Path | Description | Aircraft, options: Options, allow_outside: bool, progress: Progress
) -> Aircraft:
    if isinstance(source, Aircraft):
        _refuse(options, f"{source.name} is already loaded", "Load the model's file again")
        return source
    if isinstance(source, Description):
        _refuse(options, f"{source.name} is a description", "Change the description")
        check(source)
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
    with blaming(str(path)):
        tables = parsed(read_small(path, WHAT), WHAT)
        if refers_to_model(tables):
            return imported_aircraft(imported(path, tables), allow_outside, progress)
        return replace(lofted_aircraft(described(tables)), sources=(path,))


def is_model(source: str | Path) -> bool:
    """Whether `load` would read it as glTF."""
    is_name = isinstance(source, str) and (source.lower() in builtin_names() or _is_only_a_name(source))
    return not is_name and Path(source).suffix.lower() != ".toml"


def model_behind(path: Path) -> tuple[Path, Options] | None:
    """The model that a description refers to, if it does, and what it states of it."""
    with blaming(str(path)):
        tables = parsed(read_small(path, WHAT), WHAT)
        file = imported(path, tables) if refers_to_model(tables) else None
    return (file.model_path, options_of(file.tables)) if file else None


def _refuse(options: Options, because: str, mend: str) -> None:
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
