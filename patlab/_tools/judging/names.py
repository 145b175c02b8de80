"""The names that a cell binds and reads, found without running it."""

import ast
import re
import symtable
import threading
import warnings
from dataclasses import dataclass, field
from functools import lru_cache

UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_PARSING = threading.Lock()  # some releases of Python 3.11 fail if two threads parse at once


@dataclass
class Names:
    """A cell's global names."""

    binds: set[str] = field(default_factory=set)  # imports aside
    changes: set[str] = field(default_factory=set)  # as in `x[0] = 1` and `x.append(1)`
    imports: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    functions: dict[str, set[str]] = field(default_factory=dict)  # each with what it reads


def without_timing(source: str) -> str:
    """The same lines without the magics that only time or silence the code that they run."""
    return re.sub(r"(?m)\A(\s*)%%(?:time|capture)\b.*|^( *)%time +", r"\1\2", source)


def parse(source: str) -> list[ast.stmt]:
    """The statements of plain Python, without warnings about the way that it is written."""
    with _PARSING, warnings.catch_warnings(action="ignore"):
        return ast.parse(source).body


def statements(source: str) -> list[ast.stmt]:
    """A cell's statements at their own lines, with None for each magic. A faulty cell has none."""
    plain = without_timing(source)
    for text in (plain, re.sub(r"(?m)^( *(?:\w+ *= *)?)[%!].*", r"\1None", plain)):
        try:
            return parse(text)
        except UNREADABLE:
            continue
    return []


@lru_cache(maxsize=256)
def names_in(source: str) -> Names:
    """Of a cell with a syntax error, the names that it was meant to bind."""
    if body := statements(source):
        try:
            return names_of(body)
        except UNREADABLE:
            pass
    return Names(set(re.findall(r"(?m)^(?:(?:def|class) +|(?=\w+ *=))(\w+)", source)))


def names_of(body: list[ast.stmt]) -> Names:
    table = symtable.symtable("\n".join(map(ast.unparse, body)), "cell", "exec")
    defined = {node.name for node in body if isinstance(node, ast.FunctionDef)}
    names = Names(
        binds={symbol.get_name() for symbol in table.get_symbols() if symbol.is_assigned()},
        imports={symbol.get_name() for symbol in table.get_symbols() if symbol.is_imported()},
        reads=_globals_read(table),
        functions={
            scope.get_name(): _globals_read(scope)
            for scope in table.get_children()
            if scope.get_name() in defined
        },
    )
    for statement in body:
        if not isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names.changes |= {name for node in ast.walk(statement) if (name := _changed(node))}
    names.reads |= names.changes
    return names


def _globals_read(table: symtable.SymbolTable) -> set[str]:
    own = {s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global()}
    return own.union(*map(_globals_read, table.get_children()))


def _changed(node: ast.AST) -> str:
    """The variable whose object a node changes, or may change by calling its method."""
    match node:
        case (
            ast.Subscript(value=target, ctx=ast.Store() | ast.Del())
            | ast.Attribute(value=target, ctx=ast.Store() | ast.Del())
            | ast.AugAssign(target=target)
            | ast.Expr(value=ast.Call(func=ast.Attribute(value=target)))
        ):
            while isinstance(target, ast.Subscript | ast.Attribute):
                target = target.value
            return getattr(target, "id", "")
    return ""
