"""The command's entry point. Subcommands import what they need when they run, so that --help is quick."""

import io
import sys
import warnings
from typing import Annotated

import typer

from hingeline.cli.fly import fly
from hingeline.cli.importing import import_
from hingeline.cli.inspect import inspect
from hingeline.cli.replay import replay
from hingeline.cli.report import report
from hingeline.cli.rig import rig
from hingeline.cli.run import run
from hingeline.cli.serve import serve
from hingeline.cli.slips import advice_on
from hingeline.cli.view import view
from hingeline.common.errors import HingelineError
from hingeline.common.text import say, terminal_line

app = typer.Typer(
    help="Drop in any glTF aircraft and fly it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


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


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a name outside the console's code page is no reason to stop
    warnings.formatwarning = lambda message, *_, **__: f"{terminal_line(str(message))}\n"
    try:
        app(prog_name="hingeline")
    except HingelineError as error:
        say(str(error))
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == 2 and (advice := advice_on(sys.argv[1:])):  # Typer has printed what it could not read
            print(advice, file=sys.stderr)
        raise
