"""--physics and --set. This is the only place where a file of code is run, and no server can import it."""

import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated

import typer

from hingeline.common.errors import HingelineError, suggestion
from hingeline.common.toml import read_limited

if TYPE_CHECKING:
    from hingeline.dynamics.models.base import Physics
    from hingeline.dynamics.models.options import PhysicsOptions

_PHYSICS_HELP = "The flight model: a built-in one, or a class in a Python file, which is run. By default, the engine's."
_SET_HELP = "Change one of the flight model's parameters. Repeat it for more."

PhysicsOption = Annotated[str | None, typer.Option("--physics", metavar="NAME|FILE.py:Class", help=_PHYSICS_HELP)]
SetOption = Annotated[list[str] | None, typer.Option("--set", metavar="PARAMETER=VALUE", help=_SET_HELP)]


def physics_options(physics: str | None, assignments: Sequence[str] | None) -> "PhysicsOptions":
    """Checks all that it can without the aircraft, which is slow to load."""
    from hingeline.dynamics.models.options import PhysicsOptions

    settings = {}
    for assignment in assignments or ():
        name, _, text = (part.strip() for part in assignment.partition("="))
        if not (name and text):
            raise HingelineError(f"--set {assignment!r} needs a name and a value. Write it like --set spool_time=2.")
        settings[name] = text
    model, sources = (None, ()) if physics is None else _model_named(physics)
    options = PhysicsOptions(physics, model, settings, sources)
    if isinstance(options.model, type):
        options.parameters_of(options.model)
    return options


def _model_named(typed: str) -> tuple["type[Physics] | str", tuple[Path, ...]]:
    """The class or the name of an aerodynamics stage, and any file that it is in."""
    from hingeline.dynamics.models.choose import MODEL_NAMES, MODELS

    if typed.lower() in MODEL_NAMES:
        return MODELS.get(typed.lower(), typed.lower()), ()
    file, colon, name = typed.rpartition(":")
    if not colon or typed.lower().endswith(".py") or set(name) & set("/\\"):  # any colon is a drive's
        file, name = typed, ""
    if file.lower().endswith(".py"):
        path = Path(file)
        return _model_in(path, name), (path,)
    if colon or set(typed) & set("./\\"):
        raise HingelineError(f"--physics {typed} names no Python file. Write it like --physics boost.py:RocketBoost.")
    remedy = f"{suggestion(typed, MODEL_NAMES)} For a class of your own, give FILE.py:Class."
    raise HingelineError(f"There is no flight model '{typed}'. {remedy}")


def _model_in(path: Path, name: str) -> "type[Physics]":
    """The name may be left out if the file defines only one flight model."""
    from hingeline.dynamics.models.base import Physics

    module = _run_file(path)
    models = {key: x for key, x in vars(module).items() if isinstance(x, type) and issubclass(x, Physics)}
    own = [key for key, model in models.items() if model.__module__ == module.__name__]
    if name in models or (not name and len(own) == 1):
        return models[name or own[0]]
    if name in vars(module):
        raise HingelineError(
            f"{name} in {path} is no flight model's class. Name a subclass of one, such as of hingeline.PropPhysics."
        )
    if not own:
        raise HingelineError(f"{path} defines no flight model. Subclass one in it, such as hingeline.PropPhysics.")
    cause = f"has no class '{name}'" if name else "has several flight models"
    raise HingelineError(f"{path} {cause}. Give --physics {' or '.join(f'{path}:{each}' for each in own)}.")


def _run_file(path: Path) -> ModuleType:
    """As an import would, so not its `__main__` block. No bytecode is kept, since a quick edit can leave that stale."""
    from hingeline.dynamics.models.options import errors_as_one_line

    try:
        is_found = path.exists()
    except OSError:  # too long for a name
        is_found = False
    if not is_found:
        raise HingelineError(f"There is no file {path}. {_suggest_file(path)}")
    source = read_limited(path, "a Python file")
    module = ModuleType(f"variant_{path.stem}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    sys.path.append(str(path.parent.resolve()))  # last, so that the files beside it hide no library
    with errors_as_one_line("The flight model's file failed"):
        exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    return module


def _suggest_file(path: Path) -> str:
    from difflib import get_close_matches

    try:
        close = get_close_matches(path.name, [file.name for file in path.parent.glob("*.py")], n=1)
    except OSError:
        close = []
    return f"Did you mean {path.with_name(close[0])}?" if close else "Check the path, from the folder that you are in."
