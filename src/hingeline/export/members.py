"""The named variables of an exported simulation, with the descriptions that Python's own have."""

import ast
import inspect
import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from hingeline.dynamics.state import CrashCause
from hingeline.export.program import Arrays, FlightProgram
from hingeline.simulation.instruments import Instruments
from hingeline.simulation.live_arrays import ControlArrays, ExternalArrays, StateArrays
from hingeline.simulation.world import World


class Member(NamedTuple):
    name: str
    slot: int
    size: int
    """0 for one number."""
    is_bool: bool
    description: str


def public_members(program: FlightProgram) -> dict[str, list[Member]]:
    """For each group. The step's working state is left out, and so is a list with no items."""
    views, physics = program.views, program.simulation.physics
    own = dict.fromkeys((*physics.axes, *physics.states), "The flight model's own.")
    causes = ", ".join(f"{cause.value} {cause.name.lower().replace('_', ' ')}" for cause in CrashCause)
    groups = {
        "controls": (views.controls, _descriptions(ControlArrays) | own),
        "state": (views.state, _descriptions(StateArrays) | own | {"crash_cause": f"{causes}."}),
        "external": (views.external, _descriptions(ExternalArrays)),
        "world": (views.world, dict.fromkeys(views.world, "") | _descriptions(World)),
        "instruments": (program.instruments, dict.fromkeys(program.instruments, "") | _descriptions(Instruments)),
    }
    return {name: members_of(program, arrays, texts) for name, (arrays, texts) in groups.items()}


def members_of(program: FlightProgram, arrays: Arrays, descriptions: dict[str, str] | None = None) -> list[Member]:
    """With `descriptions`, only those that have one."""
    return [
        Member(name, program.variables.slot_of(x) or 0, x.size * (x.ndim > 1), x.dtype == bool, texts[name])
        for texts in [dict.fromkeys(arrays, "") if descriptions is None else descriptions]
        for name, x in arrays.items()
        if name in texts and x.size
    ]


@cache
def _descriptions(kind: type) -> dict[str, str]:
    """The docstrings of its attributes and properties, less the shape of a batch's array."""
    body, found = ast.parse(inspect.getsource(kind)).body[0].body, {}  # type: ignore[attr-defined]
    for node, following in pairwise([*body, None]):
        if isinstance(node, ast.FunctionDef):
            found[node.name] = ast.get_docstring(node) or ""
        elif isinstance(node, ast.AnnAssign) and isinstance(following, ast.Expr):
            found[ast.unparse(node.target)] = ast.literal_eval(following.value)
    return {name: _for_one_aircraft(" ".join(text.split())) for name, text in found.items()}


def _for_one_aircraft(text: str) -> str:
    text = re.sub(r"^\(count, (engine|part)s\):?", r"One for each \1:", text).rstrip(":")
    text = re.sub(r"^\(count, \d\): ", "", text)
    return text if re.match(r"[a-z],", text) else text[:1].upper() + text[1:]  # a symbol keeps its case
