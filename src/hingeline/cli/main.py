"""The command's entry point. Subcommands import what they need when they run, so that --help is quick."""

import atexit
import gc
import io
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from hingeline.cli.export import export
from hingeline.cli.fly import fly
from hingeline.cli.import_ import import_
from hingeline.cli.inspect import inspect
from hingeline.cli.replay import replay
from hingeline.cli.report import report
from hingeline.cli.rig import rig
from hingeline.cli.run import run
from hingeline.cli.serve import serve
from hingeline.cli.sitl import sitl
from hingeline.cli.view import view
from hingeline.common.errors import HingelineError
from hingeline.common.text import printable, say

app = typer.Typer(
    help="Drop in any aircraft and fly it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_MAX_WORDS_IN_PATH = 16
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at Python's default, searching the modules and graphs takes a tenth of a start


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"hingeline {version('hingeline')}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None: ...


app.command()(fly)
app.command()(serve)
app.command()(inspect)
app.command()(view)
app.command()(rig)
app.command("import")(import_)
app.command()(report)
app.command()(run)
app.command()(replay)
app.command()(export)
app.command()(sitl)


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python searches them all again as it exits
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a name outside the console's code page is no reason to stop
    warnings.formatwarning = lambda message, *_, **__: f"{printable(str(message))}\n"
    try:
        app(prog_name="hingeline")
    except HingelineError as error:
        say(error)
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == 2 and (advice := usage_suggestion(sys.argv[1:])):  # Typer has printed what it could not read
            print(advice, file=sys.stderr)
        raise


def usage_suggestion(arguments: Sequence[str]) -> str | None:
    """What was probably meant by a command line that could not be parsed."""
    for first in range(len(arguments)):
        for last in range(first + 1, min(first + _MAX_WORDS_IN_PATH, len(arguments))):
            if _exists(path := " ".join(arguments[first : last + 1])):
                return printable(f'Put quotes round a path that has spaces: "{path}"')
    if arguments and (ending := Path(arguments[0]).suffix.lower()) and _exists(arguments[0]):
        command = "replay" if ending == ".hlrec" else "fly"
        return printable(f'Name a command first, such as: hingeline {command} "{arguments[0]}"')
    return None


def _exists(path: str) -> bool:
    try:
        return Path(path).exists()
    except OSError:  # too long for a name
        return False
