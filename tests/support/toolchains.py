"""Compiles and runs a program in each exported language, and returns what it prints."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

STRICT_C = ("-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror")


def tool(name):
    if not (path := shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent)):
        pytest.skip(f"{name} is not installed")
    return path


def _run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False, timeout=600)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout


def run_node(folder, text, flags=()):
    (folder / "main.mjs").write_text(text, encoding="utf-8")
    return _run(folder, tool("node"), *flags, "main.mjs")


def run_c(folder, text, others=(), flags=("-O1",)):
    (folder / "main.c").write_text(text, encoding="utf-8")
    _run(folder, tool("gcc"), *STRICT_C, *flags, "main.c", *others, "-o", "main", "-lm")
    return _run(folder, folder / "main")


def run_csharp(folder, text, others=()):
    (folder / "Main.cs").write_text(text, encoding="utf-8")
    _run(folder, tool("mcs"), "-optimize", *(["-warnaserror"] * bool(others)), "-out:main.exe", "Main.cs", *others)
    return _run(folder, tool("mono"), "main.exe")
