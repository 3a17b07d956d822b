"""Finds the syntax tree of a function."""

import ast
import linecache
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType

Definition = ast.FunctionDef | ast.Lambda


def is_ours(function: FunctionType) -> bool:
    """By its globals, since `functools.wraps` copies `__module__` to a user's wrapper."""
    return str(getattr(function, "__globals__", {}).get("__name__")).startswith("hingeline.")


def syntax_of(function: FunctionType) -> Definition | None:
    """None if there is no source, or if a user's file no longer holds the code that was loaded from it."""
    return _our_syntax(function) if is_ours(function) else _read_syntax(function)


def _read_syntax(function: FunctionType) -> Definition | None:
    code = function.__code__
    linecache.checkcache(code.co_filename)
    if not (lines := linecache.getlines(code.co_filename, function.__globals__)):
        return None
    return _syntax_in("".join(lines), code, is_ours(function))


_our_syntax = lru_cache(maxsize=None)(_read_syntax)


@lru_cache(maxsize=2048)
def _syntax_in(text: str, code: CodeType, is_trusted: bool) -> Definition | None:
    try:
        module, definitions = _parsed(text)
    except (SyntaxError, ValueError):
        return None
    found = definitions.get((code.co_name, code.co_firstlineno), [])
    if len(found) != 1:
        return None
    # A notebook compiles each statement of a cell by itself, which gives other bytecode than the whole does.
    alone = [statement for statement in module.body if found[0] in ast.walk(statement)] if not is_trusted else []
    return found[0] if is_trusted or any(code in _compiled(body, code) for body in (module.body, alone)) else None


@lru_cache(maxsize=128)
def _parsed(text: str) -> tuple[ast.Module, dict[tuple[str, int], list[Definition]]]:
    with warnings.catch_warnings(action="ignore"):
        module = ast.parse(text)
    definitions: dict[tuple[str, int], list[Definition]] = {}
    for node in _definitions(module, "lambda" in text):
        first_line = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        definitions.setdefault((getattr(node, "name", "<lambda>"), first_line), []).append(node)
    return module, definitions


def _definitions(node: ast.AST, has_lambdas: bool) -> Iterator[Definition]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Definition):
            yield child
        if has_lambdas or not isinstance(child, ast.expr):
            yield from _definitions(child, has_lambdas)


def _compiled(body: list[ast.stmt], like: CodeType) -> Iterator[CodeType]:
    with warnings.catch_warnings(action="ignore"):
        codes = [compile(ast.Module(body, []), like.co_filename, "exec", dont_inherit=True)]
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        yield code
