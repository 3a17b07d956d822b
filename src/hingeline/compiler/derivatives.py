"""Forward and reverse differentiation of straight-line code, as it is being traced.

Each operation is linearised once, into a linear map for each operand. On single numbers such a map is its own
transpose, so the same maps carry tangents forward and adjoints back.

At a kink, `abs`, `maximum` and `minimum` have the mean of their two slopes, and `clip` has the slope from inside its
range. A root has no slope at 0, which is right for the lengths of vectors that multiply those vectors.
"""

from collections.abc import Callable, Sequence
from typing import Any

from hingeline.compiler.builder import current
from hingeline.compiler.graph import GraphNode, SelectKind
from hingeline.compiler.values import Value, apply, select, value_of

_LinearMap = Callable[[Any], Any]


class Linearisation:
    """Of all that has been traced so far in this block, with respect to the inputs."""

    def __init__(self, inputs: Sequence[Value], outputs: Sequence[Any]) -> None:
        self._inputs, self._outputs = [x.node for x in inputs], [getattr(x, "node", None) for x in outputs]
        self._maps: dict[GraphNode, list[tuple[GraphNode, _LinearMap]]] = {}
        active = set(self._inputs)
        for node in list(current().scope.block.statements):
            is_float = isinstance(node, GraphNode) and node.dtype.is_float
            if is_float and not active.isdisjoint(node.operands):  # type: ignore[union-attr]
                assert isinstance(node, GraphNode)
                if maps := [(x, slope) for x, slope in _linear_maps(node) if x in active]:
                    self._maps[node] = maps
                    active.add(node)

    def forward(self, tangents: Sequence[Any]) -> list[Any]:
        """The outputs' tangents: the Jacobian times those of the inputs."""
        known: dict[GraphNode | None, Any] = dict(zip(self._inputs, tangents, strict=True))
        for node, maps in self._maps.items():
            known[node] = sum(slope(known[x]) for x, slope in maps)
        return [known.get(node, 0.0) for node in self._outputs]

    def reverse(self, adjoints: Sequence[Any]) -> list[Any]:
        """The inputs' adjoints: those of the outputs times the Jacobian."""
        known: dict[GraphNode | None, Any] = {}
        for output, adjoint in zip(self._outputs, adjoints, strict=True):
            known[output] = known.get(output, 0.0) + adjoint
        for node, maps in reversed(self._maps.items()):
            for x, slope in maps if node in known else ():
                known[x] = known.get(x, 0.0) + slope(known[node])
        return [known.get(node, 0.0) for node in self._inputs]


def _times(factor: Any) -> _LinearMap:
    return lambda change: change * factor


def _guarded_times(factor: Any) -> _LinearMap:
    """No change gives none, even where the factor is NaN or infinite because its result is not the one selected."""
    return lambda change: select(change == 0.0, 0.0, change * factor)


def _only_if(condition: Any, is_wanted: bool) -> _LinearMap:
    return lambda change: select(condition, change, 0.0) if is_wanted else select(condition, 0.0, change)


def _linear_maps(node: GraphNode) -> list[tuple[GraphNode, _LinearMap]]:
    result, xs = Value(node), list(map(value_of, node.operands))
    slopes: list[_LinearMap]
    match node.op:
        case "add":
            slopes = [_times(1.0), _times(1.0)]
        case "sub" | "neg":
            slopes = [_times(1.0), _times(-1.0)][-len(xs) :]
        case "mul":
            slopes = [(_guarded_times if node.data and isinstance(x, Value) else _times)(x) for x in reversed(xs)]
        case "div":
            reciprocal = apply("div", 1.0, xs[1])
            slopes = [_guarded_times(reciprocal), _guarded_times(-result * reciprocal)]
        case "sqrt":
            slopes = [_times(select(xs[0] > 0.0, 0.5 / result, 0.0))]
        case "abs":
            slopes = [_times(select(xs[0] > 0.0, 1.0, select(xs[0] < 0.0, -1.0, 0.0)))]
        case "exp":
            slopes = [_guarded_times(result)]
        case "log":
            slopes = [_guarded_times(1.0 / xs[0])]
        case "sin":
            slopes = [_guarded_times(apply("cos", xs[0]))]
        case "cos":
            slopes = [_guarded_times(-apply("sin", xs[0]))]
        case "atan2":
            squared = xs[0] * xs[0] + xs[1] * xs[1]
            per_squared = select(squared > 0.0, 1.0 / squared, 0.0)
            slopes = [_guarded_times(xs[1] * per_squared), _guarded_times(-xs[0] * per_squared)]
        case "select":
            return list(zip(node.operands[1:], _select_maps(node, *xs), strict=True))
        case _:  # floor, and what is found from ints and bools
            return []
    return list(zip(node.operands, slopes, strict=True))


def _select_maps(node: GraphNode, condition: Any, if_true: Any, if_false: Any) -> list[_LinearMap]:
    if node.data == SelectKind.EXTREME:
        share = select(if_true == if_false, 0.5, select(condition, 1.0, 0.0))
        return [_guarded_by(share), _guarded_by(1.0 - share)]
    if node.data == SelectKind.BOUND:
        condition |= if_true == if_false
    return [_only_if(condition, True), _only_if(condition, False)]


def _guarded_by(share: Any) -> _LinearMap:
    return lambda change: select(share == 0.0, 0.0, change * share)
