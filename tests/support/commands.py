"""Runs the `hingeline` command in the test's own process, which saves a second of start-up for each call."""

import io
import sys
import warnings
from contextlib import chdir, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

from hingeline.cli.main import main


def run_command(*arguments, cwd="."):
    words, out, errors, code = ["hingeline", *map(str, arguments)], io.StringIO(), io.StringIO(), 0
    with (
        chdir(cwd),
        patch.multiple(sys, argv=words, path=[*sys.path]),
        patch.object(warnings, "formatwarning"),
        warnings.catch_warnings(),
        redirect_stdout(out),
        redirect_stderr(errors),
    ):
        warnings.showwarning = lambda *warning, **_: errors.write(warnings.formatwarning(*warning[:4]))
        try:
            main()
        except SystemExit as stop:
            code = stop.code or 0
    return CompletedProcess(words, code, out.getvalue(), errors.getvalue())
