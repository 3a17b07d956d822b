"""Passes over a finished graph. None changes a result, but for the rounding that a fused multiply-add saves."""

from collections import Counter

from hingeline.compiler.graph import (
    Block,
    Branch,
    GraphNode,
    Invocation,
    Loop,
    MemoryBuffer,
    MemoryStore,
    Statement,
    blocks_of,
    blocks_within,
    operands_of,
    statements_within,
)


def optimise(program: Block) -> Block:
    remove_dead_code(program)
    _sink(program, _outside_uses(program))
    _fuse_multiply_adds(program)
    _hoist_invariants(program)
    return program


def remove_dead_code(program: Block) -> None:
    """Keeps the stores and the outputs, and whatever they depend on."""
    blocks, needs = blocks_within(program), dict[Statement, tuple[Statement, ...]]()
    owners: dict[Block, tuple[Statement, ...]] = {program: ()}
    for block in blocks:
        for statement in block.statements:
            needs[statement] = ((statement.again,) if isinstance(statement, Loop) else operands_of(statement)) + owners[
                block
            ]
            if isinstance(statement, Branch | Loop):
                owners |= dict.fromkeys(inner := blocks_of(statement), (statement,))
                for result, *outputs in zip(statement.results, *(b.outputs for b in inner), strict=True):
                    needs[result] = statement, *outputs
            if isinstance(statement, Loop):
                needs |= {node: (first, following) for node, first, following in statement.carried}
    live: set[Statement] = set()
    waiting: list[Statement] = [
        *program.outputs,
        *(statement for statement in needs if isinstance(statement, MemoryStore | Invocation)),
    ]
    while waiting:
        if (statement := waiting.pop()) not in live:
            live.add(statement)
            waiting += needs.get(statement, ())
    for block in blocks:
        block.statements = [statement for statement in block.statements if statement in live]
        for statement in block.statements:
            if isinstance(statement, Branch | Loop):
                for side in blocks_of(statement):
                    side.outputs = [
                        x for x, result in zip(side.outputs, statement.results, strict=True) if result in live
                    ]
                statement.results = [result for result in statement.results if result in live]
            if isinstance(statement, Loop):
                statement.carried = [carried for carried in statement.carried if carried.node in live]


def _outside_uses(program: Block) -> dict[Block, set[GraphNode]]:
    """For each block, the nodes that it uses at any depth and does not compute."""
    found: dict[Block, set[GraphNode]] = {}
    for block in reversed(blocks_within(program)):
        used = set(block.outputs)
        for statement in block.statements:
            used.update(operands_of(statement), *(found[inner] for inner in blocks_of(statement)))
        found[block] = used.difference(block.statements)
    return found


def _sink(block: Block, outside_uses: dict[Block, set[GraphNode]], also_used: tuple[GraphNode, ...] = ()) -> None:
    """Moves each expression that only one side of a branch uses into that side."""
    user: dict[GraphNode, Block] = dict.fromkeys((*block.outputs, *also_used), block)

    def note(nodes: tuple[GraphNode, ...] | set[GraphNode], place: Block) -> None:
        for node in nodes:
            user[node] = place if user.get(node, place) is place else block

    kept = []
    for statement in reversed(block.statements):
        place = user.get(statement, block) if isinstance(statement, GraphNode) and _is_pure(statement) else block
        kept.append(statement) if place is block else place.statements.insert(0, statement)
        note(operands_of(statement), place)
        for inner in blocks_of(statement):
            note(outside_uses[inner], inner if isinstance(statement, Branch) else block)
    block.statements = kept[::-1]
    for statement in block.statements:
        for inner in blocks_of(statement):
            _sink(inner, outside_uses, operands_of(statement))


def _hoist_invariants(block: Block) -> None:
    """Moves whatever is the same in every iteration out of each outermost loop, such as the limits on the controls."""
    statements: list[Statement] = []
    for statement in block.statements:
        if isinstance(statement, Loop):
            statements += _take_invariants(statement)
        else:
            for side in blocks_of(statement):
                _hoist_invariants(side)
        statements.append(statement)
    block.statements = statements


def _take_invariants(loop: Loop) -> list[Statement]:
    """Of the statements that every iteration runs. A load stays unless one of the others needs it."""
    within = statements_within(loop.body)
    if any(isinstance(statement, Invocation) for statement in within):
        return []
    written = {(x.address.buffer, x.address.region) for x in within if isinstance(x, MemoryStore) and x.value}
    changing, invariant = {carried.node for carried in loop.carried}, dict[Statement, set[GraphNode]]()
    for statement in loop.body.statements:
        parts = statements_within(Block([statement]))
        used = {
            x for part in parts for x in (*operands_of(part), *(y for side in blocks_of(part) for y in side.outputs))
        }
        if changing.isdisjoint(used) and not any(_touches(part, written) for part in parts):
            invariant[statement] = used
        else:
            changing.update([statement] if isinstance(statement, GraphNode) else getattr(statement, "results", ()))
    needed, taken = set[GraphNode](), set[Statement]()
    for statement, used in reversed(invariant.items()):
        if statement in needed or getattr(statement, "op", "") != "load":
            needed |= used
            taken.add(statement)
    hoisted = [statement for statement in loop.body.statements if statement in taken]
    loop.body.statements = [statement for statement in loop.body.statements if statement not in taken]
    return hoisted


def _touches(statement: Statement, written: set[tuple[MemoryBuffer, str]]) -> bool:
    if isinstance(statement, GraphNode) and statement.op == "load":
        return (statement.data.buffer, statement.data.region) in written
    return isinstance(statement, MemoryStore)


def _is_pure(node: GraphNode) -> bool:
    return node.op != "load" or node.data.buffer.is_constant


def _fuse_multiply_adds(program: Block) -> None:
    """Done here and not left to LLVM, so that every width of vector rounds alike."""
    blocks = blocks_within(program)
    use_counts = Counter(x for block in blocks for s in block.statements for x in operands_of(s))
    use_counts.update(x for block in blocks for x in block.outputs)
    for block in blocks:
        statements: dict[Statement, None] = {}
        for node in block.statements:
            if isinstance(node, GraphNode) and node.op in ("add", "sub") and node.dtype.is_float:
                for position in (1, 0):
                    product, other = node.operands[position], node.operands[1 - position]
                    if (
                        product.op == "mul"
                        and not product.data
                        and use_counts[product] == 1
                        and product in statements
                        and product.varying == node.varying
                    ):
                        del statements[product]
                        a, b = product.operands
                        if node.op == "sub":
                            statements[
                                negated := GraphNode("neg", node.dtype, node.varying, (a if position else other,))
                            ] = None
                            a, other = (negated, other) if position else (a, negated)
                        node.op, node.operands = "fma", (a, b, other)
                        break
            statements[node] = None
        block.statements = list(statements)
