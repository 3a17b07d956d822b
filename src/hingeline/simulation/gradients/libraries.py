"""Hands the pure step to CasADi and to PyTorch, each of which is an optional extra."""

import operator
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError
from hingeline.compiler.assumptions import constant_result
from hingeline.compiler.graph import DType, GraphNode, SelectKind
from hingeline.compiler.pure_function import PureFunction

_LONGEST_TABLE = 4096
_OPERATORS = {name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "lt", "le", "eq", "ne")}


def _extra(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise HingelineError(f"{name}() needs that library. Install it: pip install {name}") from None


def casadi_function(function: PureFunction, sizes: Sequence[int], settings: Sequence[float]) -> Any:
    ca = _extra("casadi")
    symbols = {name: ca.SX.sym(name, size) for name, size in zip("xup", sizes, strict=True) if size or name != "p"}
    inputs = [*ca.vertsplit(ca.vertcat(*symbols.values())), *settings]

    def operate(node: GraphNode, xs: list[Any]) -> Any:
        """Known numbers are worked out here, since CasADi takes NaN to equal itself."""
        known = None if any(isinstance(x, ca.SX) for x in xs) else constant_result(node, xs)
        return _in_casadi(ca, node, [ca.SX(x) for x in xs]) if known is None else known

    outputs = function(inputs, operate)
    return ca.Function("step", list(symbols.values()), [ca.vertcat(*outputs)], list(symbols), ["next_x"])


def _in_casadi(ca: Any, node: GraphNode, xs: list[Any]) -> Any:
    """An operation whose slope can be infinite is given a harmless operand there, or CasADi's own would be NaN."""
    x = xs[0]
    match node.op:
        case "select" if x.is_constant():
            return xs[1] if float(x) else xs[2]
        case "select" if node.data == SelectKind.EXTREME:
            return ca.if_else(xs[1] == xs[2], 0.5 * (xs[1] + xs[2]), ca.if_else(*xs))
        case "select" if node.data == SelectKind.BOUND:
            return ca.if_else(ca.logic_or(x, xs[1] == xs[2]), xs[1], xs[2])
        case "select":
            return ca.if_else(*xs)
        case "sqrt" | "log":
            return ca.if_else(x > 0, getattr(ca, node.op)(ca.if_else(x > 0, x, 1)), 0)
        case "div":
            return x / ca.if_else(xs[1] == 0, 1e-150, xs[1])
        case "atan2":
            return ca.atan2(x, ca.if_else(ca.logic_and(x == 0, xs[1] == 0), 1, xs[1]))
        case "exp" | "sin" | "cos" | "floor" | "abs":
            return getattr(ca, "fabs" if node.op == "abs" else node.op)(x)
        case "not" | "and" | "or" if node.dtype == DType.BOOL:
            return getattr(ca, f"logic_{node.op}")(*xs)
        case "cast" | "quotient":
            x = x / xs[1] if xs[1:] else x
            return x if node.dtype.is_float else ca.sign(x) * ca.floor(ca.fabs(x))
        case "load" if 0 < len(node.data.buffer.contents or b"") <= 8 * _LONGEST_TABLE:
            table = np.frombuffer(node.data.buffer.contents, node.data.stored)
            place = x * node.data.buffer.unit / table.itemsize
            return ca.dot(ca.DM(np.nan_to_num(table.astype(float))), place == ca.DM(np.arange(len(table))))
    if node.op not in _OPERATORS:
        raise HingelineError(
            "CasADi cannot follow terrain, gusts, turbulence, or a hook's long table or bits. "
            "Use a world with none of the first three, or use torch()."
        )
    return _OPERATORS[node.op](*xs)


def torch_function(
    forward: Callable[[Floats, Floats, Floats | None], tuple[Floats, Callable[[Floats], Sequence[Floats]]]],
) -> Callable[..., Any]:
    """`forward` gives the next state, and the reverse pass at that point."""
    torch = _extra("torch")

    class Step(torch.autograd.Function):  # type: ignore[name-defined, misc]
        @staticmethod
        def forward(ctx: Any, *given: Any) -> Any:
            x, u, p = (None if each is None else each.detach().cpu().numpy() for each in given)
            found, ctx.reverse = forward(x, u, p)  # type: ignore[arg-type]
            ctx.given = [each if each is None else (each.shape, each.device, each.dtype) for each in given]
            return torch.as_tensor(found).to(given[0])

        @staticmethod
        @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
        def backward(ctx: Any, gradient: Any) -> tuple[Any, ...]:
            return tuple(
                like and torch.as_tensor(found).sum_to_size(like[0]).to(*like[1:])
                for like, found in zip(ctx.given, ctx.reverse(gradient.cpu().numpy()), strict=True)
            )

    def step(x: Any, u: Any, p: Any = None) -> Any:
        return Step.apply(*(None if each is None else torch.as_tensor(each) for each in (x, u, p)))

    return step
