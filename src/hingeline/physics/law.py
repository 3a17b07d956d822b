"""A law is a pure function that compiled code may call. A tile is the 8 or 16 aircraft that it runs on at once."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

LAWS: list[Callable[..., Any]] = []
LANE_BY_LANE_LAWS: list[Callable[..., Any]] = []


def law(function: Function) -> Function:
    """The function stays plain Python; the kernel inlines it, with a tile of aircraft in place of each float.

    A law therefore never branches on a value that differs between aircraft: it uses `where`.
    """
    LAWS.append(function)
    return function


def lane_by_lane_law(function: Function) -> Function:
    """A law that cannot work on a whole tile, as it indexes or hashes. The kernel calls it once for each aircraft."""
    LANE_BY_LANE_LAWS.append(function)
    return function
