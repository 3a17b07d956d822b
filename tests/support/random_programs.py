"""Seeded random Python programs for `kernels.Compiled`.

Every float stays a small number of sixteenths, so that no sum or product rounds, even in float32, and any way of
running a program must give exactly the same. With `rounds`, they also divide and take roots.
"""

import random

_PREAMBLE = """
TABLE = np.array([1.5, -0.25, 4.0, 7.75, -3.0, 0.0625, 2.0])
GRID = np.arange(12.0).reshape(3, 4) / 4
PAIRS = ((1.0, 2), (-3.5, 0), (0.25, 5))

def wrap(x):
    return x // 0.0625 % 256.0 / 16.0 - 8.0
"""
_FLOATS, _INTS = ("a", "b", "c"), ("i", "j")


def random_program(seed, has_source=True, is_users=True, rounds=False):
    """With no source there may be only a few paths, and no loop whose length differs between items."""
    writer = _Writer(random.Random(seed), has_source, is_users, rounds)
    return _PREAMBLE + writer.function("helper", "a, b") + writer.function("program", "")


class _Writer:
    def __init__(self, rng, has_source, is_users, rounds):
        self.rng, self.has_source, self.is_users, self.rounds = rng, has_source, is_users, rounds

    def pick(self, *options):
        chosen = self.rng.choice([option for option in options if option])
        return chosen() if callable(chosen) else chosen

    def function(self, name, parameters):
        self.is_helper, self.depth, self.names = name == "helper", 0, 0
        self.choices_left = 1000 if self.has_source else 4
        start = ["c, i, j = 0.5, 0, row.n"] if self.is_helper else ["a, b, c, i, j = row.x, shared.gain, 1, row.m, 2"]
        body = [line for _ in range(2 if self.is_helper else 5) for line in self.statement(False)]
        lines = [*start, *body, *self.leave()]
        return f"\ndef {name}(row, shared, {parameters}):\n" + "".join(f"    {line}\n" for line in lines)

    def leave(self):
        if self.is_helper:
            return [f"return {self.kept()}, {self.whole()} % 9"]
        return ["row.z, row.n = wrap(row.z + a + b - c), (row.n + i + 3 * j) % 11", "return"]

    def index(self, length):
        found = f"{self.whole()} % {length}"
        return self.pick(found, self.is_users and f"-1 - {found}", "0", "1")

    def whole(self, depth=1):
        deeper = depth and (
            lambda: self.pick(
                lambda: f"({self.whole(0)} {self.pick('+', '-', '*', '&', '|', '^')} {self.whole(0)})",
                lambda: f"({self.whole(0)} {self.pick('//', '%')} {self.pick('2', '-3', '(abs(j) + 1)')})",
                lambda: f"{self.pick('int', 'round', 'math.floor', 'math.ceil')}({self.atom(0)})",
                lambda: f"(bool({self.atom(0)} < {self.atom(0)}) + bool(row.flag))",
            )
        )
        return self.pick(*_INTS, "row.n", "row.m", "shared.count", str(self.rng.randint(-2, 4)), deeper, deeper)

    def atom(self, depth=1):
        looked_up = depth and (
            lambda: self.pick(
                lambda: f"row.{self.pick('values', 'others')}[{self.index(3)}]",
                lambda: f"TABLE[{self.index(7)}]",
                lambda: f"GRID[{self.index(3)}, {self.index(4)}]",
                lambda: f"PAIRS[{self.index(3)}][0]",
                lambda: f"shared.knots[{self.index(4)}]",
                lambda: f"shared.things[{self.index(3)}].weight",
            )
        )
        constant = str(self.rng.randint(-40, 40) / 8)
        return self.pick(
            *_FLOATS, *_FLOATS, "row.x", "row.y", "row.vector.y", "shared.gain", constant, *[looked_up] * 4
        )

    def number(self, depth=2):
        if not depth:
            return self.atom()

        def part():
            return self.number(depth - 1)

        return self.pick(
            self.atom,
            lambda: f"({part()} {self.pick('+', '-')} {part()})",
            lambda: f"({self.atom()} * {self.atom()} {self.pick('+', '-')} {part()})",
            lambda: f"({part()} - {self.atom()} * {self.pick(self.atom, 'i', 'row.flag')})",
            lambda: f"{self.pick('min', 'max')}({part()}, {part()})",
            lambda: f"{self.pick('abs', '-')}({part()})",
            lambda: f"({part()} {self.pick('//', '%')} {self.pick('2.0', '-0.5')})",
            self.can_choose() and (lambda: f"({self.atom()} if {self.condition(0)} else {self.atom()})"),
            self.rounds and (lambda: f"({part()} / (0.3 + abs({part()})))"),
            self.rounds and (lambda: f"(math.sqrt(abs({part()})) * 0.7 + {part()})"),
        )

    def kept(self):
        return self.pick(self.atom, lambda: f"({self.number()} % 7.3)" if self.rounds else f"wrap({self.number()})")

    def can_choose(self):
        return self.choices_left > 0

    def condition(self, depth=1):
        self.choices_left -= 1
        joined = depth and self.has_source
        return self.pick(
            lambda: f"{self.atom()} {self.pick('<', '<=', '>', '>=')} {self.atom()}",
            lambda: f"{self.atom()} < {self.atom(0)}",
            lambda: f"{self.whole()} {self.pick('==', '!=', '<', '>')} {self.whole(0)}",
            lambda: self.pick("row.flag", "shared.switch", "not row.flag", "i", "row.m"),
            joined and (lambda: f"({self.condition(0)} {self.pick('and', 'or')} not {self.condition(0)})"),
            joined and (lambda: f"-2 < {self.atom()} < 3"),
        )

    def block(self, in_loop, may_leave=False):
        self.depth += 1
        lines = [line for _ in range(self.rng.randint(1, 2)) for line in self.statement(in_loop)]
        self.depth -= 1
        if may_leave and self.rng.random() < 0.5:
            lines += self.pick(self.leave, *[["break"], ["continue"]] * 2 * in_loop)
        return [f"    {line}" for line in lines]

    def statement(self, in_loop):
        nests = self.depth < (2 if self.is_helper else 3)
        return self.pick(
            *[self.assignment] * 3,
            *[nests and self.can_choose() and (lambda: self.branch(in_loop))] * (2 + in_loop),
            *[nests and (lambda: self.loop(in_loop))] * (2 - in_loop),
        )

    def assignment(self):
        line = self.pick(
            lambda: f"{self.pick(*_FLOATS)} = {self.kept()}",
            lambda: f"{self.pick(*_FLOATS)} = {self.kept()}",
            lambda: f"{self.pick(*_INTS, 'row.m')} = {self.whole()} % 7",
            lambda: f"row.{self.pick('x', 'y')} = {self.kept()}",
            lambda: f"row.{self.pick('values', 'others')}[{self.index(3)}] = {self.kept()}",
            lambda: f"row.flag = {self.atom()} > {self.atom()}",
            lambda: f"row.vector = Vec3(row.vector.y, {self.kept()}, row.vector.x)",
            lambda: self.pick("a, b = b, a", "a, b, c = c, a, b", "i, j = j, i"),
            not self.is_helper and (lambda: f"{self.pick(*_FLOATS)}, j = helper(row, shared, {self.atom()}, c)"),
        )
        return [line]

    def branch(self, in_loop):
        lines = [f"if {self.condition()}:", *self.block(in_loop, True)]
        if self.can_choose() and self.rng.random() < 0.25:
            lines += [f"elif {self.condition()}:", *self.block(in_loop, True)]
        return lines + (["else:", *self.block(in_loop, True)] if self.rng.random() < 0.4 else [])

    def loop(self, in_loop):
        self.names += 1
        k = f"k{self.names}"
        heading = self.pick(
            [f"for {self.pick(*_INTS)} in range(2):"],
            ["for thing in shared.things:", "    c = wrap(c + thing.weight * row.values[thing.number])"],
            ["for j, b in enumerate(shared.knots):"],
            ["for i in range(shared.count):"],
            self.has_source and ["for a, c in zip(TABLE, row.others):"],
            self.has_source and ["for i in range(5, -4, -2):"],
            self.has_source and (lambda: [f"for {k} in range({self.whole()} % 5):", f"    i = (i + {k}) % 7"]),
            self.has_source and (lambda: [f"{k} = 0", f"while {k} < 4 and {self.condition()}:", f"    {k} += 1"]),
            self.has_source and [f"{k} = a", "while True:", f"    {k} += 3", f"    if {k} > 5:", "        break"],
        )
        before, self.choices_left = self.choices_left, self.choices_left // 4
        allowed, body = self.choices_left, self.block(True)
        self.choices_left = before - 4 * (allowed - self.choices_left)
        return [*heading, *body, *(["else:", *self.block(in_loop, True)] if self.rng.random() < 0.2 else [])]
